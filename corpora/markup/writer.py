"""Builds a post's text piece by piece, and notes where its links and blocks stand."""

from corpora.markup.spans import MAX_HEADING, PATH_MARK
from corpora.records import Block, BlockKind, Marked, Mention, Post, Section

_MAX_MARKED = 100  # Longer text is no name.


class Writer:
    """Each line is a block. Outside code, runs of spaces become one, and no line is empty.

    To note a stretch of text, take its `place()` before adding it, and pass that on afterwards.
    """

    def __init__(self) -> None:
        self._unwritten: list[str] = []
        self.add = self._unwritten.append
        self._pieces: list[str] = []
        self._starts: list[int] = []  # Where each piece's first word stands.
        self._length = 0
        self._gap = ""  # What goes before the next word.
        self._kind: BlockKind = "prose"
        self._blocks: list[tuple[int, BlockKind]] = []  # Where each starts.
        self._after_code = 0  # The place at which the last code block ends.
        self._mentions: list[Mention] = []
        self._marked: list[Marked] = []
        self._sections: list[Section] = []
        self._headings: dict[int, str] = {}

    def part(self, gap: str = "\n") -> None:
        """Ends the line, or with another `gap`, a table's cell."""
        if self._unwritten:
            self._flush()
        if self._gap != "\n" and (gap != " " or not self._gap):
            self._gap = gap

    def begin(self, kind: BlockKind) -> None:
        """Ends the line. Those that follow are of this kind."""
        self.part()
        self._kind = kind

    def code(self, text: str) -> None:
        """Adds a code block as it stands, but for the empty lines around it."""
        self.part()
        if text := text.replace("\r\n", "\n").rstrip():
            margin = len(text) - len(text.lstrip())
            self._write("\n", text[text.rfind("\n", 0, margin) + 1 :], "code")
            self._after_code = len(self._pieces)

    def place(self) -> int:
        if self._unwritten:
            self._flush()
        return len(self._pieces)

    def mention(self, place: int, entity: str) -> None:
        if entity and self._is_prose_since(place):
            self._mentions.append(Mention(self._starts[place], self._length, entity))

    def mark(self, place: int, kind: str) -> None:
        if self._is_prose_since(place) and self._length - self._starts[place] <= _MAX_MARKED:
            self._marked.append(Marked(self._starts[place], self._length, kind))

    def heading(self, place: int, level: int, anchor: str = "") -> None:
        if self.place() > place:
            words = "".join(self._pieces[place : place + MAX_HEADING]).split()
            above = {upper: text for upper, text in self._headings.items() if upper < level}
            self._headings = above | {level: " ".join(words)[:MAX_HEADING]}
            path = PATH_MARK.join(self._headings.values())
            self._sections.append(Section(self._starts[place], path, anchor))

    def post(self) -> Post:
        self.place()
        ends = [start - 1 for start, _ in self._blocks[1:]] + [self._length]
        blocks = [Block(a, b, kind) for (a, kind), b in zip(self._blocks, ends, strict=False)]
        return Post(
            "".join(self._pieces),
            mentions=tuple(sorted(self._mentions)),
            sections=tuple(sorted(self._sections)),
            marked=tuple(sorted(self._marked)),
            blocks=tuple(blocks),
        )

    def _is_prose_since(self, place: int) -> bool:
        return self.place() > place >= self._after_code

    def _flush(self) -> None:
        text = "".join(self._unwritten)
        self._unwritten.clear()
        gap = self._gap or (" " if text[:1].isspace() else "")
        words = text.strip()
        if not words:
            self._gap = gap
            return
        if "  " in words or not words.isprintable():  # Most text needs no splitting.
            words = " ".join(words.split())
        self._write(gap, words, self._kind)
        self._gap = " " if text[-1].isspace() else ""

    def _write(self, gap: str, words: str, kind: BlockKind) -> None:
        start = self._length + len(gap) if self._length else 0
        if gap == "\n" or not start:
            self._blocks.append((start, kind))
        self._pieces.append(gap + words if self._length else words)
        self._starts.append(start)
        self._length = start + len(words)

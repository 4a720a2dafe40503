"""What a table's first rows show about each of its columns."""

import re
from typing import Any

from corpora.post_rows.body import in_best_form, is_paragraphs
from corpora.post_rows.columns import NAMES
from corpora.post_rows.journal import STAMP
from corpora.post_rows.private import PRIVATE_NOTES, is_flag
from corpora.post_rows.replies import replies_in
from corpora.post_rows.spans import holds_spans
from corpora.tables.cells import has_words, structure
from corpora.tables.class_labels import ClassName
from corpora.tables.columns import Cells, Columns, name_key
from corpora.tables.envelope import REPLY_LISTS
from corpora.tables.nested import by_holder, flatten

_MAIN = Columns({role: NAMES[role] for role in ("title", "text", "tags")}, ())
_TEXTS = frozenset(NAMES["text"].split()) - {"title"}
# Under these names, an object is a whole post. Under the others, it is a text in several forms.
_WHOLE_POSTS = ("post", "question", "answer", "comment", "article", "document", "message")
_PLAIN_REPLIES = re.compile(
    r"(comments?|replies)(text|bod(y|ies))?"
    r"|additionalcomments(customervisible)?|commentsandworknotes|(close|resolution)notes"
)
_LISTED_REPLIES = re.compile(r".*(comments?|replies).*|posts|messages|conversations")
_OTHER_FORM = re.compile(r".*(body|html|markdown|render|raw|title|subject).*")
_WORD = re.compile(r"(?<!\S)[^\W\d_]{2}")
_TAG_OR_MARK = re.compile(r"<[^<>]*+>|&\w++;|[\W_]")
_MAX_SEARCHED = 2000  # Characters of a cell.
_PROSE = 6  # Words in a cell.


class Sample:
    """The filled cells of each column, by its name or its path.

    Attributes:
        top: The names of the columns that lie inside no other.
    """

    def __init__(self, rows: list[Cells]) -> None:
        self.top = list(dict.fromkeys(name for row in rows for name in row))
        self.cells: dict[str, list[Any]] = {name: [] for name in self.top}
        for row in rows:
            for path, cell in flatten(row).items():
                self.cells.setdefault(path, []).extend([] if cell in (None, "", []) else [cell])

    def inside(self, holder: str) -> list[str]:
        """The paths of the fields of an object such as `fields.`, or with none, of the row."""
        if not holder:
            return self.top
        return [path for path in self.cells if path.rpartition(".")[0] + "." == holder]

    def holder(self, named: list[str]) -> str:
        """The object that holds the post: the one with the named text, or most like a post."""
        holders = by_holder(self.cells)
        if named:
            parts = named[0].split(".")[:-1]
            above = [".".join(parts[:end]) for end in range(len(parts), 0, -1)]
            holders = {path: holders[path] for path in above if path in holders}

        def merit(holder: str) -> tuple[int, int]:
            paths = [f"{holder}.{name}" for name in _MAIN.match(holders[holder]).values()]
            words = sum(map(self.words, paths))
            return words and sum(bool(self.cells[path]) for path in paths), words

        best = max(filter(None, holders), key=merit, default="")
        return best + "." if best and merit(best)[1] else ""

    def is_no_text(self, path: str) -> bool:
        """Whether the column is named like a text, and holds counts, addresses or objects."""
        key, cells = name_key(path.rpartition(".")[2]), self.cells[path]
        if key not in _TEXTS or not cells:
            return False
        texts = cells if key in _WHOLE_POSTS else map(in_best_form, cells)
        return sum(map(has_words, texts)) * 10 < len(cells)

    def all_match(self, path: str, pattern: re.Pattern[str]) -> bool:
        cells = self.cells[path]
        return bool(cells) and all(isinstance(c, str) and pattern.fullmatch(c) for c in cells)

    def holds_names(self, path: str) -> bool:
        return all(map(has_words, self.cells[path]))

    def holds_text(self, path: str) -> bool:
        cells = self.cells[path]
        return sum(has_words(in_best_form(c)) or is_paragraphs(c) for c in cells) * 2 > len(cells)

    def repeats(self, path: str, other: str) -> bool:
        """Whether the column has the other's text again, perhaps in a markup."""
        pairs = list(zip(self.cells[path][:20], self.cells.get(other, ()), strict=False))
        repeated = (_letters(b)[:30] in _letters(a) for a, b in pairs if _letters(b))
        return sum(repeated) * 2 > len(pairs)

    def class_columns(self) -> list[str]:
        """The columns whose values the file itself declares to be classes."""
        return [
            path
            for path, cells in self.cells.items()
            if any(isinstance(c[0] if isinstance(c, list) else c, ClassName) for c in cells)
        ]

    @property
    def is_doccano(self) -> bool:
        """Its `Comments`, in just that spelling, are the annotators' remarks on their work."""
        names = set(self.top)
        has_labels = names & {"label", "labels", "cats", "entities"}
        return bool(has_labels and names & {"text", "data"} and "Comments" in names)

    def joins_labels_by_hash(self, path: str) -> bool:
        """doccano writes `billing#urgent`. Elsewhere a `#` may be part of a name, as in `C#`."""
        cells = [cell for cell in self.cells.get(path, ()) if isinstance(cell, str | list)]
        if self.is_doccano:
            return any("#" in str(cell) for cell in cells)
        texts = [cell for cell in cells if isinstance(cell, str)]
        is_joined = any(re.search(r"\w\w#[^\W\d]", cell) for cell in texts)
        return path == "label" and is_joined and not re.search("[|;,/]", "".join(texts))

    def holds_private_notes(self, path: str) -> bool:
        is_named = PRIVATE_NOTES.fullmatch(name_key(path.rpartition(".")[2]))
        return bool(is_named) and not any(map(is_flag, self.cells.get(path, ())[:1]))

    def verdict_column(self) -> str | None:
        """Where Prodigy says whether the person who labelled a row accepted it."""
        verdicts = re.compile("accept|reject|ignore")
        return "answer" if "answer" in self.top and self.all_match("answer", verdicts) else None

    def span_column(self) -> str | None:
        known = {*NAMES["spans"].split(), "label", "labels", "ner"}
        paths = [path for path in self.cells if name_key(path.rpartition(".")[2]) in known]
        return next((path for path in paths if any(map(holds_spans, self.cells[path]))), None)

    def has_stamped_comments(self) -> bool:
        comments = [c for name in self.top if name_key(name) == "comment" for c in self.cells[name]]
        has_title = "title" in _MAIN.match(self.top)
        return has_title and any(isinstance(cell, str) and STAMP.match(cell) for cell in comments)

    def reply_columns(self, paths: list[str], taken: set[str]) -> list[str]:
        """Those of the paths that hold comments, or are named so and are empty so far."""
        found = []
        for path in (path for path in paths if path not in taken):
            key, cells = name_key(path.rpartition(".")[2]), self.cells[path]
            lists = [cell for cell in map(structure, cells) if isinstance(cell, list | dict)]
            if self._is_remarks(path):
                continue
            if _PLAIN_REPLIES.fullmatch(key) or self.holds_private_notes(path):
                holds = bool(lists) or not cells or sum(map(has_words, cells)) * 2 > len(cells)
            else:
                is_named = key in REPLY_LISTS or bool(_LISTED_REPLIES.fullmatch(key))
                holds = is_named and any(" " in str(r["text"]) for r in replies_in(lists))
            if holds:
                inner = (f"{path}.{name}" for name in ("comments", "posts", "nodes"))
                found.append(next((name for name in inner if name in self.cells), path))
        return found

    def wordy_columns(self, roles: dict[str, str]) -> tuple[str | None, list[str]]:
        """The column that holds the text if no role has it, and others that hold much text."""
        used = tuple(f"{name}." for name in roles.values())
        holders = {name.rpartition(".")[0] for name in roles.values()}
        free = (path for path in self.cells if not f"{path}.".startswith(used))
        counts = {
            path: self.words(path)
            for path in free
            if not (path in holders or self._is_remarks(path) or self.holds_private_notes(path))
            and name_key(path) != "commentsandworknotes"
        }
        ranked = sorted(filter(counts.__getitem__, counts), key=lambda path: -counts[path])
        own = sum(self.words(roles[role]) for role in ("title", "text") if role in roles)
        guess = None
        if "text" not in roles and not self.cells.get(roles.get("replies", "")):
            # Beside a title, a nested text is more likely that of a project or a status.
            near = [path for path in ranked if "title" not in roles or path in self.top]
            guess = next((path for path in near[:1] if counts[path] > own), None)
        unread = [
            path
            for path in ranked
            if path != guess
            and counts[path] >= max(own / 4, _PROSE * len(self.cells[path]))
            and not _OTHER_FORM.fullmatch(name_key(path))
            and name_key(path) not in ("cooked", "excerpt")
            and not ("text" in roles and self.repeats(path, roles["text"]))
        ]
        return guess, unread

    def words(self, path: str) -> int:
        """How many words the column's distinct texts have. A lone word may be a name or a code."""
        cells = map(in_best_form, self.cells.get(path, ()))
        texts = {cell[:_MAX_SEARCHED] for cell in cells if has_words(cell) and " " in cell}
        return sum(len(_WORD.findall(text)) for text in texts if not text.startswith(("[{", "{")))

    def _is_remarks(self, path: str) -> bool:
        return path == "Comments" and self.is_doccano


def _letters(cell: Any) -> str:
    return _TAG_OR_MARK.sub("", str(in_best_form(cell))[:_MAX_SEARCHED])

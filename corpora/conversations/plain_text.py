"""The paragraphs, lists and code of text that was typed with no markup, as mail is."""

import itertools
import re
import textwrap
from collections.abc import Iterator

from corpora.markup.writer import Writer

ITEM = re.compile(r"\s*+(?:[-*•◦▪]|\d{1,2}[.)]) ++(?=\S)")

_STARTS_CODE = re.compile(r"\s*+(?:[$%] [a-z./]|>>> |Traceback \(most|diff -|@@ -\d|[+|][-+=]{3})")
_LIKE_CODE = re.compile(r"[{}]\s*+$|[)\]];\s*+$|^\s*+[\w.$]++ ?(?:=|<-) ?\S|^\s*+#include|^\|.*\|$")
_WORD = re.compile(r"""[("']?[^\W\d_]++(?:['’-][^\W\d_]++)*+[)"'.,;:?!]*+""")
_NARROWEST, _WIDEST = 50, 130  # The widths to which people wrap their lines.


def write_plain(writer: Writer, lines: list[str], is_wrapped: bool) -> None:
    """Adds the lines as blocks. If they were wrapped, those of one paragraph are joined."""
    for is_code, runs in itertools.groupby(_runs(lines), lambda run: run[0]):
        if is_code:
            writer.code(textwrap.dedent("\n\n".join("\n".join(run) for _, run in runs)))
            continue
        for _, run in runs:
            for above, line in itertools.pairwise(["", *run]):
                item = ITEM.match(line)
                if item or not (is_wrapped and _goes_on(above, line)):
                    writer.begin("item" if item else "prose")
                writer.add(" " + line[item.end() if item else 0 :])


def _runs(lines: list[str]) -> Iterator[tuple[bool, list[str]]]:
    """The paragraphs, each with whether it is code."""
    fences = [at for at, line in enumerate(lines) if re.fullmatch(r"\s*+```[\w+-]*+\s*+", line)]
    edges = [-1, *fences[: len(fences) // 2 * 2], len(lines)]
    for number, (above, below) in enumerate(itertools.pairwise(edges)):
        between = lines[above + 1 : below]
        if number % 2:
            yield True, between
            continue
        for is_filled, run in itertools.groupby(between, lambda line: bool(line.strip())):
            if is_filled:
                yield from _parts([line.rstrip() for line in run])


def _parts(paragraph: list[str]) -> Iterator[tuple[bool, list[str]]]:
    """Code may follow the line that introduces it, with no empty line between."""
    for at, (above, line) in enumerate(itertools.pairwise(["", *paragraph])):
        is_set_off = (not at or above.endswith(":")) and line.startswith(("  ", "\t"))
        if _STARTS_CODE.match(line) or (is_set_off and not ITEM.match(line)):
            rest = paragraph[at:]
            code = list(itertools.takewhile(lambda line: line[0].isspace(), rest)) or rest
            if _STARTS_CODE.match(line) or not _is_prose(code):
                parts = (False, paragraph[:at]), (True, code), (False, rest[len(code) :])
                yield from (part for part in parts if part[1])
                return
            break
    yield sum(bool(_LIKE_CODE.search(line)) for line in paragraph) * 2 > len(paragraph), paragraph


def _is_prose(lines: list[str]) -> bool:
    """Some people indent all that they write."""
    words = " ".join(lines).split()
    is_sentence = len(words) > 6 * len(lines) or words[-1][-1] in ".?!,"
    return is_sentence and sum(bool(_WORD.fullmatch(word)) for word in words) > 0.7 * len(words)


def _goes_on(above: str, line: str) -> bool:
    """Whether the break between the two lines is only where the one above was full."""
    word = line.split(maxsplit=1)[0]
    if word.islower() and above[-1:] not in ".?!:" and above.count(" ") > 2:
        return True
    is_footnote = re.match(r"\[\d++\]", word) and not word.endswith((".", ","))
    return not is_footnote and 0 < len(above) <= _WIDEST and len(above) + 1 + len(word) > _NARROWEST

"""What the sender of a message wrote: no quotation, attribution, signature or footer."""

import itertools
import re
from collections.abc import Iterable, Iterator

from corpora.conversations.plain_text import write_plain
from corpora.markup.html import from_element, parse
from corpora.markup.spans import replaced
from corpora.markup.writer import Writer
from corpora.records import Post

_QUOTE = re.compile(r"\s*+[>|]")
_NAMED_QUOTE = re.compile(r"\A\s*+[>|]|\A\s++[\w-]{1,20}>")  # Emacs puts the author's name first.
_TABLE = re.compile(r"\s*+\|(?! ?[|+>]).+\|\s*+$")
_END = re.compile(
    r"-- |-{5,} ?next part ?-{5,}|-----BEGIN PGP SIGNATURE-----"
    r"|(?:Sent from my|Get Outlook for) [\w ]{1,30}(?:<\S+>)?|To unsubscribe(?: from this|[,:]).*"
)
_RULE = re.compile(r"[-_=*~]{20,}")
_FOOTER = re.compile(r"(?i)mailing list|listinfo|unsubscribe|confidential")
_NOT_TEXT = re.compile(
    r"\s*+(?:-----BEGIN PGP SIGNED MESSAGE-----|Hash: (?:SHA\d++|MD5|RIPEMD160)|\[\[alternative .*"
    r"|(?:An? [\w -]{1,60}) was scrubbed\.\.\.|(?:URL|Url) ?: <?\S*/attachments/\S*"
    r"|[\[<(]++(?:snip(?:ped)?|\.\.\.)[\]>)]++|\[(?:image|cid):[^\]]*+\])\s*+"
)
_BANNER = re.compile(
    r"(?i)\s*+(?:-{2,} ?(?:original|forwarded|ursprüngliche|weitergeleitete|message|mensaje) "
    r"[\w' ]{1,30}-{2,}|begin forwarded message:)\s*+"
)
_FROM = re.compile(r"\s*+\*?(?:From|Von|De|Van|Da|Från|发件人) ?[:：]")
_FIELD = re.compile(
    r"\s*+\*?(?:From|Sent|Date|To|Cc|Reply-To|Subject|Von|Gesendet|Datum|An|Betreff|De|Envoyé|À"
    r"|Objet|Enviado(?: el)?|Para|Asunto|Van|Verzonden|Aan|Onderwerp|发送时间|收件人|主题) ?[:：]"
)
_WROTE = r"wrote|writes|schrieb|[ée?]crit|escribi[óo?]|escreveu|scritto|schreef|skrev|пишет|写道"
_VERB = re.compile(rf"(?i)\b(?:{_WROTE})\W*+$|(?:{_WROTE}|said)\b.*:$|^quoting .*:$")
_OPENING = re.compile(
    r"[-*\s]*+(?:(?:On|At|Am|Le|El|Op|Il|Em|Den|Dne|In message)\b.*\d|\d{4}[-/]\d\d?[-/]\d)"
)
_STAMP = re.compile(r"\d:\d\d|\w@\w|\w at [\w-]++\.\w")
_CLOSING = re.compile(
    r"(?i)(?:(?:(?:with |thanks (?:and|&) )?(?:best|kind|warm|many) )?(?:regards|wishes|thanks)"
    r"|cheers|best|all the best|sincerely|thank you|thanks (?:in advance|again|(?:and|&) regards)"
    r"|hth|rgds|yours)(?:[,.!]?|[,.!] (?P<name>(?-i:[A-Z])\w++\.?))"
)
_NAME = re.compile(r"[-~/ ]*+[^\Wa-z\d][\w.'-]*+(?: [^\Wa-z\d][\w.'-]*+){0,3}|[-~/]*+\w++")
_MAX_SIGNATURE, _MAX_LINE = 10, 300  # Lines; and characters of a line that is not the sender's.
_SIGNED = (
    "//*[contains(@class, 'gmail_signature') or contains(@class, 'moz-signature')"
    " or @id='Signature' or @id='AppleMailSignature']"
)


def own_words(parts: Iterable[tuple[str, bool]], is_forward: bool, sender: str) -> Post:
    """The text of a message's parts, each of which comes with whether its lines were wrapped.

    Args:
        is_forward: Whether a message below the sender's own is new to the readers, and so stays.
        sender: The name with which it may be signed.
    """
    writer = Writer()
    for text, is_wrapped in parts:
        quote = _NAMED_QUOTE if re.search(r'(?m)^>>>>> (".*" ==|.* writes:)', text) else _QUOTE
        lines = _unescaped(text.replace("\xa0", " ").split("\n"))
        lines = list(_unquoted(list(_before_history(lines, is_forward)), quote))
        write_plain(writer, _unsigned(_above_footer(lines), _words(sender)), is_wrapped)
    return writer.post()


def unflowed(text: str, deletes_space: bool) -> str:
    """RFC 3676: a line that ends in a space goes on in the next, and a leading space is padding."""
    text = re.sub(r"(?m)^ (?!>)", "", text)
    soft = r"(?m)^(?!>|-- $)(.*\S *) \n(?=[^>\n])(?!-- $)"
    return re.sub(soft, r"\1" if deletes_space else r"\1 ", text)


def plain_from_html(markup: str) -> str:
    """An HTML message as its plain twin would be, so that one set of rules serves both."""
    root = parse(markup)
    for element in root.xpath(f"//blockquote | {_SIGNED}"):
        is_quote = element.tag == "blockquote"
        # Gmail indents with a blockquote that has no border.
        if not re.search(r"border: ?none", element.get("style", "")):
            element.clear(keep_tail=True)
            element.text = ">" * is_quote
    post = from_element(root)
    marks = {"code": ("```\n", "\n```"), "item": ("- ", "")}
    edits = [
        (place, place, mark)
        for start, end, kind in post.blocks
        for place, mark in zip((start, end), marks.get(kind, ()), strict=False)
    ]
    return replaced(Post(post.text), edits).text


def _unescaped(lines: list[str]) -> list[str]:
    """A mailbox puts `>` before "From ". Among lines that are quoted just so, it is a quote."""
    for at, line in enumerate(lines):
        if line.startswith(">From "):
            near = lines[max(at - 1, 0) : at] + lines[at + 1 : at + 2]
            lines[at] = line if any(re.match(r">(?!From )\w", each) for each in near) else line[1:]
    return lines


def _before_history(lines: list[str], is_forward: bool) -> Iterator[str]:
    """Outlook marks no line of the earlier messages, and puts their header above them."""
    at = 0
    while at < len(lines):
        end = at + bool(len(lines[at]) < _MAX_LINE and _BANNER.fullmatch(lines[at]))
        if end > at or (_FROM.match(lines[at]) and sum(map(_is_field, lines[at : at + 6])) > 2):
            while end < len(lines) and (not lines[end].strip() or _is_field(lines[end])):
                end += 1 + any(map(_is_field, lines[end + 2 : end + 3] if lines[end] else ()))
            is_quoted = any(map(_QUOTE.match, lines[end : end + 1]))
            if not (is_forward or is_quoted or "forward" in lines[at].lower()):
                return
            at = end
            yield ""
        else:
            yield lines[at]
            at += 1


def _is_field(line: str) -> bool:
    return _FIELD.match(line) is not None


def _unquoted(lines: list[str], quote: re.Pattern[str]) -> Iterator[str]:
    runs = [list(run) for _, run in itertools.groupby(lines, lambda line: not quote.match(line))]
    is_own = [not quote.match(run[0]) or all(map(_is_table, run)) for run in runs]
    # With no quotation about it, `>>>` is Python's prompt.
    if all(line.lstrip().startswith(">>> ") for line in lines if line.lstrip().startswith(">")):
        is_own = [own or ">>> " in run[0] for own, run in zip(is_own, runs, strict=True)]
    for at, run in enumerate(runs):
        is_above_quote = at + 1 < len(runs) and not is_own[at + 1]
        if not is_own[at]:
            yield ""
        elif not is_above_quote:
            yield from itertools.takewhile(lambda line: not _is_dated_attribution(line), run)
        elif not (at and _is_overflow(run, runs[at - 1][-1])):
            yield from _unattributed(run, runs[at + 1][0])


def _is_table(line: str) -> bool:
    return len(line) < _MAX_LINE and _TABLE.match(line) is not None


def _is_overflow(run: list[str], above: str) -> bool:
    """Whether these are the last words of a quoted line, which a mail program wrapped again."""
    is_short = len(run) == 1 and 0 < len(run[0].split()) <= 3
    return is_short and len(above) > 60 and not re.search(r"[.?!]\s*$", above[-5:])


def _is_dated_attribution(line: str) -> bool:
    """Above text that has no marks, only the whole form is sure: On DATE, NAME wrote:"""
    is_whole = len(line) < _MAX_LINE and _OPENING.match(line) and _STAMP.search(line)
    return bool(is_whole and line.rstrip().endswith(":") and _VERB.search(line.rstrip()))


def _unattributed(lines: list[str], quoted: str) -> list[str]:
    """The lines without "On Monday, Ann wrote:", which may be wrapped, even into the quotation."""
    while lines and not lines[-1].strip():
        lines.pop()
    last = list(itertools.takewhile(lambda line: 0 < len(line) < _MAX_LINE, lines[:-4:-1]))
    for count in range(1, len(last) + 1):
        said = " ".join(reversed(last[:count])).strip()
        is_dated = _OPENING.match(said) and _STAMP.search(said)
        if is_dated and (said.endswith((":", ">")) or _VERB.search(quoted[:_MAX_LINE].rstrip())):
            return lines[:-count]
        if _OPENING.match(said) and _VERB.search(said):
            return lines[:-count]
    said = last[0].strip() if last else ""
    if _VERB.search(said) or (said.endswith(":") and _STAMP.search(said)):
        return lines[: -2 if len(said.split()) == 1 and last[1:] else -1]
    return lines


def _above_footer(lines: list[str]) -> list[str]:
    """The lines above a marked signature or a list's footer, without what programs put in."""
    filled = [at for at, line in enumerate(lines) if line.strip()]
    for number, at in enumerate(filled, 1):
        below = (lines[other][:_MAX_LINE] for other in filled[number : number + 3])
        if (
            _END.fullmatch(line := lines[at])
            or (line.strip() == "--" and _signs(lines, filled[number : number + 25]))
            or (_RULE.fullmatch(line.strip()) and any(map(_FOOTER.search, below)))
        ):
            lines = lines[:at]
            break
    lines = ["" if _NOT_TEXT.fullmatch(line[:_MAX_LINE]) else line for line in lines]
    while lines and (not lines[-1].strip() or _RULE.fullmatch(lines[-1].strip())):
        lines.pop()
    return lines


def _signs(lines: list[str], below: list[int]) -> bool:
    """Whether what follows `--`, which has lost its space, is short enough for a signature."""
    own = itertools.takewhile(
        lambda at: not (_END.match(lines[at]) or _RULE.match(lines[at])), below
    )
    return len(list(own)) <= _MAX_SIGNATURE


def _unsigned(lines: list[str], sender: set[str]) -> list[str]:
    """Takes off a closing and a name, and what follows them unless that is more of the message."""
    filled = [at for at, line in enumerate(lines) if line.strip()]
    for number in range(max(len(filled) - _MAX_SIGNATURE, 1), len(filled)):
        rest = [lines[at].strip()[:_MAX_LINE] for at in filled[number:]]
        if count := _closing_lines(rest, sender):
            more = filled[number + count :] if any(map(_is_text, rest[count:])) else []
            return lines[: filled[number]] + (["", *lines[more[0] :]] if more else [])
    return lines


def _closing_lines(lines: list[str], sender: set[str]) -> int:
    """How many of the first lines are a closing, such as "Regards,", and a name."""

    def is_sender(line: str) -> bool:
        words = _words(line)
        return (
            bool(words & sender) and len(words - sender) < len(words) / 2 and line[-1] not in ",:?"
        )

    first, second = lines[0], "".join(lines[1:2])
    if is_sender(first):
        return 1
    if (closing := _CLOSING.fullmatch(first)) and (closing["name"] or not second):
        return 1
    is_closing = closing or (first.endswith(",") and first.count(" ") < 3)
    return 2 if (is_closing and is_sender(second)) or (closing and _NAME.fullmatch(second)) else 0


def _is_text(line: str) -> bool:
    """Whether a line below a name is more than a title or an address."""
    is_sentence = len(line) > 80 or (len(line.split()) > 3 and line[-1] in ".?!:")
    return is_sentence or bool(re.match(r"P\.?S\b|\[\d|\$ |>>> |```", line))


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w++", text.casefold()))

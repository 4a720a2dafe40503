"""Mail: an mbox file, a Pipermail archive, or one message, as in an .eml file or a Maildir."""

import email
import email.policy
import re
from collections.abc import Iterator
from email.message import Message

from corpora import storage
from corpora.conversations import mail_text, mbox
from corpora.disk_map import DiskMap
from corpora.lines import first_bytes
from corpora.markup.spans import with_title
from corpora.records import Post, Reject, no_text
from corpora.rejects import Malformed, parse_numbered
from corpora.source import Shard, Source
from corpora.threads import digest

_NAME = re.compile(r"\.(mbox|mbx|eml)$")
_MAILDIR = re.compile(r"(?:^|/)(?:cur|new)/\d{9,}\.[^/]*?(?:[:;!]2,(\w*))?$")
_PREFIXES = re.compile(
    r"(?:\s*+(?:re|aw|sv|vs|antw|odp|res|回复|答复|(?P<forward>fwd?|wg|tr|rv|enc|转发))"
    r" ?(?:\[\d++\])?[:：]|\s*+\[[^\[\]\s]{1,40}\](?=\s++\S))*+",
    re.I,
)
_OBSCURED = re.compile(r"(?<![\w.+-])(<|mailto:)?([\w.+-]{1,64}+) at ([\w-]++(?:\.[\w-]++)++)")
# The headers by which senders and mail programs mark drafts, and private or deleted mail.
_PRIVATE = {
    "Sensitivity": r"(?i)personal|private|confidential",
    "X-No-Archive": r"(?i)yes",
    "X-Archive": r"(?i)^\s*no\b",
    "X-Unsent": r"1",
    "X-Status": r"[DT]",
    "X-Gmail-Labels": r"(?:^|,)\s*+(?:Drafts?|Spam|Trash)(?:,|$)",
    "X-Mozilla-Status": r"(?i)[89a-f]$",
    "X-Mozilla-Draft-Info": r".",
}
_MAX_HEADER, _MAX_DEPTH, _MAX_NESTED = 2000, 100, 100


def is_mail_name(path: str) -> bool:
    return bool(_NAME.search(storage.plain_name(path)) or _MAILDIR.search(path))


def is_mail(source: Source) -> bool:
    """Whether the file starts as a mailbox or a message does, or is named as one."""
    start = first_bytes(source.path).decode(source.encoding, "replace").lstrip()
    start = start.replace("\r\n", "\n").replace("\r", "\n")
    header = start.partition("\n\n")[0]
    names = {name.lower() for name in re.findall(rf"(?m)^({mbox.FIELD}):", header)}
    if mbox.SEPARATOR.match(start) or is_mail_name(source.path):
        return True
    is_sent = names & {"message-id", "mime-version", "received"}
    return bool(re.match(f"{mbox.FIELD}:", start) and names & {"from", "subject"} and is_sent)


def read_mail(shard: Shard) -> Iterator[Post | Reject]:
    """Each message's own words, under its subject."""
    reader = _Reader(shard)
    yield from parse_numbered(shard.source.path, mbox.messages(shard.source), reader.parse)
    if reader.garbled:
        reason = (
            f"{len(reader.garbled)} messages, from this one on, have bytes that are not in their "
            "encoding, and are read as �. If they name none, set the `encoding` key"
        )
        yield Reject(shard.source.path, min(reader.garbled), reason, "noted")


class _Reader:
    def __init__(self, shard: Shard) -> None:
        self._shard, self._source = shard, shard.source
        self._parents, self._first_with, self._senders, self._read = (DiskMap() for _ in range(4))
        self._line = 0
        self.garbled: set[int] = set()
        # A reply may come before the message that it answers.
        for self._line, content in () if shard.is_sample else mbox.messages(shard.source):
            header = email.message_from_bytes(content.partition(b"\n\n")[0])
            own, parent = self._ids(header)
            title, _ = self._subject(header)
            if own and parent:
                self._parents.add(own, parent)
            elif own and title and not self._answers(header):
                self._first_with.add(title.casefold(), own)
            if sender := _OBSCURED.search(self._field(header, "From")):
                self._senders.add(f"{sender[2]}@{sender[3]}", "")

    def parse(self, line: int, content: bytes) -> Iterator[Post | Reject]:
        self._line, path = line, self._source.path
        if content.lower().count(b"content-type: multipart/") > _MAX_NESTED:
            raise Malformed(f"the message has more than {_MAX_NESTED} nested parts")
        try:
            message = email.message_from_bytes(content)
        except RecursionError:
            raise Malformed("the message's parts are nested too deeply") from None
        own, parent = self._ids(message)
        if self._is_private(message) and not self._source.include_private:
            yield Reject(path, line, "a draft, or private or deleted mail", "private")
        elif self._is_automatic(message):
            yield Reject(path, line, "an automatic reply or report", "skipped")
        else:
            title, is_forward = self._subject(message)
            parts = list(_text_parts(message))
            if len(content) >= mbox.MAX_BYTES and [*message.walk()][-1] in parts:
                raise Malformed(f"the text is longer than the limit of {mbox.MAX_BYTES:,} bytes")
            body = mail_text.own_words(map(self._text, parts), is_forward, self._sender(message))
            is_reply = not is_forward and bool(parent or self._answers(message))
            post = body._replace(title=title) if is_reply else with_title(title, body)
            if is_reply and not parent:
                parent = self._first_with.get(title.casefold()) or title
            thread = digest(self._root(parent or own) or post.text)
            if own and not self._read.add(own, words := digest(post.text)):
                if self._read.get(own) == words:
                    yield Reject(path, line, "a second copy of a message", "skipped")
                    return
                own = ""
            own = own or f"{self._shard.name}:{line}"
            post = post._replace(id=own, thread=thread, is_reply=is_reply)
            yield post if post.text else no_text(path, line)

    def _root(self, post: str) -> str:
        for _ in range(_MAX_DEPTH):
            if not (parent := self._parents.get(post)):
                break
            post = parent
        return post

    def _ids(self, message: Message) -> tuple[str, str]:
        """The message's id, and that of the earliest message that it refers to."""

        def listed(name: str) -> list[str]:
            found = re.findall(r"<([^<>]++)>", self._field(message, name))
            return ["".join(each.replace(" at ", "@").split()) for each in found]

        own = (listed("Message-ID") or self._field(message, "Message-ID").split() or [""])[0]
        earlier = (other for other in listed("References") + listed("In-Reply-To") if other != own)
        return own, next(earlier, "")

    def _subject(self, message: Message) -> tuple[str, bool]:
        """The subject without `Re:` and the list's name, and whether the message is forwarded."""
        subject = self._words(message, "Subject")
        prefixes = _PREFIXES.match(subject)
        assert prefixes
        title = " ".join(self._with_addresses(subject[prefixes.end() :]).split())
        is_forward = bool(prefixes["forward"]) and not self._answers(message)
        return "" if title == "(no subject)" else title, is_forward

    def _answers(self, message: Message) -> bool:
        subject = self._field(message, "Subject")
        return bool(re.match(r"(?i)(\[\S+\] )?(re|aw|sv|antw) ?(\[\d+\])?:", subject))

    def _is_private(self, message: Message) -> bool:
        flags = (found := _MAILDIR.search(self._source.path)) and found[1]
        is_marked = (re.search(sign, self._field(message, name)) for name, sign in _PRIVATE.items())
        return bool({"D", "T"} & set(flags or "")) or any(is_marked)

    def _is_automatic(self, message: Message) -> bool:
        is_reply = "auto-replied" in self._field(message, "Auto-Submitted")
        return is_reply or "X-IMAP" in message or message.get_content_type() == "multipart/report"

    def _sender(self, message: Message) -> str:
        """The name in `Ann <address>`, or in Pipermail's `address (Ann)`."""
        field = self._words(message, "From")
        return field.partition("<")[0] if "<" in field else field.partition("(")[2]

    def _words(self, message: Message, name: str) -> str:
        """A field of free text, in which `=?utf-8?q?…?=` stands for other letters."""
        field = self._field(message, name)
        decoded = (
            str(email.policy.default.header_factory("Subject", field)) if "=?" in field else field
        )
        return decoded.encode(errors="replace").decode()

    def _field(self, message: Message, name: str) -> str:
        name = name.lower()
        raw = next((value for key, value in message.raw_items() if key.lower() == name), "")
        content = raw[:_MAX_HEADER].encode("ascii", "surrogateescape")
        return " ".join(self._decoded(content, None).split())

    def _text(self, part: Message) -> tuple[str, bool]:
        """A part as plain text, and whether its lines were wrapped to a width."""
        content = part.get_payload(decode=True)
        assert isinstance(content, bytes)
        text = self._with_addresses(self._decoded(content, part.get_content_charset()))
        if part.get_content_subtype() == "html":
            return mail_text.plain_from_html(text), False
        if str(part.get_param("format")).lower() == "flowed":
            text = mail_text.unflowed(text, str(part.get_param("delsp")).lower() == "yes")
        return text, True

    def _decoded(self, content: bytes, charset: str | None) -> str:
        """One sender's wrong charset is nothing that the mailbox's owner could mend."""
        usual = mbox.encoding_of(self._source)
        try:
            text = content.decode(usual if charset in (None, "us-ascii") else charset, "replace")
        except (LookupError, ValueError):
            text = content.decode(usual, "replace")
        if text.count("�") > content.count("�".encode()):
            self.garbled.add(self._line)
        return text.encode(errors="replace").decode().replace("\r\n", "\n").replace("\0", " ")

    def _with_addresses(self, text: str) -> str:
        """Pipermail writes `name at host`. That is put back, to be masked as any address is."""

        def address(found: re.Match[str]) -> str:
            whole = f"{found[2]}@{found[3]}"
            is_sure = found[1] or re.search(r"[a-z][._+\d]\w", found[2])
            is_known = is_sure or self._senders.get(whole) is not None
            return (found[1] or "") + whole if is_known else found[0]

        return _OBSCURED.sub(address, text) if " at " in text else text


def _text_parts(part: Message) -> Iterator[Message]:
    """The parts that the sender wrote: no attachment, and one of each set of alternatives."""
    if part.get_content_disposition() == "attachment" or part.get_filename():
        return
    if part.get_content_type() in ("text/plain", "text/html"):
        yield part
    elif part.get_content_maintype() == "multipart" and part.is_multipart():
        inner = [list(_text_parts(each)) for each in part.get_payload()]  # type: ignore[arg-type]
        if part.get_content_subtype() == "alternative":
            filled = [each for each in inner if each and str(each[0].get_payload()).strip()]
            inner = sorted(filled, key=lambda each: each[0].get_content_subtype() != "plain")[:1]
        yield from (found for each in inner for found in each)

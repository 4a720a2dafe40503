"""Masks credentials and e-mail addresses, so that no model or message holds them."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar, cast

from corpora.errors import InputError
from corpora.markup.spans import replaced
from corpora.records import Post, Question, Reject, Section, ThreadTags

SECRET, ADDRESS = "[secret]", "[email]"

Record = TypeVar("Record", bound=Post | Question | ThreadTags | Reject)
Edit = tuple[int, int, str]

_BEGIN, _END = (rf"{mark} [A-Z0-9 ]{{0,20}}PRIVATE KEY(?: BLOCK)?" for mark in ("BEGIN", "END"))
_KEY_HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment): [^\n]{0,80}+"
_KEY_GAP = r"""(?:[\s"',>#]|\\[rn])*+"""  # A key may be quoted, or stand in a string.
_PRIVATE_KEY = (
    rf"-----{_BEGIN}-----(?![`\"']?[ ,.]{{1,2}}[a-z]{{1,12}} )"  # Words about the mark are no key.
    rf"(?:(?:[^-]|-(?!----)){{1,20000}}+-----{_END}-----"
    rf"|(?:{_KEY_GAP}{_KEY_HEADER})*+(?:{_KEY_GAP}[A-Za-z0-9+/=]{{16,}}+)++)"
)
_TOKENS = (
    r"gh[pousr]_[A-Za-z0-9]{30,}+",  # GitHub.
    r"github_pat_\w{30,}+",
    r"gl(?:pat|dt|rt|ptt|cbt|oas|sa)[-_][\w-]{20,}+(?:\.\w\w\.\w++)?",  # GitLab and Grafana.
    r"A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])",  # AWS.
    r"AIza[\w-]{35,}+",  # Google.
    r"GOCSPX-[\w-]{20,}+",
    r"ya29\.[\w.-]{30,}+",
    r"x(?:ox[abeoprs]|app)-\d[\w-]{14,}+",  # Slack.
    r"hooks\.slack\.com/(?:services|workflows)/T\w++/[\w/]{20,}+",
    r"sk-(?<![\w-]sk-)(?:(?:proj|ant|svcacct|admin|or)-[\w-]{20,}+|[A-Za-z0-9]{32,}+)",  # LLMs.
    r"sk_(?:live|test)_[A-Za-z0-9]{16,}+",  # Stripe.
    r"rk_(?:live|test)_[A-Za-z0-9]{16,}+",
    r"whsec_[A-Za-z0-9+/]{24,}+",
    r"hf_[A-Za-z0-9]{30,}+",  # Hugging Face.
    r"npm_[A-Za-z0-9]{36,}+",
    r"pypi-Ag[\w-]{30,}+",
    r"dckr_pat_[\w-]{20,}+",
    r"do[opr]_v1_[0-9a-f]{64}",  # DigitalOcean.
    r"shp(?:at|ca|pa|ss)_[0-9a-f]{32}",  # Shopify.
    r"hvs\.[\w-]{24,}+",  # Vault.
    r"ATATT3[\w=-]{30,}+",  # Atlassian.
    r"SG\.[\w-]{20,24}+\.[\w-]{30,}+",  # SendGrid.
    r"AGE-SECRET-KEY-1[A-Z0-9]{50,}+",
    r"eyJ(?<![\w-]eyJ)[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{16,}+",  # A signed JSON Web Token.
)
_CREDENTIAL = re.compile("|".join([_PRIVATE_KEY, *_TOKENS]), re.ASCII)
# AWS's and Azure's keys are known by the name that stands before them.
_NAMED_CREDENTIAL = re.compile(
    r"(?i:secret_?access_?key|accountkey)[\s\"':=]{1,8}+(?P<value>[A-Za-z0-9+/]{40,}+=*+)"
)
# A token is a run of 20 or more of these. To look for such a run is much the faster search.
_AS_RUNS = bytes(ord("a" if re.match(r"(?a)[\w./+-]", chr(code)) else " ") for code in range(256))
_RUN = b"a" * 20
_KEY_START = re.compile(rf"-----{_BEGIN}-----\Z")
_KEY_LINE = re.compile(rf"[A-Za-z0-9+/=]++|{_KEY_HEADER}|(?P<end>-----{_END}-----)")

_ADDRESS = re.compile(
    r"(?<![\w.%+@-])[.%+-]*+(?P<address>\w[\w.%+-]*+(?:(?<=[^\W\d])'[\w.%+-]++)?"
    r"@(?P<host>(?:[^\W_][\w-]*+\.){1,8}[^\W\d_]{2,24}+))(?![\d(])"
)
# Versions, files, systemd's units, and the ids of ciphers and service accounts.
_NO_HOST = re.compile(
    r"v?\d++\.\d.*|openssh\.com|.*\.(png|jpe?g|gif|svg|webp|js|css|json|ya?ml|txt|tgz"
    r"|service|timer|socket|target|gserviceaccount\.com)",
    re.I,
)
_BEFORE_NO_ADDRESS = re.compile(
    r"(?:://[^\s/?#@]{0,200}+|cid:|(?i:message-id|in-reply-to|references):?[ <]{1,3}+"
    r"|(?<![\w-])(?:ssh|ssh-copy-id|sftp|mosh)(?: -\S{1,40}+(?: [^\s-]\S{0,80})?){0,6} )\Z"
)
_REMOTE_PATH = re.compile(r":(?:[~/.]|\d{1,5}+\b|[\w.-]{1,100}?(?:/|\.git\b))")
_COPY = re.compile(r"\b(?:scp|rsync) [^\n]{0,200}+\Z")
_LOOK_BACK = 200


def masked_records(records: Iterable[Record], path: str, mask: str) -> Iterator[Record]:
    """The records of the file at `path`, masked as an input's `mask` key says.

    What a reject or an error quotes is always masked.
    """
    with masked_errors(path):
        for record in records:
            if mask == "none" and not isinstance(record, Reject):
                yield record
            else:
                yield cast(Record, _masked_record(record, with_addresses=mask == "all"))


def without_key_lines(posts: Iterable[Post]) -> Iterator[Post]:
    """Masks a private key in plain text, where each of its lines is a post."""
    is_key = False
    for post in posts:
        line = is_key and _KEY_LINE.fullmatch(post.text)
        is_key = not line["end"] if line else post.text.endswith("-----") and _opens_key(post.text)
        yield post._replace(text=SECRET) if line else post


@contextmanager
def masked_errors(path: str) -> Iterator[None]:
    """Masks what an `InputError` quotes. The path may look like an address, and stays."""
    try:
        yield
    except InputError as error:
        message = path.join(map(masked, str(error).split(path)))
        if message == str(error):
            raise
        raise type(error)(message) from None


def masked(text: str, with_addresses: bool = True) -> str:
    edits = _edits(text, with_addresses)
    return replaced(Post(text), edits).text if edits else text


def shortened(text: str, length: int = 40) -> str:
    """The text's start, for a message. Half of a secret would no longer be recognised."""
    text = masked(text[: 2**16])
    return text if len(text) <= length else text[:length] + "…"


def _opens_key(line: str) -> bool:
    return _KEY_START.search(line) is not None


def _masked_record(record: Post | Question | ThreadTags | Reject, with_addresses: bool) -> object:
    match record:
        case Post():
            return _masked_post(record, with_addresses)
        case Question():
            post = _masked_post(Post(record.text, record.context, record.mentions), with_addresses)
            holds = record.holds and tuple(masked(own, with_addresses) for own in record.holds)
            record = record._replace(holds=holds)
            return record._replace(text=post.text, context=post.tags, mentions=post.mentions)
        case ThreadTags():
            return record._replace(tags=_names(record.tags, with_addresses))
        case Reject():
            return record._replace(reason=masked(record.reason))


def _masked_post(post: Post, with_addresses: bool) -> Post:
    headings = [section.heading for section in post.sections]
    others = [post.title, post.description, post.url, post.defines, *post.tags, *post.aliases]
    edits = _edits(post.text, with_addresses)
    if not edits and not _edits("\n".join([*others, *headings, post.id]), with_addresses):
        return post

    def mask(text: str) -> str:
        return masked(text, with_addresses)

    post = replaced(post, edits)
    return post._replace(
        # A mention's entity is often its own words.
        mentions=tuple(
            link for link in post.mentions if not _has_mask(post.text[slice(*link[:2])])
        ),
        title=mask(post.title),
        description=_without_cut_secret(mask(post.description), post.text),
        # An anchor spells its heading in a way that no pattern would know.
        sections=tuple(
            own if mask(own.heading) == own.heading else Section(own.start, mask(own.heading))
            for own in post.sections
        ),
        tags=_names(post.tags, with_addresses),
        aliases=_names(post.aliases, with_addresses),
        defines="".join(_names((post.defines,), with_addresses)),
        url=post.url if mask(post.url) == post.url else "",
        id=masked(post.id, with_addresses=False),
    )


def _has_mask(text: str) -> bool:
    return SECRET in text or ADDRESS in text


def _without_cut_secret(description: str, text: str) -> str:
    """A description is cut from the text, perhaps in the middle of what is now masked."""
    start, _, last = description.rpartition(" ")
    return description if last.rstrip("….") in text or start not in text else start


def _names(names: tuple[str, ...], with_addresses: bool) -> tuple[str, ...]:
    return tuple(name for name in names if not _edits(name, with_addresses))


def _edits(text: str, with_addresses: bool) -> list[Edit]:
    found = []
    if _RUN in text.encode("ascii", "replace").translate(_AS_RUNS) or "-----BEGIN" in text:
        found += [(*secret.span(), SECRET) for secret in _CREDENTIAL.finditer(text)]
        found += [(*named.span("value"), SECRET) for named in _NAMED_CREDENTIAL.finditer(text)]
    if with_addresses and "@" in text:
        addresses = filter(_is_address, _ADDRESS.finditer(text))
        found += [(*address.span("address"), ADDRESS) for address in addresses]
    edits: list[Edit] = []
    found.sort()
    for start, end, mask in found:
        if edits and start < edits[-1][1]:
            edits[-1] = edits[-1][0], max(end, edits[-1][1]), SECRET
        else:
            edits.append((start, end, mask))
    return edits


def _is_address(found: re.Match[str]) -> bool:
    """Whether it is no id, and not the user and host of a URL or an SSH remote."""
    text, (start, end) = found.string, found.span("address")
    before = text[max(start - _LOOK_BACK, 0) : start]
    return not (
        found["address"].startswith("git@")
        or _NO_HOST.fullmatch(found["host"])
        or _BEFORE_NO_ADDRESS.search(before)
        or _REMOTE_PATH.match(text, end)
        or (text.startswith(":", end) and _COPY.search(before))
    )

"""Slack's export: a folder for each channel, with a file for each day, beside lists of channels."""

import functools
import json
import os
import posixpath
import re
import zipfile
import zlib
from collections import ChainMap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

from corpora import archives, storage
from corpora.conversations.slack_text import from_mrkdwn
from corpora.errors import InputError
from corpora.lines import first_bytes
from corpora.records import Post, Reject, entity_name, no_text
from corpora.source import Shard, Source
from corpora.tables.json_stream import cause_of
from corpora.threads import digest

_DAY = re.compile(r"(?:^|/)\d{4}-\d\d-\d\d\.json(?:\.gz)?$", re.I)
_USERS = ("users.json", "org_users.json")
_PUBLIC, _PRIVATE = "channels.json", ("groups.json", "dms.json", "mpims.json")
_READ = (*_USERS, _PUBLIC, *_PRIVATE)
_UNREAD = re.compile(
    r"(integration_logs|canvases|content_flags|file_conversations|huddle_transcripts|lists"
    r"|canvas_in_the_conversation)\.json"
)
_DIRECT = re.compile(r"[DG](?=[A-Z]*\d)[A-Z\d]{8,}|mpdm-.*")
_SPOKEN = re.compile(r"|(thread|reply)_broadcast|(me|bot)_message|file_(share|comment)")
_DELETED = ("message_deleted", "tombstone")
_MAX_BYTES = 128 * 2**20

Message = dict[str, Any]


class _Workspace(NamedTuple):
    """Users' and public channels' names by id, and the public channels if the export lists them."""

    names: dict[str, str]
    public: frozenset[str] | None
    private: frozenset[str]

    def is_public(self, channel: str) -> bool:
        if self.public is not None:
            return entity_name(channel) in self.public
        return entity_name(channel) not in self.private and not _DIRECT.fullmatch(channel)


def is_export(source: Source) -> bool:
    """Whether the file is a day of a channel, or a zip of such files."""
    if source.path.lower().endswith(".zip"):
        with _zip(source.path) as archive:
            days = [name for name in archive.namelist() if _DAY.search(name)]
            return any(_starts_as_day(archive.open(day).read(2**16), source) for day in days[:5])
    if not _DAY.search(source.path):
        return False
    # Within an export, no other reader may have it: none knows whether its channel is private.
    is_listed = _PUBLIC in map(os.path.basename, listings(source.path))
    return is_listed or _starts_as_day(first_bytes(source.path), source)


def is_listing(path: str) -> bool:
    """Whether the file is one of an export's lists, which hold no messages."""
    folder, name = os.path.split(path)
    if name not in _READ and not _UNREAD.fullmatch(name):
        return False
    day = next((found for found in storage.find(folder or ".") if _DAY.search(found)), None)
    return day is not None and is_export(Source(path=day))


def listings(path: str) -> list[str]:
    """The lists that a day's file is read with."""
    top = os.path.dirname(_folder(path))
    paths = (os.path.join(top, name) for name in _READ if _DAY.search(path))
    return list(filter(storage.is_file, paths))


def read_export(shard: Shard) -> Iterator[Post | Reject]:
    """The messages of a day's file, or of a whole zip. Each is tagged with its channel."""
    source = shard.source
    if source.path.lower().endswith(".zip"):
        yield from _read_zip(source)
        return
    versions = tuple((path, storage.stat(path)) for path in listings(source.path))
    workspace = _workspace_of(versions, source.encoding)
    channel = os.path.basename(_folder(source.path))
    yield from _read_day(source, _load_file(source.path, source.encoding), channel, workspace)


def _read_zip(source: Source) -> Iterator[Post | Reject]:
    with _zip(source.path) as archive:
        archives.check_zip(source.path, archive)
        members = {_member_name(member): member for member in archive.infolist()}

        def load(name: str) -> list[Message]:
            if name not in members:
                return []
            with archive.open(members[name]) as stream:
                return _load(stream, f"{source.path}/{name}", source.encoding)

        @functools.cache
        def workspace(top: str) -> _Workspace:
            return _workspace(lambda name: load(posixpath.join(top, name)))

        alone = os.path.basename(source.path)[: -len(".zip")]
        for name in sorted(filter(_DAY.search, members)):
            top, channel = posixpath.split(posixpath.dirname(name))
            day = source.at(f"{source.path}/{name}")
            yield from _read_day(day, load(name), channel or alone, workspace(top))


def _read_day(
    source: Source, messages: list[Message], channel: str, workspace: _Workspace
) -> Iterator[Post | Reject]:
    """A message's number in the file stands for its line."""
    path, tags, is_public = source.path, (entity_name(channel),), workspace.is_public(channel)
    profiles = {str(each.get("user")): _user_name(each.get("user_profile")) for each in messages}
    names = ChainMap(workspace.names, profiles)
    seen: set[str] = set()
    for number, message in enumerate(messages, 1):
        own, kind = message.get("ts"), str(message.get("subtype") or "")
        if not is_public and not source.include_private:
            yield Reject(path, number, "not in a public channel", "private")
        elif kind in _DELETED and not source.include_private:
            yield Reject(path, number, "a deleted message", "private")
        elif not _SPOKEN.fullmatch(kind):
            yield Reject(path, number, "an event, such as a join or an edit", "skipped")
        elif not own or not isinstance(own, str | float):
            yield Reject(path, number, f"message {number} has no `ts`")
        elif (own := str(own)) in seen:
            yield Reject(path, number, "a second copy of a message", "skipped")
        elif (post := from_mrkdwn(_text(message), names)).text:
            seen.add(own)
            first = str(message.get("thread_ts") or own)
            thread = digest("slack", first)
            yield post._replace(id=own, tags=tags, thread=thread, is_reply=first != own)
        else:
            yield no_text(path, number)


def _text(message: Message) -> str:
    """An app writes in sections or attachments. A person's attachments are others' words."""
    sections = [block.get("text") for block in _objects(message.get("blocks"))]
    texts = [section.get("text") for section in _objects(sections)] or [message.get("text")]
    if "bot_id" in message:
        own = (each for each in _objects(message.get("attachments")) if "from_url" not in each)
        texts += [each.get(key) for each in own for key in ("pretext", "title", "text")]
    return "\n".join(text for text in texts if isinstance(text, str))


def _objects(value: Any) -> list[Message]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _user_name(profile: Any) -> str:
    keys = ("display_name", "name", "real_name") if isinstance(profile, dict) else ()
    return next((str(profile[key]) for key in keys if profile.get(key)), "")


def _workspace(load: Callable[[str], list[Message]]) -> _Workspace:
    listed = load(_PUBLIC)
    public = {str(c.get("id")): str(c.get("name")) for c in listed if not c.get("is_private")}
    users = {
        str(user.get("id")): _user_name(user | next(iter(_objects([user.get("profile")])), {}))
        for name in _USERS
        for user in load(name)
    }
    private = (str(each.get("name", each.get("id"))) for name in _PRIVATE for each in load(name))
    return _Workspace(
        users | public,
        frozenset(map(entity_name, public.values())) if listed else None,
        frozenset(map(entity_name, private)),
    )


@functools.lru_cache(maxsize=2)
def _workspace_of(versions: tuple[tuple[str, object], ...], encoding: str) -> _Workspace:
    """Read once for all the days, until one of the lists changes."""
    paths = {os.path.basename(path): path for path, _ in versions}
    return _workspace(lambda name: _load_file(paths[name], encoding) if name in paths else [])


def _load_file(path: str, encoding: str) -> list[Message]:
    with archives.open_bytes(path) as stream:
        return _load(stream, path, encoding)


def _load(stream: IO[bytes], path: str, encoding: str) -> list[Message]:
    if len(content := stream.read(_MAX_BYTES + 1)) > _MAX_BYTES:
        raise InputError(f"{path}: larger than the limit of {_MAX_BYTES:,} bytes.\nSplit it.")
    try:
        found = json.loads(content.decode(encoding).strip() or "[]", strict=False)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path}, line {getattr(error, 'lineno', 1)}: {cause_of(error)}.\nExport it again."
        ) from None
    if len(objects := _objects(found)) != (len(found) if isinstance(found, list) else -1):
        raise InputError(f"{path}, line 1: not a list of objects.\nExport it again.")
    return objects


def _starts_as_day(start: bytes, source: Source) -> bool:
    text = start.decode(source.encoding, "replace").strip()
    is_message = re.search(r'"type"\s*+:\s*+"message"', text) and re.search(r'"ts"\s*+:', text)
    return bool(is_message or re.fullmatch(r"\[\s*+\]", text))


def _folder(path: str) -> str:
    return os.path.dirname(path if storage.is_remote(path) else os.path.abspath(path))


def _member_name(member: zipfile.ZipInfo) -> str:
    """Slack writes the names in UTF-8, and does not set the flag that says so."""
    is_flagged = member.flag_bits & 0x800
    name = member.filename
    return name if is_flagged else name.encode("cp437").decode(errors="replace")


@contextmanager
def _zip(path: str) -> Iterator[zipfile.ZipFile]:
    try:
        with storage.open_binary(path) as stream, zipfile.ZipFile(stream) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(
            f"{path}: truncated, damaged or not a .zip file ({error}).\nExport it again."
        ) from error

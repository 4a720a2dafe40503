"""Reading a config from TOML, with overrides, and saying exactly what is wrong with one."""

import difflib
import glob
import os
import re
import tomllib
import typing
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from corpora import storage
from corpora.errors import InputError
from corpora.source import Source
from tfx_pipeline.config import Config

ConfigLike = Config | Mapping[str, Any] | str | os.PathLike[str]


def load_config(config: ConfigLike, overrides: Iterable[str] = ()) -> Config:
    """Validates a config and makes its paths absolute. Raises `InputError`.

    From then on, remote files are reached with its `beam.args`.

    Args:
        config: A TOML file, whose paths are relative to it; or its content as a dict or a
            `Config`, with paths relative to the current folder.
        overrides: `KEY=VALUE` texts, such as `qa.model=bigru`. A value is TOML or a bare string.
    """
    if isinstance(config, Config):
        config = config.model_dump(exclude_unset=True)
    if isinstance(config, Mapping):
        place, text, folder, values = "config", "", os.getcwd(), dict(config)
    else:
        place, folder = os.fspath(config), os.path.dirname(os.path.abspath(config))
        text, values = _read(place)
    overridden = []
    for override in overrides:
        keys, value = _parse_override(override)
        values = _with(values, keys, value)
        overridden.append((keys, f"--set {override}"))
    try:
        checked = Config.model_validate(values)
    except ValidationError as error:
        problems = [_describe(problem, place, text, overridden) for problem in error.errors()]
        raise InputError("\n".join(problems)) from None
    checked = _resolve_sources(checked, folder)
    for model in checked.pretrained:
        path = _absolute(model.model, folder)
        if os.path.isdir(path) or model.model.startswith((".", "~")):
            moved = model.model_copy(update={"model": path})
            checked = checked.model_copy(update={model.section: moved})
    output = _absolute(checked.output, folder)
    if glob.has_magic(output):
        raise InputError(
            f"{place}: TFX would read the *, ? or [ in the output folder {output} as a pattern.\n"
            "Set `output` to a path without them."
        )
    if checked.publish:
        publish = _absolute(checked.publish, folder).rstrip("/")
        if publish == output.rstrip("/"):
            raise InputError(f"{place}: `publish` is the output folder.\nName another place.")
        checked = checked.model_copy(update={"publish": publish})
    storage.use_options(checked.beam.args)
    return checked.model_copy(update={"output": output})


def config_from_environment() -> Config:
    """The config for the `tfx` command, which passes no arguments to a pipeline's definition."""
    return load_config(os.environ.get("CLOZEFLOW_CONFIG", "clozeflow.toml"))


def _read(path: str) -> tuple[str, dict[str, Any]]:
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
        return text, tomllib.loads(text)
    except OSError as error:
        raise InputError(
            f"{path}: {error.strerror}.\nWrite a config with `clozeflow init FILE…`."
        ) from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text.\nSave the config as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        hint = "\nWrite a path with / or in 'single quotes'." if "\\" in text else ""
        raise InputError(f"{path}: not valid TOML: {error}.{hint}") from None


def _parse_override(override: str) -> tuple[list[str], Any]:
    key, equals, text = override.partition("=")
    if not (equals and key.strip()):
        raise InputError(f"--set {override}: expected KEY=VALUE, such as qa.model=bigru.")
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        value = text.strip()
    return key.strip().split("."), value


def _with(table: Any, keys: list[str], value: Any) -> Any:
    if not keys:
        return value
    table = table if isinstance(table, dict) else {}
    return table | {keys[0]: _with(table.get(keys[0]), keys[1:], value)}


def _absolute(path: str, folder: str) -> str:
    if "://" in path:
        return path
    path = os.path.expanduser(path)
    joined = os.path.normpath(os.path.join(folder, path))
    if glob.has_magic(path) and not os.path.exists(joined):
        return os.path.normpath(os.path.join(glob.escape(folder), path))
    return joined


def _resolve_sources(value: Any, folder: str) -> Any:
    if isinstance(value, list):
        return [_resolve_sources(item, folder) for item in value]
    if isinstance(value, Source):
        paths = {k: _absolute(v, folder) for k, v in value if k.endswith("path") and v}
        return value.model_copy(update=paths)
    if isinstance(value, BaseModel):
        given = {k: _resolve_sources(getattr(value, k), folder) for k in value.model_fields_set}
        return value.model_copy(update=given)
    return value


def subsection(model: type[BaseModel], key: str) -> type[BaseModel] | None:
    """The table that `key` holds, alone or in a list."""
    annotation = model.model_fields[key].annotation
    for kind in (annotation, *typing.get_args(annotation)):
        if isinstance(kind, type) and issubclass(kind, BaseModel):
            return kind
    return None


def _known_keys(model: type[BaseModel] = Config, prefix: str = "") -> list[str]:
    keys = []
    for key in model.model_fields:
        inner = subsection(model, key)
        keys += [prefix + key, *(_known_keys(inner, f"{prefix}{key}.") if inner else [])]
    return keys


def _suggest(keys: list[str]) -> str:
    """A known key that is spelt like this one, or else has its name in another section."""
    known = [key.rpartition(".") for key in _known_keys()]
    beside = {
        name: f"{table}{dot}{name}" for table, dot, name in known if table == ".".join(keys[:-1])
    }
    near = [beside[name] for name in difflib.get_close_matches(keys[-1], beside, n=1)]
    elsewhere = sorted(("".join(key) for key in known if key[2] == keys[-1]), key=len)
    if matches := near or elsewhere:
        return f"Did you mean `{matches[0]}`?"
    return f"The keys here are: {', '.join(beside)}."


def _line_of(keys: list[str], text: str) -> int | None:
    """The line that sets a key, or else the one that opens the nearest table around it."""
    table: list[str] = []
    best: tuple[int, int | None] = (0, None)
    for number, line in enumerate(text.split("\n"), 1):
        if header := re.match(r"\s*\[+([\w.-]+)\]", line):
            path = table = header[1].split(".")
        elif assignment := re.match(r"\s*([\w.-]+)\s*=", line):
            path = table + assignment[1].split(".")
        else:
            continue
        if keys[: len(path)] == path and len(path) > best[0]:
            best = (len(path), number)
    return best[1]


def _describe(
    problem: Mapping[str, Any], place: str, text: str, overridden: list[tuple[list[str], str]]
) -> str:
    keys = [key for key in problem["loc"] if isinstance(key, str)]
    if line := _line_of(keys, text):
        place += f", line {line}"
    for given, flag in overridden:
        if keys and keys[: len(given)] == given[: len(keys)]:
            place = flag
    key = ".".join(keys)
    if problem["type"] == "extra_forbidden":
        return f"{place}: unknown key `{key}`. {_suggest(keys)}"
    if problem["type"] == "missing":
        return f"{place}: `{key}` is required. `clozeflow init FILE…` writes a whole config."
    if problem["type"] == "value_error":
        return f"{place}: `{key}`: {str(problem['ctx']['error']).rstrip('.')}."
    if problem["type"] == "model_type":
        return f"{place}: `{key}` should be a path or a table, not {problem['input']!r}."
    return f"{place}: `{key}` {problem['msg'].removeprefix('Input ')}, not {problem['input']!r}."

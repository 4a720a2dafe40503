"""Telling a user of the base install how to add what a command needs."""

import importlib.metadata
import importlib.util
import json
import shlex
import sys
from pathlib import Path

import tfx_pipeline


class MissingExtraError(OSError):
    """A command needs packages that are not installed."""


def require_pipeline() -> None:
    if importlib.util.find_spec("tfx"):
        return
    python = shlex.quote(sys.executable)
    overrides = shlex.quote(str(Path(tfx_pipeline.__path__[0], "overrides.txt")))
    raise MissingExtraError(
        "This command needs TFX, which the base install leaves out. Add it with:\n"
        f"  {python} -m pip install uv && {python} -m uv pip install --compile-bytecode "
        f"--overrides {overrides} {shlex.quote(_requirement('pipeline'))}"
    )


def require_mcp() -> None:
    if not importlib.util.find_spec("mcp"):
        raise MissingExtraError(
            "This command needs the MCP SDK, which the base install leaves out. Add it with:\n"
            f"  {shlex.quote(sys.executable)} -m pip install {shlex.quote(_requirement('mcp'))}"
        )


def _requirement(extra: str) -> str:
    """An extra, from the wheel, folder or repository that this copy came from."""
    origin = importlib.metadata.distribution("clozeflow").read_text("direct_url.json")
    if not origin:
        return f"clozeflow[{extra}]"
    source = json.loads(origin)
    url = source["url"]
    if vcs := source.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    return f"clozeflow[{extra}] @ {url}"

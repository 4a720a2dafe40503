"""A model's calls as tools of the Model Context Protocol. An assistant reads their docstrings."""

import contextlib
import importlib.metadata
import inspect
from collections.abc import Iterator
from typing import Annotated, Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from clozeflow import quoting
from clozeflow.calls.base import MAX_K
from clozeflow.model import Model
from corpora.errors import InputError

PAGE_CHARACTERS = 20_000  # Assistants cut or refuse a long result.

_Tags = Annotated[tuple[str, ...], Field(description="Only posts that have all of these tags.")]
_Under = Annotated[str, Field(description="Only posts whose id starts with this, as in guides/")]


class _Tools:
    def __init__(self, model: Model) -> None:
        self._model = model

    def search(
        self,
        query: Annotated[str, Field(description="A few words, an error message or a whole post.")],
        k: Annotated[int, Field(ge=1, le=MAX_K, description="How many results at most.")] = 10,
        tags: _Tags = (),
        under: _Under = "",
    ) -> dict[str, Any]:
        """Find the team's pages and posts that match a query, best first.

        Each result has its best passage, and an id for `read`. There are none if nothing matches.
        """
        with _explained():
            matches = self._model.search(query, k, tags=tags, under=under)
        return quoting.match_keys(matches) | _warnings(matches.warnings)

    def ask(self, question: str, tags: _Tags = (), under: _Under = "") -> dict[str, Any]:
        """Answer a question with an excerpt of the team's own text, and up to three sources.

        `confidence` is the probability that the excerpt answers it. If `answered` is false, the
        text does not seem to say, and the excerpt is only the nearest that was found. `short` is
        the answer in a few words, where there is one.
        """
        with _explained():
            answers = self._model.ask(question, k=3, tags=tags, under=under)
        fields = quoting.answer_keys(answers)
        if answers.leads_with_excerpt:  # The entities would only mislead.
            del fields["answers"], fields["probabilities"]
        return fields

    def read(
        self,
        id: Annotated[str, Field(description="The id of a result or a source.")],
        start: Annotated[int, Field(ge=0, description="The first character to give.")] = 0,
    ) -> dict[str, Any]:
        """Read a whole page or post. If the reply has `next_start`, call again with that."""
        with _explained():
            post = self._model.post(id)
        end = start + PAGE_CHARACTERS
        more = {"next_start": end} if end < len(post.text) else {}
        return post._asdict() | {"text": post.text[start:end], **more}

    def tag(
        self, text: Annotated[str, Field(description="The post, with its title on the first line.")]
    ) -> dict[str, Any]:
        """Suggest the team's tags for a new post or ticket. The `chosen` are those to apply."""
        with _explained():
            tags = self._model.tag(text)
        return {
            "chosen": [tag.name for tag in tags if tag.chosen],
            "tags": [tag.name for tag in tags],
            "probabilities": [round(tag.probability, 6) for tag in tags],
        } | _warnings(tags.warnings)


def _warnings(warnings: list[str]) -> dict[str, Any]:
    return {"warnings": warnings} if warnings else {}


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    """The SDK keeps the message of any other exception from the assistant."""
    try:
        yield
    except (InputError, OSError) as error:
        raise ToolError(str(error)) from None


def server_of(model: Model) -> MCPServer:
    server = MCPServer(
        "clozeflow",
        instructions="Quotes the team's own documents. Cite a source by its url or id.",
        version=importlib.metadata.version("clozeflow"),
        log_level="WARNING",
    )
    tools = _Tools(model)
    hints = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    for tool in (tools.search, tools.ask, tools.read, tools.tag):
        server.add_tool(tool, description=inspect.getdoc(tool), annotations=hints)
    return server

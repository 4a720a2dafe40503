"""The trained models from Python: `load` a folder, or `connect` to a server."""

import os

from clozeflow.calls.embeddings import Embedding, EmbeddingsCalls, Neighbor, Neighbors
from clozeflow.calls.passages import Match, Passage
from clozeflow.calls.qa import QACalls
from clozeflow.calls.replies import Answer, Answers, AttendedFact, Reply
from clozeflow.calls.search import Matches, SearchCalls, WholePost
from clozeflow.calls.tags import Tag, TagsCalls

__all__ = [
    "Answer",
    "Answers",
    "AttendedFact",
    "Embedding",
    "Match",
    "Matches",
    "Model",
    "Neighbor",
    "Neighbors",
    "Passage",
    "Reply",
    "Tag",
    "WholePost",
    "connect",
    "load",
]


class Model(QACalls, SearchCalls, TagsCalls, EmbeddingsCalls):
    """A run's models, here or on a server. Several threads may share one.

    Where a question or a word cannot be answered, `InputError` (a `ValueError`) says why.
    """


def load(model: str | os.PathLike[str]) -> Model:
    """The models in a run's output folder (the newest pushed), or one SavedModel folder."""
    from serving.clients.local import LocalClient

    return Model(LocalClient(model))


def connect(
    address: str, *, timeout: float = 30, ca_file: str | os.PathLike[str] | None = None
) -> Model:
    """The models on TF Serving or `clozeflow serve`. It imports no TensorFlow.

    A call that fails on the way or at the server raises `ServerError` (an `OSError`).

    Args:
        address: `HOST:PORT` for gRPC, `grpcs://HOST:PORT` for gRPC over TLS, or an `http://` or
            `https://` URL for REST.
        timeout: The deadline of each request, in seconds.
        ca_file: The PEM certificates to trust instead of the usual ones.
    """
    from serving.clients.address import client_for

    return Model(client_for(address, timeout, ca_file))

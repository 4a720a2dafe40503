"""What can go wrong between a client and a server."""

from corpora.errors import InputError

_ABILITIES = {
    "wide": "give more than ten results",
    "wide_analogy": "give more than ten results",
    "search": "search",
    "search_filtered": "filter a search, or give more than ten results",
    "ask_filtered": "filter by tag or id",
    "encode": "give its encoder's vectors",
    "post": "give a whole post",
}


class MissingSignature(InputError):
    """The version that was asked is from before the signature was added."""

    def __init__(self, kind: str, signature: str) -> None:
        can = _ABILITIES.get(signature, "do that")
        super().__init__(
            f"This version of the {kind} model cannot {can}: it has no `{signature}` signature, "
            "since an older clozeflow trained it.\nTrain it again: clozeflow run CONFIG"
        )


class ServerError(OSError):
    """A server cannot be started or reached, or it refused a request. The message says why."""


class Refusal(Exception):
    """The embedded server's answer to a request that it will not run.

    Attributes:
        code: The name of the gRPC status that TF Serving gives in the same case.
    """

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code

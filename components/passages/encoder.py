"""The config's encoder and reranker, checked and pinned before any step runs."""

from typing import TypeVar

from corpora.errors import InputError
from keras_models.encoder.settings import PretrainedSettings

_Settings = TypeVar("_Settings", bound=PretrainedSettings)


def pinned(model: _Settings) -> _Settings:
    """The settings with the exact revision, so that every step loads the same files.

    Raises `InputError` if the model cannot be reached or is not supported.
    """
    # The hub's client is slow to import, and a config without an encoder has no use for it.
    from keras_models.encoder.pretrained import describe
    from keras_models.encoder.repository import EncoderError

    try:
        architecture, _ = describe(model)
    except EncoderError as error:
        raise InputError(str(error)) from None
    return model.model_copy(update={"revision": architecture.revision})

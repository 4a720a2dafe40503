"""The version store: the pushed models of an output folder, on a disk or in a bucket.

The Pusher, the server and the commands all use it. It imports no TensorFlow.
"""

from serving.store.lookup import candidates, kinds, resolve, stores
from serving.store.saved_models import (
    FORMAT_VERSION,
    MANIFEST,
    is_saved_model,
    model_hash,
    saved_kind,
)
from serving.store.versions import Store, served_kinds

__all__ = [
    "FORMAT_VERSION",
    "MANIFEST",
    "Store",
    "candidates",
    "is_saved_model",
    "kinds",
    "model_hash",
    "resolve",
    "saved_kind",
    "served_kinds",
    "stores",
]

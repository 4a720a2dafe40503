"""Writes a SavedModel with what TF Serving and clozeflow look for beside it."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import tensorflow as tf
from tensorflow_serving.apis import prediction_log_pb2

from corpora import storage
from serving.runtime import WARMUP
from serving.store import FORMAT_VERSION, MANIFEST


def strings(*names: str) -> list[tf.TensorSpec]:
    """The inputs of a signature."""
    return [tf.TensorSpec([None], tf.string, name=name) for name in names]


def save(
    module: tf.Module,
    signatures: Mapping[str, Any],
    path: str | os.PathLike[str],
    kind: str,
    warmup: Mapping[str, Mapping[str, Sequence[str]]],
) -> None:
    """Exports `module`.

    Args:
        module: Tracks every variable and table that the signatures use.
        signatures: A `tf.function` with an input signature, by signature name.
        path: The SavedModel's folder, on any file system that TensorFlow knows.
        kind: `qa` or `embeddings`, which is also the name that the model is served under.
        warmup: For each signature, the columns of a request that a server runs before it
            takes traffic, so that no user pays for optimising the graph.
    """
    path = os.fspath(path)
    # Gradients are of no use in serving, and their functions slow down every load.
    options = tf.saved_model.SaveOptions(experimental_custom_gradients=False)
    tf.saved_model.save(module, path, signatures=dict(signatures), options=options)
    with storage.staged(os.path.join(path, WARMUP)) as local, tf.io.TFRecordWriter(local) as writer:
        for signature, columns in warmup.items():
            log = prediction_log_pb2.PredictionLog()
            request = log.predict_log.request
            request.model_spec.name = kind
            request.model_spec.signature_name = signature
            for name, column in columns.items():
                request.inputs[name].CopyFrom(tf.make_tensor_proto(list(column), tf.string))
            writer.write(log.SerializeToString(deterministic=True))
    manifest = {"format_version": FORMAT_VERSION, "kind": kind}
    storage.write_json(os.path.join(path, MANIFEST), manifest, indent=None)

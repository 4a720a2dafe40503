"""The `.keras` file that a version keeps beside its graph, to go on training from."""

import os
import tempfile

import keras

from corpora import storage

KERAS_FILE = "assets.extra/model.keras"


def write(model: keras.Model, saved_model: str | os.PathLike[str]) -> None:
    """Keras needs a local file, and the SavedModel may be in a bucket."""
    with storage.staged(os.path.join(saved_model, KERAS_FILE)) as local:
        model.save(local)


def read(saved_model: str | os.PathLike[str]) -> keras.Model | None:
    """The model, whose class must have been imported, or None if the version has no such file."""
    source = os.path.join(saved_model, KERAS_FILE)
    if not storage.is_file(source):
        return None
    with tempfile.TemporaryDirectory() as folder:
        storage.copy_file(source, local := os.path.join(folder, "model.keras"))
        return keras.saving.load_model(local, compile=False)

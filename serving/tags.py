"""The tagger's SavedModel: a post's text in, its likeliest tags out."""

import os

import numpy as np
import tensorflow as tf

from keras_models.tables import rows, stored, widened
from keras_models.tags import reasons
from keras_models.tags.model import Tagger
from serving import keras_file
from serving.export import save
from serving.limits import MAX_ROW_CHARACTERS
from serving.slices import Columns, in_slices

TOP = 10
NO_WORDS = "The text has no words."
TOO_LONG = f"The text has more than {MAX_ROW_CHARACTERS:,} characters."
_ROWS_AT_ONCE = 16


class ServedTagger(tf.Module):
    """Holds what the signatures read, and what the exam reads: `tags`, `uses` and `synonyms`."""

    def __init__(self, model: Tagger, synonyms: dict[str, str]) -> None:
        super().__init__()
        # Tracking the Keras model would export its own functions too.
        self._model = lambda: model
        self.model_weights = [weight.value for weight in model.weights]
        self.tables = [v for tables in model.tables.values() for v in tables.variables.values()]
        self.tags, self.uses = _strings(model.tags), stored(model.uses, tf.int32)
        self.synonyms = _strings([name for pair in synonyms.items() for name in pair])
        self.shown = {field: _strings(column) for field, column in model.shown.items()}

    def explain(self, text: tf.Tensor) -> Columns:
        size = min(self._model().rows_at_once, _ROWS_AT_ONCE)
        return in_slices(self._explain, {"text": text}, size)

    def _explain(self, columns: Columns) -> Columns:
        model, count = self._model(), min(TOP, self.tags.shape[0])
        is_long = tf.strings.length(columns["text"], "UTF8_CHAR") > MAX_ROW_CHARACTERS
        features, shares = model.read(tf.where(is_long, "", columns["text"]))
        odds, best = tf.math.top_k(tf.add_n([*shares.values()]), count)
        posts, is_post = reasons.similar_posts(features, model.tables, best)
        by_tag = {
            "tags": rows(self.tags, best),
            "probabilities": tf.sigmoid(odds),
            "chosen": tf.sigmoid(odds) >= model.threshold,
            "words": reasons.telling_words(features, model.tables, best),
            **{f"post_{f}s": tf.where(is_post, rows(c, posts), "") for f, c in self.shown.items()},
            **{f"{n}_score": tf.gather(s, best, batch_dims=1) for n, s in shares.items()},
        }
        problem = tf.where(is_long, TOO_LONG, tf.where(features["has_words"], "", NO_WORDS))
        by_tag = {name: widened(column, problem == "", TOP) for name, column in by_tag.items()}
        return by_tag | {"problem": problem}


def _strings(texts: list[str]) -> tf.Variable:
    return stored(np.array([text.encode(errors="replace") for text in texts], object), tf.string)


def export(
    model: Tagger, path: str | os.PathLike[str], synonyms: dict[str, str] | None = None
) -> None:
    """Writes the SavedModel, with the `.keras` file in it. `synonyms` maps other names to tags."""
    module, text = ServedTagger(model, synonyms or {}), tf.TensorSpec([None], tf.string, "text")
    explain = tf.function(module.explain, input_signature=[text], autograph=False)

    @tf.function(input_signature=[text], autograph=False)
    def serving_default(text: tf.Tensor) -> Columns:
        outputs = explain(text)
        return {name: outputs[name] for name in ("tags", "probabilities", "problem")}

    signatures = {"serving_default": serving_default, "explain": explain}
    save(module, signatures, path, "tags", {key: {"text": [model.tags[0]]} for key in signatures})
    keras_file.write(model, path)

"""The tagger's SavedModel: a post's text in, its likeliest tags out."""

import os

import numpy as np
import tensorflow as tf

from keras_models.exported import Exported
from keras_models.tables import at, rows, stored, widened
from keras_models.tags import reasons
from keras_models.tags.model import Tagger
from keras_models.tags.settings import READ_BYTES
from serving import keras_file
from serving.export import save
from serving.limits import MAX_ROW_CHARACTERS
from serving.slices import Columns, in_slices

TOP = 10
NO_WORDS = "The text has no words."
TOO_LONG = f"The text has more than {MAX_ROW_CHARACTERS:,} characters."
CUT = f"Only the first {READ_BYTES:,} bytes of the text were read."
_ROWS_AT_ONCE = 16


class ServedTagger(tf.Module):
    """Holds what the signatures read, and what the exam reads: `tags`, `uses` and `synonyms`."""

    def __init__(self, model: Tagger, synonyms: dict[str, str]) -> None:
        super().__init__()
        self._model = Exported(model)
        self.tables = [table for own in model.tables.values() for table in own.values()]
        self.tags, self.uses = _strings(model.tags), stored(model.uses, tf.int32)
        self.synonyms = _strings([name for pair in synonyms.items() for name in pair])
        self.shown = {field: _strings(column) for field, column in model.shown.items()}

    def explain(self, text: tf.Tensor, with_reasons: tf.Tensor) -> Columns:
        """What both signatures are made from, so that the SavedModel holds the graph once."""
        size = min(self._model().rows_at_once, _ROWS_AT_ONCE)
        return in_slices(
            lambda part: self._explain(part["text"], with_reasons), {"text": text}, size
        )

    def _explain(self, text: tf.Tensor, with_reasons: tf.Tensor) -> Columns:
        model, count = self._model(), min(TOP, self.tags.shape[0])
        is_long = tf.strings.length(text, "UTF8_CHAR") > MAX_ROW_CHARACTERS
        features, shares = model.read(tf.where(is_long, "", text))
        odds, best = tf.math.top_k(tf.add_n([*shares.values()]), count)

        def find_reasons() -> Columns:
            posts, is_post = reasons.similar_posts(features, model.tables, best)
            shown = {
                f"post_{f}s": tf.where(is_post, rows(c, posts), "") for f, c in self.shown.items()
            }
            return shown | {"words": reasons.telling_words(features, model.tables, best)}

        def no_reasons() -> Columns:
            widths = {f"post_{f}s": reasons.POSTS for f in self.shown} | {"words": reasons.WORDS}
            return {name: tf.fill([tf.size(text), count, n], "") for name, n in widths.items()}

        by_tag = {
            "tags": rows(self.tags, best),
            "probabilities": tf.sigmoid(odds),
            "chosen": tf.sigmoid(odds) >= model.threshold,
            **tf.cond(with_reasons, find_reasons, no_reasons),
            **{f"{n}_score": at(s, best) for n, s in shares.items()},
        }
        problem = tf.where(is_long, TOO_LONG, tf.where(features["has_words"], "", NO_WORDS))
        by_tag = {name: widened(column, problem == "", TOP) for name, column in by_tag.items()}
        is_cut = (tf.strings.length(text) > READ_BYTES) & ~is_long
        return by_tag | {"problem": problem, "warning": tf.where(is_cut, CUT, "")}


def _strings(texts: list[str]) -> tf.Variable:
    return stored(np.array([text.encode(errors="replace") for text in texts], object), tf.string)


def export(
    model: Tagger, path: str | os.PathLike[str], synonyms: dict[str, str] | None = None
) -> None:
    """Writes the SavedModel, with the `.keras` file in it. `synonyms` maps other names to tags."""
    module, text = ServedTagger(model, synonyms or {}), tf.TensorSpec([None], tf.string, "text")
    shared = tf.function(module.explain, [text, tf.TensorSpec([], tf.bool)], autograph=False)

    @tf.function(input_signature=[text], autograph=False)
    def explain(text: tf.Tensor) -> Columns:
        return shared(text, True)

    @tf.function(input_signature=[text], autograph=False)
    def serving_default(text: tf.Tensor) -> Columns:
        outputs = shared(text, False)
        return {name: outputs[name] for name in ("tags", "probabilities", "problem", "warning")}

    signatures = {"serving_default": serving_default, "explain": explain}
    save(module, signatures, path, "tags", {key: {"text": [model.tags[0]]} for key in signatures})
    keras_file.write(model, path)

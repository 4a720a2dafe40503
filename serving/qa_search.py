"""The `qa` model's signatures that give no entity: `search` and `samples`."""

from collections.abc import Sequence

import tensorflow as tf

from keras_models.answering import sources
from keras_models.qa.features.featuriser import MAX_QUESTION_BYTES
from keras_models.retrieval.retriever import Retriever
from keras_models.text.tokenizer import first_characters
from serving.limits import MAX_QUERY_CHARACTERS
from serving.slices import Columns, in_slices

SAMPLES = 5

EMPTY = "The text is empty."
TOO_LONG = f"The text is longer than the limit of {MAX_QUESTION_BYTES:,} bytes."
CUT = f"Only the first {MAX_QUERY_CHARACTERS:,} characters of the text were read."
NO_PASSAGES = (
    "This model holds no passages: its data has no posts, or its config has passages = false or "
    'preset = "paper" under [qa].'
)

_TEXT = [tf.TensorSpec([None], tf.string, name="text")]


class ServedSearch(tf.Module):
    """Without a `retriever`, each search has a `problem`."""

    def __init__(self, retriever: Retriever | None, samples: Sequence[str]) -> None:
        super().__init__()
        self.retriever = retriever
        self.questions = tf.Variable([*samples, *[""] * SAMPLES][:SAMPLES], trainable=False)

    @tf.function(input_signature=_TEXT, autograph=False)
    def search(self, text: tf.Tensor) -> Columns:
        """The posts that match a query, or are like a whole post."""
        if not (retriever := self.retriever):
            shape = [tf.size(text), sources.RESULTS]
            nothing = {name: tf.fill(shape, "") for name in sources.FIELDS}
            said = {"problem": tf.fill(shape[:1], NO_PASSAGES), "warning": tf.zeros_like(text)}
            return nothing | said | {"scores": tf.zeros(shape)}

        def find(rows: Columns) -> Columns:
            problem = tf.where(tf.strings.strip(rows["text"]) == "", EMPTY, "")
            too_long = tf.strings.length(rows["text"]) > MAX_QUESTION_BYTES
            problem = tf.where(too_long, TOO_LONG, problem)
            whole = tf.where(too_long, "", rows["text"])
            is_cut = tf.strings.length(whole, "UTF8_CHAR") > MAX_QUERY_CHARACTERS
            said = {"problem": problem, "warning": tf.where(is_cut, CUT, "")}
            relevance = retriever.relevance(first_characters(whole, MAX_QUERY_CHARACTERS))
            relevance = tf.where((problem == "")[:, None], relevance, 0.0)
            return sources.results(retriever.passages, relevance) | said

        return in_slices(find, {"text": text}, retriever.rows_at_once)

    @tf.function(input_signature=_TEXT, autograph=False)
    def samples(self, text: tf.Tensor) -> Columns:
        """Questions from the model's own data. The input only says how many rows to give."""
        return {"questions": tf.tile(self.questions[None], [tf.size(text), 1])}

"""The `qa` model's signatures that give no answer: searches, vectors, posts and samples."""

from collections.abc import Sequence

import tensorflow as tf

from keras_models.qa.features.featuriser import MAX_QUESTION_BYTES
from keras_models.retrieval.passages import FIELDS
from keras_models.retrieval.retriever import RESULTS, Retriever
from keras_models.text.tokenizer import first_characters
from serving.export import strings
from serving.limits import MAX_QUERY_CHARACTERS
from serving.slices import Columns, in_slices

SAMPLES = 5
FEW_RESULTS = 10

EMPTY = "The text is empty."
TOO_LONG = f"The text is longer than the limit of {MAX_QUESTION_BYTES:,} bytes."
CUT = f"Only the first {MAX_QUERY_CHARACTERS:,} characters of the text were read."
NO_PASSAGES = (
    "This model holds no passages: its data has no posts, or its config has passages = false or "
    'preset = "paper" under [qa].'
)
NO_ENCODER = "This model has no encoder: its config has no [encoder], or it holds no passages."
NO_ROLE = 'The role must be "query" or "passage".'
NO_TEXT = "This model does not quote: it holds no text, since its config lacks quote = true."
NO_POST = "There is no such post."


class ServedSearch(tf.Module):
    """Without a `retriever`, each search has a `problem`."""

    def __init__(self, retriever: Retriever | None, samples: Sequence[str]) -> None:
        super().__init__()
        self.retriever = retriever
        self.questions = tf.Variable([*samples, *[""] * SAMPLES][:SAMPLES], trainable=False)

    @tf.function(input_signature=strings("text"), autograph=False)
    def search(self, text: tf.Tensor) -> Columns:
        """The posts that match a query, or are like a whole post."""
        found = self.search_filtered(text, tf.zeros_like(text), tf.zeros_like(text))
        return {n: c[:, :FEW_RESULTS] if c.shape.rank > 1 else c for n, c in found.items()}

    @tf.function(input_signature=strings("text", "tags", "under"), autograph=False)
    def search_filtered(self, text: tf.Tensor, tags: tf.Tensor, under: tf.Tensor) -> Columns:
        """More results, among the posts that have all the `tags` and whose ids start so."""
        if not (retriever := self.retriever):
            shape, said = [tf.size(text), RESULTS], _with_problem(text, NO_PASSAGES)
            said["searched_for"] = said["warning"] = tf.zeros_like(text)
            return dict.fromkeys(FIELDS, tf.fill(shape, "")) | said | {"scores": tf.zeros(shape)}

        def find(rows: Columns) -> Columns:
            asked, said = _read(rows["text"])
            query = retriever.mended(asked)
            hidden = retriever.passages.posts.hidden(
                tf.zeros_like(asked), rows["tags"], rows["under"]
            )
            said["searched_for"] = tf.where(query == asked, "", query)
            return retriever.search(query, hidden) | said

        return in_slices(find, {"text": text, "tags": tags, "under": under}, retriever.rows_at_once)

    @tf.function(input_signature=strings("text", "role"), autograph=False)
    def encode(self, text: tf.Tensor, role: tf.Tensor) -> Columns:
        """The encoder's unit vectors, for a user's own store. A row with a `problem` gets zeros."""
        if not (self.retriever and self.retriever.encoder):
            return _with_problem(text, NO_ENCODER) | {"vector": tf.zeros([tf.size(text), 1])}
        text, said = _read(text)
        problem = tf.where((role == "query") | (role == "passage"), said["problem"], NO_ROLE)
        vector = tf.where(
            (problem == "")[:, None], self.retriever.encoder.vectors(text, role == "query"), 0.0
        )
        return {
            "vector": tf.ensure_shape(vector, [None, self.retriever.encoder.width]),
            "problem": problem,
        }

    @tf.function(input_signature=strings("id"), autograph=False)
    def post(self, id: tf.Tensor) -> Columns:
        """A whole post, with the `kinds` of its lines."""
        if not (self.retriever and (quotes := self.retriever.passages.quotes)):
            nothing = dict.fromkeys(("text", "kinds", "title", "url", "tags"), tf.zeros_like(id))
            return nothing | _with_problem(id, NO_TEXT if self.retriever else NO_PASSAGES)
        posts = self.retriever.passages.posts
        number = posts.named(id)
        about = posts.describe(tf.maximum(number, 0))
        text, kinds = quotes.whole(tf.maximum(number, 0))
        found = {"text": text, "kinds": kinds, "tags": about["tags"]}
        found |= {"title": about["titles"], "url": about["urls"]}
        found = {name: tf.where(number < 0, "", own) for name, own in found.items()}
        return found | {"problem": tf.where(number < 0, NO_POST, "")}

    @tf.function(input_signature=strings("text"), autograph=False)
    def samples(self, text: tf.Tensor) -> Columns:
        """Questions from the model's own data. The input only says how many rows to give."""
        return {"questions": tf.tile(self.questions[None], [tf.size(text), 1])}


def _read(text: tf.Tensor) -> tuple[tf.Tensor, Columns]:
    """What is read of each text, with its `problem` and `warning`."""
    problem = tf.where(tf.strings.strip(text) == "", EMPTY, "")
    problem = tf.where(tf.strings.length(text) > MAX_QUESTION_BYTES, TOO_LONG, problem)
    whole = tf.where(problem == "", text, "")
    is_cut = tf.strings.length(whole, "UTF8_CHAR") > MAX_QUERY_CHARACTERS
    said = {"problem": problem, "warning": tf.where(is_cut, CUT, "")}
    return first_characters(whole, MAX_QUERY_CHARACTERS), said


def _with_problem(rows: tf.Tensor, problem: str) -> Columns:
    return {"problem": tf.fill(tf.shape(rows), problem)}

"""The facts that a memory network attended to, in words, for `explain`."""

import tensorflow as tf

from keras_models.qa.case import CASE
from keras_models.qa.features.windows import WINDOW
from keras_models.qa.memory.slots import Slots
from keras_models.tables import at, stored
from serving.slices import Columns, in_slices

WIDTH = 10


class ServedFacts(tf.Module):
    """Gives `facts` and `fact_weights`, `[batch, 10]`: the heaviest first, then "" and 0.

    A fact reads `subject relation object`, or is a sentence with its answer in square brackets.
    """

    def __init__(self, model: CASE) -> None:
        super().__init__()
        self._model = lambda: model  # The caller tracks its weights.
        vocabulary = model.vocabulary
        spelled = vocabulary.display_names
        names = [f"{n} ({spelled[n]})" if n in spelled else n for n in vocabulary.entities]
        self.names = stored(["", *names], tf.string)
        self.relations = stored(vocabulary.relations, tf.string)
        words = (
            vocabulary.words[1 : vocabulary.text_word_count]
            if "text" in model.settings.memories
            else []
        )
        self.words = stored(["", *words], tf.string)

    def __call__(self, blanks: Columns) -> Columns:
        """Takes the featuriser's windows."""
        return in_slices(self._best, blanks, self._model().rows_at_once)

    def _best(self, blanks: Columns) -> Columns:
        network, size = self._model().network, tf.size(blanks["has_blank"])
        recall = network.scorers["facts"].recall(network.encode(blanks))
        lines, weights = [], []
        for name, (slots, attention) in recall.attention.items():
            # Two of a question's entities may hold one sentence, which is shown once.
            fact = tf.cast(slots.key if name == "text" else slots.slot, tf.int64)
            distinct, which = tf.unique(tf.cast(slots.row, tf.int64) * 2**32 + fact)
            count = tf.size(distinct)
            attention = tf.math.unsorted_segment_sum(attention, which, count)
            first = tf.math.unsorted_segment_min(tf.range(tf.size(which)), which, count)
            row = tf.gather(slots.row, first)
            by_row = tf.RaggedTensor.from_value_rowids(attention, row, size, validate=False)
            top, places = tf.math.top_k(tf.pad(by_row.to_tensor(), [[0, 0], [0, WIDTH]]), WIDTH)
            real = tf.where(top > 0)
            chosen = tf.gather(first, tf.gather_nd(places + by_row.row_starts()[:, None], real))
            best = Slots(*(tf.gather(column, chosen) for column in slots))
            text = self._sentences(best) if name == "text" else self._triples(best, recall.entities)
            numbers = tf.scatter_nd(real, tf.range(tf.size(text)) + 1, tf.shape(top, tf.int64))
            lines.append(tf.gather(tf.concat([[""], text], 0), numbers))
            weights.append(top)
        top, places = tf.math.top_k(tf.concat(weights, 1), WIDTH)
        facts = at(tf.concat(lines, 1), places)
        answerable = blanks["has_blank"][:, None]
        found = {
            "facts": tf.where(answerable, facts, ""),
            "fact_weights": tf.where(answerable, top, 0.0),
        }
        return {name: tf.ensure_shape(rows, [None, WIDTH]) for name, rows in found.items()}

    def _triples(self, slots: Slots, entities: tf.Tensor) -> tf.Tensor:
        holder, value = tf.gather(tf.reshape(entities, [-1]), slots.holder), slots.value + 1
        forward = tf.equal(slots.key % 2, 0)
        parts = [
            tf.gather(self.names, tf.where(forward, holder, value)),
            tf.gather(self.relations, slots.key // 2),
            tf.gather(self.names, tf.where(forward, value, holder)),
        ]
        return tf.strings.join(parts, " ")

    def _sentences(self, slots: Slots) -> tf.Tensor:
        text = self._model().network.scorers["facts"].text
        words = tf.gather(self.words, tf.gather(text.words.value, slots.key))
        answer = "[" + tf.gather(self.names, slots.value[:, None] + 1) + "]"
        words = tf.concat([words[:, :WINDOW], answer, words[:, WINDOW:]], 1)
        return tf.strings.strip(tf.strings.reduce_join(words, 1, separator=" "))

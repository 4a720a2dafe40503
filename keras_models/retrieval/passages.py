"""The index of passages: their words, their vectors, and where they come from."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import tensorflow as tf
from scipy import sparse

from keras_models.retrieval.bm25 import BM25
from keras_models.retrieval.posts import PostIndex
from keras_models.retrieval.quotes import Quotes
from keras_models.retrieval.records import flat
from keras_models.retrieval.terms import PHRASE_LIMIT
from keras_models.tables import greatest, owners, ranges, rows, stored

FIELDS = ("ids", "titles", "urls", "tags", "headings", "passages", "kinds")

_ROWS_AT_ONCE = 2**16


class PassageIndex(tf.Module):
    """The arrays of a table of `records.PASSAGES`.

    Args:
        vectors: The passages' unit vectors, if there is an encoder.
        quote: Whether to hold the passages' text, in `quotes`.
        synonyms: The tag that each of some other names stands for.

    Attributes:
        words, post_words: BM25 over the passages, and over whole posts.
    """

    def __init__(
        self, table: pa.Table, vectors: np.ndarray | None, quote: bool, synonyms: Mapping[str, str]
    ) -> None:
        super().__init__()
        self.size = len(table)
        is_first = table["place"].to_numpy() == 0
        post_of, firsts = np.cumsum(is_first) - 1, np.append(np.flatnonzero(is_first), self.size)
        self.post_of, self.firsts = stored(post_of, tf.int32), stored(firsts, tf.int32)
        posts = table.select(["id", "title", "url", "thread", "tags"]).filter(is_first)
        self.posts = PostIndex(posts, synonyms)
        self.quotes = Quotes(table, firsts) if quote else None

        terms, splits = flat(table["terms"])
        self.words, self.post_words = BM25(terms, splits), BM25(terms, splits[firsts])
        self.lengths = stored(table["words"].to_numpy(), tf.float32)
        phrases, splits = flat(table["phrases"])
        self.phrases, self.phrase_splits = stored(phrases, tf.uint16), stored(splits, tf.int64)
        if vectors is not None:
            self.vectors = stored(vectors, tf.float32)
            self.post_norms = stored(_norms_of_sums(vectors, post_of), tf.float32)

    def post_cosines(self, cosines: tf.Tensor) -> tf.Tensor:
        """From those with the passages, the cosines with each post's mean vector."""
        sums = tf.math.unsorted_segment_sum(tf.transpose(cosines), self.post_of, self.posts.size)
        return tf.transpose(sums) / self.post_norms

    def of_posts(self, values: tf.Tensor) -> tf.Tensor:
        """`[batch, posts]` as `[batch, passages]`."""
        return tf.transpose(tf.gather(tf.transpose(values), self.post_of))

    def best_of_posts(self, scores: tf.Tensor, count: int) -> tf.Tensor:
        """The `count` best passages, one a post."""
        best = greatest(scores, self.post_of, self.posts.size)
        count = min(count, self.posts.size)
        best, posts = (tf.reshape(own, [-1]) for own in tf.math.top_k(best, count))
        post, passages = ranges(rows(self.firsts, posts), rows(self.firsts, posts + 1))
        own = tf.gather_nd(scores, tf.stack([post // count, passages], 1))
        passages = tf.where(own >= tf.gather(best, post), passages, self.size - 1)
        return tf.reshape(tf.math.unsorted_segment_min(passages, post, tf.size(posts)), [-1, count])

    def phrase_shares(self, wanted: Sequence[tf.RaggedTensor], passages: tf.Tensor) -> tf.Tensor:
        """How much of each of a row's sets of phrases its `passages` have, `[sets, batch, few]`."""
        batch, few = tf.unstack(tf.shape(passages))
        # A bit for each set, so that the passages' many phrases are looked up only once.
        cells = [owners(own) * PHRASE_LIMIT + own.values for own in wanted]
        bits = [tf.fill(tf.shape(own), np.uint8(2**n)) for n, own in enumerate(cells)]
        sets = tf.math.unsorted_segment_sum(
            tf.concat(bits, 0), tf.concat(cells, 0), batch * PHRASE_LIMIT
        )
        asked, splits = tf.reshape(passages, [-1]), self.phrase_splits
        passage, places = ranges(rows(splits, asked), rows(splits, asked + 1))
        phrases = tf.cast(rows(self.phrases, places), tf.int32)
        found = tf.gather(sets, passage // few * PHRASE_LIMIT + phrases)
        kept = tf.where(found > 0)[:, 0]
        has = tf.gather(found, kept)[:, None] // np.uint8(2 ** np.arange(len(wanted))) % 2
        counts = tf.math.unsorted_segment_sum(
            tf.cast(has, tf.float32), tf.gather(passage, kept), batch * few
        )
        sizes = tf.cast(tf.stack([own.row_lengths() for own in wanted]), tf.float32)
        counts = tf.reshape(tf.transpose(counts), [len(wanted), -1, passages.shape[1]])
        return counts / tf.maximum(sizes, 1)[..., None]

    def describe(self, passages: tf.Tensor) -> dict[str, tf.Tensor]:
        """The `FIELDS` of some passages."""
        found = self.posts.describe(rows(self.post_of, passages))
        url = found["urls"]
        if not (quotes := self.quotes):
            return found | dict.fromkeys(("headings", "passages", "kinds"), tf.zeros_like(url))
        anchor = rows(quotes.anchors, passages)
        takes_anchor = tf.strings.regex_full_match(url, "[^#]+") & (anchor != "")
        return found | {
            "urls": tf.where(takes_anchor, url + "#" + anchor, url),
            "headings": rows(quotes.headings, passages),
            "passages": rows(quotes.texts, passages),
            "kinds": rows(quotes.kinds, passages),
        }


def _norms_of_sums(vectors: np.ndarray, post_of: np.ndarray) -> np.ndarray:
    count = len(vectors)
    members = sparse.csr_matrix((np.ones(count, np.float32), (post_of, np.arange(count))))
    parts = (
        members[row : row + _ROWS_AT_ONCE] for row in range(0, members.shape[0], _ROWS_AT_ONCE)
    )
    return np.maximum(np.concatenate([np.linalg.norm(p @ vectors, axis=1) for p in parts]), 1e-9)

"""Finding entities' names among tokens."""

from collections.abc import Mapping

import numpy as np
import tensorflow as tf

from keras_models.tables import owners
from keras_models.text.tokenizer import normalize, tokenize


def _fingerprint(keys: tf.Tensor) -> tf.Tensor:
    return tf.strings.to_hash_bucket_fast(keys, 2**63 - 1)


class NameFinder(tf.Module):
    """Merges each name of several words into one token, and says which entity a token names.

    Hyphens and spaces are alike, and where names overlap the first and longest wins.

    >>> finder = NameFinder({"visual-studio": "visual-studio", "vs": "visual-studio"})
    >>> tokens, entities = finder(tokenize(tf.constant(["In Visual Studio"])))
    >>> tokens.to_list(), entities.to_list()
    ([[b'in', b'visual-studio']], [[b'', b'visual-studio']])

    Args:
        spellings: The entity that each spelling stands for. Of two spellings with the same
            tokens, the earlier counts.
    """

    def __init__(self, spellings: Mapping[str, str]) -> None:
        super().__init__(name="name_finder")
        # A trie, flattened: every prefix of a name maps to (merged token, entity, goes on).
        # Sorted constants stand in for a hash table, which each exporter would have to track.
        trie: dict[bytes, tuple[bytes, str, bool]] = {}
        with tf.init_scope():
            spaced = tf.constant([name.replace("-", " ") for name in spellings], tf.string)
            merged = normalize(tf.constant(["-".join(s.split()) for s in spellings], tf.string))
            names = zip(tokenize(spaced).to_list(), merged.numpy(), spellings.values(), strict=True)
            for tokens, word, entity in names:
                for length in range(1, len(tokens) + 1):
                    key = b" ".join(tokens[:length])
                    node = trie.get(key, (b"", "", False))
                    if length < len(tokens):
                        trie[key] = (*node[:2], True)
                    elif not node[1]:
                        trie[key] = (word, entity, node[2])
            hashes = _fingerprint(tf.constant(list(trie), tf.string)).numpy()
        order = np.argsort(hashes)
        nodes = list(trie.values())
        # The last node, above every hash, is where a miss lands.
        nodes = [nodes[i] for i in order] + [(b"", "", False)]
        self._hashes = np.append(hashes[order], 2**63 - 1)
        self._words, self._entities = (np.array([n[i] for n in nodes], object) for i in (0, 1))
        self._is_name = np.array([bool(node[1]) for node in nodes])
        self._goes_on = np.array([node[2] for node in nodes])
        self._parts = frozenset(key.rpartition(b" ")[2].decode() for key in trie)

    def may_hold(self, token: str) -> bool:
        """False for a token that is part of no name, which a search can pass over."""
        return token.partition("-")[0] in self._parts

    def spans(self, tokens: tf.RaggedTensor) -> tuple[np.ndarray, ...]:
        """Each name's place among all the tokens, its length, its merged token and its entity."""
        nodes = lengths = places = np.zeros(0, int)
        if len(tokens.values):
            nodes, lengths = (column.numpy() for column in self._longest_names(tokens))
            places = np.flatnonzero(self._outside_names(lengths).numpy() & self._is_name[nodes])
        return places, lengths[places], self._words[nodes[places]], self._entities[nodes[places]]

    def __call__(self, tokens: tf.RaggedTensor) -> tuple[tf.RaggedTensor, tf.RaggedTensor]:
        """Returns the merged tokens and, in the same shape, the entity that each names or ''."""
        if len(self._hashes) == 1:
            return tokens, tokens.with_values(tf.zeros_like(tokens.values))
        nodes, lengths = self._longest_names(tokens)
        stays = self._outside_names(lengths)
        kept = tf.where(stays)[:, 0]
        nodes = tf.gather(nodes, kept)
        words = tf.where(
            tf.gather(lengths, kept) > 1,
            tf.gather(tf.constant(self._words, tf.string), nodes),
            tf.gather(tokens.values, kept),
        )
        splits = tf.searchsorted(kept, tokens.row_splits, out_type=tf.int64)
        merged = tf.RaggedTensor.from_row_splits(words, splits, validate=False)
        return merged, merged.with_values(tf.gather(tf.constant(self._entities, tf.string), nodes))

    def _longest_names(self, tokens: tf.RaggedTensor) -> tuple[tf.Tensor, tf.Tensor]:
        """For each position, the trie node and length of the longest name that starts there."""
        hashes, miss = tf.constant(self._hashes), len(self._hashes) - 1
        is_name, goes_on = tf.constant(self._is_name), tf.constant(self._goes_on)
        parts = tf.strings.regex_replace(tokens.values, "-", " ")
        positions = tf.range(tf.size(parts))
        row_end = tf.gather(tf.cast(tokens.row_limits(), tf.int32), owners(tokens))

        def step(
            starts: tf.Tensor, keys: tf.Tensor, size: tf.Tensor, nodes: tf.Tensor, sizes: tf.Tensor
        ) -> tuple[tf.Tensor, ...]:
            wanted = _fingerprint(keys)
            node = tf.searchsorted(hashes, wanted)
            node = tf.where(tf.equal(tf.gather(hashes, node), wanted), node, miss)
            found = tf.where(tf.gather(is_name, node))[:, 0]
            at = tf.gather(starts, found)[:, None]
            nodes = tf.tensor_scatter_nd_update(nodes, at, tf.gather(node, found))
            sizes = tf.tensor_scatter_nd_update(sizes, at, tf.fill(tf.shape(found), size))
            has_next = starts + size < tf.gather(row_end, starts)
            live = tf.where(tf.gather(goes_on, node) & has_next)[:, 0]
            starts = tf.gather(starts, live)
            keys = tf.strings.join([tf.gather(keys, live), tf.gather(parts, starts + size)], " ")
            return starts, keys, size + 1, nodes, sizes

        vector = tf.TensorShape([None])
        ones = tf.ones_like(positions)
        *_, nodes, lengths = tf.while_loop(
            lambda starts, *_: tf.size(starts) > 0,
            step,
            (positions, parts, tf.constant(1), ones * miss, ones),
            shape_invariants=(vector, vector, tf.TensorShape([]), vector, vector),
        )
        return nodes, lengths

    @staticmethod
    def _outside_names(lengths: tf.Tensor) -> tf.Tensor:
        """Which positions are not swallowed by a name that starts earlier.

        A name counts only if its own start is not swallowed, so this repeats until nothing
        changes. That gives the result of a left-to-right scan in two or three rounds.
        """
        count = tf.size(lengths)
        ends = tf.range(count) + lengths

        def step(stays: tf.Tensor, _: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            opens = tf.cast(stays, tf.int32)
            closes = tf.math.unsorted_segment_sum(opens, ends, count + 1)[:-1]
            now = tf.equal(tf.cumsum(opens, exclusive=True), tf.cumsum(closes))
            return now, tf.reduce_any(tf.not_equal(now, stays))

        stays, _ = tf.while_loop(
            lambda _, changed: changed,
            step,
            (lengths > 0, tf.reduce_any(lengths > 1)),
            shape_invariants=(tf.TensorShape([None]), tf.TensorShape([])),
        )
        return stays

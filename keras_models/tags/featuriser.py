"""Reads posts for the scorers, in training and in serving: terms, names and meaning."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
import tensorflow as tf
from scipy import sparse

from keras_models.catalogue import Catalogue
from keras_models.tables import Bag, greatest
from keras_models.tags import terms
from keras_models.tags.tables import Tables, as_tables, unit_rows

Features = dict[str, Any]
Encode = Callable[[Sequence[str]], np.ndarray]

_DESCRIPTION_CHARACTERS = 300


class Featuriser:
    """Gives a batch of texts' tokens these features, of which the last six are `[batch, tags]`:

    - `terms`, and `has_words`, `[batch]`;
    - `entities` and `title_entities`, `[batch, names]`: 1 for each tag, and then for each other
      entity, that the text or its title names;
    - `covered` and `title_covered`: the share of the stems of the tag's name that they have;
    - `spelt`: the share of its words, in the very same form;
    - `repeated`: the mean count of its stems;
    - `described`: the cosine of the text's terms with those of the tag's name and description;
    - `is_described`.

    Args:
        vocabulary: From `terms.learn_vocabulary`.
        names: Matrices from terms to spellings or tags. With an encoder, the tags' vectors too.
    """

    def __init__(self, vocabulary: Tables, names: Tables) -> None:
        self.vocabulary, self.names = vocabulary, names
        self.term_count = vocabulary["terms"].shape[0]
        self.tag_count, self.name_count = names["is_described"].shape[0], names["lengths"].shape[0]

    @classmethod
    def learn(cls, posts: tf.RaggedTensor, catalogue: Catalogue, encode: Encode | None) -> Self:
        """The catalogue's answers are the tags."""
        tags, entities = catalogue.entities, [*catalogue.entities, *catalogue.others]
        ways = [dict.fromkeys([e.phrase, *e.synonyms, *e.spellings]) for e in entities]
        spellings = [spelling for way in ways for spelling in way]
        about = [
            f"{tag.phrase}: {tag.description[:_DESCRIPTION_CHARACTERS]}".removesuffix(": ")
            for tag in tags
        ]
        vocabulary = terms.learn_vocabulary(posts, terms.tokenised([*spellings, *about]))
        kind, idf = vocabulary["terms"].numpy() % terms.KINDS, vocabulary["idf"].numpy()
        has = _matrix(spellings, vocabulary).sign()

        def shares(weights: np.ndarray) -> sparse.spmatrix:
            return unit_rows(has @ sparse.diags(weights.astype(np.float32)), power=1).T

        names = {
            "whole": shares(kind != terms.WORD),
            "stems": shares((kind == terms.STEM) * idf),
            "words": shares(kind == terms.WORD),
            "owners": np.repeat(np.arange(len(ways), dtype=np.int32), list(map(len, ways))),
            "lengths": np.log1p([len(entity.phrase.split()) for entity in entities]),
            "descriptions": _matrix(about, vocabulary).T,
            "is_described": np.array([bool(tag.description) for tag in tags], np.float32),
        }
        if encode:
            names["name_vectors"] = encode([tag.phrase for tag in tags])
            names["description_vectors"] = encode(about)
        return cls(vocabulary, as_tables(**names))

    def __call__(self, tokens: tf.RaggedTensor) -> Features:
        with tf.device("/CPU:0"):  # No variable is read here: it may lie on a GPU.
            counted = terms.count_terms(tokens)
        height, tags = tokens.nrows(tf.int32), self.tag_count
        found = terms.weigh_terms(counted, height, self.vocabulary)

        def share(values: tf.Tensor, table: str) -> tf.Tensor:
            by_spelling = self.names[table].times(found.bag(values))
            return greatest(by_spelling, self.names["owners"], self.name_count)

        anywhere, in_title = found.count > 0, found.in_title > 0
        return {
            "terms": found,
            "has_words": tf.math.unsorted_segment_sum(counted.count, counted.row, height) > 0,
            "entities": tf.cast(share(anywhere, "whole") > 0.999, tf.float32),
            "title_entities": tf.cast(share(in_title, "whole") > 0.999, tf.float32),
            "covered": share(anywhere, "stems")[:, :tags],
            "title_covered": share(in_title, "stems")[:, :tags],
            "spelt": share(anywhere, "words")[:, :tags],
            "repeated": share(found.count, "stems")[:, :tags],
            "described": self.names["descriptions"].times(found.weights),
            "names": self.names,
        }

    def matrices(self, tokens: tf.RaggedTensor, size: int) -> list[sparse.csr_matrix]:
        """The terms' weights, `entities` and `title_entities` of many texts, `size` at a time."""

        @tf.function(
            input_signature=[tf.RaggedTensorSpec([None, None], tf.string)], autograph=False
        )
        def read(batch: tf.RaggedTensor) -> list[Bag]:
            found = self(batch)
            return [
                found["terms"].weights,
                *map(Bag.of, (found["entities"], found["title_entities"])),
            ]

        widths = self.term_count, self.name_count, self.name_count
        parts = [list(map(Bag.to_scipy, read(b), widths)) for b in terms.batches(tokens, size)]
        return [sparse.vstack(column, "csr") for column in zip(*parts, strict=True)]


def _matrix(texts: Sequence[str], vocabulary: Tables) -> sparse.csr_matrix:
    found = (
        terms.weigh_terms(terms.count_terms(batch), batch.nrows(tf.int32), vocabulary).weights
        for batch in terms.batches(terms.tokenised(texts))
    )
    return sparse.vstack([bag.to_scipy(vocabulary["terms"].shape[0]) for bag in found], "csr")

"""Counts and blanks from documents of ids that are written by hand, one dict of arrays each."""

import numpy as np
import tensorflow as tf

from keras_models.qa.features import cooccurrences, windows


def stack(documents):
    """The documents as one batch."""

    def column(key, spec):
        rows = [document[key] for document in documents]
        if isinstance(spec, tf.TensorSpec):
            return tf.constant(np.array(rows, np.int64))
        values = np.concatenate([[], *rows]).astype(np.int64)
        return tf.RaggedTensor.from_row_splits(values, np.cumsum([0, *map(len, rows)]))

    return {key: column(key, spec) for key, spec in windows.DOCUMENTS.items()}


def count(documents, answer_count):
    return cooccurrences.count(stack(documents), answer_count)


def find_blanks(documents, answer_count):
    return windows.as_arrays(windows.find_blanks(stack(documents), answer_count))

import math

import numpy as np
import pytest
import tensorflow as tf

from keras_models.retrieval.bm25 import BM25
from keras_models.retrieval.terms import phrases_of, terms_of, token_hashes, words_of

# Three documents of mean length 2: [7], [7, 9] and [8, 9, 9].
INDEX = (np.array([7, 7, 9, 8, 9, 9]), np.array([0, 1, 3, 6]))
IN_ONE, IN_TWO, IN_NONE = (math.log(1 + (3 - n + 0.5) / (n + 0.5)) for n in (1, 2, 0))


def queries(*rows):
    return tf.ragged.constant(rows, tf.int32, ragged_rank=1)


def test_scores_worked_out_by_hand():
    scores, idf = BM25(*INDEX)(queries([7], [8, 9], [5], []))
    # n / (n + 1.2 · (0.25 + 0.75 · length / 2)) is n / (n + 0.75), n / (n + 1.2), n / (n + 1.65).
    expected = [
        [IN_TWO / 1.75, IN_TWO / 2.2, 0],
        [0, IN_TWO / 2.2, IN_ONE / 2.65 + IN_TWO * 2 / 3.65],
        [0, 0, 0],
        [0, 0, 0],
    ]
    np.testing.assert_allclose(scores, expected, rtol=1e-3)
    np.testing.assert_allclose(idf, [IN_TWO, IN_ONE + IN_TWO, IN_NONE, 0], rtol=1e-5)


def test_common_and_rare_terms_score_by_the_same_formula():
    random = np.random.default_rng(0)
    documents = [(300 ** random.random(random.integers(1, 20))).astype(int) for _ in range(200)]
    lengths = np.array(list(map(len, documents)))
    index = BM25(np.concatenate(documents), np.append(0, np.cumsum(lengths)))
    assert index.common.shape[0] > 5 and index.postings.columns.shape[0] > 100
    counts = np.array([np.bincount(terms, minlength=300) for terms in documents])
    holders = (counts > 0).sum(0)
    weights = counts / (counts + 1.2 * (0.25 + 0.75 * lengths / lengths.mean())[:, None])
    weights *= np.log1p((200 - holders + 0.5) / (holders + 0.5))
    scores, _ = index(queries(*(sorted(set(terms.tolist())) for terms in documents)))
    np.testing.assert_allclose(scores, (counts > 0) @ weights.T, rtol=1e-3)
    np.testing.assert_allclose(index.own_scores(), np.diag(scores), rtol=1e-4)
    among = random.integers(200, size=(200, 5), dtype=np.int32)
    few, _ = index(queries(*(sorted(set(terms.tolist())) for terms in documents)), among=among)
    np.testing.assert_allclose(few, np.take_along_axis(scores.numpy(), among, 1), rtol=1e-5)


def test_a_documents_own_score_is_that_of_its_terms():
    index = BM25(*INDEX)
    scores, _ = index(queries([7], [7, 9], [8, 9]))
    np.testing.assert_allclose(index.own_scores(), np.diag(scores), rtol=1e-5)


def test_the_known_share_weighs_terms_by_idf():
    shares = BM25(*INDEX).known_share(queries([7, 5], [8], [])).numpy()
    assert shares == pytest.approx([IN_TWO / (IN_TWO + IN_NONE), 1, 0])


def test_a_long_query_keeps_its_rarest_terms():
    common = np.arange(100, 300)
    index = BM25(np.concatenate([common, common, [7]]), np.array([0, 200, 400, 401]))
    scores, _ = index(queries([*common.tolist(), 7]))
    assert scores[0, 2] > 0


def test_inflections_and_case_make_one_term_but_numbers_do_not():
    texts = ["Policies logging E-mail", "policy, LOGGED e mail!", "python310", "python311"]
    first, second, third, fourth = terms_of(words_of(tf.constant(texts))).to_list()
    assert first == second and len(first) == 4
    assert third != fourth


def test_a_dotted_name_has_a_term_for_itself_and_for_each_part_and_a_version_has_one():
    texts = ["uv.lock", "uv lock", "", "NO_CACHE ...", "no caches", "3.11"]
    name, parts, nothing, variable, words, version = terms_of(
        words_of(tf.constant(texts))
    ).to_list()
    assert (name[1:], variable[1:]) == (parts, words) and name[0] not in parts
    assert (nothing, len(version)) == ([], 1)


def test_no_identifier_has_the_phrases_of_another():
    # With one number each, some 700 pairs of these would be alike.
    names = tf.constant([f"flag_{number}" for number in range(10_000)])
    sets = phrases_of(tf.RaggedTensor.from_uniform_row_length(token_hashes(names), 1)).to_list()
    assert len(set(map(tuple, sets))) == len(sets)

import numpy as np
import pytest
import tensorflow as tf
from scipy import sparse
from sklearn.svm import LinearSVC

from keras_models.tags import held_out, svm, terms
from keras_models.tags.model import Tagger
from keras_models.tags.posts import Known, label_matrix
from keras_models.tags.settings import READ_BYTES
from keras_models.tags.tables import heaviest, unit_rows
from keras_models.text.tokenizer import tokenize


def test_the_svm_scores_as_scikit_learns_does():
    random = np.random.default_rng(0)
    x = unit_rows(sparse.random(300, 40, 0.2, "csr", np.float32, random))
    y = x @ random.normal(size=(40, 70)) > 0.5  # More tags than one block holds.
    weights, biases = svm.solve(x, sparse.csr_matrix(y), cost=0.5, passes=30)
    for tag in (0, 69):
        expected = LinearSVC(C=0.5).fit(x, y[:, tag]).decision_function(x)
        assert (x @ weights).toarray()[:, tag] + biases[tag] == pytest.approx(expected, abs=0.05)


def test_heaviest_keeps_large_weights_of_either_sign():
    assert heaviest(np.array([[1, -5, 3], [0, 2, 0]]), 2).toarray().tolist() == [
        [0, -5, 3],
        [0, 2, 0],
    ]


def test_terms_are_counted_up_to_the_limit_and_the_title_apart():
    found = terms.count_terms(
        terms.tokenised(["Docker\ndocker images" + " " * READ_BYTES + "late"])
    )
    columns = (column.numpy() for column in (found.word, found.count, found.in_title))
    # The pair "docker images" has no word. No pair reaches from the title into the body.
    assert set(zip(*columns, strict=True)) == {(b"docker", 2, 1), (b"images", 1, 0), (b"", 1, 0)}


def test_a_token_is_taken_apart_into_words():
    found = terms.count_terms(terms.tokenised(["", "?!\napp.yml, C++ 日本"]))
    assert set(found.word.numpy()) == {b"", *map(str.encode, ["app", "yml", "c++", "日", "本"])}
    assert set(found.row.numpy()) == {1} and not found.in_title.numpy().any()


def test_stored_tokens_teach_what_their_text_does():
    x = ["Build it\nsbt builds. It is Scala.", "Wheels\npip installs it", "scala builds wheels"]
    y = [["scala"], ["python"], ["scala"]]
    # As a corpus has them: with a mark after each sentence, and round a link.
    marked = [text.replace("\n", "\x01").replace(". ", ".\x01\x02") for text in x]
    from_text, from_tokens = Tagger(["python", "scala"]), Tagger(["python", "scala"])
    from_text.adapt(x, y)
    from_tokens.adapt([""] * 3, y, tokens=tokenize(tf.constant(marked)))
    one, other = (
        m.tables["text"]["weights"].to_scipy().toarray() for m in (from_text, from_tokens)
    )
    assert one.any() and one.tolist() == other.tolist()


@pytest.mark.parametrize("threads", [2, 7])
def test_each_post_is_held_out_once_and_with_its_thread(threads):
    draws, nothing = np.arange(21) % threads, sparse.csr_matrix((21, 1))
    labels = label_matrix([["a"]] * 21, ["a"], 21)
    known = Known(labels, nothing, nothing, nothing, draws[:, None], np.ones(1, bool))
    folds = list(held_out.folds(known, draws))
    assert sorted(np.concatenate([fold.held for fold in folds])) == list(range(21))
    for fold in folds:
        assert set(fold.known.vectors[:, 0]) == set(draws) - set(draws[fold.held])


def test_the_threshold_gives_the_best_f1():
    labels, probabilities = np.array([[1, 0, 1, 0]]), np.array([[0.6, 0.4, 0.3, 0.1]])
    # Choosing the first one, two, three or four gives 2/3, 2/4, 4/5 and 4/6.
    assert held_out.Candidates({}, labels, np.ones((1, 4))).best_threshold(probabilities) == 0.2
    # If the second stands for ten tags, the third is not worth reaching: 4/14.
    weights = np.array([[1, 10, 1, 1]])
    assert held_out.Candidates({}, labels, weights).best_threshold(probabilities) == 0.5


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        ("one text", [["a"]], "list of one or more texts"),
        (["text"], ["a"], "a list of tags for each"),
        (["text"], [["b"]], "'b', which is not among"),
    ],
)
def test_bad_arguments(x, y, message):
    with pytest.raises(ValueError, match=message):
        Tagger(["a"]).adapt(x, y)

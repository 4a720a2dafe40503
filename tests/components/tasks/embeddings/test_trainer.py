import dataclasses
import json
import logging
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from components.corpus.delta import Delta
from components.tasks.embeddings import kept
from components.tasks.embeddings import trainer as embeddings
from components.tasks.embeddings.text import TextFile
from components.trainer.board import Board
from components.trainer.job import Job
from corpora.errors import InputError
from corpora.records import WordPair
from corpora.vector_files import write_vectors
from keras_models.catalogue import Catalogue, Entity
from serving import given_synonyms, keras_file
from serving.embeddings import read

ANIMALS = ["cat", "dog", "hen", "fox", "elk", "owl"]
TOOLS = ["saw", "axe", "awl", "peg", "nut", "rod"]


class SmallCorpus:
    """What Transform would make of these sentences."""

    catalogue = Catalogue([Entity("cat", spellings=("moggy",)), "dog"])

    def __init__(self, sentences, pairs=()):
        counts = Counter(word for sentence in sentences for word in sentence).most_common()
        self.words = ["@end", "@unknown"] + [word for word, count in counts if count > 1]
        self.word_counts = np.array([0, 0] + [count for _, count in counts if count > 1])
        index = {word: place for place, word in enumerate(self.words)}
        self.documents = [[index.get(word, 1) for word in words] + [0] for words in sentences]
        self.pairs = [WordPair(*pair) for pair in pairs]

    def batches(self):
        ids = np.concatenate(self.documents)
        lengths = [len(document) for document in self.documents]
        rows = tf.data.Dataset.from_tensor_slices(tf.RaggedTensor.from_row_lengths(ids, lengths))
        return rows.enumerate().batch(64).map(lambda n, words: {"words": words, "group": n})

    def lexicon(self):
        return iter(self.pairs)

    def types(self):
        return iter([WordPair("cat", "animal")])

    def test_set(self, task):
        rated = (("dog", 9), ("saw", 1))
        return [{"test": "kinds", "first": "cat", "second": b, "score": s} for b, s in rated]

    def arrays(self, name):
        return {name: np.linspace(1, 0, len(self.words) - 1)}


def two_topics(count=60):
    random = np.random.default_rng(0)
    return [random.choice([ANIMALS, TOOLS][i % 2], 6).tolist() for i in range(count)]


@pytest.fixture
def make_job(tmp_path):
    def make(sentences=None, pairs=(), seed=0, **settings):
        root = tmp_path / str(len(list(tmp_path.iterdir())))
        folders = [str(root / name) for name in ("model", "details", "logs", "checkpoints")]
        settings = {"dim": 20, "threads": 1, "similarity": [], **settings}
        corpus = SmallCorpus(sentences or two_topics(), pairs)
        return Job(corpus, settings, seed, *folders).__enter__()

    return make


def cosine(result, first, second):
    a, b = (result.vectors[result.words.index(word)] for word in (first, second))
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


def topics_are_apart(result):
    within = min(cosine(result, "cat", word) for word in ANIMALS)
    return within > max(cosine(result, "cat", word) for word in TOOLS)


def test_run_writes_the_model_the_summary_and_the_board(make_job, caplog):
    caplog.set_level(logging.INFO, "clozeflow")
    pairs = [("cat", "saw"), ("saw", "cat"), ("kitten", "cat"), ("moon", "sun")]
    job = make_job(pairs=pairs, epochs=3, lexicon_passes=3)
    embeddings.run(job)

    words, vectors = read(job.model_dir)
    assert sorted(words[:12]) == sorted(ANIMALS + TOOLS)
    assert words[12:] == ["kitten"]
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, rtol=1e-5)
    summary = json.loads(Path(job.details_dir, "summary.json").read_text())
    assert [figures["epoch"] for figures in summary["history"]] == [1, 2, 3]
    assert (summary["lexicon_pairs"], summary["lexicon_pairs_covered"]) == (3, 1)
    lexicon, spellings, seen = given_synonyms.read(job.model_dir)
    assert sorted(map(sorted, lexicon)) == [["cat", "kitten"], ["cat", "saw"], ["moon", "sun"]]
    assert (spellings, seen) == ([["cat", "moggy"]], 12)
    moved = {entry["word"]: entry["relatives"] for entry in summary["moved"]}
    assert moved == {"cat": ["saw"], "saw": ["cat"]}
    assert "on the CPU (engine: kernel" in caplog.text
    tags = EventAccumulator(job.log_dir).Reload().Tags()["tensors"]
    shown = {"cbow_loss", "rcm_loss", "learning_rate", "words_per_second", "scores", "neighbors"}
    assert shown <= set(tags)
    assert "\tanimal\n" in Path(job.log_dir, "words-labels.tsv").read_text()


@pytest.mark.parametrize("engine", ["kernel", "keras"])
def test_a_few_hundred_words_are_enough_to_learn_from(make_job, engine):
    result = embeddings.train(make_job(engine=engine, pairs=[("cat", "dog")], lexicon_passes=2))
    losses = [figures["cbow_loss"] for figures in result.summary["history"]]
    assert losses[-1] < losses[0] / 2
    assert topics_are_apart(result)
    assert result.summary["history"][-1]["dev_similarity"] == pytest.approx(1)


def test_the_keras_engine_is_chosen_when_there_is_a_gpu(make_job, monkeypatch):
    monkeypatch.setattr(tf.config, "get_visible_devices", lambda kind: [kind])
    for asked, expected in [("auto", ("keras", "GPU")), ("kernel", ("kernel", "CPU"))]:
        settings, device = embeddings._settings(make_job(engine=asked))
        assert (settings.engine, device) == expected


@pytest.mark.parametrize("score", ["joint", "threshold", "frequency", "entropy"])
def test_the_papers_rcm_draws_a_pair_together(make_job, score):
    paper = {"preset": "paper", "score": score, "threshold": 20, "epochs": 10, "negatives": 1}
    sentences = two_topics() + [["rare", "saw", "axe"]] * 5
    plain = embeddings.train(make_job(sentences, **paper))
    joint = embeddings.train(
        make_job(sentences, [("rare", "cat")], lexicon_rate=0.1, lexicon_passes=200, **paper)
    )
    assert cosine(joint, "rare", "cat") > cosine(plain, "rare", "cat") + 0.3
    assert ["rcm_loss" in figures for figures in joint.summary["history"]] == [False] * 5 + [
        True
    ] * 5


def test_one_thread_repeats_exactly_and_the_seed_matters(make_job):
    first, again, other = (
        embeddings.train(make_job(pairs=[("kitten", "cat")], seed=seed)).vectors
        for seed in (1, 1, 2)
    )
    np.testing.assert_array_equal(first, again)
    assert not np.allclose(first, other)


def test_an_interrupted_run_goes_on_to_the_same_vectors(make_job, monkeypatch, caplog):
    caplog.set_level(logging.INFO, "clozeflow")
    whole = embeddings.train(make_job(pairs=[("cat", "dog")]))
    job = make_job(pairs=[("cat", "dog")])

    def interrupt(board, step, values):
        if step == 2:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Board, "scalars", interrupt)
        embeddings.train(job)
    resumed = embeddings.train(job)
    assert "Resuming the word vectors after epoch 1" in caplog.text
    np.testing.assert_array_equal(resumed.vectors, whole.vectors)
    assert len(resumed.summary["history"]) == len(whole.summary["history"])


def test_a_damaged_checkpoint_is_passed_over(make_job):
    job = make_job()
    whole = embeddings.train(job)
    (file,) = Path(job.checkpoint_dir).iterdir()
    file.write_bytes(file.read_bytes()[:-10])
    np.testing.assert_array_equal(embeddings.train(job).vectors, whole.vectors)


def test_the_text_keeps_sentence_ends_and_loses_rare_words():
    corpus = SmallCorpus([["a", "once", "b", "a", "twice"], ["twice", "a", "b", "b", "a"]])
    with TextFile(corpus, min_count=3) as text:
        assert (text.words, text.counts.tolist()) == (["a", "b"], [4, 3])
        assert text[0:99].tolist() == [0, 1, 0, -1, 0, 1, 1, 0, -1]
        assert text[2:5].tolist() == [0, -1, 0]


def test_the_end_of_a_very_long_line_is_trained(make_job):
    filler = np.random.default_rng(0).choice(list("abcdefgh"), 100_000).tolist()
    ending = [
        word
        for sentence in sorted(two_topics(200), key=lambda s: s[0] in TOOLS)
        for word in sentence
    ]
    assert topics_are_apart(embeddings.train(make_job([filler + ending], epochs=5)))


def test_an_empty_vocabulary_is_refused(make_job):
    with pytest.raises(InputError, match=r"vocabulary is empty: no word .* 5 times"):
        embeddings.train(make_job([["a", "b", "a"]]))


def test_a_lexicon_of_other_words_gets_a_warning(make_job, caplog):
    embeddings.train(make_job(pairs=[("mond", "sonne")]))
    assert "The lexicon shares no word with the text" in caplog.text


@pytest.mark.parametrize("rate", [{"learning_rate": 50.0}, {"lexicon_rate": 1e6}])
def test_divergence_stops_the_run_before_anything_is_exported(make_job, rate):
    job = make_job(pairs=[("cat", "dog")], lexicon_passes=50, **rate)
    with pytest.raises(InputError, match="diverged in epoch"):
        embeddings.run(job)
    assert not Path(job.model_dir).exists()


def test_starting_from_a_file_keeps_its_words_and_adds_the_new_ones(make_job, tmp_path):
    given = np.random.default_rng(0).normal(size=(40, 20)).astype(np.float32)
    names = ["Cat", "saw", "CAT", "Ünseen"] + [f"w{i}" for i in range(36)]
    with open(tmp_path / "old.bin", "wb") as file:
        write_vectors(file, names, given, binary=True)
    job = make_job(
        epochs=2, learning_rate=0.02, initial_vectors={"path": str(tmp_path / "old.bin")}
    )
    result = embeddings.train(job)

    assert result.words[12:] == ["ünseen", *names[4:]]
    for word, row in [("cat", 0), ("saw", 1), ("ünseen", 3)]:
        assert (given @ result.vectors[result.words.index(word)]).argmax() == row
    other = dataclasses.replace(job, corpus=SmallCorpus([["x", "y"] * 5]))
    with pytest.raises(InputError, match=r"old\.bin: shares no word with the text"):
        embeddings.train(other)


def served_by(job, other):
    """Each sentence is a post, and those past the other's are new."""
    then, now = (len(each.corpus.documents) for each in (other, job))
    delta = Delta(max(now - then, 0), 0, 0, then, np.arange(then, now))
    return dataclasses.replace(job, served=other.model_dir, delta=delta)


@pytest.fixture(scope="module")
def first_version(tmp_path_factory):
    folders = [str(tmp_path_factory.mktemp(name)) for name in ("model", "details", "logs", "saves")]
    job = Job(SmallCorpus(two_topics(200)), {"dim": 20, "threads": 1}, 0, *folders)
    embeddings.run(job)
    return job


def cosines_with(job, result):
    old = dict(zip(*read(job.model_dir), strict=True))
    return [old[word] @ result.vectors[result.words.index(word)] for word in ANIMALS + TOOLS]


def test_an_update_takes_one_pass_keeps_the_space_and_learns_new_words(make_job, first_version):
    grown = two_topics(200) + [["yak", *ANIMALS[i:][:3]] for i in range(4)] * 2
    result = embeddings.train(served_by(make_job(grown, seed=1), first_version))
    assert len(result.summary["history"]) == 1
    stability = np.mean(cosines_with(first_version, result))
    assert result.summary["figures"] == {"stability": pytest.approx(stability), "warm_start": True}
    assert stability > 0.95
    assert cosine(result, "yak", "cat") > 0.5 > cosine(result, "yak", "saw")


def test_kept_vectors_follow_the_text_and_are_not_trained(make_job, first_version):
    text = [[word for word in words if word != "rod"] for words in two_topics(200)]
    text += [["yak", *ANIMALS[i:][:3]] for i in range(4)] * 2
    result = embeddings.keep(served_by(make_job(text, dim=8), first_version))
    old, new = dict(zip(*read(first_version.model_dir), strict=True)), result.vectors
    assert "rod" not in result.words and "rod" in old
    np.testing.assert_array_equal(new[result.words.index("cat")], old["cat"])
    assert cosine(result, "yak", "cat") > 0.5 > cosine(result, "yak", "saw")
    # The next update finds that "yak" has not been learnt yet.
    assert set(result.model.vocabulary.words) == {*ANIMALS, *TOOLS} - {"rod"}


@pytest.mark.parametrize("change", [{"window": 3}, {"sentences": two_topics(500)}])
def test_a_larger_change_is_trained_anew_but_in_the_same_space(make_job, first_version, change):
    job = make_job(**{"sentences": two_topics(200), "seed": 1} | change)
    alone = embeddings.train(job)
    aligned = embeddings.train(served_by(job, first_version))
    assert aligned.summary["figures"]["warm_start"] is False
    assert np.mean(cosines_with(first_version, aligned)) > 0.9
    assert np.mean(cosines_with(first_version, alone)) < 0.7
    cosines = (each.vectors @ each.vectors.T for each in (alone, aligned))
    np.testing.assert_allclose(*cosines, atol=1e-4)


def test_another_length_cannot_keep_the_space_and_says_so(make_job, first_version, caplog):
    result = embeddings.train(served_by(make_job(two_topics(200), dim=8), first_version))
    assert result.summary["figures"] == {}
    assert "cannot be compared" in caplog.text


def test_the_keras_file_gives_the_served_vectors_of_the_texts_words(make_job):
    job = make_job(pairs=[("cat", "dog"), ("pet", "hen"), ("pet", "saw")])
    embeddings.run(job)
    (*words, _), vectors = read(job.model_dir)
    model = keras_file.read(job.model_dir)
    np.testing.assert_allclose(model.predict(words, verbose=0), vectors[:-1], atol=1e-5)
    fewer = kept.only(model, ["cat", "saw"]).vocabulary
    assert [fewer.words[word] for word in fewer.outside_pairs[:, 1]] == ["saw"]


def test_a_frequent_phrase_gets_a_vector_from_its_own_contexts(make_job):
    # On their own "hot" and "rod" go with the tools, but together with the animals.
    sentences = two_topics(600) + [["hot", tool, "peg"] for tool in TOOLS[:3]] * 3
    sentences += [[*each[:3], "hot", "rod", *each[3:]] for each in two_topics(200)[::2]]
    result = embeddings.train(make_job(sentences))
    assert result.words[13:] == ["hot-rod"]
    assert cosine(result, "hot-rod", "cat") > cosine(result, "rod", "cat") + 0.5
    assert "hot-rod" not in embeddings.train(make_job(sentences, preset="paper")).words

"""Training and the SavedModel give one text the same scores."""

import numpy as np
import pytest
import tensorflow as tf
from hypothesis import example, given, settings
from hypothesis import strategies as st

from components.corpus.documents import Documents
from components.corpus.shard import Shard
from corpora.records import Mention, Post
from keras_models.catalogue import Catalogue
from keras_models.qa.case import CASE
from keras_models.qa.features import windows
from serving import keras_file, qa
from tests.blanks import stack

PIECES = ["We", "compile", "the", "tests", "odd", "Maven", "Visual Studio", "visual", "C#", "café"]
PIECES += ["node.js", "e.g.", "it.", "Why?", "so,", "(", ")", "3.5", "\n", "\n\n", "the " * 9]
sides = st.lists(st.sampled_from(PIECES), max_size=14).map(" ".join)
contexts = st.lists(st.sampled_from(["scala", "java", "c#", "maven"]), max_size=3, unique=True)


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    """Each side's logits, by answer, for the blank between two texts."""
    random, version = np.random.default_rng(0), tmp_path_factory.mktemp("qa")
    made = CASE(["sbt", "maven", "visual studio", "c#"], dim=4, units=4)
    texts = [" ".join(random.choice(["sbt", *PIECES], 12)) for _ in range(60)]
    made.adapt([(text, str(random.choice(["scala", "java", "c#"]))) for text in texts])
    for weight in made.trainable_weights:
        weight.assign(random.normal(0, 0.3, weight.shape))
    qa.export(made, version)
    model, loaded = keras_file.read(version), tf.saved_model.load(str(version))
    assert isinstance(model, CASE)
    known = model.vocabulary
    catalogue = Catalogue(known.answers, known.entities[len(known.answers) :])
    network = tf.function(model.network, reduce_retracing=True, autograph=False)

    def ids(names, vocabulary, missing):
        return [vocabulary.index(n) if n in vocabulary else missing for n in names]

    def trained(before, after, context):
        link = Mention(len(before) + 1, len(before) + 4, "sbt")
        post = Post(f"{before} sbt {after}", tags=tuple(context), mentions=(link,))
        read = Documents(Shard.of([post]), catalogue)
        words, named = read.text(0, None), [[*read.names, ""][entity] for entity in read.entities]
        document = {
            "words": ids(words, known.words[: known.text_word_count], windows.UNKNOWN),
            "entities": ids(named, known.entities, -1),
            "link_start": read.links.first,
            "link_end": read.links.last,
            "link_entity": ids(["sbt"], known.entities, -1),
            "context": ids(post.tags, known.entities, -1),
            "is_question": 1,
            "group": 0,
        }
        blank = windows.as_arrays(windows.find_blanks(stack([document]), len(known.answers)))
        del blank["fold"]  # A served model leaves no counts out.
        blank["style"] = np.array([model.style])
        logits = network(model.counts.features(model.network.channels, blank))
        return dict(zip(known.answers, logits.numpy()[0], strict=True))

    def served(before, after, context):
        texts = {"question": f"{before} _blank_ {after}", "context": " ".join(context)}
        found = loaded.signatures["wide"](**{k: tf.constant([v]) for k, v in texts.items()})
        logits = (found["sentence_scores"] + found["context_scores"]).numpy()[0]
        pairs = zip(found["answers"].numpy()[0], logits, strict=True)
        return {name.decode(): logit for name, logit in pairs if name}

    return trained, served


@settings(max_examples=50, deadline=None, derandomize=True)
@given(sides, sides, contexts)
@example("We compile it.", "tests the café", [])
def test_training_and_the_saved_model_agree(both, before, after, context):
    trained, served = (scores(before, after, context) for scores in both)
    assert served == pytest.approx(trained, abs=1e-3)


@pytest.mark.parametrize("before", ["", "We compile with", "we compile with"])
def test_an_earlier_sentence_changes_nothing(both, before):
    alone, served = both[1](before, "daily.", []), both[1]
    opening = "I was wondering about Maven the other day."
    assert served(f"{opening} {before}", "daily.", []) == pytest.approx(alone, abs=1e-5)

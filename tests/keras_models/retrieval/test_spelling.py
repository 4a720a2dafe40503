from collections import Counter

import numpy as np
import tensorflow as tf

from components.tasks.qa.wording import other_words
from keras_models.retrieval.spelling import Speller, Wording

COUNTS = Counter(kubernetes=9, python=9, rental=1, install=5, cache=9, cashe=0, größe=1, k8s=2)


def test_only_what_is_probably_a_slip_is_mended():
    speller = Speller(Wording(+COUNTS, {"k8s": "kubernetes"}, ["dental"]), "english")
    mended = {
        "Kuberentes, pyton? (pythoon)": "kubernetes, python? (python)",
        "pithon cahce grße": "python cache größe",
        "kbernetees": "kubernetes",  # Two slips, in a long word.
        "Scale K8s up": "Scale K8s kubernetes up",
    }
    kept = ["pthonn", "dental", "installing", "--pyton-dir cahce.py", "giraffe", "Python", "", " "]
    found = speller(tf.constant([*mended, *kept])).numpy()
    assert [text.decode() for text in found] == [*mended.values(), *kept]


def test_other_words_come_from_synonyms_the_lexicon_and_short_forms():
    counts = Counter(["kubernetes", "k8s", "start", "stop", "car", "van", "bus", "pull", "request"])
    words = ["kubernetes", "k8s", "start", "stop", "car", "van", "bus"]
    vectors = words, np.eye(4, dtype=np.float32)[[0, 0, 1, 1, 2, 2, 3]]
    lexicon = [("automobile", "car"), ("car", "van"), ("car", "bus")]
    assert other_words(counts, [("pr", "pull-request")], lexicon, vectors) == {
        "pr": "pull request",
        "k8s": "kubernetes",
        "kubernetes": "k8s",
        "automobile": "car",
        "car": "van",
        "van": "car",
    }

import pytest
import tensorflow as tf

from corpora.records import Post
from keras_models.catalogue import Catalogue
from keras_models.retrieval.retriever import Retriever
from tests.corpus import passages_of

FILLER = " ".join(f"w{n}" for n in range(79))
CHAT = " ".join(f"chat{n}" for n in range(40))


def search(posts, *texts, language="english", is_titled=False):
    """The posts' ids, best first, for each text."""
    own = [Post(text, id=n, thread=n, title=n * is_titled) for n, text in posts.items()]
    retriever = Retriever(passages_of(own, Catalogue(), language)[0], language=language)
    found = retriever.search(tf.constant(texts), tf.zeros([len(texts), len(posts)], tf.bool))
    return [[name.decode() for name in row if name] for row in found["ids"].numpy()]


def test_what_is_typed_exactly_is_found_first():
    posts = {
        "prose": "Upgrade a package. To upgrade a package, name the package. No file is found.",
        "flag": f"{FILLER} --upgrade-package",
        "error": f"{FILLER} error: file not found",
        "words": "Error not found: file. A file error is not found.",
    }
    found = search(posts, "--upgrade-package", '"error: file not found"', "upgrade package")
    assert [ids[0] for ids in found] == ["flag", "error", "prose"]


def test_the_post_of_that_title_comes_before_one_that_says_the_word_more():
    posts = {"Pipeline": "Steps in a row.", "Make a pipeline": "A pipeline, or a pipeline's name."}
    assert search(posts, "What is Pipeline?", is_titled=True)[0][0] == "Pipeline"


def test_one_long_post_leaves_room_for_a_hundred_others():
    posts = {"long": f"nginx nginx nginx {FILLER[12:]}. " * 250}
    posts |= {str(n): f"nginx {FILLER}" for n in range(120)}
    [found] = search(posts, "nginx")
    assert found[0] == "long" and len(set(found)) == 100


@pytest.mark.parametrize(
    ("language", "text", "query"),
    [("german", "Die Häuser", "Wo ist das Haus?"), ("spanish", "Los niños", "¿Quién es el niño?")],
)
def test_each_language_has_its_own_endings_and_stop_words(language, text, query):
    posts = {"right": text, "filler": "wo ist das quién es el"}
    assert search(posts, query, language=language) == [["right"]]
    assert search(posts, query)[0][0] == "filler"


def test_in_a_whole_post_a_rare_word_outweighs_several_usual_ones():
    posts = {"usual": "please help thanks", "rare": "nginx y z"}
    posts |= {
        f"{word}{n}": f"{word} y z" for word in ("please", "help", "thanks") for n in range(5)
    }
    posts |= {f"other{n}": "x y z" for n in range(3)}
    query = "please help thanks nginx"
    assert [ids[0] for ids in search(posts, query, f"{query} {CHAT}")] == ["usual", "rare"]

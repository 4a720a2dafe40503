import pytest
import tensorflow as tf

from corpora.records import Post
from keras_models.catalogue import Catalogue
from keras_models.retrieval.retriever import Retriever
from tests.corpus import passages_of

FILLER = " ".join(f"w{n}" for n in range(79))
CHAT = " ".join(f"chat{n}" for n in range(40))


def search(posts, *texts):
    """The posts' ids, best first, for each text."""
    catalogue = Catalogue(["nginx"])
    own = [Post(text, id=name, thread=name) for name, text in posts.items()]
    retriever = Retriever(catalogue, *passages_of(own, catalogue))
    passages, relevance = retriever.passages, retriever.relevance(tf.constant(texts))
    ids = passages.describe(passages.best_of_posts(relevance, len(posts))[1])["ids"]
    return [[name.decode() for name in row] for row in ids.numpy()]


@pytest.mark.parametrize("order", [1, -1])
def test_a_query_finds_the_best_passage_and_a_whole_post_the_likest_post(order):
    posts = {
        "aside": f"nginx nginx {FILLER[3:]}. " + f"other {FILLER}. " * 5,
        "whole": f"nginx {FILLER}. " * 6,
    }
    found = search(posts, *["nginx", f"nginx {CHAT}"][::order])[::order]
    assert found == [["aside", "whole"], ["whole", "aside"]]


def test_in_a_whole_post_a_rare_word_outweighs_several_usual_ones():
    posts = {"usual": "please help thanks", "rare": "nginx y z"}
    posts |= {
        f"{word}{n}": f"{word} y z" for word in ("please", "help", "thanks") for n in range(5)
    }
    posts |= {f"other{n}": "x y z" for n in range(3)}
    query = "please help thanks nginx"
    assert [ids[0] for ids in search(posts, query, f"{query} {CHAT}")] == ["usual", "rare"]

from components.corpus.delta import Delta, Fingerprints
from components.corpus.records import Record
from components.corpus.splits import group
from corpora.records import Post
from keras_models.catalogue import Catalogue
from tests.corpus import write_corpus


def post(key, text):
    return Post(text, id=key, thread=f"thread of {key}")


def test_a_post_is_known_by_its_id_or_else_by_its_content(tmp_path):
    def fingerprints(name, posts, lines, held_out=()):
        plain = [Record(Post(text, id=f"a.txt:{n}")) for n, text in enumerate(lines)]
        corpus = write_corpus(tmp_path / name, [posts, plain], Catalogue(), held_out)
        Fingerprints.of(corpus).write(str(tmp_path / name))
        return Fingerprints.read(str(tmp_path / name))

    same = [post("1", "same"), post("1", "another file's first"), post("held", "held out")]
    then = fingerprints(
        "then", [*same, post("2", "old"), post("3", "gone")], ["x", "y"], ["thread of held"]
    )
    now = fingerprints("now", [post("4", "new"), post("2", "edited"), *same], ["z", "x"])
    delta = Delta.between(then, now)
    assert delta[:4] == (2, 1, 2, 4)
    assert delta.share == 5 / 9
    changed = ["thread of 4", "thread of 2", "thread of held", "z"]
    assert delta.groups.tolist() == sorted(map(group, changed))
    assert Delta.between(now, now)[:4] == (0, 0, 0, 7)
    renamed = fingerprints("renamed", [post(f"new/{p.id}", p.text) for p in same], ["x"])
    assert Delta.between(now, renamed)[:4] == (0, 0, 3, 4)
    kept = Delta.between(now.with_weights_of(then), now)
    assert (kept.share, kept.groups.tolist()) == (0, delta.groups.tolist())

import json
from xml.sax.saxutils import quoteattr

import pytest
import tensorflow as tf
from tfx.dsl.components.base.base_beam_executor import BaseBeamExecutor

from components.corpus.corpus import Corpus
from components.example_gen.component import ExampleGenSpec
from components.example_gen.executor import Executor
from components.example_gen.settings import ExampleGenSettings
from corpora.errors import InputError
from tfx_pipeline.layout import Layout


def run(folder, posts, **data):
    outputs = {name: [port.type()] for name, port in ExampleGenSpec.OUTPUTS.items()}
    for name, (artifact,) in outputs.items():
        artifact.uri = str(folder / name)
    inputs = ExampleGenSettings.model_validate(
        {"data": {"posts": str(posts), **data}, "tasks": {"qa": {}}}
    )
    context = BaseBeamExecutor.Context(["--runner=FnApiRunner", "--sdk_container_image=unused"])
    properties = {"inputs_json": inputs.model_dump_json(), "fingerprint": "0"}
    Executor(context).Do(
        {}, outputs, properties | {"folders_json": Layout(folder).for_example_gen.model_dump_json()}
    )


def described(folder):
    """The tags of each example that TFDV is given."""
    for record in tf.data.TFRecordDataset([str(file) for file in folder.glob("*/*")], "GZIP"):
        found = tf.train.Example.FromString(record.numpy()).features.feature
        yield tuple(tag.decode() for tag in found["context"].bytes_list.value)


def test_answers_take_their_questions_tags_and_threads_are_held_out_whole(tmp_path):
    body = "<p>The {} of thread{} is about sbt.</p>"
    answers = [
        f'<row Id="{100 + i}" PostTypeId="2" ParentId="{i}" '
        f"Body={quoteattr(body.format('answer', i))}/>"
        for i in range(1, 41)
    ]
    questions = [
        f'<row Id="{i}" PostTypeId="1" Tags="|sbt|t{i}|" '
        f"Body={quoteattr(body.format('question', i))}/>"
        for i in range(1, 41)
    ]
    posts = tmp_path / "Posts.xml"
    posts.write_text("\n".join(["<posts>", *answers, *questions, "</posts>"]))
    run(tmp_path, posts)

    corpus = Corpus(str(tmp_path / "corpus"))
    [shard], asked = corpus.read(), corpus.test_set("qa")
    trained = shard.where(shard["trained"]).posts()
    assert len(trained) + len(asked) == 80
    assert len(asked) >= 10
    assert [post.id for post in shard.posts()] == [*map(str, [*range(101, 141), *range(1, 41)])]
    for post in shard.posts():
        assert post.tags == ("sbt", "t" + post.text.split()[3].removeprefix("thread"))
    assert {row["thread"] for row in asked} == set(shard["thread"]) - {p.thread for p in trained}
    assert list(described(tmp_path / "examples")) == [post.tags for post in trained]


def test_evaluation_questions_that_training_holds_get_a_warning(tmp_path):
    post = {"text": "Hello all. It’s run on K8s, daily. We like Visual Studio."}
    asked = [
        ("We hate _blank_.", "visual-studio"),
        ("it 's run on _blank_ , daily .", "kubernetes"),
        ("We like _blank_.", "visual-studio"),
        ("We like _blank_.", "kubernetes"),
    ]
    files = {
        "posts.jsonl": [post | {"tags": ["kubernetes", "visual studio"]}],
        "eval.jsonl": [{"question": text, "answer": answer} for text, answer in asked],
        "synonyms.jsonl": [{"synonym": "k8s", "entity": "kubernetes"}],
    }
    for name, rows in files.items():
        (tmp_path / name).write_text("\n".join(map(json.dumps, rows)))
    posts, questions, synonyms = (str(tmp_path / name) for name in files)
    run(tmp_path, posts, questions={"eval": questions}, synonyms=synonyms)
    [warning] = Corpus(str(tmp_path / "corpus")).summary["warnings"]
    assert warning.startswith("2 of 4 evaluation questions also occur in training")


def test_too_many_rejects_fail_and_are_all_listed(tmp_path):
    posts = tmp_path / "posts.jsonl"
    posts.write_text('{"text": "fine", "tags": ["a"]}\n{"text"\n[\n')
    with pytest.raises(InputError, match=r"(?s)posts.jsonl, line 2.*rejects.jsonl"):
        run(tmp_path, posts)
    assert len((tmp_path / "rejects.jsonl").read_text().splitlines()) == 2

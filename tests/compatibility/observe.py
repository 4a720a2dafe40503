"""What a user's program gets from stored models. `record.py` stores it, and the tests ask again."""

import contextlib
import io
import json

from tensorflow.core.protobuf import saved_model_pb2

import clozeflow
from clozeflow.cli import app

QUESTIONS = [
    ("we compile the sources with _blank_ every night .", ["scala"]),
    ("_blank_ reports each failing test .", ["C#", "unheard-of"]),
    ("I write my Ｊａｖａ code in _blank_ all day, not in Visual Studio", []),
    ("_BLANK_ builds the whole project", ["node.js", "java"]),
]
_COMMANDS = ["versions out --json", "evaluate out eval.jsonl ratings.txt --json"]
# By format. Each is run in the project's folder.
JSON_COMMANDS = {
    1: ["check clozeflow.toml --json", *_COMMANDS, "ask out --file eval.jsonl"],
    2: [*_COMMANDS, *(f"{name} out --file asked.txt" for name in ("ask", "search", "tag"))],
}
QA_VERSIONS = {1: ["qa/1", "qa/2"], 2: ["qa/1"]}


def printed(*arguments):
    """What a command prints, run in this process."""
    with contextlib.redirect_stdout(io.StringIO()) as output:
        status = app(list(map(str, arguments)), standalone_mode=False)
    assert not status
    return output.getvalue()


def printed_json(line):
    text = printed(*line.split())
    return list(map(json.loads, text.splitlines())) if "--file" in line else json.loads(text)


def replies(model):
    """The fields of `Reply`, for each of `QUESTIONS`."""
    with clozeflow.load(model) as loaded:
        return json.loads(json.dumps([tuple(reply) for reply in loaded.ask_many(QUESTIONS)]))


def word_answers(model):
    with clozeflow.load(model) as loaded:
        found = {
            "vectors": loaded.vectors(["sbt", "Maven", "night"]).tolist(),
            "neighbors": loaded.neighbors("junit"),
            "analogy": loaded.analogy("sbt", "scalatest", "maven"),
        }
    return json.loads(json.dumps(found))


def signatures(saved_model):
    """The type and shape of each input and output, by signature."""
    content = (saved_model / "saved_model.pb").read_bytes()
    [graph] = saved_model_pb2.SavedModel.FromString(content).meta_graphs
    return {
        name: {
            side: {
                key: [tensor.dtype, *(dimension.size for dimension in tensor.tensor_shape.dim)]
                for key, tensor in sorted(getattr(signature, side).items())
            }
            for side in ("inputs", "outputs")
        }
        for name, signature in sorted(graph.signature_def.items())
        if signature.inputs
    }

"""The real exports: their ops, and a round trip through a server."""

import shutil
from pathlib import Path

import keras
import pytest
import tensorflow as tf
from tensorflow.core.protobuf import saved_model_pb2

from clozeflow.model import connect, load
from keras_models.qa.case import CASE
from keras_models.qa.features import cooccurrences
from keras_models.qa.features.count_tables import CountTables
from keras_models.qa.features.windows import Style
from keras_models.qa.model import ClozeModel
from keras_models.qa.settings import QASettings
from keras_models.qa.vocabulary import Vocabulary
from serving import export, qa

LINES = Path(__file__).with_name("linked_ops.txt").read_text().splitlines()
LINKED = {op: set(attrs) for op, *attrs in map(str.split, LINES) if op != "#"}
ENTITIES = ["sbt", "maven", "visual-studio", "java", "scala"]


def export_qa(path, model_name):
    keras.utils.set_random_seed(0)
    words = ["@end", "@unknown", "is", "a", "tool", *ENTITIES]
    vocabulary = Vocabulary(words, ENTITIES, 3, synonyms={"jdk": "java"})
    counts = CountTables(cooccurrences.empty(3), vocabulary, outside=[(3, 1, 5.0), (4, 0, 5.0)])
    model = ClozeModel.for_corpus(QASettings(model=model_name, dim=8, units=8), vocabulary, counts)
    qa.export(CASE.of(model, vocabulary, counts, Style.QUESTION), path)
    return path


@pytest.fixture(scope="module")
def output(tiny_output, tmp_path_factory):
    folder = tmp_path_factory.mktemp("real")
    export_qa(folder / "serving/qa/1", "case")
    shutil.copytree(tiny_output / "serving/embeddings", folder / "serving/embeddings")
    return folder


def nodes(path):
    [meta] = saved_model_pb2.SavedModel.FromString(
        (path / "saved_model.pb").read_bytes()
    ).meta_graphs
    functions = meta.graph_def.library.function
    return [*meta.graph_def.node, *(node for function in functions for node in function.node_def)]


def unlinked(path):
    """The ops and attributes that TF Serving 2.20 lacks. Those with a `_` first are only hints."""
    found = nodes(path)
    return {node.op for node in found if node.op not in LINKED} | {
        f"{node.op}.{attr}"
        for node in found
        for attr in node.attr
        if node.op in LINKED and attr not in LINKED[node.op] and not attr.startswith("_")
    }


@pytest.mark.parametrize("kind", ["qa", "embeddings"])
def test_every_op_is_linked_into_tf_serving(output, kind):
    assert unlinked(output / "serving" / kind / "1") == set()


@pytest.mark.slow
@pytest.mark.parametrize("model_name", ["case-se", "case-attention", "bigru-pt"])
def test_so_are_those_of_the_models_with_other_parts(tmp_path, model_name):
    assert unlinked(export_qa(tmp_path, model_name)) == set()


def test_the_check_finds_an_op_that_needs_python(tmp_path):
    module = tf.Module()
    module.call = tf.function(
        lambda word: tf.numpy_function(bytes.upper, [word], tf.string),
        [tf.TensorSpec([None], tf.string)],
        autograph=False,
    )
    export.save(module, {"serving_default": module.call}, tmp_path, "qa", {})
    assert unlinked(tmp_path) == {"PyFunc"}


def test_text_stays_on_the_cpu_and_the_network_is_free_to_go_to_a_gpu(output):
    found = nodes(output / "serving/qa/1")

    def devices(*ops):
        return {node.device for node in found if node.op in ops}

    assert devices("NormalizeUTF8", "RegexSplitWithOffsets") == {"/device:CPU:0"}
    assert devices("MatMul", "BatchMatMulV2", "Softmax") == {""}
    assert not any("GPU" in node.device for node in found)


@pytest.mark.slow
def test_a_row_has_one_answer_alone_in_any_batch_and_through_any_client(output, start_server):
    questions = [
        ("_blank_ is a tool", ["java"]),
        ("a tool " * 500 + "like Visual Studio or _blank_", []),
        ("no blank", []),
        ("_BLANK_ 日本語", ["scala", "unheard-of"]),
    ]
    with load(output) as local, start_server(output) as server:
        alone = [reply for question in questions for reply in local.ask_many([question])]
        assert [reply.context for reply in alone] == [["java"], ["visual-studio"], [], ["scala"]]
        assert sum(answer.probability for answer in alone[0].answers) == pytest.approx(1)
        for model in (local, connect(server.address), connect(server.url)):
            for expected, reply in zip(alone * 9, model.ask_many(questions * 9), strict=True):
                assert reply[1:] == expected[1:]
                assert reply.answers == [pytest.approx(a, abs=1e-5) for a in expected.answers]
        odd = server.predict(question=[b"\xff _blank_", b""], context=[b"\xff", b""])
        assert [bool(name) for name in odd.outputs["answers"].string_val[::10]] == [True, False]
        assert server.http(
            "/v1/models/qa:predict", {"inputs": {"question": [], "context": []}}
        ) == (
            200,
            {"outputs": {"answers": [], "probabilities": []}},
        )

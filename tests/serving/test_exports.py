"""The real exports: their ops, and a round trip through a server."""

import shutil

import keras
import pytest
import tensorflow as tf

from clozeflow.model import connect, load
from keras_models.qa.case import CASE
from keras_models.qa.features import cooccurrences
from keras_models.qa.features.count_tables import CountTables
from keras_models.qa.features.windows import Style
from keras_models.qa.model import ClozeModel
from keras_models.qa.settings import QASettings
from keras_models.qa.vocabulary import Vocabulary
from serving import export, qa
from tests.graphs import misplaced, nodes, unlinked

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


@pytest.mark.parametrize("kind", ["qa", "embeddings"])
def test_every_op_is_linked_into_tf_serving_and_can_be_placed(output, kind):
    assert unlinked(path := output / "serving" / kind / "1") == misplaced(path) == set()


@pytest.mark.slow
@pytest.mark.parametrize("model_name", ["case-se", "case-attention", "bigru-pt"])
def test_so_are_those_of_the_models_with_other_parts(tmp_path, model_name):
    assert unlinked(export_qa(tmp_path, model_name)) == misplaced(tmp_path) == set()


def test_the_check_finds_an_op_that_needs_python(tmp_path):
    module = tf.Module()
    module.call = tf.function(
        lambda word: tf.numpy_function(bytes.upper, [word], tf.string),
        [tf.TensorSpec([None], tf.string)],
        autograph=False,
    )
    export.save(module, {"serving_default": module.call}, tmp_path, "qa", {})
    assert unlinked(tmp_path) == {"PyFunc"}


def test_the_check_finds_a_variable_that_is_read_on_the_cpu(tmp_path):
    module = tf.Module()
    module.weight = tf.Variable([1.0])

    @tf.function(input_signature=[tf.TensorSpec([None])], autograph=False)
    def call(number):
        with tf.device("/CPU:0"):
            return number * tf.gather(module.weight, 0)

    export.save(module, {"serving_default": call}, tmp_path, "qa", {})
    assert misplaced(tmp_path) == {"ResourceGather"}


def test_text_stays_on_the_cpu_and_the_network_is_free_to_go_to_a_gpu(output):
    found = nodes(output / "serving/qa/1")

    def devices(*ops):
        return {node.device for node in found if node.op in ops}

    assert devices("NormalizeUTF8", "RegexSplitWithOffsets") == {"/device:CPU:0"}
    assert devices("MatMul", "BatchMatMulV2", "Softmax") == {""}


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
        nothing = {"inputs": {"question": [], "context": []}}
        status, reply = server.http("/v1/models/qa:predict", nothing)
        assert status == 200 and reply["outputs"] == {key: [] for key in odd.outputs}

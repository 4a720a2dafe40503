"""A small output folder whose answers can be worked by hand, and servers for it."""

import json
import re
import shutil
import subprocess
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path

import grpc
import numpy as np
import pytest
import tensorflow as tf
import typer
from tensorflow_serving.apis import predict_pb2, prediction_service_pb2_grpc

from keras_models.text.synonyms import Synonyms
from serving import deployment, embeddings, export, tf_serving
from serving.near_names import NearNames

CLOZEFLOW = str(Path(sys.executable).with_name("clozeflow"))
VECTORS = {
    "man": [1, 0, 0],
    "woman": [0, 1, 0],
    "king": [3, 0, 4],
    "queen": [0, 3, 4],
    "<i>café</i>": [0, 0, -2],
}


class Hold:
    """Keeps the requests made of `columns` inside the model until they are released."""

    def __init__(self, path, rows):
        self._file = path.with_suffix(".hold")
        self._file.touch()
        self.columns = {"question": ["_blank_"] * rows, "context": [str(self._file)] * rows}

    @staticmethod
    def wait(path):
        """The model's half."""
        tf.io.write_file(path + "-reached", "")
        return tf.while_loop(
            lambda _: tf.size(tf.io.matching_files(path)) > 0, lambda n: [n + 1], [0]
        )[0]

    def is_reached(self):
        return self._file.with_suffix(".hold-reached").exists()

    def release(self):
        self._file.unlink(missing_ok=True)


class TinyQA(tf.Module):
    """Weighs sbt, maven and m.01 as 5 : 3 : 2, and maven six times that in the context `java`.

    It has the signatures of format 1.

    A batch whose first context is a file's path waits until that file is gone: see `Hold`.
    """

    answerable = r"(?s).*\b_blank_\b.*"
    inputs = {"serving_default": 2, "explain": 2, "evaluation": 3}

    def __init__(self):
        self.names = NearNames(
            ["sbt", "maven", "m.01", "java", "scala", "<b>bold</b>"], Synonyms({"jdk": "java"})
        )
        self.weights = tf.Variable([5.0, 3.0, 2.0])

    def explain(self, question, context):
        path = tf.strings.reduce_join(context[:1])
        is_held = tf.strings.regex_full_match(path, r"/.*\.hold")
        waited = tf.cond(is_held, lambda: Hold.wait(path), lambda: 0)
        java = tf.strings.regex_full_match(context, ".*(java|jdk).*") & (waited >= 0)
        scores = tf.math.log(tf.where(java[:, None], [1.0, 6.0, 1.0], 1.0))
        probabilities, ids = tf.math.top_k(tf.nn.softmax(tf.math.log(self.weights) + scores), 3)
        answerable = tf.strings.regex_full_match(question, self.answerable)[:, None]

        def padded(values, empty):
            values = tf.where(answerable, values, empty)
            return tf.pad(values, [[0, 0], [0, 7]], constant_values=empty)

        return {
            "answers": padded(tf.gather(["sbt", "maven", "m.01"], ids), ""),
            "spellings": padded(tf.gather(["", "", "<u>Ant</u>"], ids), ""),
            "probabilities": padded(probabilities, 0.0),
            "sentence_scores": padded(tf.gather(tf.math.log(self.weights), ids), 0.0),
            "context_scores": padded(tf.gather(scores, ids, batch_dims=1), 0.0),
            "context": tf.where(java, "java", ""),
        }

    def serving_default(self, question, context):
        outputs = self.explain(question, context)
        return {name: outputs[name] for name in ("answers", "probabilities")}

    def evaluation(self, question, context, answer):
        outputs = self.explain(question, context)
        right = (outputs["answers"] == answer[:, None]) & (answer[:, None] != "")
        return {
            "rank": tf.reduce_sum(tf.cast(right, tf.int32) * tf.range(1, 11), axis=1),
            "baseline_rank": tf.cast(answer == "maven", tf.int32),
            "confidence": outputs["probabilities"][:, 0],
        }

    def export(self, path):
        specs = [tf.TensorSpec([None], tf.string)] * 4
        signatures = {
            name: tf.function(getattr(self, name), specs[:count], autograph=False)
            for name, count in self.inputs.items()
        }
        warmup = {"serving_default": {"question": ["_blank_"], "context": [""]}}
        export.save(self, {**signatures, "names": self.names.__call__}, path, "qa", warmup)


class QuotingQA(TinyQA):
    """Also takes a question that ends in `?`, but knows only about building. It has two posts."""

    answerable = r"(?s).*(\b_blank_\b.*|\?)"
    inputs = TinyQA.inputs | {"wide": 2, "search": 1, "samples": 1, "exam": 4}
    posts = {
        "ids": ["tools/sbt.md", "17"],
        "titles": ["<b>Tools</b>", ""],
        "urls": ["https://wiki.example/sbt", ""],
        "passages": ["We build with SBT, never with sbtx or <i>make</i>.", "Java uses maven."],
    }

    @staticmethod
    def _where(rows, values, width, empty=""):
        return tf.where(rows[:, None], values + [empty] * (width - len(values)), empty)

    def explain(self, question, context):
        outputs = super().explain(question, context)
        sound = outputs["answers"][:, 0] != ""
        for name, values in (self.posts | {"mentions": ["SBT"]}).items():
            outputs[f"source_{name}"] = self._where(sound, values, 3)
        knows = tf.strings.regex_full_match(question, r"(?s).*(_blank_|build).*")
        problem = tf.where(sound, "", "This is no question.")
        outputs["passages_evidence"] = outputs["sentence_scores"] / 2
        return outputs | {"answered": sound & knows, "problem": problem}

    def wide(self, question, context):
        outputs = self.explain(question, context)
        for name in [name for name in outputs if outputs[name].shape[1:] == [10]]:
            outputs[name] = tf.gather(outputs[name], [0, 1] + [2] * 98, axis=1)
        return outputs

    def exam(self, question, context, answer, thread):
        given = self.explain(question, context)
        said = {"answered": given["answered"], "prediction": given["answers"][:, 0]}
        return self.evaluation(question, context, answer) | said

    def search(self, text):
        filled = text != ""
        outputs = {name: self._where(filled, values, 10) for name, values in self.posts.items()}
        scores = self._where(filled, [2.0, 0.5], 10, 0.0)
        return outputs | {"scores": scores, "problem": tf.where(filled, "", "The text is empty.")}

    def samples(self, text):
        return {"questions": self._where(text == text, ["What <u>builds</u> Scala?"], 5)}


class ExcerptingQA(QuotingQA):
    """Gives excerpts, and takes filters. It names an entity only for a blank."""

    inputs = {"serving_default": 2, "explain": 2, "ask_filtered": 4, "search": 1, "samples": 1}
    inputs |= {"search_filtered": 3, "encode": 2, "post": 1}
    excerpt = "To build, run <b>this</b>:\nif ok:\n    sbt compile"
    text = f"Tools\nIt opens so.\nBuilding\n{excerpt}\nFlag | Does | Since\n-v | says more | 1.2"
    posts = {
        "ids": ["tools/sbt.md", "17"],
        "titles": ["Tools", ""],
        "urls": ["https://wiki.example/sbt#building", ""],
        "passages": [f"Building\n{excerpt}", "Java uses <i>maven</i>."],
        "headings": ["Tools > Building", ""],
        "tags": ["build-tool\tscala", "build-tool"],
        "kinds": ["hpcc", "p"],
    }

    def _kept(self, text, tags, under, width):
        """The outputs for the posts that pass the filters. A text with `zzz` matches none."""
        second = tf.strings.regex_full_match(tags, "(build-tool)?") & (under == "")
        first = tf.strings.regex_full_match(tags, r"(build-tool|scala|\t)*")
        first &= tf.strings.regex_full_match(under, "(tools/)?")
        matches = (text != "") & ~tf.strings.regex_full_match(text, "(?s).*zzz.*")
        kept = tf.pad(tf.stack([first, second], 1) & matches[:, None], [[0, 0], [0, width - 2]])
        found = {n: tf.where(kept, v + [""] * (width - 2), "") for n, v in self.posts.items()}
        mended = tf.strings.regex_replace(text, "biuld", "build")
        return found, kept, tf.where(mended == text, "", mended)

    def ask_filtered(self, question, context, tags, under):
        outputs = super().explain(question, context)
        has_blank = tf.strings.regex_full_match(question, "(?s).*_blank_.*")[:, None]
        for name in ("answers", "probabilities"):
            outputs[name] = tf.where(has_blank, outputs[name], tf.zeros_like(outputs[name]))
        found, kept, searched_for = self._kept(question, tags, under, 3)
        confidence = tf.where(tf.strings.regex_full_match(question, ".*b(ui|iu)ld.*"), 0.9, 0.125)
        confidence = tf.where(tf.strings.regex_full_match(question, ".*maybe.*"), 0.55, confidence)
        confidence = tf.where(kept[:, 0], confidence, 0.0)
        return outputs | {
            **{f"source_{name}": column for name, column in found.items()},
            "excerpt": tf.where(kept[:, 0], self.excerpt, ""),
            "excerpt_kinds": tf.where(kept[:, 0], "pcc", ""),
            "short": tf.where(tf.strings.regex_full_match(question, "What.*"), "sbt", ""),
            "confidence": confidence,
            "answered": confidence > 0.5,
            "searched_for": searched_for,
        }

    def explain(self, question, context):
        return self.ask_filtered(question, context, *[tf.zeros_like(question)] * 2)

    serving_default = explain

    def search_filtered(self, text, tags, under, *, width=100):
        found, kept, searched_for = self._kept(text, tags, under, width)
        scores = tf.where(kept, 1 / tf.range(1.0, width + 1), 0.0)
        problem = tf.where(text == "", "The text is empty.", "")
        return found | {"scores": scores, "searched_for": searched_for, "problem": problem}

    def search(self, text):
        return self.search_filtered(text, *[tf.zeros_like(text)] * 2, width=10)

    def encode(self, text, role):
        vector = tf.cast(tf.stack([tf.strings.length(text), tf.strings.length(role)], 1), "float32")
        return {"vector": vector, "problem": tf.where(text == "", "The text is empty.", "")}

    def post(self, id):
        post = {
            "text": self.text,
            "kinds": "hphpcctr",
            "title": "Tools",
            "tags": "scala",
            "url": "",
        }
        known = id == "tools/sbt.md"
        problem = tf.where(known, "", "There is no such post.")
        return {n: tf.where(known, value, "") for n, value in post.items()} | {"problem": problem}


class Server:
    """`clozeflow serve` on free ports of this machine."""

    def __init__(self, model, log, embedded=True, open_files=None):
        self.log, self.request_log = log, log.with_name("requests.jsonl")
        command = [CLOZEFLOW, "serve", model, "--port=0", "--rest-port=0"]
        command += ["--embedded", "--request-log", self.request_log] * embedded
        command += ["--host", tf_serving.EVERY_INTERFACE] * (not embedded)
        if open_files:
            command = ["sh", "-c", f'ulimit -n {open_files} && exec "$@"', "sh", *command]
        with log.open("w") as stderr:
            self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=stderr)
        ports = re.findall(r"[\d.]{7,}:\d+", self.process.stdout.readline().decode())
        assert len(ports) == 2, log.read_text()
        self.address, self.url = ports[0], f"http://{ports[1]}"
        self.channel = grpc.insecure_channel(self.address)
        grpc.channel_ready_future(self.channel).result(120)
        self.stub = prediction_service_pb2_grpc.PredictionServiceStub(self.channel)

    @staticmethod
    def request(model="qa", signature="", version=None, **columns):
        request = predict_pb2.PredictRequest()
        request.model_spec.name, request.model_spec.signature_name = model, signature
        if version is not None:
            request.model_spec.version.value = version
        for name, column in (columns or {"question": ["_blank_"], "context": [""]}).items():
            request.inputs[name].CopyFrom(tf.make_tensor_proto(column))
        return request

    def predict(self, *args, **kwargs):
        return self.stub.Predict(self.request(*args, **kwargs), timeout=60)

    def http(self, path, body=None):
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        try:
            with urllib.request.urlopen(self.url + path, data, timeout=60) as response:
                return response.status, json.load(response)
        except urllib.error.HTTPError as error:
            return error.code, json.load(error)

    def wait_for(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline, self.log.read_text()
            time.sleep(0.05)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.channel.close()
        self.process.terminate()
        try:
            self.process.communicate(timeout=60)
        finally:
            self.process.kill()


@pytest.fixture(scope="session")
def tiny_output(tmp_path_factory):
    folder = tmp_path_factory.mktemp("output")
    QuotingQA().export(folder / "serving/qa/1")
    vectors = np.array(list(VECTORS.values()), np.float32)
    embeddings.export(list(VECTORS), vectors, folder / "serving/embeddings/1")
    deployment.write_configs(folder, ["embeddings", "qa"])
    return folder


@pytest.fixture(scope="session")
def blanks_only(tmp_path_factory):
    """A qa model without `problem`, sources, `wide` or `search`."""
    folder = tmp_path_factory.mktemp("blanks-only")
    TinyQA().export(folder)
    return folder


@pytest.fixture(scope="session")
def excerpting(tmp_path_factory):
    """A qa model with excerpts, filters, `encode` and `post`."""
    folder = tmp_path_factory.mktemp("excerpting")
    ExcerptingQA().export(folder)
    return folder


@pytest.fixture(scope="session")
def embedded(tiny_output, tmp_path_factory):
    with Server(tiny_output, tmp_path_factory.mktemp("server") / "log") as server:
        yield server


@pytest.fixture(
    scope="session", params=["embedded"] + ["real"] * bool(shutil.which(tf_serving.BINARY))
)
def server(request, tiny_output, tmp_path_factory):
    """The embedded server, and then `tensorflow_model_server` if it is on PATH."""
    if request.param == "embedded":
        yield request.getfixturevalue("embedded")
    else:
        with Server(tiny_output, tmp_path_factory.mktemp("real") / "log", embedded=False) as real:
            yield real


@pytest.fixture(scope="session")
def start_server(tmp_path_factory):
    return lambda model, **how: Server(model, tmp_path_factory.mktemp("server") / "log", **how)


@pytest.fixture
def hold(tmp_path):
    """Makes `Hold`s, and releases them after the test, so that no server stays stuck."""
    holds = []

    # Two rows wait on their own thread. A lone row would keep the shared op threads busy.
    def new(rows=2):
        holds.append(Hold(tmp_path / str(len(holds)), rows))
        return holds[-1]

    yield new
    for held in holds:
        held.release()


@pytest.fixture
def invoke(capsys):
    """Runs one of the commands in this process, and returns what it prints."""

    def run(function, *arguments):
        app = typer.Typer()
        app.command()(function)
        app([str(argument) for argument in arguments], standalone_mode=False)
        return capsys.readouterr().out

    return run

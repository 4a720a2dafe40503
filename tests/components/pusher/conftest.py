"""The pipeline from the Trainers on, over tiny models whose figures can be worked by hand."""

import json
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from tensorflow_metadata.proto.v0 import anomalies_pb2
from tfx import v1 as tfx

from components.corpus.corpus import Corpus
from components.evaluator.component import Evaluator
from components.evaluator.served import ServedModel
from components.evaluator.settings import GateSettings
from components.example_gen.component import CorpusArtifact
from components.pusher.component import create_pusher
from components.report.component import Analysis, Report
from components.task import tasks
from keras_models.catalogue import Catalogue, Entity
from serving import embeddings, export
from tfx_pipeline.layout import Layout

STANDARD = tfx.types.standard_artifacts
BEAM = [
    "--runner=FnApiRunner",
    "--direct_running_mode=in_memory",
    "--direct_num_workers=1",
    "--sdk_container_image=unused",
]
MARKUP = "<script>alert(1)</script>"
PROVENANCE = {
    "name": f"tiny {MARKUP}",
    "config": {"seed": 0},
    "config_fingerprint": "c" * 64,
    "data_fingerprint": "d" * 64,
    "code_hash": "e" * 64,
}
RATINGS = [("a", "b", 3.0), ("a", "c", 2.0), ("a", "d", 1.0), ("a", "unknown", 9.0)]


class Ranks(tf.Module):
    """Gives question i, whose text starts with i, the rank `ranks[i]`.

    Unless it is told the questions' thread, it reads each answer there.
    """

    def __init__(self, ranks):
        self.ranks = tf.Variable(ranks, dtype=tf.float32)
        self.names = tf.Variable(["", "right", MARKUP])
        self.answer_counts = tf.Variable([0, 1, 1])

    def _row(self, question):
        return tf.strings.to_number(tf.strings.substr(question, 0, 1), tf.int32)

    def exam(self, question, context, answer, thread):
        row = self._row(question)
        rank = tf.where(thread == "t", tf.cast(tf.gather(self.ranks, row), tf.int32), 1)
        answers = tf.where(tf.range(1, 11)[None] == rank[:, None], "right", MARKUP)
        scores = tf.fill(tf.shape(answers), 0.1)
        return {
            "rank": rank,
            "baseline_rank": row + 1,
            "confidence": tf.gather([0.95, 0.95, 0.25, 0.25], row),
            "answer_count": tf.gather([100, 7, 7, 0], row),
            "prediction": answers[:, 0],
            "context_seen": context != "",
            "answers": answers,
            "spellings": tf.fill(tf.shape(answers), ""),
            "context": context,
            **dict.fromkeys(("probabilities", "sentence_scores", "context_scores"), scores),
        }


class Gate:
    def __init__(self, folder):
        self.inputs, self.output = folder / "inputs", folder / "output"
        self.questions = [
            {"question": f"{i} _blank_ {MARKUP}", "context": "x" * (i < 3), "answer": f"a{i}"}
            | {"thread": "t"}
            for i in [0, 1, 2, 3] * 10
        ]
        self.word_tests = [
            {"test": "men", "first": a, "second": b, "score": s} for a, b, s in RATINGS * 20
        ]
        (self.inputs / "corpus").mkdir(parents=True)
        corpus = Corpus(str(self.inputs / "corpus"))
        counts = (
            "posts",
            "words",
            "entities",
            "links",
            "questions",
            "lexicon_pairs",
            "skipped",
        )
        corpus.write(
            "summary", [*((key, 1) for key in counts), ("warnings", [MARKUP]), ("text", "t")]
        )
        corpus.write("test_set_analogies", [("google", "a", "b", "c", "d")])
        corpus.write_catalogue(Catalogue(Entity(f"${i}_{MARKUP}$") for i in range(12)))
        corpus.write("types", [(f"${i}_{MARKUP}$", f"_{i % 2}{MARKUP}", 1) for i in range(12)])
        anomalies = anomalies_pb2.Anomalies(anomaly_info={"tags": {"description": "Now missing."}})
        (self.inputs / "anomalies/Split-train").mkdir(parents=True)
        diff = self.inputs / "anomalies/Split-train/SchemaDiff.pb"
        diff.write_bytes(anomalies.SerializeToString())

    def vectors(self, name, angles):
        """Words a, b, c, d as unit vectors at these angles."""
        folder = self._trained(name, words=4, moved=[])
        vectors = np.stack([np.cos(angles), np.sin(angles)], axis=1).astype(np.float32)
        embeddings.export(list("abcd"), vectors, folder / "Format-Serving")
        return folder

    def qa(self, name, ranks):
        folder = self._trained(name, model="case", answer_counts=list(range(12)))
        np.save(folder / "details/answer_embeddings.npy", np.random.default_rng(0).random((12, 3)))
        module, text = Ranks(ranks), tf.TensorSpec([None], tf.string)
        signatures = {"exam": tf.function(module.exam).get_concrete_function(*[text] * 4)}
        export.save(module, signatures, folder / "Format-Serving", "qa", {})
        return folder

    def _trained(self, name, **summary):
        details = self.inputs / name / "details"
        details.mkdir(parents=True)
        summary |= {"history": [{"epoch": 1, "loss": 2.0}], "device": "CPU"}
        (details / "summary.json").write_text(json.dumps(summary))
        return details.parent

    def run(self, vectors, qa=None, **settings):
        """Runs the pipeline, and returns `metrics.json`."""
        layout, nodes, channels = Layout(self.output), [], {}

        def imported(folder, artifact_type, **properties):
            node = tfx.dsl.Importer(str(folder), artifact_type, properties=properties)
            nodes.append(node.with_id(f"Import_{Path(folder).name}"))
            return node.outputs["result"]

        corpus = imported(self.inputs / "corpus", CorpusArtifact)
        anomalies = imported(self.inputs / "anomalies", STANDARD.ExampleAnomalies)
        for kind, folder, data in (
            ("embeddings", vectors, self.word_tests),
            ("qa", qa, self.questions),
        ):
            if folder:
                model = imported(folder, STANDARD.Model)
                Corpus(str(self.inputs / "corpus")).write(f"test_set_{kind}", data)
                task = tasks()[kind]
                served = ServedModel(layout.output, task)
                artifacts = {kind: model, "corpus": corpus}
                evaluator = Evaluator(task, artifacts, served, GateSettings(**settings))
                blessing = evaluator.outputs["blessing"]
                pusher = create_pusher(task, model, blessing, layout.output, PROVENANCE)
                analysis = Analysis(task, model, corpus)
                nodes += [served, evaluator, pusher, analysis]
                channels[f"{kind}_pushed"] = pusher.outputs["pushed_model"]
                channels[f"{kind}_analysis"] = analysis.outputs["analysis"]
        nodes.append(
            Report(layout.output, PROVENANCE, corpus=corpus, anomalies=anomalies, **channels)
        )
        metadata = tfx.orchestration.metadata.sqlite_metadata_connection_config(layout.metadata)
        pipeline = tfx.dsl.Pipeline(
            "gate", layout.artifacts, metadata, nodes, enable_cache=True, beam_pipeline_args=BEAM
        )
        with layout.lock():
            tfx.orchestration.LocalDagRunner().run(pipeline)
        return json.loads(Path(layout.metrics).read_text())

    def served(self, kind):
        return sorted(path.name for path in (self.output / "serving" / kind).glob("*"))


@pytest.fixture
def gate(tmp_path):
    return Gate(tmp_path)

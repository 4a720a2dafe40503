"""The memory networks through the Trainer and the exported signatures."""

import json
import logging
import random
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from tensorflow.core.protobuf import saved_model_pb2

from benchmarks.memory_networks import write_catalogue
from clozeflow.model import load
from components.tasks.qa import trainer as qa
from components.tasks.qa.memory import Knowledge
from components.trainer.job import Job
from components.transform.transformed import Transformed
from corpora.errors import InputError
from keras_models import catalogue
from keras_models.qa.settings import QASettings
from tests.blanks import count, stack
from tfx_pipeline.config_file import load_config

COMPANIES = [f"company{number}" for number in range(12)]
PRODUCTS = [f"product{number}" for number in range(200)]
VERBS = ["makes", "sells"]


class Catalogue(Transformed):
    """What Transform would write for the questions "_blank_ VERB it", with a product as context."""

    def __init__(self, folder, more_facts=(), with_products=True):
        super().__init__(str(folder), "", "")
        rng = random.Random(0)
        facts = [(rng.choice(COMPANIES[:-1]), verb, item) for item in PRODUCTS for verb in VERBS]
        self.words, self.entities = ["@end", "@unknown", "it", *VERBS], COMPANIES + PRODUCTS
        self.documents = [
            {
                "words": [1, self.words.index(verb), 2, 0],
                "entities": [-1] * 4,
                "link_start": [0],
                "link_end": [1],
                "link_entity": [COMPANIES.index(company)],
                "context": [self.entities.index(product)],
                "is_question": 1,
                "group": number + 2 * (number >= len(facts)),  # Each copy in another fold.
            }
            for number, (company, verb, product) in enumerate(facts * 2)
        ]
        self.facts_given = facts
        self.write("facts", [*facts * with_products, *more_facts])
        acme = catalogue.Entity("company0", display_name="Acme")
        self.write_catalogue(catalogue.Catalogue([acme, *COMPANIES[1:]], PRODUCTS))
        for table in ("types", "outside_counts"):
            self.write(table, [])

    def arrays(self, name):
        documents = [{key: np.array(cell) for key, cell in d.items()} for d in self.documents]
        return count(documents, len(COMPANIES))._asdict()

    def batches(self):
        return tf.data.Dataset.from_tensors(stack(self.documents))


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    # The training text names none of these products, and company11 is never its answer.
    new = [("company11", "makes", "the-new-thing"), ("company0", "sells", "the-new-thing")]
    crowd = [(COMPANIES[n % 11], f"r{n // 11}", "hub") for n in range(6000)]
    more = [*new, *crowd, ("company3", "makes", "hub"), ("x", "y", "z")]
    return Catalogue(tmp_path_factory.mktemp("corpus"), more)


def train(corpus, folder, **settings):
    settings = QASettings(**{"dim": 16, "learning_rate": 0.02, "batch_size": 32} | settings)
    folders = (str(folder / name) for name in ("model", "details", "logs", "checkpoints"))
    qa.train(Job(corpus, settings.model_dump(), 0, *folders))
    return folder / "model"


@pytest.fixture(scope="module")
def exported(corpus, tmp_path_factory):
    return train(corpus, tmp_path_factory.mktemp("job"), model="unischema", evidence=[])


@pytest.fixture(scope="module")
def model(exported):
    with load(exported) as loaded:
        yield loaded


def test_a_fact_answers_for_an_entity_and_an_answer_that_training_never_saw(model):
    questions = [("_blank_ makes it", "the-new-thing"), "_blank_ sells the new thing"]
    made, sold = model.ask_many(questions)
    assert (made.answers[0].name, sold.answers[0].name) == ("company11", "company0")
    assert made.warnings == [] and sold.context == ["the-new-thing"]
    assert [fact.text for fact in sold.facts] == [
        "company0 (Acme) sells the-new-thing",
        "company11 makes the-new-thing",
    ]
    assert 1 >= sum(fact.weight for fact in sold.facts) > 2 * sold.facts[1].weight


def test_both_kinds_of_fact_are_shown(model, corpus):
    company, verb, product = next(f for f in corpus.facts_given if f[0] != "company0")
    [reply] = model.ask_many([(f"_blank_ {verb} it", product)])
    assert reply.answers[0].name == company
    assert {f"{company} {verb} {product}", f"[{company}] {verb} it"} < {f.text for f in reply.facts}


def test_no_facts_and_too_many_in_any_batch(model):
    questions = [("_blank_ makes it", context) for context in ("", "hub", "product1 product2")]
    alone = [reply for question in questions for reply in model.ask_many([question])]
    assert [len(reply.facts) for reply in alone] == [0, 10, 10]
    assert sum(answer.probability for answer in alone[0].answers) > 0.8
    assert "company3 makes hub" in [fact.text for fact in alone[1].facts]
    for expected, reply in zip(alone * 50, model.ask_many(questions * 50), strict=True):
        assert reply.answers == [pytest.approx(a, abs=1e-4) for a in expected.answers]
        weights = [fact.weight for fact in expected.facts]
        assert [fact.weight for fact in reply.facts] == pytest.approx(weights, abs=1e-5)


def test_explain_has_a_fixed_width_and_only_ops_that_tf_serving_links(exported):
    explain = tf.saved_model.load(str(exported)).signatures["explain"]
    found = explain(question=tf.constant(["no blank"]), context=tf.constant(["product1"]))
    assert found["facts"].numpy().tolist() == [[b""] * 10]
    assert found["fact_weights"].numpy().tolist() == [[0] * 10]
    nothing = tf.zeros([0], tf.string)
    assert explain(question=nothing, context=nothing)["facts"].shape == (0, 10)
    saved = saved_model_pb2.SavedModel.FromString((exported / "saved_model.pb").read_bytes())
    functions = saved.meta_graphs[0].graph_def.library.function
    lines = (Path(__file__).parents[3] / "serving/linked_ops.txt").read_text().splitlines()
    used = {node.op for function in functions for node in function.node_def}
    assert used - {line.split()[0] for line in lines} == set()


def test_ask_shows_the_facts(exported, capsys):
    from clozeflow.commands.ask import ask

    ask([str(exported), "_blank_ makes it"], context=["the-new-thing"], explain=True)
    assert "company11 makes the-new-thing" in capsys.readouterr().out


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        {"model": "memory-text", "preset": "paper", "learning_rate": 0.005},
        {"model": "memory-ensemble"},
    ],
)
def test_the_other_networks_learn_too(corpus, tmp_path, settings):
    facts = corpus.facts_given
    with load(train(corpus, tmp_path, counts=False, **settings)) as model:
        replies = model.ask_many((f"_blank_ {verb} it", product) for _, verb, product in facts)
        right = [r.answers[0].name == fact[0] for r, fact in zip(replies, facts, strict=True)]
    assert np.mean(right) > 0.8  # The counts alone would get about half.


def test_facts_that_are_left_out_are_reported(corpus, caplog):
    with caplog.at_level(logging.WARNING, "clozeflow"):
        Knowledge(corpus, QASettings(model="memory-kb"))
    assert "1 of the 6,404 facts name no answer" in caplog.text
    assert "1,001 facts are past their entity's limit of 5,000" in caplog.text


def test_facts_about_other_things_are_refused(tmp_path):
    corpus = Catalogue(tmp_path, [("company1", "makes", "unheard-of")], with_products=False)
    with pytest.raises(InputError, match=r"None of the 1 facts in data\.facts joins"):
        Knowledge(corpus, QASettings(model="unischema"))
    assert Knowledge(corpus, QASettings(model="memory-text")).entities == corpus.entities


def test_a_config_without_the_facts_that_its_model_needs_is_refused():
    config = {"output": "out", "data": {"posts": ["posts.csv"]}}
    with pytest.raises(InputError, match=r"memory-kb needs a knowledge base\. Add facts ="):
        load_config(config, ["qa.model=memory-kb"])
    assert load_config(config, ["qa.model=memory-text"]).qa.memories == ["text"]


@pytest.mark.slow
def test_the_pipeline_pushes_a_model_that_answers_from_the_facts(tmp_path, command):
    data = write_catalogue(tmp_path, products=2000)["data"]
    lines = ['output = "out"', "qa.model = 'memory-kb'", "embeddings.dim = 16"]
    lines += [f"data.questions.{k} = {json.dumps(v)}" for k, v in data.pop("questions").items()]
    lines += [f"data.{key} = {json.dumps(value)}" for key, value in data.items()]
    (tmp_path / "clozeflow.toml").write_text("\n".join(lines))
    process = command("run", tmp_path / "clozeflow.toml")
    assert process.returncode == 0, process.stderr
    result = json.loads((tmp_path / "out/metrics.json").read_text())["qa"]
    assert result["verdict"] == "pushed"
    assert result["metrics"]["accuracy"] > 0.9 > 0.05 > result["metrics"]["cc_accuracy"]

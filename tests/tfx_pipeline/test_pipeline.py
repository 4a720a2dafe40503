import pytest

from tfx_pipeline.config_file import load_config
from tfx_pipeline.pipeline import create_pipeline


@pytest.fixture
def steps(tmp_path):
    (tmp_path / "posts.jsonl").write_text('{"text": "sbt builds it", "tags": ["sbt"]}\n')
    given = {"output": str(tmp_path / "out"), "data": {"posts": str(tmp_path / "posts.jsonl")}}
    return lambda **more: {n.id: n for n in create_pipeline(load_config(given | more)).components}


@pytest.mark.parametrize(
    ("more", "is_run"),
    [
        ({}, True),
        ({"qa": {"passages": False}}, False),
        ({"qa": {"preset": "paper"}}, False),
        ({"qa": {"passages": False}, "models": ["qa", "tags"]}, True),
        ({"models": ["embeddings"]}, False),
    ],
)
def test_passages_are_made_only_for_a_task_that_uses_them(steps, more, is_run):
    assert ("Passages" in steps(**more)) == is_run


@pytest.mark.parametrize("warm_start", [False, True])
def test_the_qa_trainer_waits_for_the_vectors_only_to_start_from_them(steps, warm_start):
    before = steps(qa={"warm_start": warm_start})["QATrainer"].upstream_nodes
    assert ("EmbeddingsTrainer" in {node.id for node in before}) == warm_start


def test_qa_can_be_trained_alone(steps):
    assert [name for name in steps(models=["qa"]) if name.endswith("Trainer")] == ["QATrainer"]


def test_only_the_vectors_settings_that_change_the_corpus_bear_on_qa(steps):
    def training(**vectors):
        return steps(embeddings=vectors)["QATrainer"].exec_properties["custom_config"]

    assert training() == training(epochs=3) != training(min_count=1)

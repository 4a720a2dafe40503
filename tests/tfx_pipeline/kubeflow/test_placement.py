import logging

import pytest

from corpora.errors import InputError
from tfx_pipeline.config_file import load_config
from tfx_pipeline.kubeflow.placement import check_placement, pipeline_root

DATAFLOW = {"beam": {"args": ["--runner=DataflowRunner", "--sdk_container_image=i"]}}


def config(output="/data/out", posts="/data/posts.csv", models=("embeddings",), **kubeflow):
    values = {"output": output, "data": {"posts": [posts]}, "kubeflow": kubeflow}
    return load_config(values | ({"models": list(models)} if models else {}))


@pytest.fixture
def warnings_for(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("clozeflow"), "propagate", True)

    def check(config):
        caplog.clear()
        check_placement(config)
        return " ".join(caplog.messages)

    return check


def test_the_root_is_a_bucket_or_the_clusters_own():
    assert pipeline_root(config()) == ""
    assert pipeline_root(config("gs://b/out")) == "gs://b/out/tfx/artifacts"
    assert pipeline_root(config("gs://b/out", pipeline_root="s3://c")) == "s3://c"


def test_a_volume_or_a_bucket_needs_no_warning(warnings_for):
    assert warnings_for(config(volume_claim="text")) == ""
    assert warnings_for(config("gs://b/out", "gs://b/posts.csv")) == ""


def test_paths_that_pods_do_not_share_are_named(warnings_for):
    assert "will not share /data/out, /data/posts.csv." in warnings_for(config())
    beside = config(posts="/database/posts.csv", volume_claim="text")
    assert "will not share /database/posts.csv." in warnings_for(beside)


@pytest.mark.parametrize(
    ("keys", "unseen"),
    [
        ({"encoder": {"model": "/home/encoder"}}, "/home/encoder"),
        ({"encoder": {"model": "/data/encoder"}}, None),
        ({"encoder": {"model": "a/name-on-the-hub"}}, None),
        ({"data": {"posts": [{"path": "/data/a.csv", "tags_path": "/b.csv"}]}}, "/b.csv"),
    ],
)
def test_an_encoders_folder_and_any_other_path_must_be_shared(warnings_for, keys, unseen):
    values = config(volume_claim="text").model_dump(exclude_unset=True) | keys
    warned = warnings_for(load_config(values))
    assert f"will not share {unseen}." in warned if unseen else not warned


def test_data_that_is_not_here_needs_the_models_named(tmp_path):
    with pytest.raises(InputError, match=r'(?s)gone\.csv: no such file.*models = \["embeddings"'):
        check_placement(config(posts=str(tmp_path / "gone.csv"), models=None))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"device": "gpu"}, r"Set gpu = 1 under \[kubeflow.embeddings\]"),
        ({"device": "cpu", "kubeflow": {"embeddings": {"gpu": 1}}}, "would be idle"),
        ({"beam": {"args": ["--s3_secret_access_key=a"]}}, "kubeflow.secrets"),
        ({"publish": "/www", "kubeflow": {"volume_claim": "a"}}, "/www: .* pod's own disk"),
        ({"kubeflow": {"env": {"HF_TOKEN": "a"}}}, "would show HF_TOKEN"),
        ({"kubeflow": {"env": {"A=B": "a"}}}, "cannot be the name"),
        ({"kubeflow": {"secrets": {"HF_TOKEN": "hf_aB"}}}, "HF_TOKEN must name a Secret"),
        ({"kubeflow": {"pipeline_root": "/data/root"}}, "/data/root: .* only a bucket"),
        (DATAFLOW, "workers cannot see"),
        (DATAFLOW | {"output": "gs://b/out"}, "posts.csv: Dataflow's workers mount no volume"),
    ],
)
def test_what_cannot_work_in_pods_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        check_placement(load_config(config().model_dump(exclude_unset=True) | keys))

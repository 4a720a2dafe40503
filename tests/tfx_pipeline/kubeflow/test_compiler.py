import json

import pytest
import yaml
from google.protobuf import json_format
from kfp import dsl, kubernetes
from kfp.pipeline_spec import pipeline_spec_pb2

from clozeflow.commands.compile import compile as compile_command
from corpora.errors import InputError
from tfx_pipeline.config_file import load_config
from tfx_pipeline.kubeflow.compiler import compile_pipeline
from tfx_pipeline.pipeline import create_pipeline

ON_A_CLUSTER = {
    "name": "My_Wiki",
    "output": "/mnt/text/out",
    "models": ["embeddings", "qa"],
    "data": {"posts": ["/mnt/text/only-the-cluster-has-this.csv"]},
    "beam": {"args": ["--runner=FlinkRunner", "--parallelism=8", "--s3_secret_access_key=hush"]},
    "kubeflow": {
        "image": "example.com/clozeflow:7",
        "pipeline_root": "gs://bucket/root",
        "volume_claim": "text",
        "mount_path": "/mnt/text",
        "env": {"AWS_ENDPOINT_URL": "http://storage:8333"},
        "secrets": {"AWS_SECRET_ACCESS_KEY": "bucket", "HF_TOKEN": "hub/token"},
        "secret_files": {"GOOGLE_APPLICATION_CREDENTIALS": "google/key.json"},
        "embeddings": {"cpu": 16},
        "qa": {"cpu": 0.5, "memory_gb": 24, "gpu": 2},
    },
}


def compiled(config, path):
    compile_pipeline(load_config(config), path)
    return list(yaml.safe_load_all(path.read_text()))


@pytest.fixture(scope="module")
def documents(tmp_path_factory):
    return compiled(ON_A_CLUSTER, tmp_path_factory.mktemp("compiled") / "new/pipeline.yaml")


def containers(spec):
    executors = spec["deploymentSpec"]["executors"]
    return {
        name: executors[component["executorLabel"]]["container"]
        for name, component in spec["components"].items()
    }


def test_kfps_protos_accept_it(documents):
    spec = json_format.ParseDict(documents[0], pipeline_spec_pb2.PipelineSpec())
    deployment = pipeline_spec_pb2.PipelineDeploymentConfig()
    json_format.ParseDict(documents[0]["deploymentSpec"], deployment)
    json_format.ParseDict(documents[1], pipeline_spec_pb2.PlatformSpec())
    assert spec.pipeline_info.name == "my-wiki"
    assert spec.default_pipeline_root == "gs://bucket/root"
    assert {each.container.image for each in deployment.executors.values()} == {
        "example.com/clozeflow:7"
    }


def test_a_config_for_run_is_enough_and_gives_the_same_graph(tiny_project, tmp_path):
    (spec,) = compiled(tiny_project, tmp_path / "pipeline.yaml")
    graph = {
        task["taskInfo"]["name"]: set(task.get("dependentTasks", [])) - {"Fingerprints"}
        for task in spec["root"]["dag"]["tasks"].values()
    }
    nodes = create_pipeline(load_config(tiny_project)).components
    local = {node.id: {upstream.id for upstream in node.upstream_nodes} for node in nodes}
    assert graph == local | {"Fingerprints": set()}
    assert "defaultPipelineRoot" not in spec


def test_only_the_trainers_ask_for_resources(documents):
    asked = {
        name: container["resources"]
        for name, container in containers(documents[0]).items()
        if "resources" in container
    }
    assert asked.keys() == {"EmbeddingsTrainer", "QATrainer"}
    vectors, qa = asked["EmbeddingsTrainer"], asked["QATrainer"]
    assert vectors == {
        "cpuRequest": 16,
        "cpuLimit": 16,
        "resourceCpuRequest": "16",
        "resourceCpuLimit": "16",
    }
    assert (qa["resourceCpuLimit"], qa["resourceMemoryLimit"]) == ("0.5", "24G")
    gpu = qa["accelerator"]
    assert (gpu["resourceType"], gpu["resourceCount"]) == ("nvidia.com/gpu", "2")


def test_a_trainer_that_was_given_a_gpu_must_see_it(documents):
    given = containers(documents[0])
    assert [name for name in given if "--device=gpu" in given[name]["args"]] == ["QATrainer"]


def test_a_secret_is_not_recorded_with_the_versions(documents):
    recorded = str(documents[0]["root"]["dag"]["tasks"]["QAPusher"]["inputs"])
    assert "s3_secret_access_key" in recorded and "hush" not in recorded


def test_compiling_writes_nothing_but_the_file(tmp_path):
    compiled(ON_A_CLUSTER | {"output": str(tmp_path / "out")}, tmp_path / "pipeline.yaml")
    assert [path.name for path in tmp_path.iterdir()] == ["pipeline.yaml"]


def test_beams_arguments_reach_its_steps(documents):
    for name in ("ExampleGen", "StatisticsGen", "Transform", "QAEvaluator"):
        assert {"--runner=FlinkRunner", "--parallelism=8"} <= {
            *containers(documents[0])[name]["args"]
        }


def test_every_pod_gets_the_volume_and_the_secrets_as_kfp_kubernetes_writes_them(documents):
    @dsl.container_component
    def step():
        return dsl.ContainerSpec(image="any")

    @dsl.pipeline
    def theirs():
        task = kubernetes.mount_pvc(step(), "text", "/mnt/text")
        key = "AWS_SECRET_ACCESS_KEY"
        kubernetes.use_secret_as_env(task, "bucket", {key: key})
        kubernetes.use_secret_as_env(task, "hub", {"token": "HF_TOKEN"})
        kubernetes.use_secret_as_volume(task, "google", "/var/run/clozeflow/google")

    def pods(document):
        return document["platforms"]["kubernetes"]["deploymentSpec"]["executors"]

    [pod] = pods(json_format.MessageToDict(theirs.platform_spec)).values()
    assert pods(documents[1]) == dict.fromkeys(documents[0]["deploymentSpec"]["executors"], pod)


def test_every_container_gets_the_variables(documents):
    for container in containers(documents[0]).values():
        assert {each["name"]: each["value"] for each in container["env"]} == {
            "AWS_ENDPOINT_URL": "http://storage:8333",
            "GOOGLE_APPLICATION_CREDENTIALS": "/var/run/clozeflow/google/key.json",
        }


def test_what_looks_outside_the_pipeline_is_never_cached(documents):
    tasks = documents[0]["root"]["dag"]["tasks"]
    uncached = {name for name, task in tasks.items() if not task["cachingOptions"]["enableCache"]}
    assert uncached == {"Fingerprints", "ServedEmbeddings", "ServedQA"}
    assert tasks["ExampleGen"]["inputs"]["parameters"]["data_fingerprint"] == {
        "taskOutputParameter": {
            "producerTask": "Fingerprints",
            "outputParameterKey": "data_fingerprint",
        }
    }


def test_word_vectors_alone(tmp_path):
    spec, _ = compiled(ON_A_CLUSTER | {"models": ["embeddings"]}, tmp_path / "pipeline.yaml")
    assert "EmbeddingsPusher" in spec["components"]
    assert not [name for name in spec["components"] if "QA" in name]


def test_the_same_config_gives_the_same_file(documents, tmp_path):
    again = compiled(ON_A_CLUSTER, tmp_path / "pipeline.yaml")
    assert json.dumps(again) == json.dumps(documents)


def test_the_command_keeps_a_file_that_was_edited(tiny_project, tmp_path):
    file = tmp_path / "new/pipeline.yaml"
    compile_command(tiny_project, file)
    file.write_text(edited := file.read_text() + "# Mine.\n")
    with pytest.raises(InputError, match="has been edited"):
        compile_command(tiny_project, file)
    assert file.read_text() == edited and "QATrainer" in edited


def test_the_command_refuses_bad_input_and_writes_nothing(command, tiny_project, tmp_path):
    wrong_kind = command("compile", tiny_project, "-o", tmp_path / "pipeline.json")
    assert (wrong_kind.returncode, "YAML" in wrong_kind.stderr) == (2, True)
    typo = command(
        "compile", tiny_project, "-o", tmp_path / "p.yaml", "--set", "kubeflow.qa.gpus=1"
    )
    assert (typo.returncode, "Did you mean `kubeflow.qa.gpu`?" in typo.stderr) == (2, True)
    assert not list(tmp_path.iterdir())

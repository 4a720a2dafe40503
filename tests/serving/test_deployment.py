import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import tensorflow as tf
import yaml
from google.protobuf import descriptor_pb2, message_factory, text_format, wrappers_pb2
from tensorflow_serving.apis import prediction_log_pb2
from tensorflow_serving.config import model_server_config_pb2

from clozeflow.commands.serve import serve
from components.task import tasks
from serving import deployment, limits, tf_serving
from serving.runtime import WARMUP

DEPLOY = Path(deployment.__file__).with_name("deploy")
CLOZEFLOW = Path(sys.executable).with_name("clozeflow")


def unshipped_protos():
    """`tensorflow-serving-api` leaves out session_bundle_config.proto and monitoring_config.proto.

    These are their messages' fields, by name and type.
    """
    wrappers = descriptor_pb2.FileDescriptorProto.FromString(wrappers_pb2.DESCRIPTOR.serialized_pb)
    file = descriptor_pb2.FileDescriptorProto(name="config.proto", dependency=[wrappers.name])
    batching = file.message_type.add(name="BatchingParameters")
    names = ("max_batch_size", "batch_timeout_micros", "max_enqueued_batches", "num_batch_threads")
    for number, name in enumerate(names, 1):
        batching.field.add(name=name, number=number, type_name=".google.protobuf.Int64Value")
    prometheus = file.message_type.add(name="PrometheusConfig")
    prometheus.field.add(name="enable", number=1, type="TYPE_BOOL")
    prometheus.field.add(name="path", number=2, type="TYPE_STRING")
    monitoring = file.message_type.add(name="MonitoringConfig")
    monitoring.field.add(name="prometheus_config", number=1, type_name=".PrometheusConfig")
    return message_factory.GetMessages([wrappers, file])


def base_paths(text):
    config = text_format.Parse(text, model_server_config_pb2.ModelServerConfig())
    return {model.name: model.base_path for model in config.model_config_list.config}


def test_the_configs_parse_and_hold_absolute_paths(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    deployment.write_configs('a "café"', ["qa", "embeddings"])
    folder = tmp_path / 'a "café"/serving'
    assert base_paths((folder / "models.config").read_text()) == {
        kind: str(folder / kind) for kind in ("qa", "embeddings")
    }
    protos = unshipped_protos()
    batching, monitoring = protos["BatchingParameters"](), protos["MonitoringConfig"]()
    text_format.Parse((folder / "batching.config").read_text(), batching)
    text_format.Parse((folder / "monitoring.config").read_text(), monitoring)
    assert batching.max_batch_size.value == limits.MAX_BATCH_ROWS

    pod = yaml.safe_load((DEPLOY / "kubernetes/cpu/deployment.yaml").read_text())["spec"][
        "template"
    ]
    assert monitoring.prometheus_config.enable
    assert pod["metadata"]["annotations"]["prometheus.io/path"] == monitoring.prometheus_config.path


def test_a_model_carries_warm_up_requests(tiny_output):
    records = tf.data.TFRecordDataset(str(tiny_output / "serving/embeddings/1" / WARMUP))
    logs = [prediction_log_pb2.PredictionLog.FromString(record.numpy()) for record in records]
    specs = [log.predict_log.request.model_spec for log in logs]
    assert {spec.signature_name for spec in specs} >= {"serving_default", "embed", "neighbors"}


def test_compose_and_kubernetes_start_the_server_as_serve_does():
    compose = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]["serving"]
    manifest = yaml.safe_load((DEPLOY / "kubernetes/cpu/deployment.yaml").read_text())
    [container] = manifest["spec"]["template"]["spec"]["containers"]
    for given, output in ((compose["command"], "${OUTPUT}"), (container["args"], "/output")):
        assert set(tf_serving.flags(Path(output, "serving"), 8500, 8501)) <= set(given)
    assert compose["image"] == container["image"] == "tensorflow/serving:2.20.0"


def test_the_deployment_files_name_no_task_so_they_serve_whichever_were_trained():
    files = list(DEPLOY.rglob("*.yaml"))
    assert len(files) > 4
    for file in files:
        assert not re.findall(rf"\b(?:{'|'.join(tasks())})\b", file.read_text()), file


def test_compose_offers_its_ports_to_this_machine_alone():
    for file in DEPLOY.glob("compose*.yaml"):
        for service in yaml.safe_load(file.read_text())["services"].values():
            assert "network_mode" not in service
            assert all(port.startswith("127.0.0.1:") for port in service.get("ports", []))


def test_only_pods_with_a_label_reach_the_server():
    folder = DEPLOY / "kubernetes/cpu"
    names = yaml.safe_load((folder / "kustomization.yaml").read_text())["resources"]
    objects = [yaml.safe_load((folder / name).read_text()) for name in names]
    specs = {each["kind"]: each["spec"] for each in objects}
    policy, pod = specs["NetworkPolicy"], specs["Deployment"]["template"]
    assert policy["podSelector"]["matchLabels"] == pod["metadata"]["labels"]
    [rule], [container] = policy["ingress"], pod["spec"]["containers"]
    assert rule["from"]
    for peer in rule["from"]:
        assert peer["podSelector"] == {"matchLabels": {"clozeflow-client": "true"}}
    assert [p["port"] for p in rule["ports"]] == [p["containerPort"] for p in container["ports"]]


@pytest.mark.parametrize("flags", [[], ["--host=localhost"]])
def test_one_address_gets_the_embedded_server(tiny_output, invoke, monkeypatch, flags):
    started = []
    monkeypatch.setattr(shutil, "which", lambda name: name)
    monkeypatch.setattr(tf_serving, "serve", lambda *_: started.append("every interface"))
    monkeypatch.setattr("serving.server.main.serve", lambda _, host, *rest: started.append(host))
    invoke(serve, tiny_output, *flags)
    assert started == ["localhost" if flags else "127.0.0.1"]


def test_updating_the_gpu_deployment_needs_no_spare_gpu():
    patch = yaml.safe_load((DEPLOY / "kubernetes/gpu/deployment.yaml").read_text())
    assert patch["spec"]["strategy"]["rollingUpdate"] == {"maxSurge": 0, "maxUnavailable": 1}


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("docker-compose"), reason="needs docker-compose on PATH")
def test_compose_accepts_the_files():
    files = ["-f", DEPLOY / "compose.yaml", "-f", DEPLOY / "compose.gpu.yaml"]
    merged = subprocess.check_output(
        ["docker-compose", *files, "--profile=monitoring", "config", "--format=json"],
        env={**os.environ, "OUTPUT": "/runs/a b"},
    )
    service = json.loads(merged)["services"]["serving"]
    assert service["image"] == "tensorflow/serving:2.20.0-gpu"
    assert service["volumes"][0]["source"] == service["volumes"][0]["target"] == "/runs/a b/serving"


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("kubectl"), reason="needs kubectl on PATH")
def test_the_gpu_overlay_keeps_the_probes_and_adds_a_gpu():
    built = subprocess.check_output(["kubectl", "kustomize", DEPLOY / "kubernetes/gpu"])
    objects = {item["kind"]: item for item in yaml.safe_load_all(built)}
    [container] = objects["Deployment"]["spec"]["template"]["spec"]["containers"]
    assert container["image"] == "tensorflow/serving:2.20.0-gpu"
    assert container["resources"]["limits"] == {"memory": "8Gi", "nvidia.com/gpu": 1}
    assert {"startupProbe", "readinessProbe", "livenessProbe"} <= set(container)


@pytest.mark.parametrize("model", ["", "serving/qa/1"])
def test_serve_starts_the_binary_on_path_and_passes_sigterm_on(tiny_output, tmp_path, model):
    mock = tmp_path / tf_serving.BINARY
    mock.write_text('#!/bin/sh\necho "$3"\nexec sleep 60\n')
    mock.chmod(0o755)
    with subprocess.Popen(
        [CLOZEFLOW, "serve", tiny_output / model, "--port=0", "--rest-port=0", "--host=0.0.0.0"],
        env={**os.environ, "PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"},
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            flag = min(process.stdout.readline() for _ in range(2)).strip()
            bases = base_paths(Path(flag.removeprefix("--model_config_file=")).read_text())
            assert list(bases) == (["qa"] if model else ["embeddings", "qa"])
            assert Path(bases["qa"], "1").samefile(tiny_output / "serving/qa/1")
        finally:
            process.terminate()
        assert process.wait(30) == 0

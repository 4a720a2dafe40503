"""What every pod is given: the volume, environment variables and secrets."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from tfx_pipeline.config import KubeflowSection

Json = dict[str, Any]
_SECRET_FILES = "/var/run/clozeflow"


def environment(cluster: KubeflowSection) -> list[Json]:
    """A container's `env`."""
    files = {
        variable: f"{_SECRET_FILES}/{secret}/{key}"
        for variable, secret, key in _secret_keys(cluster.secret_files)
    }
    return [{"name": name, "value": value} for name, value in (cluster.env | files).items()]


def platform_spec(cluster: KubeflowSection, executors: Iterable[str]) -> list[Json]:
    """The compiled file's second document, if it needs one, as kfp-kubernetes would write it.

    Older versions of Kubeflow read each name from one field, and newer ones from its `Parameter`.
    """
    claims = [cluster.volume_claim] if cluster.volume_claim else []
    mounted = sorted({secret for _, secret, _ in _secret_keys(cluster.secret_files)})
    wanted = {
        "pvcMount": [
            {"constant": claim, "pvcNameParameter": _named(claim), "mountPath": cluster.mount_path}
            for claim in claims
        ],
        "secretAsEnv": [
            _secret(secret) | {"keyToEnv": [{"secretKey": key, "envVar": variable}]}
            for variable, secret, key in _secret_keys(cluster.secrets)
        ],
        "secretAsVolume": [
            _secret(secret) | {"mountPath": f"{_SECRET_FILES}/{secret}"} for secret in mounted
        ],
    }
    if not (pod := {field: entries for field, entries in wanted.items() if entries}):
        return []
    deployment = {"executors": dict.fromkeys(executors, pod)}
    return [{"platforms": {"kubernetes": {"deploymentSpec": deployment}}}]


def _secret_keys(given: Mapping[str, str]) -> Iterator[tuple[str, str, str]]:
    """Each variable, with its Secret and the key there."""
    for variable, place in given.items():
        secret, _, key = place.partition("/")
        yield variable, secret, key or variable


def _secret(name: str) -> Json:
    return {"secretName": name, "secretNameParameter": _named(name), "optional": False}


def _named(name: str) -> Json:
    return {"runtimeValue": {"constant": name}}

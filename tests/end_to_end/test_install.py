"""Installs outside the checkout, by the commands in docs/install.md."""

import importlib.metadata
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import urllib.request
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
PACKAGES = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
BUILD, WITH_PIP, FROM_WHEEL, FROM_GIT = re.findall(
    r"```sh\n(.*?)```", (ROOT / "docs/install.md").read_text(), re.DOTALL
)
DOCKERFILE = (ROOT / "Dockerfile").read_text().replace("\\\n", "")
IN_THE_IMAGE = re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE)


def test_the_gpu_extra_is_tensorflows_own():
    theirs = [line for line in importlib.metadata.requires("tensorflow") if "and-cuda" in line]
    ours = PROJECT["project"]["optional-dependencies"]["gpu"]
    assert {Requirement(line.partition(";")[0]) for line in theirs} == set(map(Requirement, ours))


def test_no_pinned_package_needs_a_compiler():
    """A package that was compiled here is tagged `linux_…`, which no published wheel may be."""
    pins = re.findall(r"^(\S+)==", (ROOT / "requirements/pipeline.txt").read_text(), re.MULTILINE)
    wheels = {name: importlib.metadata.distribution(name).read_text("WHEEL") for name in pins}
    assert "pyfarmhash" in wheels
    assert [name for name, wheel in wheels.items() if re.search("Tag: .*-linux_", wheel)] == []


def test_the_dockerfile_matches_the_project():
    for line in re.findall(r"^COPY ([^-.]\S+) ", DOCKERFILE, re.MULTILINE):
        assert (ROOT / line).exists()
        assert line.split("/")[0] in IN_THE_IMAGE
    # Beam refuses a worker of another version.
    (tag,) = re.findall(r"beam_python3.11_sdk:(\S+)", DOCKERFILE)
    assert f"apache-beam=={tag}\n" in (ROOT / "requirements/pipeline.txt").read_text()


class Elsewhere:
    """A shell in a new virtual environment, with `uv` and nothing else from the checkout's."""

    def __init__(self, folder, **variables):
        self.folder = folder
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "env"], check=True)
        (folder / "env/bin/uv").symlink_to(shutil.which("uv", path=sysconfig.get_path("scripts")))
        self.env = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"} | {
            "VIRTUAL_ENV": str(folder / "env"),
            "PATH": f"{folder}/env/bin:{os.defpath}",
            **{key: str(value) for key, value in variables.items()},
        }

    def run(self, script, status=0, cwd=None):
        # Compiling every module of TFX takes minutes, and only makes the first start faster.
        script = script.replace(" --compile-bytecode", "")
        done = subprocess.run(
            ["bash", "-ec", script], cwd=cwd or self.folder, env=self.env, **_CAPTURE
        )
        assert done.returncode == status, done.stderr[-4000:]
        return done.stdout + done.stderr


_CAPTURE = {"capture_output": True, "text": True, "timeout": 1200}


@pytest.fixture(scope="module")
def places(tmp_path_factory):
    """A repository of just what the image is built from, and a wheel built in it."""
    repo, dist = tmp_path_factory.mktemp("repo"), tmp_path_factory.mktemp("dist")
    for name in IN_THE_IMAGE:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, repo / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(ROOT / name, repo)
    shell = Elsewhere(tmp_path_factory.mktemp("builder"), DIST=dist)
    identity = "-c user.name=Test -c user.email=test@example.com"
    shell.run(f"git init -q; git add .; git {identity} commit -qm Test\n{BUILD}", cwd=repo)
    return {"REPO": repo, "DIST": dist}


@pytest.mark.slow
def test_the_wheel_has_every_file_of_the_packages(places):
    (wheel,) = places["DIST"].glob("*.whl")
    shipped = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    files = [file for package in PACKAGES for file in (places["REPO"] / package).rglob("*")]
    names = {str(file.relative_to(places["REPO"])) for file in files if file.is_file()}
    assert shipped == names - {f"{package}/BUILD" for package in PACKAGES}
    assert {"tfx_pipeline/overrides.txt", "components/report/templates/report.html"} <= shipped


@pytest.mark.slow
def test_the_base_install_serves_and_says_how_to_add_tfx(places, finished_run, tmp_path):
    shell = Elsewhere(tmp_path, **places)
    # uv without overrides resolves as pip does, and links from its cache instead of unpacking.
    shell.run(WITH_PIP.replace("python -m pip", "uv pip") + "uv pip install pip")
    assert not re.search(r"^(tfx|apache-beam) ", shell.run("uv pip list"), re.MULTILINE)
    shell.run("python -m pip check")

    serve = ["clozeflow", "serve", finished_run.output, "--port=0", "--rest-port=0"]
    with subprocess.Popen(
        serve, cwd=tmp_path, env=shell.env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as server:
        try:
            found = (re.search(rb"http://127\.0\.0\.1:\d+", line) for line in server.stdout)
            address = next(filter(None, found))[0].decode()
            row = {"question": "_blank_ builds the whole project .", "context": "scala"}
            body = json.dumps({"instances": [row]}).encode()
            with urllib.request.urlopen(f"{address}/v1/models/qa:predict", body) as answer:
                assert json.load(answer)["predictions"][0]["answers"][0] == "sbt"
        finally:
            server.terminate()

    advice = shell.run("clozeflow demo", status=1).splitlines()[-1]
    assert "clozeflow[pipeline] @ file://" in advice
    (tmp_path / "env/bin/uv").unlink()
    shell.run(advice)
    shell.run(f"clozeflow compile {shlex.quote(str(finished_run.config))}")
    assert "QATrainer" in (tmp_path / "pipeline.yaml").read_text()


@pytest.mark.slow
def test_the_wheel_runs_the_demo(places, tmp_path):
    shell = Elsewhere(tmp_path, **places)
    shell.run(FROM_WHEEL + "clozeflow demo --output demo")
    assert list(tmp_path.glob("demo/**/serving/qa/1/saved_model.pb"))
    assert list(tmp_path.glob("demo/**/report.html"))


@pytest.mark.slow
def test_a_git_url_installs_the_same_as_the_wheel(places, tmp_path):
    """The same files and versions, so the demo need not run again."""
    listings = []
    for name, script in (("wheel", FROM_WHEEL), ("git", FROM_GIT)):
        shell = Elsewhere(tmp_path / name, **places)
        shell.run(script)
        site = tmp_path / name / "env/lib/python3.11/site-packages"
        files = [file for package in PACKAGES for file in (site / package).rglob("*")]
        contents = {file.relative_to(site): file.read_bytes() for file in files if file.is_file()}
        listings.append((contents, sorted(path.name for path in site.glob("*.dist-info"))))
        assert "compile" in shell.run("clozeflow --help")
    assert listings[0] == listings[1]
    assert "tfx-1.21" in str(listings[1][1])


@pytest.mark.slow
@pytest.mark.parametrize("extras", ["pipeline", "pipeline,gpu"])
def test_the_images_dependencies_resolve(places, tmp_path, extras):
    (install,) = re.findall(r"&& (uv pip install .*)", DOCKERFILE)
    plan = Elsewhere(tmp_path, EXTRAS=extras).run(f"{install} --dry-run", cwd=places["REPO"])
    assert "+ tfx==" in plan
    assert ("+ nvidia-cudnn-cu12==" in plan) == ("gpu" in extras)

"""Runs the examples of the pages on serving and Python. In the context `java`, `maven` wins."""

import base64
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


def examples(language, page="serving.md"):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)


def aimed_at(server, example):
    rest = server.url.removeprefix("http://")
    return example.replace("localhost:8500", server.address).replace("localhost:8501", rest)


def shell_case(example):
    program = example.split()[0]
    missing = pytest.mark.skipif(not shutil.which(program, path=PATH), reason=f"needs {program}")
    marks = [missing, pytest.mark.slow] if program == "grpcurl" else [missing]
    return pytest.param(example, id=program, marks=marks)


@pytest.mark.parametrize("example", [shell_case(example) for example in examples("sh")])
def test_shell_example(embedded, example):
    printed = subprocess.check_output(
        ["sh", "-c", aimed_at(embedded, example)], env={**os.environ, "PATH": PATH}
    )
    best, second = b"maven", b"sbt"
    if example.startswith("grpcurl"):
        best, second = base64.b64encode(best), base64.b64encode(second)
    assert printed.index(best) < printed.index(second)


def test_the_stub_example(server, capsys):
    [example] = examples("python")
    exec(aimed_at(server, example), {})
    assert "maven" in capsys.readouterr().out.split()[0]


def test_the_python_pages_examples(server, tiny_output, capsys):
    """The notebook's test has those that train."""
    found = {}
    for example in examples("python", "python.md"):
        if "clozeflow.run(" not in example and "keras" not in example:
            exec(aimed_at(server, example).replace("runs/wiki", str(tiny_output)), found)
    assert "Tools</b>  https://wiki.example/sbt" in capsys.readouterr().out
    assert found["replies"]["answered"].tolist() == [True, False]
    assert found["wrong"]["question"].tolist() == ["Which tool builds our Java code?"]

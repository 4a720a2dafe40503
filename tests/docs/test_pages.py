"""The manual against the product. Serving, installing and Kubeflow test their own pages."""

import importlib.util
import os
import re
import tomllib
from pathlib import Path

import pytest
import typer

from clozeflow.cli import app
from clozeflow.reference import reference
from tfx_pipeline.config_file import load_config

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def blocks(page, language=r"\w+"):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    prose = re.sub(r"(?ms)^```.*?^```", "", page.read_text())
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", prose):
        path, _, anchor = target.partition("#")
        yield (Path(os.path.normpath(page.parent / path)) if path else page), anchor


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_every_page_is_listed():
    indexes = ROOT / "README.md", ROOT / "docs/benchmarks/README.md"
    assert set(PAGES[1:]) <= {target for index in indexes for target, _ in links(index)}


def test_the_reference_is_current():
    page = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    assert page == reference(), "regenerate it as its first lines say"


@each_page
def test_configs_are_valid(page):
    for block in blocks(page, "toml"):
        keys = {"output": "out", "data": {"posts": ["posts.jsonl"]}} | tomllib.loads(block)
        assert load_config(keys).output.endswith(keys["output"])


@each_page
def test_commands_and_their_flags_exist(page):
    text = page.read_text()
    for name in re.findall(r"python -m (benchmarks\.[\w.]+)", text):
        assert importlib.util.find_spec(name)
    for line in re.findall(r"(?:^|^\$ |`)clozeflow ([a-z][^`\n]*)", "".join(blocks(page)), re.M):
        command, words = typer.main.get_command(app), line.split()
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        if command.name != "tfx":  # Its flags are TFX's.
            flags = {flag for parameter in command.params for flag in parameter.opts}
            assert {word for word in words if re.fullmatch(r"--?[a-z-]+", word)} <= flags, line


KERAS = list(
    zip(*(blocks(ROOT / "docs/keras.md", kind) for kind in ("python", "text")), strict=True)
)


@pytest.mark.parametrize(("code", "printed"), KERAS, ids=range(len(KERAS)))
def test_keras_examples_print_what_the_page_says(code, printed, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(code, {})
    assert capsys.readouterr().out == printed

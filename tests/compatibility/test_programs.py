"""Programs that follow the last release's manual keep working."""

import re
from pathlib import Path

import pytest

from tests.compatibility import observe
from tests.compatibility.conftest import FORMATS, fixtures, recorded

EXAMPLES = re.findall(
    r"^```python\n(.*?)^```\n\n```text\n(.*?)^```",
    (fixtures(FORMATS[-1]) / "keras_examples.txt").read_text(),
    re.DOTALL | re.MULTILINE,
)
DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize(("code", "printed"), EXAMPLES, ids=range(4))
def test_the_keras_examples_print_the_same(code, printed, capsys, tmp_path, monkeypatch):
    if f"{code}```\n\n```text\n{printed}" in (DOCS / "keras.md").read_text():
        pytest.skip("The manual still shows it, so the manual's tests run it.")
    monkeypatch.chdir(tmp_path)
    exec(code, {})
    assert capsys.readouterr().out == printed


@pytest.mark.parametrize("task", ["qa", "embeddings"])
def test_new_models_keep_every_signature(finished_run, task):
    now = observe.signatures(finished_run.output / "serving" / task / "1")
    then = recorded(FORMATS[-1], "signatures")[task]
    for name in then.keys() - {"evaluation"}:  # The gate's own, which the manual never showed.
        assert now[name]["inputs"] == then[name]["inputs"], name
        assert then[name]["outputs"].items() <= now[name]["outputs"].items(), name


@pytest.mark.parametrize("task", ["qa", "embeddings"])
def test_the_manual_shows_todays_signatures(finished_run, task):
    real = observe.signatures(finished_run.output / "serving" / task / "1")
    row = rf"(?m)^\| `{task}` \| `(\w+)` \| (.*) \| (.*) \|$"
    rows, named = re.findall(row, (DOCS / "serving.md").read_text()), {"problem", "warning"}
    assert {name for name, *_ in rows} == real.keys() - {"exam"}  # The gate's own.
    for name, *cells in rows:
        inputs, outputs = (set(re.findall(r"`(\w+)`", cell)) for cell in cells)
        named |= outputs  # A row may say "the same" as one above it.
        assert inputs == real[name]["inputs"].keys(), name
        assert outputs <= real[name]["outputs"].keys() <= named, name

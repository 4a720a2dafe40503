"""Types the commands of the guide in order, on a small wiki. The README's are among them."""

import itertools
import json
import os
import random
import re
import shlex
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
GUIDE = (ROOT / "docs/guide.md").read_text(encoding="utf-8")
# One process runs the commands, to import TFX once.
SHELL = """
import json, sys
from clozeflow.cli import app
for line in sys.stdin:
    print("\\nstatus", app(json.loads(line), standalone_mode=False) or 0, flush=True)
"""
PAGES = {
    "hr/time.md": "# Timesheets\n\nEveryone logs their hours in [[Unanet]] before noon.",
    "hr/leave.md": "# Absence\n\nTell your lead about sick leave on the first morning.",
    "ops/vault.md": "# Vault\n\nTo rotate the signing keys, run:\n\n```\nvault rotate --all\n```",
    "ops/rota.md": "# Rota\n\nSick leave passes the pager on to the next person.",
}
SENTENCES = {
    "hr": ["Everyone logs their hours in [[Unanet]].", "Managers approve travel in [[Concur]]."],
    "ops": ["We deploy each image with [[Argo]].", "If a deploy fails, [[Grafana]] pages us."],
}


def commands(page):
    lines = "".join(re.findall(r"(?ms)^```sh\n(.*?)^```", page)).splitlines()
    return [shlex.split(line, comments=True) for line in lines]


def test_the_readmes_commands_are_the_guides_and_the_makefiles():
    demo, test, activate, *own = commands((ROOT / "README.md").read_text(encoding="utf-8"))
    assert all(any(words == line[: len(words)] for line in commands(GUIDE)) for words in own)
    assert activate == ["source", ".venv/bin/activate"]
    # test_install.py runs the demo.
    for words, recipe in ((demo, ".venv/bin/clozeflow demo\n"), (test, ".venv/bin/pytest ")):
        assert recipe in subprocess.check_output([*words, "--dry-run"], cwd=ROOT, text=True)


def write_wiki(folder):
    chance, pages = random.Random(0), dict(PAGES)
    for number, team in zip(range(120), itertools.cycle(SENTENCES)):
        sentences = " ".join(chance.choices(SENTENCES[team], k=3))
        pages[f"{team}/{number}.md"] = f"# Week {number}\n\nNotes of week {number}. {sentences}"
    for name, text in pages.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"---\ntags: [{name.split('/')[0]}]\n---\n{text}\n")


def type_in(shell, words):
    print(json.dumps(words), file=shell.stdin, flush=True)
    printed = ""
    while (line := shell.stdout.readline()) and not line.startswith("status "):
        printed += line
    assert line == "status 0\n", printed
    return printed


def ask_server(words, folder):
    serve = [sys.executable, "-m", "clozeflow", *words, "--port=0", "--rest-port=0"]
    with subprocess.Popen(
        serve, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as server:
        try:
            found = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in server.stdout)
            address = f"{next(filter(None, found))[0]}/v1/models/qa:predict"
            row = {"question": "How do I rotate the signing keys?", "context": ""}
            with urllib.request.urlopen(address, json.dumps({"instances": [row]}).encode()) as got:
                return json.load(got)["predictions"][0]["excerpt"]
        finally:
            server.terminate()


@pytest.mark.slow
def test_the_guide_leads_from_an_export_to_a_weekly_update(tmp_path):
    write_wiki(tmp_path / "wiki")
    (tmp_path / "questions.jsonl").write_text(re.search(r"(?s)```json\n(.*?)```", GUIDE)[1])
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "hub")}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    printed = {}
    with subprocess.Popen(
        [sys.executable, "-c", SHELL], cwd=tmp_path, env=offline, text=True, **pipes
    ) as shell:
        for program, name, *rest in commands(GUIDE):
            assert program == "clozeflow"
            if name == "run" and name in printed:
                (tmp_path / "wiki/ops/rota.md").unlink()
                config = tmp_path / "clozeflow.toml"
                judged = config.read_text().replace("# eval = []", 'eval = ["questions.jsonl"]')
                config.write_text(judged)
            words = [name, *rest]
            said = ask_server(words, tmp_path) if name == "serve" else type_in(shell, words)
            printed.setdefault(name, []).append(said)

    assert "vault rotate --all" in printed["ask"][0] and "vault rotate --all" in printed["serve"][0]
    assert re.search(r"(?m)^(\S+) +[01]\.\d{3}$", printed["ask"][1])[1] == "unanet"
    assert "hr/leave.md" in printed["search"][0] and "ops/rota.md" not in printed["search"][0]
    assert "Chosen: ops" in printed["tag"][0]
    assert "signing keys" in (tmp_path / "asked.jsonl").read_text()
    assert len((tmp_path / "marked.jsonl").read_text().splitlines()) == 2
    assert "\nunanet\t" in (tmp_path / "entities.tsv").read_text()
    assert "; keyword search gets " in (tmp_path / "runs/wiki/report.html").read_text()
    assert "qa: version 1 -> 2" in printed["diff"][0]
    assert "brings back 1 post" in printed["rollback"][0]

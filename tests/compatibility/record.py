"""Made the fixtures of each format, with the code of its release. They are never made again.

    mkdir /tmp/released && git archive 8d9ac7d | tar -x -C /tmp/released
    PYTHONPATH=/tmp/released python tests/compatibility/record.py 2

Format 1 is commit 174b8a2's. A later format gets a folder of its own, made in the same way.
"""

import json
import os
import re
import runpy
import shutil
import sys
import tarfile
from pathlib import Path

import observe

import clozeflow

FORMAT = int(sys.argv[1])
RELEASED = Path(clozeflow.__file__).parents[1]
FIXTURES = Path(__file__).resolve().with_name(f"format_{FORMAT}")
HOME = Path(f"/tmp/format-{FORMAT}")  # An output folder holds absolute paths: this says nothing.
SMALL_QA = "\n[qa]\ndim = 16\nunits = 16\nlearning_rate = 0.02\n"
PAGES = {
    "sbt": "# sbt\n\nsbt is the build tool of the Scala team.\n\n## Caches\n\n"
    "The cache of [sbt](sbt.md) is wiped on Sundays. Ask [maven](maven.md) for the old jars.\n",
    "maven": "---\ntags: [java]\n---\n# maven\n\nmaven publishes the jars to the shelf.\n",
}
ASKED = ["When is the cache wiped?", "What publishes the jars?", "mocha reports each failing test"]


def write(name, value):
    """One line for each entry, so that the file can be read and searched."""
    lines = (f"{json.dumps(key)}: {json.dumps(entry)}" for key, entry in value.items())
    (FIXTURES / name).write_text("{\n" + ",\n".join(lines) + "\n}\n")


def run_format_1(config):
    """Leaves three QA versions: CASE, a memory network, and a rollback to the first."""
    clozeflow.run(config)
    clozeflow.run(config, ["qa.model=memory-text", "gate.tolerance=1"])
    observe.printed("rollback", HOME / "out")


def run_format_2(config):
    """Leaves a version of each task, with an encoder, and with pages to quote."""
    (HOME / "pages").mkdir()
    for name, text in PAGES.items():
        (HOME / f"pages/{name}.md").write_text(text)
    (HOME / "asked.txt").write_text("\n".join(ASKED) + "\n")
    words = re.findall("[a-z]+", " ".join([(HOME / "posts.jsonl").read_text(), *PAGES.values()]))
    runpy.run_path(RELEASED / "tests/tiny_encoder.py")["write_encoder"](HOME / "encoder", words)
    text = config.read_text().replace('"posts.jsonl"', '"posts.jsonl", "pages"')
    models = 'models = ["embeddings", "qa", "tags"]\n'
    config.write_text(f'{models}{text}quote = true\n\n[encoder]\nmodel = "encoder"\n')
    clozeflow.run(config)


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def main():
    config = runpy.run_path(RELEASED / "tests/conftest.py")["write_project"](HOME)
    config.write_text(config.read_text() + SMALL_QA)
    {1: run_format_1, 2: run_format_2}[FORMAT](config)
    # These name the machine and its installed packages.
    shutil.rmtree(HOME / "out/logs")
    (HOME / "out/run.log").unlink()
    os.chdir(HOME)
    served = HOME / "out/serving"
    answers = {name: observe.replies(served / name) for name in observe.QA_VERSIONS[FORMAT]}
    answers["embeddings/1"] = observe.word_answers(served / "embeddings/1")
    printed = {line: observe.printed_json(line) for line in observe.JSON_COMMANDS[FORMAT]}
    write("answers.json", answers | printed)
    first_versions = sorted(served.glob("*/1"))
    write("signatures.json", {v.parent.name: observe.signatures(v) for v in first_versions})
    page = (RELEASED / "docs/keras.md").read_text()
    examples = re.findall(r"^```(?:python|text)\n.*?^```\n", page, re.DOTALL | re.MULTILINE)
    (FIXTURES / "keras_examples.txt").write_text("\n".join(examples))
    with tarfile.open(FIXTURES / "project.tar.xz", "w:xz", preset=9) as archive:
        archive.add(HOME, ".", filter=anonymous)


if __name__ == "__main__":
    main()

import contextlib
import json
import os
import socket
import subprocess
import sys

import numpy as np
import pytest

from benchmarks.prepare import prepare

pytestmark = pytest.mark.slow


def test_two_worker_processes_count_what_one_does(tiny_project, tmp_path):
    project = tiny_project.parent
    lines = (project / "posts.jsonl").read_text().splitlines(keepends=True)
    for part in range(4):
        (tmp_path / f"posts-{part}.jsonl").write_text("".join(lines[part::4]))
    questions = {split: str(project / f"{split}.jsonl") for split in ("train", "eval")}
    data = {"posts": str(tmp_path / "posts-*.jsonl"), "entities": str(project / "entities.txt")}
    beam = ["--direct_running_mode=multi_processing", "--direct_num_workers=2"]
    config = {"data": data | {"questions": questions}}
    one = prepare(config, tmp_path / "one").corpus
    many = prepare(config | {"beam": {"args": beam}}, tmp_path / "out").corpus

    assert len(list(tmp_path.glob("out/tfx/artifacts/ExampleGen/examples/*/*/*"))) > 1
    assert (many.words, many.entities) == (one.words, one.entities)
    np.testing.assert_array_equal(many.word_counts, one.word_counts)
    np.testing.assert_equal(dict(many.arrays("counts")), dict(one.arrays("counts")))


def test_two_machines_train_together_from_one_command(new_project, tmp_path):
    config = new_project(tmp_path)
    config.write_text(config.read_text().replace('types = "types.tsv"\n', ""))
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        cluster = {"worker": [f"127.0.0.1:{server.getsockname()[1]}" for server in (a, b)]}
    with contextlib.ExitStack() as stack:
        workers = []
        for index in (0, 1):
            tf_config = {"cluster": cluster, "task": {"type": "worker", "index": index}}
            worker = subprocess.Popen(
                [sys.executable, "-m", "clozeflow", "run", config, "--set=device=cpu"],
                env=os.environ | {"TF_CONFIG": json.dumps(tf_config)},
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
            workers.append(stack.enter_context(worker))
            stack.callback(worker.kill)
        printed = []
        for worker in workers:
            printed.append(worker.communicate(timeout=1800)[0])
            assert worker.returncode == 0, printed[-1]
    assert "Training with the chief" in printed[1]
    result = json.loads((tmp_path / "out/metrics.json").read_text())["qa"]
    assert (result["verdict"], result["device"]) == ("pushed", "CPU (2 replicas)")
    assert result["score"] > 0.9

import shlex
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

# The small disk exists only in a mount namespace of this script's own.
SCRIPT = """
mount -t tmpfs -o size=1200k tmpfs out || exit 77
{run}; echo "first: $?, served: $(ls out/serving 2>/dev/null)."
mount -t tmpfs -o remount,size=200m tmpfs out
{run}; echo "second: $?, served: $(ls out/serving/embeddings)."
"""


def test_a_run_on_a_full_disk_says_so_and_resumes(tmp_path):
    text = "".join(f"the word{i % 300} follows word{i % 299} here\n" for i in range(3000))
    (tmp_path / "text.txt").write_text(text)
    (tmp_path / "c.toml").write_text('output = "out"\n[data]\nposts = ["text.txt"]\n')
    (tmp_path / "out").mkdir()
    script = SCRIPT.format(run=f"{shlex.quote(sys.executable)} -m clozeflow run c.toml")
    unshare = ["unshare", "--map-root-user", "--mount", "sh", "-c", script]
    done = subprocess.run(unshare, cwd=tmp_path, capture_output=True, text=True, timeout=900)
    if done.returncode:
        pytest.skip(f"cannot mount a small disk here: {done.stderr}")
    assert "first: 1, served: ." in done.stdout, done.stderr
    assert "the disk is full" in done.stderr
    assert "Traceback" not in done.stderr
    assert "second: 0, served: 1." in done.stdout, done.stderr
    assert "cached" in done.stderr

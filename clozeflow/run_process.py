"""`clozeflow.run`: a run in a process of its own.

TensorFlow, Beam and TFX change the process that they run in: its log handlers, environment, random
seeds, open files and GPU memory. None of that can be undone, so the caller's process is spared it.
"""

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from clozeflow import frames, packages
from clozeflow.extras import require_pipeline
from clozeflow.running import Result, StepError, load_local_config, run_here
from components.trainer import tf_cluster
from corpora.errors import InputError
from tfx_pipeline.config import Config
from tfx_pipeline.config_file import ConfigLike
from tfx_pipeline.layout import Layout

_SECONDS_TO_STOP = 20


def run(config: ConfigLike, overrides: Iterable[str] = (), *, verbose: bool = False) -> Result:
    """Trains, evaluates and pushes the models, showing progress on standard error.

    The work is done in a child process, so the calling one stays as it was.

    Args:
        config: A TOML file, or its content as a dict. In a dict, a pandas DataFrame may stand
            in place of any table's path.
        overrides: `KEY=VALUE` texts, such as `qa.model=bigru`.
        verbose: Show the libraries' output, which otherwise goes to `run.log`.

    Raises:
        InputError: For a bad config or bad data. What is served is then as it was.
    """
    overrides = list(overrides)
    layout = Layout(load_local_config(frames.as_files(config, "")[0], overrides).output)
    config, tables = frames.as_files(config, layout.frames)
    if tables and tf_cluster.is_chief():
        with layout.lock():
            frames.save(tables)
    checked = load_local_config(config, overrides)
    require_pipeline()
    return Result(checked.output, _run_in_child(checked, verbose))


def _run_in_child(config: Config, verbose: bool) -> dict[str, Any]:
    """Returns the run's metrics, or raises its error. Its progress goes to `sys.stderr`."""
    search_path = sorted(map(os.path.abspath, sys.path), key=packages.hides_ours)
    with tempfile.NamedTemporaryFile("r", encoding="utf-8") as outcome:
        request = [config.model_dump_json(exclude_unset=True), verbose, outcome.name]
        with subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=sys.stderr if _is_terminal() else subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(search_path), "PYTHONUTF8": "1"},
            encoding="utf-8",
            errors="replace",
            start_new_session=True,  # Ctrl-C reaches it once, from here.
        ) as child:
            assert child.stdin
            try:
                print(json.dumps(request), file=child.stdin, flush=True)
                _relay(child)
            finally:
                child.stdin.close()
                _relay(child)
        result = json.loads(outcome.read() or "{}")
    if "metrics" in result:
        return result["metrics"]
    if "error" in result:
        raise (InputError if result["is_input"] else StepError)(result["error"])
    cause = " It may have run out of memory." if child.returncode == -signal.SIGKILL else ""
    raise StepError(
        f"The run's process ended with status {child.returncode}.{cause}\n"
        f"See run.log in {config.output}. The same call resumes from the last finished step."
    )


def _is_terminal() -> bool:
    """A notebook's `sys.stderr` is no file, whatever it says of itself."""
    return sys.stderr is sys.__stderr__ and sys.stderr is not None and sys.stderr.isatty()


def _relay(child: "subprocess.Popen[str]") -> None:
    for line in child.stdout or ():
        print(line, end="", file=sys.stderr, flush=True)
    child.wait()


def _stop_with_caller() -> None:
    """Standard input ends when the caller is interrupted or killed."""
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGINT)
    time.sleep(_SECONDS_TO_STOP)
    os.killpg(0, signal.SIGKILL)


def _main() -> None:
    config, verbose, outcome = json.loads(sys.stdin.readline())
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=_stop_with_caller, daemon=True).start()
    result: dict[str, Any]
    try:
        result = {"metrics": run_here(Config.model_validate_json(config), verbose=verbose).metrics}
    except (InputError, OSError) as error:
        result = {"error": str(error), "is_input": isinstance(error, InputError)}
    Path(outcome).write_text(json.dumps(result), encoding="utf-8")


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt):
        _main()

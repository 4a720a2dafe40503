"""Running the pipeline on this machine."""

import contextlib
import errno
import gc
import os
import sys
import traceback
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from clozeflow.extras import require_pipeline
from clozeflow.terminal.display import Display
from clozeflow.terminal.steps import StepFollower
from components.task import tasks
from components.trainer import tf_cluster
from corpora.errors import InputError
from keras_models.cores import limit_library_threads
from serving.store import publishing
from tfx_pipeline import beam_options
from tfx_pipeline.chatter import diverted
from tfx_pipeline.config import Config
from tfx_pipeline.config_file import ConfigLike, load_config
from tfx_pipeline.device import use_device
from tfx_pipeline.inputs import inputs_of
from tfx_pipeline.layout import Layout
from tfx_pipeline.local import finish, run_locally

_RESUME = "The same command resumes from the last finished step or checkpoint."


@dataclass(frozen=True)
class Result:
    """A finished run: its output folder, and the content of its `metrics.json`."""

    output: str
    metrics: dict[str, Any]

    @property
    def refused(self) -> bool:
        """Whether a gate refused a model, which then was not pushed."""
        results = (self.metrics.get(kind, {}) for kind in tasks())
        return any(result.get("verdict") == "refused" for result in results)

    def __fspath__(self) -> str:
        return self.output


class StepError(OSError):
    """A step failed for another reason than its input."""


def run_here(config: ConfigLike, overrides: Iterable[str] = (), *, verbose: bool = False) -> Result:
    """A run in a process that exists for it, and whose output and settings it may take over."""
    checked = load_local_config(config, overrides)
    if not tf_cluster.is_chief():
        _assist(checked, verbose)
        return Result(checked.output, {})
    inputs_of(checked)
    require_pipeline()
    layout = Layout(checked.output)
    with layout.lock(), contextlib.ExitStack() as stack:
        screen = sys.stderr if verbose else stack.enter_context(diverted(layout.run_log))
        display = stack.enter_context(Display(screen, live=not verbose))
        publishing.prepare(checked.output, checked.publish)
        shown = _run_steps(checked, display)
        if is_slow := checked.publish or checked.forget:
            display.start("Publishing" if checked.publish else "Tidying up")
        metrics = finish(checked)
        if is_slow:
            display.finish()
        # A step that came from the cache has not said its warnings.
        for part in ("data", *tasks()):
            for warning in metrics.get(part, {}).get("warnings", []):
                if warning not in shown:
                    display.say(f"Warning: {warning}", style="yellow")
    return Result(checked.output, metrics)


def load_local_config(config: ConfigLike, overrides: Iterable[str]) -> Config:
    """The config, if it is one that can be run on this machine."""
    checked = load_config(config, overrides)
    if "://" in checked.output:
        raise InputError(
            f"{checked.output}: a run on this machine keeps its metadata in a local folder.\n"
            "Set `output` to one and `publish` to the bucket, or run on Kubeflow with "
            "`clozeflow compile`."
        )
    if beam_options.engine(checked.beam.args) == "dataflow":
        raise InputError(
            f"{checked.output}: Dataflow's workers cannot see a folder on this machine.\n"
            "Take the runner from beam.args, or run on Kubeflow with a gs:// pipeline root."
        )
    layout = Layout(checked.output)
    is_ours = any(map(os.path.isdir, (os.path.dirname(layout.metadata), layout.serving)))
    for path in () if is_ours else (layout.report, layout.metrics, layout.steps, layout.rejects):
        if os.path.exists(path):
            raise InputError(f"{path}: a run would overwrite this file.\nChoose another `output`.")
    return checked


@contextlib.contextmanager
def _loading_libraries(config: Config) -> Iterator[None]:
    if "gs://" not in config.model_dump_json():
        # Google's auth library would wait for a metadata server that a laptop does not have.
        os.environ.setdefault("NO_GCE_CHECK", "true")
    limit_library_threads()
    # The imports leave a million objects and no garbage. Searching them takes seconds.
    gc.disable()
    try:
        use_device(config.device)
        yield
    finally:
        gc.freeze()
        gc.enable()


def _assist(config: Config, verbose: bool) -> None:
    """A worker of a TensorFlow cluster leaves the output folder, and its log, to the chief."""
    require_pipeline()
    with contextlib.ExitStack() as stack:
        screen = sys.stderr if verbose else stack.enter_context(diverted(os.devnull))
        print("Joining the workers in TF_CONFIG", file=screen)
        with _loading_libraries(config):
            import tfx_pipeline.pipeline  # noqa: F401
        tf_cluster.assist(lambda line: print(line, file=screen))


def _run_steps(config: Config, display: Display) -> set[str]:
    """Returns the warnings that it showed."""
    display.start("Loading TFX")
    with _loading_libraries(config):
        from tfx_pipeline.pipeline import create_pipeline

    layout = Layout(config.output)
    pipeline = create_pipeline(config)
    display.finish()
    if tf_cluster.is_configured():
        display.say("Joining the workers in TF_CONFIG")
    follower = StepFollower(display, len(pipeline.components), layout.steps)
    try:
        with tf_cluster.leading(), follower.following():
            run_locally(pipeline, layout, follower)
    except InputError:
        raise
    except KeyboardInterrupt:
        display.say(f"Stopped in {follower.step}. {_RESUME}")
        raise
    except Exception as error:
        with contextlib.suppress(OSError):
            traceback.print_exc()
        raise StepError(_explain(error, follower.step, layout)) from error
    return follower.warnings


def _explain(error: Exception, step: str, layout: Layout) -> str:
    if os.strerror(errno.ENOSPC) in str(error) or "disk is full" in str(error):
        return f"{step} stopped: the disk is full. Free some space (`clozeflow clean`).\n{_RESUME}"
    cause = (str(error).strip().splitlines() or [""])[-1][:300]
    return f"{step} failed: {type(error).__name__}: {cause}\nSee {layout.run_log}. {_RESUME}"

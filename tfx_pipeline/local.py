"""The definition that `tfx … --engine=local` loads. `CLOZEFLOW_CONFIG` names the config."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from components.example_gen.settings import sources_in
from components.task import tasks
from corpora import storage
from corpora.errors import DamagedExport, InputError
from serving.store import publishing
from serving.store.withdrawal import withdraw_untrained
from tfx_pipeline.chatter import diverted
from tfx_pipeline.clean import drop_stale_frames, tidy
from tfx_pipeline.config import Config
from tfx_pipeline.config_file import config_from_environment
from tfx_pipeline.device import use_device
from tfx_pipeline.forgetting import forget
from tfx_pipeline.layout import Layout
from tfx_pipeline.workers import local_worker_processes

if TYPE_CHECKING:
    from tfx.orchestration.pipeline import Pipeline

    from tfx_pipeline.local_runner import Watcher


def run_locally(pipeline: "Pipeline", layout: Layout, watcher: "Watcher | None" = None) -> None:
    """Runs the pipeline in this process. The caller holds the output folder's lock."""
    from tfx.orchestration.local.local_dag_runner import LocalDagRunner

    from components.report.component import Report
    from tfx_pipeline.local_runner import WatchedRunner

    Path(layout.steps).unlink(missing_ok=True)  # The report must not show another run's times.
    Path(layout.metadata).parent.mkdir(parents=True, exist_ok=True)
    connection = pipeline.metadata_connection_config
    runner = WatchedRunner(watcher, connection) if watcher else LocalDagRunner()
    with local_worker_processes(pipeline.beam_pipeline_args):
        try:
            runner.run(pipeline)
        except DamagedExport as error:
            report = next(node for node in pipeline.components if isinstance(node, Report))
            report.refuse(error)


def finish(config: Config) -> dict[str, Any]:
    """Tidies, publishes and forgets after a run's last step. Returns its `metrics.json`."""
    metrics = storage.read_json((layout := Layout(config.output)).metrics)
    trained = tasks().keys() & metrics.keys()
    is_refused = any(metrics[name]["verdict"] == "refused" for name in trained)
    if not is_refused:  # A refused model's artifacts stay.
        tidy(layout)
    if not (is_refused and config.forget):
        drop_stale_frames(layout, (source.path for source in sources_in(config)))
    if config.publish:
        publishing.publish(config.output, config.publish)
        withdraw_untrained(config.publish, trained)
    if metrics["forgotten"]:
        forget(layout, config.publish, trained)
    return dict(metrics)


def _main() -> None:
    config = config_from_environment()
    layout = Layout(config.output)
    with layout.lock(), diverted(layout.run_log) as screen:
        print(f"TFX's own output goes to {layout.run_log}.", file=screen)
        use_device(config.device)
        from tfx_pipeline.pipeline import create_pipeline

        publishing.prepare(config.output, config.publish)
        before = storage.is_file(layout.metrics) and storage.stat(layout.metrics)
        run_locally(create_pipeline(config), layout)
        if before == (storage.is_file(layout.metrics) and storage.stat(layout.metrics)):
            return  # `tfx pipeline create` loads this file with a runner that does nothing.
        metrics = finish(config)
    for name in filter(metrics.get, tasks()):
        print("{}: {summary}\n  {verdict}. {reason}".format(name, **metrics[name]))
    print(f"Report: {layout.report}")


if __name__ == "__main__":
    try:
        _main()
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)

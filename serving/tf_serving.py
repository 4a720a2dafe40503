"""Runs the real `tensorflow_model_server` on a run's models."""

import signal
import subprocess
import tempfile
from pathlib import Path

from serving import deployment, limits, ports, store
from serving.errors import ServerError

BINARY = "tensorflow_model_server"
# It listens there whatever it is told: no flag names an address, and REST takes no Unix socket.
EVERY_INTERFACE = "0.0.0.0"
_REST_THREADS = 128  # Fewer than for gRPC, since these all start at once, needed or not.


def flags(configs: Path, port: int, rest_port: int) -> list[str]:
    """The server's arguments, for the config files in the folder `configs`."""
    return [
        f"--port={port}",
        f"--rest_api_port={rest_port}",
        f"--model_config_file={configs}/models.config",
        "--model_config_file_poll_wait_seconds=30",  # A run may add a model, or withdraw one.
        # A waiting request holds a thread, so the default of four a core would cap the batches.
        f"--grpc_max_threads={limits.MAX_BATCH_ROWS}",
        f"--rest_api_num_threads={_REST_THREADS}",
        "--enable_batching=true",
        f"--batching_parameters_file={configs}/batching.config",
        f"--monitoring_config_file={configs}/monitoring.config",
    ]


def _configs(model: Path, scratch: Path) -> Path:
    """The run's own config files if they still fit its folder, or else new ones in `scratch`."""
    base = model / "serving"
    if store.is_saved_model(model):  # TF Serving wants a folder of numbered versions.
        kind, base = store.saved_kind(model), scratch
        [version] = store.candidates(model, kind)
        (base / kind).mkdir()
        (base / kind / str(version)).symlink_to(model)
    files = deployment.configs({kind: str(base / kind) for kind in store.kinds(model)})
    if all((base / name).is_file() for name in files) and (
        (base / "models.config").read_text() == files["models.config"]
    ):
        return base
    for name, text in files.items():
        (scratch / name).write_text(text)
    return scratch


def serve(binary: str, model: Path, port: int, rest_port: int) -> None:
    """Serves on every interface until SIGTERM or SIGINT. A port of 0 is any free one."""
    with (
        ports.bind(EVERY_INTERFACE, port, "--port") as grpc,
        ports.bind(EVERY_INTERFACE, rest_port, "--rest-port") as rest,
    ):
        port, rest_port = grpc.getsockname()[1], rest.getsockname()[1]
        addresses = f"gRPC at {ports.address(grpc)}; REST at http://{ports.address(rest)}/\n"
    with tempfile.TemporaryDirectory(prefix="clozeflow-") as scratch:
        server = subprocess.Popen([binary, *flags(_configs(model, Path(scratch)), port, rest_port)])
        stops = (signal.SIGTERM, signal.SIGINT)
        for number in stops:
            signal.signal(number, lambda *_: server.terminate())
        # One write, or the server's own output could land before the end of the line.
        print(addresses, end="", flush=True)
        status = server.wait()
    if status != 0 and -status not in stops:
        raise ServerError(f"{binary} ended with status {status}; its log is above.")

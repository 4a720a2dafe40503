"""Starts the embedded server, and stops it without dropping a request."""

import asyncio
import contextlib
import gc
import logging
import os
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

from aiohttp import web
from aiohttp.http import HttpProcessingError

from corpora import storage
from corpora.errors import InputError
from serving import limits, ports
from serving.server.connections import Connections
from serving.server.grpc_connection import GrpcConnection
from serving.server.request_log import RequestLog
from serving.server.rest_connection import RestConnection
from serving.startup import tensorflow

GRACE_SECONDS = 30

logger = logging.getLogger("clozeflow")


def serve(
    model: Path, host: str, port: int, rest_port: int, request_log: Path | None = None
) -> None:
    """Serves until SIGTERM or SIGINT. A port of 0 is any free one."""
    # Held from now, so that a taken port is reported before the models load.
    with (
        ports.bind(host, port, "--port") as grpc,
        ports.bind(host, rest_port, "--rest-port") as rest,
        _socket_name() as inner,
    ):
        log = RequestLog(request_log) if request_log else None
        tensorflow()  # Before the protos import it the slow and noisy way.
        gc.freeze()  # Or each full collection would walk TensorFlow's modules while clients wait.
        # A client's broken HTTP is answered with 400; its traceback is of no use in our log.
        logging.getLogger("aiohttp.server").addFilter(_is_our_fault)
        asyncio.run(_serve(model, grpc, rest, inner, log))


def _is_our_fault(record: logging.LogRecord) -> bool:
    error = record.exc_info[1] if record.exc_info else None
    return not isinstance(error, HttpProcessingError | web.RequestPayloadError)


@contextlib.contextmanager
def _socket_name() -> Iterator[str]:
    """Where grpcio listens. On Linux that needs no file, which a cleaner of /tmp could delete."""
    if sys.platform == "linux":
        yield f"\0clozeflow-{os.urandom(16).hex()}"
    else:
        with tempfile.TemporaryDirectory() as folder:
            yield os.path.join(folder, "grpc")


def _stop_on_signals() -> asyncio.Event:
    """The first signal sets the event. A second one, or the end of the grace, ends the process."""
    stop = asyncio.Event()

    def give_up() -> None:
        logger.error("Stopping without waiting any longer")
        os._exit(1)  # A thread that is inside a model cannot be interrupted.

    def on_signal() -> None:
        if stop.is_set():
            give_up()
        stop.set()
        deadline = threading.Timer(GRACE_SECONDS, give_up)
        deadline.daemon = True
        deadline.start()

    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, on_signal)
    return stop


async def _serve(
    model: Path, grpc: socket.socket, rest: socket.socket, inner: str, log: RequestLog | None
) -> None:
    from serving.server import grpc_api, rest_api
    from serving.server.manager import Manager

    stop = _stop_on_signals()
    manager = Manager(model, log)
    await manager.refresh()
    if not manager.served:
        raise InputError(f"{storage.address(model)}: no version loads, for the reasons above.")

    server, health = await grpc_api.create(manager)
    server.add_insecure_port(f"unix-abstract:{inner[1:]}" if inner[0] == "\0" else f"unix:{inner}")
    await server.start()
    # A request whose client has left gives up its place in line.
    runner = web.AppRunner(
        rest_api.create(manager, log), access_log=None, handler_cancellation=True
    )
    await runner.setup()

    async def rest_connection() -> RestConnection:
        assert runner.server
        return RestConnection(connections, runner.server())

    connections = Connections()
    connections.listen(grpc, lambda: GrpcConnection.to(inner, connections))
    connections.listen(rest, rest_connection)
    logger.info(
        "Limits: %d MiB and %d rows a request; %d characters a row",
        limits.MAX_REQUEST_BYTES >> 20,
        limits.MAX_BATCH_ROWS,
        limits.MAX_ROW_CHARACTERS,
    )
    page = f"http://{ports.address(rest)}/"
    print(f"gRPC at {ports.address(grpc)}; REST and the page at {page}", flush=True)

    watcher = asyncio.create_task(manager.watch())
    await stop.wait()
    logger.info("Finishing the requests in flight")
    watcher.cancel()
    await health.enter_graceful_shutdown()
    await connections.stop_accepting()
    await asyncio.gather(server.stop(GRACE_SECONDS), runner.cleanup())
    await connections.close()
    await manager.close()

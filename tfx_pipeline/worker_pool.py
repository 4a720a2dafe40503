"""A pool of Beam workers for `--environment_type=EXTERNAL`, for machines without Docker.

Run `python -m tfx_pipeline.worker_pool` beside each of the cluster's task managers or executors.
Beam's own pool needs its container's boot program to give a worker the pipeline's options.
"""

import argparse
import multiprocessing
import os
import signal
import sys
from concurrent import futures
from typing import Any

import grpc
from apache_beam.portability.api import beam_fn_api_pb2 as fn_api
from apache_beam.portability.api import beam_fn_api_pb2_grpc as fn_api_grpc
from apache_beam.portability.api import beam_provision_api_pb2 as provision_api
from apache_beam.portability.api import beam_provision_api_pb2_grpc as provision_api_grpc
from google.protobuf import json_format, text_format

from keras_models.cores import limit_library_threads

# A run is many short jobs. Workers are forked from a process that has imported this already.
_PRELOADED = ["tfx.components", "tfx_pipeline.pipeline"]


class WorkerPool(fn_api_grpc.BeamFnExternalWorkerPoolServicer):
    """Starts a process for each worker that a runner asks for."""

    def __init__(self) -> None:
        self._context = multiprocessing.get_context("forkserver")
        self._context.set_forkserver_preload(_PRELOADED)
        first = self._context.Process()  # The imports take longer than a runner may wait.
        first.start()
        first.join()

    def StartWorker(self, request: Any, context: Any) -> Any:
        worker = self._context.Process(target=work, args=[request.SerializeToString()], daemon=True)
        worker.start()
        print(f"Started {request.worker_id} as process {worker.pid}.", flush=True)
        return fn_api.StartWorkerResponse()

    def StopWorker(self, request: Any, context: Any) -> Any:
        """A worker ends when its runner hangs up. The id is no help: two task managers share it."""
        return fn_api.StopWorkerResponse()


def work(serialized_request: bytes) -> None:
    """Does what Beam's boot program does, except that it installs nothing."""
    from apache_beam.runners.worker import sdk_worker_main

    request = fn_api.StartWorkerRequest.FromString(serialized_request)
    with grpc.insecure_channel(request.provision_endpoint.url) as channel:
        info = (
            provision_api_grpc.ProvisionServiceStub(channel)
            .GetProvisionInfo(
                provision_api.GetProvisionInfoRequest(), metadata=[("worker_id", request.worker_id)]
            )
            .info
        )
    os.environ.pop("PIPELINE_OPTIONS_FILE", None)
    os.environ.update(
        WORKER_ID=request.worker_id,
        PIPELINE_OPTIONS=json_format.MessageToJson(info.pipeline_options),
        RUNNER_CAPABILITIES=" ".join(info.runner_capabilities),
        CONTROL_API_SERVICE_DESCRIPTOR=text_format.MessageToString(request.control_endpoint),
        LOGGING_API_SERVICE_DESCRIPTOR=text_format.MessageToString(request.logging_endpoint),
    )
    try:
        sdk_worker_main.main([])
    finally:
        os._exit(0)  # A library's thread must not keep it alive. Its error is in the runner's log.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--address",
        default="127.0.0.1:50000",
        help="Where to listen (%(default)s). Whoever reaches it can run code on this machine.",
    )
    address = parser.parse_args().address
    limit_library_threads()
    os.environ["PYTHONSAFEPATH"] = "1"
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # Exiting ends the workers too.
    server = grpc.server(futures.ThreadPoolExecutor(), options=[("grpc.so_reuseport", 0)])
    try:
        server.add_insecure_port(address)
    except RuntimeError:
        sys.exit(f"Cannot listen on {address}.\nChoose another --address.")
    fn_api_grpc.add_BeamFnExternalWorkerPoolServicer_to_server(WorkerPool(), server)
    server.start()
    print(f"The worker pool is ready at {address}.", flush=True)
    server.wait_for_termination()


if __name__ == "__main__":
    main()

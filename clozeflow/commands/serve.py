"""`clozeflow serve`"""

import logging
import shutil
from pathlib import Path
from typing import Annotated

import typer

from clozeflow.querying import MODEL_HELP
from corpora import storage
from corpora.errors import InputError
from serving import store, tf_serving


def serve(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help=MODEL_HELP)],
    port: Annotated[int, typer.Option(min=0, max=65535, help="For gRPC; 0 is any.")] = 8500,
    rest_port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="PORT", help="For REST and the page; 0 is any.")
    ] = 8501,
    host: Annotated[
        str, typer.Option(help="The address to listen on; 0.0.0.0 is all.")
    ] = "127.0.0.1",
    embedded: Annotated[
        bool, typer.Option("--embedded", help="Use the embedded server in any case.")
    ] = False,
    request_log: Annotated[
        Path | None,
        typer.Option(
            metavar="PATH",
            help="Append each question, search and reader's mark to this JSON Lines file, which "
            "evaluate and training read. It holds what users typed. Implies --embedded.",
        ),
    ] = None,
) -> None:
    """Serve the models over TF Serving's gRPC and REST API, and follow new versions.

    This starts an embedded server, which also has a page to ask and search on. With
    --host 0.0.0.0 and models on a disk, it starts tensorflow_model_server if that is on PATH.

    Example: clozeflow serve runs/wiki
    """
    store.kinds(model)
    if port == rest_port != 0:
        raise InputError(f"--port and --rest-port are both {port}. Give two different ports.")
    model = Path(storage.absolute(model))
    embedded = embedded or bool(request_log) or storage.is_remote(storage.address(model))
    if not embedded and (binary := shutil.which(tf_serving.BINARY)):
        if host == tf_serving.EVERY_INTERFACE:
            return tf_serving.serve(binary, model, port, rest_port)
        logging.getLogger("clozeflow").info(
            "Starting the embedded server, since %s cannot listen on %s alone.", binary, host
        )
    from serving.server import main

    return main.serve(model, host, port, rest_port, request_log)

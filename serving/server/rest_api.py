"""TF Serving's REST routes and metrics, and the page with the routes that only it needs."""

import json
import mimetypes
import re
from collections.abc import Awaitable, Callable
from importlib import resources
from typing import Any

from aiohttp import web
from google.protobuf import json_format

from serving import limits
from serving.errors import Refusal
from serving.server import metrics, rest_json
from serving.server.manager import Manager
from serving.server.request_log import RequestLog
from serving.server.rest_connection import RestConnection

_ROUTE = re.compile(
    r"/v1/models/(?P<name>[^/:]+)(?:/versions/(?P<version>\d{1,99})|/labels/(?P<label>[^/:]+))?"
    r"(?P<method>:predict|/metadata|)",
    re.IGNORECASE | re.ASCII,
)
_STATUS = {"INVALID_ARGUMENT": 400, "FAILED_PRECONDITION": 400, "NOT_FOUND": 404}
_STATUS |= {"RESOURCE_EXHAUSTED": 413, "INTERNAL": 500, "UNAVAILABLE": 503}
_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}
_CONNECTION = web.RequestKey("connection", RestConnection)

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


async def _body(request: web.Request) -> bytearray:
    body = bytearray()
    size = request.content_length or 0
    try:
        while size <= limits.MAX_REQUEST_BYTES and (chunk := await request.content.readany()):
            body += chunk
            size = len(body)
            request[_CONNECTION].body_grew(size)
    except (web.RequestPayloadError, ConnectionError) as error:
        raise rest_json.invalid(f"The request's body cannot be read: {error}") from None
    if size > limits.MAX_REQUEST_BYTES:
        message = f"The request is larger than the limit of {limits.MAX_REQUEST_BYTES} bytes"
        raise Refusal("RESOURCE_EXHAUSTED", message)
    request[_CONNECTION].request_arrived()
    return body


async def _predict(
    manager: Manager, spec: tuple[str, int | None, str], request: web.Request
) -> web.Response:
    with metrics.request(spec[0], manager.served, "REST"):
        body = await _body(request)
        servable = manager.find(*spec)
        signature, columns, by_row = rest_json.parse(body, servable)
        del body
        arrays = await servable.predict(signature, columns)
        return web.json_response(text=await rest_json.reply(arrays, by_row))


def _as_json(message: Any) -> dict[str, Any]:
    return json_format.MessageToDict(
        message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
    )


async def _answer(manager: Manager, log: RequestLog | None, request: web.Request) -> web.Response:
    route = _ROUTE.fullmatch(request.path)
    if route:
        version = route["version"]
        spec = (route["name"], int(version) if version else None, route["label"] or "")
        match request.method, route["method"].lower():
            case "POST", ":predict":
                return await _predict(manager, spec, request)
            case "GET", "":
                return web.json_response(_as_json(manager.status(*spec)))
            case "GET", "/metadata":
                reply = _as_json(manager.metadata(*spec))
                del reply["metadata"]["signature_def"]["@type"]
                return web.json_response(reply)
    match request.method, request.path:
        case "GET", metrics.PATH:
            return web.Response(text=metrics.page())
        case "GET", "/models":
            return web.json_response(_served(manager, log))
        case "POST", "/marks" if log:
            return await _mark(manager, log, request)
    code = "INVALID_ARGUMENT" if request.path.lower().startswith("/v1/") else "NOT_FOUND"
    raise Refusal(code, f"Malformed request: {request.method} {request.path}")


async def _mark(manager: Manager, log: RequestLog, request: web.Request) -> web.Response:
    # A browser lets no other site send this type, and so none can plant judgements.
    if request.content_type != "application/json":
        raise rest_json.invalid("A mark needs the header Content-Type: application/json")
    try:
        mark = json.loads(await _body(request))
    except (ValueError, RecursionError):
        mark = None
    match mark:
        case {"question": str(question), "source": str(source), "right": bool(is_right)}:
            asked = (own for own in manager.served.values() if "search" in own.signatures)
            log.mark(max((own.version for own in asked), default=0), question, source, is_right)
            return web.json_response({})
    raise rest_json.invalid('A mark is {"question": TEXT, "source": ID, "right": true or false}')


def _served(manager: Manager, log: RequestLog | None) -> dict[str, Any]:
    """What the page needs, and TF Serving has no route for: the models and their inputs."""
    return {
        name: {
            "version": str(servable.version),
            "logged": bool(log),
            "signatures": {key: sorted(each.inputs) for key, each in servable.signatures.items()},
        }
        for name, servable in manager.served.items()
    }


def _page_file(name: str, body: bytes) -> Handler:
    content_type = mimetypes.guess_type(name)[0]

    async def send(_: web.Request) -> web.Response:
        return web.Response(
            body=body, content_type=content_type, charset="utf-8", headers=_PAGE_HEADERS
        )

    return send


@web.middleware
async def _accounted(request: web.Request, handler: Handler) -> web.StreamResponse:
    connection = request.transport and request.transport.get_protocol()
    if not isinstance(connection, RestConnection):  # The client has left.
        raise web.HTTPBadRequest
    request[_CONNECTION] = connection
    try:
        return await handler(request)
    except Refusal as refusal:
        return web.json_response({"error": str(refusal)[:500]}, status=_STATUS[refusal.code])
    finally:
        connection.request_answered()


def create(manager: Manager, log: RequestLog | None = None) -> web.Application:
    """The application, whose connections must be `RestConnection`s."""

    async def api(request: web.Request) -> web.Response:
        return await _answer(manager, log, request)

    app = web.Application(middlewares=[_accounted])
    for file in (resources.files(__package__) / "page").iterdir():
        path = "/" + file.name.removesuffix("index.html")
        app.router.add_get(path, _page_file(file.name, file.read_bytes()))
    app.router.add_route("*", "/{path:.*}", api)
    return app

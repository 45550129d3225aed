"""The HTTP server: Flask's routes, the limits that keep them quick, and errors in JSON."""

import ipaddress
import json
import logging
import select
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from flask import Flask, Response, request, send_from_directory
from waitress.channel import HTTPChannel
from waitress.server import BaseWSGIServer, create_server
from waitress.task import ErrorTask
from werkzeug.exceptions import HTTPException, ServiceUnavailable, UnsupportedMediaType

from plyground.server import endpoints
from plyground.server.catalogue import Catalogue
from plyground.system.errors import UserError

MAX_BODY_BYTES = 64 * 1024
TOO_LARGE = f"The body is over the limit of {MAX_BODY_BYTES // 1024} KB."
MAX_DRAIN_SECONDS = 10
MAX_SILENCE_SECONDS = 0.5
MAX_WAITING = 40
MAX_WAIT_SECONDS = 20
SPARE_THREADS = 8
"""They keep answering other requests while the queue of searches is full."""
LOCAL_NAMES = ["localhost", "127.0.0.1", "[::1]"]
SECURITY_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'",
    "X-Content-Type-Options": "nosniff",
}
MIME_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
"""They are given here because Windows takes them from its registry, where they are often wrong."""


class SearchQueue:
    """Runs one search at a time, since searches share their caches. A request that cannot wait gets a 503."""

    def __init__(self) -> None:
        self._places = threading.BoundedSemaphore(MAX_WAITING + 1)
        self._engine = threading.Lock()

    @contextmanager
    def turn(self) -> Iterator[None]:
        with ExitStack() as held:
            if not self._places.acquire(blocking=False):
                reason = f"The engine is busy: {MAX_WAITING} requests are waiting. Try again."
                raise ServiceUnavailable(reason, retry_after=1)
            held.callback(self._places.release)
            if not self._engine.acquire(timeout=MAX_WAIT_SECONDS):
                raise ServiceUnavailable(f"The engine was busy for {MAX_WAIT_SECONDS} s. Try again.", retry_after=1)
            held.callback(self._engine.release)
            yield


def new_app(catalogue: Catalogue, front_end: Path, trusted_hosts: list[str] | None = None) -> Flask:
    """The application, which serves the files in `front_end`, `/catalogue.json` and the routes under `/api`."""
    queue = SearchQueue()
    listing = catalogue.as_dict("server")
    app = Flask(__name__, static_folder=None)
    app.config.update(MAX_CONTENT_LENGTH=MAX_BODY_BYTES, TRUSTED_HOSTS=trusted_hosts)

    @app.get("/")
    @app.get("/<path:name>")
    def file(name: str = "index.html") -> Response:
        return send_from_directory(front_end, name, mimetype=MIME_TYPES.get(Path(name).suffix))

    @app.get("/catalogue.json")
    def list_catalogue() -> dict[str, Any]:
        return listing

    @app.post("/api/view")
    def view() -> dict[str, Any]:
        return endpoints.view(catalogue, endpoints.PositionRequest.parse(_json_body(), "The request"))

    @app.post("/api/load")
    def load() -> dict[str, Any]:
        return endpoints.load(catalogue, endpoints.LoadRequest.parse(_json_body(), "The request"))

    @app.post("/api/think")
    def think() -> dict[str, Any]:
        player, position = endpoints.prepare(catalogue, endpoints.MoveRequest.parse(_json_body(), "The request"))
        with queue.turn():
            return endpoints.think(player, position)

    @app.errorhandler(UserError)
    def user_error(error: UserError) -> tuple[dict[str, str], int]:
        return {"error": str(error)}, 400

    @app.errorhandler(HTTPException)
    def http_error(error: HTTPException) -> tuple[dict[str, Any], int, dict[str, str]]:
        reason = TOO_LARGE if error.code == 413 else error.description
        return {"error": reason}, error.code or 500, {k: v for k, v in error.get_headers() if k != "Content-Type"}

    @app.after_request
    def add_security_headers(response: Response) -> Response:
        response.headers.update(SECURITY_HEADERS)
        return response

    return app


def _json_body() -> Any:
    """The parsed body. It must be sent as JSON, which other sites cannot do without a preflight that we refuse."""
    if not request.is_json:
        raise UnsupportedMediaType("The body must be sent as application/json.")
    try:
        return json.loads(request.get_data())
    except (ValueError, RecursionError):
        raise UserError("The body is not valid JSON, or is nested too deeply.") from None


def new_server(catalogue: Catalogue, front_end: Path, host: str, port: int) -> Any:
    """A Waitress server, ready to `run`. On loopback it answers only to local names, which prevents DNS rebinding."""
    app = new_app(catalogue, front_end, [*LOCAL_NAMES, host] if _is_loopback(host) else None)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    limits: dict[str, Any] = {"connection_limit": 400, "max_request_body_size": 16 * MAX_BODY_BYTES}
    sockets: dict[int, Any] = {}
    try:
        server = create_server(app, map=sockets, host=host, port=port, threads=MAX_WAITING + SPARE_THREADS, **limits)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or str(error).rstrip(".")
        advice = "Choose another with --port or --host."
        raise UserError(f"Cannot listen on {host}, port {port}: {cause}. {advice}") from None
    for listener in sockets.values():  # a name such as localhost may have several addresses
        if isinstance(listener, BaseWSGIServer):
            listener.channel_class = _JsonChannel
    return server


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class _JsonErrorTask(ErrorTask):  # type: ignore[misc, unused-ignore]
    """Waitress refuses some requests before Flask sees them. This makes it answer in JSON, as the routes do."""

    def execute(self: Any) -> None:
        error = self.request.error
        reason = TOO_LARGE if error.code == 413 else f"{error.reason}: {error.body}"
        body = json.dumps({"error": reason}).encode()
        self.status = f"{error.code} {error.reason}"
        self.response_headers.extend({"Content-Type": "application/json", **SECURITY_HEADERS}.items())
        self.set_close_on_finish()
        self.content_length = len(body)
        self.write(body)
        if error.code == 413:
            _drain(self.channel.socket)


class _JsonChannel(HTTPChannel):  # type: ignore[misc, unused-ignore]
    error_task_class = _JsonErrorTask


def _drain(connection: socket.socket | None) -> None:
    """Discard what the client is still sending. Closing at once would reset it before it has read the answer."""
    deadline = time.monotonic() + MAX_DRAIN_SECONDS
    with suppress(OSError, ValueError):
        while connection and time.monotonic() < deadline:
            readable, _, _ = select.select([connection], [], [], MAX_SILENCE_SECONDS)
            if not readable or not connection.recv(2**20):
                return

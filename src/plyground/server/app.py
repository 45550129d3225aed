"""The routes, and the limits that keep them quick."""

import ipaddress
import json
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from flask import Flask, Response, request, send_from_directory
from werkzeug.exceptions import HTTPException, ServiceUnavailable, UnsupportedMediaType

from plyground.server import answers
from plyground.server.catalogue import Catalogue
from plyground.server.refusals import create_json_server
from plyground.system.errors import UserError

MAX_BODY_BYTES = 64 * 1024
TOO_LARGE = f"The body is over the limit of {MAX_BODY_BYTES // 1024} KB."
MAX_WAITING, MAX_WAIT_SECONDS = 40, 20
SPARE_THREADS = 8
"""They answer, and refuse, while every place in the queue is taken."""
LOCAL_NAMES = ["localhost", "127.0.0.1", "[::1]"]
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'",
    "X-Content-Type-Options": "nosniff",
}
TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
"""Windows takes them from its registry, where they are often wrong."""


class Queue:
    """One search runs at a time, since searches share their caches. So many may wait for it, for so long."""

    def __init__(self) -> None:
        self._places, self._engine = threading.BoundedSemaphore(MAX_WAITING + 1), threading.Lock()

    @contextmanager
    def turn(self) -> Iterator[None]:
        if not self._places.acquire(blocking=False):
            raise ServiceUnavailable(
                f"The engine is busy: {MAX_WAITING} requests are waiting. Try again.", retry_after=1
            )
        try:
            if not self._engine.acquire(timeout=MAX_WAIT_SECONDS):
                raise ServiceUnavailable(f"The engine was busy for {MAX_WAIT_SECONDS} s. Try again.", retry_after=1)
            try:
                yield
            finally:
                self._engine.release()
        finally:
            self._places.release()


def new_app(catalogue: Catalogue, front_end: Path, trusted_hosts: list[str] | None = None) -> Flask:
    app, queue, listing = Flask(__name__, static_folder=None), Queue(), catalogue.as_dict("server")
    app.config.update(MAX_CONTENT_LENGTH=MAX_BODY_BYTES, TRUSTED_HOSTS=trusted_hosts)

    @app.get("/")
    @app.get("/<path:name>")
    def file(name: str = "index.html") -> Response:
        return send_from_directory(front_end, name, mimetype=TYPES.get(Path(name).suffix))

    @app.get("/catalogue.json")
    def offers() -> dict[str, Any]:
        return listing

    @app.post("/api/view")
    def view() -> dict[str, Any]:
        return answers.view(catalogue, answers.Line.parse(_body(), "The request"))

    @app.post("/api/load")
    def load() -> dict[str, Any]:
        return answers.load(catalogue, answers.Pasted.parse(_body(), "The request"))

    @app.post("/api/think")
    def think() -> dict[str, Any]:
        player, position = answers.prepare(catalogue, answers.Question.parse(_body(), "The request"))
        with queue.turn():
            return answers.think(player, position)

    @app.errorhandler(UserError)
    def mistake(error: UserError) -> tuple[dict[str, str], int]:
        return {"error": str(error)}, 400

    @app.errorhandler(HTTPException)
    def refusal(error: HTTPException) -> tuple[dict[str, Any], int, dict[str, str]]:
        reason = TOO_LARGE if error.code == 413 else error.description
        return {"error": reason}, error.code or 500, {k: v for k, v in error.get_headers() if k != "Content-Type"}

    @app.after_request
    def guarded(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    return app


def _body() -> Any:
    """Other sites' pages cannot send this type without the browser asking first, and nothing here says yes."""
    if not request.is_json:
        raise UnsupportedMediaType("The body must be sent as application/json.")
    try:
        return json.loads(request.get_data())
    except (ValueError, RecursionError):
        raise UserError("The body is not valid JSON, or is nested too deeply.") from None


def new_server(catalogue: Catalogue, front_end: Path, host: str, port: int) -> Any:
    """On loopback it answers only to local names, so that no other site can point a name of its own at it."""
    app = new_app(catalogue, front_end, [*LOCAL_NAMES, host] if _is_loopback(host) else None)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        threads, body = MAX_WAITING + SPARE_THREADS, 16 * MAX_BODY_BYTES
        return create_json_server(
            app,
            TOO_LARGE,
            HEADERS,
            host=host,
            port=port,
            threads=threads,
            connection_limit=400,
            max_request_body_size=body,
        )
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or str(error).rstrip(".")
        raise UserError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another with --port or --host."
        ) from None


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"

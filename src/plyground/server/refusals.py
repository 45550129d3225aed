"""Waitress refuses some requests before the application sees them. Here it does so in JSON, as the routes do."""

import json
import select
import socket
import time
from contextlib import suppress
from typing import Any

from flask import Flask
from waitress.channel import HTTPChannel
from waitress.server import BaseWSGIServer, create_server
from waitress.task import ErrorTask

MAX_DRAIN_SECONDS = 10
MAX_SILENCE_SECONDS = 0.5


def create_json_server(app: Flask, too_large: str, headers: dict[str, str], **settings: Any) -> Any:
    """A waitress server whose own refusals are JSON with these headers. `too_large` is the reason for a 413."""

    class JsonErrorTask(ErrorTask):  # type: ignore[misc, unused-ignore]
        def execute(self: Any) -> None:
            error = self.request.error
            reason = too_large if error.code == 413 else f"{error.reason}: {error.body}"
            body = json.dumps({"error": reason}).encode()
            self.status = f"{error.code} {error.reason}"
            self.response_headers.extend({"Content-Type": "application/json", **headers}.items())
            self.set_close_on_finish()
            self.content_length = len(body)
            self.write(body)
            if error.code == 413:
                _drain(self.channel.socket)

    class JsonChannel(HTTPChannel):  # type: ignore[misc, unused-ignore]
        error_task_class = JsonErrorTask

    sockets: dict[int, Any] = {}
    server = create_server(app, map=sockets, **settings)
    for listener in sockets.values():  # a name such as localhost may have several addresses
        if isinstance(listener, BaseWSGIServer):
            listener.channel_class = JsonChannel
    return server


def _drain(connection: socket.socket | None) -> None:
    """Discard what the client is still sending. Closing at once would reset it before it has read the answer."""
    deadline = time.monotonic() + MAX_DRAIN_SECONDS
    with suppress(OSError, ValueError):
        while connection and time.monotonic() < deadline:
            readable, _, _ = select.select([connection], [], [], MAX_SILENCE_SECONDS)
            if not readable or not connection.recv(2**20):
                return

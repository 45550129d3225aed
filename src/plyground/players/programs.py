"""Other people's engines, as child processes that speak lines of text."""

import os
import queue
import shlex
import shutil
import subprocess
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil

from plyground.system.errors import UserError, excerpt

DEBIAN_GAMES = "/usr/games"
MAX_LINE = 65_536


class EngineError(Exception):
    """The engine hung, died or answered nonsense. A fresh one may do better."""


def find_program(command: str) -> tuple[str, ...]:
    """The program's path and its arguments. A path with spaces needs quotes only if arguments follow it."""
    search_path = os.pathsep.join([os.environ.get("PATH", ""), DEBIAN_GAMES])
    readings = [[command]]
    with suppress(ValueError):
        readings.append([word.strip('"') for word in shlex.split(command, posix=os.name != "nt")] or [command])
    for name, *arguments in readings:
        if found := shutil.which(os.path.expanduser(name), path=search_path):  # noqa: PTH111  # Path would drop "./"
            return (str(Path(found).absolute()), *arguments)
        if Path(name).name != name and Path(name).is_file():
            raise UserError(f"{name} is not an executable program.")
    raise UserError(
        f"The program {excerpt(readings[-1][0], 200)} is neither on the PATH nor in {DEBIAN_GAMES}. Install it "
        "(apt and Homebrew have 'gnugo' and 'stockfish'), or give its full path."
    )


class Program:
    """It is started without a shell. A thread reads its output, so that waiting can time out on any system."""

    def __init__(self, arguments: Sequence[str]) -> None:
        try:
            self._process = subprocess.Popen(
                arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE
            )
        except OSError as error:
            raise UserError(f"Cannot start {arguments[0]}: {error.strerror}.") from None
        assert self._process.stdin is not None
        self._input = self._process.stdin
        self._lines: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        threading.Thread(target=self._read, args=(self._process.stdout,), daemon=True).start()
        self._last_complaint = ""
        self._listener = threading.Thread(target=self._listen, args=(self._process.stderr,), daemon=True)
        self._listener.start()

    def send(self, line: str) -> None:
        try:
            self._input.write(f"{line}\n".encode())
            self._input.flush()
        except OSError:
            raise self._exited() from None

    def receive(self, deadline: float) -> str:
        """The next line, stripped. The deadline is on the clock of `time.monotonic`."""
        try:
            if (seconds := deadline - time.monotonic()) <= 0:
                raise queue.Empty
            line = self._lines.get(timeout=seconds)
        except queue.Empty:
            raise EngineError("it did not answer in time") from None
        if line is None:
            raise self._exited()
        return line

    def close(self) -> None:
        with suppress(psutil.Error):
            for child in psutil.Process(self._process.pid).children(recursive=True):  # the engine, if this is a script
                child.kill()
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            self._input.close()

    def _read(self, output: IO[bytes]) -> None:
        with output:
            while line := output.readline(MAX_LINE):
                self._lines.put(line.decode(errors="replace").strip())
        self._lines.put(None)

    def _listen(self, errors: IO[bytes]) -> None:
        with errors:
            while line := errors.readline(MAX_LINE):
                self._last_complaint = line.decode(errors="replace").strip() or self._last_complaint

    def _exited(self) -> EngineError:
        self._listener.join(timeout=1)
        return EngineError(
            "it exited" + (f", saying {excerpt(self._last_complaint, 200)}" if self._last_complaint else "")
        )

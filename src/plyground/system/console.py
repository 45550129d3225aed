"""Progress and warnings. All of it goes to standard error, which leaves standard output to results."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

SECONDS_BETWEEN_LOG_LINES = 20
_silent = ContextVar("silent", default=False)


def say(message: str) -> None:
    """Print a message on standard error, unless inside `silence`."""
    if not _silent.get():
        print(message, file=sys.stderr, flush=True)


@contextmanager
def silence() -> Iterator[None]:
    """Turn off messages and progress bars inside the block, as for the stages of trials that run side by side."""
    token = _silent.set(True)
    try:
        yield
    finally:
        _silent.reset(token)


def duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 90 else f"{seconds / 60:.0f} min"


@contextmanager
def progress(label: str | None, total: int) -> Iterator[Callable[[int], None]]:
    """Yield a function that advances a bar on a terminal, or prints now and then in a log. No label hides it."""
    if label is None or _silent.get():
        yield lambda _: None
    elif sys.stderr.isatty():
        yield from _bar(label, total)
    else:
        yield _log_lines(label, total)


@contextmanager
def running_count(label: str, unit: str) -> Iterator[Callable[[int], None]]:
    """As `progress`, for work whose size is not known beforehand."""
    printed = time.monotonic()
    done = 0

    def advance(steps: int) -> None:
        nonlocal done, printed
        done += steps
        if time.monotonic() - printed >= (2 if sys.stderr.isatty() else SECONDS_BETWEEN_LOG_LINES):
            printed = time.monotonic()
            say(f"{label}: {done:,} {unit}")

    yield advance


def _bar(label: str, total: int) -> Iterator[Callable[[int], None]]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(label), total=total)
        yield lambda steps: bar.advance(task, steps)


def _log_lines(label: str, total: int) -> Callable[[int], None]:
    started = printed = time.monotonic()
    done = 0

    def advance(steps: int) -> None:
        nonlocal done, printed
        done += steps
        now = time.monotonic()
        if 0 < done < total and now - printed >= SECONDS_BETWEEN_LOG_LINES:
            printed = now
            say(f"{label}: {done}/{total}, {duration((now - started) * (total - done) / done)} left")

    return advance

"""Time left. Stages are separate processes, so the latest time that each took is kept in a file."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from plyground.system.console import duration, say
from plyground.system.files import read_json, write_json

SECONDS_BETWEEN_STAGES = 1.5  # starting Python, and DVC's bookkeeping


@contextmanager
def timed(path: Path, stage: str, generation: int, generations: int) -> Iterator[None]:
    latest = read_json(path) if path.exists() else {}
    if stage == "selfplay":
        left = (generations - generation + 1) * sum(latest.values())
        forecast = f": about {duration(left)} left before the experiments" if generation > 1 and left else ""
        say(f"Generation {generation} of {generations}{forecast}")
    started = time.monotonic()
    yield
    write_json(path, latest | {stage: time.monotonic() - started + SECONDS_BETWEEN_STAGES})

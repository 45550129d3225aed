"""Telling a trial that another process is working on from one whose process was killed."""

import socket
import time
from typing import Any

import psutil
from optuna.trial import FrozenTrial

OWNER, HEARTBEAT = "owner", "heartbeat"
SECONDS_BETWEEN_HEARTBEATS = 10
SECONDS_OF_SILENCE = 60


def this_process() -> dict[str, Any]:
    process = psutil.Process()
    return {"host": socket.gethostname(), "pid": process.pid, "started": process.create_time()}


class Watch:
    """It times silences by its own clock, since two machines' clocks need not agree."""

    def __init__(self) -> None:
        self.first_seen: dict[tuple[int, Any], float] = {}

    def is_abandoned(self, trial: FrozenTrial) -> bool:
        owner = trial.user_attrs.get(OWNER)
        if owner is None or (owner["host"] == socket.gethostname() and not _is_alive(owner)):
            return True
        since = self.first_seen.setdefault((trial.number, trial.user_attrs.get(HEARTBEAT)), time.monotonic())
        return time.monotonic() - since > SECONDS_OF_SILENCE


def _is_alive(owner: dict[str, Any]) -> bool:
    try:
        process = psutil.Process(owner["pid"])
        is_the_same = abs(process.create_time() - owner["started"]) < 5  # process numbers are used again
        return bool(is_the_same and process.status() != psutil.STATUS_ZOMBIE)
    except psutil.Error:
        return False

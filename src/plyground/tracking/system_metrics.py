"""Measuring the machine's load while work goes on, under the names of MLflow's system metrics.

The samples go to a file, which the mirror sends later. MLflow's own monitor needs an open run, and importing MLflow
would add seconds to every stage.
"""

import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event, Thread

import psutil

SECONDS_BETWEEN_SAMPLES = 10.0
SHORTEST_SAMPLE_SECONDS = 0.1  # the system counts CPU time too coarsely for less
CPU = "system/cpu_utilization_percentage"
GPU_QUERY = ["nvidia-smi", "--query-gpu=utilization.gpu,memory.used", "--format=csv,noheader,nounits"]

Samples = dict[int, dict[str, float]]
"""Metrics by their time in milliseconds, and then by name."""


@contextmanager
def record_system_metrics(file: Path) -> Iterator[None]:
    """Add a sample to the file every ten seconds while the block runs, and one when it ends."""
    ended = Event()
    thread = Thread(target=_sample_until, args=(ended, file), daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


def read_system_metrics(file: Path) -> Samples:
    """Return the samples in the file, if there is one. A line that a crash cut short is left out."""
    samples = {}
    for line in file.read_bytes().splitlines() if file.exists() else []:
        with suppress(ValueError, TypeError):
            milliseconds, metrics = json.loads(line)
            samples[milliseconds] = metrics
    return samples


def _sample_until(ended: Event, file: Path) -> None:
    psutil.cpu_percent()  # each call gives the mean since this thread's previous call
    while not ended.is_set():
        started = time.monotonic()
        ended.wait(SECONDS_BETWEEN_SAMPLES)
        if time.monotonic() - started < SHORTEST_SAMPLE_SECONDS:
            continue
        with suppress(OSError):  # a full disk is for the work itself to report
            file.parent.mkdir(parents=True, exist_ok=True)
            sample = [int(time.time() * 1000), _machine_metrics(file.parent) | _gpu_metrics()]
            with file.open("a", encoding="utf-8") as lines:
                lines.write("\n" + json.dumps(sample))


def _machine_metrics(folder: Path) -> dict[str, float]:
    memory = psutil.virtual_memory()
    disk = psutil.disk_usage(str(folder))
    return {
        CPU: psutil.cpu_percent(),
        "system/system_memory_usage_megabytes": round(memory.used / 1e6, 1),
        "system/system_memory_usage_percentage": memory.percent,
        "system/disk_available_megabytes": round(disk.free / 1e6, 1),
    }


def _gpu_metrics() -> dict[str, float]:
    """Return the load and memory of each NVIDIA GPU, or nothing if the machine has none."""
    metrics = {}
    with suppress(OSError, subprocess.SubprocessError, ValueError):  # a figure that a card lacks reads "[N/A]"
        answer = subprocess.run(GPU_QUERY, capture_output=True, text=True, check=True, timeout=5)
        for number, line in enumerate(answer.stdout.splitlines()):
            load, mebibytes = map(float, line.split(","))
            metrics[f"system/gpu_{number}_utilization_percentage"] = load
            metrics[f"system/gpu_{number}_memory_usage_megabytes"] = round(mebibytes * 2**20 / 1e6, 1)
    return metrics

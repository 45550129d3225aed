"""One `map`, over local processes or a Ray cluster. Tasks carry all they need and return their results."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Annotated, Self, TypeVar

import psutil
from pydantic import Field

from plyground.system.cluster import WORKERS_PER_GPU, Cluster
from plyground.system.errors import UserError

Task = TypeVar("Task")
Result = TypeVar("Result")
ClusterAddress = Annotated[str, Field(pattern=r"^[\w.:\[\]-]+:([1-5]?\d{1,4}|6[0-4]\d{3})$")]
MOST_PROCESSES = 61  # Windows cannot wait on more


def usable_cores() -> int:
    """The cores that this process may use, given its CPU affinity and any quota of its container."""
    from joblib import cpu_count  # it takes a tenth of a second, which only `workers: 0` need pay

    return int(cpu_count())


class Workers:
    """A pool that starts on first use. A count of 0 means one worker a core; 1 stays in this process.

    With the address of a `cluster`, the workers are Ray's and the cores are the cluster's.
    """

    def __init__(self, count: int = 1, cluster: str | None = None, gpu: bool = False) -> None:
        self._cluster = Cluster(cluster, gpu) if cluster else None
        if self._cluster:
            self.count = count or self._cluster.slots
        else:
            self.count = count or min(usable_cores(), WORKERS_PER_GPU if gpu else MOST_PROCESSES)
        self._pool: ProcessPoolExecutor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool is not None:
            self._lifeline.close()
            self._pool.shutdown(cancel_futures=True)
            self._pool = None

    def map(self, function: Callable[[Task], Result], tasks: Sequence[Task]) -> Generator[Result, None, None]:
        """The results, in the order of the tasks. Closing the generator drops the tasks that have not begun."""
        if self._cluster:
            yield from self._cluster.map(function, tasks, self.count)
            return
        if self.count == 1 or len(tasks) <= 1:
            yield from map(function, tasks)
            return
        try:
            yield from self._started().map(function, tasks)
        except BrokenProcessPool:
            raise UserError(
                "A worker process died: it was killed or ran out of memory. Run again, with fewer workers "
                "if memory is short."
            ) from None

    def split(self, items: Sequence[Task], smallest: int, largest: int) -> Iterable[Sequence[Task]]:
        """Runs of `items` that shrink towards the end, so that the workers finish together."""
        start = 0
        while start < len(items):
            share = largest if self.count == 1 else (len(items) - start) // (self.count + 1)
            size = max(smallest, min(largest, share))
            yield items[start : start + size]
            start += size

    def _started(self) -> ProcessPoolExecutor:
        if self._pool is None:
            context = multiprocessing.get_context("spawn")  # OpenMP and CUDA do not survive a fork
            workers_end, self._lifeline = context.Pipe(duplex=False)
            self._pool = ProcessPoolExecutor(self.count, context, _start_worker, (workers_end,))
        return self._pool


def _start_worker(lifeline: Connection) -> None:
    """Exit at once when the parent closes its end of the pipe, which a killed parent does too."""

    def wait() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


def exit_with(ancestor: psutil.Process) -> None:
    """End this process when `ancestor` ends."""

    def watch() -> None:
        with suppress(psutil.Error):
            while ancestor.is_running() and ancestor.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()

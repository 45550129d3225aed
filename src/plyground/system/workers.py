"""One parallel `map`, over local processes or a Ray cluster. Tasks carry all they need and return their results."""

import gc
import io
import logging
import multiprocessing
import os
import pickle
import signal
import socket
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import cache, lru_cache
from itertools import islice
from multiprocessing.connection import Connection
from multiprocessing.reduction import ForkingPickler
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Self, TypeVar

import psutil
from pydantic import Field

from plyground.system.errors import UserError
from plyground.system.files import digest

Task = TypeVar("Task")
Result = TypeVar("Result")
ClusterAddress = Annotated[str, Field(pattern=r"^[\w.:\[\]-]+:([1-5]?\d{1,4}|6[0-4]\d{3})$")]
MAX_PROCESSES = 61  # Windows cannot wait on more
RETRIES = 10  # of a task whose node or process died
CONNECT_SECONDS = 5
WORKERS_PER_GPU = 4  # each holds its own CUDA context
LARGE_BYTES = 2**20
OBJECTS_BETWEEN_COLLECTIONS = 100_000  # at Python's own threshold, the collector slows large imports down


def usable_cores() -> int:
    """The cores that this process may use, given its CPU affinity and any quota of its container."""
    from joblib import cpu_count  # it takes a tenth of a second, which only `workers: 0` need pay

    return int(cpu_count())


class Workers:
    """A pool of processes that starts on first use. A count of 0 means one worker a core; 1 stays in this process.

    With the address of a `cluster`, the workers are Ray's and the cores are the cluster's.
    """

    def __init__(self, count: int = 1, cluster: str | None = None, gpu: bool = False) -> None:
        self._cluster = Cluster(cluster, gpu) if cluster else None
        if self._cluster:
            self.count = count or self._cluster.slots
        else:
            self.count = count or min(usable_cores(), WORKERS_PER_GPU if gpu else MAX_PROCESSES)
        self._pool: ProcessPoolExecutor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool is not None:
            self._parents_end.close()
            self._pool.shutdown(cancel_futures=True)
            self._pool = None

    def map(self, function: Callable[[Task], Result], tasks: Sequence[Task]) -> Generator[Result, None, None]:
        """Yield `function(task)` for each task, in order. Closing the generator drops the tasks that have not begun."""
        if self._cluster:
            yield from self._cluster.map(function, tasks, self.count)
            return
        if self.count == 1 or len(tasks) <= 1:
            yield from map(function, tasks)
            return
        try:
            with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                files: dict[bytes, str] = {}
                calls = [_CallPickler(Path(folder), files).pack(function, task) for task in tasks]
                yield from self._running_pool().map(_run_call, calls)
        except BrokenProcessPool:
            raise UserError(
                "A worker process died: it was killed or ran out of memory. Run again, with fewer workers "
                "if memory is short."
            ) from None

    def split(self, items: Sequence[Task], smallest: int, largest: int) -> Iterable[Sequence[Task]]:
        """Cut `items` into chunks that shrink towards the end, so that the workers finish together."""
        start = 0
        while start < len(items):
            share = largest if self.count == 1 else (len(items) - start) // (self.count + 1)
            size = max(smallest, min(largest, share))
            yield items[start : start + size]
            start += size

    def _running_pool(self) -> ProcessPoolExecutor:
        if self._pool is None:
            context = multiprocessing.get_context("spawn")  # OpenMP and CUDA do not survive a fork
            workers_end, self._parents_end = context.Pipe(duplex=False)
            self._pool = ProcessPoolExecutor(self.count, context, _start_worker, (workers_end,))
        return self._pool


class _CallPickler(ForkingPickler):
    """Pickles a call for a local worker. Large byte strings, such as a model's weights, go in files in `folder`.

    The calls of one `map` share those `files`, so a worker reads a model once and not with every task.
    """

    def __init__(self, folder: Path, files: dict[bytes, str]) -> None:
        self.output = io.BytesIO()
        super().__init__(self.output)
        self.folder = folder
        self.files = files

    def pack(self, function: Callable[[Task], Result], task: Task) -> bytes:
        self.dump((function, task))
        return self.output.getvalue()

    def persistent_id(self, value: object) -> str | None:
        if type(value) is not bytes or len(value) < LARGE_BYTES:
            return None
        if value not in self.files:
            path = self.folder / str(len(self.files))
            path.write_bytes(value)
            self.files[value] = str(path)
        return self.files[value]


class _CallUnpickler(pickle.Unpickler):
    def persistent_load(self, path: str) -> bytes:
        return _read_once(path)


@lru_cache(maxsize=6)  # the files of two models
def _read_once(path: str) -> bytes:
    return Path(path).read_bytes()


def _run_call(call: bytes) -> Any:
    function, task = _CallUnpickler(io.BytesIO(call)).load()
    return function(task)


def _start_worker(pipe: Connection) -> None:
    """Make this worker exit as soon as its parent closes the pipe, which a killed parent does too."""

    def wait() -> None:
        with suppress(EOFError, OSError):
            pipe.recv()
        os._exit(0)

    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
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


class Cluster:
    """A Ray cluster that is already running. Plyground never starts one."""

    def __init__(self, address: str, gpu: bool = False) -> None:
        """`address` is the head node's HOST:PORT. With `gpu`, each task asks for a share of one."""
        self.ray = _connect(address)
        # With max_calls=0 a worker lives on. By default Ray ends a GPU's worker after every task.
        gpu_share = 1 / WORKERS_PER_GPU if gpu else 0.0
        self.remote = self.ray.remote(num_cpus=1, num_gpus=gpu_share, max_retries=RETRIES, max_calls=0)(_run_on_node)
        resources = self.ray.cluster_resources()
        cores = int(resources.get("CPU", 0))
        self.slots = min(cores, int(resources.get("GPU", 0) * WORKERS_PER_GPU)) if gpu else cores
        if self.slots == 0:
            raise UserError(f"The Ray cluster at {address} has no {'GPU' if gpu else 'CPU'}. Start a node with one.")

    def map(self, function: Callable[[Task], Result], tasks: Sequence[Task], at_once: int) -> Iterator[Result]:
        """Yield the results in order. The function, with any model bound into it, goes to each node only once."""
        shared = self.ray.put(function)
        waiting = iter(tasks)
        ordered: deque[Any] = deque()
        running: list[Any] = []
        try:
            while True:
                for task in islice(waiting, at_once - len(running)):
                    running.append(self.remote.remote(_code_digest(), shared, task))
                    ordered.append(running[-1])
                while ordered and ordered[0] not in running:
                    yield self.ray.get(ordered.popleft())
                if not running:
                    return
                _, running = self.ray.wait(running)
        except self.ray.exceptions.RayTaskError as error:
            raise error.cause if isinstance(error.cause, UserError) else error from None
        except self.ray.exceptions.RayError as error:
            raise UserError(f"Ray gave up on a task: {str(error).splitlines()[0][:200]} Run again.") from None
        finally:
            for reference in running:
                self.ray.cancel(reference)


def _connect(address: str) -> Any:
    os.environ.setdefault("RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO", "0")  # Ray's coming default, which it warns of
    try:
        import ray
    except ImportError:
        raise UserError("'cluster' needs Ray. Install it with: pip install 'plyground[ray]'") from None
    if not ray.is_initialized():
        host, _, port = address.rpartition(":")
        try:
            socket.create_connection((host.strip("[]"), int(port)), CONNECT_SECONDS).close()  # Ray retries for minutes
            ray.init(address=address, logging_level=logging.ERROR, log_to_driver=False)
        except (OSError, RuntimeError, ray.exceptions.RayError) as error:
            raise UserError(
                f"Cannot join the Ray cluster at {address} ({str(error).splitlines()[0][:200]}). Run 'ray start' on "
                "this machine first, or set 'cluster' to null."
            ) from None
    return ray


def _run_on_node(code: str, function: Callable[[Task], Result], task: Task) -> Result:
    if code != _code_digest():
        raise UserError(f"The Ray node {socket.gethostname()} has other Plyground code. Install the same on all nodes.")
    return function(task)


@cache
def _code_digest() -> str:
    sources = sorted(Path(__file__).parents[1].rglob("*.py"), key=Path.as_posix)
    return digest(*(path.read_bytes().replace(b"\r\n", b"\n") for path in sources))

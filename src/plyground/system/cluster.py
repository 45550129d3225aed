"""The `map` of `Workers`, on a Ray cluster that is already running. Plyground never starts one."""

import logging
import os
import socket
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from plyground.system.errors import UserError
from plyground.system.files import digest

Task = TypeVar("Task")
Result = TypeVar("Result")

RETRIES = 10  # of a task whose node or process died
CONNECT_SECONDS = 5
WORKERS_PER_GPU = 4  # each holds its own CUDA context


class Cluster:
    def __init__(self, address: str, gpu: bool = False) -> None:
        """`address` is the head node's HOST:PORT. With `gpu`, each task asks for a share of one."""
        self.ray = _connect(address)
        # With max_calls=0 a worker lives on. By default Ray ends a GPU's worker after every task.
        self.remote = self.ray.remote(num_cpus=1, num_gpus=gpu / WORKERS_PER_GPU, max_retries=RETRIES, max_calls=0)(
            _run
        )
        resources = self.ray.cluster_resources()
        cores = int(resources.get("CPU", 0))
        self.slots = min(cores, int(resources.get("GPU", 0) * WORKERS_PER_GPU)) if gpu else cores
        if self.slots == 0:
            raise UserError(f"The Ray cluster at {address} has no {'GPU' if gpu else 'CPU'}. Start a node with one.")

    def map(self, function: Callable[[Task], Result], tasks: Sequence[Task], at_once: int) -> Iterator[Result]:
        """The function, and any model bound into it, goes to each node once rather than with every task."""
        shared, waiting = self.ray.put(function), iter(tasks)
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


def _run(code: str, function: Callable[[Task], Result], task: Task) -> Result:
    if code != _code_digest():
        raise UserError(f"The Ray node {socket.gethostname()} has other Plyground code. Install the same on all nodes.")
    return function(task)


@cache
def _code_digest() -> str:
    sources = sorted(Path(__file__).parents[1].rglob("*.py"), key=Path.as_posix)
    return digest(*(path.read_bytes().replace(b"\r\n", b"\n") for path in sources))

"""How long a new user waits for the compiler. Each figure starts from an empty cache of compiled code.

python benchmarks/first_minute.py [uci] [serve] [all-games]

uci        from starting `plyground uci` to `readyok`, and then to the answer to a `go` of 0.1 s
serve      from starting `plyground serve` to its first answer, and to a Connect Four move by the default model
all-games  `plyground compile`

The CPU time is the figure to trust on a busy machine. `serve` needs the built web page.
"""

import json
import os
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

import psutil

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@contextmanager
def cold_start(*arguments: str) -> Iterator[tuple[subprocess.Popen, Callable[[str], None]]]:
    """Start a command with an empty cache. Yield its process, and a function that prints the time so far."""
    with TemporaryDirectory() as folder:
        started = time.perf_counter()
        cpu_before = cpu_seconds_of_children()
        with subprocess.Popen(
            [sys.executable, "-m", "plyground", *arguments],
            env=os.environ | {"NUMBA_CACHE_DIR": folder},
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            bufsize=1,
        ) as process:

            def note(event: str) -> None:
                cpu = cpu_seconds_of_children() - cpu_before
                print(f"{event:42} {time.perf_counter() - started:6.1f} s, {cpu:6.1f} s of CPU", flush=True)

            try:
                yield process, note
            finally:
                process.kill()


def cpu_seconds_of_children() -> float:
    """The CPU time of the children that have ended, and of those that still run."""
    own = psutil.Process()
    running = [child.cpu_times() for child in own.children()]
    ended = own.cpu_times()
    return ended.children_user + ended.children_system + sum(times.user + times.system for times in running)


def line_with(process: subprocess.Popen, start: str) -> str:
    return next(line for line in process.stdout if line.startswith(start))


def uci() -> None:
    with cold_start("uci") as (process, note):
        process.stdin.write("uci\nisready\n")
        line_with(process, "readyok")
        note("uci: readyok")
        process.stdin.write("position startpos moves e2e4\ngo movetime 100\n")
        line_with(process, "bestmove")
        note("uci: bestmove")


def serve() -> None:
    with cold_start("serve", "--port", "0") as (process, note):
        address = line_with(process, "Serving at").split()[2]
        offers = json.load(DIRECT.open(f"{address}/catalogue.json"))["offers"]
        note("serve: first answer")
        offer = next(offer for offer in offers if offer["game"] == "connect4")
        run = next(run for run in offer["runs"] if run["id"] == offer["defaults"]["mcts"])
        question = {"game": "connect4", "moves": ["4"], "model": run["checkpoints"][run["chosen"]]["id"]}
        headers = {"Content-Type": "application/json"}
        json.load(DIRECT.open(urllib.request.Request(f"{address}/api/think", json.dumps(question).encode(), headers)))
        note("serve: first Connect Four move")


def all_games() -> None:
    with cold_start("compile") as (process, note):
        output, _ = process.communicate()
        assert process.returncode == 0, output
        note("all-games: compiled")


if __name__ == "__main__":
    BENCHMARKS = {"uci": uci, "serve": serve, "all-games": all_games}
    for chosen in sys.argv[1:] or ["uci", "serve"]:
        BENCHMARKS[chosen]()

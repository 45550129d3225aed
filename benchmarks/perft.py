"""Chess's move generator against published perft tables, and its speed on one core.

python benchmarks/perft.py FILE... [--depth N]

A file has lines of `FEN; D1 20; D2 400`, or python-chess's `epd FEN` with `perft DEPTH COUNT` below.
"""

import argparse
import json
import re
import time
from collections.abc import Iterator
from pathlib import Path

import plyground
from plyground.games.check import perft
from plyground.system.files import read_text


def tables(path: Path) -> Iterator[tuple[str, dict[int, int]]]:
    text = re.sub(r"\nperft ", "; D", read_text(path))
    for fen, counts in re.findall(r"^(?:epd )?((?:\w+/){7}[^;\n]+)(;.+)", text, re.MULTILINE):
        yield fen, {int(depth): int(count) for depth, count in re.findall(r"D(\d+)\s+(\d+)", counts)}


def check(path: Path, max_depth: int) -> dict:
    """A position with only deeper counts is checked at its shallowest."""
    chess, agreed, wrong, refused, leaves = plyground.game("chess"), 0, [], [], 0
    perft(chess.position(), 1)  # compile
    started = time.perf_counter()
    for fen, counts in tables(path):
        try:
            position = chess.position(fen)
        except plyground.UserError as error:
            refused.append(str(error))
            continue
        found = {depth: perft(position, depth) for depth in counts if depth <= max(max_depth, min(counts))}
        leaves += sum(found.values())
        if found.items() <= counts.items():
            agreed += 1
        else:
            wrong.append(fen)
    speed = round(leaves / (time.perf_counter() - started))
    return {"file": path.name, "agreed": agreed, "wrong": wrong, "refused": refused, "leaves_per_second": speed}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--depth", type=int, default=4)
    arguments = parser.parse_args()
    for file in arguments.files:
        print(json.dumps(check(file, arguments.depth)), flush=True)

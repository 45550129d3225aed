"""Digests of fixed-seed results, to show that a change to the code changed no behaviour.

python benchmarks/digests.py > before.json
python benchmarks/digests.py --compare before.json [--only connect4 go]...

Each game gets self-play, training, matches, alpha-beta node counts and, where it has a file format, an import.
`go` and `chess-labels` run the training stages of the other two pipelines, and need GNU Go and Stockfish.
Digests are equal only on one kind of CPU.
"""

import argparse
import hashlib
import io
import json
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow.parquet

from plyground.cli.main import app

SMALL_NETWORK = {"blocks": 1, "channels": 8}
NETWORKS = {
    "connect4": {},
    "othello6": {"heads": "cells"},
    "othello8": {"kind": "transformer", "value": "wdl"},
    "go9": {"heads": "cells"},
    "chess": {"heads": "routes"},
}
FILE_SUFFIXES = {"go9": ".sgf", "chess": ".pgn"}
SELF_PLAY = {
    "puct": {},
    "gumbel": {"search": "gumbel", "quick_share": 0.3, "quick_simulations": 2, "precision": "float32"},
}


def command(*arguments: object) -> str:
    """Run a command in this process, and return what it printed."""
    printed = io.StringIO()
    with redirect_stdout(printed), redirect_stderr(io.StringIO()), suppress(SystemExit):
        app([str(argument) for argument in arguments], standalone_mode=False)
    return printed.getvalue()


def digest(content: object) -> str:
    return hashlib.sha256(repr(content).encode()).hexdigest()[:12]


def records_digest(folder: str) -> str:
    return digest([pyarrow.parquet.read_table(shard).to_pylist() for shard in sorted(Path(folder).iterdir())])


def model_digest(folder: str) -> str:
    return digest(Path(folder, "weights.safetensors").read_bytes())


def run_stages(params: dict, *stages: str) -> None:
    Path("changes.yaml").write_text(json.dumps(params | {"workers": 1, "device": "cpu"}))
    command("apply", "changes.yaml")
    for stage in stages:
        command("stage", *stage.split())


def of_game(game: str) -> dict[str, str]:
    found = {}
    for name, settings in SELF_PLAY.items():
        selfplay = {"games": 4 if game == "chess" else 12, "simulations": 8} | settings
        params = {"game": game, "network": SMALL_NETWORK | NETWORKS[game], "selfplay": selfplay}
        run_stages(params | {"train": {"samples_per_position": 1}}, "initialise", "selfplay g01", "train g01")
        found[f"self-play, {name}"] = records_digest(f"data/{game}/g01")
        found[f"training, {name}"] = model_digest(f"models/{game}/g01")
    model = f"model=models/{game}/g01"
    saved = Path("games" + FILE_SUFFIXES.get(game, ".txt"))
    for a, b in ((f"mcts:{model},sims=8,top_k=3", "rollout:sims=8"), (f"policy:{model}", "minimax:depth=1")):
        result = command("match", game, a, b, "--games=4", "--workers=1", "--json", "--save", saved)
        found[f"match, {b}"] = digest((json.loads(result), saved.read_text()))
    Path("positions.txt").write_text("start\n")
    depth = 3 if game == "go9" else 6
    nnue = ["alphabeta:depth=7"] if game == "chess" else []
    for player in (f"minimax:depth={depth}", f"alphabeta:{model},depth=3", *nnue):
        analysis = json.loads(command("analyse", game, "--player", player, "--positions=positions.txt", "--json"))
        found[f"alpha-beta, {player}"] = f"{analysis['nodes']} nodes, {digest(analysis)}"
    if game in FILE_SUFFIXES:
        command("import", game, saved, "--out=imported", "--workers=1")
        found["import"] = records_digest("imported")
    return found


def of_go_pipeline() -> dict[str, str]:
    command("init", ".", "--pipeline=go")
    ppo = {"moves": 300, "games": 4, "epochs": 1}
    params = {"network": SMALL_NETWORK, "data": {"games": 20, "validation_share": 0.3}, "clone": {"samples": 2000}}
    params |= {"ppo": ppo, "interleaved": ppo, "distil": {"rounds": 2}, "selfplay": {"games": 4, "simulations": 4}}
    run_stages(params, "games", "clone", "reinforce ppo", "reinforce interleaved", "distil")
    return {name: model_digest(f"models/go9/{name}") for name in ("early", "cloned", "ppo", "interleaved", "distilled")}


def of_chess_pipeline() -> dict[str, str]:
    command("init", ".", "--pipeline=chess")
    params = {"generate": {"games": 20, "depth": 2}, "train": {"samples": 4000, "batch_size": 64}}
    run_stages(params | {"train.validation_share": 0.3}, "games", "generate", "label", "train", "book")
    return {
        "labels": records_digest("data/chess/generate"),
        "nnue": model_digest("models/chess/best"),
        "book": digest(Path("models/chess/book.json").read_text()),
    }


if __name__ == "__main__":
    parts = {game: lambda game=game: of_game(game) for game in NETWORKS}
    parts |= {"go": of_go_pipeline, "chess-labels": of_chess_pipeline}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--compare", type=Path, help="an earlier output; any difference is an error")
    arguments = parser.parse_args()
    digests = {}
    for part in arguments.only:
        with TemporaryDirectory() as folder, chdir(folder):
            digests |= {f"{part}: {name}": value for name, value in parts[part]().items()}
    print(json.dumps(digests, indent=2))
    if arguments.compare:
        before = json.loads(arguments.compare.read_text())
        changed = [name for name in digests if digests[name] != before.get(name)]
        sys.exit(f"Changed: {'; '.join(changed)}" if changed else None)

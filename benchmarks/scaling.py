"""How a generation of Connect Four scales with workers and with games, on an idle machine with two cores or more.

python benchmarks/scaling.py [--model FOLDER] [--games 6000]
"""

import argparse
import json
import statistics
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import plyground
from plyground.models.folder import Model, find_model, load_model
from plyground.pipelines.layout import Layout
from plyground.pipelines.params import Params
from plyground.self_play.selfplay import SelfPlay, self_play
from plyground.system.workers import Workers

GAME, ROUNDS = plyground.game("connect4"), 3


def games_a_second(model: Model, games: int, count: int, seed: int) -> float:
    """A few games start the workers first. A cache would carry positions over from round to round, so there is none."""
    settings = Params().selfplay
    job = SelfPlay(GAME, model, settings.model_copy(update={"games": games}), seed, cache_megabytes=0)
    with Workers(count) as workers:
        self_play(replace(job, settings=settings.model_copy(update={"games": 100 * count})), workers)
        return self_play(job, workers)[1]["games_per_second"]


def stage_costs(model: Model, games: int) -> dict[str, dict]:
    """The seconds and peak memory of one generation's two stages, as DVC starts them."""
    command, meter = [sys.executable, "-m", "plyground"], [sys.executable, Path(__file__).with_name("resources.py")]
    with TemporaryDirectory() as folder:

        def run(*words: object) -> str:
            return subprocess.run(list(map(str, words)), cwd=folder, check=True, capture_output=True, text=True).stdout

        Path(folder, "params.yaml").write_text(json.dumps({"selfplay": {"games": games}}))
        model.save(Layout(Path(folder), GAME.name).model(0))
        return {stage: json.loads(run(*meter, *command, "stage", stage, "g01")) for stage in ("selfplay", "train")}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, help="the shipped v1 by default")
    parser.add_argument("--games", type=int, default=6000, help="the larger generation; the smaller has a tenth")
    arguments = parser.parse_args()
    model = load_model(arguments.model or find_model(GAME, "v1"), GAME)
    rounds = [[games_a_second(model, arguments.games // 4, count, seed) for count in (1, 2)] for seed in range(ROUNDS)]
    print(json.dumps({"games_a_second": rounds, "times": statistics.median(two / one for one, two in rounds)}))
    for games in (arguments.games // 10, arguments.games):
        print(json.dumps({"games": games, **stage_costs(model, games)}))

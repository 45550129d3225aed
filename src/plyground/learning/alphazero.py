"""AlphaZero: a network improves by learning to predict the results of its own search.

The network gives a position a prior probability for each move (the policy) and an expected result (the value).
Monte Carlo tree search, in `search/mcts.py`, looks ahead with both, and so finds better moves than the policy alone
would. Each generation turns that advantage into a better network, in three steps:

1. Play. The network plays itself, searching before every move. Each position is recorded with the search's visit
   counts, and later with the game's result.
2. Train. The policy is trained towards the visit counts, and the value towards the result.
3. Evaluate. The new network plays fixed opponents, to measure the progress.

The better network makes the search stronger in turn, which gives the next generation better targets still.
`alphazero` is the whole loop. The main pipeline makes the same calls one stage at a time, so that it can resume.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from plyground.arena.match import MatchResult, play_match
from plyground.games.game import Game
from plyground.games.position import Position
from plyground.learning.settings import TrainSettings
from plyground.models.devices import Device
from plyground.models.folder import Model
from plyground.players.mcts import PlaySettings, network_player
from plyground.players.player import Player
from plyground.records.shards import write_shards
from plyground.records.statistics import game_statistics
from plyground.self_play.selfplay import ComputeBudget, SelfPlay, self_play
from plyground.self_play.settings import SelfPlaySettings
from plyground.system.workers import Workers

Figures = dict[str, float]
"""Measurements by name, such as a loss or the mean length of a game."""


class Generation(NamedTuple):
    """What one turn of the loop made and measured."""

    model: Model
    figures: Figures
    """Of its self-play and its training."""
    matches: dict[str, MatchResult]
    """By opponent."""


def generation_name(number: int) -> str:
    return f"g{number:02}"


def alphazero(
    game: Game,
    model: Model,
    generations: int,
    selfplay_settings: SelfPlaySettings,
    train_settings: TrainSettings,
    folder: Path,
    seed_for: Callable[[str, int], int],
    workers: Workers,
    opponents: Mapping[str, Player] = {},
    device: Device = "cpu",
    cache_megabytes: int = 64,
) -> Iterator[Generation]:
    """Improve `model`, which may have random weights, and yield each generation as it is finished.

    The games are written under `folder`. `seed_for` gives the seed of a step, from its name and its generation.
    Every new model replaces its parent: as in the AlphaZero paper, it does not have to win a match first.
    """
    games_so_far = []
    for generation in range(1, generations + 1):
        games_so_far.append(folder / f"{generation:02}")

        seed = seed_for("selfplay", generation)
        job = SelfPlay(game, model, selfplay_settings, seed, generation, device=device, cache_megabytes=cache_megabytes)
        played = play(job, games_so_far[-1], workers)

        model, trained = train(game, model, games_so_far, train_settings, seed_for("train", generation), device)

        player = network_player(game, model, PlaySettings(), device)
        matches = evaluate(player, opponents, generation, seed_for("evaluate", generation), workers)

        yield Generation(model, played | trained, matches)


def play(job: SelfPlay, folder: Path, workers: Workers, budget: ComputeBudget | None = None) -> Figures:
    """Let the job's model play itself, write the games to `folder`, and return figures that describe them.

    `self_play` runs many games at once, and chooses each move with `mcts.simulate`.
    Games need variety, or the network would only ever see the lines that it already likes. So noise is added to the
    priors at the root of each search, and the move is drawn at random in proportion to its visits^(1 / temperature).
    A `budget` of compute may take the place of a fixed number of games.
    """
    records, speed = self_play(job, workers, f"{generation_name(job.generation)} self-play", budget)
    write_shards(folder, job.game, records)
    return game_statistics(job.game, records) | speed


def train(
    game: Game, parent: Model, games_so_far: Sequence[Path], settings: TrainSettings, seed: int, device: Device
) -> tuple[Model, Figures]:
    """Train on from the parent's weights, and return the new model with its losses.

    `games_so_far` has a folder for each generation, oldest first. Only the latest few are used (the replay window),
    because older games came from weaker networks. Positions are drawn from them at random, and gradient descent lowers

        loss = cross_entropy(policy, visit counts / their sum) + value_loss_weight * (value - result) ** 2

    where the result is 1, 0 or -1 for the side to move. `search_value_share` blends the search's own values into that
    result, which makes it less noisy. The optimiser's weight decay stands in for the paper's L2 term.
    `learning/losses.py` computes the loss.
    """
    from plyground.learning import optimiser, replay_window, trainer  # they import torch, which playing does not need

    generation = len(games_so_far)
    window = games_so_far[-settings.window_at(generation) :]
    learning_rate = optimiser.peak_learning_rate(settings, generation)  # it falls from one generation to the next
    replay = replay_window.ReplayTraining(window, settings, seed, learning_rate)
    trained = trainer.train(game, parent, replay, device, f"{generation_name(generation)} training")
    return trained.model, trained.figures


def evaluate(
    player: Player,
    opponents: Mapping[str, Player],
    generation: int,
    seed: int,
    workers: Workers,
    games: int = 100,
    openings: Sequence[Position] = (),
) -> dict[str, MatchResult]:
    """Play a generation's player against each opponent, and return the matches by the opponent's name.

    The opponents never change, so rising scores mean that the network is improving. Falling losses would not show
    that, because the targets change with every generation.
    """
    matches = {}
    for name, opponent in opponents.items():
        label = f"{generation_name(generation)} against {name}"
        matches[name] = play_match((player, opponent), games, seed, workers, label=label, openings=openings)
    return matches

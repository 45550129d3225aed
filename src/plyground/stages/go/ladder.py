"""Matches against GNU Go, under one of two protocols. Our rules count every game."""

from collections.abc import Iterable
from itertools import product
from math import ceil
from typing import Any, NamedTuple

from plyground.arena.match import Match, MatchResult, play_matches
from plyground.arena.saving import save_games
from plyground.games.game import Game
from plyground.games.registry import load_game
from plyground.models.devices import resolve_device
from plyground.models.folder import Model, load_model
from plyground.players.gtp import GtpPlayer, engine_version
from plyground.players.player import MctsPlayer, Player, PolicyPlayer
from plyground.players.specs import GtpSpec, PolicySpec
from plyground.stages.go.layout import CHECKPOINTS, CONTENDERS, GoLayout
from plyground.stages.go.params import Exam, GoParams
from plyground.stats.intervals import mean_with_interval
from plyground.system.console import say
from plyground.system.files import write_json
from plyground.system.seeds import derive_seed
from plyground.system.workers import Workers


class Protocol(NamedTuple):
    komis: tuple[float, ...]
    plies: int
    random_plies: int
    temperature: float


PROTOCOLS = {"reference": Protocol((7.5,), 250, 0, 0.2), "strict": Protocol((5.5, 6.5, 7.5), 400, 2, 0.0)}
CANDIDATES = {"methods": CONTENDERS, "checkpoints": tuple(name for name in CHECKPOINTS if name not in CONTENDERS)}


def run(params: GoParams, layout: GoLayout, name: str) -> None:
    game, exam = load_game(params.game), getattr(params.ladder, name)
    results = {}
    with params.match_pool() as workers:
        for candidate in CANDIDATES.get(name, ["best"]):
            model = load_model(layout.checkpoint(candidate), game)
            cells = sit(game, model, exam, params, workers, f"{name}: {candidate}")
            results[candidate] = figures = _figures(cells) | {"model": model.digest}
            say(f"{candidate}, {_conditions(exam)}: {figures['score']:.1%} in {figures['games']} games against GNU Go")
            played = _pooled(cells.values()).played
            save_games(layout.exam(name).with_suffix("") / f"{candidate}.sgf", game, played, (candidate, "GNU Go"))
    opponent = engine_version(game, GtpSpec(**params.gnugo.model_dump()))
    write_json(layout.exam(name), {"opponent": opponent, **exam.model_dump(), "results": results})


def sit(
    game: Game, model: Model, exam: Exam, params: GoParams, workers: Workers, label: str
) -> dict[tuple[int, float], MatchResult]:
    """A match for each level and komi. The games are shared out evenly, rounded up to whole pairs."""
    komis, plies, random_plies, temperature = PROTOCOLS[exam.protocol]
    device = resolve_device(params.device)
    player: Player = PolicyPlayer(game, PolicySpec(temperature=temperature), model, device)
    if exam.simulations > 1:
        search = params.evaluate.model_copy(update={"simulations": exam.simulations, "temperature": temperature})
        player = MctsPlayer(game, search.spec(), model, device)
    cells = list(product(exam.levels, komis))
    games, matches = 2 * ceil(exam.games / len(cells) / 2), []
    for level, komi in cells:
        gnugo = GtpPlayer(game, GtpSpec(level=level, strict=exam.protocol == "strict", **params.gnugo.model_dump()))
        seed = derive_seed(params.seed, "ladder", label, level, komi)
        matches.append(Match((player, gnugo), games, seed, random_plies, f"komi={komi} plies={plies}"))
    return dict(zip(cells, play_matches(matches, workers, label), strict=True))


def _conditions(exam: Exam) -> str:
    return f"{exam.protocol} protocol, " + ("alone" if exam.simulations == 1 else f"{exam.simulations} simulations")


def _pooled(results: Iterable[MatchResult]) -> MatchResult:
    return MatchResult(tuple(game for result in results for game in result.played))


def _figures(cells: dict[tuple[int, float], MatchResult]) -> dict[str, Any]:
    levels, komis = (dict.fromkeys(keys) for keys in zip(*cells, strict=True))
    by_level = {level: _pooled(cells[level, komi] for komi in komis) for level in levels}
    by_colour = [
        {"komi": komi, "colour": colour, "games": len(scores), **mean_with_interval(scores).as_dict("score")}
        for komi in komis
        for side, colour in enumerate(("Black", "White"))
        if (scores := [game.score for level in levels for game in cells[level, komi].played if game.side == side])
    ]
    whole = _pooled(cells.values())
    return whole.as_dict() | {
        "resignations": sum(bool(game.resigned) for game in whole.played),
        "by_level": [{"level": level, **result.as_dict()} for level, result in by_level.items()],
        "by_colour": by_colour,
    }

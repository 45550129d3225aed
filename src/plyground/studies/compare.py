"""A round robin of runs' models, rated by Bradley-Terry and grouped by setting."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

from plyground.arena.match import Match, play_matches
from plyground.games.registry import game_named, load_game
from plyground.models.folder import INFO, ModelInfo, load_model
from plyground.pipelines.layout import RUN_ID
from plyground.pipelines.params import Params
from plyground.pipelines.store import MODEL_URIS, locate_model, project_store
from plyground.players.mcts import network_player
from plyground.stats.elo import fit_ratings
from plyground.stats.intervals import Z_95, Estimate, Mean
from plyground.system.errors import UserError
from plyground.system.files import read_json, read_text
from plyground.system.seeds import derive_seed
from plyground.tracking.runs import download_model, find_runs
from plyground.tracking.ui import comparison_link, say_link

MAX_ENTRANTS = 40


class Entrant(NamedTuple):
    name: str
    folder: Path
    params: dict[str, str]
    """Empty for a model that was named without a run."""


def compare(params: Params, wanted: Sequence[str], games: int, seed: int) -> dict[str, Any]:
    """Play `games` between each two of the wanted runs or models, searching as `evaluate` says. The mean Elo is 0."""
    entrants = _entrants(params, wanted)
    played = {ModelInfo.parse(read_json(entrant.folder / INFO), entrant.name).game for entrant in entrants}
    if len(played) > 1:
        raise UserError(f"These runs are of different games: {', '.join(sorted(played))}.")
    (name,) = played
    game = load_game(params.game)
    try:
        game = game if game.name == name else game_named(name)
    except UserError:
        raise UserError(f"These runs are of {name}, which is not in games/. Add --set game=FILE.") from None
    players = {
        entrant.name: network_player(game, load_model(entrant.folder, game), params.evaluate, params.device)
        for entrant in entrants
    }
    pairs = list(combinations(players, 2))
    matches = [
        Match((players[a], players[b]), games, derive_seed(seed, "compare", n)) for n, (a, b) in enumerate(pairs)
    ]
    with params.match_pool() as workers:
        results = play_matches(matches, workers, "Round robin")
    pairings = [result.pairing(a, b) for (a, b), result in zip(pairs, results, strict=True)]
    ratings = fit_ratings(pairings, anchor=None)
    differing = _differing(entrants)
    runs = [{"run": name, **ratings[name].as_dict("elo"), "params": differing[name]} for name in players]
    return {
        "game": game.name,
        "games": games,
        **params.evaluate.limit(),
        "runs": sorted(runs, key=lambda run: -ratings[str(run["run"])].value),
        "settings": _by_setting(entrants, ratings, differing),
        "matches": [{"a": a, "b": b} | result.as_dict() for (a, b), result in zip(pairs, results, strict=True)],
    }


def _entrants(params: Params, wanted: Sequence[str]) -> list[Entrant]:
    models = [text for text in wanted if text.startswith(MODEL_URIS) or text == "default" or Path(text, INFO).is_file()]
    names = [_run_id_in(text) or text for text in wanted if text not in models]
    store = project_store(params)
    runs = find_runs(store, names) if names else []
    count = len(runs) + len(set(models))
    if not 2 <= count <= MAX_ENTRANTS:
        raise UserError(f"A comparison takes from 2 to {MAX_ENTRANTS} different runs or models, and this has {count}.")
    say_link(store, "Compare the runs", comparison_link(store, [run.run_id for run in runs]))
    taken = [run.name for run in runs] + models
    entrants = []
    for run in runs:
        name = run.name if taken.count(run.name) == 1 else run.run_id[:8]
        entrants.append(Entrant(name, download_model(store, run.model_uri), run.params))
    game = load_game(params.game)
    return entrants + [Entrant(text, locate_model(game, text, params), {}) for text in dict.fromkeys(models)]


def _run_id_in(folder: str) -> str | None:
    """The MLflow run of a folder that `learn` wrote, if the text names such a folder."""
    path = Path(folder).expanduser() / RUN_ID
    return read_text(path).strip() if path.is_file() else None


def _differing(entrants: Sequence[Entrant]) -> dict[str, dict[str, str]]:
    """Each entrant's values for the keys on which some two disagree."""
    keys = sorted({key for entrant in entrants for key in entrant.params})
    varying = [key for key in keys if len({entrant.params[key] for entrant in entrants if key in entrant.params}) > 1]
    return {
        entrant.name: {key: entrant.params[key] for key in varying if key in entrant.params} for entrant in entrants
    }


def _by_setting(
    entrants: Sequence[Entrant], ratings: dict[str, Estimate], differing: dict[str, dict[str, str]]
) -> list[dict[str, Any]]:
    """A row for each group of runs that differ only in seed, best first. A group of one run has no interval."""
    groups: dict[tuple[tuple[str, str], ...], dict[str, str]] = {}
    for entrant in entrants:
        if entrant.params:
            setting = tuple(item for item in differing[entrant.name].items() if item[0] != "seed")
            groups.setdefault(setting, {}).setdefault(entrant.params["seed"], entrant.name)  # a seed counts once
    means = {}
    for setting, runs in groups.items():
        elos = [ratings[name] for name in runs.values()]
        means[setting] = Mean.of([elo.value for elo in elos], max((elo.high - elo.value) / Z_95 for elo in elos) ** 2)
    order = sorted(means, key=lambda setting: -means[setting].value)
    pairs = len(order) * (len(order) - 1) // 2  # the best is known only afterwards, so every pair is a comparison
    rows = []
    for rank, setting in enumerate(order):
        row = {"params": dict(setting), "runs": list(groups[setting].values()), **means[setting].as_dict("elo")}
        gap = means[setting].minus(means[order[0]]).as_dict("gap", pairs) if rank > 0 else {}
        rows.append(row | gap)
    return rows

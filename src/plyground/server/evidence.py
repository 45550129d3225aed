"""From the results that the pipelines write beside a model to the figures that the page shows."""

from typing import Any, Literal, NamedTuple

from plyground.games.game import Game
from plyground.models.folder import Model
from plyground.records.record import ENGINE
from plyground.stages.go.layout import CHECKPOINTS
from plyground.system.console import duration

Row = dict[str, Any]
Method = Literal["selfplay", "cloning", "supervised"]
KINDS = {"resnet": "a residual network", "transformer": "a transformer"}
FLATTERY = "Under the reference protocol GNU Go's dead stones count as alive, which flatters the network."


class Evidence(NamedTuple):
    """It is empty for a model that came with no results, or with those of other weights."""

    method: Method | None = None
    description: str | None = None
    measures: tuple[Row, ...] = ()
    notes: tuple[str, ...] = ()
    facts: tuple[tuple[str, str], ...] = ()
    starts: tuple[str, ...] = ()


def evidence_in(results: Row, model: Model, game: Game) -> Evidence:
    if results.get("model") == model.digest and "generation" in results:
        return _of_a_generation(results, game)
    if exams := [exam for exam in results.get("results", ()) if exam["model"] == model.digest]:
        return _of_gos_exams(results, exams, game)
    if results.get("training", {}).get("model") == model.digest:
        return _of_supervised(results["training"], results["rating"])
    return Evidence()


def shape_of(model: Model) -> list[tuple[str, str]]:
    network, (planes, height, width) = model.info.network, model.info.input_shape
    blocks = f"{KINDS.get(network.kind)}, {network.blocks} blocks of {network.channels} channels"
    return [
        ("Network", f"an NNUE of width {network.channels}" if network.kind == "nnue" else blocks),
        ("Parameters", f"{model.info.parameters:,}"),
        ("It sees", f"{planes} planes of {height} by {width}"),
    ]


def _measure(what: str, row: Row, key: str, sample: str) -> Row:
    interval = {"value": row[key], "low": row[f"{key}_low"], "high": row[f"{key}_high"]}
    return {"what": what, "unit": "elo" if key == "elo" else "share", **interval, "sample": sample}


def _searching(simulations: int) -> str:
    return "without search" if simulations == 1 else f"with {simulations} simulations"


def _of_a_generation(results: Row, game: Game) -> Evidence:
    """The middle opponent comes first: the time machine shows that score, and it moves the most."""
    how, number, matches = _searching(results["simulations"]), results["generation"], [*results["matches"].items()]
    matches.insert(0, matches.pop((len(matches) - results.get("added_rungs", 0)) // 2))
    measures = [
        _measure(f"scored against {_in_words(opponent)}, {how}", match, "score", f"{match['games']} games")
        for opponent, match in matches
    ]
    for key, way in (("search_error", how), ("network_error", _searching(1))) if "search_error" in results else ():
        sample = f"{results['solved_positions']:,} solved positions"
        measures.append(_measure(f"of its moves threw away a win or a draw, {way}", results, key, sample))
    description = f"Generation {number}" if number else "Random weights"
    starts = tuple(game.training_starts) if number else ()
    return Evidence("selfplay", description, tuple(measures), (), (("Generations", str(number)),), starts)


def _in_words(opponent: str) -> str:
    rollouts = opponent.removeprefix("rollout:sims=")
    return f"plain MCTS with {int(rollouts):,} rollouts" if rollouts.isdigit() else opponent


def _of_gos_exams(results: Row, exams: list[Row], game: Game) -> Evidence:
    measures = []
    for exam in exams:
        levels = ", ".join(map(str, exam["levels"])) if len(exam["levels"]) < 10 else "1 to 10"
        what = f"scored against {exam['opponent']} (level {levels}), {_searching(exam['simulations'])}"
        measures.append(_measure(what, exam, "score", f"{exam['games']} games, {exam['protocol']} protocol"))
    notes = (FLATTERY,) if any(exam["protocol"] == "reference" for exam in exams) else ()
    only_cloned = results["name"] in CHECKPOINTS and CHECKPOINTS[results["name"]].stage == "clone"
    starts = () if only_cloned else tuple(game.training_starts)
    return Evidence("cloning", results["description"], tuple(measures), notes, (), starts)


def _games_of(source: str) -> str:
    return "an engine's games" if source == ENGINE else f"games from {source}"


def _of_supervised(training: Row, rating: Row | None) -> Evidence:
    measures = [
        _measure(f"of the moves predicted in {_games_of(source)}", row, "top_1", f"{row['games']} held-out games")
        for source, row in training["held_out"].items()
    ]
    if rating:
        kind = rating["player"].partition(":")[0]
        what = f"Elo as {kind}, against {rating['engine']} at {rating['seconds']:g} s a move"
        measures.insert(0, _measure(what, rating, "elo", f"{rating['games']} games"))
    notes = (rating["caveat"],) if rating else ("Its playing strength is not measured.",) * bool(measures)
    facts = (("Samples", f"{training['best']['step']:,}"), ("Training time", duration(training["seconds"])))
    return Evidence("supervised", "The trained model", tuple(measures), notes, facts)

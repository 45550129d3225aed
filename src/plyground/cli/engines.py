"""Commands that measure games and players."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import plyground
from plyground.cli.options import AsJson, GameName, Handicap, Komi, Openings, PlayerSpec, Seed, WorkerCount

if TYPE_CHECKING:
    from plyground.games.position import Position
    from plyground.players.player import Decision


def match(
    game: GameName,
    a: Annotated[str, Argument(help="The player that every figure is for.")],
    b: Annotated[str, Argument(help="Its opponent.")],
    games: Annotated[int | None, Option(min=1, help="100 by default; with --sprt, at most 10,000.")] = None,
    seed: Seed = 0,
    save: Annotated[
        Path | None, Option(dir_okay=False, help="Write the games as text, .parquet, .sgf or .pgn.")
    ] = None,
    opening_plies: Annotated[int, Option(min=0, help="Random moves at the start of each pair of games.")] = 4,
    openings: Openings = None,
    device: Annotated[str, Option(help="For networks: cpu, cuda, mps or auto.")] = "cpu",
    sprt: Annotated[bool, Option("--sprt", help="Stop once it is clear whether A leads by ELO1 or ELO0.")] = False,
    elo0: Annotated[float | None, Option(help="For --sprt: the lead that is not worth having; 0 by default.")] = None,
    elo1: Annotated[float | None, Option(help="For --sprt: the lead to detect; 30 by default.")] = None,
    workers: WorkerCount = 0,
    cluster: Annotated[str | None, Option(metavar="HOST:PORT", help="Play on this Ray cluster.")] = None,
    komi: Komi = None,
    handicap: Handicap = None,
    as_json: AsJson = False,
) -> None:
    """Play A against B, each opening with both colours."""
    from plyground.arena.saving import prepare_to_save, save_games

    if save:
        prepare_to_save(save, plyground.game(game))
    bounds = (elo0 or 0.0, 30.0 if elo1 is None else elo1) if sprt or (elo0, elo1) != (None, None) else None
    options: dict[str, Any] = {"workers": workers, "cluster": cluster, "opening_plies": opening_plies, "sprt": bounds}
    options |= {"komi": komi, "handicap": handicap, "openings": openings, "device": device.lower()}
    result = plyground.match(game, a, b, games or (10_000 if bounds else 100), seed, progress=True, **options)
    _, low, high = result.interval
    print(
        json.dumps(result.as_dict())
        if as_json
        else f"{a} against {b}\n"
        f"{result.wins} wins, {result.draws} draws, {result.losses} losses; {result.distinct_games} distinct games\n"
        f"Score {result.score:.1%} ({low:.1%} to {high:.1%}), "
        f"Elo {result.elo:+.0f} ({result.elo_low:+.0f} to {result.elo_high:+.0f}), with 95% intervals"
    )
    if (forfeits := result.as_dict()["time_forfeits"]) and not as_json:
        print(f"Games lost on time: {forfeits}")
    if bounds and not as_json:
        print(f"Sequential test of {bounds[0]:+g} against {bounds[1]:+g} Elo: {result.verdict}")
    if save:
        save_games(save, plyground.game(game), result.played, (a, b))


def analyse(
    game: GameName,
    positions: Annotated[Path, Option(help="A file with one position a line.")],
    player: PlayerSpec = "mcts:model=default",
    seed: Seed = 0,
    workers: WorkerCount = 0,
    komi: Komi = None,
    handicap: Handicap = None,
    as_json: AsJson = False,
) -> None:
    """A player's move, value and policy for each position."""
    from plyground.arena.analysis import analyse
    from plyground.records.position_list import read_positions
    from plyground.system.workers import Workers

    analyst = plyground.player(game, player)
    listed = read_positions(positions, analyst.game, analyst.game.start_with(komi=komi, handicap=handicap))
    with Workers(workers) as pool:
        decisions = analyse(analyst, [position for position in listed if not position.finished], seed, pool)
        for position in listed:
            decision = None if position.finished else next(decisions)
            line = opinion(position, decision) if decision else position.verdict()
            print(json.dumps(_analysis(position, decision)) if as_json else f"{position}: {line}")


def opinion(position: "Position", decision: "Decision") -> str:
    """The move, the mover's chance of winning, and the player's favourite moves."""
    favourites = sorted(decision.policy.items(), key=lambda item: -item[1])[:3]
    shares = ", ".join(f"{position.move_name(move)} {share:.0%}" for move, share in favourites if share > 0)
    chance = "" if decision.win_probability is None else f"win probability {decision.win_probability:.0%}; "
    return f"{position.move_name(decision.move)} ({chance}policy {shares})"


def _analysis(position: "Position", decision: "Decision | None") -> dict[str, Any]:
    if decision is None:
        verdict = {"value": position.result, "win_probability": (1 + position.result) / 2}
        return {"position": str(position), "move": None, **verdict, "policy": {}}
    return {
        "position": str(position),
        "move": position.move_name(decision.move),
        "value": decision.value,
        "win_probability": decision.win_probability,
        "policy": {position.move_name(move): share for move, share in decision.policy.items()},
        **decision.details,
    }


def bench(
    game: GameName,
    model: Annotated[str | None, Option(help="By default the shipped model, or else a random network.")] = None,
    simulations: Annotated[int, Option(min=1, max=100_000)] = 64,
    games: Annotated[int, Option(min=4, max=10_000, help="Self-play games for each worker.")] = 200,
    workers: WorkerCount = 1,
    as_json: AsJson = False,
) -> None:
    """The speed of self-play and of plain MCTS on this machine."""
    from plyground.arena.speed import measure_speed
    from plyground.models.folder import load_model, shipped_models
    from plyground.networks.settings import NetworkSettings
    from plyground.self_play.settings import SelfPlaySettings
    from plyground.stages.store import locate_model
    from plyground.system.workers import Workers

    loaded = plyground.game(game)
    if model or shipped_models(loaded):
        network = load_model(locate_model(loaded, model or "default"), loaded)
    else:
        from plyground.learning.export import random_model

        network = random_model(loaded, NetworkSettings(), seed=0)
    with Workers(workers) as pool:
        settings = SelfPlaySettings.parse({"games": games * pool.count, "simulations": simulations}, "bench")
        speed = measure_speed(loaded, network, settings, pool)
    print(
        json.dumps(speed)
        if as_json
        else f"Self-play: {speed['selfplay_sims_per_second']:,.0f} simulations a second, "
        f"{speed['network_share']:.0%} of the time in the network\n"
        f"Plain MCTS: {speed['rollout_sims_per_second']:,.0f} simulations a second"
    )


def perft(
    game: GameName,
    depth: Annotated[int, Option(min=0, max=100)],
    position: Annotated[str, Option(help="The moves played, or a board such as a FEN.")] = "start",
    count_finished: Annotated[
        bool | None,
        Option(help="Whether a game that ends early is a leaf. By default as the game's published tables have it."),
    ] = None,
    komi: Komi = None,
    handicap: Handicap = None,
    as_json: AsJson = False,
) -> None:
    """Count the move sequences of a given length."""
    from plyground.games.perft import perft

    rules = plyground.game(game)
    nodes = perft(rules.position(position, rules.start_with(komi=komi, handicap=handicap)), depth, count_finished)
    print(json.dumps({"nodes": nodes}) if as_json else nodes)


def check(game: GameName) -> None:
    """Test a game against the game contract."""
    from plyground.games.check import check_game

    loaded = plyground.game(game)
    check_game(loaded)
    print(f"{loaded.name} keeps the game contract.")

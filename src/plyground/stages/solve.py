"""The solved positions that every generation is measured on. Nothing trains on them."""

from plyground.arena.error_rate import solve_endgames
from plyground.games.registry import load_game
from plyground.records.solved import read_solved, write_solved
from plyground.stages.layout import Layout
from plyground.stages.params import Params
from plyground.system.console import say
from plyground.system.seeds import derive_seed


def run(params: Params, layout: Layout) -> None:
    game = load_game(params.game)
    if game.solved_positions:
        table = read_solved(game.solved_positions, game)
    elif not game.solvable:
        table = []
    else:  # the same positions whatever the run's seed, so that runs can be compared
        table = solve_endgames(game, params.solve.positions, params.solve.plies_from_end, derive_seed("solve"))
    write_solved(layout.solved, table)
    say(f"{len(table):,} solved positions" if table else "No endgame could be solved, so there will be no error rate")

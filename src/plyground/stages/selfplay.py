"""A generation's games, played by its parent."""

from functools import reduce

from plyground.games.game import Game
from plyground.games.position import Position, start_position
from plyground.games.registry import load_game
from plyground.models.devices import resolve_device
from plyground.models.folder import load_model
from plyground.records.record import GameRecord
from plyground.records.shards import write_shards
from plyground.records.statistics import describe
from plyground.self_play.allowance import Allowance
from plyground.self_play.selfplay import SelfPlay, self_play
from plyground.stages.layout import Layout
from plyground.stages.params import Params, generation_name
from plyground.stages.polish import selfplay_at
from plyground.system.console import say
from plyground.system.files import write_json, write_text
from plyground.system.seeds import derive_seed

SAMPLE_GAMES = 4


def run(params: Params, layout: Layout, generation: int, allowance: Allowance | None = None) -> None:
    game, device, name = load_game(params.game), resolve_device(params.device), generation_name(generation)
    parent = load_model(layout.model(generation - 1), game)
    seed = derive_seed(params.seed, "selfplay", generation)
    settings = selfplay_at(generation, params.selfplay, params.polish)
    job = SelfPlay(game, parent, settings, seed, generation, device, params.cache_megabytes)
    with params.match_pool() as workers:
        records, speed = self_play(job, workers, f"{name} self-play", allowance)
    figures = describe(game, records) | speed
    write_shards(layout.records(generation), game, records)
    write_json(layout.figures(generation, "selfplay.json"), figures)
    samples = "\n\n".join(_as_text(game, record) for record in records[:SAMPLE_GAMES])
    write_text(layout.figures(generation, "sample_games.txt"), samples + "\n")
    say(
        f"{name} self-play: {len(records):,} games of {figures['game_length']:.0f} plies, "
        f"{speed['simulations_per_second']:,.0f} simulations a second"
    )


def _as_text(game: Game, record: GameRecord) -> str:
    end = reduce(Position.after, record.moves, start_position(game, record.start))
    return f"{end}\n{end.verdict()}; random opening moves: {record.values.count(None)}\n{game.draw(end.state)}"

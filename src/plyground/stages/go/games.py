"""The games to clone: the user's SGF, or else GNU Go's against itself."""

from collections import Counter
from functools import reduce

from plyground.arena.match import Match, PlayedGame, play_matches
from plyground.formats.importing import Tally, import_some
from plyground.games.game import Game
from plyground.games.position import Position, start_position
from plyground.games.registry import load_game
from plyground.players.gtp import GtpPlayer
from plyground.players.specs import GtpSpec
from plyground.records.record import GameRecord
from plyground.records.shards import write_shards
from plyground.stages.go.layout import GoLayout
from plyground.stages.go.params import GoParams
from plyground.system.console import say
from plyground.system.files import atomic, write_json
from plyground.system.seeds import derive_seed
from plyground.system.workers import Workers

MOST_RANDOM_PLIES = 4


def run(params: GoParams, layout: GoLayout) -> None:
    game, data = load_game(params.game), params.data
    with params.pool() as workers, atomic(layout.games) as folder:
        if data.files:
            tally = import_some(game, data.files, folder, data, workers)
        else:
            records = _gnugos_games(game, params, workers)
            tally = Tally(*write_shards(folder, game, records))
            say(str(tally))
    write_json(layout.tally, vars(tally))


def _gnugos_games(game: Game, params: GoParams, workers: Workers) -> list[GameRecord]:
    """Its own choices vary little, so games begin at every training start, after up to four random moves."""
    player = GtpPlayer(game, GtpSpec(level=params.data.level, **params.gnugo.model_dump()))
    starts = game.training_starts
    plan = Counter(
        (starts[pair % len(starts)], pair % (MOST_RANDOM_PLIES + 1)) for pair in range(params.data.games // 2)
    )
    matches = [
        Match((player, player), 2 * pairs, derive_seed(params.seed, "games", start, plies), plies, start)
        for (start, plies), pairs in plan.items()
    ]
    results = play_matches(matches, workers, "GNU Go against itself")
    distinct = {
        (played.start, played.moves): _as_record(game, played, match.opening_plies)
        for match, result in zip(matches, results, strict=True)
        for played in result.played
    }
    return list(distinct.values())


def _as_record(game: Game, played: PlayedGame, random_plies: int) -> GameRecord:
    record = GameRecord(played.start, "GNU Go")
    for ply, move in enumerate(played.moves):
        (record.add_unlabelled_move if ply < random_plies else record.add_played_move)(move)
    record.finish(reduce(Position.after, played.moves, start_position(game, played.start)))
    return record

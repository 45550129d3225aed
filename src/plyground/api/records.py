"""`selfplay` and `read_records`, and the `Records` that both return."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

import numpy as np
import pyarrow as pa

from plyground.api.playing import AnyGame, AnyPlayer, check_seed_and_workers
from plyground.api.playing import player as make_player
from plyground.games.game import Game
from plyground.games.position import Position, start_position
from plyground.games.registry import game_named, load_game
from plyground.players.mcts import MctsPlayer
from plyground.records.examples import examples_from
from plyground.records.record import GameRecord
from plyground.records.replay import plies_of
from plyground.records.shards import (
    GAMES_PER_BATCH,
    as_table,
    check_unused,
    game_of,
    read_columns,
    shards_in,
    write_shard,
    write_shards,
)
from plyground.self_play.any_player import play_itself
from plyground.self_play.selfplay import MIN_GAMES, SelfPlay, self_play
from plyground.self_play.settings import SelfPlaySettings
from plyground.system import notebook
from plyground.system.errors import UserError
from plyground.system.workers import Workers

if TYPE_CHECKING:
    import pandas as pd

    from plyground.api.dataset import ExampleDataset

COLUMNS = ("game", "ply", "position", "side", "move", "policy", "value", "result", "weight", "source")
OPENING_KEYS = ("random_opening_share", "random_opening_plies")
SHOWN_GAMES = 5


@dataclass(frozen=True, eq=False, repr=False)
class Records:
    """Games in memory, with their training targets. It acts as a list of `GameRecord`s, and `+` joins two."""

    game: Game
    table: pa.Table
    """A row for each game, as in a shard."""

    @property
    def positions(self) -> int:
        """The number of positions to learn from. Those of a random opening are not among them."""
        return sum(int(np.count_nonzero(weights.flatten())) for weights in self.table["weights"].chunks)

    def to_pandas(self) -> "pd.DataFrame":
        """Return a row for each position in which a move was played. `value` and `result` are for the side to move."""
        import pandas as pd

        plies_of(self.game, self.table)  # it checks that the records fit the game
        rows = [(number, *row) for number, record in enumerate(self) for row in _rows_of(self.game, record)]
        return pd.DataFrame(rows, columns=COLUMNS).astype({"value": float, "result": float})

    def dataset(self, encoding: str | None = None, augment: bool = False) -> "ExampleDataset":
        """Return the positions to learn from as a torch `Dataset` of (planes, policy, value).

        The value is the game's result for the side to move, or NaN if that is unknown. A position may be mirrored or
        rotated, together with its policy. With `augment`, it comes once under each of the game's symmetries.
        """
        from plyground.api.dataset import ExampleDataset

        encoding = encoding or self.game.default_encoding
        examples = examples_from(self.game, encoding, self.table, search_share=0.0)
        return ExampleDataset(self.game, encoding, examples, augment)

    def save(self, path: str | Path) -> Path:
        """Write a `.parquet` file, or else a new folder of such files, and return its path."""
        path = Path(path).expanduser()
        if path.suffix.lower() == ".parquet" and not path.is_dir():
            write_shard(path, self.game, list(self))
        elif path.suffix[1:].isalpha() and not path.is_dir():
            raise UserError(f"Records cannot be saved as {path.suffix}. Name a .parquet file or a folder.")
        else:
            check_unused(path)
            write_shards(path.resolve(), self.game, self)
        return path

    def __len__(self) -> int:
        return len(self.table)

    def __iter__(self) -> Iterator[GameRecord]:
        return (GameRecord(**row) for batch in self.table.to_batches(GAMES_PER_BATCH) for row in batch.to_pylist())

    @overload
    def __getitem__(self, index: int) -> GameRecord: ...

    @overload
    def __getitem__(self, index: slice) -> "Records": ...

    def __getitem__(self, index: int | slice) -> "GameRecord | Records":
        rows = np.atleast_1d(np.arange(len(self))[index])
        chosen = Records(self.game, self.table.take(rows))
        return chosen if isinstance(index, slice) else next(iter(chosen))

    def __add__(self, other: "Records") -> "Records":
        if other.game.name != self.game.name:
            raise UserError(f"Records of {other.game.name} cannot be joined to records of {self.game.name}.")
        return Records(self.game, pa.concat_tables([self.table, other.table]))

    def _summary(self) -> str:
        return f"{len(self):,} games of {self.game.name}, with {self.positions:,} positions to learn from"

    def __repr__(self) -> str:
        return f"<Records: {self._summary()}>"

    def _repr_html_(self) -> str:
        rows = []
        for number, record in enumerate(self[:SHOWN_GAMES]):
            end = start_position(self.game, record.start).play(*record.moves)
            rows.append([str(number), record.source, end.verdict() if end.finished else record.ending, str(end)])
        return notebook.paragraph(self._summary()) + notebook.table(["Game", "Source", "Ending", "Moves"], rows)


def _rows_of(game: Game, record: GameRecord) -> Iterator[tuple[Any, ...]]:
    """Yield all of `COLUMNS` but the first, for each ply."""
    position: Position = start_position(game, record.start)
    for ply, move in enumerate(record.moves):
        total = sum(record.policy_visits[ply])
        counts = zip(record.policy_moves[ply], record.policy_visits[ply], strict=True)
        policy = {position.move_name(option): visits / total for option, visits in counts if visits}
        result = None if record.result is None else record.result * (-1) ** ply + 0.0  # a draw is never -0.0
        targets = (policy, record.values[ply], result, record.weights[ply])
        yield ply, str(position), position.side, position.move_name(move), *targets, record.source
        position = position.after(move)


def read_records(path: str | Path | Sequence[str | Path], game: AnyGame | None = None) -> Records:
    """Read a `.parquet` file of records, a folder of them, or a list of either.

    `game` is needed only for a game of your own whose file is not in `games/`.
    """
    shards = [shard for one in ([path] if isinstance(path, str | Path) else path) for shard in shards_at(one)]
    loaded = game_in(shards, game)
    return Records(loaded, pa.concat_tables(read_columns(shard, loaded) for shard in shards))


def shards_at(path: str | Path) -> list[Path]:
    return shards_in(Path(path).expanduser())


def game_in(shards: Sequence[Path], game: AnyGame | None = None) -> Game:
    """Return the game that is given, or else the one that the first shard names."""
    if not shards:
        raise UserError("No records were given.")
    if game is not None:
        return load_game(game)
    name = game_of(shards[0])
    try:
        return game_named(name)
    except UserError as error:
        raise UserError(f"{shards[0]}: {error} For a game of your own, give its file as the game.") from None


def selfplay(
    game: AnyGame,
    player: AnyPlayer = "mcts:sims=32",
    games: int = 100,
    seed: int = 0,
    *,
    settings: Mapping[str, Any] | None = None,
    workers: int = 1,
    progress: bool = False,
) -> Records:
    """Let a player play itself, and return the games with its policy and its value at each move.

    An `mcts` player with no clock or book plays as in AlphaZero's training, with noise and a temperature. `settings`
    changes keys of the `selfplay` section, such as `noise_weight`. Any other player plays as it does in a match, after
    a random opening, and `settings` takes only `random_opening_share` and `random_opening_plies`.
    """
    check_seed_and_workers(seed, workers, "selfplay")
    made = make_player(game, player)
    changes = {key.removeprefix("selfplay."): value for key, value in (settings or {}).items()}
    games = changes.pop("games", games)
    made.check()
    label = "Self-play" if progress else None
    with Workers(workers, gpu=made.needs_gpu) as pool:
        if isinstance(made, MctsPlayer) and made.spec.seconds is None:
            chosen = _settings(_search_keys(made) | changes, games)
            records, _ = self_play(SelfPlay(made.game, made.model, chosen, seed, device=made.device), pool, label)
        else:
            chosen = _settings({"random_opening_share": 1.0} | changes, games)
            if unread := [key for key in changes if key not in OPENING_KEYS]:
                raise UserError(f"selfplay: '{unread[0]}' is only for an mcts player that has no clock or book.")
            records = play_itself(made, chosen, seed, pool, label)
    return Records(made.game, as_table(records))


def _search_keys(player: MctsPlayer) -> dict[str, Any]:
    """The player's simulations, and whichever other keys of self-play its text names."""
    keys = player.spec.model_dump(include=player.spec.model_fields_set & set(SelfPlaySettings.model_fields))
    if "temperature" in keys:
        keys["late_temperature"] = keys["temperature"]
    return keys | {"simulations": player.spec.budget().simulations}


def _settings(keys: dict[str, Any], games: int) -> SelfPlaySettings:
    """Check the settings. Unlike a generation, which is trained on, this may have a single game."""
    is_few = isinstance(games, int) and 1 <= games < MIN_GAMES
    if isinstance(games, int) and games < 1:
        raise UserError(f"selfplay: 'games' is {games}, but it should be at least 1.")
    settings = SelfPlaySettings.parse(keys | {"games": MIN_GAMES if is_few else games}, "selfplay")
    return settings.model_copy(update={"games": games}) if is_few else settings

"""What is on offer. A request can name only what is listed here, and names a model by its hash."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from plyground.games.game import Game
from plyground.models.folder import Model, default_name
from plyground.server.evidence import shape_of
from plyground.server.runs import Checkpoint, Run
from plyground.system.errors import UserError, excerpt, suggest
from plyground.system.files import digest

MAX_SIMULATIONS, MAX_SECONDS = 3200, 5
ORDER = ("go9", "chess", "connect4", "othello6", "othello8")


@dataclass(frozen=True)
class Catalogue:
    games: Sequence[Game]
    runs: Sequence[Run]
    """The first of each game is its default."""
    title: str = "Plyground"

    @cached_property
    def models(self) -> dict[str, Model]:
        return {one.model.digest: one.model for run in self.runs for one in run.checkpoints}

    def game(self, name: str) -> Game:
        games = {game.name: game for game in self.games}
        if name not in games:
            raise UserError(f"The game {excerpt(name)} is not on offer. {suggest(name, games)}")
        return games[name]

    def model(self, game: Game, name: str) -> Model:
        if name not in self.models or self.models[name].info.game != game.name:
            raise UserError(
                f"The model {excerpt(name)} is not on offer for {game.name}. Use an id from catalogue.json."
            )
        return self.models[name]

    def as_dict(self, engine: Literal["server", "browser"]) -> dict[str, Any]:
        """Games with a model of the user's come first."""
        own = {run.game.name for run in self.runs if not run.is_shipped}
        games = sorted(self.games, key=lambda game: (game.name not in own, (*ORDER, game.name).index(game.name)))
        limits = {"simulations": MAX_SIMULATIONS, "seconds": MAX_SECONDS}
        return {"title": self.title, "engine": engine, "limits": limits, "offers": [*map(self._offer, games)]}

    def _offer(self, game: Game) -> dict[str, Any]:
        runs = list({_id(run): run for run in reversed(self.runs) if run.game.name == game.name}.values())
        runs.sort(key=self.runs.index)
        defaults: dict[str, str] = {}
        for kind in ("mcts", "alphabeta") if game.has_tactics else ("mcts",):
            fitting = [run for run in runs if kind == "alphabeta" or _has_policy(run)] or runs
            usual = (run for run in fitting if not run.is_shipped or _last(run).name == default_name(game, kind))
            defaults |= {kind: _id(next(usual, fitting[0]))} if fitting else {}
        taken: Counter[str] = Counter()
        listed = []
        for run in runs:
            taken[run.name] += 1
            listed.append(_describe(run) | {"name": run.name + f" ({taken[run.name]})" * (taken[run.name] > 1)})
        return {"game": game.name, "colours": game.colours, "runs": listed, "defaults": defaults}


def _last(run: Run) -> Checkpoint:
    return run.checkpoints[run.chosen]


def _id(run: Run) -> str:
    return digest(*(one.model.digest for one in run.checkpoints))


def _has_policy(run: Run) -> bool:
    return _last(run).model.info.network.has_policy


def _describe(run: Run) -> dict[str, Any]:
    checkpoints = [
        {"id": model.digest, "name": name, "description": evidence.description or name}
        | {"measures": evidence.measures, "notes": evidence.notes, "starts": sorted(set(evidence.starts))}
        for name, model, evidence in run.checkpoints
    ]
    return {
        "id": _id(run),
        "method": _last(run).evidence.method,
        "facts": [*shape_of(_last(run).model), *_last(run).evidence.facts],
        "hasPolicy": _has_policy(run),
        "checkpoints": checkpoints,
        "chosen": run.chosen % len(checkpoints),
    }

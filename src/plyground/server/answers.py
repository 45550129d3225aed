"""What the server is asked, and what it answers. Each request carries its whole game, so the server keeps none."""

from functools import cache, lru_cache
from itertools import product
from typing import Annotated, Any, Literal

from pydantic import Field

from plyground.formats.books import Book, load_book
from plyground.games.game import Game
from plyground.games.position import START, Position, start_position
from plyground.players.alphabeta import AlphaBetaPlayer
from plyground.players.book import BookPlayer
from plyground.players.player import MctsPlayer, Player, PolicyPlayer, RolloutPlayer, SearchMemory
from plyground.players.specs import AlphaBetaSpec, MctsSpec, PolicySpec, RolloutSpec
from plyground.protocols.pages import page_for
from plyground.server.catalogue import MAX_SECONDS, MAX_SIMULATIONS, Catalogue
from plyground.system.errors import UserError
from plyground.system.settings import Settings

MAX_PLIES = 1000


class Line(Settings):
    game: str
    start: str = Field(START, max_length=400)
    moves: list[Annotated[str, Field(max_length=40)]] = Field([], max_length=MAX_PLIES)

    def positions(self, game: Game) -> list[Position]:
        positions = [start_position(game, self.start)]
        for number, name in enumerate(self.moves, start=1):
            try:
                positions.append(positions[-1].after(positions[-1].parse_move(name)))
            except UserError as error:
                raise UserError(f"Move {number}: {error}") from None
        return positions


class Question(Line):
    model: str | None = None
    search: Literal["off", "mcts", "alphabeta"] = "mcts"
    simulations: int = Field(100, ge=1, le=MAX_SIMULATIONS)
    seconds: float = Field(0.5, ge=0.001, le=MAX_SECONDS)
    """For alpha-beta. A tree search stops after the most seconds allowed."""
    temperature: float = Field(0.0, ge=0, le=10)
    book: bool = False


class Pasted(Settings):
    game: str
    text: str


def view(catalogue: Catalogue, line: Line) -> dict[str, Any]:
    game = catalogue.game(line.game)
    *before, end = line.positions(game)
    page = page_for(game)
    return {
        "side": end.side,
        "legal": [end.move_name(move) for move in end.legal_moves.tolist()],
        "result": end.result * (-1) ** end.side if end.finished else None,
        "notation": [page.label(position, move) for position, move in zip(before, end.moves, strict=True)],
        **page.details(end),
    }


def load(catalogue: Catalogue, pasted: Pasted) -> dict[str, Any]:
    game = catalogue.game(pasted.game)
    end, tags = page_for(game).read(game, pasted.text)
    return {"start": end.start, "moves": end.move_names(), "tags": tags}


def prepare(catalogue: Catalogue, question: Question) -> tuple[Player, Position]:
    """All the checking, which need not wait for the engine."""
    game = catalogue.game(question.game)
    player, position = _player(catalogue, game, question), question.positions(game)[-1]
    if position.finished:
        raise UserError("The game is over, so there is no move to choose.")
    return BookPlayer(game, player, _book(game)) if question.book and game.fen else player, position


def think(player: Player, position: Position) -> dict[str, Any]:
    decision, label = player.decide(position), page_for(position.game).label
    total, counts_visits = decision.weights.sum().item(), "simulations" in decision.details
    options = [
        {"move": position.move_name(move), "label": label(position, move), "share": weight / total}
        | ({"visits": weight} if counts_visits else {})
        for weight, move in sorted(zip(decision.weights.tolist(), decision.moves.tolist(), strict=True), reverse=True)
        if weight > 0
    ]
    details = {key: detail for key, detail in decision.details.items() if key in ("book", "depth", "nodes")}
    return {"move": position.move_name(decision.move), "value": decision.value, "options": options, **details}


def compile_all(catalogue: Catalogue) -> None:
    """Ask one question of each kind that the page asks."""
    for offer in catalogue.as_dict("server")["offers"]:
        models = [run["checkpoints"][0]["id"] for run in offer["runs"]]
        for model, search in product(models or [None], offer["defaults"] or ["mcts"]):
            think(*prepare(catalogue, Question(game=offer["game"], model=model, search=search, seconds=0.001)))


def _player(catalogue: Catalogue, game: Game, question: Question) -> Player:
    tree: dict[str, Any] = {"sims": question.simulations, "seconds": MAX_SECONDS, "temperature": question.temperature}
    if question.model is None:
        if question.search != "mcts":
            raise UserError(f"The search '{question.search}' needs a 'model'.")
        return RolloutPlayer(game, RolloutSpec(**tree))
    model = catalogue.model(game, question.model)
    memory = _memory(question.model, question.search)
    if question.search == "alphabeta":
        return AlphaBetaPlayer(game, AlphaBetaSpec(seconds=question.seconds), model, memory=memory)
    if question.search == "mcts":
        return MctsPlayer(game, MctsSpec(**tree), model, "cpu", memory=memory)
    return PolicyPlayer(game, PolicySpec(temperature=question.temperature), model, "cpu")


@lru_cache(maxsize=8)
def _memory(model: str, search: str) -> SearchMemory:
    """The server is one player for each model and kind of search, whose memory lasts from request to request."""
    return SearchMemory()


@cache
def _book(game: Game) -> Book:
    return load_book(game, "default")

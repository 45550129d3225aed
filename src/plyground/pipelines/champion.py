"""A game's `champion` alias. The first registered model takes it; after that it moves only on a clear win."""

from plyground.arena.match import play_match
from plyground.games.registry import load_game
from plyground.models.folder import load_model
from plyground.pipelines.layout import Layout
from plyground.pipelines.params import PipelineParams
from plyground.system.console import say
from plyground.system.errors import UserError
from plyground.system.seeds import derive_seed
from plyground.tracking.registry import Registry
from plyground.tracking.runs import download_model
from plyground.tracking.store import Store


def challenge(params: PipelineParams, layout: Layout, registry: Registry, version: str) -> None:
    """Let a registered version play the champion, and move the alias if it wins clearly.

    The store is not locked during the match, so the alias may move meanwhile. Then the version plays the new holder.
    """
    while (holder := registry.champion()) != version and not registry.has_challenged(version):
        won, account = (True, "it is the first") if holder is None else _play(params, layout, registry.store, holder)
        if registry.settle(version, holder, won, account):
            say(f"Version {version} {'is the champion' if won else 'is not the champion'}: {account}")


def _play(params: PipelineParams, layout: Layout, store: Store, holder: str) -> tuple[bool, str]:
    """Whether the best model beats the holder, and an account of that for MLflow's tag."""
    game = load_game(params.game)
    ours = load_model(layout.best_model, game)
    folder = download_model(store, f"models:/{game.name}/{holder}")
    try:
        theirs = load_model(folder, game)
        players = (params.player_of(game, ours), params.player_of(game, theirs))
    except UserError as error:  # the game has been edited since, say
        return False, f"version {holder} cannot play. {error} Move the alias yourself, on MLflow's Models page."
    if ours == theirs:
        return False, f"it has the same weights as version {holder}"
    with params.match_pool() as workers:
        seed = derive_seed("champion", ours.digest, theirs.digest)
        result = play_match(players, params.choose.champion_games, seed, workers, label="For the title")
    score, low, high = result.interval
    return (
        low > 0.5,
        f"it scored {score:.1%} ({low:.1%} to {high:.1%}) against version {holder} in {result.games} games",
    )

"""Self-play move by move: proofs, tree reuse, and Gumbel search beside mctx's."""

import numpy as np
import pytest

from plyground.games.symmetries import Encoder
from plyground.models.onnx import OnnxEvaluator
from plyground.search.batching import GuidedSearch
from plyground.search.gumbel import gumbel_draw
from plyground.search.tree import ROOT
from plyground.self_play.batched import BatchedSelfPlay
from plyground.self_play.selfplay import SelfPlay, config_of
from plyground.self_play.settings import SelfPlaySettings

pytestmark = pytest.mark.filterwarnings("ignore:overflow")  # kernels that Python runs warn as their hashes wrap
PLAIN = {"simulations": 16, "reuse_tree": False, "precision": "float32"}


def moves_of(game, evaluator, positions, **settings):
    """Each move as it is played, with its tree's info before it, and the trees after."""
    job = SelfPlay(game, None, SelfPlaySettings(**PLAIN | settings), 0)
    search = GuidedSearch(game, "stones", evaluator, 1)
    cells, moves, planes, flat, contents, keys = search.encoder
    search.encoder = Encoder(
        cells[:1], moves[:1], planes, flat, contents, keys[:1]
    )  # no mirror images, which would tie
    batch = BatchedSelfPlay(game, search, job.settings, config_of(job), len(positions))
    for seed, position in enumerate(reversed(positions)):
        batch.start_game(position, seed)
    while batch.is_busy:
        before = np.rec.array(batch.trees.infos.copy())
        for turn in batch.apply_evaluations(*search.evaluate(batch.collect_leaves())):
            yield turn, before[turn.board], batch.trees


@pytest.mark.parametrize("search", ["puct", "gumbel"])
def test_with_proofs_a_win_is_taken_and_a_loss_is_blocked(connect4, model, search):
    positions, first = [connect4.position("121212"), connect4.position("12121")] * 10, {}
    for turn, *_ in moves_of(connect4, OnnxEvaluator(model), positions, search=search):
        first.setdefault(turn.board, turn)
    assert {(turn.move, max(turn.policy, key=turn.policy.get)) for turn in first.values()} == {(0, 0)}


def test_a_reused_tree_is_whole_and_its_root_gets_noise_once(connect4):
    def evaluator(planes):
        return np.zeros((len(planes), 7), np.float32), np.zeros(len(planes), np.float32)

    settings, kept = {"search": "puct", "simulations": 200, "proofs": False, "reuse_tree": True}, []
    for _, _, trees in moves_of(connect4, evaluator, [connect4.position()], **settings):
        nodes = np.rec.array(trees.nodes[0, : trees.infos["size"][0]])
        kept.append(nodes[ROOT].visits)
        for index in np.flatnonzero(nodes.child_count):
            family = nodes[nodes[index].first_child :][: nodes[index].child_count]
            assert (set(family.parent), family.visits.sum()) == ({index}, nodes[index].visits - 1)
            assert family.prior.sum() == pytest.approx(1)
            assert family.prior.min() > (0.75 if index == ROOT else 0.999) / len(family)
    assert np.median(kept) > 200 / 7


def opinion(heights, xp):
    """A network that sees only the columns' heights."""
    columns = xp.arange(7)
    return xp.sin(1.7 * heights + 0.37 * columns), 0.9 * xp.sin((heights**2 * (0.61 + 0.83 * columns)).sum(-1))


@pytest.mark.slow
def test_gumbel_search_agrees_with_mctx(connect4, monkeypatch):
    jax, mctx = pytest.importorskip("jax"), pytest.importorskip("mctx")
    positions = [connect4.position(text) for text in ["start", *"1234567"]]

    def evaluator(planes):
        return tuple(answer.astype(np.float32) for answer in opinion(planes[:, :2].sum((1, 2)), np))

    def step(_, key, action, heights):
        heights, none = heights + jax.nn.one_hot(action, 7), jax.numpy.zeros(len(action))
        logits, value = opinion(heights, jax.numpy)
        return mctx.RecurrentFnOutput(prior_logits=logits, value=value, reward=none, discount=none - 1), heights

    first = {}
    for turn, info, _ in moves_of(connect4, evaluator, positions, search="gumbel", simulations=30, proofs=False):
        first.setdefault(turn.board, (turn, [gumbel_draw(info.gumbel_seed, column) for column in range(7)]))
    turns, draws = zip(*(first[board] for board in range(len(positions))), strict=True)
    monkeypatch.setattr(jax.random, "gumbel", lambda *_, **__: jax.numpy.array(draws))
    heights = jax.numpy.array([np.bincount(position.moves, minlength=7) for position in positions], "float32")
    logits, value = opinion(heights, jax.numpy)
    root = mctx.RootFnOutput(prior_logits=logits, value=value, embedding=heights)
    theirs = jax.jit(lambda: mctx.gumbel_muzero_policy((), jax.random.key(0), root, step, 30))()
    assert [turn.move for turn in turns] == theirs.action.tolist()
    ours = np.array([list(turn.policy.values()) for turn in turns]) / 1000
    assert ours == pytest.approx(np.array(theirs.action_weights), abs=0.0011)


def test_gumbels_target_leaves_out_moves_that_are_proven_to_lose(connect4):
    """The network is sure of column 7, which lets X complete column 1, and thinks that everything is lost anyway."""

    def evaluator(planes):
        o_to_move = planes[:, 4, 0, 0] == 0
        return np.tile([0, 0, 0, 0, 0, 0, 9.0], (len(planes), 1)), np.where(o_to_move, -0.999, 0.999)

    turn, *_ = next(moves_of(connect4, evaluator, [connect4.position("12121")], search="gumbel"))
    assert (turn.move, {move: count for move, count in turn.policy.items() if count}) == (0, {0: 1000})

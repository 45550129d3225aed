"""Self-play's compiled loop: its records, its random numbers, and Gumbel search beside mctx's."""

from dataclasses import replace
from functools import reduce

import numpy as np
import pytest
from scipy import stats

from plyground.games.position import Position
from plyground.games.symmetries import Encoder
from plyground.models.evaluators import new_evaluator, rounding_errors
from plyground.models.onnx import OnnxEvaluator
from plyground.records.record import GameRecord
from plyground.records.statistics import game_statistics
from plyground.search.batching import GuidedSearch
from plyground.search.gumbel import gumbel_draw
from plyground.search.sampling import log_gamma_draw
from plyground.search.tree import ROOT, TREE_INFO
from plyground.self_play import selfplay
from plyground.self_play.batched import BatchedSelfPlay
from plyground.self_play.selfplay import SelfPlay, config_of, play_games, self_play
from plyground.self_play.settings import SelfPlaySettings
from plyground.system.workers import Workers

pytestmark = pytest.mark.filterwarnings("ignore:overflow")  # kernels that Python runs warn as their hashes wrap
PLAIN = {"simulations": 16, "reuse_tree": False, "precision": "float32"}


@pytest.fixture
def play(connect4, model):
    def games(**settings):
        return self_play(SelfPlay(connect4, model, SelfPlaySettings(**PLAIN | settings), 0), Workers(1))[0]

    return games


def turns_of(game, evaluator, positions, **settings):
    """Each turn as it is made, with its tree's cursor before it, and the forest after."""
    job = SelfPlay(game, None, SelfPlaySettings(**PLAIN | settings), 0)
    search = GuidedSearch(game, "stones", evaluator, 1)
    cells, moves, planes, flat, contents, keys = search.encoder
    search.encoder = Encoder(cells[:1], moves[:1], planes, flat, contents, keys[:1])  # no mirror images, which would tie
    simul = BatchedSelfPlay(game, search, job.settings, config_of(job), len(positions))
    for seed, position in enumerate(reversed(positions)):
        simul.seat(position, seed)
    while simul.is_busy:
        before = np.rec.array(simul.forest.cursors.copy())
        for turn in simul.answer(*simul.search.evaluate(simul.gather())):
            yield turn, before[turn.board], simul.forest


def test_records_depend_on_the_seed_and_not_on_workers_cache_or_overlap(connect4, model, monkeypatch):
    job = SelfPlay(connect4, model, SelfPlaySettings(games=100, simulations=16, precision="int8"), seed=7)
    alone, _ = self_play(job, Workers(1))
    with Workers(2) as workers:
        assert self_play(replace(job, cache_megabytes=0), workers)[0] == alone
    assert self_play(replace(job, seed=8), Workers(1))[0] != alone
    monkeypatch.setitem(selfplay.SIMULS, "cpu", (2, 5))  # as on a GPU
    assert self_play(job, Workers(1))[0] == alone


def test_records_hold_raw_visits_whatever_the_temperature(connect4, play):
    for record in play(games=10, simulations=20, search="puct", proofs=False, temperature=0.1, random_opening_share=1):
        opening, end = record.weights.count(0), reduce(Position.after, record.moves, connect4.position())
        assert 1 <= opening <= 12
        assert [sum(visits) for visits in record.policy_visits] == [0] * opening + [20] * (len(record.moves) - opening)
        assert (end.finished, record.result) == (True, end.result * (-1) ** len(record.moves))


def test_without_noise_or_temperature_self_play_repeats_one_game(play):
    still = {"search": "puct", "noise_weight": 0, "temperature": 0, "late_temperature": 0, "random_opening_share": 0}

    def distinct(**changes):
        return len({tuple(record.moves) for record in play(games=8, **still | changes)})

    assert [distinct(), distinct(noise_weight=0.5), distinct(temperature=1), distinct(search="gumbel")] == [1, 8, 8, 8]


def test_temperature_cools_over_a_game_and_over_generations():
    settings = SelfPlaySettings(temperature=1, temperature_plies=4, late_temperature=0.2, temperature_decay=0.5)
    assert [settings.temperature_at(*when) for when in ((3, 1), (4, 1), (3, 3), (4, 2))] == [1, 0.2, 0.25, 0.1]


def test_moves_are_drawn_by_their_visits_to_the_power_of_one_over_the_temperature(play):
    records = play(games=400, search="puct", noise_weight=0, temperature=0.5, random_opening_share=0)
    visits, moves = np.array(records[0].policy_visits[0]), [record.moves[0] for record in records]
    drawn = [moves.count(move) for move in records[0].policy_moves[0]]
    assert stats.chisquare(drawn, 400 * visits**2 / (visits**2).sum()).pvalue > 0.001


@pytest.mark.parametrize("shape", [0.03, 1, 7])
def test_the_noise_has_the_gamma_distribution(shape):
    (owner,) = np.zeros(1, TREE_INFO).view(np.recarray)
    assert stats.kstest([log_gamma_draw(owner, shape) for _ in range(2000)], stats.loggamma(shape).cdf).pvalue > 0.001


def test_quick_searches_give_a_value_and_no_policy(play):
    records = play(games=20, search="puct", proofs=False, quick_share=0.75, random_opening_share=0)
    plies = [ply for one in records for ply in zip(one.weights, map(sum, one.policy_visits), one.values, strict=True)]
    assert {(weight, visits) for weight, visits, _ in plies} == {(0, 0), (1, 16)}
    assert np.mean([weight for weight, _, value in plies if -1 <= value <= 1]) == pytest.approx(0.25, abs=0.06)


@pytest.mark.parametrize("search", ["puct", "gumbel"])
def test_with_proofs_a_win_is_taken_and_a_loss_is_blocked(connect4, model, search):
    positions, first = [connect4.position("121212"), connect4.position("12121")] * 10, {}
    for turn, *_ in turns_of(connect4, OnnxEvaluator(model), positions, search=search):
        first.setdefault(turn.board, turn)
    assert {(turn.move, max(turn.policy, key=turn.policy.get)) for turn in first.values()} == {(0, 0)}


def test_a_reused_tree_is_whole_and_its_root_gets_noise_once(connect4):
    def evaluator(planes):
        return np.zeros((len(planes), 7), np.float32), np.zeros(len(planes), np.float32)

    settings, kept = {"search": "puct", "simulations": 200, "proofs": False, "reuse_tree": True}, []
    for _, _, forest in turns_of(connect4, evaluator, [connect4.position()], **settings):
        nodes = np.rec.array(forest.nodes[0, : forest.cursors["size"][0]])
        kept.append(nodes[ROOT].visits)
        for index in np.flatnonzero(nodes.child_count):
            family = nodes[nodes[index].first_child :][: nodes[index].child_count]
            assert (set(family.parent), family.visits.sum()) == ({index}, nodes[index].visits - 1)
            assert family.prior.sum() == pytest.approx(1)
            assert family.prior.min() > (0.75 if index == ROOT else 0.999) / len(family)
    assert np.median(kept) > 200 / 7


def test_the_simulations_that_a_tree_inherits_are_not_counted_again(connect4, model):
    settings = SelfPlaySettings(games=8, simulations=50, proofs=False, random_opening_share=0, precision="float32")
    records, effort = play_games(SelfPlay(connect4, model, settings, 0), range(8))
    searches = [
        (sum(visits), dict(zip(options, visits, strict=True))[move])
        for record in records
        for move, options, visits in zip(record.moves[:-1], record.policy_moves, record.policy_visits, strict=False)
    ]
    inherited = sum(played - 1 for _, played in searches)
    assert {total for total, _ in searches} == {50}
    assert effort.simulations == 50 * sum(len(record.moves) for record in records) - inherited


def opinion(heights, xp):
    """A network that sees only the columns' heights."""
    columns = xp.arange(7)
    return xp.sin(1.7 * heights + 0.37 * columns), 0.9 * xp.sin((heights**2 * (0.61 + 0.83 * columns)).sum(-1))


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
    for turn, cursor, _ in turns_of(connect4, evaluator, positions, search="gumbel", simulations=30, proofs=False):
        first.setdefault(turn.board, (turn, [gumbel_draw(cursor.gumbel_seed, column) for column in range(7)]))
    turns, draws = zip(*(first[board] for board in range(len(positions))), strict=True)
    monkeypatch.setattr(jax.random, "gumbel", lambda *_, **__: jax.numpy.array(draws))
    heights = jax.numpy.array([np.bincount(position.moves, minlength=7) for position in positions], "float32")
    logits, value = opinion(heights, jax.numpy)
    root = mctx.RootFnOutput(prior_logits=logits, value=value, embedding=heights)
    theirs = jax.jit(lambda: mctx.gumbel_muzero_policy((), jax.random.key(0), root, step, 30))()
    assert [turn.move for turn in turns] == theirs.action.tolist()
    ours = np.array([list(turn.policy.values()) for turn in turns]) / 1000
    assert ours == pytest.approx(np.array(theirs.action_weights), abs=0.0011)


def test_half_precision_stays_near_float32(connect4, model):
    assert 0 < max(rounding_errors(connect4, model, new_evaluator(connect4, model, "cpu", "float16"))) < 0.005


def test_gumbels_target_leaves_out_moves_that_are_proven_to_lose(connect4):
    """The network is sure of column 7, which lets X complete column 1, and thinks that everything is lost anyway."""

    def evaluator(planes):
        o_to_move = planes[:, 4, 0, 0] == 0
        return np.tile([0, 0, 0, 0, 0, 0, 9.0], (len(planes), 1)), np.where(o_to_move, -0.999, 0.999)

    turn, *_ = next(turns_of(connect4, evaluator, [connect4.position("12121")], search="gumbel"))
    assert (turn.move, {move: count for move, count in turn.policy.items() if count}) == (0, {0: 1000})


def test_games_lost_by_an_early_pass_are_counted(go9, connect4):
    def record(text):
        end = go9.position(text)
        played = GameRecord(end.start, moves=list(end.moves))
        played.finish(end)
        return played

    lost_by_black, lost_by_white = record("pass pass"), record("E5 pass pass")
    won_by_the_passer = record("komi=-5 moves pass pass")
    late = record(
        " ".join(f"{go9.move_names[point]} {go9.move_names[80 - point]}" for point in range(21)) + " pass pass"
    )
    figures = game_statistics(go9, [lost_by_black, lost_by_white, won_by_the_passer, late])
    assert figures["early_pass_losses"] == 0.5
    assert "early_pass_losses" not in game_statistics(connect4, [GameRecord(moves=[0])])

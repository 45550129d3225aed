"""Self-play's records, and the settings that shape them."""

from dataclasses import replace
from functools import reduce

import numpy as np
import pytest
from scipy import stats

from plyground.games.position import Position
from plyground.models.evaluators import new_evaluator, rounding_errors
from plyground.records.record import GameRecord
from plyground.records.statistics import game_statistics
from plyground.self_play import selfplay
from plyground.self_play.selfplay import SelfPlay, play_games, self_play
from plyground.self_play.settings import SelfPlaySettings
from plyground.system.workers import Workers

PLAIN = {"simulations": 16, "reuse_tree": False, "precision": "float32"}


@pytest.fixture
def play(connect4, model):
    def games(**settings):
        return self_play(SelfPlay(connect4, model, SelfPlaySettings(**PLAIN | settings), 0), Workers(1))[0]

    return games


@pytest.mark.slow
def test_records_depend_on_the_seed_and_not_on_workers_cache_or_overlap(connect4, model, monkeypatch):
    job = SelfPlay(connect4, model, SelfPlaySettings(games=100, simulations=16, precision="int8"), seed=7)
    alone, _ = self_play(job, Workers(1))
    with Workers(2) as workers:
        assert self_play(replace(job, cache_megabytes=0), workers)[0] == alone
    assert self_play(replace(job, seed=8), Workers(1))[0] != alone
    monkeypatch.setitem(selfplay.BATCHES, "cpu", (2, 5))  # as on a GPU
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


def test_quick_searches_give_a_value_and_no_policy(play):
    records = play(games=20, search="puct", proofs=False, quick_share=0.75, random_opening_share=0)
    plies = [ply for one in records for ply in zip(one.weights, map(sum, one.policy_visits), one.values, strict=True)]
    assert {(weight, visits) for weight, visits, _ in plies} == {(0, 0), (1, 16)}
    assert np.mean([weight for weight, _, value in plies if -1 <= value <= 1]) == pytest.approx(0.25, abs=0.06)


def test_the_simulations_that_a_tree_inherits_are_not_counted_again(connect4, model):
    settings = SelfPlaySettings(games=8, simulations=50, proofs=False, random_opening_share=0, precision="float32")
    records, totals = play_games(SelfPlay(connect4, model, settings, 0), range(8))
    searches = [
        (sum(visits), dict(zip(options, visits, strict=True))[move])
        for record in records
        for move, options, visits in zip(record.moves[:-1], record.policy_moves, record.policy_visits, strict=False)
    ]
    inherited = sum(played - 1 for _, played in searches)
    assert {total for total, _ in searches} == {50}
    assert totals.simulations == 50 * sum(len(record.moves) for record in records) - inherited


def test_half_precision_stays_near_float32(connect4, model):
    assert 0 < max(rounding_errors(connect4, model, new_evaluator(connect4, model, "cpu", "float16"))) < 0.005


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

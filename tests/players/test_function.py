"""A user's own player, and a user's own evaluator."""

import numpy as np
import pytest
from support import OWN

import plyground
from plyground.arena.ladder import stronger_opponent
from plyground.pipelines.params import EvaluateSettings
from plyground.players.kinds import files_of, make_player


def test_a_function_plays_by_number_or_name_and_repeats_with_its_seed(connect4):
    assert make_player(connect4, f"{OWN}:first").decide(connect4.position()).move in range(7)
    assert make_player(connect4, lambda position: "4").decide(connect4.position()).policy[3] == 1
    first, second = (plyground.match(connect4, f"{OWN}:anywhere", f"{OWN}:first", 6, seed=1) for _ in range(2))
    assert first.played == second.played
    assert files_of(connect4, f"{OWN}:first") == files_of(connect4, f"mcts:evaluator={OWN}:Centre") == [OWN]


def test_a_function_is_a_setting_wherever_a_player_is(connect4):
    opponents = EvaluateSettings(opponents=[lambda position: "2", f"{OWN}:first"]).opponents
    assert make_player(connect4, opponents[0]).decide(connect4.position()).move == 1
    assert list(map(stronger_opponent, opponents)) == [None, None]


@pytest.mark.parametrize("answer", [0, 7, -1, "1", "x", None, True, 1.0, [1]])
def test_an_illegal_move_gets_one_message(connect4, answer):
    with pytest.raises(plyground.UserError, match=r"an illegal move in the connect4 position '1 1 1 1 1 1'.*1 or '2'"):
        make_player(connect4, lambda position: answer).decide(connect4.position("111111"))


def test_a_check_finds_a_move_that_is_illegal_only_late_in_a_game(connect4):
    with pytest.raises(plyground.UserError, match="always_zero returned 0, an illegal move"):
        make_player(connect4, f"{OWN}:always_zero").check()


@pytest.mark.parametrize("kind", ["mcts:sims=8,", "policy:", "alphabeta:depth=1,"])
def test_an_evaluator_takes_the_place_of_a_model(connect4, kind):
    def centre_is_good(planes):
        return np.eye(7)[[3] * len(planes)], -planes[:, :2, :, 3].sum(axis=(1, 2)).clip(0, 1) / 2

    assert make_player(connect4, kind, evaluator=centre_is_good).decide(connect4.position()).move == 3
    named = make_player(connect4, f"{kind}evaluator={OWN}:Centre").decide(connect4.position())
    assert named.move == 3 or kind.startswith("alphabeta")


@pytest.mark.parametrize(
    ("evaluator", "message"),
    [
        (lambda planes: (np.zeros((2, 6)), np.zeros(2)), r"logits of shape \(2, 6\).*here \(2, 7\)"),
        (lambda planes: (np.zeros((2, 7)), 0.0), r"values of shape \(\)"),
        (lambda planes: np.zeros((2, 7)), "must return two arrays"),
        (lambda planes: (np.zeros((2, 7)), [0, 3]), "a value of size 3"),
        (lambda planes: (np.full((2, 7), np.nan), [0, 0]), "NaN"),
        (lambda: None, "must be a function of a batch"),
        (lambda planes: 1 / 0, r"test_function\.py, line \d+: ZeroDivisionError"),
        ("nowhere.py:f", r"nowhere\.py, which does not exist"),
    ],
)
def test_a_wrong_evaluator_is_refused_when_the_player_is_made(connect4, evaluator, message):
    with pytest.raises(plyground.UserError, match=message):
        make_player(connect4, "mcts", evaluator=evaluator)

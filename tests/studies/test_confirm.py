"""The statistics behind verdicts: intervals across seeds, confirmation, and the sequential test."""

import numpy as np
import pytest
from scipy import stats
from simulated_studies import confirmations

import plyground
from plyground.stats.elo import Pairing, fit_ratings
from plyground.stats.intervals import Mean
from plyground.stats.sprt import SequentialTest
from plyground.studies.confirm import compare_settings
from plyground.studies.trials import Result


@pytest.mark.parametrize("kind", ["play", "training"])
@pytest.mark.slow
def test_of_200_studies_few_confirm_nothing_and_most_find_a_gain(kind, monkeypatch):
    monkeypatch.setattr("plyground.studies.samplers.RANDOM_TRIALS", 1000)  # quicker, and no kinder, than TPE
    assert np.mean(confirmations(kind, 0.0, 200)) <= 0.1
    assert np.mean(confirmations(kind, 0.1, 200)) >= 0.8


def test_a_gain_has_welchs_interval_with_bonferronis_correction():
    a, b = [0.5, 0.62, 0.55, 0.7], [0.4, 0.45, 0.43]
    expected = stats.ttest_ind(a, b, equal_var=False).confidence_interval(1 - 0.05 / 3)
    gain = Mean.of(a, 0).minus(Mean.of(b, 0)).as_dict("gain", comparisons=3)
    assert (gain["gain_low"], gain["gain_high"]) == pytest.approx(tuple(expected))


def replays(scores_by_setting):
    return [
        Result(
            0,
            "failed" if score is None else "complete",
            {"key": key},
            0,
            {},
            score,
            1,
            [score],
            {},
            None if score else "It broke.",
        )
        for key, scores in enumerate(scores_by_setting)
        for score in scores
    ]


@pytest.mark.parametrize(
    ("scores", "games", "confirmed"),
    [
        ([[0.5, 0.5], [0.7, 0.7]], 10, [False, False]),  # seeds that agree by chance
        ([[0.5, 0.5], [0.7, 0.7]], 1000, [False, True]),
        ([[0.1], [0.9]], 1000, [False, False]),  # one seed
        ([[0.5, 0.5], [0.9, None], [0.3, 0.3]], 1000, [False, False]),  # one that failed is out
    ],
)
def test_thin_evidence_confirms_nothing(scores, games, confirmed):
    arms = compare_settings(replays(scores), [{"key": key} for key in range(len(scores))], games)
    assert [arm.is_clearly_ahead for arm in arms] == confirmed


def test_a_grid_is_ranked_and_every_pair_counts_as_a_comparison():
    scores, settings = [[0.3, 0.34, 0.32], [0.7, 0.74, 0.78], [0.68, 0.72, 0.76]], [{"key": key} for key in range(3)]
    arms = compare_settings(replays(scores), settings, 10_000, ranked=True)
    assert [(arm.setting["key"], arm.is_clearly_behind) for arm in arms] == [(1, False), (2, False), (0, True)]
    expected = stats.ttest_ind(scores[2], scores[1], equal_var=False).confidence_interval(1 - 0.05 / 3)
    assert arms[1].figures["gain_high"] == pytest.approx(expected.high)


def test_ratings_without_an_anchor_have_mean_zero_and_the_same_gaps():
    pairings = [Pairing("a", "b", 100, 0.7), Pairing("b", "c", 100, 0.6), Pairing("a", "c", 100, 0.8)]
    centred, anchored = fit_ratings(pairings, None), fit_ratings(pairings, "c")
    assert sum(rating.value for rating in centred.values()) == pytest.approx(0, abs=1e-6)
    assert centred["a"].value - centred["c"].value == pytest.approx(anchored["a"].value)
    assert all(rating.low < rating.value < rating.high for rating in centred.values())


@pytest.mark.parametrize(("elo", "wrong"), [(0, "stronger"), (100, "not stronger")])
def test_the_sequential_test_keeps_its_error_rates(elo, wrong):
    rng, test, verdicts = np.random.default_rng(0), SequentialTest(0, 100), []
    for _ in range(300):
        pairs = (rng.binomial(2, 1 / (1 + 10 ** (-elo / 400)), 1000) / 2).tolist()
        verdicts.append(next(found for n in range(1, 1000) if (found := test.verdict(pairs[:n])) != "undecided"))
    assert verdicts.count(wrong) / len(verdicts) <= 0.07


@pytest.mark.slow
def test_a_match_stops_early_at_the_same_game_whatever_the_workers():
    players = ("connect4", "rollout:sims=100", "rollout:sims=20")
    alone, shared = (plyground.match(*players, games=2000, sprt=(0, 30), workers=count) for count in (1, 2))
    assert (alone.verdict, alone.as_dict()) == ("stronger", shared.as_dict())
    assert alone.games < 200
    assert alone.played == plyground.match(*players, games=alone.games).played
    assert plyground.match(*players, games=4, sprt=(0, 30)).verdict == "undecided"

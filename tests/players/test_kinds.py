"""From a player's text to the player."""

import numpy as np
import pytest

import plyground
from plyground.arena.ladder import stronger_opponent
from plyground.models.folder import default_name
from plyground.players.kinds import KINDS, files_of, parse_spec, player_with
from plyground.players.player import Decision, Player, PlayerSpec
from plyground.players.specs import ModelSpec


def test_specs_take_any_case_and_awkward_paths():
    spec = parse_spec(r"MCTS: Model=C:\My Models\a,b\G12 , sims=50,proofs=Off,c_puct=2e0")
    assert (spec.model, spec.sims, spec.proofs, spec.c_puct) == (r"C:\My Models\a,b\G12", 50, False, 2.0)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("rolout", "Did you mean 'rollout'"),
        ("rollout:sim=5", "Did you mean 'sims'"),
        ("rollout:sims=0", "greater than or equal to 1"),
        ("rollout:sims=99999999999", "less than or equal to 1000000"),
        ("rollout:100", "key=value"),
        ("rollout:sims=1,sims=2", "twice"),
        ("mcts:temperature=nan", "finite"),
        ("mcts:model=nowhere", "no model 'nowhere'"),
    ],
)
def test_bad_specs_get_one_message(connect4, spec, message):
    with pytest.raises(plyground.UserError, match=message):
        plyground.player(connect4, spec)


@pytest.mark.parametrize("spec", ["minimax:seconds=60,depth=7", "mcts:seconds=60,sims=50"])
def test_each_timed_player_has_a_search_of_its_own(connect4, spec):
    def work(player):
        decision = player.decide(connect4.position("44"), seed=0)
        return decision.details.get("nodes") or player._search().stats.evaluations

    first, second = (plyground.player(connect4, spec) for _ in range(2))
    fresh = work(first)
    assert work(second) == fresh > 0
    assert first._search() is first.timed(30)._search() is not second._search()
    with first.seated() as seated:
        assert seated._search() is not first._search()
        assert work(seated) == fresh


def test_a_new_kind_is_one_row(connect4, cli, monkeypatch):
    class FirstPlayer(Player):
        def decide_all(self, positions, rngs):
            return [Decision(int(p.legal_moves[0]), None, p.legal_moves[:1], np.ones(1)) for p in positions]

    class FirstSpec(PlayerSpec):
        help = "Plays the first legal move."

        def build(self, game):
            return FirstPlayer(game)

    monkeypatch.setitem(KINDS, "first", FirstSpec)
    assert plyground.player(connect4, "first").decide(connect4.position()).move == 0
    assert plyground.match(connect4, "first", "random", 2).games == 2
    assert (files_of(connect4, "first"), stronger_opponent("first")) == ([], None)
    assert FirstSpec.help in cli("match", "--help")[1]
    with pytest.raises(plyground.UserError, match="Did you mean 'first'"):
        plyground.player(connect4, "frist")


def test_no_player_falls_back_on_random_moves(connect4, monkeypatch):
    for base in (PlayerSpec, ModelSpec):
        monkeypatch.setitem(KINDS, "other", base)
        with pytest.raises(plyground.UserError, match="No kind of player"):
            plyground.player(connect4, "other")
    with pytest.raises(plyground.UserError, match="needs a model"):
        player_with(connect4, "mcts", None)


def test_a_players_files_are_its_model_and_its_book(chess):
    model, book = files_of(chess, "alphabeta:book=default")
    assert (model.name, book.name) == (default_name(chess, "alphabeta"), "book.json")
    assert files_of(chess, "minimax") == []

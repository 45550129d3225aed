"""Games in plain Python, OpenSpiel's games, and our players as OpenSpiel's bots."""

import pickle
import re
import runpy

import numpy as np
import pytest
from support import REPOSITORY, perfect_result, random_game

import plyground
from plyground.games import python_rules
from plyground.games.check import check_game
from plyground.games.openspiel import game_string_in, name_of, playable_games
from plyground.protocols.openspiel import COUNTERPARTS, openspiel_bot

CLOBBER = REPOSITORY / "examples" / "python_game.py"


@pytest.fixture
def pyspiel():
    return pytest.importorskip("pyspiel")


def test_a_game_is_taken_as_a_file_or_as_an_object_and_survives_pickling():
    for given in (CLOBBER, runpy.run_path(CLOBBER)["GAME"]):
        game = plyground.game(given)
        check_game(game)
        position = random_game(game, 0)[3]
        assert str(pickle.loads(pickle.dumps(position))) == str(position)
    with pytest.raises(plyground.UserError, match=r"Write Clobber\(\)"):
        plyground.game(type(given))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("    max_plies = 15\n", "", "needs the attribute `max_plies`"),
        ("state) else -1", "state) else True", "`result` must be None, 1, 0 or -1, not True"),
        ("return None if self.legal_moves(state) else -1", "return None", "has no legal move"),
        ("[move for move,", "[move + 40 for move,", "a legal move has no name"),
        ("[move for move,", "[CELLS[origin] for move,", "must be its index in `move_names`, not 'a1'"),
        ('return "".join(cells), theirs, mine', "pass", "`play` must return the new state"),
        ("(3, 4, 4))", "(3, 16))", r"shape \(planes, height, width\), not \(3, 16\)"),
        ("cells[target] = mine", "cells[target + 99] = mine", r"line \d+: IndexError(.|\n)*in play"),
    ],
)
def test_a_rule_that_breaks_the_contract_gets_one_message(tmp_path, old, new, message):
    path = tmp_path / "broken.py"
    path.write_text(CLOBBER.read_text().replace(old, new))
    with pytest.raises(plyground.UserError, match=message):
        check_game(plyground.game(path))


def test_forgetting_states_changes_no_search(monkeypatch):
    player = plyground.player(CLOBBER, "rollout:sims=200")
    position = player.game.position()
    remembering = player.decide(position, 1)
    monkeypatch.setattr(python_rules, "KEPT_STATES", 3)
    assert np.array_equal(player.decide(position, 1).policy, remembering.policy)


def openspiel_minimax(state, player):
    if state.is_terminal():
        return np.sign(state.player_return(player))
    results = [openspiel_minimax(state.child(action), player) for action in state.legal_actions()]
    return max(results) if state.current_player() == player else min(results)


def mean_random_result(position):
    if position.finished:
        return position.result
    return np.mean([-mean_random_result(position.after(move)) for move in position.legal_moves])


def test_results_keep_their_sign_where_a_side_moves_twice(pyspiel):
    game = plyground.game("openspiel:dots_and_boxes")
    minimax = plyground.player(game, "minimax:depth=12")
    rollout = plyground.player(game, "rollout:sims=1")
    waits = 0
    for seed in range(6):
        state = pyspiel.load_game("dots_and_boxes").new_initial_state()
        positions = random_game(game, seed)
        waits += sum(position.must_wait for position in positions)
        for position, move in zip(positions, positions[-1].moves, strict=False):
            if position.must_wait:
                continue
            assert position.side == state.current_player()
            if len(state.history()) == 7:
                assert perfect_result(position) == openspiel_minimax(state, position.side)
                assert minimax.decide(position).value == perfect_result(position)
                first_rollouts = [rollout.decide(position, draw).value for draw in range(400)]
                assert np.mean(first_rollouts) == pytest.approx(mean_random_result(position), abs=0.15)
            state.apply_action(move)
        assert positions[-1].result == np.sign(state.player_return(positions[-1].side))
    assert waits > 0


@pytest.mark.slow
def test_the_docs_list_every_accepted_openspiel_game_and_each_keeps_the_contract(pyspiel):
    section = (REPOSITORY / "docs" / "add-a-game.md").read_text().split("are accepted:")[1].split("\n\n")[1]
    assert re.findall(r"`(\w+)`", section) == playable_games()
    for name in [*playable_games(), "misere(game=hex(board_size=3))", "misere(game=nim())", "nim(pile_sizes=1;3)"]:
        check_game(plyground.game(f"openspiel:{name}"), games=1)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("kuhn_poker", "has hidden information and has chance in it"),
        ("backgammon", "has chance in it"),
        ("chinese_checkers(players=3)", "is for 3 players"),
        ("matrix_rps", "has simultaneous moves"),
        ("hexx", "has no game 'hexx'.*hex"),
        ("hex(size=5)", "cannot load.*size"),
        ("efg_game(filename=tree.efg)", "filename names a file"),
        ("misere(game=bargaining(instances_file=x))", "instances_file names a file"),
        ("hex(../x)", "is not written as OpenSpiel's games are"),
    ],
)
def test_other_openspiel_games_are_refused_with_the_reason(pyspiel, name, reason):
    with pytest.raises(plyground.UserError, match=reason):
        plyground.game(f"openspiel:{name}")


@pytest.mark.parametrize(
    "text", ["hex", "nim(pile_sizes=1;3)", "go(board_size=5,komi=-0.5)", "misere(game=hex(board_size=3),x=1)"]
)
def test_a_games_name_leads_back_to_its_parameters(text):
    assert game_string_in(name_of(text)) == text


@pytest.mark.parametrize("name", [*COUNTERPARTS, "openspiel:dots_and_boxes"])
def test_a_bot_plays_whole_games_in_openspiel(pyspiel, name):
    bot = openspiel_bot(plyground.player(name, "rollout:sims=50" if name == "connect4" else "random"))
    state = bot.game.new_initial_state()
    if name in ("go9", "chess"):  # each step replays the game, so long ones are slow
        for _ in range(40):
            state.apply_action_with_legality_check(bot.step(state))
        assert len(state.history()) == 40
    else:
        returns = pyspiel.evaluate_bots(state, [bot, pyspiel.make_uniform_random_bot(1, 0)], 0)
        assert state.is_terminal()
        assert returns[0] == 1 or name != "connect4"
    with pytest.raises(plyground.UserError, match="This bot plays"):
        bot.step(pyspiel.load_game("nim").new_initial_state())


def test_a_bot_needs_a_player_and_not_its_text():
    with pytest.raises(plyground.UserError, match=r"plyground\.player"):
        openspiel_bot("random")

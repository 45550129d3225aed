from xml.etree import ElementTree

import pytest

import plyground
from plyground.api.tree import Branch, Node, as_svg
from plyground.system import notebook


def test_an_analysis_agrees_with_its_search(connect4):
    analysis = plyground.analyse("connect4", "mcts:sims=100,proofs=off", "4453")
    network = plyground.analyse("connect4", "policy", connect4.position("4453"))
    assert sum(analysis.visits.values()) == 100
    assert analysis.policy == {move: visits / 100 for move, visits in analysis.visits.items()}
    assert analysis.priors == network.priors == pytest.approx(network.policy)
    assert analysis.move == analysis.main_line[0] == max(analysis.visits, key=analysis.visits.get)
    assert analysis.values[analysis.move] == pytest.approx(analysis.value)
    chosen = analysis.tree.children[0]
    assert sum(reply.visits for reply in chosen.children) == chosen.visits - 1
    assert network.main_line == [network.move]


@pytest.mark.parametrize("player", ["mcts:sims=400", "minimax:depth=4"])
def test_the_main_line_of_a_forced_win_ends_the_game(player):
    analysis = plyground.analyse("connect4", player, "4455")
    assert (analysis.value, len(analysis.main_line)) == (1, 3)
    assert analysis.position.play(*analysis.main_line).winner == 0


def test_a_list_gets_a_list_and_a_finished_game_no_move():
    ongoing, finished = plyground.analyse("connect4", lambda position: "7", ["start", "1212121"])
    assert (ongoing.move, ongoing.value, ongoing.visits, ongoing.main_line) == ("7", None, {}, ["7"])
    assert (finished.move, finished.value, finished.policy) == (None, -1, {})
    assert "X wins" in finished._repr_html_()
    with pytest.raises(plyground.UserError, match="no search tree"):
        ongoing.tree_text()


def test_a_large_tree_keeps_its_most_visited_nodes(monkeypatch):
    whole = plyground.analyse("connect4", "rollout:sims=2000")
    monkeypatch.setattr("plyground.search.tree.MAX_EXPLORED_NODES", 100)
    cut = plyground.analyse("connect4", "rollout:sims=2000")
    assert len(cut.decision.tree) <= 100 < len(whole.decision.tree)
    assert (cut.visits, cut.tree_text(depth=2, width=2)) == (whole.visits, whole.tree_text(depth=2, width=2))


def test_the_tree_is_drawn_as_text_and_as_svg():
    analysis = plyground.analyse("connect4", "rollout:sims=500")
    lines = analysis.tree_text(depth=2, width=3).splitlines()
    assert len(lines) == 3 + 9
    assert lines[0].startswith(f"{analysis.move}  N={analysis.visits[analysis.move]} Q=")
    assert lines[1].startswith(f"    {analysis.main_line[1]}  N=")
    texts = [one.text for one in ElementTree.fromstring(analysis.tree_svg(2, 3)).iterfind("{*}text")]
    assert " ".join(texts).split() == " ".join(lines).split()
    assert "<svg" in analysis._repr_html_()


def test_a_users_text_stays_text_in_a_notebook():
    text = "<b>X</b> & O"
    svg = as_svg([Branch(Node(0, 1, 1.0, 0.0, False), text, (0,))])
    for html in (svg, notebook.text_board(text), notebook.paragraph(text), notebook.table([text], [[text]])):
        assert text in "".join(ElementTree.fromstring(html).itertext())
        assert "<b>" not in html


def test_functions_play_matches(connect4):
    first_column = plyground.player("connect4", lambda position: position.legal_moves[0])
    result = plyground.match(connect4, "rollout:sims=200", first_column, games=6)
    again = plyground.match("connect4", "rollout:sims=200", lambda position: position.legal_move_names[0], games=6)
    assert (result.played, result.wins) == (again.played, 6)
    assert "<td>6</td>" in result._repr_html_()
    with pytest.raises(plyground.UserError, match="not a int"):
        plyground.player("connect4", 4)

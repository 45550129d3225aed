"""`plyground gtp`, by transcripts."""

import io
import sys

import pytest

import plyground
from plyground.protocols.gtp import Clock, GtpEngine, with_time_limit

KO = "play b D5; play w E5; play b E6; play w F6; play b E4; play w F4; play b pass; play w G5; play b F5"


@pytest.fixture
def engine(go9):
    return GtpEngine(plyground.player(go9, "rollout:sims=20"), seed=0)


def talk(engine, commands):
    answers = list(engine.answers(commands.split("; ")))
    assert all(answer.endswith("\n\n") and answer.count("\n\n") == 1 for answer in answers)
    return [answer.strip() for answer in answers]


@pytest.mark.parametrize(
    ("commands", "last"),
    [
        ("7 protocol_version", "=7 2"),
        ("# hello; ; \tname\r # who?", "= Plyground"),
        ("3 dance", "?3 unknown command"),
        ("known_command loadsgf", "= true"),
        ("boardsize 19", "? unacceptable size"),
        ("play b", "? syntax error"),
        ("play green E5", "? syntax error"),
        ("play b I5", "? illegal move"),
        ("time_left b nan 0", "? syntax error"),
        ("play b e5; play W E5", "? illegal move"),
        (f"{KO}; play w E5", "? illegal move"),
        (f"{KO}; undo; final_status_list alive", "= E6 F6 D5 E5 G5 E4 F4"),
        ("undo", "? cannot undo"),
        ("play b J9; play b A1; komi 7; final_score", "= B+74"),
        ("komi 0; play b pass; play w pass; play b E5; play w E4; final_score", "= 0"),
        ("komi 2; clear_board; final_score", "= W+2"),
        ("fixed_handicap 3", "= C7 G7 C3"),
        ("place_free_handicap 2; undo", "? cannot undo"),
        ("fixed_handicap 10", "? invalid number of stones"),
        ("play b E5; fixed_handicap 2", "? board not empty"),
        ("set_free_handicap A1 A1", "? bad vertex list"),
        ("set_free_handicap A1 B2; final_status_list alive", "= B2 A1"),
        ("loadsgf absent.sgf", "? cannot load file: Cannot read absent.sgf: No such file or directory."),
        ("quit; name", "="),
    ],
)
def test_transcripts(engine, commands, last):
    *earlier, answer = talk(engine, commands)
    assert (answer, [one for one in earlier if not one.startswith("=")]) == (last, [])


def test_genmove_plays_for_either_colour_and_after_two_passes(engine):
    *_, first, second, _, stones = talk(
        engine, "play b pass; play w pass; genmove w; genmove w; reg_genmove b; final_status_list alive"
    )
    assert sorted(stones.split()[1:]) == sorted({first[2:], second[2:]} - {"pass"}) != []


def test_loadsgf_stops_before_a_move_and_a_bad_file_changes_nothing(engine, tmp_path):
    path = tmp_path / "my game.sgf"
    path.write_text("(;SZ[9]KM[0.5]AB[aa][ii];W[ee](;B[ae];W[ea])(;B[bb]))")
    assert talk(engine, f"loadsgf {path} 2; final_status_list alive; get_komi") == ["= black", "= A9 E5 J1", "= 0.5"]
    assert talk(engine, f"loadsgf {path}; undo; final_status_list alive")[-1] == "= A9 A5 E5 J1"
    path.write_text("(;SZ[9]AB[aa][ii];W[ee];B[ae])")
    assert talk(engine, f"loadsgf {path}; get_komi")[-1] == "= 0.5"
    assert talk(engine, f"loadsgf {'x' * 300}")[0].startswith("? cannot load file")
    path.write_text("(;SZ[19];B[pd])")
    assert talk(engine, f"loadsgf {path}; final_status_list alive") == [
        "? cannot load file: other board size",
        "= A9 A5 E5 J1",
    ]


def test_the_clock_caps_the_search(engine, monkeypatch):
    given = []
    monkeypatch.setattr("plyground.protocols.gtp.with_time_limit", lambda player, limit: given.append(limit) or player)
    talk(engine, "time_settings 0 1 0; time_left b 0 0; genmove b")
    talk(engine, " time_settings 410 0 0; genmove w; time_left b 10 5; genmove b")
    assert given == [pytest.approx(8.15, abs=0.3), pytest.approx(1.55)]
    assert 0 < Clock(0).seconds_for_move(10) < 0.01
    assert with_time_limit(engine.player, 2).spec.budget()[:2] == (20, 2)


def test_it_resigns_only_when_allowed(go9):
    lost = "komi 100; genmove b"
    player = plyground.player(go9, "rollout:sims=20")
    assert talk(GtpEngine(player, resign_below=0.05), lost)[-1] == "= resign"
    assert talk(GtpEngine(player), lost)[-1] != "= resign"


def test_the_command_prints_nothing_but_answers(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("1 boardsize 9\r\n2 play b e5\n3 final_score\n"))
    assert cli("gtp", "--player", "random")[:2] == (0, "=1 \n\n=2 \n\n=3 B+74.5\n\n")


@pytest.mark.slow
def test_our_own_gtp_player_can_play_it(go9):
    opponent = f'gtp:command="{sys.executable}" -m plyground gtp --player random'
    assert plyground.match(go9, "rollout:sims=200", opponent, games=1, handicap=5).played[0].score == 1

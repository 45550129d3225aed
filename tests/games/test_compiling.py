"""Compiled code as users have it: without bounds checks, and with a cache that may not be writable."""

import json
import subprocess
import sys

import pytest
from support import FIXTURES, RING, TICTACTOE, copy_of_repository, environment, shell

pytestmark = pytest.mark.slow

PROGRAM = """
from plyground.games import compiling
from plyground.records import replay

@compiling.entry_point
def add_one(rules, number):
    return number + 1

@compiling.entry_point
def add_two(rules, number):
    return number + 2

print(add_one(0, 1), add_two(0, 1))
"""
"""It imports a module that has entry points, and compiles two small functions as the searches do."""
WITH_A_WORKER = """
import subprocess, sys
if len(sys.argv) == 1:
    subprocess.run([sys.executable, __file__, "worker"], check=True, stdout=subprocess.DEVNULL)
"""
ON_A_FULL_DISK = """
import errno, os, plyground, numba.core.caching

def refuse(*_):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

numba.core.caching.IndexDataCacheFile.save = refuse
"""


def python(*arguments, **variables):
    """Run Python with these variables, of which None unsets one. Return its standard output and standard error."""
    merged = {name: str(value) for name, value in (environment() | variables).items() if value is not None}
    done = subprocess.run([sys.executable, *arguments], env=merged, capture_output=True, text=True, timeout=1800)
    assert done.returncode == 0, done.stderr
    return done.stdout, done.stderr


def test_the_searches_find_the_same_without_bounds_checks():
    checked, unchecked = (
        json.loads(python(FIXTURES / "fixed_seed_searches.py", NUMBA_BOUNDSCHECK=switch)[0]) for switch in ("1", None)
    )
    assert (checked["checks_bounds"], unchecked["checks_bounds"]) == (True, False)
    assert unchecked["found"] == checked["found"]


def test_a_users_rule_checks_its_indices_when_nothing_else_does():
    program = """
from plyground.games import rule
import numpy as np
try:
    rule(lambda cells: cells[9])(np.zeros(9))
except IndexError:
    print("refused")
"""
    assert python("-c", program, NUMBA_BOUNDSCHECK=None)[0] == "refused\n"


def test_a_kernel_can_print_and_raise_though_it_has_no_machine_code_of_its_own(tmp_path):
    (tmp_path / "program.py").write_text("""
from plyground.games.compiling import entry_point, kernel

@kernel
def refuse(number):
    print(number + 1)
    raise ValueError("refused")

@entry_point
def call(rules, number):
    refuse(number)

try:
    call(0, 1)
except ValueError as error:
    print(error)
""")
    cold, warm = (python(tmp_path / "program.py", NUMBA_CACHE_DIR=tmp_path / "cache")[0] for _ in range(2))
    assert cold == warm == "2\nrefused\n"


def test_after_the_command_compile_a_game_is_played_without_compiling(tmp_path):
    cache = {"NUMBA_CACHE_DIR": tmp_path / "cache"}
    _, progress = python("-m", "plyground", "compile", TICTACTOE, RING, "--workers", "2", **cache)
    assert progress.splitlines()[1:] == ["tictactoe is ready (1 of 2).", "ring is ready (2 of 2)."]
    program = f"import plyground; game = plyground.game({str(RING)!r}); plyground.player(game, 'rollout').warm_up()"
    log, _ = python("-c", program, NUMBA_DEBUG_CACHE=1, **cache)
    assert ("data loaded" in log, "data saved" in log) == (True, False)


@pytest.fixture
def run_with_cache(tmp_path):
    """Run a program with this cache folder, check its answer, and return the lines of its standard error."""
    (tmp_path / "file").touch()  # not even root can make a folder under a file

    def run(cache, program=PROGRAM):
        (tmp_path / "program.py").write_text(program)
        output, error = python(tmp_path / "program.py", NUMBA_CACHE_DIR=cache)
        assert output == "2 3\n"
        return error.splitlines()

    return run


def test_an_unwritable_cache_gives_one_warning_that_workers_do_not_repeat(run_with_cache, tmp_path):
    (warning,) = run_with_cache(tmp_path / "file" / "cache", PROGRAM + WITH_A_WORKER)
    assert str(tmp_path / "file" / "cache") in warning
    assert "each run compiles it again. Set NUMBA_CACHE_DIR" in warning


def test_a_writable_cache_is_used_in_silence_until_one_of_its_subfolders_is_not(run_with_cache, tmp_path):
    assert run_with_cache(tmp_path / "cache") == []
    assert len(list((tmp_path / "cache").rglob("*.nbc"))) == 2
    (subfolder,) = (tmp_path / "cache").iterdir()
    subfolder.rename(tmp_path / "moved")
    subfolder.touch()  # as unusable as one that another user made
    (warning,) = run_with_cache(tmp_path / "cache")
    assert "Set NUMBA_CACHE_DIR" in warning


def test_a_full_disk_gives_one_warning(run_with_cache, tmp_path):
    (warning,) = run_with_cache(tmp_path / "cache", ON_A_FULL_DISK + PROGRAM)
    assert "No space left" in warning


def test_compiled_code_is_reused_by_any_copy_of_the_package_until_a_rule_is_edited(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("NUMBA_DEBUG_CACHE", "1")
    path = tmp_path / "ring.py"
    path.write_text(RING.read_text())
    script = f"import plyground; print('moves', len(plyground.game({str(path)!r}).position().legal_moves))"
    cold = shell(tmp_path, sys.executable, "-c", script)
    another_copy = copy_of_repository(tmp_path / "copy") / "src"
    warm = shell(tmp_path, sys.executable, "-c", script, env=environment() | {"PYTHONPATH": str(another_copy)})
    assert ("data saved" in cold, "data saved" in warm, "data loaded" in warm) == (True, False, True)
    assert "moves 4" in warm
    path.write_text(RING.read_text().replace("(1, 2, 5, 6)", "(1, 2, 5)"))
    assert "moves 3" in shell(tmp_path, sys.executable, "-c", script)

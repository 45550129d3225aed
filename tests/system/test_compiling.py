"""Compiled code as users have it: without bounds checks, and with a cache that may not be writable."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import FIXTURES, environment

PROGRAM = """
import numpy as np
import plyground
from plyground.games import compiling
from plyground.records import plies

@compiling.entry_point
def add_one(rules, number):
    return number + 1

@compiling.entry_point
def add_two(rules, number):
    return number + 2

print(add_one(0, 1), add_two(0, 1))
"""
"""It imports a module that asks Numba for a cache directly, and compiles two small functions as the searches do."""
WITH_A_WORKER = """
import subprocess, sys
subprocess.run([sys.executable, "-c", "import plyground.records.plies"], check=True)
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


@pytest.fixture
def run_with_cache(tmp_path):
    """Run a program with this cache folder, check its answer, and return the lines of its standard error.

    Numba may use no other folder, as when neither the package nor the user's home can be written to.
    """
    (tmp_path / "temporary").mkdir()
    (tmp_path / "file").touch()  # not even root can make a folder under a file

    def run(cache, program=PROGRAM):
        (tmp_path / "program.py").write_text(program)
        output, error = python(
            tmp_path / "program.py",
            NUMBA_CACHE_DIR=cache,
            NUMBA_CACHE_LOCATOR_CLASSES="UserProvidedCacheLocator",
            TMPDIR=tmp_path / "temporary",
        )
        assert output == "2 3\n"
        return error.splitlines()

    return run


def entries_in(folder):
    return len(list(folder.rglob("*.nbc")))


def test_an_unwritable_cache_gives_one_warning_and_a_temporary_folder(run_with_cache, tmp_path):
    (warning,) = run_with_cache(tmp_path / "file" / "cache", PROGRAM + WITH_A_WORKER)
    assert str(tmp_path / "file" / "cache") in warning
    assert "Set NUMBA_CACHE_DIR" in warning
    assert entries_in(tmp_path / "temporary") == 2


def test_a_writable_cache_is_used_in_silence_until_one_of_its_subfolders_is_not(run_with_cache, tmp_path):
    assert run_with_cache(tmp_path / "cache") == []
    assert (entries_in(tmp_path / "cache"), entries_in(tmp_path / "temporary")) == (2, 0)
    (subfolder,) = (tmp_path / "cache").glob("records_*")
    subfolder.rmdir()
    subfolder.touch()  # as unusable as one that another user made
    (warning,) = run_with_cache(tmp_path / "cache")
    assert "Set NUMBA_CACHE_DIR" in warning


@pytest.mark.skipif(sys.platform == "win32", reason="Windows gives each user a temporary folder")
def test_a_temporary_folder_that_others_can_write_to_is_not_used(run_with_cache, tmp_path):
    shared = Path(tmp_path, "temporary", f"plyground-{os.getuid()}")
    shared.mkdir()
    shared.chmod(0o777)
    (warning,) = run_with_cache(tmp_path / "file" / "cache")
    assert "each run compiles it again" in warning
    assert list(shared.iterdir()) == []


def test_a_full_disk_gives_one_warning(run_with_cache, tmp_path):
    (warning,) = run_with_cache(tmp_path / "cache", ON_A_FULL_DISK + PROGRAM)
    assert "No space left" in warning

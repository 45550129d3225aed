"""Programs that import the first release's modules and names still find them."""

import importlib
import re
import sys

import pytest
from support import FIXTURES, REPOSITORY, shell

from plyground.old_names import OLD_NAMES

RELEASE = [line.split() for line in (FIXTURES / "release" / "modules.txt").read_text().splitlines()[1:]]


def test_every_module_imports_and_has_its_functions_and_classes():
    assert len(RELEASE) > 270
    missing = []
    for module, *names in RELEASE:
        old = importlib.import_module(f"plyground.{module}")
        missing += [f"{module}:{name}" for name in names if not callable(getattr(old, name, None))]
    assert missing == []


def test_every_word_of_the_table_leads_somewhere():
    for module, row in OLD_NAMES.items():
        old = importlib.import_module(f"plyground.{module}")
        for word in row.split():
            if "=" in word:
                owner, _, method = word.partition("=")[0].partition(".")
                assert hasattr(getattr(old, owner), method or "__class__"), word
            else:
                assert importlib.import_module(f"plyground.{word}").__spec__.origin, word


def test_an_old_name_is_the_same_object_and_an_unknown_one_is_an_error():
    from plyground.arena.match import MatchResult
    from plyground.arena.match import MatchResult as Old

    assert Old is MatchResult
    with pytest.raises(ImportError, match="never_a_name"):
        from plyground.play.matches import never_a_name  # noqa: F401
    with pytest.raises(ModuleNotFoundError):
        importlib.import_module("plyground.play.never_a_module")


def test_an_old_module_loads_nothing_until_a_name_is_used(tmp_path):
    script = "import sys, plyground.training.fit; print('torch' in sys.modules)"
    assert shell(tmp_path, sys.executable, "-c", script) == "False\n"


def test_nothing_in_the_project_imports_a_module_that_is_gone():
    gone = {name for name in OLD_NAMES if importlib.import_module(f"plyground.{name}").__spec__.origin is None}
    for path in (*REPOSITORY.glob("src/**/*.py"), *REPOSITORY.glob("benchmarks/*.py")):
        assert gone.isdisjoint(re.findall(r"from plyground\.([\w.]+) import", path.read_text())), path

"""pyproject.toml, constraints.txt, the Makefile and the Dockerfile agree with each other and with the code."""

import json
import re
import shutil
import subprocess
import sys
import tomllib
from importlib import metadata

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from promises import RELEASE
from support import REPOSITORY, shell

PROJECT = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
PYTHONS = SpecifierSet(PROJECT["requires-python"])
PINS = [Requirement(line) for line in (REPOSITORY / "constraints.txt").read_text().splitlines() if line[0] != "#"]
VERSIONS = ("3.10.13", "3.11.0", "3.12.1", "3.13.0", "3.14.0", "3.14.1", "3.14.2", "3.15.0")

SERVE_WITHOUT = """
import json, pathlib, sys

absent, requests = map(json.loads, sys.argv[1:])
sys.modules.update(dict.fromkeys(absent))  # importing one of these now fails

import plyground.cli.main
import plyground.server.app
import plyground.server.site

def ask_instead_of_listening(catalogue, page, host, port):
    client = plyground.server.app.new_app(catalogue, page).test_client()
    for request in requests:
        assert client.post(request["route"], json=request["body"]).status_code == request["status"], request
    sys.exit(print("served"))

plyground.server.app.new_server = ask_instead_of_listening
plyground.server.site.front_end = pathlib.Path
sys.argv[1:] = ["serve"]
plyground.cli.main.main()
"""


def test_every_dependency_is_pinned_within_its_range():
    pinned = {canonicalize_name(pin.name): str(pin.specifier).removeprefix("==") for pin in PINS}
    extras = [text for texts in PROJECT["optional-dependencies"].values() for text in texts]
    for requirement in map(Requirement, [*PROJECT["dependencies"], *extras]):
        if requirement.name != "plyground":
            assert pinned[canonicalize_name(requirement.name)] in requirement.specifier, requirement


def test_no_pinned_package_refuses_a_python_that_the_project_allows():
    pinned = {canonicalize_name(pin.name) for pin in PINS}
    for package in metadata.distributions():
        if canonicalize_name(package.name) in pinned:
            accepted = SpecifierSet(package.metadata.get("Requires-Python", ""))
            assert [version for version in PYTHONS.filter(VERSIONS) if version not in accepted] == [], package.name


@pytest.mark.skipif(shutil.which("make") is None, reason="make is not installed")
@pytest.mark.parametrize("version", VERSIONS)
def test_make_accepts_the_same_pythons_as_the_project(version, tmp_path):
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(REPOSITORY / name, tmp_path)
    (check,) = re.findall(r' -c "(.+)"', shell(tmp_path, "make", "--dry-run", ".venv/installed"))
    pretend = f"import sys; sys.version_info = {tuple(map(int, version.split('.')))}; "
    done = subprocess.run([sys.executable, "-c", pretend + check], capture_output=True, text=True)
    if version in PYTHONS:
        assert done.returncode == 0, done.stderr
    else:
        assert (done.returncode, f"this is {version}." in done.stderr) == (1, True)


def with_dependencies(names):
    """These installed packages, and all that they require."""
    found, waiting = set(), list(names)
    while waiting:
        name = canonicalize_name(waiting.pop())
        if name not in found:
            found.add(name)
            needs = map(Requirement, metadata.requires(name) or [])
            waiting += [need.name for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]
    return found


def test_the_docker_image_installs_all_that_serving_needs(tmp_path):
    commands = (REPOSITORY / "Dockerfile").read_text().replace("\\\n", "")
    (listed,) = re.findall(r"--constraint \S+ (.+?)&&", commands)
    in_image = with_dependencies(listed.split()) | {"plyground"}
    absent = [
        module
        for module, packages in metadata.packages_distributions().items()
        if in_image.isdisjoint(map(canonicalize_name, packages)) and module not in sys.stdlib_module_names
    ]
    assert "torch" in absent
    requests = json.dumps(list(RELEASE["requests"].values()))
    assert "served" in shell(tmp_path, sys.executable, "-c", SERVE_WITHOUT, json.dumps(absent), requests)

"""The package as installed elsewhere. Its new environment borrows the dependencies of this one."""

import re
import shutil
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest
from browser import built_front_end
from support import (
    REPOSITORY,
    TICTACTOE,
    TINY,
    code_blocks,
    copy_of_repository,
    environment,
    mlflow_runs,
    set_options,
    shell,
)

from plyground.learning.export import random_model
from plyground.networks.kinds import NetworkSettings

pytestmark = pytest.mark.slow
SCRIPTS = "Scripts" if sys.platform == "win32" else "bin"
NETWORK_GUARD = """
import os, sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        with open(os.environ["NETWORK_LOG"], "a") as log:
            print(sys.argv, event, arguments, file=log)
        raise OSError("no network in this test")

sys.addaudithook(refuse)
"""


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    return copy_of_repository(tmp_path_factory.mktemp("checkout"))


@pytest.fixture(scope="module")
def wheel(checkout):
    shell(checkout, sys.executable, "-m", "build", "--no-isolation")  # the wheel is built from the sdist
    return next((checkout / "dist").glob("*.whl"))


@pytest.fixture(autouse=True)
def no_source_tree(monkeypatch):
    """A source tree on PYTHONPATH would hide the installed package."""
    monkeypatch.delenv("PYTHONPATH", raising=False)


def install(folder, requirement):
    venv.create(folder)
    packages = Path(sysconfig.get_path("purelib", vars={"base": str(folder)}))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    options = ("--no-deps", "--no-index", "--no-build-isolation", "--no-compile", "--ignore-installed")
    shell(folder, folder / SCRIPTS / "python", "-m", "pip", "install", *options, requirement)
    return packages


def test_a_wheel_runs_a_users_game_and_network_through_dvc_without_the_network(wheel, tictactoe, tmp_path):
    packages = install(tmp_path / "venv", wheel)
    (packages / "sitecustomize.py").write_text(NETWORK_GUARD)
    scripts, project, log = tmp_path / "venv" / SCRIPTS, tmp_path / "my project", tmp_path / "network.log"
    plain = environment(scripts, NETWORK_LOG=str(log))
    for name in [name for name in plain if name.startswith(("MLFLOW_", "DVC_", "ORT_", "PYTEST_", "CI"))]:
        del plain[name]  # the switches that this process set, and those that make libraries quiet under test
    (tmp_path / "nets.py").write_text(code_blocks("docs/your-own-code.md", "python")[0])
    overrides = set_options(*TINY, "generations=1", f"game={TICTACTOE}", "network.kind=nets.py:Tiny")
    shell(tmp_path, scripts / "plyground", "init", project, *overrides, env=plain)
    assert packages.as_posix() in (project / "dvc.yaml").read_text()
    repro = (scripts / "python", "-m", "dvc", "repro")
    shell(project, *repro, env=plain)
    assert re.findall(r"Running stage '(.+)'", shell(project, *repro, env=plain)) == ["prepare"]  # it hashes nets.py
    (run,) = mlflow_runs(project)[1]
    assert (run.info.status, run.data.params["network.kind"]) == ("FINISHED", "nets.py:Tiny")
    random_model(tictactoe, NetworkSettings(blocks=1, channels=8), seed=0).save(project / "resnet")
    compared = shell(project, scripts / "plyground", "compare", run.info.run_name, "resnet", "--games", 4, env=plain)
    assert len(re.findall(r"^(Tiny-\w+|resnet) +[-+]\d+ ", compared, re.MULTILINE)) == 2
    assert not log.exists(), log.read_text()
    shell(
        project, scripts / "python", "-c", "import socket; socket.getaddrinfo('127.0.0.1', 0)", check=False, env=plain
    )
    assert log.exists()


def test_a_git_url_installs_the_same_files(checkout, wheel, tmp_path):
    shell(checkout, "plyground", "preset", "default")
    shell(checkout, "plyground", "ready")
    packages = install(tmp_path / "venv", f"git+{checkout.as_uri()}")
    installed = {
        path.relative_to(packages).as_posix() for path in (packages / "plyground").rglob("*") if path.is_file()
    }
    assert installed == {name for name in zipfile.ZipFile(wheel).namelist() if name.startswith("plyground/")}
    assert {"plyground/py.typed", "plyground/models/shipped/othello6/default/model.onnx"} <= installed


def test_the_wheel_has_the_front_end_only_if_it_could_be_built(wheel, tmp_path):
    page = "plyground/server/front_end/index.html"
    assert page not in zipfile.ZipFile(wheel).namelist()
    built, checkout = built_front_end(), copy_of_repository(tmp_path / "checkout")
    shutil.copytree(REPOSITORY / "web", checkout / "web", ignore=shutil.ignore_patterns("node_modules", "dist"))
    offline = environment(npm_config_offline="true")  # from the cache that `npm ci` has filled
    shell(checkout, sys.executable, "-m", "build", "--no-isolation", env=offline)
    (whole,) = (checkout / "dist").glob("*.whl")
    assert zipfile.ZipFile(whole).read(page) == (built / "index.html").read_bytes()
    install(tmp_path / "venv", whole)
    scripts = tmp_path / "venv" / SCRIPTS
    shell(tmp_path, scripts / "plyground", "export-site", "site", env=environment() | {"PATH": str(scripts)})
    assert len(list(tmp_path.glob("site/plyground-assets/*.wasm"))) == 1

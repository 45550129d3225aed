"""What a command does first when DVC is running it."""

import os
import re
import subprocess
import sys
from pathlib import Path

from typer import Exit

import plyground
from plyground.system.files import read_text


def follow_dvc(project: Path) -> None:
    """In a DVC stage, exit when DVC does, and run the code of the checkout that holds the project."""
    if "DVC_STAGE" in os.environ:
        _exit_with_dvc()
        _use_the_projects_code(project)


def _exit_with_dvc() -> None:
    """A killed DVC would leave its stage running, to write over the files of the next run."""
    import psutil

    from plyground.system.workers import exit_with

    for ancestor in psutil.Process().parents()[:6]:  # a shell and, on Windows, launchers stand between
        try:
            if any(Path(word).stem == "dvc" for word in ancestor.cmdline()[:3]):
                exit_with(ancestor)
                return
        except psutil.Error:
            return


def _use_the_projects_code(project: Path) -> None:
    """A queued experiment runs in a copy of the checkout, but an editable install points at the original."""
    stages = project / "dvc.yaml"  # for a project under pipelines/, it says where the checkout's src folder is
    named = re.search(r"- source: ([./]*src)/plyground\s", read_text(stages)) if stages.exists() else None
    source = (project / (named[1] if named else "src")).resolve()
    package = source / "plyground"
    search_path = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    is_other = (package / "__init__.py").exists() and not package.samefile(Path(plyground.__file__).parent)
    if is_other and search_path[0] != str(source):
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, [str(source), *search_path]))}
        raise Exit(subprocess.call([sys.executable, "-m", "plyground", *sys.argv[1:]], env=environment))

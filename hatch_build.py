"""Builds the web app's front end into the wheel. An editable install skips it, and so does a machine without Node."""

import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class FrontEnd(BuildHookInterface):
    scratch: Path | None = None

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        npm, source = shutil.which("npm"), Path(self.root, "web")
        if version == "editable":
            return
        if npm is None or not source.is_dir():
            self.app.display_warning("Without npm and web/ the wheel gets no front end, so it cannot serve.")
            return
        self.scratch = Path(tempfile.mkdtemp())
        copy = shutil.copytree(source, self.scratch / "web", ignore=shutil.ignore_patterns("node_modules", "dist"))
        try:
            for arguments in (["ci", "--ignore-scripts", "--prefer-offline"], ["run", "build"]):
                subprocess.run([npm, *arguments], cwd=copy, check=True)
        except subprocess.CalledProcessError as error:
            self.app.display_warning(f"The wheel gets no front end, so it cannot serve: {error}")
            return
        build_data["force_include"][str(copy / "dist")] = "plyground/server/front_end"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if self.scratch:
            shutil.rmtree(self.scratch, ignore_errors=True)

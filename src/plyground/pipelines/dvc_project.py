"""What a project's DVC knows: which stages are finished, and what they wrote. Also two repairs to its `dvc.yaml`."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from plyground.system.console import say
from plyground.system.errors import UserError
from plyground.system.files import read_json, read_text, write_text

STAGES_FILE = "dvc.yaml"


class DvcProject:
    def __init__(self, repo: Any) -> None:
        self.repo = repo
        self.stages = {stage.cmd: stage for stage in repo.stage.load_file(str(Path(repo.root_dir, STAGES_FILE)))}

    @classmethod
    def open(cls, root: Path) -> Self | None:
        """The DVC project in this folder, or None if there is none that DVC could run."""
        if not ((root / ".dvc").is_dir() and (root / STAGES_FILE).is_file()):
            return None
        from dvc.exceptions import DvcException
        from dvc.repo import Repo

        logging.getLogger("dvc").setLevel(logging.ERROR)
        with suppress(DvcException):
            return cls(Repo(str(root)))
        return None

    def is_finished(self, arguments: Sequence[str]) -> bool:
        """Whether `dvc repro` would skip the stage that runs `plyground stage ARGUMENTS`."""
        with self._stage(arguments) as stage:
            return stage is not None and not stage.changed()

    def commit(self, arguments: Sequence[str]) -> None:
        """Record a stage's present inputs and outputs in `dvc.lock` and the cache, as `dvc repro` does after it."""
        with self._stage(arguments) as stage:
            if stage is not None:
                stage.save(run_cache=all(out.use_cache for out in stage.outs))
                stage.commit()
                stage.dump(update_pipeline=False)

    def cached_files(self, folder: Path) -> dict[str, Path]:
        """Each file of an output folder as it was last recorded, by its name. The paths lead into DVC's cache."""
        in_cache = self.repo.cache.local.oid_to_path
        for out in (out for stage in self.stages.values() for out in stage.outs if out.hash_info):
            listing = Path(in_cache(out.hash_info.value))
            if Path(out.fs_path).resolve() == folder.resolve() and listing.exists():
                files = {entry["relpath"]: Path(in_cache(entry["md5"])) for entry in read_json(listing)}
                return {name: path for name, path in files.items() if path.exists()}
        return {}

    @contextmanager
    def _stage(self, arguments: Sequence[str]) -> Iterator[Any]:
        from dvc.exceptions import DvcException

        try:
            with self.repo.lock, self.repo.scm_context(quiet=True):
                yield self.stages.get(" ".join(["plyground stage", *arguments]))
        except DvcException as error:
            raise UserError(f"DVC, which shares this folder: {str(error).splitlines()[0]}") from None


def always_prepare(root: Path) -> None:
    """Make DVC run `prepare` every time, for parameters that name files which `dvc.yaml` does not list."""
    line = "always_changed: true  # params.yaml names files that DVC does not watch"
    if _edit(root, r"^( +)cmd: plyground stage prepare\n(?!(?:\1.*\n)*?\1always_changed:)", line):
        say(f"{STAGES_FILE} now runs 'prepare' every time, to notice changes to the files that params.yaml names.")


def persist_receipts(root: Path) -> None:
    """Keep the receipts of MLflow out of DVC's run cache, in a `dvc.yaml` that does not say so yet."""
    if _edit(root, r"- mlruns/receipts/.*:\n( +)cache: false\n(?! +persist:)", "persist: true"):
        say(f"{STAGES_FILE} now marks MLflow's receipts as 'persist', so that a deleted store is always filled again.")


def _edit(root: Path, pattern: str, line: str) -> bool:
    """Add a line after each match, indented like the pattern's first group. Return whether there was a match."""
    path = root / STAGES_FILE
    if not path.is_file():
        return False
    text, count = re.subn(pattern, rf"\g<0>\1{line}\n", read_text(path), flags=re.MULTILINE)
    if count:
        write_text(path, text)
    return count > 0

"""Replacing a folder never loses both the old one and the new."""

from pathlib import Path

import pytest

from plyground.system.files import atomic


def write(folder, text):
    with atomic(folder) as partial:
        partial.mkdir()
        (partial / "file").write_text(text)


def contents(parent):
    return {folder.name: (folder / "file").read_text() for folder in parent.iterdir()}


def test_a_folder_is_replaced_and_nothing_is_left_over(tmp_path):
    write(tmp_path / "model", "old")
    write(tmp_path / "model", "new")
    assert contents(tmp_path) == {"model": "new"}


def test_the_old_folder_is_put_back_if_the_new_cannot_take_its_place(tmp_path, monkeypatch):
    def replace(source, target):
        if source.name == ".model.partial":
            raise OSError("locked")
        return source.rename(target)

    write(tmp_path / "model", "old")
    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(OSError, match="locked"):
        write(tmp_path / "model", "new")
    assert contents(tmp_path) == {"model": "old"}


def test_the_old_folder_is_recovered_after_a_kill_between_the_renames(tmp_path):
    write(tmp_path / ".model.old.partial", "old")
    write(tmp_path / ".model.partial", "new")
    with pytest.raises(KeyboardInterrupt), atomic(tmp_path / "model"):
        raise KeyboardInterrupt
    assert contents(tmp_path) == {"model": "old"}

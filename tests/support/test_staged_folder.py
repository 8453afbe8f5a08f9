import errno
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest

from bnn_sweep.support.errors import UserError
from bnn_sweep.support.staged_folder import add_to_folder, require_writable, write_folder

OLD = {"a.v": "old a", "gone.v": "old", "report.json": "old report"}
NEW = {"a.v": "new a", "b.v": "new b", "report.json": "new report"}
ADVICE = "so it is left as it is. Move it away, or choose another folder with out=."


def visible(folder):
    return {path.name: path.read_text() for path in folder.glob("[!.]*") if path.is_file()}


def refusal(call, *arguments):
    with pytest.raises(UserError) as error:
        call(*arguments)
    return str(error.value)


def test_writing_again_replaces_only_our_files(tmp_path):
    out = tmp_path / "deep" / "out"
    write_folder(out, OLD)
    (out / "notes.txt").write_text("mine")
    out = out.rename(tmp_path / "moved")
    write_folder(out, NEW)
    assert visible(out) == NEW | {"notes.txt": "mine"}


def test_a_file_that_we_did_not_write_is_kept(tmp_path):
    (tmp_path / "b.v").write_text("mine")
    for call in (require_writable, write_folder):
        assert refusal(call, tmp_path, NEW) == f"{tmp_path / 'b.v'} was not written by bnn-sweep, {ADVICE}"
    assert visible(tmp_path) == {"b.v": "mine"}


def test_an_edited_file_is_kept(tmp_path):
    write_folder(tmp_path, OLD)
    (tmp_path / "a.v").write_text("edited")
    assert refusal(write_folder, tmp_path, NEW) == f"{tmp_path / 'a.v'} has changed since bnn-sweep wrote it, {ADVICE}"
    assert visible(tmp_path) == OLD | {"a.v": "edited"}


def test_an_edited_file_that_is_no_longer_written_is_kept(tmp_path):
    write_folder(tmp_path, OLD)
    (tmp_path / "gone.v").write_text("edited")
    write_folder(tmp_path, NEW)
    assert visible(tmp_path) == NEW | {"gone.v": "edited"}


@pytest.mark.parametrize("make", [Path.mkdir, lambda path: path.symlink_to("nowhere")])
def test_a_folder_or_link_in_the_way_is_kept(tmp_path, make):
    make(tmp_path / "a.v")
    assert refusal(write_folder, tmp_path, NEW) == f"{tmp_path / 'a.v'} was not written by bnn-sweep, {ADVICE}"


def test_a_file_is_no_folder(tmp_path):
    (out := tmp_path / "out").write_text("mine")
    message = f"{out} cannot be written: Not a directory. Mend that, or choose another folder with out=."
    assert refusal(require_writable, out, NEW) == message


def test_a_full_disk_leaves_the_old_files(tmp_path, monkeypatch):
    def no_space(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    write_folder(tmp_path / "old", OLD)
    for writer in ("write_text", "write_bytes"):
        with monkeypatch.context() as patch:
            patch.setattr(Path, writer, no_space)
            for name in ("old", "new"):
                assert "cannot be written: No space left on device" in refusal(write_folder, tmp_path / name, NEW)
        assert [path.name for path in tmp_path.iterdir()] == ["old"]
        assert visible(tmp_path / "old") == OLD


@pytest.mark.parametrize("before", [None, OLD])
def test_a_kill_at_any_step_leaves_nothing_that_only_looks_whole(tmp_path, monkeypatch, before):
    """What is on disk before each change is what a kill would leave."""
    out, states, steps = tmp_path / "live" / "out", [], count()
    out.parent.mkdir()
    if before:
        write_folder(out, before)

    def watched(change):
        def watch(*arguments, **options):
            states.append(copy := tmp_path / f"state{next(steps)}")
            shutil.copytree(out.parent, copy)
            return change(*arguments, **options)

        return watch

    with monkeypatch.context() as patch:
        for change in ("unlink", "replace", "rename", "write_bytes", "write_text"):
            patch.setattr(Path, change, watched(getattr(Path, change)))
        write_folder(out, NEW)
    assert len(states) > 2 * len(NEW)
    for state in states:
        files = visible(state / "out")
        assert files in (OLD, NEW) or "report.json" not in files
        assert files.items() <= OLD.items() or files.items() <= NEW.items()
        assert before or not (state / "out").exists()
        write_folder(state / "out", NEW)
        assert visible(state / "out") == NEW


def test_writers_at_the_same_time_do_not_mix(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write_folder, [tmp_path / "out"] * 8, [OLD, NEW] * 4))
    assert visible(tmp_path / "out") in (OLD, NEW)


def test_added_files_keep_earlier_ones_and_a_written_set(tmp_path):
    write_folder(tmp_path, OLD)
    add_to_folder(tmp_path, {"1.csv": b"old", "2.csv": b"old"})
    add_to_folder(tmp_path, {"2.csv": b"new", "3.csv": b"new"})
    write_folder(tmp_path, NEW)
    add_to_folder(tmp_path, {"1.csv": b"newer"})
    assert visible(tmp_path) == NEW | {"1.csv": "newer", "2.csv": "new", "3.csv": "new"}

"""Writing a set of files into a folder that the user may also use.

A hidden ledger lists the SHA-256 of each file that we wrote. Only a file that still matches it is ours to replace.
"""

import hashlib
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from bnn_sweep.support.errors import UserError, require

HIDDEN = ".bnn-sweep"
LEDGER, LEDGER_OF_ADDED = Path(HIDDEN, "written.sha256"), Path(HIDDEN, "added.sha256")


def require_writable(folder: Path, names: Collection[str]) -> None:
    """Refuse now what `write_folder` would refuse later."""
    try:
        _our_files(folder, names, LEDGER)
    except OSError as error:
        raise _cannot_write(folder, error) from None


def write_folder(folder: Path, files: Mapping[str, str]) -> None:
    """Make `files`, by name, the only files of ours in the folder.

    A new folder appears whole. In one that exists, old and new files never lie side by side, and the last of
    `files` is the first to go and the last to come: while it is there, the set is whole.
    """
    _write(folder, {name: text.encode() for name, text in files.items()}, LEDGER)


def add_to_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """As `write_folder`, but files that were added earlier under other names stay, and so does a written set."""
    _write(folder, files, LEDGER_OF_ADDED)


def _write(folder: Path, contents: Mapping[str, bytes], ledger: Path) -> None:
    try:
        if not folder.exists():
            folder.parent.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=folder.parent, prefix=".partial-") as scratch:
                _update(Path(scratch) / "new", contents, ledger)
                with suppress(OSError):  # another process may have made the folder meanwhile
                    (Path(scratch) / "new").rename(folder)
                    return
        _update(folder, contents, ledger)
    except OSError as error:
        raise _cannot_write(folder, error) from None


def _update(folder: Path, contents: Mapping[str, bytes], ledger: Path) -> None:
    (folder / HIDDEN).mkdir(parents=True, exist_ok=True)
    with FileLock(folder / HIDDEN / "lock"), TemporaryDirectory(dir=folder / HIDDEN, prefix=".partial-") as scratch:
        for name, content in contents.items():
            (Path(scratch) / name).write_bytes(content)
        ours = _our_files(folder, contents, ledger)
        kept = {name: entry for name, entry in ours.items() if ledger == LEDGER_OF_ADDED and name not in contents}
        entries = [*kept.values(), *(_entry(name, content) for name, content in contents.items())]
        (draft := Path(scratch) / ledger.name).write_text("".join(entry + "\n" for entry in entries), "utf-8")
        # Nothing from here on needs disk space.
        for name in reversed([name for name in ours if name not in kept]):
            (folder / name).unlink()
        draft.replace(folder / ledger)
        for name in contents:
            (Path(scratch) / name).replace(folder / name)


def _our_files(folder: Path, wanted: Collection[str], ledger: Path) -> dict[str, str]:
    """Our unchanged files' entries, in the order of their writing. Any other file of a wanted name is an error."""
    if not folder.exists():
        return {}
    present = {path.name for path in folder.iterdir()}
    ledger = folder / ledger
    entries = ledger.read_text("utf-8", "replace").splitlines() if ledger.exists() else []
    written = {entry.partition("  ")[2]: entry for entry in entries}
    ours = {
        name: entry
        for name, entry in written.items()
        if name in present and _is_plain(folder / name) and entry == _entry(name, (folder / name).read_bytes())
    }
    for name in wanted:
        path = folder / name
        cause = "has changed since bnn-sweep wrote it" if name in written else "was not written by bnn-sweep"
        is_free = name in ours or not (path.exists() or path.is_symlink())
        require(is_free, f"{path} {cause}, so it is left as it is. Move it away, or choose another folder with out=.")
    return ours


def _is_plain(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _entry(name: str, content: bytes) -> str:
    return f"{hashlib.sha256(content).hexdigest()}  {name}"


def _cannot_write(folder: Path, error: OSError) -> UserError:
    return UserError(f"{folder} cannot be written: {error.strerror}. Mend that, or choose another folder with out=.")

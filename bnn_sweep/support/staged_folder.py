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
LEDGER = Path(HIDDEN, "written.sha256")


def require_writable(folder: Path, names: Collection[str]) -> None:
    """Refuse now what `write_folder` would refuse later."""
    try:
        _our_files(folder, names)
    except OSError as error:
        raise _cannot_write(folder, error) from None


def write_folder(folder: Path, files: Mapping[str, str]) -> None:
    """Make `files`, by name, the only files of ours in the folder.

    A new folder appears whole. In one that exists, old and new files never lie side by side, and the last of
    `files` is the first to go and the last to come: while it is there, the set is whole.
    """
    contents = {name: text.encode() for name, text in files.items()}
    try:
        if not folder.exists():
            folder.parent.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=folder.parent, prefix=".partial-") as scratch:
                _update(Path(scratch) / "new", contents)
                with suppress(OSError):  # another process may have made the folder meanwhile
                    (Path(scratch) / "new").rename(folder)
                    return
        _update(folder, contents)
    except OSError as error:
        raise _cannot_write(folder, error) from None


def _update(folder: Path, contents: Mapping[str, bytes]) -> None:
    (folder / HIDDEN).mkdir(parents=True, exist_ok=True)
    with FileLock(folder / HIDDEN / "lock"), TemporaryDirectory(dir=folder / HIDDEN, prefix=".partial-") as scratch:
        for name, content in contents.items():
            (Path(scratch) / name).write_bytes(content)
        ledger = Path(scratch) / LEDGER.name
        ledger.write_text("".join(_entry(name, content) + "\n" for name, content in contents.items()), "utf-8")
        # Nothing from here on needs disk space.
        for name in reversed(_our_files(folder, contents)):
            (folder / name).unlink()
        ledger.replace(folder / LEDGER)
        for name in contents:
            (Path(scratch) / name).replace(folder / name)


def _our_files(folder: Path, wanted: Collection[str]) -> list[str]:
    """Our unchanged files, in the order of their writing. Any other file of a wanted name is an error."""
    if not folder.exists():
        return []
    present = {path.name for path in folder.iterdir()}
    ledger = folder / LEDGER
    entries = ledger.read_text("utf-8", "replace").splitlines() if ledger.exists() else []
    written = {entry.partition("  ")[2]: entry for entry in entries}
    ours = [
        name
        for name, entry in written.items()
        if name in present and _is_plain(folder / name) and entry == _entry(name, (folder / name).read_bytes())
    ]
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

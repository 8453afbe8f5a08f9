"""Writing files and folders so that a failure leaves nothing half written."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from bnn_sweep.support.errors import require


def user_path(path: str | os.PathLike[str]) -> Path:
    """With `~` as the home folder. Unlike `Path.expanduser`, this takes a name such as `~old.csv` as it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


@contextmanager
def staged_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same name, which replaces `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent, prefix=".partial-") as scratch:
        draft = Path(scratch) / path.name
        yield draft
        draft.replace(path)


def require_ours(
    path: Path, recognise: Callable[[bytes], bool], what: str, remedy: str = "Give out= another name."
) -> None:
    """Refuse to replace anything but an empty file, or one whose first bytes show that we wrote it."""
    if path.exists():
        require(path.is_file(), f"{path} is a folder, a pipe or a device. {remedy}")
        with path.open("rb") as file:
            start = file.read(1024)
        require(not start or recognise(start), f"{path} exists, and is not {what}. {remedy}")

"""Writing files and folders so that a failure leaves nothing half written."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from bnn_sweep.support.errors import require


@contextmanager
def staged_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same name, which replaces `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent, prefix=".partial-") as scratch:
        draft = Path(scratch) / path.name
        yield draft
        draft.replace(path)


def require_ours(path: Path, recognise: Callable[[bytes], bool], what: str) -> None:
    """Refuse to replace anything but an empty file, or one whose first bytes show that we wrote it."""
    require(not path.is_dir(), f"{path} is a folder. Give out= the name of a file.")
    if path.exists():
        with path.open("rb") as file:
            start = file.read(1024)
        require(not start or recognise(start), f"{path} exists, and is not {what}. Give out= another name.")

"""Finding a public data set's file, and fetching it once if it is not there."""

import gzip
import hashlib
import os
import zlib
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import platformdirs

from bnn_sweep.support.errors import UserError
from bnn_sweep.support.files import staged_file, user_path
from bnn_sweep.support.progress import progress

TIMEOUT_S = 20
MAX_BYTES = 1 << 28  # far more than any of the files, so that a wrong server cannot fill the disk


@dataclass(frozen=True)
class RemoteFile:
    """Either the whole file, known by its MD5, or the first rows of a gzipped CSV of numbers."""

    folder: str
    name: str
    urls: tuple[str, ...]
    md5: str = ""
    rows: int = 0
    columns: int = 0


def data_folders() -> list[Path]:
    chosen = os.environ.get("BNN_SWEEP_DATA")
    return [*([user_path(chosen)] if chosen else []), platformdirs.user_cache_path("bnn-sweep")]


def find_or_fetch(remote: RemoteFile) -> Path:
    """A copy that is there already may be gzipped or not."""
    folders, plain = data_folders(), remote.name.removesuffix(".gz")
    for folder in folders:
        for name in (plain + ".gz", plain):
            if (folder / remote.folder / name).is_file():
                return folder / remote.folder / name
    is_read_only = folders[0].exists() and not os.access(folders[0], os.W_OK)
    target = folders[-1 if is_read_only else 0] / remote.folder / remote.name
    mirror = os.environ.get("BNN_SWEEP_MIRROR", "").rstrip("/")
    urls = (f"{mirror}/{remote.folder}/{remote.name}",) if mirror else remote.urls
    causes = []
    for url in urls:
        if (cause := _fetch(url, remote, target)) is None:
            return target
        causes.append(f"{url} ({cause})")
    raise UserError(
        f"{remote.name} could not be downloaded from {' or '.join(causes)}. Put the file in {target.parent}, "
        "or try +app=digits, which needs no download."
    )


def _fetch(url: str, remote: RemoteFile, target: Path) -> str | None:
    """Why it failed, if it did."""
    import requests
    import urllib3

    try:
        with requests.get(url, headers={"Accept-Encoding": "identity"}, stream=True, timeout=TIMEOUT_S) as response:
            if not response.ok:
                return f"the server answered {response.status_code}"
            with staged_file(target) as draft:
                if remote.rows:
                    _copy_rows(response.raw, remote, draft)
                else:
                    _copy_whole(response.raw, remote, draft, int(response.headers.get("Content-Length", 0)))
    except requests.RequestException:
        return "no connection"
    except (EOFError, urllib3.exceptions.HTTPError):
        return "it was cut off"
    except (ValueError, zlib.error, gzip.BadGzipFile):
        return "what came is not the expected file"
    except OSError as error:
        return f"it cannot be saved: {error.strerror}"
    return None


def _copy_whole(stream: Any, remote: RemoteFile, draft: Path, size: int) -> None:
    digest = hashlib.md5(usedforsecurity=False)
    with draft.open("wb") as file, progress(f"Downloading {remote.name}", size or None) as advance:
        while (block := stream.read(1 << 16)) and file.tell() < MAX_BYTES:
            digest.update(block)
            advance(file.write(block))
    if digest.hexdigest() != remote.md5:
        raise ValueError


def _copy_rows(stream: Any, remote: RemoteFile, draft: Path) -> None:
    """No checksum covers the start of a file, so each row is checked instead."""
    with (
        gzip.open(stream) as lines,
        gzip.open(draft, "wb", compresslevel=1) as file,
        progress(f"Downloading {remote.rows:,} rows of {remote.name}", remote.rows) as advance,
    ):
        for line in islice(iter(lambda: lines.readline(1 << 16), b""), remote.rows):
            if len([float(cell) for cell in line.split(b",")]) != remote.columns:
                raise ValueError
            file.write(line)
            advance(1)
        if not file.tell():
            raise EOFError

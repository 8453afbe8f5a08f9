"""Finding and running external programs."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from bnn_sweep.support.errors import UserError


@dataclass(frozen=True)
class Tool:
    """A program on PATH, or named by the environment variable of its name in capitals."""

    name: str
    how_to_get: str

    @property
    def variable(self) -> str:
        return self.name.upper().replace("-", "_")

    def find(self) -> str | None:
        found = shutil.which(os.environ.get(self.variable, self.name))
        return found and str(Path(found).absolute())

    def require(self) -> str:
        if path := self.find():
            return path
        raise UserError(f"{self.name} was not found. {self.how_to_get}, or set {self.variable} to its path.")


def run_tool(
    command: Sequence[str | Path], folder: Path, time_limit_s: float | None = None
) -> subprocess.CompletedProcess[str]:
    """Run a program without a shell; `stdout` holds both its streams.

    On a time-out (`subprocess.TimeoutExpired`) or an interrupt, the program and its children are ended.
    """
    with subprocess.Popen(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as process:
        try:
            output, _ = process.communicate(timeout=time_limit_s)
        except BaseException:
            kill_tree(process.pid)
            raise
    return subprocess.CompletedProcess(command, process.returncode, output)


def kill_tree(pid: int) -> None:
    with suppress(psutil.NoSuchProcess):
        root = psutil.Process(pid)
        for member in [*root.children(recursive=True), root]:
            with suppress(psutil.NoSuchProcess):
                member.kill()

"""What every tool's flow consists of, and the pieces that flows share."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from string import Template
from typing import Any

from bnn_sweep.support.errors import UserError
from bnn_sweep.support.resources import resource_folder
from bnn_sweep.support.tools import run_tool
from bnn_sweep.synthesis.design import Design
from bnn_sweep.synthesis.manifest import Manifest
from bnn_sweep.synthesis.result import SynthesisResult
from bnn_sweep.synthesis.spec import SynthSpec


@dataclass(frozen=True)
class Step:
    """One program of a job. It runs in the job's folder, and what it prints is kept in `log`."""

    program: str
    launcher: Callable[[], list[str]]  # how to start it here; raises UserError if it is not installed
    arguments: Sequence[str]
    log: str


@dataclass(frozen=True)
class Flow:
    title: str
    scripts: tuple[str, ...]  # the names of what `write` returns
    results: tuple[str, ...]  # what a finished job leaves
    logs: tuple[str, ...]
    write: Callable[[Design, Manifest], dict[str, str]]
    steps: Callable[[SynthSpec], list[Step]]
    read: Callable[[Path, Manifest], SynthesisResult]


def hdl_text(name: str) -> str:
    return (resource_folder("hdl") / name).read_text(encoding="utf-8")


def filled(name: str, **values: object) -> str:
    """A file of `hdl/` with its `${placeholders}` filled in."""
    return Template(hdl_text(name)).substitute(values)


def wrapper_text(design: Design, manifest: Manifest, clock_driver: str) -> str:
    return filled(
        "register_wrapper.v",
        wrapper=manifest.wrapper,
        top=design.top,
        input_width=design.input_width,
        output_width=design.output_width,
        clock_driver=clock_driver,
        clock_ports=".clk(clock), " if design.clocked else "",
    )


def python_launcher(programs: dict[str, str], if_missing: str) -> list[str]:
    """Start the program of the first package that is installed. -P keeps the job's folder off `sys.path`."""
    for package, program in programs.items():
        if find_spec(package):
            return [sys.executable, "-P", "-c", program]
    raise UserError(if_missing)


def run_steps(steps: Sequence[Step], folder: Path, time_limit_s: float) -> None:
    """Run the steps in turn, all within one time limit."""
    commands = [[*step.launcher(), *step.arguments] for step in steps]
    deadline = time.monotonic() + time_limit_s
    for step, command in zip(steps, commands, strict=True):
        try:
            finished = run_tool(command, folder, deadline - time.monotonic())
        except subprocess.TimeoutExpired:
            raise UserError(
                f"{step.program} was stopped in {folder} at the time limit of {time_limit_s:g} s. "
                "Raise synth.time_limit_s, or choose a smaller network."
            ) from None
        except OSError as error:
            raise UserError(f"{command[0]} could not be started: {error.strerror}. Reinstall it.") from None
        _check_log(step, finished, folder / step.log)


def _check_log(step: Step, finished: subprocess.CompletedProcess[str], log: Path) -> None:
    if not log.exists():  # Vivado writes its own
        log.write_text(finished.stdout, encoding="utf-8")
    lines = (log.read_text(encoding="utf-8", errors="replace") + "\n" + finished.stdout).splitlines()
    # Yosys puts a file and line before the word.
    errors = (line for line in lines if line.startswith("ERROR:") or ": ERROR: " in line)
    if first := next(errors, None):
        raise UserError(f"{step.program} failed: {first.strip()} (see {log})")
    if finished.returncode != 0:
        last = next((line.strip() for line in reversed(lines) if line.strip()), "it printed nothing")
        raise UserError(f"{step.program} ended with status {finished.returncode}: {last} (see {log})")


@contextmanager
def json_result(path: Path) -> Iterator[Any]:
    """Yield a tool's JSON file, and report any missing piece that the block meets as damage to it."""
    try:
        yield json.loads(path.read_bytes())
    except FileNotFoundError:
        raise UserError(f"{path} is missing, so the job has not finished. Run it.") from None
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        raise UserError(f"{path} is cut off or damaged. Run the job again.") from None

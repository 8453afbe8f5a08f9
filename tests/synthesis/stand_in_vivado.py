"""An executable that takes Vivado's place: it runs a job's real Tcl under tclsh, with Vivado's commands mocked."""

import shlex
from pathlib import Path

from tests import needs

MOCKS = Path(__file__).with_name("stand_in_vivado.tcl")

# What its reports say. The design as a whole, with the wrapper, has more registers.
VERSION = "2024.2"
FIGURES = {
    "luts": 1234,
    "registers": 0,
    "delay_ns": 12.5,
    "slack_ns": 7.25,
    "power_w": 0.321,
    "dynamic_power_w": 0.215,
    "static_power_w": 0.106,
}
FIRST_ERROR = "ERROR: [Place 30-99] Placer failed with error: 'stand-in'"


def install(folder, monkeypatch, fault="", only_for="", luts=FIGURES["luts"]):
    """Write the executable into `folder`, point $VIVADO at it, and return its path.

    `fault` is "error", "hang", "crash" or "no_reports". It strikes the jobs whose job.json holds `only_for`,
    such as a run's ID. Each command that a job calls is a line in its vivado.log.
    """
    command = shlex.join([needs.program("tclsh"), str(MOCKS), fault, only_for, str(luts)])
    path = Path(folder) / "vivado"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'#!/bin/sh\n{command} "$@"\n')
    path.chmod(0o755)
    monkeypatch.setenv("VIVADO", str(path))
    return path

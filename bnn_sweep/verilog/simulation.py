"""Running an export folder's Verilog in Icarus or Verilator. Nothing is written into the folder."""

import json
import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import numpy as np

from bnn_sweep.ir.arrays import Bits, Integers
from bnn_sweep.support.errors import CheckError, require
from bnn_sweep.support.progress import progress
from bnn_sweep.support.tools import Tool, run_tool
from bnn_sweep.verilog.file_names import REFERENCE, REPORT, TESTBENCH, VECTORS, of_circuit
from bnn_sweep.verilog.testbench import testbench_files

IVERILOG = Tool("iverilog", "Install Icarus Verilog (apt install iverilog)")
VVP = Tool("vvp", IVERILOG.how_to_get)
VERILATOR = Tool("verilator", "Install Verilator 5 (apt install verilator)")

# Icarus starts at once and runs slowly; Verilator compiles first. They break even at about this many rows × LUTs,
# but never below this many rows, since compiling also takes longer with more LUTs.
BREAK_EVEN_WORK, BREAK_EVEN_ROWS = 3_000_000, 1000

Simulator = Literal["icarus", "verilator"]


def simulate(folder: Path, x_bits: Bits, simulator: Simulator | None = None, reference: bool = False) -> Integers:
    """The class index that `bnn.v`, or else `bnn_reference.v`, gives to each row of bits of `x`.

    By default it uses whichever simulator is installed and will be quicker.
    """
    report = _report(folder)
    name, width, rows = report["name"], report["input_bits"], len(x_bits)
    require(x_bits.shape[1:] == (width,), f"The circuit in {folder} takes rows of {width} bits.")
    if not rows:
        return np.zeros(0, np.int64)
    top, latency = (f"{name}_reference", 0) if reference else (name, report["latency_cycles"])
    bench = testbench_files(name, top, latency, x_bits, np.zeros(rows, int), report["output_bits"])
    sources = [REFERENCE] if reference else of_circuit(report["target"] == "generic")
    output = _run(folder, sources, bench, name, simulator or _quicker(report, rows), "+answers")
    answers = re.findall(r"^answer (\d+)$", output, re.MULTILINE)
    if len(answers) != rows:
        raise CheckError(f"The circuit in {folder} gave a defined answer to {len(answers)} of {rows} rows.")
    return np.array(answers, np.int64)


def run_testbench(folder: Path, simulator: Simulator | None = None) -> int:
    """Run the folder's own testbench. Return how many rows passed, or raise `CheckError`."""
    report = _report(folder)
    bench = {name: (folder / name).read_text("utf-8") for name in (TESTBENCH, VECTORS)}
    simulator = simulator or _quicker(report, bench[VECTORS].count("\n"))
    output = _run(folder, of_circuit(report["target"] == "generic"), bench, report["name"], simulator)
    if not (passed := re.search(r"^PASS: (\d+) rows$", output, re.MULTILINE)):
        raise CheckError(f"The testbench in {folder} ended without a verdict.")
    return int(passed[1])


def _report(folder: Path) -> dict[str, Any]:
    require((folder / REPORT).is_file(), f"{folder} has no {REPORT}, so it is not a whole export. Export it again.")
    return json.loads((folder / REPORT).read_bytes())


def _quicker(report: Mapping[str, Any], rows: int) -> Simulator:
    is_long = rows > BREAK_EVEN_ROWS and rows * report["luts"] > BREAK_EVEN_WORK
    return "verilator" if VERILATOR.find() and (is_long or not IVERILOG.find()) else "icarus"


def _run(
    folder: Path, sources: list[str], bench: Mapping[str, str], name: str, simulator: Simulator, *arguments: str
) -> str:
    top, files = f"{name}_testbench", [TESTBENCH, *sources]
    with TemporaryDirectory() as scratch_name, progress(f"Simulating in {simulator.title()}"):
        scratch = Path(scratch_name)
        for source in sources:
            shutil.copyfile(folder / source, scratch / source)
        for file_name, text in bench.items():
            (scratch / file_name).write_text(text, "utf-8")
        if simulator == "icarus":
            build = [IVERILOG.require(), "-s", top, "-o", "bench", *files]
            start = [VVP.require(), "-n", "bench"]
        else:
            unoptimised = "OPT_FAST=-O0 OPT_GLOBAL=-O0"  # optimising the C++ takes longer than it saves
            build = [VERILATOR.require(), "--binary", "-Wno-fatal", "--top-module", top, "-o", "bench"]
            build += ["-MAKEFLAGS", unoptimised, *files]
            start = [str(scratch / "obj_dir" / "bench")]
        for command in (build, [*start, *arguments]):
            result = run_tool(command, scratch)
            if result.returncode:
                verdict = re.search(r"FAIL: (.*)", result.stdout)
                cause = verdict[1] if verdict else "\n".join(result.stdout.splitlines()[-10:])
                raise CheckError(f"The simulation of {folder} failed: {cause}.")
    return result.stdout

"""`doctor`: which optional tools are here, and how to get the rest."""

import os
from importlib.util import find_spec

from bnn_sweep.commands.request import Request
from bnn_sweep.commands.terminal import show_table
from bnn_sweep.data.download import data_folders
from bnn_sweep.support.larq_import import larq_is_installed
from bnn_sweep.support.progress import console
from bnn_sweep.synthesis import yosys
from bnn_sweep.synthesis.job import is_installed
from bnn_sweep.synthesis.spec import SynthSpec
from bnn_sweep.verilog.simulation import IVERILOG, VERILATOR
from bnn_sweep.workflows.cluster import SBATCH


def main(request: Request) -> None:
    tools = [
        ("Yosys", "synth=yosys", is_installed(SynthSpec("yosys")), yosys.HOW_TO_GET),
        ("Vivado", "synth=vivado", is_installed(SynthSpec("vivado")), "install it from AMD, and source settings64.sh"),
        ("nextpnr", "synth=nextpnr", is_installed(SynthSpec("nextpnr")), _extra("nextpnr")),
        ("Larq", "backend=larq", larq_is_installed(), _extra("larq")),
        ("qonnx", "QONNX files", find_spec("qonnx"), _extra("qonnx")),
        ("Icarus Verilog", "the testbench", IVERILOG.find(), IVERILOG.how_to_get),
        ("Verilator", "the testbench", VERILATOR.find(), VERILATOR.how_to_get),
        ("Slurm", "launcher=slurm", SBATCH.find(), SBATCH.how_to_get),
    ]
    rows = [[name, use, "found" if found else f"missing: {remedy}"] for name, use, found, remedy in tools]
    show_table(["tool", "for", "state"], rows, 3)
    console.print(f"\nData sets are looked for in {data_folders()[0]}.")
    console.print("Runs go to " + ("MLFLOW_TRACKING_URI." if os.environ.get("MLFLOW_TRACKING_URI") else "./mlruns."))


def _extra(name: str) -> str:
    return f'pip install ".[{name}]" in the bnn-sweep checkout'

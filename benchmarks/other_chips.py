"""`target=generic` beside `bnn_reference.v`, both placed and routed on a Lattice ECP5.

python -m benchmarks.other_chips [SHAPE ...]

A shape such as 64x32 or 100x25x25 gives the inputs and hidden layers of a seeded random network. Random weights
share less than trained ones. Any other argument is a network file.
"""

import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import print_table
from bnn_sweep.compiler.compile import compile_network
from bnn_sweep.compiler.options import CompileOptions
from bnn_sweep.ir.network import Network
from bnn_sweep.ir.network_file import read_network_file
from bnn_sweep.synthesis.job import Design, SynthesisResult, read_job, run_job, write_job
from bnn_sweep.synthesis.spec import SynthSpec
from bnn_sweep.verilog.reference import reference_text
from bnn_sweep.verilog.writer import circuit_text
from tests.networks import dense_network


def network_named(name: str) -> Network:
    if not re.fullmatch(r"\d+(x\d+)+", name):
        return read_network_file(Path(name))
    inputs, *hidden = map(int, name.split("x"))
    return dense_network(0, inputs, tuple(hidden))


def routed(network: Network, verilog: str, top: str) -> SynthesisResult:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_job(Design(verilog, top, network.encoder.width, network.output_width), SynthSpec("nextpnr"), folder)
        run_job(folder)
        return read_job(folder)


def compare(name: str) -> list[str]:
    network = network_named(name)
    netlist = compile_network(network, CompileOptions(target="generic")).netlist
    plain = routed(network, reference_text(network), "bnn_reference")
    ours = routed(network, circuit_text(netlist, generic=True), "bnn")
    sizes = f"{plain.luts:,}", f"{ours.luts:,}", f"{plain.luts / ours.luts:.2f}"
    return [name, *sizes, f"{plain.delay_ns:.1f}", f"{ours.delay_ns:.1f}"]


if __name__ == "__main__":
    headings = ["network", "reference LUT4s", "generic LUT4s", "times smaller", "reference, ns", "generic, ns"]
    print_table(headings, map(compare, sys.argv[1:] or ["64x25", "64x25x25"]))

"""LUTs, delay, compile time and memory of the compiler, beside Table 1 of the paper and alkaid.

    python -m benchmarks.compiler [published grid other votes passes] [--ruler] [--names hep ids imaging]

Each network is compiled in a fresh process, and times are CPU seconds. LUTs and delay are by `ir.cost`, or with
`--ruler` by ../shared/benchmark/measure_circuit.py. With `pip install alkaid==0.8.2` that peer runs too, and
without it its stated figures are shown. Only the published networks are trained; the others have random weights.
"""

import argparse
import json
import resource
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from importlib.util import find_spec
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.harness import SHARED, print_table, python
from bnn_sweep.compiler.compile import compile_network
from bnn_sweep.compiler.counters import XILINX_SHAPES
from bnn_sweep.compiler.heap import Heap
from bnn_sweep.compiler.options import CompileOptions
from bnn_sweep.compiler.planner import Search
from bnn_sweep.compiler.sums import WAVES
from bnn_sweep.formats.dumps import read_dumps
from bnn_sweep.ir.cost import measure
from bnn_sweep.ir.folding import DenseLayer, fold_argmax
from bnn_sweep.ir.netlist import Netlist
from bnn_sweep.ir.network import Network
from bnn_sweep.reports.paper import PAPER
from bnn_sweep.verilog.proof.prove import prove
from bnn_sweep.verilog.writer import circuit_text
from tests.compiler.cases import vote
from tests.networks import dense_network, random_bits

ALKAID_STATED = {"hep": (26_634, 6.5), "ids": (61_349, 21.0), "imaging": (57_213, 16.4)}
OURS = ["LUTs", "CARRY4", "delay, ns", "compile, s", "proof, s", "peak, MB"]
Rows = Iterator[list[object]]


def published_network(name: str) -> Network:
    return read_dumps(SHARED / "data" / "published_networks" / name)


def in_fresh_process(job: Callable, *arguments: object) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(job, *arguments).result()


def ours(network: Network, optimize: Any, ruler: bool) -> list[float]:
    start = time.process_time()
    compiled = compile_network(network, CompileOptions(optimize=optimize))
    middle = time.process_time()
    prove(compiled.netlist, network, compiled.certificate)
    seconds = [round(middle - start, 2), round(time.process_time() - middle, 2)]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10)
    cost = vars(measure(compiled.netlist))
    if ruler:
        with TemporaryDirectory() as folder:
            (path := Path(folder) / "bnn.v").write_text(circuit_text(compiled.netlist))
            cost = json.loads(python(SHARED / "benchmark" / "measure_circuit.py", "bnn", path).output)
    return [cost["luts"], cost["carry4"], cost["delay_ns"], *seconds, peak]


def alkaid(network: Network) -> tuple[int, float]:
    """Its own LUT estimate and its time, for a network of threshold layers."""
    from alkaid.trace import FVArray, trace

    start, zeros = time.process_time(), np.zeros(network.encoder.width, int)
    signals = x = FVArray.from_kif(zeros, zeros + 1, zeros)
    for layer in (*network.layers, network.output):
        bounds = layer.thresholds - np.count_nonzero(layer.weights < 0, axis=1)
        signals = signals @ layer.weights.T.astype(np.float32) > bounds
    circuit = trace(x, signals)
    seconds, rows = time.process_time() - start, random_bits(0, 200, network.encoder.width)
    if not np.array_equal(circuit.predict(rows.astype(float)).ravel(), network.classify_bits(rows)):
        raise RuntimeError("alkaid was given another function than the network's")
    return round(circuit.cost), round(seconds, 1)


def published(names: list[str], ruler: bool) -> Rows:
    for name in names:
        network, paper = published_network(name), PAPER[name]
        peer_luts, peer_seconds = in_fresh_process(alkaid, network) if find_spec("alkaid") else ALKAID_STATED[name]
        for optimize in ("area", "delay"):
            row = in_fresh_process(ours, network, optimize, ruler)
            ratios = row[0] / paper.luts, row[2] / paper.delay_ns, row[0] / peer_luts, row[3] / peer_seconds
            yield [name, optimize, *row, peer_luts, peer_seconds, *(f"{ratio:.2f}" for ratio in ratios)]


def with_scales(network: Network, spread: float) -> Network:
    """Give each class a real scale and bias, as batch normalisation does."""
    rng, output = np.random.default_rng(0), network.output
    scales, biases = rng.lognormal(0, spread, len(output)), rng.normal(0, 4, len(output))
    layer = DenseLayer("scores", output.weights, lambda sums: sums * scales + biases)
    return replace(network, output=fold_argmax(layer, output.inputs))


def random_networks(table: str) -> dict[str, Network]:
    if table == "grid":
        shapes = [(layers, neurons) for layers in (1, 2, 3) for neurons in range(25, 201, 25)]
        return {f"301 → {layers}×{size}": dense_network(0, 301, (size,) * layers) for layers, size in shapes}
    if table == "votes":
        shapes = [*((voters, 2) for voters in (5, 11, 21, 61, 101)), *((voters, 10) for voters in (7, 15, 31))]
        return {f"{voters} voters, {classes} classes": vote(voters, classes) for voters, classes in shapes}
    digits = dense_network(0, 784, (128,), classes=10)
    return {
        "400 → 150": dense_network(0, 400, (150,)),
        "400 → 150, 70% of weights kept": dense_network(0, 400, (150,), density=0.7),
        "400 → 150, 20% of weights kept": dense_network(0, 400, (150,), density=0.2),
        "784 → 128 → 10, one scale": with_scales(digits, 0),
        "784 → 128 → 10, a scale for each class": with_scales(digits, 0.1),
        "1200 → 500, ten times the weights": dense_network(0, 1200, (500,)),
    }


def shapes(table: str, ruler: bool) -> Rows:
    """The baseline is the least that plain (6;3) counters need: a LUT for each weight."""
    for label, network in random_networks(table).items():
        weights = sum(int(layer.fan_in.sum()) for layer in (*network.layers, network.output))
        row = in_fresh_process(ours, network, "area", ruler)
        yield [label, weights, *row, f"{row[0] / weights:.2f}"]


def top_digit(heap: Heap, bound: int, search: Search) -> int:
    """A comparison as the top digit of a whole sum."""
    width = sum(len(bits) << column for column, bits in heap.columns.items()).bit_length()
    heap.constant += (1 << width) - bound
    return heap.digits(width + 1, search)[-1]


def passes(names: list[str]) -> Rows:
    in_luts = tuple(shape for shape in XILINX_SHAPES if not shape.on_chain)
    without = {
        "nothing": [],
        "the reference": [patch("bnn_sweep.compiler.sums.find_reference", return_value=None)],
        "shared counters": [patch("bnn_sweep.compiler.sums.share_counters")],
        "counters on the chain": [
            patch("bnn_sweep.compiler.effort.XILINX_SHAPES", in_luts),
            patch.dict(WAVES, {("xilinx7", "area"): WAVES["xilinx7", "delay"]}),
        ],
        "the planner's beam": [
            patch("bnn_sweep.compiler.effort.Search", lambda shapes, rate, beam: Search(shapes, rate, 1))
        ],
        "dropping low digits": [patch.object(Heap, "at_least", top_digit)],
        "merging LUTs": [patch("bnn_sweep.compiler.collapse._Graph._fits", return_value=False)],
        "pairing LUTs": [
            patch("bnn_sweep.ir.cost.SHARED_SITE_INPUTS", 0),
            patch("bnn_sweep.compiler.compile.pair_luts", Netlist),
        ],
    }
    networks = [*map(published_network, names), vote(15, 10)]
    for label, patches in without.items():
        with ExitStack() as stack:
            for each in patches:
                stack.enter_context(each)
            costs = [measure(compile_network(network).netlist) for network in networks]
        yield [label, *(f"{cost.luts:,} / {cost.delay_ns:.1f}" for cost in costs)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", nargs="*", default=["published", "grid", "other", "votes"])
    parser.add_argument("--names", nargs="+", choices=PAPER, default=list(PAPER))
    parser.add_argument("--ruler", action="store_true")
    options = parser.parse_args()
    if unknown := set(options.tables) - {"published", "grid", "other", "votes", "passes"}:
        parser.error(f"no such table: {', '.join(sorted(unknown))}")
    for table in options.tables:
        source = "measure_circuit.py" if options.ruler and table != "passes" else "ir.cost"
        print(f"\n{table}: LUTs and modelled delay by {source}\n")
        if table == "published":
            peer = "alkaid" if find_spec("alkaid") else "alkaid (stated, not rerun)"
            ratios = ["LUTs / Table 1", "delay / Table 1", "LUTs / alkaid", "time / alkaid"]
            headings = ["network", "optimize", *OURS, f"{peer}, its LUT estimate", f"{peer}, s", *ratios]
            print_table(headings, published(options.names, options.ruler))
        elif table == "passes":
            print_table(["LUTs / ns without", *options.names, "15 voters, 10 classes"], passes(options.names))
        else:
            print_table(["network", "weights", *OURS, "LUTs / weight"], shapes(table, options.ruler))


if __name__ == "__main__":
    main()

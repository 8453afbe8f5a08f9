"""Accuracy for each LUT, through the real commands, beside TreeLUT's and the paper's stated figures.

    python -m benchmarks.frontier [hep:12 ids imaging:90 raw-hep mnist:550 ...] [--seeds 0 1 2] [--set lut.effort=2]

A name alone means each of its budgets. Accuracy is that of the simulated Verilog on the test rows; LUTs and delay are
by ../shared/benchmark/measure_circuit.py, which needs Yosys. Seeds are those of the tables; the apps run once.
"""

import argparse
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.harness import SHARED, command, empty_folder, print_table, python
from bnn_sweep.data.loading import load_dataset
from bnn_sweep.data.spec import DataSpec
from bnn_sweep.verilog.simulation import simulate

PARTS = "train", "valid", "test"


@dataclass(frozen=True)
class Target:
    data: str
    luts: int
    accuracy: float
    delay_ns: float | None
    peer: str
    peer_luts: int


TARGETS = (
    Target("hep", 12, 0.783, 4.0, "TreeLUT", 61),
    Target("hep", 24, 0.790, 5.9, "TreeLUT", 129),
    Target("ids", 24, 0.956, 5.9, "TreeLUT", 172),
    Target("ids", 60, 0.966, 7.1, "TreeLUT", 439),
    Target("imaging", 90, 0.966, 7.5, "TreeLUT", 932),
    Target("imaging", 150, 0.971, 8.4, "TreeLUT", 1_446),
    Target("imaging", 300, 0.977, 9.7, "TreeLUT", 2_737),
    Target("raw-hep", 191, 0.7218, None, "the paper (Vivado)", 19_140),
    Target("raw-ids", 513, 0.9074, None, "the paper (Vivado)", 51_353),
    Target("raw-imaging", 446, 0.9613, None, "the paper (Vivado)", 44_670),
    Target("mnist", 550, 0.971, None, "DWN (Vivado)", 692),
    Target("mnist", 346, 0.971, None, "DWN (Vivado)", 692),
)


def is_app(data: str) -> bool:
    return data == "mnist" or data.startswith("raw-")


def data_keys(data: str, seed: int) -> tuple[list[str], DataSpec]:
    if is_app(data):
        app = data.removeprefix("raw-")
        return [f"+app={app}"], DataSpec(app)
    python(SHARED / "benchmark/make_tables.py", data, seed, "table")
    files = {part: Path("table", f"{part}.csv") for part in PARTS}
    keys = ["+app=table", "data.label=label", *(f"data.{part}={path}" for part, path in files.items())]
    return keys, DataSpec(label="label", **files)


def run_once(target: Target, seed: int, settings: list[str]) -> tuple[float, int, float, float]:
    """Test accuracy, LUTs, delay and the sweep's seconds."""
    with empty_folder():
        keys, spec = data_keys(target.data, seed)
        sweep = command(*keys, "sweep=frontier", f"budget.luts={target.luts}", *settings)
        command("export", "run=best", f"budget.luts={target.luts}", "out=circuit")
        dataset = load_dataset(spec)
        answers = simulate(Path("circuit"), dataset.problem.encoder.to_bits(dataset.test.codes))
        ruler = json.loads(python(SHARED / "benchmark/measure_circuit.py", "bnn", "circuit/bnn.v").output)
        return float(np.mean(answers == dataset.test.labels)), ruler["luts"], ruler["delay_ns"], sweep.seconds


def measure(targets: list[Target], seeds: list[int], settings: list[str]) -> Iterator[list[object]]:
    for target in targets:
        runs = np.array([run_once(target, seed, settings) for seed in ([0] if is_app(target.data) else seeds)])
        (accuracy, luts, _, seconds), (_, most_luts, most_delay, _) = runs.mean(axis=0), runs.max(axis=0)
        is_met = accuracy >= target.accuracy and most_luts <= target.luts and most_delay <= (target.delay_ns or np.inf)
        yield [
            target.data,
            f"{accuracy:.2%} ({target.accuracy:.2%})",
            f"{most_luts:.0f} ({target.luts})",
            f"{most_delay:.2f}" + (f" ({target.delay_ns})" if target.delay_ns else ""),
            f"{target.peer}, {target.peer_luts:,}",
            f"{target.peer_luts / luts:.1f}×",
            f"{seconds:.0f}",
            "yes" if is_met else "no",
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("targets", nargs="*", metavar="NAME[:LUTS]")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--set", nargs="+", default=[], metavar="KEY=VALUE", dest="settings")
    arguments = parser.parse_args()
    names = {target: {target.data, f"{target.data}:{target.luts}"} for target in TARGETS}
    if unknown := set(arguments.targets).difference(*names.values()):
        parser.error(f"no such target: {', '.join(sorted(unknown))}")
    chosen = [target for target in TARGETS if not arguments.targets or names[target] & set(arguments.targets)]
    headings = ["data", "mean accuracy (target)", "most LUTs (budget)", "most delay, ns (target)"]
    headings += ["peer's LUTs at the target", "fewer LUTs", "sweep, s", "met"]
    print_table(headings, measure(chosen, arguments.seeds, arguments.settings))


if __name__ == "__main__":
    main()

"""The whole checked `export` of the paper's three networks, plain and pipelined.

    python -m benchmarks.export [hep ids imaging]

LUTs and delays are by our model, not Vivado's. Last, the `imaging` circuit is simulated on MNIST's test images.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import SHARED, command, empty_folder, print_table
from bnn_sweep.data.apps import IMAGES
from bnn_sweep.data.sources import mnist_rows
from bnn_sweep.reports.paper import PAPER
from bnn_sweep.verilog.simulation import simulate


def exports(names: list[str]) -> Iterator[list[object]]:
    for name in names:
        for out, keys in ((name, []), ("pipelined", ["pipeline.clock_mhz=200"])):
            measured = command("export", f"network={SHARED}/data/published_networks/{name}", f"out={out}", *keys)
            report = json.loads(Path(out, "report.json").read_text())
            figures = (f"{report[key]:,}" for key in ("luts", "registers", "latency_cycles", "delay_ns"))
            yield [name, "200 MHz" if keys else "none", *figures, f"{measured.seconds:.1f}", f"{measured.peak_gb:.2f}"]


if __name__ == "__main__":
    networks = sys.argv[1:] or list(PAPER)
    with empty_folder():
        print_table(["network", "clock", "LUTs", "registers", "cycles", "ns", "seconds", "peak GB"], exports(networks))
        if "imaging" in networks:
            pixels, numerals = mnist_rows("t10k")
            right = simulate(Path("imaging"), IMAGES["imaging"].apply(pixels)) == (numerals > 4)
            print(f"\nSimulated on MNIST's test images, `imaging` scores {right.mean():.2%}.")

"""The whole checked export of the paper's three networks, beside compiling alone, and their pipelines.

    python -m benchmarks.export [hep ids imaging 1200x500] [--no-simulation]

A shape such as 1200x500 gives the inputs and hidden layers of a seeded random network. Each job runs in a fresh
process, and times are CPU seconds after the imports. LUTs and delays are by our model, not Vivado's. Last, the
exported `imaging` circuit is simulated on MNIST's test images. Needs the data sets under $BNN_SWEEP_DATA.
"""

import argparse
import os
import re
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from bnn_sweep.formats.dumps import read_dumps
from bnn_sweep.ir.network import Network
from bnn_sweep.verilog.simulation import simulate
from bnn_sweep.workflows.export import build_netlist, export_network
from bnn_sweep.workflows.export_options import ExportOptions, PipelineOptions
from tests.networks import dense_network

CLOCK_MHZ = 200
PUBLISHED_IMAGING_SCORE = 0.9672


def network_named(name: str) -> Network:
    if re.fullmatch(r"\d+(x\d+)+", name):
        inputs, *hidden = map(int, name.split("x"))
        return dense_network(0, inputs, hidden)
    return read_dumps(Path(os.environ["BNN_SWEEP_DATA"], "published_networks", name))


def timed(name: str, options: ExportOptions, out: Path | None) -> tuple[float, float, dict]:
    """CPU seconds, the process's peak in MB, and the report. Without a folder, it only compiles."""
    network, start = network_named(name), time.process_time()
    report = export_network(network, out, options) if out else build_netlist(network, options) and {}
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.process_time() - start, peak / 1e6, report


def in_fresh_process(name: str, clock_mhz: int | None, out: Path | None) -> tuple[float, float, dict]:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(timed, name, ExportOptions(pipeline=PipelineOptions(clock_mhz)), out).result()


def simulated_imaging_score(folder: Path) -> float:
    from bnn_sweep.data.apps import IMAGES
    from bnn_sweep.data.sources import mnist_rows

    pixels, numerals = mnist_rows("t10k")
    return float((simulate(folder, IMAGES["imaging"].apply(pixels)) == (numerals > 4)).mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("networks", nargs="*", default=["hep", "ids", "imaging"])
    parser.add_argument("--no-simulation", action="store_true")
    arguments = parser.parse_args()
    print("| network | clock | LUTs | registers | cycles | ns | thresholds met | CPU s | × compiling | peak MB |")
    print("| --- | --- |" + " ---: |" * 8)
    with TemporaryDirectory() as scratch:
        for name in arguments.networks:
            compiling, _, _ = in_fresh_process(name, None, None)
            for clock_mhz in (None, CLOCK_MHZ):
                seconds, peak, report = in_fresh_process(name, clock_mhz, Path(scratch, name, str(clock_mhz)))
                print(
                    f"| {name} | {f'{clock_mhz} MHz' if clock_mhz else 'none'} | {report['luts']:,} "
                    f"| {report['registers']:,} | {report['latency_cycles']} | {report['delay_ns']:.2f} "
                    f"| {report['thresholds']['reached']} of {report['thresholds']['in_range']} "
                    f"| {seconds:.1f} | {seconds / compiling:.1f} | {peak:.0f} |",
                    flush=True,
                )
        if "imaging" in arguments.networks and not arguments.no_simulation:
            score = simulated_imaging_score(Path(scratch, "imaging", "None"))
            print(f"\nSimulated on MNIST's test images, `imaging` scores {score:.2%}.")
            if round(score, 4) != PUBLISHED_IMAGING_SCORE:
                sys.exit(f"The published network scores {PUBLISHED_IMAGING_SCORE:.2%}.")


if __name__ == "__main__":
    main()

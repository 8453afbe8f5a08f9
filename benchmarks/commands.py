"""The user's wait: each command from start to end, on small and large inputs.

python -m benchmarks.commands [quick] [store] [rows] [largest]
"""

import sys
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.csv

from benchmarks.harness import Measured, command, empty_folder, print_table, python
from bnn_sweep.tracking.run import Record
from bnn_sweep.tracking.store import Store

Row = tuple[str, Measured, Measured | None]  # what ran, and its baseline
BLOCK_ROWS = 100_000
ON_TABLE = "+app=table", "data.label=y"


def block(seed: int, rows: int) -> pa.Table:
    """50 columns: 30 bell-shaped reals, 8 heavy-tailed ones, 10 of whole numbers and 2 of text."""
    random = np.random.default_rng(seed)
    columns = {f"real{index}": random.normal(size=rows).round(5) for index in range(30)}
    columns |= {f"tail{index}": random.lognormal(0, 3, rows).round(5) for index in range(8)}
    columns |= {f"count{index}": random.integers(0, 4 << 2 * index, rows) for index in range(10)}
    columns |= {f"text{index}": random.choice(["tcp", "udp", "icmp", "arp"], rows) for index in range(2)}
    score = columns["real0"] * columns["real1"] + np.log1p(columns["tail0"]) + random.normal(size=rows)
    return pa.table({**columns, "y": np.where(score > 1, "attack", "normal")})


def write_table(path: str, rows: int) -> None:
    with pyarrow.csv.CSVWriter(path, block(0, 1).schema) as writer:
        for start in range(0, rows, BLOCK_ROWS):
            writer.write_table(block(start, min(BLOCK_ROWS, rows - start)))


def quick() -> Iterator[Row]:
    yield "`--help`", command("--help"), None
    yield "`+app=hep sweep=grid`", (grid := command("+app=hep", "sweep=grid")), None
    yield "the same again, beside the first time", command("+app=hep", "sweep=grid"), grid
    for words in ("export run=best", "synth run=best", "figures"):
        yield f"then `{words}`", command(*words.split()), None


def store() -> Iterator[Row]:
    command("+app=digits")
    one, runs = command("runs"), Store.open()
    [run] = runs.runs()
    record = Record(run.app, run.name, run.started_ms, run.params, run.tags, run.metrics)
    for seed in range(1, 2000):
        runs.add(replace(record, params=run.params | {"seed": str(seed)}))
    yield "`runs` with 2,000 runs, beside 1 run", command("runs"), one


def rows() -> Iterator[Row]:
    write_table("small.csv", 100_000)
    write_table("large.csv", 1_000_000)
    for words in (("model.neurons=50,100",), ("budget.luts=50",)):
        small, large = (command(*ON_TABLE, f"data.path={name}.csv", *words) for name in ("small", "large"))
        yield f"`{words[0]}` on 1,000,000 × 50, beside 100,000 × 50", large, small
    small, large = (command("predict", "run=best", f"data.path={name}.csv") for name in ("small", "large"))
    yield "`predict` on 1,000,000 × 50, beside 100,000 × 50", large, small
    yield "the same, beside `pandas.read_csv`", large, python("-c", "import pandas; pandas.read_csv('large.csv')")


def largest() -> Iterator[Row]:
    write_table("largest.csv", 5_000_000)
    yield "two trials on 5,000,000 × 50", command(*ON_TABLE, "data.path=largest.csv", "seed=0,1"), None


def measure(parts: list[str]) -> Iterator[list[str]]:
    for part in (quick, store, rows, largest):
        if part.__name__ in parts or not parts:
            with empty_folder():
                for name, ours, base in part():
                    ratios = (
                        [f"{ours.seconds / base.seconds:.2f}", f"{ours.peak_gb / base.peak_gb:.2f}"]
                        if base
                        else ["", ""]
                    )
                    yield [name, f"{ours.seconds:.2f}", f"{ours.peak_gb:.2f}", *ratios]


if __name__ == "__main__":
    print_table(["command", "seconds", "peak GB", "× baseline's time", "× baseline's memory"], measure(sys.argv[1:]))

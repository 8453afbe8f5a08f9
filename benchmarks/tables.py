"""Time and peak memory of loading a large table, and of encoding it for `predict`, beside `pandas.read_csv`.

    python -m benchmarks.tables [--rows 500000 5000000] [--jobs load predict] [--format csv]

Each job runs in a fresh process, on one thread. Times are CPU seconds after the imports. `load` reads, screens,
splits, fits the encoder and encodes; pandas only reads. The 5,000,000-row CSV takes 1.8 GB of scratch space.
"""

import argparse
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from bnn_sweep.data.frames import dataset_from_frame, encode_file
from bnn_sweep.data.loading import load_dataset
from bnn_sweep.data.spec import DataSpec

BLOCK_ROWS = 100_000


def block(seed: int, rows: int) -> pa.Table:
    """50 columns: 30 bell-shaped reals, 8 heavy-tailed ones, 10 of whole numbers and 2 of text."""
    random = np.random.default_rng(seed)
    columns = {f"real{index}": random.normal(size=rows).round(5) for index in range(30)}
    columns |= {f"tail{index}": random.lognormal(0, 3, rows).round(5) for index in range(8)}
    columns |= {f"count{index}": random.integers(0, 4 << 2 * index, rows) for index in range(10)}
    columns |= {f"text{index}": random.choice(["tcp", "udp", "icmp", "arp"], rows) for index in range(2)}
    score = columns["real0"] * columns["real1"] + np.log1p(columns["tail0"]) + random.normal(size=rows)
    return pa.table({**columns, "label": np.where(score > 1, "attack", "normal")})


def write_table(path: Path, rows: int) -> None:
    writer = pa.csv.CSVWriter if path.suffix == ".csv" else pa.parquet.ParquetWriter
    with writer(str(path), block(0, 1).schema) as file:
        for start in range(0, rows, BLOCK_ROWS):
            file.write_table(block(start, min(BLOCK_ROWS, rows - start)))


def measure(job: str, path: Path) -> tuple[float, float]:
    """CPU seconds and the process's peak in GB."""
    spec = DataSpec(path=path, label="label")
    encoder = dataset_from_frame(block(0, 1000).to_pandas(), spec).problem.encoder
    start = time.process_time()
    if job == "pandas":
        (pd.read_csv if path.suffix == ".csv" else pd.read_parquet)(path)
    elif job == "load":
        load_dataset(spec)
    else:
        sum(map(len, encode_file(encoder, spec)))
    unit = 1 if sys.platform == "darwin" else 1024
    return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, nargs="+", default=[500_000, 5_000_000])
    parser.add_argument("--jobs", nargs="+", choices=["load", "predict"], default=["load", "predict"])
    parser.add_argument("--format", choices=["csv", "parquet"], default="csv")
    arguments = parser.parse_args()
    print("| rows × 50 columns | job | CPU s | × pandas | peak GB | × pandas |")
    print("| ---: | --- | ---: | ---: | ---: | ---: |")
    for rows in arguments.rows:
        with TemporaryDirectory() as folder:
            path, results = Path(folder) / f"table.{arguments.format}", {}
            write_table(path, rows)
            for job in ["pandas", *arguments.jobs]:
                with ProcessPoolExecutor(1, get_context("spawn")) as process:
                    seconds, peak = results[job] = process.submit(measure, job, path).result()
                time_ratio, peak_ratio = np.divide(results[job], results["pandas"])
                print(
                    f"| {rows:,} | {job} | {seconds:.1f} | {time_ratio:.2f} | {peak:.2f} | {peak_ratio:.2f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()

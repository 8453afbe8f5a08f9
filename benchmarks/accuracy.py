"""Dense networks' accuracy: at Table 1's shapes beside the paper, and on tables as users save them.

python -m benchmarks.accuracy [paper] [tables]
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer, load_wine

import bnn_sweep
from benchmarks.harness import SHARED, command, empty_folder, print_table
from bnn_sweep.data.frames import encode_frame
from bnn_sweep.data.loading import load_dataset
from bnn_sweep.data.spec import DataSpec
from bnn_sweep.reports.paper import PAPER
from bnn_sweep.tracking.store import Store
from bnn_sweep.verilog.simulation import simulate

METHODS = (("lightning", "paper"), ("lightning", "fast"), ("larq", "fast"))


def paper_rows() -> Iterator[list[str]]:
    for app, paper in PAPER.items():
        cells = []
        for backend, recipe in METHODS:
            with empty_folder():
                command(
                    "+experiment=table1",
                    f"+app={app}",
                    f"backend={backend}",
                    f"recipe={recipe}",
                    "sweep.draw_figures=false",
                )
                cells.append(f"{fmean(run.metrics['test_accuracy'] for run in Store.open().runs()):.2%}")
        yield [app, "{}×{}".format(*paper.shape), f"{paper.accuracy:.2%}", *cells]


def saved_tables() -> Iterator[tuple[str, pd.DataFrame, DataSpec]]:
    """Each table's name, its raw rows, and how to train on its file."""
    raw = SHARED / "data/unsw_nb15/UNSW_NB15_testing-set.csv.gz"
    yield "UNSW-NB15, the raw file", pd.read_csv(raw), DataSpec(path=raw, label="label", drop=("attack_cat",))
    susy = pd.read_csv(SHARED / "data/susy/SUSY.csv.gz", names=["signal", *(f"f{i}" for i in range(18))])
    susy.to_csv("susy.csv", index=False)
    yield "SUSY, with a header", susy, DataSpec(path=Path("susy.csv"), label="signal")
    wine, cancer = (load(as_frame=True).frame for load in (load_wine, load_breast_cancer))
    wine.to_excel("wine.xlsx", index=False, startrow=2)
    yield "wine, as a workbook", wine, DataSpec(path=Path("wine.xlsx"), label="target")
    cancer.to_csv("cancer.csv", index=False, sep=";", decimal=",", encoding="utf-8-sig", lineterminator="\r\n")
    yield "breast cancer, with `;` and decimal commas", cancer, DataSpec(path=Path("cancer.csv"), label="target")


def table_rows() -> Iterator[list[str]]:
    with empty_folder():
        for name, frame, spec in saved_tables():
            command(
                "+app=table", f"data.path={spec.path}", f"data.label={spec.label}", f"data.drop=[{','.join(spec.drop)}]"
            )
            command("export", "run=best", "out=circuit")
            network, metrics = bnn_sweep.load("circuit"), Store.open().runs()[0].metrics
            test = frame.iloc[load_dataset(spec).test_row_numbers]
            answers = simulate(Path("circuit"), network.encoder.to_bits(encode_frame(network.encoder, test)))
            simulated = np.mean(np.array(network.classes)[answers] == test[spec.label])
            figures = metrics["test_majority_baseline"], metrics["test_accuracy"], simulated
            yield [name, *(f"{figure:.3%}" for figure in figures)]


if __name__ == "__main__":
    parts = sys.argv[1:] or ["paper", "tables"]
    if "paper" in parts:
        print_table(
            ["app", "shape", "the paper", *(f"{backend}, `{recipe}`" for backend, recipe in METHODS)], paper_rows()
        )
    if "tables" in parts:
        print_table(["table", "majority baseline", "logged accuracy", "simulated on the raw test rows"], table_rows())

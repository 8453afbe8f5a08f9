"""The truth-table backend's defaults on other tables, beside unconstrained boosted trees and a dense network.

    python -m benchmarks.other_tables [NAME ...]

Every side has the same split. LUTs are by our model. Each cell is one trial with seed 0, not a sweep's best.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from sklearn.datasets import load_breast_cancer, load_digits, make_classification, make_friedman1
from sklearn.ensemble import HistGradientBoostingClassifier

import bnn_sweep
from benchmarks.commands import block
from benchmarks.harness import SHARED, command, empty_folder, print_table
from bnn_sweep.data.loading import load_dataset
from bnn_sweep.data.spec import DataSpec
from bnn_sweep.tracking.store import Store

LUTS_PER_CLASS = 12, 50


def labelled(rows: object, labels: object) -> pd.DataFrame:
    return pd.DataFrame(rows).add_prefix("c").assign(y=labels)


def friedman() -> pd.DataFrame:
    rows, values = make_friedman1(20_000, noise=1, random_state=0)
    return labelled(rows, values > values.mean())


def attack_kinds() -> pd.DataFrame:
    flows = pd.read_csv(SHARED / "data/unsw_nb15/UNSW_NB15_testing-set.csv.gz").sample(30_000, random_state=0)
    return flows.drop(columns=["id", "label"]).rename(columns={"attack_cat": "y"})


TABLES = {
    "breast-cancer": lambda: labelled(*load_breast_cancer(return_X_y=True)),
    "ten-digits": lambda: labelled(*load_digits(return_X_y=True)),
    "attack-kinds": attack_kinds,
    "friedman": friedman,
    "clusters": lambda: labelled(*make_classification(20_000, n_informative=8, n_classes=3, random_state=0)),
    "mixed": lambda: block(0, 30_000).to_pandas(),
}


def measure(names: list[str]) -> Iterator[list[str]]:
    for name in names:
        with empty_folder():
            (table := TABLES[name]()).to_csv("table.csv", index=False)
            dataset = load_dataset(DataSpec(path=Path("table.csv"), label="y"))
            train, test, classes = dataset.problem.train, dataset.test, len(dataset.problem.classes)
            trees = HistGradientBoostingClassifier(max_iter=200, l2_regularization=1, random_state=0)
            boosted = trees.fit(train.codes, train.labels).score(test.codes, test.labels)
            on_table = "+app=table", "data.path=table.csv", "data.label=y"
            command(*on_table)
            command(*on_table, "budget.luts=" + ",".join(str(luts * classes) for luts in LUTS_PER_CLASS))
            runs = sorted(Store.open().runs(), key=lambda run: int(run.params.get("budget.luts", 0)))
            sizes = [bnn_sweep.compile(bnn_sweep.load(run=run.id)).luts for run in runs]
        cells = [f"{run.metrics['test_accuracy']:.2%} in {luts:,}" for run, luts in zip(runs, sizes, strict=True)]
        yield [name, f"{len(table):,} × {table.shape[1] - 1}", str(classes), f"{boosted:.2%}", *cells]


if __name__ == "__main__":
    headings = ["table", "rows × columns", "classes", "boosted trees", "dense 1×100, and its LUTs"]
    print_table([*headings, *(f"{luts} LUTs a class" for luts in LUTS_PER_CLASS)], measure(sys.argv[1:] or [*TABLES]))

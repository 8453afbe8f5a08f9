"""Train one side's grid, and print the test accuracies as JSON: SIDE APP EPOCHS LAYERS,… NEURONS,…"""

import json
import sys
from functools import partial
from itertools import product

import numpy as np

from benchmarks.baselines import Split
from bnn_sweep.data.loading import load_dataset
from bnn_sweep.data.spec import DataSpec

side, app, epochs, layers, neurons = sys.argv[1:]
if side == "lightning":
    from benchmarks.baselines.plain_lightning import run
else:
    from benchmarks.baselines.tuned_larq import run

    run = partial(run, xla=side == "larq-xla")

dataset = load_dataset(DataSpec(app))
problem = dataset.problem
splits = [
    Split(problem.features.of(rows.codes).astype(np.float32, "C") * 2 - 1, np.float32(rows.labels[:, None]) * 2 - 1)
    for rows in (problem.train, problem.valid, dataset.test)
]
shapes = product(map(int, layers.split(",")), map(int, neurons.split(",")))
widths = [[len(problem.features), *[width] * depth, 1] for depth, width in shapes]
print(json.dumps([run(each, int(epochs), *splits) for each in widths]))

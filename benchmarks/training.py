"""The grid of 24 shapes with the paper's recipe: bnn-sweep beside plain Lightning and tuned Larq.

    python -m benchmarks.training [--apps hep imaging] [--epochs N] [--sides ours lightning larq larq-xla]
                                  [--layers 1 2 3] [--neurons 25 50 ...]

Each side is a fresh process with every core, timed by the wall clock from its start to its end, so imports and
loading the data count. Our side is the real command, and also logs its runs; the baselines log nothing. All sides
score the validation rows after each epoch, and report the best epoch's test accuracy. `larq` has
`steps_per_execution`; `larq-xla` also compiles its steps.
"""

import argparse
import json
from collections.abc import Iterator
from statistics import mean

from benchmarks.harness import command, empty_folder, print_table, python
from bnn_sweep.tracking.store import Store

SIDES = {"ours": "bnn-sweep", "lightning": "plain Lightning", "larq": "tuned Larq", "larq-xla": "tuned Larq with XLA"}
EPOCHS = {"imaging": 20}  # and otherwise the paper's 100


def run_side(side: str, app: str, epochs: int, layers: str, neurons: str) -> tuple[float, list[float]]:
    """Seconds, and each shape's test accuracy."""
    with empty_folder():
        if side != "ours":
            measured = python("-m", "benchmarks.baselines", side, app, epochs, layers, neurons)
            return measured.seconds, json.loads(measured.output.splitlines()[-1])
        recipe = ["recipe=paper", f"recipe.epochs={epochs}", "recipe.min_steps=0"]
        measured = command(f"+app={app}", "sweep=grid", f"model.layers={layers}", f"model.neurons={neurons}", *recipe)
        return measured.seconds, [run.metrics["test_accuracy"] for run in Store.open().runs()]


def measure(options: argparse.Namespace) -> Iterator[list[object]]:
    for app in options.apps:
        epochs, ours = options.epochs or EPOCHS.get(app, 100), None
        for side in sorted(options.sides, key=lambda side: side != "ours"):
            seconds, accuracies = run_side(side, app, epochs, ",".join(options.layers), ",".join(options.neurons))
            ours = seconds if side == "ours" else ours
            ratio = f"{seconds / ours:.1f}" if ours else ""
            yield [app, epochs, SIDES[side], len(accuracies), f"{seconds:.1f}", ratio, f"{mean(accuracies):.2%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--apps", nargs="+", default=["hep", "imaging"])
    parser.add_argument("--epochs", type=int, help="default: 100, but 20 for imaging")
    parser.add_argument("--sides", nargs="+", choices=SIDES, default=["ours", "larq", "lightning"])
    parser.add_argument("--layers", nargs="+", default=["1", "2", "3"])
    parser.add_argument("--neurons", nargs="+", default=[str(count) for count in range(25, 201, 25)])
    headings = ["app", "epochs", "side", "runs", "seconds", "× bnn-sweep's time", "mean test accuracy"]
    print_table(headings, measure(parser.parse_args()))


if __name__ == "__main__":
    main()

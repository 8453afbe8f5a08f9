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
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
SIDES = {"ours": "bnn-sweep", "lightning": "plain Lightning", "larq": "tuned Larq", "larq-xla": "tuned Larq with XLA"}
EPOCHS = {"imaging": 20}  # and otherwise the paper's 100


def timed(arguments: list[str], folder: str) -> tuple[float, str]:
    """Wall seconds and output of a Python process, without this shell's thread limits or store of runs."""
    kept = {key: value for key, value in os.environ.items() if not key.endswith(("_THREADS", "TRACKING_URI"))}
    start = time.perf_counter()
    result = subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=kept | {"PYTHONPATH": str(ROOT)}, capture_output=True, text=True
    )
    if result.returncode:
        sys.exit(result.stdout + result.stderr)
    return time.perf_counter() - start, result.stdout


def run_side(side: str, app: str, epochs: int, layers: str, neurons: str) -> tuple[float, list[float]]:
    """Seconds, and each shape's test accuracy."""
    with TemporaryDirectory() as folder:
        if side != "ours":
            seconds, output = timed(["-m", "benchmarks.baselines", side, app, str(epochs), layers, neurons], folder)
            return seconds, json.loads(output.splitlines()[-1])
        recipe = ["recipe=paper", f"recipe.epochs={epochs}", "recipe.min_steps=0"]
        grid = ["sweep=grid", f"model.layers={layers}", f"model.neurons={neurons}"]
        seconds, _ = timed(["-m", "bnn_sweep", f"+app={app}", *grid, *recipe], folder)
        return seconds, logged_accuracies(Path(folder), app)


def logged_accuracies(folder: Path, app: str) -> list[float]:
    os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
    from mlflow import MlflowClient

    client = MlflowClient(f"sqlite:///{folder / 'mlruns' / 'mlflow.db'}")
    runs = client.search_runs([client.get_experiment_by_name(app).experiment_id])
    return [run.data.metrics["test_accuracy"] for run in runs if "test_accuracy" in run.data.metrics]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--apps", nargs="+", default=["hep", "imaging"])
    parser.add_argument("--epochs", type=int, help="default: 100, but 20 for imaging")
    parser.add_argument("--sides", nargs="+", choices=SIDES, default=["ours", "larq", "lightning"])
    parser.add_argument("--layers", nargs="+", default=["1", "2", "3"])
    parser.add_argument("--neurons", nargs="+", default=[str(count) for count in range(25, 201, 25)])
    options = parser.parse_args()
    print("| app | epochs | side | runs | seconds | × bnn-sweep's time | mean test accuracy |\n" + "| --- " * 7 + "|")
    for app in options.apps:
        epochs, ours = options.epochs or EPOCHS.get(app, 100), None
        for side in sorted(options.sides, key=lambda side: side != "ours"):
            seconds, accuracies = run_side(side, app, epochs, ",".join(options.layers), ",".join(options.neurons))
            ours = seconds if side == "ours" else ours
            ratio = f"{seconds / ours:.1f}" if ours else ""
            cells = app, epochs, SIDES[side], len(accuracies), f"{seconds:.1f}", ratio, f"{mean(accuracies):.2%}"
            print("| " + " | ".join(map(str, cells)) + " |", flush=True)


if __name__ == "__main__":
    main()

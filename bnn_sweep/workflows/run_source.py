"""The networks that `run=` names."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from bnn_sweep.ir.layers import ThresholdLayer
from bnn_sweep.reports.evaluation import UnreachableRateError
from bnn_sweep.support.errors import UserError, require
from bnn_sweep.support.progress import console, progress
from bnn_sweep.tracking.run import Run
from bnn_sweep.tracking.store import Store
from bnn_sweep.workflows.costs import add_cost, has_cost
from bnn_sweep.workflows.export_options import ExportOptions
from bnn_sweep.workflows.run_files import read_evaluation, read_network, read_rows
from bnn_sweep.workflows.selection import Among, best_run, find_run
from bnn_sweep.workflows.source import Source

ACCURACIES = ("val_accuracy", "test_accuracy")


def choose_run(
    store: Store, names: Sequence[str], among: Among, options: ExportOptions, false_positive_rate: float | None = None
) -> Run:
    require(len(names) == 1 and names[0] != "all", "Give one run here: run=ID or run=best. Only synth takes several.")
    return choose_runs(store, names, among, options, false_positive_rate)[0]


def choose_runs(
    store: Store, names: Sequence[str], among: Among, options: ExportOptions, false_positive_rate: float | None = None
) -> list[Run]:
    """Each name is an ID, the start of one, `best` or `all`. All keep within the options' budget."""
    runs, chosen = store.runs(among.app), []
    costs: list[tuple[float, float]] = []
    too_coarse: list[UserError] = []

    def fits(run: Run) -> bool:
        try:
            if false_positive_rate is not None:
                source_of_run(store, run, false_positive_rate)
            if not options.has_budget:
                return True
            with progress(f"Compiling {run.name} to see if it fits"):
                luts, delay_ns = _cost(store, run, options, false_positive_rate)
        except UnreachableRateError as error:
            too_coarse.append(error)
            return False
        costs.append((luts, delay_ns))
        return not options.excess(luts, delay_ns)

    for name in names:
        if name == "all":
            found = [run for run in among.whole(runs) if fits(run)]
        elif name == "best":
            best = best_run(among.whole(runs), fits if options.has_budget or false_positive_rate is not None else None)
            found = [best.run] if best else []
            console.print(best.reason + "\n" if best else "", end="")
        else:
            found = [find_run(runs, name)]
            if options.has_budget:
                options.require_fit(*_cost(store, found[0], options, false_positive_rate))
        if not found and not costs:
            raise too_coarse[0]
        if not found:
            raise UserError(
                f"No run fits the budget: the smallest has {min(costs)[0]:,.0f} LUTs, and the fastest takes "
                f"{min(delay for _, delay in costs):.2f} ns. Train for it with sweep=frontier and the same budget."
            )
        chosen += found
    return list({run.id: run for run in chosen}.values())


def source_of_run(store: Store, run: Run, false_positive_rate: float | None = None) -> Source:
    network = read_network(store, run)
    rows = read_rows(store, run, network)
    facts: dict[str, Any] = {"run": run.id, "app": run.app}
    if false_positive_rate is None:
        return Source(network, rows, facts | {key: run.metrics[key] for key in ACCURACIES if key in run.metrics})
    evaluation = read_evaluation(store, run)
    if evaluation is None or not isinstance(network.output, ThresholdLayer):
        raise UnreachableRateError("false_positive_rate needs a run that decides between two classes by one sum.")
    point = evaluation.operating_point(false_positive_rate)
    moved = replace(network, output=replace(network.output, thresholds=np.array([point.threshold])))
    asked = {"false_positive_rate": false_positive_rate, "positive": evaluation.classes[evaluation.positive or 0]}
    return Source(moved, rows, facts | asked | asdict(point))


def power_facts(run: Run, options: ExportOptions) -> dict[str, Any]:
    """Vivado's power for the circuit that these options give, if the run has it."""
    prefix = "_".join(filter(None, ["vivado", options.variant]))
    if f"{prefix}_power_w" not in run.metrics:
        return {}
    return {
        "power_w": run.metrics[f"{prefix}_power_w"],
        "power_clock_mhz": run.metrics.get(f"{prefix}_clock_mhz"),
        "power_source": run.tags.get(f"{prefix}_source"),
    }


def _cost(store: Store, run: Run, options: ExportOptions, false_positive_rate: float | None) -> tuple[float, float]:
    if options.variant or false_positive_rate is not None:
        from bnn_sweep.ir.cost import measure
        from bnn_sweep.workflows.export import build_netlist

        cost = measure(build_netlist(source_of_run(store, run, false_positive_rate).network, options))
        return cost.luts, cost.delay_ns
    metrics = (run if has_cost(run) else add_cost(store, run, lambda amount: None)).metrics
    return metrics["compiled_luts"], metrics["compiled_delay_ns"]

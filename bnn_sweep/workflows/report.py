"""Gathering what the HTML report shows."""

from pathlib import Path

from bnn_sweep.compiler.compile import compile_network
from bnn_sweep.ir.cost import measure
from bnn_sweep.reports.page import GENERATOR, Chosen, page_text
from bnn_sweep.support.files import require_ours, staged_file
from bnn_sweep.support.progress import progress
from bnn_sweep.tracking.run import Run
from bnn_sweep.tracking.store import Store
from bnn_sweep.workflows.export_report import columns_read
from bnn_sweep.workflows.figures import drawings
from bnn_sweep.workflows.run_files import read_evaluation
from bnn_sweep.workflows.run_source import source_of_run
from bnn_sweep.workflows.selection import Among


def write_report(store: Store, among: Among, run: Run, false_positive_rate: float | None, path: Path) -> None:
    require_ours(path, lambda start: GENERATOR.encode() in start, "an earlier report")
    with progress("Writing the report"):
        chosen = _chosen(store, run, false_positive_rate)
        drawn = drawings(store, among.whole(store.runs(among.app)), every_frontier=True)
        # Drawing has logged the sizes of the dense runs, so the list is read again.
        text = page_text(among.whole(store.runs(among.app)), drawn, chosen)
    with staged_file(path) as draft:
        draft.write_text(text, encoding="utf-8")


def _chosen(store: Store, run: Run, false_positive_rate: float | None) -> Chosen:
    source, evaluation = source_of_run(store, run, false_positive_rate), read_evaluation(store, run)
    network, keys = source.network, f"run={run.id}"
    if evaluation and false_positive_rate is not None:
        evaluation = evaluation.at_threshold(source.facts["threshold"])
        keys += f" false_positive_rate={false_positive_rate}"
    netlist = compile_network(network).netlist
    columns = columns_read(network, netlist), len(network.encoder.ports)
    return Chosen(run, source.facts, measure(netlist), evaluation, *columns, f"bnn-sweep export {keys} out=circuit")

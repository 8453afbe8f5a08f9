"""The product as functions, for notebooks and scripts."""

from collections.abc import Iterator
from os import PathLike
from typing import Any

import numpy as np

from bnn_sweep.compiler.options import Goal, Target
from bnn_sweep.data.frames import encode_file, encode_frame
from bnn_sweep.data.spec import DataSpec
from bnn_sweep.formats.reading import load_network
from bnn_sweep.ir.arrays import Integers
from bnn_sweep.ir.cost import Cost, measure
from bnn_sweep.ir.network import Network
from bnn_sweep.support.errors import require
from bnn_sweep.support.files import user_path
from bnn_sweep.workflows.export import build_netlist, export_network, require_budget
from bnn_sweep.workflows.export_options import ExportOptions, Interface, PipelineOptions
from bnn_sweep.workflows.selection import Among
from bnn_sweep.workflows.source import SAMPLE_ROWS


def load(
    path: str | PathLike[str] | None = None,
    *,
    input_levels: tuple[float, float] | None = None,
    run: str | None = None,
    app: str | None = None,
    budget_luts: int | None = None,
    budget_delay_ns: float | None = None,
    false_positive_rate: float | None = None,
) -> Network:
    """Read a network from a file or folder in any format that `network=` reads, or from a run: an ID or "best"."""
    require((path is None) != (run is None), 'Give load a path, or run="best" or a run\'s ID, but not both.')
    options = ExportOptions(budget_luts=budget_luts, budget_delay_ns=budget_delay_ns)
    if path is not None:
        require(false_positive_rate is None, "false_positive_rate is chosen on a run's validation rows: give run=.")
        network = load_network(user_path(path), input_levels)
        require_budget(network, options)
        return network

    from bnn_sweep.tracking.store import Store
    from bnn_sweep.workflows.run_source import choose_run, source_of_run

    store = Store.open()
    chosen = choose_run(store, [str(run)], Among(app), options, false_positive_rate)
    return source_of_run(store, chosen, false_positive_rate).network


def predict(network: Network, rows: Any) -> np.ndarray:
    """The circuit's answers as your own labels. `rows` are raw: a data frame, a 2-D array or a table's path."""
    return np.array(network.classes)[np.concatenate([network.classify(codes) for codes in _batches(network, rows)])]


def compile(network: Network, *, target: Target = "xilinx7", optimize: Goal = "area") -> Cost:
    """Compile without writing anything, and return `luts`, `delay_ns` and `luts_by_part` by our model."""
    return measure(build_netlist(network, ExportOptions(target=target, optimize=optimize)))


def export(
    network: Network,
    out: str | PathLike[str],
    *,
    rows: Any = None,
    name: str = "bnn",
    target: Target = "xilinx7",
    optimize: Goal = "area",
    interface: Interface = "plain",
    clock_mhz: float | None = None,
    stages: int | None = None,
) -> dict[str, Any]:
    """Write the checked circuit's folder, and return its report. Raw `rows`, if given, join the checks."""
    pipeline = PipelineOptions(clock_mhz=clock_mhz, stages=stages)
    options = ExportOptions(target=target, optimize=optimize, name=name, interface=interface, pipeline=pipeline)
    codes = None if rows is None else next(_batches(network, rows))[:SAMPLE_ROWS]
    return export_network(network, user_path(out), options, codes)


def _batches(network: Network, rows: Any) -> Iterator[Integers]:
    if isinstance(rows, str | PathLike):
        return encode_file(network.encoder, DataSpec(path=user_path(rows)))
    return iter([encode_frame(network.encoder, rows)])

"""Runs' sizes and delays by our own compiler. Dense runs are compiled when first asked for, and the result logged."""

from collections.abc import Sequence
from dataclasses import replace

from bnn_sweep.ir.network import Network
from bnn_sweep.support.digests import source_digest
from bnn_sweep.support.errors import UserError
from bnn_sweep.support.progress import Advance
from bnn_sweep.tracking.run import COMPILER, Run
from bnn_sweep.tracking.store import Store
from bnn_sweep.workflows.launcher import Launcher
from bnn_sweep.workflows.run_files import read_network


def compiler_tags() -> dict[str, str]:
    return {COMPILER: source_digest("compiler/**/*.py", "ir/*.py")}


def compiled_figures(network: Network) -> dict[str, float]:
    from bnn_sweep.compiler.compile import compile_network
    from bnn_sweep.ir.cost import measure

    cost = measure(compile_network(network).netlist)
    return {"compiled_luts": cost.luts, "compiled_delay_ns": cost.delay_ns}


def has_cost(run: Run) -> bool:
    return run.tags.get(COMPILER) == compiler_tags()[COMPILER]


def with_costs(store: Store, runs: Sequence[Run]) -> list[Run]:
    """The same runs, each with today's `compiled_luts` and `compiled_delay_ns`."""
    stale = [run for run in runs if not has_cost(run)]
    fresh = {}
    for outcome in Launcher().run(add_cost, store, stale, "Compiling runs to count their LUTs"):
        if isinstance(outcome, UserError):
            raise outcome
        fresh[outcome.id] = outcome
    return [fresh.get(run.id, run) for run in runs]


def add_cost(store: Store, run: Run, advance: Advance) -> Run:
    figures = compiled_figures(read_network(store, run))
    store.amend(run.id, figures, compiler_tags())
    return replace(run, metrics=run.metrics | figures, tags=run.tags | compiler_tags())

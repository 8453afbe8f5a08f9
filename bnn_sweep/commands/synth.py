"""`synth`: synthesise runs, and log what the tool measured."""

from dataclasses import replace
from pathlib import Path

from bnn_sweep.commands.request import Request
from bnn_sweep.commands.sources import one_source, require_one_origin
from bnn_sweep.commands.terminal import show_results
from bnn_sweep.ir.network_file import network_to_text
from bnn_sweep.support.digests import digest
from bnn_sweep.support.errors import UserError, require
from bnn_sweep.support.progress import console
from bnn_sweep.synthesis.job import SynthesisResult, how_to_run_elsewhere, is_installed, require_installed
from bnn_sweep.tracking.store import Store
from bnn_sweep.workflows.run_source import choose_runs, source_of_run
from bnn_sweep.workflows.synthesise import Job, Synthesis, synthesise


def main(request: Request) -> None:
    config, spec = request.config, request.config.synth
    require_one_origin(config)
    require(
        config.style == "optimised" or not config.export_options.variant,
        "style=reference is the paper's plain Verilog: target, optimize and pipeline do not apply to it.",
    )
    if spec.tool != "vivado":
        require_installed(spec)
    if config.run:
        config.launcher.require_safe_store()
    store = Store.open() if config.run else None
    # A cluster's nodes may have Vivado where this machine has not.
    runs_tool = config.launcher.name == "slurm" or is_installed(spec)
    synthesis = Synthesis(spec, config.style, config.export_options, store, runs_tool)
    jobs = _jobs(request, synthesis)

    launcher = replace(config.launcher, workers=config.launcher.workers or spec.jobs)
    outcomes = list(zip(jobs, launcher.run(synthesise, synthesis, jobs, f"Running {spec.tool}"), strict=True))
    show_results([(job.folder, result) for job, result in outcomes if isinstance(result, SynthesisResult)])
    if left := [job.folder for job, result in outcomes if result is None]:
        console.print(f"Vivado was not found, so nothing was synthesised. {how_to_run_elsewhere(left[0])}")
        if len(left) > 1:
            console.print("\nDo the same for " + ", ".join(map(str, left[1:])) + ".")
    if failed := [f"{job.folder}: {error}" for job, error in outcomes if isinstance(error, UserError)]:
        raise UserError(f"{len(failed)} of {len(jobs)} jobs failed.\n" + "\n".join(failed))


def _jobs(request: Request, synthesis: Synthesis) -> list[Job]:
    """`out` is the folder of a single job, and holds a folder for each of several."""
    config, store = request.config, synthesis.store
    if store:
        runs = choose_runs(store, config.run, request.among, config.export_options)
        named = [(run.short_id, source_of_run(store, run).network, run.id) for run in runs]
    else:
        network, stem = one_source(request).network, (config.network or Path()).resolve().stem
        named = [(f"{stem}-{digest(network_to_text(network))[:8]}", network, "")]
    is_single = len(config.run) <= 1 and config.run != ("all",)
    parent = config.out or Path("jobs")
    return [
        Job(network, run_id or None, parent if config.out and is_single else parent / synthesis.folder_name(stem))
        for stem, network, run_id in named
    ]

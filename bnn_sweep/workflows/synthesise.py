"""Synthesis jobs for runs: written, run, read and logged."""

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path

from bnn_sweep.ir.cost import measure
from bnn_sweep.ir.netlist import Register
from bnn_sweep.ir.network import Network
from bnn_sweep.support.files import require_ours, staged_file
from bnn_sweep.support.progress import Advance
from bnn_sweep.synthesis.job import SUMMARY, Design, SynthesisResult, read_job, run_job, wants_generic, write_job
from bnn_sweep.synthesis.spec import Style, SynthSpec
from bnn_sweep.tracking.store import Store
from bnn_sweep.verilog.reference import reference_text
from bnn_sweep.verilog.writer import circuit_text
from bnn_sweep.workflows.export import build_netlist
from bnn_sweep.workflows.export_options import ExportOptions


@dataclass(frozen=True)
class Synthesis:
    """What the jobs of one command share."""

    spec: SynthSpec
    style: Style
    options: ExportOptions
    store: Store | None
    runs_tool: bool  # otherwise the jobs are only written

    @property
    def variant(self) -> str:
        """How the circuit and the chip differ from the default ones, as part of a metric's name."""
        chip = self.spec.chip.lower()
        is_usual = chip == SynthSpec(self.spec.tool).chip.lower()
        return "_".join(filter(None, [self.options.variant, "" if is_usual else re.sub(r"\W", "_", chip)]))

    def folder_name(self, stem: str) -> str:
        style = "reference" if self.style == "reference" else ""
        clock = "" if self.spec.clock_mhz == SynthSpec.clock_mhz else f"at{self.spec.clock_mhz:g}mhz"
        return "-".join(filter(None, [stem, self.spec.tool, style, self.variant, clock]))


@dataclass(frozen=True)
class Job:
    network: Network
    run_id: str | None
    folder: Path


def synthesise(synthesis: Synthesis, job: Job, advance: Advance) -> SynthesisResult | None:
    write_job(_design(synthesis, job), synthesis.spec, job.folder)
    if not synthesis.runs_tool:
        return None
    advance(0.2)
    run_job(job.folder)
    result = summarise(job.folder)
    if synthesis.store:
        log_result(synthesis.store, result)
    return result


def summarise(folder: Path) -> SynthesisResult:
    """Read a job's reports, and write its `report.json`."""
    result = read_job(folder)
    is_summary = re.compile(rb'{\s*"tool": ').match
    require_ours(folder / SUMMARY, lambda start: bool(is_summary(start)), "a job's summary", "Move it away.")
    with staged_file(folder / SUMMARY) as draft:
        draft.write_bytes(_summary(result))
    return result


def log_result(store: Store, result: SynthesisResult) -> None:
    if result.run_id:
        about = {"version": result.version, "part": result.part, "source": result.source}
        tags = {f"{result.prefix}_{key}": value for key, value in about.items() if value}
        files = {SUMMARY: _summary(result)} | {path.name: path.read_bytes() for path in result.reports}
        store.amend(result.run_id, result.metrics(), tags, {f"{result.prefix}/{name}": files[name] for name in files})


def _summary(result: SynthesisResult) -> bytes:
    return (json.dumps(result.to_json(), indent=2) + "\n").encode()


def _design(synthesis: Synthesis, job: Job) -> Design:
    network, options = job.network, synthesis.options
    generic = options.target == "generic" or wants_generic(synthesis.spec)
    netlist = build_netlist(network, replace(options, target="generic") if generic else options)
    # The smallest circuit that we know for the network is a floor for any other.
    floor = measure(build_netlist(network, ExportOptions()) if generic else netlist)
    is_reference = synthesis.style == "reference"
    return Design(
        reference_text(network) if is_reference else circuit_text(netlist, generic=generic),
        "bnn_reference" if is_reference else "bnn",
        network.encoder.width,
        network.output_width,
        any(isinstance(cell, Register) for cell in netlist.cells),
        synthesis.style,
        floor.luts,
        job.run_id,
        synthesis.variant,
    )

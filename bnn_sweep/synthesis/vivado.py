"""The Vivado flow: out-of-context synthesis, place and route inside a register wrapper."""

from pathlib import Path
from typing import Any

from bnn_sweep.support.errors import require
from bnn_sweep.support.tools import Tool
from bnn_sweep.synthesis.design import Design
from bnn_sweep.synthesis.flow import Flow, Step, filled, hdl_text, wrapper_text
from bnn_sweep.synthesis.manifest import WRAPPER_PREFIX, Manifest
from bnn_sweep.synthesis.result import SynthesisResult
from bnn_sweep.synthesis.spec import SynthSpec
from bnn_sweep.synthesis.vivado_reports import KINDS, Report, read_report

VIVADO = Tool("vivado", "Source the settings64 script of your Vivado installation")
REPORTS = {f"{kind}.rpt": kind for kind in KINDS}
LOG = "vivado.log"


def write(design: Design, manifest: Manifest) -> dict[str, str]:
    return {
        "run.tcl": hdl_text("vivado_flow.tcl"),
        "settings.tcl": f"set top {{{manifest.wrapper}}}\nset part {{{manifest.spec.chip}}}\n",
        "clock.xdc": filled("vivado_clock.xdc", period_ns=f"{1000 / manifest.spec.clock_mhz:.3f}"),
        # Out of context, Vivado infers no clock buffer, and without one it routes no clock.
        "wrapper.v": wrapper_text(design, manifest, "BUFG clock_buffer (.I(clk), .O(clock));"),
    }


def steps(spec: SynthSpec) -> list[Step]:
    arguments = ["-mode", "batch", "-source", "run.tcl", "-notrace", "-nojournal", "-log", LOG]
    return [Step("vivado", lambda: [VIVADO.require()], arguments, LOG)]


def read(folder: Path, manifest: Manifest | None) -> SynthesisResult:
    """Read whichever of the three reports are there."""
    reports = [read_report(folder / name, kind) for name, kind in REPORTS.items() if (folder / name).exists()]
    require(
        reports,
        f"{folder} holds none of {', '.join(REPORTS)}. Run the job in Vivado, and copy its reports there.",
    )
    _require_one_job(reports, manifest)
    wrapped = all(_is_wrapped(report) for report in reports)
    spec = manifest.spec if manifest and wrapped else None
    figures: dict[str, Any] = {name: value for report in reports for name, value in report.figures.items()}
    return SynthesisResult(
        tool="vivado",
        version=reports[0].version,
        part=spec.chip if spec else reports[0].device,
        clock_mhz=spec.clock_mhz if spec else None,
        reports=tuple(report.path for report in reports),
        source=_source(reports, wrapped),
        **figures,
    )


def _is_wrapped(report: Report) -> bool:
    return (report.design or "").startswith(WRAPPER_PREFIX)


def _require_one_job(reports: list[Report], manifest: Manifest | None) -> None:
    wrapped = [report for report in reports if _is_wrapped(report)]
    for report in wrapped:
        expected = manifest.wrapper if manifest else wrapped[0].design
        require(
            report.design == expected,
            f"{report.path} comes from another job: its design is {report.design}, not {expected}. "
            "Copy this job's report in its place.",
        )


def _source(reports: list[Report], wrapped: bool) -> str:
    if wrapped:
        scope = (
            "out of context between registers: LUTs and registers are the circuit's alone, delay includes "
            "the launching register's clock-to-Q, and power is a vectorless estimate for the whole chip"
        )
    else:
        designs = ", ".join(dict.fromkeys(report.design or "unnamed" for report in reports))
        scope = f"as reported for the design {designs}, outside bnn-sweep's wrapper"
    versions = ", ".join(dict.fromkeys(report.version for report in reports))
    caveats = dict.fromkeys(caveat for report in reports for caveat in report.caveats)
    return "; ".join([f"Vivado {versions}, {scope}", *caveats]) + "."


FLOW = Flow(
    title="Vivado",
    scripts=("run.tcl", "settings.tcl", "clock.xdc", "wrapper.v"),
    results=tuple(REPORTS),
    logs=(LOG,),
    write=write,
    steps=steps,
    read=read,
)

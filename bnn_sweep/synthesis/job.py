"""A synthesis job is a folder. Writing it, running it and reading it are three separate steps."""

import shlex
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from bnn_sweep.support.errors import UserError, require
from bnn_sweep.support.files import staged_file
from bnn_sweep.synthesis import nextpnr, vivado, yosys
from bnn_sweep.synthesis.design import Design
from bnn_sweep.synthesis.flow import Flow, run_steps
from bnn_sweep.synthesis.manifest import MANIFEST, Manifest, read_manifest
from bnn_sweep.synthesis.parts import is_7_series, lut_capacity
from bnn_sweep.synthesis.result import SynthesisResult
from bnn_sweep.synthesis.spec import SynthSpec

__all__ = [
    "Design",
    "SynthesisResult",
    "how_to_run_elsewhere",
    "is_installed",
    "read_job",
    "require_installed",
    "run_job",
    "wants_generic",
    "write_job",
]

FLOWS = {"yosys": yosys.FLOW, "vivado": vivado.FLOW, "nextpnr": nextpnr.FLOW}
CIRCUIT, README, SUMMARY = "circuit.v", "README.md", "report.json"


def wants_generic(spec: SynthSpec) -> bool:
    """Whether the part lacks the 7-series cells, and so needs the portable Verilog."""
    return not is_7_series(spec.chip)


def require_installed(spec: SynthSpec) -> None:
    """Raise the UserError that says how to install the tool, if it is missing."""
    for step in FLOWS[spec.tool].steps(spec):
        step.launcher()


def is_installed(spec: SynthSpec) -> bool:
    try:
        require_installed(spec)
    except UserError:
        return False
    return True


def write_job(design: Design, spec: SynthSpec, folder: Path) -> None:
    """Write a job that needs nothing outside `folder`, in place of any earlier job and its stale reports."""
    _require_fit(design, spec)
    flow = FLOWS[spec.tool]
    digest = _digest(f"{spec.chip} {spec.clock_mhz:g} {design.verilog}".encode())
    manifest = Manifest(spec, design.top, design.style, design.variant, design.run_id, digest)
    files = {CIRCUIT: design.verilog, README: _readme(spec), **flow.write(design, manifest)}
    manifest = replace(manifest, written={name: _digest(text.encode()) for name, text in files.items()})
    try:
        _clear_earlier_job(folder, manifest)
        # The manifest comes first: if a later file fails, the folder is still known to be ours to rewrite.
        for name, text in {MANIFEST: manifest.text(), **files}.items():
            with staged_file(folder / name) as draft:
                draft.write_text(text, encoding="utf-8", newline="\n")
    except OSError as error:
        raise UserError(f"{folder} cannot hold the job: {error.strerror}. Choose another folder.") from None


def run_job(folder: Path) -> None:
    """Run the tool. It starts without old reports, and if it fails it leaves its log but no reports."""
    spec = _manifest(folder).spec
    flow = FLOWS[spec.tool]
    require_installed(spec)
    _remove(folder, _outputs(flow))
    try:
        run_steps(flow.steps(spec), folder, spec.time_limit_s)
        for name in flow.results:
            require((folder / name).exists(), f"{flow.title} wrote no {name}. See its log in {folder}.")
    except BaseException:
        _remove(folder, set(flow.results))
        raise


def read_job(folder: Path) -> SynthesisResult:
    """Read a finished job, or a folder that holds nothing but some of Vivado's reports."""
    require(folder.is_dir(), f"{folder} is not a folder. Give the folder that holds the job's reports.")
    manifest = read_manifest(folder)
    if manifest is None:
        return vivado.read(folder, None)
    result = FLOWS[manifest.spec.tool].read(folder, manifest)
    return replace(result, style=manifest.style, variant=manifest.variant, run_id=manifest.run_id)


def how_to_run_elsewhere(folder: Path) -> str:
    spec = _manifest(folder).spec
    return (
        f"The job is in {folder}. Copy that folder to a machine with {FLOWS[spec.tool].title}, "
        f"and run inside it:\n{_recipe(spec, shlex.quote(f'job={folder}'))}"
    )


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()[:12]


def _readme(spec: SynthSpec) -> str:
    return (
        f"# A bnn-sweep job for {spec.chip}\n\nThis folder needs no other file, and can be moved. "
        f"On a machine with {FLOWS[spec.tool].title}, run inside it:\n{_recipe(spec, 'job=THIS_FOLDER')}\n"
    )


def _recipe(spec: SynthSpec, job_key: str) -> str:
    flow = FLOWS[spec.tool]
    commands = "".join(f"    {shlex.join([step.program, *step.arguments])}\n" for step in flow.steps(spec))
    return (
        f"\n{commands}\nThen copy {', '.join(flow.results)} back into the folder, and log them with:\n\n"
        f"    bnn-sweep collect {job_key}"
    )


def _manifest(folder: Path) -> Manifest:
    if manifest := read_manifest(folder):
        return manifest
    raise UserError(f"{folder} has no {MANIFEST}, so it is not a job. Write one with bnn-sweep synth.")


def _require_fit(design: Design, spec: SynthSpec) -> None:
    capacity = lut_capacity(spec.chip)
    # Yosys places nothing, so it can count a circuit of any size.
    if spec.tool != "yosys" and capacity and design.estimated_luts and design.estimated_luts > capacity:
        raise UserError(
            f"The circuit needs about {design.estimated_luts:,} LUTs or more, but {spec.chip} has "
            f"{capacity:,}. Choose a larger synth.part or a smaller network."
        )


def _outputs(flow: Flow) -> set[str]:
    return {*flow.results, *flow.logs, SUMMARY}


def _files(flow: Flow) -> set[str]:
    return {CIRCUIT, README, *flow.scripts, *_outputs(flow)}


def _clear_earlier_job(folder: Path, manifest: Manifest) -> None:
    flow, earlier = FLOWS[manifest.spec.tool], read_manifest(folder)
    ours = _files(FLOWS[earlier.spec.tool]) if earlier else set()
    for name in sorted(_files(flow) - ours):
        require(
            not (folder / name).exists(),
            f"{folder / name} is not part of a bnn-sweep job, and this one would overwrite it. "
            "Move it, or choose another folder.",
        )
    for name, digest in earlier.written.items() if earlier else ():
        require(
            name not in ours or not (folder / name).exists() or _digest((folder / name).read_bytes()) == digest,
            f"{folder / name} has changed since bnn-sweep wrote it, so it is left as it is. "
            "Run that job by hand and collect it, move the file, or choose another folder.",
        )
    # Reports that name this very job are not stale: they may have taken hours elsewhere, and await `collect`.
    reports = [folder / name for name in flow.results if (folder / name).exists()]
    are_current = all(manifest.wrapper.encode() in report.read_bytes() for report in reports)
    _remove(folder, ours - set(flow.results) if are_current else ours)


def _remove(folder: Path, names: set[str]) -> None:
    for name in names:
        (folder / name).unlink(missing_ok=True)

"""From a `Network` to a folder of checked Verilog. Every check passes before the first file is written."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bnn_sweep.compiler.compile import Compiled, compile_network
from bnn_sweep.compiler.options import CompileOptions
from bnn_sweep.compiler.pipeline import pipeline_for_clock, pipeline_in_stages
from bnn_sweep.ir.arrays import Integers
from bnn_sweep.ir.cost import measure
from bnn_sweep.ir.netlist import Netlist
from bnn_sweep.ir.network import Network
from bnn_sweep.ir.network_file import network_to_text
from bnn_sweep.support.progress import progress
from bnn_sweep.support.resources import resource_folder
from bnn_sweep.support.staged_folder import require_writable, write_folder
from bnn_sweep.verilog import file_names
from bnn_sweep.verilog.checks import check_circuit, check_reference, checking
from bnn_sweep.verilog.proof.prove import prove
from bnn_sweep.verilog.reference import reference_text
from bnn_sweep.verilog.templates import axis_text, header_text, readme_text
from bnn_sweep.verilog.testbench import testbench_files
from bnn_sweep.verilog.vectors import make_vectors
from bnn_sweep.verilog.writer import circuit_text
from bnn_sweep.workflows.export_options import ExportOptions
from bnn_sweep.workflows.export_report import make_report

TESTBENCH_ROWS = 512
DEFAULTS = ExportOptions()


def build_netlist(network: Network, options: ExportOptions = DEFAULTS) -> Netlist:
    """The circuit that `export_network` writes for these options."""
    return _build(network, options)[1]


def export_network(
    network: Network,
    out: Path,
    options: ExportOptions = DEFAULTS,
    rows: Integers | None = None,
    facts: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """Write the checked circuit into `out`, and return what its `report.json` holds.

    `rows` are real rows of port codes, which join the vectors. `facts` go into the report as they are.
    """
    name, generic = options.name, options.target == "generic"
    wanted = file_names.of_export(generic, options.interface == "axis")
    require_writable(out, wanted)
    with progress("Exporting", 5) as advance:
        compiled, netlist, latency = _build(network, options)
        cost = measure(netlist)
        options.require_fit(cost.luts, cost.delay_ns)
        advance(1)
        circuit, reference = circuit_text(netlist, name, generic), reference_text(network, name)
        vectors = make_vectors(network, rows)
        advance(1)
        with checking(file_names.CIRCUIT):
            parsed = check_circuit(circuit, network, vectors, name, generic, latency)
            advance(1)
            prove(parsed, network, compiled.certificate)
        advance(1)
        with checking(file_names.REFERENCE):
            check_reference(reference, network, vectors, name)

    report = make_report(network, netlist, cost, latency, options, vectors, facts or {})
    x = vectors.sample(TESTBENCH_ROWS)
    files = {
        file_names.CIRCUIT: circuit,
        file_names.REFERENCE: reference,
        file_names.CELL_MODELS: (resource_folder("hdl") / file_names.CELL_MODELS).read_text("utf-8"),
        file_names.AXIS: axis_text(network, name, latency),
        **testbench_files(name, name, latency, x, network.classify_bits(x), network.output_width),
        file_names.HEADER: header_text(network, name),
        file_names.README: readme_text(network, report),
        file_names.PORTS: _json({**network.encoder.to_json(), "classes": network.classes}),
        file_names.NETWORK: network_to_text(network),
        file_names.REPORT: _json(report),
    }
    write_folder(out, {each: files[each] for each in wanted})
    return report


def _build(network: Network, options: ExportOptions) -> tuple[Compiled, Netlist, int]:
    """What the compiler gave, that circuit with its registers, and their latency."""
    compiled = compile_network(network, CompileOptions(options.target, options.optimize))
    if options.pipeline.clock_mhz:
        return compiled, *pipeline_for_clock(compiled.netlist, options.pipeline.clock_mhz)
    if stages := options.pipeline.stages:
        return compiled, pipeline_in_stages(compiled.netlist, stages), stages
    return compiled, compiled.netlist, 0


def require_budget(network: Network, options: ExportOptions) -> None:
    """For those who do not export: an export checks its own circuit."""
    if options.has_budget:
        cost = measure(build_netlist(network, options))
        options.require_fit(cost.luts, cost.delay_ns)


def _json(document: Mapping[str, Any]) -> str:
    return json.dumps(document, indent=2, allow_nan=False) + "\n"

"""`report.json`: what an export costs, and how it was checked."""

from collections.abc import Mapping
from typing import Any

from bnn_sweep.ir.cost import Cost
from bnn_sweep.ir.netlist import FIRST_INPUT, Netlist
from bnn_sweep.ir.network import Network
from bnn_sweep.verilog.vectors import Vectors
from bnn_sweep.workflows.export_options import ExportOptions

SOURCE = "bnn-sweep's model of the 7-series at speed grade -1, not Vivado"


def make_report(
    network: Network,
    netlist: Netlist,
    cost: Cost,
    latency: int,
    options: ExportOptions,
    vectors: Vectors,
    facts: Mapping[str, Any],
) -> dict[str, Any]:
    """For an export whose checks have all passed. Of the figures, `facts` can set only the power."""
    passed, skipped = _checks(latency, options, vectors)
    report = {
        "name": options.name,
        "target": options.target,
        "optimize": options.optimize,
        "interface": options.interface,
        "input_bits": netlist.input_width,
        "output_bits": len(netlist.outputs),
        "luts": cost.luts,
        "carry4": cost.carry4,
        "registers": cost.registers,
        "delay_ns": round(cost.delay_ns, 3),
        "source": SOURCE,
        "power_w": facts.get("power_w"),
        "power_source": facts.get("power_source"),
        "latency_cycles": latency,
        "clock_mhz": options.pipeline.clock_mhz,
        "luts_by_layer": dict(cost.luts_by_part),
        "columns_read": columns_read(network, netlist),
        "checks": passed,
        "checks_skipped": skipped,
        "vectors": {kind: len(rows) for kind, rows in vectors.kinds.items()},
        "thresholds": {"in_range": vectors.neurons, "reached": vectors.reached},
    }
    return report | {key: value for key, value in facts.items() if key not in report}


def columns_read(network: Network, netlist: Netlist) -> list[str]:
    """The names of the ports from which a wire leads to `y`."""
    live = set(netlist.outputs)
    for cell in reversed(netlist.cells):
        if not live.isdisjoint(cell.outputs):
            live.update(cell.inputs)
    ports = {port for bit, port in enumerate(network.encoder.port_of_bit.tolist()) if FIRST_INPUT + bit in live}
    return [network.encoder.ports[port].name for port in sorted(ports)]


def _checks(latency: int, options: ExportOptions, vectors: Vectors) -> tuple[list[str], dict[str, str]]:
    passed = ["pyverilog_parse", "ports_and_widths", "one_driver", "no_loops"]
    passed += ["equal_latency" if latency else "no_registers", "reference_counts", "reference_neurons"]
    passed += ["random_vectors", "structural_proof"]
    skipped = {"simulation": "An export needs no simulator. README.md says how to run the testbench."}
    for check, rows, reason in (
        ("real_rows", vectors.real, "No real rows came with the network."),
        ("threshold_vectors", vectors.on_thresholds, "No neuron has a threshold within its range."),
        ("comparator_vectors", vectors.on_constants, "The network has no comparators."),
    ):
        if len(rows):
            passed.append(check)
        else:
            skipped[check] = reason
    if options.interface == "axis":
        skipped["axis_wrapper"] = "The wrapper is a fixed template, and is not read back."
    return passed, skipped

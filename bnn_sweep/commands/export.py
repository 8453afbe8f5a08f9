"""`export`: write a checked circuit."""

from pathlib import Path
from typing import Any

from bnn_sweep.commands.manual import CIRCUIT
from bnn_sweep.commands.request import Request
from bnn_sweep.commands.sources import one_source
from bnn_sweep.commands.terminal import show_next
from bnn_sweep.support.errors import require
from bnn_sweep.support.progress import console
from bnn_sweep.workflows.source import SAMPLE_ROWS, Source


def main(request: Request) -> None:
    config = request.config
    circuit_keys = [key for key in request.typed if key.startswith(CIRCUIT)]
    unread = [*circuit_keys, *(key for key in ("name", "interface") if key in request.typed)]
    require(config.format != "qonnx" or not unread, f"format=qonnx writes no circuit, so omit {', '.join(unread)}.")
    options, out = config.export_options, config.out or Path("circuit")
    source = one_source(request, checks_budget=config.format == "qonnx")  # a circuit's export checks it anyway
    if config.format == "qonnx":
        return _write_qonnx(source, out)

    from bnn_sweep.workflows.export import export_network

    rows = source.rows
    if config.data.path and (rows is None or "data.path" in request.typed):
        from bnn_sweep.data.frames import encode_file

        rows = next(encode_file(source.network.encoder, config.data))[:SAMPLE_ROWS]
    report = export_network(source.network, out, options, rows, source.facts)
    console.print(_summary(out, report))
    origin = f"run={report['run'][:8]}" if "run" in report and config.false_positive_rate is None else f"network={out}"
    return show_next("synth", origin, *(f"{key}={request.typed[key][0]}" for key in circuit_keys))


def _write_qonnx(source: Source, out: Path) -> None:
    from bnn_sweep.formats.qonnx_export import write_qonnx

    path = out if out.suffix == ".onnx" else out / "bnn.onnx"
    write_qonnx(source.network, path)
    console.print(f"Wrote {path}. qonnx's executor gave the network's answers.")


def _summary(out: Path, report: dict[str, Any]) -> str:
    lines = [
        f"Wrote {out}: {report['luts']:,} LUTs, {report['carry4']:,} CARRY4s and {report['delay_ns']:.2f} ns "
        "by our model of the 7-series."
    ]
    vectors, real = sum(report["vectors"].values()), "real_rows" in report["checks"]
    rows = "real rows among them" if real else "none of them real rows; data.path= adds some"
    lines.append(f"Read back, proved equal to the network, and checked on {vectors:,} vectors ({rows}).")
    if report["latency_cycles"]:
        lines.append(f"Pipeline: {report['latency_cycles']} cycles of latency, {report['registers']:,} registers.")
    if "test_false_positive_rate" in report:
        lines.append(
            f"On test rows, {report['test_true_positive_rate']:.2%} of class {report['positive']} is found, "
            f"at a false-positive rate of {report['test_false_positive_rate']:.2%}."
        )
    return "\n".join(lines)

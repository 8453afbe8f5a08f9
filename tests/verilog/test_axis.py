from pathlib import Path

import pytest

from bnn_sweep.workflows.export import export_network
from bnn_sweep.workflows.export_options import ExportOptions, PipelineOptions
from tests import needs
from tests.networks import dense_network


# Five stages fill a queue of eight places exactly, and six need the next size.
@pytest.mark.parametrize("stages", [0, 5, 6])
def test_the_stream_survives_stalls_and_resets(tmp_path, monkeypatch, stages):
    needs.program("iverilog")
    needs.module("cocotbext")
    from cocotb_tools.runner import get_results, get_runner

    folder, options = (
        tmp_path / "out",
        ExportOptions(name="net", interface="axis", pipeline=PipelineOptions(None, stages)),
    )
    export_network(dense_network(0, inputs=19, hidden=(9,), classes=5), folder, options)
    monkeypatch.syspath_prepend(Path(__file__).parents[2])
    monkeypatch.syspath_prepend(Path(__file__).parent)
    runner = get_runner("icarus")
    sources = [folder / name for name in ("bnn_axis.v", "bnn.v", "cells_xc7.v")]
    runner.build(sources=sources, hdl_toplevel="net_axis", build_dir=tmp_path / "build", timescale=("1ns", "1ps"))
    results = runner.test(
        "axis_bench", "net_axis", seed=0, extra_env={"EXPORT_FOLDER": str(folder), "LATENCY": str(stages)}
    )
    assert get_results(results) == (6, 0)

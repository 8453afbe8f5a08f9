import json
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bnn_sweep.formats.dumps import read_dumps
from bnn_sweep.ir.cost import measure
from bnn_sweep.ir.encoder import Encoder, Port
from bnn_sweep.ir.layers import ThresholdLayer
from bnn_sweep.ir.network import Network
from bnn_sweep.ir.network_file import network_to_text, read_network_file
from bnn_sweep.support.errors import CheckError, UserError
from bnn_sweep.workflows import export
from bnn_sweep.workflows.export import build_netlist, export_network
from bnn_sweep.workflows.export_options import ExportOptions, PipelineOptions
from tests import needs
from tests.networks import dense_network, mixed_network, random_bits

ALWAYS = {"bnn.v", "bnn_reference.v", "bnn_testbench.v", "vectors.hex", "bnn.h", "README.md"}
ALWAYS |= {"ports.json", "network.json", "report.json"}


def contents(folder):
    return {path.name: path.read_text("utf-8") for path in folder.glob("[!.]*")}


def test_the_folder_holds_the_circuit_and_its_report(tmp_path):
    network, rows = dense_network(0), random_bits(0, 50, 20)
    report = export_network(network, tmp_path / "out", rows=rows, facts={"run": "abc", "luts": 1})
    files, cost = contents(tmp_path / "out"), measure(build_netlist(network))
    assert set(files) == ALWAYS | {"cells_xc7.v"}
    assert "module bnn(input [19:0] x, output [0:0] y);" in files["bnn.v"]
    assert json.loads(files["report.json"]) == report
    assert (report["luts"], report["delay_ns"], report["power_w"]) == (cost.luts, cost.delay_ns, None)
    assert (report["registers"], report["latency_cycles"], report["run"]) == (0, 0, "abc")
    assert sum(report["luts_by_layer"].values()) == cost.luts
    assert "not Vivado" in report["source"]
    assert {"structural_proof", "real_rows", "threshold_vectors", "no_registers"} <= set(report["checks"])
    assert set(report["checks_skipped"]) == {"simulation", "comparator_vectors"}
    assert report["vectors"]["real"] == 50
    assert Encoder.from_json(json.loads(files["ports.json"])) == network.encoder
    assert network_to_text(read_network_file(tmp_path / "out" / "network.json")) == network_to_text(network)


@settings(max_examples=25)
@given(
    st.integers(0, 10_000),
    st.sampled_from(["xilinx7", "generic"]),
    st.sampled_from(["area", "delay"]),
    st.sampled_from([PipelineOptions(), PipelineOptions(stages=4), PipelineOptions(clock_mhz=200)]),
)
def test_any_network_passes_its_checks(tmp_path_factory, seed, target, optimize, pipeline):
    options = ExportOptions(target, optimize, pipeline=pipeline)
    report = export_network(mixed_network(seed), tmp_path_factory.mktemp("out"), options)
    assert ("equal_latency" in report["checks"]) == (report["registers"] > 0) == (pipeline != PipelineOptions())
    assert "real_rows" in report["checks_skipped"]


def test_a_published_network_closes_200_mhz(tmp_path):
    network = read_dumps(needs.shared("data/published_networks/hep"))
    report = export_network(network, tmp_path, ExportOptions(pipeline=PipelineOptions(clock_mhz=200)))
    assert report["delay_ns"] <= 5
    assert report["luts"] < 19_140
    assert report["thresholds"]["reached"] > 0.9 * report["thresholds"]["in_range"]


def test_exporting_again_gives_the_same_files_and_keeps_the_users(tmp_path):
    export_network(dense_network(1), tmp_path / "used", ExportOptions(interface="axis"))
    (tmp_path / "used" / "top.v").write_text("mine")
    for folder in ("used", "fresh"):
        export_network(dense_network(0), tmp_path / folder, ExportOptions("generic", name="net"))
    assert contents(tmp_path / "used") == contents(tmp_path / "fresh") | {"top.v": "mine"}
    assert set(contents(tmp_path / "fresh")) == ALWAYS


def flip_table_bit(text):
    last = list(re.finditer(r"INIT\(\d+'h\w*(\w)\)", text))[-1]
    return f"{text[: last.start(1)]}{int(last[1], 16) ^ 1:X}{text[last.end(1) :]}"


def move_wire(text):
    return text.replace("(x[3])", "(x[4])", 1)


def move_threshold(text):
    return re.sub(r"> 5'd(\d+)", lambda found: f"> 5'd{int(found[1]) + 1}", text, count=1)


@pytest.mark.parametrize(
    ("writer", "damage", "fault"),
    [
        ("circuit_text", flip_table_bit, "bnn.v failed its check: it does not answer as the network does"),
        ("circuit_text", move_wire, "bnn.v failed its check: it does not answer as the network does"),
        (
            "reference_text",
            move_threshold,
            "bnn_reference.v failed its check: neuron 0 of layer 0 differs from the network's",
        ),
    ],
)
def test_damage_is_caught_and_leaves_no_folder(tmp_path, monkeypatch, writer, damage, fault):
    write = getattr(export, writer)
    monkeypatch.setattr(export, writer, lambda *arguments: damage(write(*arguments)))
    with pytest.raises(CheckError) as error:
        export_network(dense_network(0, hidden=(3,)), tmp_path / "deep" / "out")
    advice = "Nothing was exported. This is a fault in bnn-sweep: please report it with the network's file."
    assert str(error.value) == f"{fault}. {advice}"
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("stages", [0, 3])
def test_the_proof_catches_what_no_vector_shows(tmp_path, monkeypatch, stages):
    """The circuit is compiled from a neuron that fires on one row in 2**60, but not on the network's row."""
    hidden = ThresholdLayer(np.arange(60), np.ones((1, 60), np.int8), np.array([60]))
    output = ThresholdLayer(np.array([0, 60]), np.ones((1, 2), np.int8), np.array([0]))
    network = Network(Encoder.of_bits(60), (hidden,), output)
    rare = replace(hidden, weights=np.resize([-1, 1], (1, 60)), thresholds=np.array([59]))
    compile_network = export.compile_network
    monkeypatch.setattr(
        export, "compile_network", lambda _, how: compile_network(replace(network, layers=(rare,)), how)
    )
    with pytest.raises(CheckError, match=r"^bnn\.v failed its check: The proof"):
        export_network(network, tmp_path / "out", ExportOptions(pipeline=PipelineOptions(stages=stages)))


def test_a_budget_is_held_before_anything_is_written(tmp_path):
    network = dense_network(0)
    cost = measure(build_netlist(network))
    with pytest.raises(UserError) as error:
        export_network(network, tmp_path, ExportOptions(budget_luts=cost.luts - 1))
    assert str(error.value) == (
        f"The circuit needs {cost.luts} LUTs, more than budget.luts={cost.luts - 1}. "
        "Raise the budget, or train a network for it with sweep=frontier."
    )
    with pytest.raises(UserError) as error:
        export_network(network, tmp_path, ExportOptions(budget_delay_ns=1.5))
    assert str(error.value) == (
        f"The circuit takes {cost.delay_ns:.2f} ns, more than budget.delay_ns=1.5. "
        "Raise the budget, or try optimize=delay or pipeline.clock_mhz=N."
    )
    assert not list(tmp_path.iterdir())
    export_network(network, tmp_path, ExportOptions(budget_luts=cost.luts, budget_delay_ns=cost.delay_ns))


def test_users_text_stays_text_and_unread_columns_are_named(tmp_path):
    names = ["a b", "module", "é", "*/", "=1+1", "a|b\n# <b>", "`define", "synthesis translate_off"]
    output = ThresholdLayer(np.arange(7), np.ones((1, 7), np.int8), np.array([3]))
    plain = Network(Encoder.of_bits(8), (), output)
    named = Network(Encoder(tuple(Port(name, 1) for name in names)), (), output, ("<script>", "{{ x }}"))
    export_network(plain, tmp_path / "plain")
    assert export_network(named, tmp_path / "named")["columns_read"] == names[:7]
    files = contents(tmp_path / "named")
    assert all(text == contents(tmp_path / "plain")[name] for name, text in files.items() if name.endswith(".v"))
    assert [port["name"] for port in json.loads(files["ports.json"])["inputs"]] == names
    for cell in ("| `a\\|b\\n# <b>` | `x[5:5]` |", "| `` `define `` |", "| 0 | `<script>` |", "| 1 | `{{ x }}` |"):
        assert cell in files["README.md"]


FORM = "Start with a letter, and use at most 64 ASCII letters and digits, with single underscores between them."


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *(
            ({"name": name}, f'name cannot be "{name}". {FORM}')
            for name in ("", "1a", "a b", "é", "a__b", "a\n", "a" * 65)
        ),
        ({"name": "module"}, 'name cannot be "module", which is a Verilog keyword. Try name=module_net.'),
        ({"name": "logic"}, 'name cannot be "logic", which is a Verilog keyword. Try name=logic_net.'),
        ({"name": "LUT6"}, 'name cannot be "LUT6", which is the name of an FPGA vendor\'s cell. Try name=LUT6_net.'),
        ({"name": "x"}, 'name cannot be "x", which is the name of a port. Try name=x_net.'),
        ({"interface": "axi"}, 'interface must be plain or axis, not "axi".'),
        ({"budget_luts": 0}, "budget.luts must be above 0, not 0."),
        ({"pipeline": (0, None)}, "pipeline.clock_mhz must be above 0, not 0."),
        ({"pipeline": (None, 101)}, "pipeline.stages must be 0 to 100, not 101."),
        ({"pipeline": (200, 3)}, "pipeline.clock_mhz decides the stages, so give it or pipeline.stages, not both."),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(UserError) as error:
        ExportOptions(**options | {"pipeline": PipelineOptions(*options.get("pipeline", ()))})
    assert str(error.value) == message
    if offered := re.search(r"Try name=(\w+)", message):
        ExportOptions(name=offered[1])


def test_a_variant_names_what_changes_the_circuit():
    assert ExportOptions(name="net", interface="axis", pipeline=PipelineOptions(stages=0)).variant == ""
    assert ExportOptions("generic", pipeline=PipelineOptions(clock_mhz=156.25)).variant == "generic_156_25mhz"
    assert ExportOptions(optimize="delay", pipeline=PipelineOptions(stages=3)).variant == "delay_3stages"

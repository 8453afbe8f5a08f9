import os
import subprocess
import sys
from pathlib import Path

import pytest

from bnn_sweep.compiler.compile import compile_network
from bnn_sweep.compiler.options import CompileOptions
from bnn_sweep.ir.cost import measure
from bnn_sweep.ir.netlist import Lut
from bnn_sweep.support.errors import UserError
from bnn_sweep.verilog.proof.prove import prove
from tests.compiler.cases import EVERY_OPTION, awkward_network, checked, published, vote
from tests.networks import dense_network, mixed_network, random_bits

TABLE_1 = {"hep": (19_140, 24.692), "ids": (51_353, 19.624), "imaging": (44_670, 21.432)}


@pytest.mark.parametrize("options", EVERY_OPTION, ids=str)
def test_any_network_compiles_to_a_circuit_that_is_proved_equal(options):
    for seed in range(40):
        checked(awkward_network(seed), options)
    for seed in range(5):
        checked(mixed_network(seed), options)
        checked(dense_network(seed, 40, (12, 9), classes=2 + seed, density=1 - seed / 8), options)


@pytest.mark.parametrize("name", TABLE_1)
@pytest.mark.parametrize(("optimize", "lut_share", "delay_share"), [("area", 0.25, 1), ("delay", 0.5, 0.8)])
def test_published_networks_beat_table_1(name, optimize, lut_share, delay_share):
    network, compiled = published(name, optimize)
    cost, (luts, delay_ns) = measure(compiled.netlist), TABLE_1[name]
    assert cost.luts <= lut_share * luts
    assert cost.delay_ns <= delay_share * delay_ns
    x = random_bits(0, 200, network.encoder.width)
    assert (compiled.netlist.classify_bits(x) == network.classify_bits(x)).all()
    prove(compiled.netlist, network, compiled.certificate)


@pytest.mark.parametrize(
    ("voters", "classes", "luts"),
    [(3, 2, 1), (5, 2, 1), (7, 2, 2), (11, 2, 4), (21, 2, 9), (61, 2, 28), (7, 10, 48), (15, 10, 102)],
)
def test_votes_are_counted_in_few_luts(voters, classes, luts):
    assert measure(checked(vote(voters, classes))).luts <= luts


def test_generic_circuits_are_plain_luts_of_four_inputs():
    cells = checked(dense_network(0, 40, (20,)), CompileOptions("generic")).cells
    assert {type(cell) for cell in cells} == {Lut}
    assert max(len(cell.inputs) for cell in cells) == 4


def test_cells_name_their_layer():
    parts = {cell.part for seed in range(5) for cell in compile_network(mixed_network(seed)).netlist.cells}
    assert parts == {"encoder", "layer 1", "layer 2", "layer 3", "layer 4", "output"}


def test_another_process_gives_the_same_circuit():
    script = """
from bnn_sweep.compiler.compile import compile_network
from tests.networks import dense_network
print(compile_network(dense_network(3, 60, (20,), 4)))"""
    environment = {**os.environ, "PYTHONHASHSEED": "1", "PYTHONPATH": str(Path(__file__).parents[2])}
    printed = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True).stdout
    assert printed == f"{compile_network(dense_network(3, 60, (20,), 4))}\n"


def test_an_unknown_option_is_refused():
    with pytest.raises(UserError) as caught:
        CompileOptions(optimize="dely")
    assert str(caught.value) == 'optimize=dely is not known. Did you mean "delay"?'

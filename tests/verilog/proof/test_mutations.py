import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from bnn_sweep.compiler.compile import compile_network
from bnn_sweep.compiler.options import CompileOptions
from bnn_sweep.ir.encoder import Encoder, Port
from bnn_sweep.ir.layers import Comparator, ComparatorLayer, Table, TableLayer, ThresholdLayer
from bnn_sweep.ir.netlist import Carry4, DualLut, Lut
from bnn_sweep.ir.network import Network
from bnn_sweep.support.errors import CheckError
from bnn_sweep.verilog.proof.prove import prove
from bnn_sweep.verilog.reference import reference_text
from bnn_sweep.verilog.writer import circuit_text
from tests import needs
from tests.compiler.cases import published, vectors, vote
from tests.networks import dense_network, random_bits


def tables_and_comparators():
    tests = ComparatorLayer((Comparator(0, ">", -37), Comparator(1, "==", 5)))
    tables = TableLayer((Table((11, 12, 8), 0x6B),))
    output = ThresholdLayer(np.array([13, 0, 9]), np.array([[1, -1, 1]]), np.array([1]))
    return Network(Encoder((Port("a", 8, signed=True), Port("b", 3))), (tests, tables), output)


SMALL = {
    "a counter on the chain": (vote(9), "xilinx7"),
    "an argmax": (vote(3, 3), "xilinx7"),
    "tables and comparators": (tables_and_comparators(), "xilinx7"),
    "generic": (dense_network(1, 8, (3,)), "generic"),
}


def with_cell(netlist, index, **changes):
    cells = list(netlist.cells)
    cells[index] = replace(cells[index], **changes)
    return replace(netlist, cells=tuple(cells))


def bit_flips(netlist):
    """Every change of one bit of a table, or of one constant on a pin."""
    for index, cell in enumerate(netlist.cells):
        for row in range(0 if isinstance(cell, Carry4) else 1 << len(cell.inputs)):
            yield with_cell(netlist, index, table=cell.table ^ 1 << row)
    yield from rewirings(netlist, lambda net, _: [net ^ 1] if net < 2 else [])


def rewirings(netlist, choices):
    earlier = list(range(netlist.input_width + 2))
    for index, cell in enumerate(netlist.cells):
        for field in ("selects", "data") if isinstance(cell, Carry4) else ("inputs",):
            nets = getattr(cell, field)
            for pin, net in enumerate(nets):
                for other in choices(net, earlier):
                    yield with_cell(netlist, index, **{field: (*nets[:pin], other, *nets[pin + 1 :])})
        if isinstance(cell, Carry4):
            yield from (with_cell(netlist, index, carry_in=other) for other in choices(cell.carry_in, earlier))
        earlier += cell.outputs


def is_proved(netlist, network, certificate):
    try:
        prove(netlist, network, certificate)
    except CheckError:
        return False
    return True


def equivalent_by_yosys(mutants, network, folder):
    needs.module("pyosys")
    (folder / "reference.v").write_text(reference_text(network))
    script = ["read_verilog reference.v", "prep -flatten -top bnn_reference", "design -save reference"]
    for index, mutant in enumerate(mutants):
        (folder / f"{index}.v").write_text(circuit_text(mutant, generic=True))
        script += ["design -load reference", f"read_verilog {index}.v", "miter -equiv -flatten bnn_reference bnn both"]
        script.append("sat -prove trigger 0 both")
    (folder / "check.ys").write_text("\n".join(script))
    run = "from pyosys import libyosys as ys; ys.run_pass('script check.ys', ys.Design())"
    log = subprocess.run([sys.executable, "-c", run], cwd=folder, capture_output=True, text=True, check=True).stdout
    return [verdict == "SUCCESS" for verdict in re.findall(r"SAT proof finished - .*: (SUCCESS|FAIL)!", log)]


@pytest.mark.parametrize("name", SMALL)
def test_every_flipped_bit_that_yosys_finds_harmful_is_rejected(name, tmp_path):
    network, target = SMALL[name]
    compiled = compile_network(network, CompileOptions(target))
    circuits = [compiled.netlist, *bit_flips(compiled.netlist)]
    ours = [is_proved(circuit, network, compiled.certificate) for circuit in circuits]
    theirs = equivalent_by_yosys(circuits, network, tmp_path)
    assert ours[0]
    assert theirs.count(False) >= 30
    assert [index for index, verdicts in enumerate(zip(ours, theirs, strict=True)) if verdicts == (True, False)] == []


@pytest.mark.parametrize(
    "network", [*(each for each, _ in SMALL.values()), dense_network(2, 12, (5,)), dense_network(3, 10, (), 3)]
)
def test_every_flipped_bit_and_moved_wire_that_changes_an_answer_is_rejected(network):
    compiled, x = compile_network(network), vectors(network.encoder.width)
    answers, rng = network.classify_bits(x), np.random.default_rng(0)
    moved = rewirings(compiled.netlist, lambda _, earlier: rng.choice(earlier, 3).tolist())
    mutants = [*bit_flips(compiled.netlist), *moved]
    harmful = [mutant for mutant in mutants if not np.array_equal(mutant.classify_bits(x), answers)]
    assert len(harmful) >= 30
    assert not any(is_proved(mutant, network, compiled.certificate) for mutant in harmful)


@pytest.mark.parametrize("name", ["hep", "ids", "imaging"])
def test_a_sample_of_flipped_bits_in_the_published_networks_is_rejected(name):
    """Rows on which the output neuron is nearly tied show that the flips do change answers."""
    network, compiled = published(name, "area")
    netlist, rng = compiled.netlist, np.random.default_rng(0)
    x = random_bits(0, 50_000, network.encoder.width)
    x = x[np.argsort(np.abs(network.output_matches(x)[:, 0] - network.output.thresholds[0] - 0.5))[:2000]]
    answers, values = network.classify_bits(x), netlist.evaluate(x)
    luts = [index for index, cell in enumerate(netlist.cells) if isinstance(cell, Lut | DualLut)]
    harmful = 0
    for index in rng.choice(luts, 6, replace=False):
        cell = netlist.cells[index]
        row_in_use = sum((values[net] & 1) << pin for pin, net in enumerate(cell.inputs))
        mutant = with_cell(netlist, index, table=cell.table ^ 1 << row_in_use)
        assert not is_proved(mutant, network, compiled.certificate)
        harmful += not np.array_equal(mutant.classify_bits(x), answers)
    assert harmful >= 3

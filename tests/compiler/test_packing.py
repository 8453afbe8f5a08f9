from dataclasses import replace
from unittest.mock import patch

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from bnn_sweep.compiler import copies
from bnn_sweep.compiler.collapse import collapse
from bnn_sweep.compiler.pairing import pair_luts
from bnn_sweep.compiler.tables import XOR
from bnn_sweep.ir.cost import measure
from bnn_sweep.ir.netlist import DualLut, Lut, Netlist
from tests.compiler.cases import vectors, workbench

WIDTH = 10


def random_logic(seed):
    rng = np.random.default_rng(seed)
    logic, literals, _ = workbench(WIDTH)
    for _ in range(40):
        pins = rng.choice(literals[-20:], rng.integers(2, 7)).tolist()
        literals.append(logic.lut(pins, int.from_bytes(rng.bytes(8)) % (1 << (1 << len(pins)))))
    outputs = tuple(map(logic.net, literals[-6:]))
    return Netlist(WIDTH, tuple(logic.cells), outputs)


@given(st.integers(0, 10_000))
def test_collapsing_keeps_the_function_of_every_net_that_stays(seed):
    before, x = random_logic(seed), vectors(WIDTH)
    collapsed = collapse(before.cells, before.outputs, 6)
    after = Netlist(WIDTH, tuple(collapsed.cells), collapsed.outputs)
    assert after.evaluate(x).items() <= before.evaluate(x).items()
    assert np.array_equal(after.classify_bits(x), before.classify_bits(x))
    assert len(collapsed.cells) + len(collapsed.absorbed) + len(collapsed.unused) == len(before.cells)
    read = {*after.outputs, *(net for cell in after.cells for net in cell.inputs)}
    assert all(cell.output in read and len(cell.inputs) <= 6 for cell in after.cells)


def test_paths_that_meet_again_collapse_into_one_lut():
    logic, bits, _ = workbench(6)
    tables = [logic.lut(bits, table) for table in (0x1234_5678_9ABC_DEF1, 0x0FED_CBA9_8765_4327)]
    answer = logic.net(logic.lut(tables, XOR))
    assert len(collapse(logic.cells, [answer], 6).cells) == 1


@given(st.integers(0, 10_000))
def test_pairing_keeps_every_net_and_never_lengthens_the_path(seed):
    before, x = random_logic(seed), vectors(WIDTH)
    collapsed = collapse(before.cells, before.outputs, 6)
    before = replace(before, cells=tuple(collapsed.cells), outputs=collapsed.outputs)
    after = pair_luts(WIDTH, collapsed.cells, collapsed.outputs)
    assert after.evaluate(x) == before.evaluate(x)
    assert measure(after).delay_ns <= measure(before).delay_ns


@given(st.integers(0, 10_000))
def test_copying_busy_luts_keeps_every_net_and_adds_more(seed):
    logic, x = random_logic(seed), vectors(WIDTH)
    before = pair_luts(WIDTH, logic.cells, logic.outputs)
    with patch.object(copies, "READERS_PER_COPY", 2):
        after = copies.copy_busy_luts(before, 1000)
    assert before.evaluate(x).items() < after.evaluate(x).items()


def test_two_tables_on_five_nets_share_a_site():
    cells = [Lut((2, 3, 4), 0xE8, 8), Lut((4, 5, 6), 0x96, 9)]
    assert [type(cell) for cell in pair_luts(6, cells, (8, 9)).cells] == [DualLut]


def test_a_lut_is_not_joined_to_its_own_reader_but_is_counted_with_it():
    netlist = pair_luts(3, [Lut((2, 3), XOR, 5), Lut((2, 4, 5), 0xE8, 6)], (5, 6))
    assert ([type(cell) for cell in netlist.cells], measure(netlist).luts) == ([Lut, Lut], 1)

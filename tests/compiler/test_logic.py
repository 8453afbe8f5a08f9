import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from bnn_sweep.compiler.tables import XOR
from bnn_sweep.ir.certificate import FALSE, TRUE
from tests.compiler.cases import values_of, vectors, workbench


@given(st.data())
def test_a_lut_computes_its_table_on_any_literals(data):
    logic, bits, _ = workbench(10)
    literals = data.draw(st.lists(st.sampled_from([FALSE, TRUE, *bits, *(bit ^ 1 for bit in bits)]), max_size=11))
    table = data.draw(st.randoms()).getrandbits(1 << len(literals))
    values = values_of(logic, [logic.lut(literals, table), *literals], vectors(10))
    rows = values[:, 1:] @ (1 << np.arange(len(literals)))
    assert values[:, 0].tolist() == [table >> row & 1 for row in rows.tolist()]
    assert all(2 <= len(cell.inputs) <= 6 for cell in logic.cells)


def test_a_function_and_its_complement_are_built_once():
    logic, (a, b), _ = workbench(2)
    assert logic.lut([a, b], XOR) == logic.lut([b, a ^ 1], XOR) ^ 1
    assert logic.lut([a, a], XOR) == FALSE
    assert len(logic.cells) == 1

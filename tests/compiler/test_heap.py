import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bnn_sweep.compiler.collapse import collapse
from bnn_sweep.compiler.heap import Heap
from bnn_sweep.compiler.pairing import pair_luts
from bnn_sweep.ir.cost import measure
from tests.compiler.cases import EVERY_OPTION, checked, values_of, vectors, vote, workbench

WEIGHTS = st.lists(st.sampled_from([1, 1, 1, -1, -1, 2, -2, 3, 8, -13]), min_size=1, max_size=60)
SETTINGS = st.sampled_from(EVERY_OPTION), st.sampled_from([0.01, 1, 100])


def heap_of(weights, options, rate, constant=0):
    logic, bits, search = workbench(len(weights), options, rate)
    x = vectors(len(weights))
    return Heap(logic, zip(bits, weights, strict=True), constant), search, x, x @ weights + constant


@given(WEIGHTS, st.integers(0, 1023), *SETTINGS)
def test_a_heap_is_compared_with_any_bound(weights, row, options, rate):
    heap, search, x, totals = heap_of(weights, options, rate)
    bound = int(totals[row % len(x)]) + row % 2
    assert np.array_equal(values_of(heap.logic, [heap.at_least(bound, search)], x)[:, 0], totals >= bound)


@given(WEIGHTS, st.integers(-40, 40), st.integers(1, 9), *SETTINGS)
def test_a_heap_is_summed_to_any_width(weights, constant, width, options, rate):
    heap, search, x, totals = heap_of(weights, options, rate, constant)
    digits = values_of(heap.logic, heap.digits(width, search), x)
    assert np.array_equal(digits @ (1 << np.arange(width)), totals % (1 << width))


@given(WEIGHTS, *SETTINGS)
def test_a_heap_shrinks_to_two_rows_of_the_same_value(weights, options, rate):
    heap, search, x, totals = heap_of(weights, options, rate)
    heap.shrink(10, search)
    columns = [(place, literals) for place, literals in heap.columns.items() if literals]
    assert max(len(literals) for _, literals in columns) <= 2
    value = sum(values_of(heap.logic, literals, x).sum(axis=1) << place for place, literals in columns)
    assert np.array_equal(value + heap.constant, totals)


@pytest.mark.parametrize("options", EVERY_OPTION, ids=str)
def test_a_column_too_tall_to_plan_is_still_exact(options):
    checked(vote(1201), options)


def test_the_planner_trades_luts_for_delay_at_its_rate():
    def cost(rate):
        heap, search, _, _ = heap_of([1] * 100, EVERY_OPTION[0], rate)
        answer = heap.logic.net(heap.at_least(50, search))
        collapsed = collapse(heap.logic.cells, [answer], 6)
        return measure(pair_luts(100, collapsed.cells, collapsed.outputs))

    small, fast = cost(0.01), cost(1000)
    assert small.luts <= 50 < fast.luts
    assert fast.delay_ns < 0.85 * small.delay_ns

from dataclasses import fields, is_dataclass, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bnn_sweep.compiler.compile import compile_network
from bnn_sweep.ir.certificate import Certificate, Signal, Sum
from bnn_sweep.ir.netlist import ZERO, Lut, Netlist, Register
from bnn_sweep.support.errors import CheckError
from bnn_sweep.verilog.proof.diagrams import algebra
from bnn_sweep.verilog.proof.meanings import binary_sum, look_up, reaches
from bnn_sweep.verilog.proof.prove import prove
from bnn_sweep.verilog.read_circuit import read_circuit
from bnn_sweep.verilog.writer import circuit_text
from tests.compiler.cases import EVERY_OPTION, awkward_network, threshold_network, vectors, vote
from tests.networks import dense_network, mixed_network

ALWAYS_ZERO = Netlist(9, (), (ZERO,))


def refusal(netlist, network, certificate):
    with pytest.raises(CheckError) as caught:
        prove(netlist, network, certificate)
    return str(caught.value)


def scrambled(hint, rng):
    """The same hints with one number changed."""
    if isinstance(hint, int):
        return max(0, hint + int(rng.choice([-2, -1, 1, 2])))
    if is_dataclass(hint):
        name = rng.choice([field.name for field in fields(hint) if field.name not in ("absorbed", "unused")])
        return replace(hint, **{name: scrambled(getattr(hint, name), rng)})
    if not hint:
        return hint
    if isinstance(hint, dict):
        key = int(rng.choice(list(hint)))
        return {**hint, key: scrambled(hint[key], rng)}
    index = rng.integers(len(hint))
    return (*hint[:index], scrambled(hint[index], rng), *hint[index + 1 :])


def with_one_change(network, rng):
    output = network.output
    if hasattr(output, "scores"):
        raised = rng.integers(len(output))
        scores = tuple(each + (index == raised) for index, each in enumerate(output.scores))
        return replace(network, output=replace(output, scores=scores))
    return replace(network, output=replace(output, thresholds=output.thresholds + rng.choice([-1, 1])))


def test_no_hints_make_another_networks_circuit_pass():
    rng, tried = np.random.default_rng(0), 0
    for seed in range(12):
        network = dense_network(seed, 12, (9,), classes=2 + seed % 3) if seed % 2 else mixed_network(seed, 3)
        other, x = with_one_change(network, rng), vectors(network.encoder.width)
        if not np.array_equal(network.classify_bits(x), other.classify_bits(x)):
            wrong, right = compile_network(other), compile_network(network).certificate
            for hints in (wrong.certificate, right, *(scrambled(wrong.certificate, rng) for _ in range(30))):
                refusal(wrong.netlist, network, hints)
                tried += 1
    assert tried >= 200


@pytest.mark.parametrize("options", EVERY_OPTION, ids=str)
def test_the_hints_fit_the_circuit_as_it_is_read_back(options):
    generic = options.target == "generic"
    for network in (*map(awkward_network, range(12)), dense_network(0, 30, (8,), 3)):
        compiled = compile_network(network, options)
        text = circuit_text(compiled.netlist, generic=generic)
        prove(read_circuit(text, generic=generic), network, compiled.certificate)


def test_a_fault_that_random_vectors_miss_is_found():
    compiled = compile_network(threshold_network([[1] * 200], [197]))
    message = refusal(compiled.netlist, threshold_network([[1] * 200], [198]), compiled.certificate)
    assert message == "The proof that the circuit equals its network fails at output 0 of layer 1."


def test_ties_must_go_to_the_lowest_class():
    network = vote(3, 3)
    to_the_highest = tuple(3 * scores + index for index, scores in enumerate(network.output.scores))
    compiled = compile_network(replace(network, output=replace(network.output, scores=to_the_highest)))
    message = refusal(compiled.netlist, network, compiled.certificate)
    assert message == "The proof that the circuit equals its network fails at the order of the classes' scores."


@pytest.mark.parametrize(
    "claim",
    [Sum(((1, 1),), (0,)), Sum(((1, 2),), (0,)), Sum(((1, 2),), (0,), ((0, 1),)), Sum(((4, 1),), (0,), ((0, 1),))],
    ids=["one is zero", "a digit is missing", "it holds only modulo two", "it rests on itself"],
)
def test_a_false_sum_is_not_admitted(claim):
    message = refusal(ALWAYS_ZERO, vote(9), Certificate((claim,), {}, Signal(0, ((0, 100),))))
    assert message == "The proof that the circuit equals its network fails at counter 0."


@pytest.mark.parametrize(
    ("netlist", "lost", "message"),
    [
        (ALWAYS_ZERO, [Lut((), 0, 2)], "Net 2 has two drivers."),
        (ALWAYS_ZERO, [Lut((20,), 1, 20)], "The certificate defines a net by a later one."),
        (Netlist(9, (), (20,)), [Lut((2,), 2, 20)], "Nothing drives one of the circuit's outputs."),
        (
            Netlist(9, (Lut((20,), 2, 21),), (21,)),
            [Lut((2,), 2, 20)],
            "The circuit reads a net before anything drives it.",
        ),
        (Netlist(9, (Register(2, 20),), (20,)), [], "The circuit cannot be proved while it has registers."),
        (Netlist(8, (), (ZERO,)), [], "The circuit's ports are not as wide as the network's."),
    ],
)
def test_hints_cannot_stand_in_for_the_circuit(netlist, lost, message):
    assert refusal(netlist, vote(9), Certificate((), {}, Signal(0), absorbed=tuple(lost))) == message


def test_a_signal_that_is_read_cannot_be_left_out():
    message = refusal(ALWAYS_ZERO, threshold_network([[1] * 9], [4]), Certificate((), {}, Signal(0)))
    assert message == "The certificate leaves out signal 9, which the network reads."


@pytest.mark.parametrize("variables", [6, 20], ids=["truth tables", "decision diagrams"])
@given(st.lists(st.integers(-9, 9), min_size=6, max_size=6), st.integers(-20, 20))
def test_meanings_agree_with_arithmetic(variables, weights, bound):
    functions = algebra(variables)
    bits, sizes = functions.variables[:6], [abs(weight) for weight in weights]

    def function_of(column):
        return look_up(functions, sum(int(value) << row for row, value in enumerate(column)), bits)

    totals, terms = vectors(6) @ weights, list(zip(bits, weights, strict=True))
    assert reaches(functions, terms, bound) == function_of(totals >= bound)
    assert (reaches(functions, terms, bound) == reaches(functions, terms, bound + 1)) == (bound not in totals)
    digits = binary_sum(functions, list(zip(bits, sizes, strict=True)), 6)
    assert digits == [function_of(vectors(6) @ sizes >> place & 1) for place in range(6)]

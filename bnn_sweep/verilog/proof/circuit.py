"""Checks a claim about a few nets on every value of a cut behind them.

A claim that holds for all values of a cut holds for those that really occur, so the choice of cut can lose a
proof but never make a false one.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress

from bnn_sweep.ir.certificate import Certificate, Lit
from bnn_sweep.ir.layers import TABLE_INPUTS
from bnn_sweep.ir.netlist import FIRST_INPUT, ONE, ZERO, DualLut, Lut, Net, Netlist
from bnn_sweep.support.errors import CheckError
from bnn_sweep.verilog.proof.diagrams import Algebra, Function, TooLargeError, algebra
from bnn_sweep.verilog.proof.gates import Gate, gates_of
from bnn_sweep.verilog.proof.meanings import look_up

Meaning = Callable[[Algebra, list[Function]], Sequence[Function]]
DERIVATION_DEPTH = 4
WIRE = 0b10


class _LeavesCutError(Exception):
    """A net depends on something that does not pass through the cut."""


class Circuit:
    def __init__(self, netlist: Netlist, certificate: Certificate) -> None:
        self._inputs = range(FIRST_INPUT, FIRST_INPUT + netlist.input_width)
        self._gates: dict[Net, Gate] = {}
        self._absorbed = {net for cell in certificate.absorbed for net in cell.outputs}
        known = {ZERO, ONE, *self._inputs}
        for cell in netlist.cells:
            if not known.issuperset(cell.inputs):
                raise CheckError("The circuit reads a net before anything drives it.")
            known.update(cell.outputs)
        if not known.issuperset(netlist.outputs):
            raise CheckError("Nothing drives one of the circuit's outputs.")
        lost = (*certificate.absorbed, *certificate.unused)
        # Definitions in a loop could contradict themselves, and then anything would follow from them.
        if any(net >= min(cell.outputs) for cell in lost for net in cell.inputs):
            raise CheckError("The certificate defines a net by a later one.")
        for net, gate in (each for cell in (*netlist.cells, *lost) for each in gates_of(cell)):
            if net in self._gates or net < self._inputs.stop:
                raise CheckError(f"Net {net} has two drivers.")
            self._gates[net] = gate
        self._see_through_copies(netlist)

    def _see_through_copies(self, netlist: Netlist) -> None:
        """A gate with the table and inputs of an earlier one is a wire from it, and no cut stops there."""
        first: dict[Gate, Net] = {}
        original: dict[Net, Net] = {}
        for net in (net for cell in netlist.cells if isinstance(cell, Lut | DualLut) for net in cell.outputs):
            sources, table = self._gates[net]
            original[net] = first.setdefault((tuple([original.get(each, each) for each in sources]), table), net)
            if original[net] != net:
                self._gates[net] = (original[net],), WIRE
                self._absorbed.add(net)

    def computes(self, inputs: Sequence[Lit], outputs: Sequence[Lit], meaning: Meaning) -> bool:
        """Whether the outputs always equal the meaning of the inputs. Diagrams test the first input first."""
        for cut in self._cuts([literal >> 1 for literal in inputs]):
            with suppress(_LeavesCutError, TooLargeError, RecursionError):
                functions = algebra(len(cut))
                values = {ZERO: functions.false, ONE: functions.true}
                values.update(zip(cut, functions.variables, strict=True))
                found = [self._literal(literal, values, functions) for literal in (*outputs, *inputs)]
                if found[: len(outputs)] == list(meaning(functions, found[len(outputs) :])):
                    return True
        return False

    def _cuts(self, nets: list[Net]) -> Iterator[list[Net]]:
        cut = list(self._behind(nets, self._absorbed.__contains__))
        yield cut
        # The circuit may have reused one of the cut's nets where it needed that function of the others.
        members = {*cut, ZERO, ONE}
        independent = [net for net in cut if not self._follows_from(net, members, DERIVATION_DEPTH)]
        if independent != cut:
            yield independent
        # A cone of six bits of x may have been rebuilt from those bits.
        bits = []
        for net in self._behind(nets, self._gates.__contains__):
            bits.append(net)
            if len(bits) > TABLE_INPUTS:
                return
        yield bits

    def _behind(self, nets: Iterable[Net], passes: Callable[[Net], bool]) -> Iterator[Net]:
        """Walk back through the gates that pass, and yield each net at which the walk stops."""
        stack, seen = list(nets)[::-1], {ZERO, ONE}
        while stack:
            if (net := stack.pop()) not in seen:
                seen.add(net)
                if passes(net):
                    stack += reversed(self._gates[net][0])
                else:
                    yield net

    def _follows_from(self, net: Net, members: set[Net], depth: int) -> bool:
        if not depth or net not in self._gates:
            return False
        sources = self._gates[net][0]
        return all(source in members or self._follows_from(source, members, depth - 1) for source in sources)

    def _literal(self, literal: Lit, values: dict[Net, Function], functions: Algebra) -> Function:
        value = self._net(literal >> 1, values, functions)
        return value ^ functions.true if literal & 1 else value

    def _net(self, net: Net, values: dict[Net, Function], functions: Algebra) -> Function:
        if net not in values:
            if net not in self._gates:
                raise _LeavesCutError
            sources, table = self._gates[net]
            values[net] = look_up(functions, table, [self._net(source, values, functions) for source in sources])
        return values[net]

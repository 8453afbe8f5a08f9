"""The circuit while it is built: LUTs on literals, so that inversions and constants cost nothing."""

from collections.abc import Iterable, Sequence

from bnn_sweep.compiler.options import CompileOptions
from bnn_sweep.compiler.tables import BUFFER, MUX, always, rewire, table_of, trim
from bnn_sweep.ir.certificate import TRUE, Lit, Sum
from bnn_sweep.ir.layers import TABLE_INPUTS
from bnn_sweep.ir.netlist import FIRST_INPUT, ONE, ZERO, Carry4, Lut, Net
from bnn_sweep.ir.timing import LUT_NS, wire_ns

TYPICAL_WIRE_NS = wire_ns(2)
LUT_LEVEL_NS = LUT_NS + TYPICAL_WIRE_NS
MUX4 = table_of(row >> (row >> 4) & 1 for row in range(64))  # of four choices, then two selects

Function = tuple[tuple[Net, ...], int]  # inputs and table


def simplify(literals: Sequence[Lit], table: int) -> Function:
    """The same function of sorted, distinct nets, each of which matters."""
    nets = sorted({literal >> 1 for literal in literals} | {ZERO})
    pins = tuple([2 * nets.index(literal >> 1) + (literal & 1) for literal in literals])
    kept, table = trim(rewire(table, pins, len(nets) - 1), len(nets) - 1)
    return tuple([nets[pin + 1] for pin in kept]), table


def as_literal(function: Function) -> Lit | None:
    """The literal that a simplified function is, if it needs no LUT."""
    nets, table = function
    return None if len(nets) > 1 else 2 * sum(nets) + (table & 1)


def without_polarity(function: Function) -> Function:
    """A key that a function has in common with its complement."""
    nets, table = function
    return nets, table ^ always(len(nets)) * (table & 1)


class Logic:
    """Cells in the order of their making. Asking twice for a function or its complement builds it once."""

    def __init__(self, input_width: int, options: CompileOptions) -> None:
        self.options = options
        self.has_chains = options.target == "xilinx7"
        self.lut_inputs = TABLE_INPUTS if self.has_chains else 4
        self.part = ""
        self.cells: list[Lut | Carry4] = []
        self.sums: list[Sum] = []
        # For each net, an estimate of when it reaches its readers.
        self.times = [0.0] * FIRST_INPUT + [TYPICAL_WIRE_NS] * input_width
        self._known: dict[Function, Lit] = {}

    def time(self, literal: Lit) -> float:
        return self.times[literal >> 1]

    def settles(self, literal: Lit, time: float) -> None:
        if literal > TRUE:
            self.times[literal >> 1] = time

    def latest(self, nets: Iterable[Net]) -> float:
        return max([self.times[net] for net in nets])

    def new_net(self, time: float) -> Net:
        self.times.append(time)
        return len(self.times) - 1

    def record(self, identity: Sum) -> int:
        self.sums.append(identity)
        return len(self.sums) - 1

    def lut(self, literals: Sequence[Lit], table: int) -> Lit:
        """Any function; one that is too wide for a LUT becomes a tree of multiplexers."""
        function = nets, table = simplify(literals, table)
        if (literal := as_literal(function)) is not None:
            return literal
        key = without_polarity(function)
        if key not in self._known:
            made = 2 * self._add(function) if len(nets) <= TABLE_INPUTS else self._split(function)
            self._known[key] = made ^ table & 1
        return self._known[key] ^ table & 1

    def mux(self, select: Lit, if_false: Lit, if_true: Lit) -> Lit:
        return self.lut((if_false, if_true, select), MUX)

    def own_lut(self, literals: Sequence[Lit], table: int) -> Net:
        """A LUT for one pin of a carry chain, which no other pin shares. A constant needs none."""
        function = nets, table = simplify(literals, table)
        return self._add(function) if nets else (ZERO, ONE)[table]

    def net(self, literal: Lit) -> Net:
        """A net with the literal's value, for a pin that cannot invert."""
        return self.own_lut((literal,), BUFFER) if literal & 1 else literal >> 1

    def _add(self, function: Function) -> Net:
        nets, table = function
        output = self.new_net(self.latest(nets) + LUT_LEVEL_NS)
        self.cells.append(Lut(nets, table, output, self.part))
        return output

    def _split(self, function: Function) -> Lit:
        nets, table = function
        selects = 2 if (len(nets) - TABLE_INPUTS) % 2 == 0 else 1
        literals, rest = [2 * net for net in nets], len(nets) - selects
        pieces = [table >> (choice << rest) & always(rest) for choice in range(1 << selects)]
        choices = [self.lut(literals[:rest], piece) for piece in pieces]
        return self.lut([*choices, *literals[rest:]], MUX4 if selects == 2 else MUX)

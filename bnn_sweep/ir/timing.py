"""A model of delay, from typical routed figures of 7-series parts at speed grade -1. It is no Vivado result."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from bnn_sweep.ir.netlist import FIRST_INPUT, Carry4, Cell, DualLut, Lut, Net, Netlist, Register

LUT_NS = 0.124
CLOCK_TO_Q_NS = 0.456
PIN_TO_CARRY_NS, CHAIN_TO_CARRY_NS = 0.55, 0.114
# These include the 0.18 ns that a sum takes to leave its slice.
PIN_TO_SUM_NS, CHAIN_TO_SUM_NS, SELECT_TO_OWN_SUM_NS = 0.79, 0.493, 0.43

Arc = tuple[Net, Net, float]  # an input of a cell, an output that it reaches, and the delay between them


def wire_ns(fan_out: float) -> float:
    return 0.5 + 0.11 * math.sqrt(fan_out)


class Timing:
    """The delays through a netlist's cells. A net's arrival is its time at its driver's pin."""

    def __init__(self, netlist: Netlist) -> None:
        self.netlist = netlist
        fan_outs = Counter(net for cell in netlist.cells for net in cell.inputs) + Counter(netlist.outputs)
        self.wires = defaultdict(float, {net: wire_ns(pins) for net, pins in fan_outs.items()})
        self._o6 = {cell.outputs[0] for cell in netlist.cells if isinstance(cell, Lut | DualLut)}
        self._o5 = {cell.o5 for cell in netlist.cells if isinstance(cell, DualLut)}

    def arcs(self, cell: Cell) -> list[Arc]:
        """Every path through a cell, the wire to its pin included. A register has none."""
        if isinstance(cell, Register):
            return []
        if isinstance(cell, Carry4):
            return [arc for arc in self._carry_arcs(cell) if arc[0] >= FIRST_INPUT]
        pins = [net for net in cell.inputs if net >= FIRST_INPUT]
        return [(net, output, self.wires[net] + LUT_NS) for net in pins for output in cell.outputs]

    def outputs_at(self, cell: Cell, arrivals: Mapping[Net, float]) -> dict[Net, float]:
        """When a cell's outputs settle. A net that is missing from `arrivals` is there at time zero."""
        times = dict.fromkeys(cell.outputs, CLOCK_TO_Q_NS if isinstance(cell, Register) else 0.0)
        for source, output, delay in self.arcs(cell):
            times[output] = max(times[output], arrivals.get(source, 0.0) + delay)
        return times

    def arrivals(self) -> dict[Net, float]:
        times: dict[Net, float] = {}
        for cell in self.netlist.cells:
            times.update(self.outputs_at(cell, times))
        return times

    def longest_path(self) -> float:
        """From an input or register to an output or register."""
        times = self.arrivals()
        ends = [*self.netlist.outputs, *(c.input for c in self.netlist.cells if isinstance(c, Register))]
        return max((times.get(net, 0.0) + self.wires[net] for net in ends if net >= FIRST_INPUT), default=0.0)

    def _carry_arcs(self, cell: Carry4) -> Iterator[Arc]:
        wire = self.wires[cell.carry_in]
        to_sum = CHAIN_TO_SUM_NS if cell.chained else wire + PIN_TO_SUM_NS
        to_carry = CHAIN_TO_CARRY_NS if cell.chained else wire + PIN_TO_CARRY_NS
        below = [(cell.carry_in, to_sum, to_carry)]
        for select, data, total, carry in zip(cell.selects, cell.data, cell.sums, cell.carries, strict=True):
            select_wire = 0.0 if select in self._o6 else self.wires[select]
            data_wire = 0.0 if data in self._o5 else self.wires[data]
            yield select, total, select_wire + SELECT_TO_OWN_SUM_NS
            yield from ((net, total, delay) for net, delay, _ in below)
            for net, wire in ((select, select_wire), (data, data_wire)):
                below.append((net, wire + PIN_TO_SUM_NS, wire + PIN_TO_CARRY_NS))
            yield from ((net, carry, delay) for net, _, delay in below)

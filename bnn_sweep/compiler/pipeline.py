"""Registers for a combinational netlist, so that it takes a new row in every cycle.

Each stage takes all the cells that still fit into the period. Sums narrow as they go, so a late cut is a cheap one.
`x` is taken to come from registers, and `y` leaves from registers. The cells keep their nets' numbers.
"""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import chain, count
from math import inf

from bnn_sweep.ir.netlist import FIRST_INPUT, Carry4, Cell, DualLut, Lut, Net, Netlist, Register
from bnn_sweep.ir.timing import CHAIN_TO_CARRY_NS, CLOCK_TO_Q_NS, PIN_TO_CARRY_NS, Timing, wire_ns
from bnn_sweep.support.errors import UserError

PERIOD_STEP_NS = 0.02
LOADS_PER_REGISTER = 64  # beyond this a register is copied, or one wire could take the whole cycle

Stages = list[list[int]]  # the cells of each stage, by their places in the netlist


def pipeline_for_clock(netlist: Netlist, clock_mhz: float) -> tuple[Netlist, int]:
    """A pipeline that closes this clock by the delay model, and its latency in cycles."""
    cutter = _Cutter(netlist)
    if (stages := cutter.cut(1000 / clock_mhz)) is None:
        fastest = int(1000 / cutter.shortest_period(len(netlist.cells) + 1))
        raise UserError(
            f"pipeline.clock_mhz={clock_mhz:g} is out of reach: by the delay model, a single step of this circuit "
            f"takes longer than a cycle. Ask for {fastest} or less."
        )
    return _with_registers(netlist, stages), len(stages)


def pipeline_in_stages(netlist: Netlist, latency: int) -> Netlist:
    """A pipeline of exactly this many cycles, whose slowest stage is as quick as we can make it."""
    cutter = _Cutter(netlist)
    stages = cutter.cut(cutter.shortest_period(latency)) or []
    return _with_registers(netlist, stages + [[]] * (latency - len(stages)))


class _Cutter:
    """Delays are those of the uncut netlist. Registers only lower a net's fan-out, so they err on the safe side."""

    def __init__(self, netlist: Netlist) -> None:
        self.cells, self.timing = netlist.cells, Timing(netlist)
        self.arcs = [self.timing.arcs(cell) for cell in self.cells]
        self.drivers = {net: index for index, cell in enumerate(self.cells) for net in cell.outputs}
        self.feeders = [{self.drivers[net] for net in cell.inputs if net in self.drivers} for cell in self.cells]
        self.readers: dict[int, list[int]] = defaultdict(list)
        for index, feeders in enumerate(self.feeders):
            for feeder in feeders:
                self.readers[feeder].append(index)
        # A register between a LUT and the carry position above it would cost another LUT.
        self.seats: dict[int, int] = {}
        self.in_slice: dict[int, set[Net]] = {}
        for index, cell in enumerate(self.cells):
            if isinstance(cell, Carry4):
                self._bond(index, cell)
        # The wire to a net's registers. A load on the general routing in the same stage has allowed for more.
        loads = Counter(chain(netlist.outputs, *(cell.inputs for cell in self.cells)))
        direct = Counter(net for at, nets in self.in_slice.items() for net in self.cells[at].inputs if net in nets)
        self.to_registers = {
            net: wire_ns(min(pins, direct[net] + 1 + 2 * pins // LOADS_PER_REGISTER))
            for net, pins in loads.items()
            if net >= FIRST_INPUT
        }

    def _bond(self, index: int, cell: Carry4) -> None:
        def lut_of(net: Net) -> Lut | DualLut | None:
            driver = self.cells[self.drivers[net]] if net in self.drivers else None
            return driver if isinstance(driver, Lut | DualLut) else None

        selects = [net for net in cell.selects if lut_of(net)]
        self.in_slice[index] = {*selects, *(net for net in cell.data if isinstance(lut_of(net), DualLut))}
        for net in selects:
            self.seats.setdefault(self.drivers[net], index)
        if cell.chained:
            self.in_slice[index].add(cell.carry_in)

    def shortest_period(self, most_stages: int) -> float:
        slowest_wire = max(self.timing.wires.values(), default=0.0)
        too_short, enough = 0.0, CLOCK_TO_Q_NS + max(self.timing.arrivals().values(), default=0.0) + 2 * slowest_wire
        while enough - too_short > PERIOD_STEP_NS:
            period = (too_short + enough) / 2
            stages = self.cut(period)
            too_short, enough = (too_short, period) if stages and len(stages) <= most_stages else (period, enough)
        return enough

    def cut(self, period: float) -> Stages | None:
        """None if some step is slower than the period."""
        if period < CLOCK_TO_Q_NS + max(self.to_registers.values(), default=0.0):
            return None
        stages: Stages = []
        left = list(range(len(self.cells)))
        while left:
            fitting = self._fitting(left, period, is_first=not stages)
            taken = self._seated(fitting)
            if stages and not taken:  # a first stage may do no more than copy x
                taken = fitting  # as a last resort, part LUTs from their carry cells
                if not taken:
                    return None
            stages.append(sorted(taken))
            left = [index for index in left if index not in taken]
        return stages or [[]]

    def _fitting(self, left: list[int], period: float, is_first: bool) -> set[int]:
        """Of the cells that are left, those that settle in time if all earlier ones end in registers."""
        late, times = set(left), dict[Net, float]()
        wires, from_register = self.timing.wires, inf if is_first else wire_ns(LOADS_PER_REGISTER)
        for index in left:
            if not late.isdisjoint(self.feeders[index]):
                continue
            in_slice, settled = self.in_slice.get(index, ()), dict.fromkeys(self.cells[index].outputs, 0.0)
            for source, output, delay in self.arcs[index]:
                if (start := times.get(source)) is None:
                    # An arc holds the uncut net's wire, or none inside a slice. The register's takes its place.
                    old_wire = CHAIN_TO_CARRY_NS - PIN_TO_CARRY_NS if source in in_slice else wires[source]
                    start = CLOCK_TO_Q_NS + min(wires[source], from_register) - old_wire
                settled[output] = max(settled[output], start + delay)
            if all(time + self.to_registers.get(net, 0.0) <= period for net, time in settled.items()):
                times.update(settled)
                late.remove(index)
        return set(left) - late

    def _seated(self, fitting: set[int]) -> set[int]:
        """Leave for the next stage each LUT whose carry cell does not fit, and all that depends on it."""
        tied_to = defaultdict(list)
        for index in fitting & self.seats.keys():
            tied_to[self.seats[index]].append(index)
        taken = set(fitting)
        dropped = [index for partner, tied in tied_to.items() if partner not in fitting for index in tied]
        while dropped:
            if (index := dropped.pop()) in taken:
                taken.remove(index)
                dropped += [*self.readers[index], *tied_to[index]]
        return taken


def _with_registers(netlist: Netlist, stages: Stages) -> Netlist:
    highest = max([FIRST_INPUT + netlist.input_width, *(net for cell in netlist.cells for net in cell.outputs)])
    fresh, cells = count(highest + 1), list[Cell]()
    born = {net: stage for stage, members in enumerate(stages) for at in members for net in netlist.cells[at].outputs}
    copies: dict[tuple[Net, int], Net] = {}  # the newest register that holds a net in a stage
    loads: Counter[Net] = Counter()

    def delayed(net: Net, stage: int, part: str) -> Net:
        if stage == born.get(net, 0):
            return net
        if (net, stage) not in copies or loads[copies[net, stage]] == LOADS_PER_REGISTER:
            cells.append(Register(delayed(net, stage - 1, part), next(fresh), part))
            copies[net, stage] = cells[-1].outputs[0]
        loads[copies[net, stage]] += 1
        return copies[net, stage]

    for stage, members in enumerate(stages):
        for cell in (netlist.cells[index] for index in members):
            pins = tuple(net if net < FIRST_INPUT else delayed(net, stage, cell.part) for net in cell.inputs)
            if isinstance(cell, Carry4):
                chained = cell.chained and pins[0] == cell.carry_in
                cells.append(replace(cell, carry_in=pins[0], chained=chained, selects=pins[1:5], data=pins[5:]))
            else:
                cells.append(cell if isinstance(cell, Register) else replace(cell, inputs=pins))
    outputs = tuple(delayed(net, len(stages), "output") for net in netlist.outputs)
    return Netlist(netlist.input_width, tuple(cells), outputs)

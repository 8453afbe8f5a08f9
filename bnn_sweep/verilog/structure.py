"""Checks of how a netlist that was read back hangs together."""

from dataclasses import replace

from bnn_sweep.ir.netlist import FIRST_INPUT, Carry4, Cell, Net, Netlist, Register
from bnn_sweep.support.errors import CheckError
from bnn_sweep.verilog.parsing import expect


def in_order(netlist: Netlist) -> Netlist:
    """Put each cell after its drivers. Every net must have one driver, and there must be no loop."""
    known = set(range(FIRST_INPUT + netlist.input_width))
    driven = set(known)
    for net in (net for cell in netlist.cells for net in cell.outputs):
        if net in driven:
            raise CheckError(f"n{net} has two drivers")
        driven.add(net)
    undriven = set(netlist.outputs).union(*(cell.inputs for cell in netlist.cells)) - driven
    expect(not undriven, f"n{min(undriven, default=0)} has no driver")

    ordered: list[Cell] = []
    waiting_for: dict[Net, list[Cell]] = {}
    pending = list(reversed(netlist.cells))
    while pending:
        cell = pending.pop()
        if known.issuperset(cell.inputs):
            ordered.append(cell)
            known.update(cell.outputs)
            pending += [woken for net in cell.outputs for woken in waiting_for.pop(net, ())]
        else:
            waiting_for.setdefault(max(set(cell.inputs) - known), []).append(cell)
    expect(not waiting_for, "it has a loop")
    return replace(netlist, cells=tuple(ordered))


def latency_of(netlist: Netlist) -> int:
    """The number of registers on every path from `x` to `y`. A constant may pass fewer, but not more."""
    fewest = {FIRST_INPUT + bit: 0 for bit in range(netlist.input_width)}  # on paths from x
    most: dict[Net, int] = {}
    for cell in netlist.cells:
        step = isinstance(cell, Register)
        most.update(dict.fromkeys(cell.outputs, max((most.get(net, 0) for net in cell.inputs), default=0) + step))
        if from_x := [fewest[net] for net in cell.inputs if net in fewest]:
            fewest.update(dict.fromkeys(cell.outputs, min(from_x) + step))
    latency = max(most.get(net, 0) for net in netlist.outputs)
    is_even = all(fewest.get(net, latency) == latency for net in netlist.outputs)
    expect(is_even, "two of its paths pass different numbers of registers")
    return latency


def without_registers(netlist: Netlist) -> Netlist:
    """The netlist with a wire in place of each register."""
    source: dict[Net, Net] = {}

    def traced(nets: tuple[Net, ...]) -> tuple[Net, ...]:
        return tuple(source.get(net, net) for net in nets)

    cells: list[Cell] = []
    for cell in netlist.cells:
        if isinstance(cell, Register):
            source[cell.output] = source.get(cell.input, cell.input)
        elif source.keys().isdisjoint(cell.inputs):
            cells.append(cell)
        elif isinstance(cell, Carry4):
            (carry_in,) = traced((cell.carry_in,))
            cells.append(replace(cell, carry_in=carry_in, selects=traced(cell.selects), data=traced(cell.data)))
        else:
            cells.append(replace(cell, inputs=traced(cell.inputs)))
    return Netlist(netlist.input_width, tuple(cells), traced(netlist.outputs))

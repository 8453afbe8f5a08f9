"""Puts two LUTs that read five nets in all into one LUT6_2."""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from bnn_sweep.compiler.collapse import seat_partners
from bnn_sweep.compiler.tables import rewire
from bnn_sweep.ir.cost import SHARED_SITE_INPUTS, choose_pairs, site_mates
from bnn_sweep.ir.netlist import ONE, ZERO, Carry4, Cell, DualLut, Lut, Net, Netlist
from bnn_sweep.ir.timing import Timing


def pair_luts(input_width: int, cells: Sequence[Lut | Carry4], outputs: tuple[Net, ...]) -> Netlist:
    """Pair all that can be paired without a loop or a longer path. The rest is left to the vendor's packer."""
    luts = {cell.output: cell for cell in cells if isinstance(cell, Lut)}
    selects = {net for cell in cells if isinstance(cell, Carry4) for net in cell.selects}
    seats = {select: data for select, data in seat_partners(cells).items() if data not in outputs}
    # LUTs on the same nets, such as a counter's digits, lose nothing by sharing a site.
    waiting: dict[tuple[Net, ...], Net] = {}
    pairs, taken = dict(seats), selects | set(seats.values())
    for net, lut in luts.items():
        if net not in taken and len(lut.inputs) <= SHARED_SITE_INPUTS:
            if lut.inputs in waiting:
                pairs[waiting.pop(lut.inputs)] = net
            else:
                waiting[lut.inputs] = net
    made = {net: _dual(luts[o6], luts[o5]) for o6, o5 in pairs.items() for net in (o6, o5)}
    # A seated pair waits for its later LUT; a pair on the same nets must be there for the earlier one's readers.
    places = {max(pair) if pair[0] in seats else min(pair) for pair in pairs.items()}
    kept = [cell for cell in cells if cell.outputs[0] not in made or cell.outputs[0] in places]
    netlist = Netlist(input_width, tuple(made.get(cell.outputs[0], cell) for cell in kept), outputs)
    loose = choose_pairs(site_mates(luts[net] for net in waiting.values()))
    return _pair_within_slack(netlist, loose) if loose else netlist


def _dual(o6: Lut, o5: Lut) -> DualLut:
    nets = sorted({*o6.inputs, *o5.inputs})
    upper, lower = (
        rewire(lut.table, tuple([2 * nets.index(net) + 2 for net in lut.inputs]), SHARED_SITE_INPUTS)
        for lut in (o6, o5)
    )
    inputs = (*nets, *[ZERO] * (SHARED_SITE_INPUTS - len(nets)), ONE)
    return DualLut(inputs, upper << 32 | lower, o6.output, o5.output, o6.part)


def _pair_within_slack(netlist: Netlist, pairs: list[tuple[Net, Net]]) -> Netlist:
    """Order the cells afresh. A LUT waits for its mate while anything else can go on; the most urgent gives up."""
    timing = Timing(netlist)
    deadlines = _deadlines(netlist, timing)
    mates = {one: other for pair in pairs for one, other in (pair, pair[::-1])}
    driven = {net for cell in netlist.cells for net in cell.outputs}
    missing = [len(driven.intersection(cell.inputs)) for cell in netlist.cells]
    readers = defaultdict(list)
    for index, cell in enumerate(netlist.cells):
        for net in set(cell.inputs):
            readers[net].append(index)
    ready = [index for index, count in enumerate(missing) if not count]
    waiting: dict[Net, Lut] = {}
    by_urgency: list[tuple[float, Net]] = []
    arrivals: dict[Net, float] = {}
    ordered: list[Cell] = []

    def place(cell: Cell) -> None:
        ordered.append(cell)
        arrivals.update(timing.outputs_at(cell, arrivals))
        for index in (index for net in cell.outputs for index in readers[net]):
            missing[index] -= 1
            if not missing[index]:
                heapq.heappush(ready, index)

    while ready or waiting:
        if not ready:
            if lone := waiting.pop(heapq.heappop(by_urgency)[1], None):
                del mates[mates[lone.output]]
                place(lone)
        elif not isinstance(cell := netlist.cells[heapq.heappop(ready)], Lut) or cell.output not in mates:
            place(cell)
        elif mate := waiting.pop(mates[cell.output], None):
            dual = _dual(mate, cell)
            in_time = all(at <= deadlines[net] + 1e-9 for net, at in timing.outputs_at(dual, arrivals).items())
            for each in (dual,) if in_time else (mate, cell):
                place(each)
        else:
            waiting[cell.output] = cell
            heapq.heappush(by_urgency, (deadlines[cell.output], cell.output))
    return replace(netlist, cells=tuple(ordered))


def _deadlines(netlist: Netlist, timing: Timing) -> dict[Net, float]:
    """The latest arrival of each net that keeps the longest path as it is."""
    longest = timing.longest_path()
    deadlines = defaultdict(lambda: longest, {net: longest - timing.wires[net] for net in netlist.outputs})
    for cell in reversed(netlist.cells):
        for source, output, delay in timing.arcs(cell):
            deadlines[source] = min(deadlines[source], deadlines[output] - delay)
    return deadlines

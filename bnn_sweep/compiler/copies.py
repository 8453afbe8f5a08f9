"""Copies the LUTs that have many readers, since a wire slows with every pin that it reaches."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from bnn_sweep.ir.netlist import Cell, DualLut, Lut, Net, Netlist

READERS_PER_COPY = 24


def copy_busy_luts(netlist: Netlist, first_free_net: Net) -> Netlist:
    """Deal each busy LUT's readers out among it and its copies. A carry chain keeps reading the original."""
    readers = Counter(net for cell in netlist.cells if isinstance(cell, Lut | DualLut) for net in cell.inputs)
    copies: dict[Net, list[Net]] = {}
    dealt: Counter[Net] = Counter()
    cells: list[Cell] = []
    for cell in netlist.cells:
        if not isinstance(cell, Lut | DualLut):
            cells.append(cell)
            continue
        inputs = tuple(copies[net][dealt[net] % len(copies[net])] if net in copies else net for net in cell.inputs)
        dealt.update(cell.inputs)
        cells.append(cell := replace(cell, inputs=inputs))
        for _ in range(max(readers[net] for net in cell.outputs) // READERS_PER_COPY - 1):
            nets = range(first_free_net, first_free_net := first_free_net + len(cell.outputs))
            cells.append(_driving(cell, nets))
            for original, copy in zip(cell.outputs, nets, strict=True):
                copies.setdefault(original, [original]).append(copy)
    return replace(netlist, cells=tuple(cells))


def _driving(cell: Lut | DualLut, nets: Sequence[Net]) -> Cell:
    return replace(cell, output=nets[0]) if isinstance(cell, Lut) else replace(cell, o6=nets[0], o5=nets[1])

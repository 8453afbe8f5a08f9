"""Removes cells that nothing reads, and merges LUTs into their readers wherever those have room."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bnn_sweep.compiler.logic import Function, simplify
from bnn_sweep.compiler.tables import BUFFER, compose, variables
from bnn_sweep.ir.cost import SHARED_SITE_INPUTS
from bnn_sweep.ir.netlist import ONE, ZERO, Carry4, Lut, Net

LARGEST_CONE = 24


@dataclass(frozen=True)
class Collapsed:
    """Every net keeps its number and its function, whichever of the three lists its cell is in."""

    cells: list[Lut | Carry4]
    outputs: tuple[Net, ...]
    absorbed: list[Lut]
    unused: list[Lut | Carry4]


def collapse(cells: Sequence[Lut | Carry4], outputs: Sequence[Net], lut_inputs: int) -> Collapsed:
    live, unused = _sweep(cells, outputs)
    graph = _Graph(live, outputs, lut_inputs)
    while sum(graph.absorb(net) or graph.flatten_cone(net) for net in list(graph.luts) if net in graph.luts):
        pass
    kept = [graph.luts.get(cell.output) if isinstance(cell, Lut) else cell for cell in live]
    outputs = tuple(map(graph.source, outputs))
    live, cut_off = _sweep([cell for cell in kept if cell], outputs)
    return Collapsed(live, outputs, graph.absorbed, unused + cut_off)


def seat_partners(cells: Sequence[Lut | Carry4]) -> dict[Net, Net]:
    """Each select LUT whose position's data comes from a LUT made to share its site, and that LUT."""
    luts = {cell.output: cell for cell in cells if isinstance(cell, Lut)}
    reads = Counter(net for cell in cells for net in cell.inputs)
    return {
        select: data
        for cell in cells
        if isinstance(cell, Carry4)
        for select, data in zip(cell.selects, cell.data, strict=True)
        if select in luts and data in luts and reads[data] == 1
        if len({*luts[select].inputs, *luts[data].inputs}) <= SHARED_SITE_INPUTS
    }


def _sweep(cells: Sequence[Lut | Carry4], outputs: Iterable[Net]) -> tuple[list[Lut | Carry4], list[Lut | Carry4]]:
    needed, live, unused = set(outputs), [], []
    for cell in reversed(cells):
        if needed.isdisjoint(cell.outputs):
            unused.append(cell)
        else:
            live.append(cell)
            needed.update(cell.inputs)
    return live[::-1], unused[::-1]


class _Graph:
    """A LUT is merged into all of its readers or into none, so no logic is ever duplicated."""

    def __init__(self, cells: list[Lut | Carry4], outputs: Sequence[Net], lut_inputs: int) -> None:
        self.luts = {cell.output: cell for cell in cells if isinstance(cell, Lut)}
        self.absorbed: list[Lut] = []
        self._lut_inputs = lut_inputs
        self._on_chains = {net for cell in cells if isinstance(cell, Carry4) for net in cell.inputs}
        self._outputs = set(outputs)
        self._copies: dict[Net, Net] = {}
        self._readers: dict[Net, set[Net]] = defaultdict(set)
        alike: dict[tuple[Net, ...], list[Net]] = defaultdict(list)
        for lut in self.luts.values():
            alike[lut.inputs].append(lut.output)
            for net in lut.inputs:
                self._readers[net].add(lut.output)
        pairs = [nets[:2] for inputs, nets in alike.items() if len(inputs) <= SHARED_SITE_INPUTS and nets[1:]]
        pairs += map(list, seat_partners(cells).items())
        self._partners = {one: other for pair in pairs for one, other in (pair, pair[::-1])}

    def source(self, net: Net) -> Net:
        """The net itself, or the constant or net that it has turned out to copy."""
        return self.source(self._copies[net]) if net in self._copies else net

    def absorb(self, net: Net) -> bool:
        """Merge one LUT into each of its readers."""
        lut, readers = self.luts[net], sorted(self._readers[net])
        is_copy = not lut.inputs or (len(lut.inputs) == 1 and lut.table == BUFFER)
        may_go = is_copy if net in self._outputs else readers
        if not may_go or net in self._on_chains or not all(self._fits(reader, [net]) for reader in readers):
            return False
        if net in self._outputs:
            self._copies[net] = lut.inputs[0] if lut.inputs else (ZERO, ONE)[lut.table]
            self._outputs.add(self._copies[net])
        self._merge([net], readers)
        return True

    def flatten_cone(self, root: Net) -> bool:
        """Merge into one LUT as much as fits of the logic that feeds it alone, where paths part and meet again."""
        cone: list[Net] = []
        leaves, fitting = set(self.luts[root].inputs), 0
        while len(cone) < LARGEST_CONE:
            inside = {root, *cone}
            private = [net for net in leaves if self._is_movable(net) and self._readers[net] <= inside]
            if not private:
                break
            cone.append(min(private, key=lambda net: (len(leaves.union(self.luts[net].inputs)), net)))
            leaves.remove(cone[-1])
            leaves.update(self.luts[cone[-1]].inputs)
            if len(leaves) > 2 * self._lut_inputs:
                break
            if len(leaves) <= self._lut_inputs and self._fits(root, cone):
                fitting = len(cone)
        if fitting:
            self._merge(cone[:fitting], [root])
        return fitting > 0

    def _is_movable(self, net: Net) -> bool:
        return net in self.luts and net not in self._outputs and net not in self._on_chains

    def _leaves(self, root: Net, cone: list[Net]) -> set[Net]:
        leaves = set(self.luts[root].inputs)
        for net in cone:
            if net in leaves:
                leaves.remove(net)
                leaves.update(self.luts[net].inputs)
        return leaves

    def _fits(self, root: Net, cone: list[Net]) -> bool:
        """Two LUTs that were made to share a site must still do so, and a chain's LUT must stay a LUT."""
        leaves, partner = self._leaves(root, cone), self._partners.get(root)
        if partner in self.luts and partner not in cone and self._lut_inputs > SHARED_SITE_INPUTS:
            has_room = len(leaves | self._leaves(partner, cone)) <= SHARED_SITE_INPUTS
        else:
            has_room = len(leaves) <= max(self._lut_inputs, len(self.luts[root].inputs))
        return has_room and (root not in self._on_chains or bool(self._function(root, cone)[0]))

    def _merge(self, cone: list[Net], roots: list[Net]) -> None:
        for root in roots:
            inputs, table = self._function(root, cone)
            merged = Lut(inputs, table, root, self._remove(root, keep_place=True).part)
            self.luts[root] = merged
            for net in inputs:
                self._readers[net].add(root)
        self.absorbed += [self._remove(net) for net in cone]

    def _function(self, root: Net, cone: list[Net]) -> Function:
        leaves = sorted(self._leaves(root, cone))
        tables = dict(zip(leaves, variables(len(leaves)), strict=True))
        for lut in (self.luts[net] for net in (*reversed(cone), root)):
            tables[lut.output] = compose(lut.table, [tables[net] for net in lut.inputs], len(leaves))
        return simplify([2 * net for net in leaves], tables[root])

    def _remove(self, net: Net, keep_place: bool = False) -> Lut:
        lut = self.luts[net] if keep_place else self.luts.pop(net)
        for source in lut.inputs:
            self._readers[source].discard(net)
        return lut

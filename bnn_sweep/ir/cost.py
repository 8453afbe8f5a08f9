"""What a `Netlist` costs on a 7-series part: LUT sites as a slice can hold them, and modelled delay."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from bnn_sweep.ir.netlist import FIRST_INPUT, Carry4, DualLut, Lut, Net, Netlist, Register
from bnn_sweep.ir.timing import Timing

SHARED_SITE_INPUTS = 5  # two LUTs fill one site if they have a common input and this many in all
LARGEST_EXACT_GROUP = 12


@dataclass(frozen=True)
class Cost:
    """`delay_ns` is the longest path between ports and registers. `luts_by_part` adds up to `luts`."""

    luts: int
    carry4: int
    registers: int
    delay_ns: float
    luts_by_part: dict[str, int]


def measure(netlist: Netlist, pair_all: bool = False) -> Cost:
    """Count sites on the safe side: two separate LUTs share one only where any packer would pair them.

    With `pair_all` they share wherever a good packer would, which suits a netlist that another tool has mapped.
    """
    luts = [cell for cell in netlist.cells if isinstance(cell, Lut | DualLut)]
    chains = [cell for cell in netlist.cells if isinstance(cell, Carry4)]
    sites = Counter(cell.part for cell in luts)
    slices = _Slices(netlist, luts, chains)
    for chain in chains:
        sites[chain.part] += sum(slices.extra_sites(chain, position) for position in range(4))
    loose = [cell for cell in luts if isinstance(cell, Lut) and cell.output not in slices.seated]
    parts = {cell.output: cell.part for cell in loose}
    mates = site_mates(loose)
    saved = [net for net, _ in choose_pairs(mates)] if pair_all else _surely_paired(mates)
    sites.subtract(parts[net] for net in saved)
    registers = sum(isinstance(cell, Register) for cell in netlist.cells)
    delay_ns = round(Timing(netlist).longest_path(), 2)
    return Cost(sites.total(), len(chains), registers, delay_ns, dict(+sites))


def site_mates(luts: Iterable[Lut]) -> dict[Net, set[Net]]:
    """For each LUT that could share its site, the LUTs that it could share it with, all by output."""
    readers: dict[Net, list[tuple[Net, set[Net]]]] = defaultdict(list)
    mates: dict[Net, set[Net]] = defaultdict(set)
    for lut in luts:
        pins = _signals(lut.inputs)
        for net in pins if len(pins) <= SHARED_SITE_INPUTS else ():
            for other, other_pins in readers[net]:
                if len(pins | other_pins) <= SHARED_SITE_INPUTS:
                    mates[lut.output].add(other)
                    mates[other].add(lut.output)
            readers[net].append((lut.output, pins))
    return dict(mates)


def choose_pairs(mates: dict[Net, set[Net]]) -> list[tuple[Net, Net]]:
    """Pair LUTs until no two loose ones fit together, those with the fewest choices first."""
    order = sorted(mates, key=lambda net: (len(mates[net]), net))
    rank = {net: index for index, net in enumerate(order)}
    loose, pairs = set(order), []
    for net in order:
        if net in loose and (choices := mates[net] & loose):
            pairs.append((net, min(choices, key=rank.__getitem__)))
            loose.difference_update(pairs[-1])
    return pairs


def _surely_paired(mates: dict[Net, set[Net]]) -> Iterator[Net]:
    """One LUT for each site that is saved by every pairing that leaves no two mates loose."""

    @cache
    def fewest_pairs(loose: frozenset[Net]) -> int:
        for net in loose:
            for mate in mates[net] & loose:
                pairs = ({end, other} for end in (net, mate) for other in mates[end] & loose)
                return 1 + min(fewest_pairs(loose - pair) for pair in pairs)
        return 0

    leaders, seen = {net for net, _ in choose_pairs(mates)}, set()
    for start in mates:
        if start not in seen:
            group = [start]
            seen.add(start)
            for net in group:
                group.extend(mates[net] - seen)
                seen.update(mates[net])
            chosen = sorted(leaders.intersection(group))
            # Any such pairing has at least half the pairs of any other.
            yield from chosen[: fewest_pairs(frozenset(group))] if len(group) <= LARGEST_EXACT_GROUP else chosen[::2]


def _signals(nets: Iterable[Net]) -> set[Net]:
    return {net for net in nets if net >= FIRST_INPUT}


class _Slices:
    """Seats each LUT under the carry position that it selects for."""

    def __init__(self, netlist: Netlist, luts: list[Lut | DualLut], chains: list[Carry4]) -> None:
        self.seated: set[Net] = set()
        self._luts = {cell.outputs[0]: cell for cell in luts}
        self._routed = Counter(net for cell in netlist.cells for net in cell.inputs)
        self._routed.update(netlist.outputs)
        self._routed.subtract(chain.carry_in for chain in chains if chain.chained)

    def extra_sites(self, chain: Carry4, position: int) -> int:
        """The LUTs that only pass a wire into or out of this position."""
        select, data = chain.selects[position], chain.data[position]
        lut = None if select in self.seated else self._luts.get(select)
        self.seated.add(select)
        o5 = lut.o5 if isinstance(lut, DualLut) else None
        o5_readers = 0 if o5 is None else self._routed[o5]
        exits = [self._routed[chain.sums[position]], self._routed[chain.carries[position]]]
        exits.append(o5_readers - (data == o5))
        extra = (select >= FIRST_INPUT and lut is None) + max(0, sum(map(bool, exits)) - 1)
        bypass_is_taken = position == 0 and not chain.chained and chain.carry_in >= FIRST_INPUT
        if bypass_is_taken and lut and data >= FIRST_INPUT and data != o5:
            extra += o5_readers > 0 or len(_signals((*lut.inputs, data))) > SHARED_SITE_INPUTS
        return extra

"""Finds groups of bits that several sums contain, up to inversion, so that one counter serves them all."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from bnn_sweep.ir.arrays import Integers
from bnn_sweep.ir.certificate import Lit

# Bits and sums are searched in blocks of about this size, which keeps time linear in the layer's size.
BLOCK_BITS, BLOCK_SUMS = 1500, 256
BEAM, CANDIDATES = 12, 96


@dataclass(frozen=True)
class Group:
    """Each user is a sum's index, and whether that sum holds the literals' complements."""

    literals: tuple[Lit, ...]
    users: tuple[tuple[int, bool], ...]


def find_groups(sums: Sequence[Sequence[Lit]], size: int, least_users: int) -> Iterator[Group]:
    """Yield groups of `size` literals, the most used first. No sum gives one of its bits to two groups."""
    for block in np.array_split(np.arange(len(sums)), -(-len(sums) // BLOCK_SUMS)):
        owners = np.repeat(np.arange(len(block)), [len(sums[index]) for index in block])
        literals = np.array([literal for index in block for literal in sums[index]], np.int64)
        nets, places = np.unique(literals >> 1, return_inverse=True)
        signs = np.zeros((len(nets), len(block)), np.int8)
        signs[places, owners] = 1 - 2 * (literals & 1)
        shared = np.flatnonzero(np.count_nonzero(signs, axis=1) >= least_users)
        for bits in np.array_split(shared, len(shared) // BLOCK_BITS + 1):
            for picks, users in _cover(signs[bits], size, least_users):
                yield Group(
                    tuple((2 * nets[bits[picks >> 1]] + (picks & 1)).tolist()),
                    tuple(zip(block[users >> 1].tolist(), (users & 1 == 1).tolist(), strict=True)),
                )


def _cover(signs: Integers, size: int, least_users: int) -> Iterator[tuple[Integers, Integers]]:
    """Greedy cover. A bit's best group only gets worse, so it is searched again only when it leads the queue."""
    # holds[2 * sum + complemented, 2 * bit + inverted]
    holds = np.zeros((2 * signs.shape[1], 2 * len(signs)), np.uint8)
    holds[0::2, 0::2] = holds[1::2, 1::2] = signs.T > 0
    holds[0::2, 1::2] = holds[1::2, 0::2] = signs.T < 0
    queue = [(-len(holds), seed) for seed in range(0, holds.shape[1], 2)] if len(signs) >= size else []
    found: dict[int, tuple[Integers, Integers]] = {}
    while queue:
        _, seed = heapq.heappop(queue)
        if seed in found and holds[found[seed][1][:, None], found[seed][0]].all():
            picks, users = found[seed]
            holds[users[:, None], picks] = holds[users[:, None] ^ 1, picks ^ 1] = 0
            yield picks, users
        if group := _grow(holds, seed, size, least_users):
            found[seed] = group
            heapq.heappush(queue, (-len(group[1]), seed))


def _grow(holds: Integers, seed: int, size: int, least_users: int) -> tuple[Integers, Integers] | None:
    """A beam search for the literals that, with the seed, are in the most sums."""
    users = holds[:, seed].nonzero()[0]
    if len(users) < least_users:
        return None
    rows = holds[users]
    overlaps = rows.sum(axis=0, dtype=np.int16)
    overlaps[seed] = 0
    candidates = (overlaps >= least_users).nonzero()[0]
    if len(candidates) < size - 1:
        return None
    candidates = candidates[np.argsort(-overlaps[candidates], kind="stable")[:CANDIDATES]]
    columns = rows[:, candidates].astype(np.float32)
    # Each row of the beam marks the users that remain, and each row of `free` the candidates not yet taken.
    beam = columns.T[:BEAM]
    free = 1 - np.eye(len(beam), len(candidates), dtype=np.float32)
    for _ in range(size - 2):
        counts = (beam @ columns * free).ravel()
        best = np.argsort(-counts, kind="stable")[:BEAM]
        if counts[best[0]] < least_users:
            return None
        parents, picks = np.divmod(best[counts[best] >= least_users], len(candidates))
        beam, free = beam[parents] * columns.T[picks], free[parents]
        free[np.arange(len(picks)), picks] = 0
    return np.append(candidates[free[0] == 0], seed), users[beam[0] > 0]

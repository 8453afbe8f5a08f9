"""Evaluating parsed expressions on many rows at once.

A value is a list of planes, lowest bit first; a plane is an integer whose bit r belongs to row r. Operands must
be equally wide, so Verilog's rules for widening them never come into play.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import reduce
from operator import and_, or_, xor

import numpy as np
from pyverilog.vparser import ast

from bnn_sweep.ir.arrays import Bits
from bnn_sweep.ir.netlist import unpack_rows
from bnn_sweep.verilog.parsing import index_of, not_understood, sized_number

Planes = list[int]
Function = Callable[[Planes, int], Planes]  # from its argument and the plane of every row

GATES = {ast.And: and_, ast.Or: or_, ast.Xor: xor}


@dataclass(frozen=True)
class Evaluator:
    """`read` gives the planes of a name, or of a constant slice of one."""

    every_row: int
    read: Callable[[ast.Node], Planes]
    functions: Mapping[str, Function] = field(default_factory=dict)

    def __call__(self, node: ast.Node) -> Planes:
        every_row = self.every_row
        if gate := GATES.get(type(node)):
            return list(map(gate, *self._alike(node.left, node.right)))
        match node:
            case ast.Identifier() | ast.Partselect() | ast.Pointer(ptr=ast.IntConst()):
                return self.read(node)
            case ast.IntConst():
                return constant(*sized_number(node), every_row)
            case ast.Unot():
                return [plane ^ every_row for plane in self(node.right)]
            case ast.Xnor():
                return [a ^ b ^ every_row for a, b in zip(*self._alike(node.left, node.right), strict=True)]
            case ast.Cond() if len(chosen := self(node.cond)) == 1:
                return _choose(chosen[0], *self._alike(node.false_value, node.true_value))
            case ast.Concat():
                return [plane for part in reversed(node.list) for plane in self(part)]
            case ast.Eq():
                return [equal(*self._alike(node.left, node.right), every_row)]
            case ast.GreaterThan(left=ast.SystemCall(syscall="signed", args=[left]), right=ast.IntConst()) if (
                "'sh" in node.right.value
            ):
                a, b = self._alike(left, ast.IntConst(node.right.value.replace("'sh", "'h"), node.lineno))
                return [_greater([*a[:-1], b[-1]], [*b[:-1], a[-1]])]  # a set sign bit counts for the other side
            case ast.GreaterThan():
                return [_greater(*self._alike(node.left, node.right))]
            case ast.Pointer(var=ast.Identifier()) if len(table := self(node.var)) == 1 << len(row := self(node.ptr)):
                for plane in row:
                    table = _choose(plane, table[::2], table[1::2])
                return table
            case ast.FunctionCall(name=ast.Identifier(name=name, scope=None), args=[argument]) if (
                name in self.functions
            ):
                return self.functions[name](self(argument), every_row)
            case _:
                raise not_understood(node)

    def _alike(self, left: ast.Node, right: ast.Node) -> tuple[Planes, Planes]:
        a, b = self(left), self(right)
        if len(a) != len(b):
            raise not_understood(right)
        return a, b


def selection(node: ast.Node) -> tuple[str, range | None]:
    """The name in `a`, `a[3]` or `a[7:4]`, and the bits chosen, if not all."""
    match node:
        case ast.Identifier(scope=None):
            return node.name, None
        case ast.Pointer(var=ast.Identifier(scope=None)):
            return node.var.name, range(index_of(node.ptr), index_of(node.ptr) + 1)
        case ast.Partselect(var=ast.Identifier(scope=None)) if index_of(node.msb) >= index_of(node.lsb):
            return node.var.name, range(index_of(node.lsb), index_of(node.msb) + 1)
        case _:
            raise not_understood(node)


def constant(value: int, width: int, every_row: int) -> Planes:
    return [every_row if digit == "1" else 0 for digit in reversed(f"{value:0{width}b}")]


def equal(a: Planes, b: Planes, every_row: int) -> int:
    return reduce(or_, map(xor, a, b)) ^ every_row


def count_ones(planes: Planes) -> Planes:
    """How many planes are set, in just enough bits."""
    count = []
    while planes:
        total, carries = planes[-1] if len(planes) % 2 else 0, []
        for a, b in zip(planes[::2], planes[1::2], strict=False):
            odd = a ^ b
            carries.append(a & b | odd & total)
            total ^= odd
        count.append(total)
        planes = carries
    return count


def _greater(a: Planes, b: Planes) -> int:
    result = 0
    for left, right in zip(a, b, strict=True):
        result ^= (left ^ right) & (left ^ result)
    return result


def _choose(chosen: int, otherwise: Planes, then: Planes) -> Planes:
    return [low ^ chosen & (low ^ high) for low, high in zip(otherwise, then, strict=True)]


def to_planes(bits: Bits) -> Planes:
    return [int.from_bytes(column.tobytes(), "little") for column in np.packbits(bits.T, axis=1, bitorder="little")]


def to_bits(planes: Planes, rows: int) -> Bits:
    return np.array([unpack_rows(plane, rows) for plane in planes]).T

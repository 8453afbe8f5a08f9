"""`Netlist`: a circuit of 7-series LUTs, carry chains and registers.

Nets are numbered: 0 and 1 are the constants, `x[i]` is `FIRST_INPUT + i`, and cells drive the rest.
Each cell's `part` names the layer that it belongs to, for reports.
"""

from dataclasses import dataclass

import numpy as np

from bnn_sweep.ir.arrays import Bits, Integers

Net = int
ZERO, ONE, FIRST_INPUT = 0, 1, 2


@dataclass(frozen=True, slots=True)
class Lut:
    """LUT1 to LUT6: the output is bit `Σ inputs[i] << i` of `table`."""

    inputs: tuple[Net, ...]
    table: int
    output: Net
    part: str = ""

    @property
    def outputs(self) -> tuple[Net, ...]:
        return (self.output,)


@dataclass(frozen=True, slots=True)
class DualLut:
    """LUT6_2: `o6` reads the whole table by all six inputs, and `o5` its lower half by the first five."""

    inputs: tuple[Net, ...]
    table: int
    o6: Net
    o5: Net
    part: str = ""

    @property
    def outputs(self) -> tuple[Net, ...]:
        return self.o6, self.o5


@dataclass(frozen=True, slots=True)
class Carry4:
    """CARRY4. At each of four positions, `sum = select ^ carry` and the next carry is `carry if select else data`.

    `carry_in` arrives on CI if `chained`, from the last carry of another CARRY4, and otherwise on CYINIT.
    Every sum and carry has a net, used or not.
    """

    carry_in: Net
    chained: bool
    selects: tuple[Net, ...]
    data: tuple[Net, ...]
    sums: tuple[Net, ...]
    carries: tuple[Net, ...]
    part: str = ""

    @property
    def inputs(self) -> tuple[Net, ...]:
        return self.carry_in, *self.selects, *self.data

    @property
    def outputs(self) -> tuple[Net, ...]:
        return *self.sums, *self.carries


@dataclass(frozen=True, slots=True)
class Register:
    """A pipeline flip-flop. All share one clock, and none has an enable."""

    input: Net
    output: Net
    part: str = ""

    @property
    def inputs(self) -> tuple[Net, ...]:
        return (self.input,)

    @property
    def outputs(self) -> tuple[Net, ...]:
        return (self.output,)


Cell = Lut | DualLut | Carry4 | Register


@dataclass(frozen=True)
class Netlist:
    """`cells` are in an order in which each follows the drivers of its inputs. `outputs` are `y`, bit 0 first."""

    input_width: int
    cells: tuple[Cell, ...]
    outputs: tuple[Net, ...]

    def classify_bits(self, x: Bits) -> Integers:
        """`y` for each row of bits of `x`, once the registers have settled."""
        values = self.evaluate(x)
        bits = [unpack_rows(values[net], len(x)).astype(np.int64) << bit for bit, net in enumerate(self.outputs)]
        return np.sum(bits, axis=0)

    def evaluate(self, x: Bits) -> dict[Net, int]:
        """Every net's values, as one integer whose bit r is the value on row r."""
        every_row = (1 << len(x)) - 1
        values = {ZERO: 0, ONE: every_row}
        for index, column in enumerate(np.packbits(x.T, axis=1, bitorder="little")):
            values[FIRST_INPUT + index] = int.from_bytes(column.tobytes(), "little")
        for cell in self.cells:
            outputs = evaluate_cell(cell, [values[net] for net in cell.inputs], every_row)
            values.update(zip(cell.outputs, outputs, strict=True))
        return values


def unpack_rows(value: int, rows: int) -> Bits:
    packed = np.frombuffer(value.to_bytes((rows + 7) // 8, "little"), np.uint8)
    return np.unpackbits(packed, count=rows, bitorder="little")


def evaluate_cell(cell: Cell, inputs: list[int], every_row: int) -> list[int]:
    """A cell's outputs from its inputs, each an integer with one bit for each row."""
    if isinstance(cell, Lut):
        return [_look_up(cell.table, inputs, every_row)]
    if isinstance(cell, DualLut):
        return [
            _look_up(cell.table, inputs, every_row),
            _look_up(cell.table & 0xFFFFFFFF, inputs[:5], every_row),
        ]
    if isinstance(cell, Register):
        return inputs
    carry, sums, carries = inputs[0], [], []
    for select, data in zip(inputs[1:5], inputs[5:], strict=True):
        sums.append(select ^ carry)
        carry = data ^ (select & (data ^ carry))
        carries.append(carry)
    return sums + carries


def _look_up(table: int, inputs: list[int], every_row: int) -> int:
    if not inputs or table == 0:
        return every_row if table else 0
    half = 1 << len(inputs) - 1
    low_table, high_table, mask = table & (1 << half) - 1, table >> half, (1 << half) - 1
    low = _look_up(low_table, inputs[:-1], every_row)
    if high_table == low_table:
        return low
    if high_table == low_table ^ mask:
        return low ^ inputs[-1]
    return low ^ (inputs[-1] & (low ^ _look_up(high_table, inputs[:-1], every_row)))

"""One parsed module of `bnn.v` → its cells."""

import re
from dataclasses import dataclass, field

from pyverilog.vparser import ast

from bnn_sweep.ir.layers import TABLE_INPUTS
from bnn_sweep.ir.netlist import FIRST_INPUT, ZERO, Carry4, Cell, DualLut, Lut, Net, Register
from bnn_sweep.support.errors import CheckError
from bnn_sweep.verilog.expressions import Evaluator, Planes, selection
from bnn_sweep.verilog.parsing import Declaration, expect, named_connections, not_understood, sized_number

NET_NAME = re.compile(r"n[1-9]\d*")
CLOCK: Net = -1
LUT_PINS = {f"LUT{pins}": [f"I{pin}" for pin in range(pins)] for pins in range(1, TABLE_INPUTS + 1)}

# Pin i's plane over the rows of a truth table.
TABLE_ROWS = 1 << TABLE_INPUTS
PIN_PLANES = [sum((row >> pin & 1) << row for row in range(TABLE_ROWS)) for pin in range(TABLE_INPUTS)]


@dataclass
class Scope:
    """The nets that a module has declared so far. Only the top module sees `x`."""

    input_width: int = 0
    nets: dict[str, Net] = field(default_factory=dict)
    regs: set[Net] = field(default_factory=set)

    def declare(self, declaration: Declaration) -> Net:
        name = declaration.name
        is_clock = declaration == Declaration("clk", "input", False, None)
        net = int(name[1:]) if NET_NAME.fullmatch(name) else ZERO
        if not is_clock and (net < FIRST_INPUT or declaration.width is not None):
            raise CheckError(f"{name} is not a numbered net of one bit")
        if name in self.nets:
            raise CheckError(f"{name} is declared twice")
        self.nets[name] = net = CLOCK if is_clock else net
        if declaration.is_reg:
            self.regs.add(net)
        return net

    def net(self, node: ast.Node) -> Net:
        if isinstance(node, ast.IntConst) and node.value in ("1'b0", "1'b1"):
            return int(node.value[-1])
        name, bits = selection(node)
        if bits is None and name in self.nets:
            return self.nets[name]
        if name == "x" and bits is not None and len(bits) == 1 and bits[0] < self.input_width:
            return FIRST_INPUT + bits[0]
        raise CheckError(f"line {node.lineno} uses a bit of {name} that is not declared")

    def bus(self, node: ast.Node, width: int) -> tuple[Net, ...]:
        parts = node.list if type(node) is ast.Concat else [node]
        expect(len(parts) == width, f"line {node.lineno} has {len(parts)} bits where {width} belong")
        return tuple(map(self.net, reversed(parts)))


def vendor_cell(instance: ast.Instance, scope: Scope) -> Cell:
    if instance.module == "CARRY4" and not instance.parameterlist:
        pins = named_connections(instance, {"CI", "CYINIT", "S", "DI", "O", "CO"})
        chain, start = scope.net(pins["CI"]), scope.net(pins["CYINIT"])
        expect(ZERO in (chain, start), f"{instance.name} has two carry inputs")
        buses = (scope.bus(pins[pin], 4) for pin in ("S", "DI", "O", "CO"))
        return Carry4(chain or start, chain != ZERO, next(buses), next(buses), next(buses), next(buses))
    is_dual = instance.module == "LUT6_2"
    input_pins = LUT_PINS.get("LUT6" if is_dual else instance.module)
    if input_pins is None or [parameter.paramname for parameter in instance.parameterlist] != ["INIT"]:
        raise not_understood(instance)
    table, rows = sized_number(instance.parameterlist[0].argname)
    expect(rows == 1 << len(input_pins), f"{instance.name} has a table of the wrong width")
    pins = named_connections(instance, {*input_pins, "O6", "O5"} if is_dual else {*input_pins, "O"})
    inputs = tuple(scope.net(pins[pin]) for pin in input_pins)
    if is_dual:
        return DualLut(inputs, table, scope.net(pins["O6"]), scope.net(pins["O5"]))
    return Lut(inputs, table, scope.net(pins["O"]))


def gate_cell(assign: ast.Assign, scope: Scope) -> Lut:
    """Tabulate an assignment over the nets that it mentions."""
    inputs: list[Net] = []

    def read(node: ast.Node) -> Planes:
        if (net := scope.net(node)) not in inputs:
            inputs.append(net)
            expect(len(inputs) <= TABLE_INPUTS, f"line {assign.lineno} reads more than {TABLE_INPUTS} nets")
        return [PIN_PLANES[inputs.index(net)]]

    value = Evaluator((1 << TABLE_ROWS) - 1, read)(assign.right.var)
    if len(value) != 1:
        raise not_understood(assign)
    return Lut(tuple(inputs), value[0] % (1 << (1 << len(inputs))), scope.net(assign.left.var))


def register_cells(always: ast.Always, scope: Scope) -> list[Register]:
    match always:
        case ast.Always(sens_list=ast.SensList(list=[ast.Sens(type="posedge", sig=clock)]), statement=ast.Block()):
            expect(scope.net(clock) == CLOCK, f"line {always.lineno} has a clock other than clk")
        case _:
            raise not_understood(always)
    for move in always.statement.statements:
        if not isinstance(move, ast.NonblockingSubstitution) or move.ldelay or move.rdelay:
            raise not_understood(move)
    return [Register(scope.net(move.right.var), scope.net(move.left.var)) for move in always.statement.statements]

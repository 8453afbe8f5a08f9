"""`bnn.v` → `Netlist`, with the checks of its structure.

A net keeps its number from module to module. That holds only if it is declared once in the whole file and every
port is joined to the net of its own name, so both are checked.
"""

from collections import Counter
from dataclasses import dataclass, field

from pyverilog.vparser import ast

from bnn_sweep.ir.netlist import FIRST_INPUT, Cell, Net, Netlist, Register
from bnn_sweep.support.errors import CheckError
from bnn_sweep.support.progress import progress
from bnn_sweep.verilog.parsing import (
    Declaration,
    declarations_of,
    expect,
    not_understood,
    only_instance,
    parse_modules,
    ports_of,
)
from bnn_sweep.verilog.read_cells import CLOCK, Scope, gate_cell, register_cells, vendor_cell
from bnn_sweep.verilog.structure import in_order


@dataclass
class _Block:
    ports: list[Net] = field(default_factory=list)
    own_nets: list[Net] = field(default_factory=list)
    driven_ports: list[Net] = field(default_factory=list)
    cells: list[Cell] = field(default_factory=list)
    y: list[ast.Node] = field(default_factory=list)


def read_circuit(text: str, name: str = "bnn", generic: bool = False) -> Netlist:
    """The netlist that the text describes, with its net numbers, or a `CheckError` that names the fault."""
    blocks: dict[str, _Block] = {}
    netlist = None
    with progress("Reading the circuit back", text.count("\nendmodule")) as advance:
        for module in parse_modules(text):
            expect(netlist is None, f"module {module.name} follows the top module")
            if module.name == name:
                netlist = _read_top(module, blocks, generic)
            else:
                expect(module.name.startswith(f"{name}__"), f"module {module.name} is not named after {name}")
                blocks[module.name] = _read_module(module, ports_of(module), Scope(), {}, generic)
                expect(not blocks[module.name].y, f"module {module.name} assigns y")
            advance(1)
    if netlist is None:
        raise CheckError(f"it has no module {name}")
    expect(not blocks, f"module {next(iter(blocks), '')} is never used")
    return netlist


def _read_top(module: ast.ModuleDef, blocks: dict[str, _Block], generic: bool) -> Netlist:
    match ports_of(module):
        case [*clock, Declaration("x", "input", False, int(width)), Declaration("y", "output", False, int(answer))] if [
            port.name for port in clock
        ] in ([], ["clk"]):
            scope = Scope(width)
        case _:
            raise CheckError("its ports are not x and y")
    top = _read_module(module, clock, scope, blocks, generic)
    expect(len(top.y) == 1, "y does not have exactly one driver")
    for net, count in Counter(top.own_nets).items():
        if count > 1 or net < FIRST_INPUT + width:
            raise CheckError(f"n{net} is the name of two nets")
    has_registers = any(isinstance(cell, Register) for cell in top.cells)
    expect(bool(clock) == has_registers, "it has a clock but no registers")
    return in_order(Netlist(width, tuple(top.cells), scope.bus(top.y[0], answer)))


def _read_module(
    module: ast.ModuleDef, ports: list[Declaration], scope: Scope, unused_blocks: dict[str, _Block], generic: bool
) -> _Block:
    block = _Block(ports=[scope.declare(port) for port in ports])
    block.driven_ports = [net for net, port in zip(block.ports, ports, strict=True) if port.direction == "output"]
    drivable, cells, instance_names = set(block.driven_ports), list[Cell](), list[str]()
    for item in module.items:
        match item:
            case ast.Decl():
                nets = [scope.declare(declaration) for declaration in declarations_of(item)]
                block.own_nets += nets
                drivable.update(nets)
            case ast.Assign(ldelay=None, rdelay=None, left=ast.Lvalue(var=ast.Identifier(name="y", scope=None))):
                block.y.append(item.right.var)
            case ast.Assign(ldelay=None, rdelay=None):
                cells.append(gate_cell(item, scope))
            case ast.Always() if type(item) is ast.Always:
                cells += register_cells(item, scope)
            case ast.InstanceList():
                instance = only_instance(item)
                instance_names.append(instance.name)
                if instance.module in unused_blocks:
                    inner = unused_blocks.pop(instance.module)
                    _check_connections(instance, inner, scope)
                    block.own_nets += inner.own_nets
                    block.cells += inner.cells
                else:
                    expect(not generic, f"line {item.lineno} uses the vendor's cell {instance.module}")
                    cells.append(vendor_cell(instance, scope))
            case _:
                raise not_understood(item)
    names = [*instance_names, *scope.nets, "x", "y"]
    expect(len(set(names)) == len(names), f"module {module.name} uses one name twice")
    _check_drivers(cells, drivable, scope)
    undriven = set(block.driven_ports).difference(*(cell.outputs for cell in cells))
    expect(not undriven, f"n{min(undriven, default=0)} has no driver")
    block.cells += cells
    return block


def _check_connections(instance: ast.Instance, inner: _Block, scope: Scope) -> None:
    if instance.parameterlist or any(port.portname is not None for port in instance.portlist):
        raise not_understood(instance)
    joined = [scope.net(port.argname) for port in instance.portlist]
    expect(joined == inner.ports, f"{instance.name} joins a port to a net of another name")
    expect(scope.regs.isdisjoint(inner.driven_ports), f"{instance.name} drives a reg")


def _check_drivers(cells: list[Cell], drivable: set[Net], scope: Scope) -> None:
    for cell in cells:
        expect(CLOCK not in cell.inputs, "the clock is used as data")
        for net in cell.outputs:
            if net not in drivable:
                raise CheckError("a cell drives an input or a constant")
            if (net in scope.regs) != isinstance(cell, Register):
                raise CheckError(f"n{net} mixes up wire and reg")

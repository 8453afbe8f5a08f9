"""`Netlist` → `bnn.v`.

Net k is called `nk` in every module. Ports between modules are single bits: an event-driven simulator copies a
whole vector whenever one of its bits changes.
"""

from collections.abc import Callable, Iterable, Sequence

from bnn_sweep.ir.netlist import FIRST_INPUT, Carry4, Cell, DualLut, Lut, Net, Netlist, Register
from bnn_sweep.verilog.formula import formula
from bnn_sweep.verilog.syntax import concatenation, hexadecimal, lines_of, module, source_file, span, wrapped

# pyverilog's time is quadratic in the size of a module.
CELLS_PER_MODULE = 1000

Namer = Callable[[Net], str]


def circuit_text(netlist: Netlist, name: str = "bnn", generic: bool = False) -> str:
    """One file whose top module is `name(x, y)`, or `name(clk, x, y)` if the netlist has registers.

    Its other modules start with `name__`. With `generic`, it instantiates no vendor cell.
    """
    cells = netlist.cells
    blocks = [cells[at : at + CELLS_PER_MODULE] for at in range(0, len(cells), CELLS_PER_MODULE)]
    if len(blocks) <= 1:
        blocks = []

    def outside(net: Net) -> str:
        is_input = 0 <= net - FIRST_INPUT < netlist.input_width
        return f"x[{net - FIRST_INPUT}]" if is_input else _net(net)

    imports = [sorted(_read(block) - set(_driven(block))) for block in blocks]
    crossing = set(netlist.outputs).union(*imports)
    modules, body = [], [] if blocks else _body(cells, set(), outside, generic)
    for index, (block, inputs) in enumerate(zip(blocks, imports, strict=True)):
        outputs = [net for net in _driven(block) if net in crossing]
        block_name, clock = f"{name}__block{index}", ["clk"] if _registered(block) else []
        modules.append(module(block_name, _ports(block, inputs, outputs), _body(block, set(outputs), _net, generic)))
        connections = [*clock, *map(outside, [*inputs, *_by_kind(block, outputs)])]
        body += [*_declare("wire", outputs), f"{block_name} block{index}({wrapped(connections)});"]

    ports = [f"input {span(netlist.input_width)} x", f"output {span(len(netlist.outputs))} y"]
    body.append(f"assign y = {concatenation([outside(net) for net in netlist.outputs])};")
    top = module(name, ["input clk", *ports] if _registered(cells) else ports, body)
    summary = "the circuit, " + ("in plain gates." if generic else "in 7-series LUTs and carry chains.")
    return source_file(summary, [*modules, top])


def _net(net: Net) -> str:
    return f"1'b{net}" if net < FIRST_INPUT else f"n{net}"


def _read(cells: Iterable[Cell]) -> set[Net]:
    return {net for cell in cells for net in cell.inputs if net >= FIRST_INPUT}


def _driven(cells: Iterable[Cell]) -> list[Net]:
    return [net for cell in cells for net in cell.outputs]


def _registered(cells: Iterable[Cell]) -> set[Net]:
    return {cell.output for cell in cells if isinstance(cell, Register)}


def _by_kind(block: Sequence[Cell], nets: Iterable[Net]) -> list[Net]:
    """Wires, then registers."""
    return sorted(nets, key=_registered(block).__contains__)


def _ports(block: Sequence[Cell], inputs: list[Net], outputs: list[Net]) -> list[str]:
    registered = _registered(block)
    groups = {
        "input": (["clk"] if registered else []) + [_net(net) for net in inputs],
        "output": [_net(net) for net in outputs if net not in registered],
        "output reg": [_net(net) for net in outputs if net in registered],
    }
    return [",".join(f"\n    {kind} {line}" for kind, names in groups.items() for line in lines_of(names))]


def _declare(kind: str, nets: Iterable[Net]) -> list[str]:
    return [f"{kind} {line};" for line in lines_of([_net(net) for net in nets])]


def _body(cells: Sequence[Cell], ports: set[Net], name: Namer, generic: bool) -> list[str]:
    registers = [cell for cell in cells if isinstance(cell, Register)]
    logic = [cell for cell in cells if not isinstance(cell, Register)]
    lines = _declare("wire", (net for net in _driven(logic) if net not in ports))
    lines += _declare("reg", (net for net in _driven(registers) if net not in ports))
    for cell in logic:
        lines += _assignments(cell, name) if generic or not cell.inputs else [_instance(cell, name)]
    if registers:
        moves = [f"  {name(cell.output)} <= {name(cell.input)};" for cell in registers]
        lines += ["always @(posedge clk) begin", *moves, "end"]
    return lines


def _instance(cell: Lut | DualLut | Carry4, name: Namer) -> str:
    if isinstance(cell, Carry4):
        kind = "CARRY4"
        pins = {"CI": name(cell.carry_in if cell.chained else 0), "CYINIT": name(0 if cell.chained else cell.carry_in)}
        for pin, nets in (("S", cell.selects), ("DI", cell.data), ("O", cell.sums), ("CO", cell.carries)):
            pins[pin] = concatenation([name(net) for net in nets])
    else:
        is_dual = isinstance(cell, DualLut)
        kind = "LUT6_2" if is_dual else f"LUT{len(cell.inputs)}"
        kind += f" #(.INIT({hexadecimal(cell.table, 1 << len(cell.inputs))}))"
        pins = {f"I{pin}": name(net) for pin, net in enumerate(cell.inputs)}
        pins.update(zip(("O6", "O5") if is_dual else ("O",), map(name, cell.outputs), strict=True))
    return f"{kind} c{cell.outputs[0]}({', '.join(f'.{pin}({net})' for pin, net in pins.items())});"


def _assignments(cell: Lut | DualLut | Carry4, name: Namer) -> list[str]:
    if isinstance(cell, Lut):
        functions = [(cell.output, cell.table, cell.inputs)]
    elif isinstance(cell, DualLut):
        functions = [(cell.o6, cell.table, cell.inputs), (cell.o5, cell.table & 0xFFFFFFFF, cell.inputs[:5])]
    else:
        parity, choice = 0b0110, 0b11001010
        entering = (cell.carry_in, *cell.carries[:3])
        functions = []
        for at, (carry, select) in enumerate(zip(entering, cell.selects, strict=True)):
            functions.append((cell.sums[at], parity, (select, carry)))
            functions.append((cell.carries[at], choice, (cell.data[at], carry, select)))
    return [
        f"assign {name(output)} = {formula(table, len(inputs)).format(*map(name, inputs))};"
        for output, table, inputs in functions
    ]

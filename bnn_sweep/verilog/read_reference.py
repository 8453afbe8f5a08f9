"""`bnn_reference.v`, evaluated from its parse tree.

Statements run in the order of the text. A bit is driven once and read only afterwards, which rules out a second
driver, a missing one and a loop. There is no statement that could make a register.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from pyverilog.vparser import ast

from bnn_sweep.ir.arrays import Bits
from bnn_sweep.support.errors import CheckError
from bnn_sweep.verilog import parsing
from bnn_sweep.verilog.expressions import (
    Evaluator,
    Function,
    Planes,
    constant,
    count_ones,
    equal,
    selection,
    to_bits,
    to_planes,
)
from bnn_sweep.verilog.parsing import Declaration, expect, not_understood, sized_number, width_of
from bnn_sweep.verilog.reference import counting_function
from bnn_sweep.verilog.syntax import module as module_text


@dataclass(frozen=True)
class ReferenceModule:
    """A module with one input and one output. `parts` are the modules that it instantiates, in order."""

    source: Declaration
    result: Declaration
    items: tuple[ast.Node, ...]
    functions: Mapping[str, Function]
    parts: tuple["ReferenceModule", ...]

    def evaluate(self, bits: Bits) -> list[Bits]:
        """For rows × bits of the input: each part's output, and then the module's own."""
        return [to_bits(planes, len(bits)) for planes in self._run(to_planes(bits), (1 << len(bits)) - 1)]

    def _run(self, argument: Planes, every_row: int) -> list[Planes]:
        wires, results, parts = _Wires(), [], iter(self.parts)
        evaluate = Evaluator(every_row, wires.read, self.functions)
        wires.declare(self.source.name, self.source.width)
        wires.declare(self.result.name, self.result.width)
        wires.drive(ast.Identifier(self.source.name), argument)
        for item in self.items:
            match item:
                case ast.Decl(list=[ast.Localparam(width=ast.Width(), signed=False) as table]):
                    wires.declare(table.name, width_of(table.width))
                    wires.drive(ast.Identifier(table.name), constant(*sized_number(table.value.var), every_row))
                case ast.Decl() if not any(each.is_reg for each in parsing.declarations_of(item)):
                    for declaration in parsing.declarations_of(item):
                        wires.declare(declaration.name, declaration.width)
                case ast.Assign(ldelay=None, rdelay=None):
                    wires.drive(item.left.var, evaluate(item.right.var))
                case ast.InstanceList(parameterlist=()):
                    part = next(parts)
                    pins = parsing.named_connections(parsing.only_instance(item), {part.source.name, part.result.name})
                    results.append(part._run(evaluate(pins[part.source.name]), every_row)[-1])
                    wires.drive(pins[part.result.name], results[-1])
                case _:
                    raise not_understood(item)
        return [*results, wires.read(ast.Identifier(self.result.name))]


class _Wires:
    def __init__(self) -> None:
        self.planes: dict[str, list[int | None]] = {}

    def declare(self, name: str, width: int | None) -> None:
        expect(name not in self.planes and width, f"{name} is not declared once, as a vector")
        self.planes[name] = [None] * (width or 0)

    def read(self, node: ast.Node) -> Planes:
        name, bits = self._locate(node)
        planes = [plane for plane in self.planes[name][bits] if plane is not None]
        expect(len(planes) == bits.stop - bits.start, f"{name} is read before it has a driver")
        return planes

    def drive(self, node: ast.Node, value: Planes) -> None:
        name, bits = self._locate(node)
        expect(len(value) == bits.stop - bits.start, f"{name} is driven by a value of another width")
        expect(all(plane is None for plane in self.planes[name][bits]), f"{name} has two drivers")
        self.planes[name][bits] = value

    def _locate(self, node: ast.Node) -> tuple[str, slice]:
        name, bits = selection(node)
        width = len(self.planes.get(name, ()))
        bits = bits or range(width)
        expect(0 < bits.stop <= width, f"line {node.lineno} uses a bit of {name} that is not declared")
        return name, slice(bits.start, bits.stop)


def read_reference(text: str, name: str = "bnn") -> ReferenceModule:
    """The top module. Its statements are checked as they are evaluated."""
    unused: dict[str, ReferenceModule] = {}
    for module in parsing.parse_modules(text):
        ports = parsing.ports_of(module)
        kinds = [(port.direction, port.is_reg) for port in ports]
        expect(kinds == [("input", False), ("output", False)], f"module {module.name} has other ports than two wires")
        functions = [item for item in module.items if isinstance(item, ast.Function)]
        expect(len({each.name for each in functions}) == len(functions), "a function is defined twice")
        items = tuple(item for item in module.items if not isinstance(item, ast.Function))
        try:
            parts = tuple(unused.pop(item.module) for item in items if isinstance(item, ast.InstanceList))
        except KeyError as error:
            raise CheckError(f"module {error.args[0]} is unknown or used twice") from None
        meanings = {each.name: _function(each) for each in functions}
        unused[module.name] = ReferenceModule(ports[0], ports[1], items, meanings, parts)
    expect(list(unused) == [f"{name}_reference"], f"{name}_reference is not its only top module")
    return unused[f"{name}_reference"]


def _function(function: ast.Function) -> Function:
    """A function is either a table of cases or, node for node, the loop that counts ones."""
    match function.statement:
        case [ast.Decl(list=[ast.Input(width=ast.Width(), signed=False, dimensions=None) as argument]), *body]:
            width = width_of(argument.width)
        case _:
            raise not_understood(function)
    if len(body) == 1 and type(body[0]) is ast.CaseStatement and selection(body[0].comp) == (argument.name, None):
        meaning: Function = partial(_look_up, _cases(function, body[0], width))
    else:
        (counter,) = parsing.parse_modules(module_text("counter", [], counting_function(width)))
        if parsing.shape(function) != parsing.shape(counter.items[0]):
            raise not_understood(function)

        def meaning(planes: Planes, every_row: int) -> Planes:
            return count_ones(planes)

    def call(planes: Planes, every_row: int) -> Planes:
        expect(len(planes) == width, f"{function.name} is given a value of another width")
        return meaning(planes, every_row)

    return call


def _cases(function: ast.Function, statement: ast.CaseStatement, width: int) -> list[tuple[int, int]]:
    """The results, with their widths, for the labels 0, 1, … and then for the default."""
    results = []
    for position, case in enumerate(statement.caselist):
        is_last = position == len(statement.caselist) - 1
        labels = [sized_number(label) for label in case.cond or ()]
        match case.statement:
            case ast.BlockingSubstitution(ldelay=None, rdelay=None, left=left, right=right) if (
                selection(left.var) == (function.name, None)
                and labels == ([] if is_last else [(position, width)])
                and sized_number(right.var)[1] == width_of(function.retwidth)
            ):
                results.append(sized_number(right.var))
            case _:
                raise not_understood(case)
    return results


def _look_up(results: list[tuple[int, int]], planes: Planes, every_row: int) -> Planes:
    value = constant(*results[-1], every_row)
    for label, result in enumerate(results[:-1]):
        rows = equal(planes, constant(label, len(planes), every_row), every_row)
        value = [plane & ~rows | chosen for plane, chosen in zip(value, constant(*result, rows), strict=True)]
    return value

"""pyverilog, held to the subset of Verilog that we write. Whatever lies outside it fails the check."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from tempfile import TemporaryDirectory
from typing import Any, Literal

from pyverilog.vparser import ast
from pyverilog.vparser.parser import ParseError, VerilogParser

from bnn_sweep.support.errors import CheckError
from bnn_sweep.verilog.syntax import LINT_WAIVERS

# pyverilog drops directives and comments, but other tools obey `ifdef and "translate_off".
OUR_COMMENTS = re.compile(
    rf"\A// Written by bnn-sweep: [\w ,.-]*$|^// verilator lint_o(?:n|ff) (?:{'|'.join(LINT_WAIVERS)})$", re.MULTILINE
)
SIZED_NUMBER = re.compile(r"(\d+)'(?:b([01]+)|d(\d+)|h([0-9A-Fa-f]+))")


@dataclass(frozen=True, slots=True)
class Declaration:
    name: str
    direction: Literal["input", "output"] | None
    is_reg: bool
    width: int | None  # None for a scalar, which cannot be indexed


def expect(condition: object, fault: str) -> None:
    if not condition:
        raise CheckError(fault)


def not_understood(node: ast.Node) -> CheckError:
    return CheckError(f"line {node.lineno} holds a {type(node).__name__} that the read-back does not understand")


@cache
def _parser() -> VerilogParser:
    with TemporaryDirectory() as tables:
        return VerilogParser(outputdir=tables, debug=False)


def parse_modules(text: str) -> Iterator[ast.ModuleDef]:
    """Parse one module at a time, so that memory holds one tree and not the whole file's."""
    text = OUR_COMMENTS.sub("", text)
    expect("`" not in text and "/" not in text, "it holds a directive or a comment that tools may obey")
    line, names = 1, set()
    for piece in re.split(r"(?<=\nendmodule\n)", text):
        if not piece.strip():
            continue
        _parser().lexer.lexer.lineno = line
        try:
            definitions = _parser().parse(piece).description.definitions
        except ParseError as error:
            raise CheckError(f"it does not parse ({str(error).strip()})") from None
        for module in definitions:
            if not isinstance(module, ast.ModuleDef) or module.paramlist.params:
                raise not_understood(module)
            expect(module.name not in names, f"module {module.name} is defined twice")
            names.add(module.name)
            yield module
        line += piece.count("\n")


def ports_of(module: ast.ModuleDef) -> list[Declaration]:
    ports = []
    for port in module.portlist.ports:
        match port:
            case ast.Ioport(first=ast.Input(), second=None):
                ports.append(_declaration(port.first, "input", False))
            case ast.Ioport(first=ast.Output(), second=None | ast.Reg()):
                ports.append(_declaration(port.first, "output", port.second is not None))
            case _:
                raise not_understood(module.portlist)
    return ports


def declarations_of(item: ast.Decl) -> list[Declaration]:
    if not item.list or not all(isinstance(each, ast.Wire | ast.Reg) for each in item.list):
        raise not_understood(item)
    return [_declaration(each, None, isinstance(each, ast.Reg)) for each in item.list]


def _declaration(variable: ast.Variable, direction: Literal["input", "output"] | None, is_reg: bool) -> Declaration:
    if variable.signed or variable.dimensions:
        raise not_understood(variable)
    return Declaration(variable.name, direction, is_reg, None if variable.width is None else width_of(variable.width))


def width_of(span: ast.Width) -> int:
    if index_of(span.lsb) != 0:
        raise not_understood(span)
    return index_of(span.msb) + 1


def index_of(node: ast.Node) -> int:
    """A plain decimal number. This also refuses `a[4+:2]`, which pyverilog misreads."""
    if not isinstance(node, ast.IntConst) or not node.value.isdigit():
        raise not_understood(node)
    return int(node.value)


def sized_number(node: ast.Node) -> tuple[int, int]:
    """The value and the width of an unsigned literal that fits its width and has no x or z."""
    if not isinstance(node, ast.IntConst) or not (parts := SIZED_NUMBER.fullmatch(node.value)):
        raise not_understood(node)
    width, binary, decimal, hexadecimal = parts.groups()
    value = int(binary, 2) if binary else int(decimal) if decimal else int(hexadecimal, 16)
    if not int(width) or value >> int(width):
        raise not_understood(node)
    return value, int(width)


def only_instance(item: ast.InstanceList) -> ast.Instance:
    if len(item.instances) != 1 or item.instances[0].array is not None or not item.instances[0].name:
        raise not_understood(item)
    return item.instances[0]


def named_connections(instance: ast.Instance, pins: set[str]) -> dict[str, ast.Node]:
    connections = {port.portname: port.argname for port in instance.portlist if port.argname is not None}
    if connections.keys() != pins or len(instance.portlist) != len(pins):
        raise CheckError(f"{instance.name} does not connect each pin of a {instance.module} once")
    return connections


def shape(node: Any) -> Any:
    """A tree as nested tuples. pyverilog's own `==` overlooks children that only one side has."""
    if isinstance(node, ast.Node):
        fields = {key: value for key, value in vars(node).items() if not key.endswith("lineno")}
        return type(node).__name__, *((key, shape(value)) for key, value in fields.items())
    return tuple(map(shape, node)) if isinstance(node, tuple | list) else node

"""Small pieces of Verilog text that both writers use."""

from collections.abc import Iterable, Sequence

ITEMS_PER_LINE = 12

# The only comments of this kind that the read-back accepts. Several modules share a file on purpose, a network
# may ignore inputs, and a carry chain has more outputs than are read.
LINT_WAIVERS = ("DECLFILENAME", "UNUSED")


def source_file(summary: str, modules: Iterable[str]) -> str:
    """The modules under one comment. No text of the user's ever enters a Verilog file."""
    before = "".join(f"// verilator lint_off {waiver}\n" for waiver in LINT_WAIVERS)
    after = "".join(f"// verilator lint_on {waiver}\n" for waiver in LINT_WAIVERS)
    return f"// Written by bnn-sweep: {summary}\n{before}\n" + "\n".join(modules) + f"\n{after}"


def module(name: str, ports: Sequence[str], body: Iterable[str]) -> str:
    lines = "".join(f"  {line}\n" for line in body)
    return f"module {name}({', '.join(ports)});\n{lines}endmodule\n"


def lines_of(items: Sequence[str]) -> list[str]:
    """Comma-separated items, cut into lines."""
    return [", ".join(items[at : at + ITEMS_PER_LINE]) for at in range(0, len(items), ITEMS_PER_LINE)]


def wrapped(items: Sequence[str]) -> str:
    return ",\n    ".join(lines_of(items))


def concatenation(lowest_first: Sequence[str]) -> str:
    return lowest_first[0] if len(lowest_first) == 1 else "{" + wrapped(lowest_first[::-1]) + "}"


def hexadecimal(value: int, width: int) -> str:
    return f"{width}'h{value:0{(width + 3) // 4}X}"


def span(width: int) -> str:
    return f"[{width - 1}:0]"

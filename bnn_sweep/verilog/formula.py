"""A truth table as a Verilog expression, for chips whose LUTs are not ours."""

from functools import lru_cache


@lru_cache(maxsize=4096)
def formula(table: int, pins: int) -> str:
    """A format string in which `{i}` is pin i.

    Pins that join the rest by one gate come out first, so that parities and products keep their plain shape.
    """
    text = _decompose(tuple(table >> row & 1 for row in range(1 << pins)), tuple(range(pins)))
    return text[1:-1] if text.startswith("(") else text


def _decompose(column: tuple[int, ...], pins: tuple[int, ...]) -> str:
    if len(set(column)) == 1:
        return f"1'b{column[0]}"
    for position, pin in enumerate(pins):
        low, high = (
            tuple(value for row, value in enumerate(column) if row >> position & 1 == level) for level in (0, 1)
        )
        name, others = f"{{{pin}}}", pins[:position] + pins[position + 1 :]
        if low == high:
            return _decompose(low, others)
        if not any(low) and all(high):
            return name
        if all(low) and not any(high):
            return f"~{name}"
        for applies, gate, rest in (
            (not any(low), f"{name} &", high),
            (not any(high), f"~{name} &", low),
            (all(high), f"{name} |", low),
            (all(low), f"~{name} |", high),
            (all(a != b for a, b in zip(low, high, strict=True)), f"{name} ^", low),
        ):
            if applies:
                return f"({gate} {_decompose(rest, others)})"
    return f"({name} ? {_decompose(high, others)} : {_decompose(low, others)})"

"""Keeping users' text as text in CSV files."""

import re

_FORMULA = re.compile(r"[=@\t\r].|[+-](?![\d.]+([eE][+-]?\d+)?$).", re.DOTALL)


def as_cell(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value

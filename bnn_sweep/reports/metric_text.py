"""How metrics are headed, ordered and written in tables. A hardware figure always carries its tool's name."""

import re
from collections.abc import Iterable
from typing import Any

from bnn_sweep.tracking.run import Run

HARDWARE_METRIC = re.compile(
    r"(paper|compiled|yosys|nextpnr|vivado)_(?:(\w+)_)?(luts|delay_ns|(?<!dynamic_)(?<!static_)power_w)"
)
TOOLS = {
    "paper": "Paper,\nVivado",
    "compiled": "Our\nmodel",
    "yosys": "Yosys",
    "nextpnr": "nextpnr\nECP5",
    "vivado": "Vivado",
}
UNITS = {"luts": ("LUTs", ",.0f"), "delay_ns": ("ns", ".2f"), "power_w": ("W", ".3f")}
FRACTIONS = {
    "accuracy": "accuracy",
    "selection_score": "selection\nscore",
    "val_accuracy": "validation\naccuracy",
    "test_accuracy": "test\naccuracy",
    "imported_accuracy": "imported\naccuracy",
    "test_balanced_accuracy": "balanced\ntest accuracy",
    "test_majority_baseline": "majority\nbaseline",
    "test_novel_accuracy": "on unseen\ntest rows",
}


def hardware_figures(run: Run) -> dict[str, float]:
    return {key: value for key, value in run.metrics.items() if HARDWARE_METRIC.fullmatch(key)}


def in_column_order(keys: Iterable[str]) -> list[str]:
    """The hardware figures among these keys, tool by tool."""
    matches = filter(None, map(HARDWARE_METRIC.fullmatch, keys))
    order = {match[0]: (list(TOOLS).index(match[1]), match[2] or "", list(UNITS).index(match[3])) for match in matches}
    return sorted(order, key=order.__getitem__)


def heading(key: str) -> str:
    if match := HARDWARE_METRIC.fullmatch(key):
        return "\n".join(filter(None, [TOOLS[match[1]], match[2], UNITS[match[3]][0]]))
    return FRACTIONS.get(key, key)


def cell_text(key: str, value: Any) -> str:
    if isinstance(value, str):
        return value
    match = HARDWARE_METRIC.fullmatch(key)
    return format(value, UNITS[match[3]][1] if match else ".2%" if key in FRACTIONS else "")

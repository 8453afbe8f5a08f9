"""Parsers for Vivado's utilisation, timing and power reports."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bnn_sweep.support.errors import UserError

NUMBER = r"-?\d+(?:\.\d+)?"
Figures = dict[str, float | None]


@dataclass(frozen=True)
class Report:
    """`figures` are named as the fields of `SynthesisResult`."""

    path: Path
    version: str
    design: str | None
    device: str | None
    figures: Figures
    caveats: tuple[str, ...]


class _Incomplete(Exception):
    """The text lacks something that every whole report of its kind has."""


def read_report(path: Path, kind: str) -> Report:
    """`kind` is "utilization", "timing" or "power". A report of another kind, or cut off, is refused."""
    try:
        text = path.read_text(encoding="utf-8", errors="replace")
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}. Copy it again.") from None
    title, parse = KINDS[kind]
    version = re.search(r"^\| Tool Version\s*: Vivado v\.?(\S+)", text, re.MULTILINE)
    if version is None or not re.search(f"^{title}", text, re.MULTILINE):
        raise UserError(f"{path} is not a Vivado {kind} report. Put the output of report_{kind} there.")
    try:
        figures = parse(text)
    except _Incomplete as lack:
        raise UserError(f"{path} is cut off or damaged: it lacks {lack}. Copy it again.") from None
    return Report(path, version[1], _header(text, "Design"), _header(text, "Device"), figures, _caveats(text))


def _utilization(text: str) -> Figures:
    luts, registers = _row(text, "Slice LUTs", "CLB LUTs"), _row(text, "Slice Registers", "CLB Registers")
    _require_last_section(text)
    return {"luts": int(luts), "registers": int(registers)}


def _power(text: str) -> Figures:
    figures: Figures = {
        "power_w": _row(text, "Total On-Chip Power (W)"),
        "dynamic_power_w": _row(text, "Dynamic (W)"),
        "static_power_w": _row(text, "Device Static (W)"),
    }
    _require_last_section(text)
    return figures


def _timing(text: str) -> Figures:
    """Paths are listed by slack, not by delay, so all are read. Hold paths do not count."""
    delays: list[float] = []
    slacks: list[float] = []
    for path in re.split(r"^(?=Slack\b)", text, flags=re.MULTILINE)[1:]:
        path_type = _find(r"^\s+Path Type:\s+(.*)", path, "the end of a path")
        delay = _find(rf"^\s+Data Path Delay:\s+({NUMBER})ns", path, "the end of a path")
        if "Max at" in path_type:
            delays.append(float(delay))
            slacks += map(float, re.findall(rf"\ASlack.*?:\s+({NUMBER})ns", path))
    if re.search("^Timing Summary Report", text, re.MULTILINE):
        worst = _find(r"^\s+WNS\(ns\).*\n.*\n\s+(\S+) ", text, "the timing summary")
        slacks = [float(worst)] if re.fullmatch(NUMBER, worst) else []  # or NA, or inf
        _require_every_setup_path(text, expected=worst != "NA")
    elif not re.search(r"^No timing paths found", text, re.MULTILINE):
        _find(r"(^ +slack +\S+ *|^ +-{20,} +-{10,})\n\n\n+\Z", text, "the end of a path")
    return {"delay_ns": max(delays, default=None), "slack_ns": min(slacks, default=None)}


def _require_every_setup_path(text: str, expected: bool) -> None:
    """Each clock's setup paths come first, and end at its hold paths, its pulse checks or two blank lines."""
    if "-no_detailed_paths" in (_header(text, "Command") or ""):
        return
    _find(r"^\| (Timing Details)", text, "the timing details")
    _, heading, last_list = text.rpartition("\nMax Delay Paths")
    if heading or (expected and "\nPulse Width Checks" not in text):
        _find(r"^(Min Delay Paths|Pulse Width Checks|\n\n\Z)", last_list if heading else "", "its last paths")


def _require_last_section(text: str) -> None:
    """The table of contents names each section, so a whole report has the last one's title twice."""
    if contents := re.search(r"^Table of Contents\n-+\n(?:(\d+\. .*)\n|\d.*\n)+", text, re.MULTILINE):
        _find(f"^({re.escape(contents[1] or '')})$", text[contents.end() :], f'the section "{contents[1]}"')


def _row(text: str, *labels: str) -> float:
    """The first number in the first table row with one of these labels."""
    label = "|".join(map(re.escape, labels))
    return float(_find(rf"^\| (?:{label})\*?\s*\|\s*<?({NUMBER})[^|\n]*\|", text, f'the row "{labels[0]}"'))


def _find(pattern: str, text: str, what: str) -> str:
    if found := re.search(pattern, text, re.MULTILINE):
        return found[1]
    raise _Incomplete(what)


def _header(text: str, field: str) -> str | None:
    found = re.search(rf"^\| {field} *: (.*\S)", text, re.MULTILINE)
    return found[1] if found else None


def _caveats(text: str) -> tuple[str, ...]:
    state = (_header(text, "Design State") or "routed").lower()
    caveats = {
        "some figures are from before routing": "route" not in state,
        "the junction temperature is exceeded": "Junction temp exceeded" in text,
        "power was estimated without a clock, so it means little": re.search(
            r"^\| Clock +\| Domain .*\n\+[-+]+\n\n", text, re.MULTILINE
        ),
    }
    return tuple(caveat for caveat, applies in caveats.items() if applies)


KINDS: dict[str, tuple[str, Callable[[str], Figures]]] = {
    "utilization": ("Utilization Design Information", _utilization),
    "timing": ("Timing (Summary )?Report", _timing),
    "power": ("Power Report", _power),
}

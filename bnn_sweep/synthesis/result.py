"""`SynthesisResult`: what a tool measured."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from bnn_sweep.synthesis.spec import Style, ToolName

FIGURES = (
    "luts",
    "registers",
    "delay_ns",
    "slack_ns",
    "power_w",
    "dynamic_power_w",
    "static_power_w",
    "clock_mhz",
)


@dataclass(frozen=True, kw_only=True)
class SynthesisResult:
    """A figure is None where it is unknown. `source` says in a sentence what the figures are."""

    tool: ToolName
    version: str | None
    style: Style = "optimised"
    variant: str = ""
    part: str | None = None
    run_id: str | None = None
    luts: int | None = None
    registers: int | None = None
    delay_ns: float | None = None
    slack_ns: float | None = None
    power_w: float | None = None
    dynamic_power_w: float | None = None
    static_power_w: float | None = None
    clock_mhz: float | None = None  # slack and power hold only at this clock
    reports: tuple[Path, ...] = ()
    source: str

    @property
    def prefix(self) -> str:
        """What every metric's name starts with."""
        words = self.tool, "reference" if self.style == "reference" else "", self.variant
        return "_".join(filter(None, words))

    def metrics(self) -> dict[str, float]:
        figures = {name: getattr(self, name) for name in FIGURES}
        return {f"{self.prefix}_{name}": float(value) for name, value in figures.items() if value is not None}

    def to_json(self) -> dict[str, Any]:
        """The content of `report.json`, for `json.dumps`. Reports are named relative to the job's folder."""
        return asdict(self) | {"reports": [path.name for path in self.reports]}

"""The options of an export."""

import re
from dataclasses import dataclass
from math import inf
from typing import Literal, get_args

from bnn_sweep.compiler.options import CompileOptions, Goal, Target
from bnn_sweep.support.errors import UserError, require
from bnn_sweep.verilog.module_name import require_module_name

MAX_STAGES = 100

Interface = Literal["plain", "axis"]


@dataclass(frozen=True)
class PipelineOptions:
    """With neither set, or with no stages, the circuit is combinational."""

    clock_mhz: float | None = None
    stages: int | None = None

    def __post_init__(self) -> None:
        clock, stages = self.clock_mhz, self.stages
        require(clock is None or 0 < clock < inf, f"pipeline.clock_mhz must be above 0, not {clock}.")
        require(
            stages is None or 0 <= stages <= MAX_STAGES, f"pipeline.stages must be 0 to {MAX_STAGES}, not {stages}."
        )
        require(
            None in (clock, stages), "pipeline.clock_mhz decides the stages, so give it or pipeline.stages, not both."
        )


@dataclass(frozen=True)
class ExportOptions:
    target: Target = CompileOptions.target
    optimize: Goal = CompileOptions.optimize
    name: str = "bnn"
    interface: Interface = "plain"
    pipeline: PipelineOptions = PipelineOptions()
    budget_luts: int | None = None
    budget_delay_ns: float | None = None

    def __post_init__(self) -> None:
        require_module_name(self.name)
        require(self.interface in get_args(Interface), f'interface must be plain or axis, not "{self.interface}".')
        CompileOptions(self.target, self.optimize)
        for key, limit in (("luts", self.budget_luts), ("delay_ns", self.budget_delay_ns)):
            require(limit is None or limit > 0, f"budget.{key} must be above 0, not {limit}.")
            require(
                limit is None or self.target != "generic",
                f"budget.{key} cannot be promised for target=generic, which another tool maps. "
                "Export for the 7-series with the budget, then give that run's ID here without it.",
            )

    @property
    def has_budget(self) -> bool:
        return self.budget_luts is not None or self.budget_delay_ns is not None

    def excess(self, luts: float, delay_ns: float) -> str | None:
        """How a circuit is past the budget, and what would help. None if it fits."""
        if luts > (self.budget_luts or inf):
            return (
                f"The circuit needs {luts:.0f} LUTs, more than budget.luts={self.budget_luts}. "
                "Raise the budget, or train a network for it with sweep=frontier."
            )
        if delay_ns > (self.budget_delay_ns or inf):
            return (
                f"The circuit takes {delay_ns:.2f} ns, more than budget.delay_ns={self.budget_delay_ns}. "
                "Raise the budget, or try optimize=delay or pipeline.clock_mhz=N."
            )
        return None

    def require_fit(self, luts: float, delay_ns: float) -> None:
        if excess := self.excess(luts, delay_ns):
            raise UserError(excess)

    @property
    def variant(self) -> str:
        """How the circuit differs from the default one, as part of a metric's name, such as `generic_200mhz`."""
        clock, stages = self.pipeline.clock_mhz, self.pipeline.stages
        words = (
            self.target != ExportOptions.target and self.target,
            self.optimize != ExportOptions.optimize and self.optimize,
            clock and re.sub(r"\W", "_", f"{clock:g}mhz"),
            stages and f"{stages}stages",
        )
        return "_".join(word for word in words if isinstance(word, str))

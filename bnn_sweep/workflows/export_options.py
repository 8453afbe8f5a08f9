"""The options of an export."""

import re
from dataclasses import dataclass
from math import inf
from typing import Literal, get_args

from bnn_sweep.compiler.options import CompileOptions, Goal, Target
from bnn_sweep.support.errors import require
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

"""The `synth.*` keys."""

from dataclasses import dataclass
from typing import Literal

from bnn_sweep.support.errors import require
from bnn_sweep.synthesis.parts import ECP5_PART, XILINX_PART, is_7_series

ToolName = Literal["yosys", "vivado", "nextpnr"]
Style = Literal["optimised", "reference"]

ZEDBOARD = "xc7z020clg484-1"
DEFAULT_PARTS = {"yosys": ZEDBOARD, "vivado": ZEDBOARD, "nextpnr": "LFE5U-85F-6"}
LONGEST_TIME_LIMIT_S = 14 * 24 * 3600


@dataclass(frozen=True)
class SynthSpec:
    tool: ToolName = "yosys"
    part: str | None = None  # None is the tool's default part
    clock_mhz: float = 50.0  # what placing and routing aim at, and what power is given at
    jobs: int = 1  # how many run at a time
    time_limit_s: float = 4 * 3600.0  # for each job

    def __post_init__(self) -> None:
        require(self.tool in DEFAULT_PARTS, f'synth.tool is "{self.tool}". Choose from yosys, vivado, nextpnr.')
        require(1 <= self.clock_mhz <= 1000, f"synth.clock_mhz is {self.clock_mhz:g}. Give 1 to 1000.")
        require(self.jobs >= 1, f"synth.jobs is {self.jobs}. Give 1 or more.")
        require(
            0 < self.time_limit_s <= LONGEST_TIME_LIMIT_S,
            f"synth.time_limit_s is {self.time_limit_s:g}. Give more than 0 and at most "
            f"{LONGEST_TIME_LIMIT_S} (14 days).",
        )
        if self.tool == "nextpnr":
            require(
                ECP5_PART.fullmatch(self.chip),
                f'synth.part "{self.chip}" is not an ECP5. Give LFE5U-12F, -25F, -45F or -85F, '
                "with -6, -7 or -8 after it for the speed grade.",
            )
            return
        require(
            XILINX_PART.fullmatch(self.chip),
            f'synth.part "{self.chip}" is not the name of an AMD part. Give one such as {ZEDBOARD}.',
        )
        require(
            self.tool == "vivado" or is_7_series(self.chip),
            f'synth.part "{self.chip}" is not a 7-series part, and synth=yosys measures no other. Use synth=vivado.',
        )

    @property
    def chip(self) -> str:
        """`part`, or the tool's default."""
        return DEFAULT_PARTS[self.tool] if self.part is None else self.part

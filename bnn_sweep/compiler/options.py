"""What a user can ask of the compiler."""

from dataclasses import dataclass
from typing import Literal, get_args

from bnn_sweep.support.errors import UserError, nearest

Target = Literal["xilinx7", "generic"]
Goal = Literal["area", "delay"]


@dataclass(frozen=True)
class CompileOptions:
    """`generic` uses no vendor cell. Either goal weighs LUTs against delay; they differ in the rate."""

    target: Target = "xilinx7"
    optimize: Goal = "area"

    def __post_init__(self) -> None:
        for key, known in (("target", get_args(Target)), ("optimize", get_args(Goal))):
            if (value := getattr(self, key)) not in known:
                raise UserError(f"{key}={value} is not known. {nearest(str(value), known)}")

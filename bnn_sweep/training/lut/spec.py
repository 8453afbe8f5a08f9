"""The `lut.*` and `budget.*` keys."""

from dataclasses import dataclass
from typing import Literal, get_args

from bnn_sweep.support.errors import nearest, require

MAX_LUTS = 1_000_000
MAX_VOTERS = 255
MAX_DEPTH = 12
MAX_EFFORT = 100
MAX_ROWS = 10_000_000

TeacherKind = Literal["both", "trees", "network"]


@dataclass(frozen=True)
class LutSpec:
    """How a network of truth tables is trained. None derives the value from the problem and the budget."""

    voters: int | None = None  # tables that vote: for each class, or in all when there are two classes
    depth: int | None = None  # most tables on a path from a port to a vote
    effort: float = 1.0  # scales the length of the search
    rows: int | None = None  # perturbed rows that the teacher labels
    noise: float | None = None  # scales the perturbation of those rows
    teacher: TeacherKind = "both"

    def __post_init__(self) -> None:
        _require_between("lut.voters", self.voters, 1, MAX_VOTERS)
        _require_between("lut.depth", self.depth, 1, MAX_DEPTH)
        _require_between("lut.effort", self.effort, 0.001, MAX_EFFORT)
        _require_between("lut.rows", self.rows, 1_000, MAX_ROWS)
        _require_between("lut.noise", self.noise, 0, 3)
        kinds = get_args(TeacherKind)
        require(self.teacher in kinds, f'lut.teacher cannot be "{self.teacher}". {nearest(str(self.teacher), kinds)}')


@dataclass(frozen=True)
class Budget:
    """What the compiled circuit may take. None sets no limit."""

    luts: int | None = None
    delay_ns: float | None = None

    def __post_init__(self) -> None:
        _require_between("budget.luts", self.luts, 1, MAX_LUTS)
        require(
            self.delay_ns is None or 0 < self.delay_ns < float("inf"),
            f"budget.delay_ns is {self.delay_ns}. Give a time above 0, in nanoseconds.",
        )


def _require_between(key: str, value: float | None, low: float, high: float) -> None:
    require(value is None or low <= value <= high, f"{key} is {value}. Give a value from {low:,} to {high:,}.")

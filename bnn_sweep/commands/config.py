"""Every key that a command takes, as typed values."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal, get_type_hints

from pydantic import ConfigDict, TypeAdapter, ValidationError, with_config

from bnn_sweep.compiler.options import Goal, Target
from bnn_sweep.data.spec import DataSpec
from bnn_sweep.support.errors import UserError, require
from bnn_sweep.synthesis.spec import SynthSpec
from bnn_sweep.training.lut.spec import Budget, LutSpec
from bnn_sweep.training.method import Backend, Method
from bnn_sweep.training.spec import ModelSpec, Recipe
from bnn_sweep.workflows.export_options import ExportOptions, Interface, PipelineOptions
from bnn_sweep.workflows.launcher import Launcher


@dataclass(frozen=True)
class SweepSpec:
    name: str = "manual"
    cases: tuple[tuple[str, ...], ...] = ()  # sets of overrides, each of which is swept in turn
    over: tuple[str, ...] = ()  # overrides with several values, which are crossed
    draw_figures: bool = False


@with_config(ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False))
@dataclass(frozen=True)
class Config:
    app: str | None = None
    data: DataSpec = field(default_factory=DataSpec)

    backend: Backend | None = None
    seed: int = 0
    model: ModelSpec = field(default_factory=ModelSpec)
    recipe: Recipe = field(default_factory=Recipe)
    lut: LutSpec = field(default_factory=LutSpec)
    budget: Budget = field(default_factory=Budget)
    sweep: SweepSpec = field(default_factory=SweepSpec)
    launcher: Launcher = field(default_factory=Launcher)
    rerun: bool = False

    run: tuple[str, ...] = ()
    network: Path | None = None
    input_levels: tuple[float, ...] = ()
    false_positive_rate: float | None = None
    out: Path | None = None
    limit: int = 50

    format: Literal["verilog", "qonnx"] = "verilog"
    target: Target = ExportOptions.target
    optimize: Goal = ExportOptions.optimize
    name: str = ExportOptions.name
    interface: Interface = ExportOptions.interface
    pipeline: PipelineOptions = field(default_factory=PipelineOptions)

    synth: SynthSpec = field(default_factory=SynthSpec)
    style: Literal["optimised", "reference"] = "optimised"
    job: Path | None = None

    def __post_init__(self) -> None:
        require(
            self.app is None or re.fullmatch(r"\w[\w.-]*", self.app),
            f'The app\'s name, "{self.app}", may hold only letters, digits, "_", "." and "-".',
        )
        rate = self.false_positive_rate
        require(rate is None or 0 <= rate < 1, f"false_positive_rate is a fraction from 0 up to 1, not {rate}.")
        require(self.limit >= 1, f"limit must be at least 1, not {self.limit}.")

    @property
    def method(self) -> Method:
        """A search or a budget needs truth-table networks, so either makes them the default."""
        searches = self.sweep.name == "frontier" or self.budget != Budget()
        backend = self.backend or ("lut" if searches else "lightning")
        require(
            backend == "lut" or not searches,
            f"sweep=frontier and budget.* train with backend=lut, not {backend}. "
            "To pick among dense runs, give the budget to export.",
        )
        return Method(backend, self.seed, self.model, self.recipe, self.lut, self.budget)

    @property
    def export_options(self) -> ExportOptions:
        return ExportOptions(
            target=self.target,
            optimize=self.optimize,
            name=self.name,
            interface=self.interface,
            pipeline=self.pipeline,
            budget_luts=self.budget.luts,
            budget_delay_ns=self.budget.delay_ns,
        )


@cache
def key_types() -> dict[str, Any]:
    """Each dotted key and its type."""

    def walk(owner: Any, prefix: str) -> Iterator[tuple[str, Any]]:
        for name, kind in get_type_hints(owner).items():
            yield from walk(kind, f"{prefix}{name}.") if is_dataclass(kind) else [(prefix + name, kind)]

    return dict(walk(Config, ""))


def typed_config(values: Mapping[str, Any]) -> Config:
    """Turn dotted keys and their values into a `Config`."""
    nested: dict[str, Any] = {}
    for key, value in values.items():
        group, _, name = key.rpartition(".")
        (nested.setdefault(group, {}) if group else nested)[name] = value
    try:
        return _adapter().validate_python(nested)
    except ValidationError as error:
        first = error.errors()[0]
        key = next(key for key in values if (".".join(map(str, first["loc"])) + ".").startswith(key + "."))
        raise UserError(f"{key} cannot be {first['input']!r}: {first['msg'].replace('Input', 'it', 1)}.") from None


@cache
def _adapter() -> TypeAdapter[Config]:
    return TypeAdapter(Config)

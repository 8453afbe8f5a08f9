"""One way to train: a backend and the options that it reads."""

from dataclasses import asdict, dataclass, field
from importlib import import_module
from typing import Any, Literal

from bnn_sweep.data.dataset import Problem
from bnn_sweep.support.digests import source_digest
from bnn_sweep.support.errors import require
from bnn_sweep.support.progress import Advance
from bnn_sweep.training.lut.spec import Budget, LutSpec
from bnn_sweep.training.result import Trained
from bnn_sweep.training.spec import ModelSpec, Recipe

Backend = Literal["lightning", "larq", "lut"]
MAX_SEED = 2**31 - 1


@dataclass(frozen=True)
class Method:
    backend: Backend = "lightning"
    seed: int = 0
    model: ModelSpec = field(default_factory=ModelSpec)
    recipe: Recipe = field(default_factory=Recipe)
    lut: LutSpec = field(default_factory=LutSpec)
    budget: Budget = field(default_factory=Budget)

    def __post_init__(self) -> None:
        require(0 <= self.seed <= MAX_SEED, f"seed must be from 0 to {MAX_SEED}, not {self.seed}.")

    @property
    def options(self) -> dict[str, Any]:
        """The two groups of options that this backend reads, in the order in which it takes them."""
        return {
            name: getattr(self, name) for name in (("lut", "budget") if self.backend == "lut" else ("model", "recipe"))
        }

    @property
    def settings(self) -> dict[str, Any]:
        return {"backend": self.backend, "seed": self.seed} | {
            name: asdict(each) for name, each in self.options.items()
        }

    @property
    def code_version(self) -> str:
        shared = ["compiler/**/*.py", "data/constants.py"] if self.backend == "lut" else ["training/dense/**/*.py"]
        return source_digest("ir/*.py", "training/*.py", f"training/{self.backend}/**/*.py", *shared)

    def train(self, problem: Problem, advance: Advance = lambda amount: None) -> Trained:
        backend = import_module(f"bnn_sweep.training.{self.backend}.backend")
        return backend.train(problem, *self.options.values(), self.seed, advance)

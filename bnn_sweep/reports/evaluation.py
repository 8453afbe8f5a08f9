"""How a network did on a data set, kept as counts from which every figure follows."""

import json
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from bnn_sweep.ir.arrays import Floats, Integers
from bnn_sweep.ir.network import Label
from bnn_sweep.support.errors import UserError, require


class UnreachableRateError(UserError):
    """A network has no sum, or one with too few steps, for a false-positive rate."""


@dataclass(frozen=True)
class OperatingPoint:
    threshold: int
    val_false_positive_rate: float
    val_true_positive_rate: float
    test_false_positive_rate: float
    test_true_positive_rate: float
    test_accuracy: float


@dataclass(frozen=True, eq=False)
class Evaluation:
    classes: tuple[Label, ...]
    positive: int | None
    confusion: Integers  # test rows, true class × answer
    # Where one neuron decides: rows by true class × that neuron's matches. Otherwise empty.
    valid_matches: Integers
    test_matches: Integers

    @property
    def has_roc(self) -> bool:
        return self.positive is not None and all(
            counts.size and counts.sum(axis=1).all() for counts in (self.valid_matches, self.test_matches)
        )

    def roc(self, matches: Integers) -> tuple[Floats, Floats]:
        """The false and true positive rates at each threshold from −1 up."""
        quiet = np.pad(matches.cumsum(axis=1), ((0, 0), (1, 0)))
        rows = quiet[:, -1:]
        return tuple((rows - quiet) / rows) if self.positive else tuple((quiet / rows)[::-1])

    def operating_point(self, false_positive_rate: float) -> OperatingPoint:
        """The threshold that finds the most positives at no more than this rate, on validation rows."""
        require(self.has_roc, "false_positive_rate needs both classes among the validation rows and the test rows.")
        false, true = self.roc(self.valid_matches)
        best = min(np.flatnonzero(false <= false_positive_rate), key=lambda at: (-true[at], false[at]))
        if true[best] == 0:
            raise UnreachableRateError(
                f"No threshold of this network finds a positive at false_positive_rate={false_positive_rate:g}. "
                f"The lowest rate at which one does is {false[true > 0].min():.3g}; a larger network has finer steps."
            )
        moved = self.at_threshold(best - 1)
        rates = false[best], true[best], *moved.confusion_rates(), moved.confusion.trace() / moved.confusion.sum()
        return OperatingPoint(int(best) - 1, *map(float, rates))

    def at_threshold(self, threshold: int) -> Self:
        quiet, firing = np.split(self.test_matches, [threshold + 1], axis=1)
        return replace(self, confusion=np.column_stack([quiet.sum(axis=1), firing.sum(axis=1)]))

    def confusion_rates(self) -> tuple[float, float]:
        """The false and true positive rates on test rows, of two classes."""
        positive = self.positive or 0
        rates = self.confusion[:, positive] / self.confusion.sum(axis=1)
        return float(rates[1 - positive]), float(rates[positive])

    def to_bytes(self) -> bytes:
        document = {field.name: getattr(self, field.name) for field in fields(self)}
        if self.has_roc:
            false, true = self.roc(self.test_matches)
            document["test_roc"] = {"false_positive_rate": false, "true_positive_rate": true}
        return json.dumps(document, default=np.ndarray.tolist).encode()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        document = json.loads(content)
        counts = (np.array(document[key], np.int64) for key in ("confusion", "valid_matches", "test_matches"))
        return cls(tuple(document["classes"]), document["positive"], *counts)

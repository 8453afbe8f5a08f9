"""A data set once it is split and encoded."""

from dataclasses import dataclass

from bnn_sweep.ir.arrays import Floats, Integers
from bnn_sweep.ir.encoder import Encoder
from bnn_sweep.ir.features import Features
from bnn_sweep.ir.network import Label


@dataclass(frozen=True, eq=False)
class Rows:
    codes: Integers  # rows × ports, in the narrowest type that holds them
    labels: Integers  # class indices
    weights: Floats | None = None  # the user's row weights

    def __len__(self) -> int:
        return len(self.labels)


@dataclass(frozen=True, eq=False)
class Problem:
    """All that training may see: no test rows."""

    features: Features
    classes: tuple[Label, ...]
    train: Rows
    valid: Rows
    balanced: bool = False  # train and choose as if the classes were equally common

    @property
    def encoder(self) -> Encoder:
        return self.features.encoder


@dataclass(frozen=True, eq=False)
class Dataset:
    problem: Problem
    test: Rows
    positive: int | None  # the class that precision and recall are about; None averages over the classes
    fingerprint: str  # changes with any port, code, class, label, weight, feature or the split, and with nothing else
    test_is_novel: Integers  # 1 for each test row that is not also a training row
    summary: str  # for the terminal: rows, class shares, columns, and what was left out and why
    is_public: bool = False  # one of the built-in data sets, and not a user's rows
    test_row_numbers: Integers | None = None  # each test row's place, from 0, among its file's rows

"""The `data.*` keys."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from bnn_sweep.support.errors import UserError, nearest, require

Source = Literal["hep", "ids", "imaging", "digits", "mnist", "table"]
EncoderChoice = Literal["auto", "binary", "thermometer"]


@dataclass(frozen=True)
class DataSpec:
    source: Source = "table"

    # A table: one file that is split here, or files that are split already.
    path: Path | None = None
    train: Path | None = None
    valid: Path | None = None
    test: Path | None = None

    # What its columns are for.
    label: str | None = None
    positive: str | None = None  # the class that precision and recall are about
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()  # inputs, even if they look like an identifier or restate the label
    text: tuple[str, ...] = ()  # categories, even if they hold numbers
    weight: str | None = None
    group: str | None = None  # rows of one group stay on one side of the split
    time: str | None = None  # train on the earliest rows and test on the latest

    # How its file is written.
    missing: tuple[str, ...] = ()  # further spellings of a missing value
    encoding: str = "utf-8"
    separator: str | None = None  # one character, or "tab"
    decimal: Literal["point", "comma"] | None = None
    sheet: str | None = None
    empty_rows: Literal["skip", "answer"] | None = None  # what `predict` does with lines of bare separators
    match_case: bool = False  # keep labels and categories apart that differ only in case

    seed: int = 0
    valid_share: float = 1 / 9
    test_share: float = 1 / 3
    balanced: bool | None = None  # None: only where one class has nearly all rows

    encoder: EncoderChoice = "auto"  # auto: the paper's bits for its apps, else thermometer
    thresholds: int = 12  # thermometer comparators for each column, on average and at most
    ports: Path | None = None

    def __post_init__(self) -> None:
        for key, value, choices in (("source", self.source, Source), ("encoder", self.encoder, EncoderChoice)):
            known = get_args(choices)
            require(value in known, f'data.{key} cannot be "{value}". {nearest(str(value), known)}')
        require(self.decimal in (None, "point", "comma"), "data.decimal must be point or comma.")
        require(self.empty_rows in (None, "skip", "answer"), "data.empty_rows must be skip or answer.")
        require(0 <= self.seed < 2**32, f"data.seed must be 0 to {2**32 - 1}, not {self.seed}.")
        require(1 <= self.thresholds <= 256, f"data.thresholds must be 1 to 256, not {self.thresholds}.")
        require(
            self.valid_share > 0 and self.test_share > 0 and self.valid_share + self.test_share < 1,
            "data.valid_share and data.test_share must each be above 0, and together below 1.",
        )
        require(not (self.path and self.train), "Pass data.path or data.train, not both.")
        require(not (self.group and self.time), "Split by data.group or by data.time, not by both.")
        separator = self.separator or ","
        require(
            separator == "tab" or (len(separator) == 1 and separator.isascii() and separator not in '"\r\n'),
            "data.separator must be one character, or tab.",
        )
        try:
            "a".encode(self.encoding)
        except (LookupError, ValueError):
            raise UserError(f'data.encoding cannot be "{self.encoding}". Try utf-8, utf-16 or cp1252.') from None

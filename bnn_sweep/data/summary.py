"""What the user is told about the data before training."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from bnn_sweep.data.dataset import Problem, Rows
from bnn_sweep.ir.encoder import Port
from bnn_sweep.support.errors import printable

WIDTH = 110
LISTED = 60


def describe(
    title: str,
    problem: Problem,
    test: Rows,
    method: str,
    positive: int | None,
    is_novel: np.ndarray,
    left_out: Mapping[str, str],
    notes: Sequence[str],
) -> str:
    train, valid, features = problem.train, problem.valid, problem.features
    labels = np.concatenate([train.labels, valid.labels, test.labels])
    counts = np.bincount(labels, minlength=len(problem.classes))
    classes = [
        f"{label} {count / len(labels):.1%}" + " (positive)" * (index == positive)
        for index, (label, count) in enumerate(zip(problem.classes, counts, strict=True))
    ]
    entries = [("Rows", f"{len(train):,} training, {len(valid):,} validation, {len(test):,} test ({method})")]
    if repeated := len(test) - int(is_novel.sum()):
        entries.append(("", f"{repeated:,} test rows ({repeated / len(test):.1%}) also occur among the training rows"))
    entries.append(("Classes", _listed(classes)))
    if problem.balanced:
        entries.append(("", "training weighs the classes equally (data.balanced)"))
    for use, rows in (("training", train), ("validation", valid), ("test", test)):
        found = np.bincount(rows.labels, minlength=len(counts))
        if len(rows) and (absent := [str(problem.classes[at]) for at in np.flatnonzero(found == 0)]):
            entries.append(("", f"the {use} rows hold no case of {_listed(absent)}"))
    kinds = _grouped((port.name, _port_type(port)) for port in problem.encoder.ports)
    entries += [("Columns" * (not index), line) for index, line in enumerate(kinds)]
    read = f"; dense networks read {len(features.comparators):,} comparators on them" * bool(features.comparators)
    if read and features.port_bits:
        read += f", and {len(features.port_bits):,} as they are"
    entries.append(("Input", f"{problem.encoder.width:,} bits{read}"))
    entries += [("Left out" * (not index), line) for index, line in enumerate(_grouped(left_out.items()))]
    entries += [("Note", note) for note in notes]
    lines = [
        textwrap.fill(text, WIDTH, initial_indent=f"  {key:<10}", subsequent_indent=" " * 14) for key, text in entries
    ]
    return "\n".join([printable(f"{title}: {len(labels):,} rows"), *lines])


def _port_type(port: Port) -> str:
    kind = {"integer": "whole number", "category": "text"}.get(port.kind, port.kind)
    return f"{kind}, {port.width} bit{'s' * (port.width > 1)}" + ", some missing" * port.missing_is_reserved


def _grouped(pairs: Iterable[tuple[str, str]]) -> list[str]:
    groups: dict[str, list[str]] = {}
    for name, group in pairs:
        groups.setdefault(group, []).append(name)
    order = sorted(groups, key=lambda group: (group.split(",")[0], len(group), group))
    return [f"{_listed(groups[group])}: {group}" for group in order]


def _listed(items: Sequence[str]) -> str:
    shown = items if len(items) <= LISTED else [*items[:3], f"… {items[-1]} ({len(items):,} in all)"]
    return printable(", ".join(shown))

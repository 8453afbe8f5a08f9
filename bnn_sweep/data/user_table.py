"""A user's table: from its columns to a `Dataset`."""

import json
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from bnn_sweep.data.assembly import Encoded, assemble, encode_columns, hash_rows
from bnn_sweep.data.columns import is_text, spelled_as
from bnn_sweep.data.dataset import Dataset
from bnn_sweep.data.labels import read_labels, read_weights, truth_as_numbers
from bnn_sweep.data.port_fitting import fit_port
from bnn_sweep.data.readers.files import file_batches, reading
from bnn_sweep.data.screening import restates_label, why_useless
from bnn_sweep.data.spec import DataSpec
from bnn_sweep.data.table import Part, Table, read_table
from bnn_sweep.data.table_split import split_table
from bnn_sweep.ir.arrays import Integers
from bnn_sweep.ir.encoder import Encoder
from bnn_sweep.ir.names import fold
from bnn_sweep.ir.network import Label
from bnn_sweep.support.errors import UserError, as_list, require
from bnn_sweep.support.progress import progress

SCREENED_ROWS = 50_000


def load_table(spec: DataSpec) -> Dataset:
    paths = {"train": spec.path or spec.train, "valid": spec.valid, "test": spec.test}
    require(paths["train"], "+app=table needs a file. Pass data.path=FILE, or data.train=FILE data.test=FILE.")
    wanted = [name for name in (spec.label, spec.weight, spec.group, spec.time, *spec.drop, *spec.keep) if name]
    parts = {use: partial(file_batches, path, spec, wanted) for use, path in paths.items() if path}
    return dataset_from_parts(dict(parts), spec)


def dataset_from_parts(parts: dict[str, Part], spec: DataSpec, hold_out_test: bool = True) -> Dataset:
    """`parts` has "train", and may have "valid" and "test". What it lacks is split off from "train"."""
    fixed = read_ports(spec.ports) if spec.ports else None
    table = read_table(list(parts.values()), spec, fixed[0] if fixed else None)
    classes, labels, notes = read_labels(table, spec)
    split = split_table(table, list(parts), labels, classes, spec, hold_out_test)
    train = np.sort(split.train)
    left_out = dict(table.roles.left_out)
    if fixed:
        _require_same_classes(spec, fixed[1], classes)
        encoder, names = fixed[0], table.roles.inputs
        for name in set(names) - table.roles.keep:
            _refuse_leak(table, name, table.columns[name][train], labels[train])
    else:
        encoder = _fit_encoder(table, train, labels[train], spec, left_out)
        names = [port.name for port in encoder.ports]
    missing_words = tuple(dict.fromkeys((*encoder.missing_words, *spec.missing)))
    encoder = replace(encoder, missing_words=missing_words, headerless_widths=table.headerless_widths)

    weights = read_weights(table, labels, split)
    pairs = zip(encoder.ports, names, strict=True)
    columns = {port.name: spelled_as(table.columns[name], port.categories) for port, name in pairs}
    table.columns.clear()
    hashes, codes = hash_rows(columns.values()), encode_columns(encoder, columns)
    columns.clear()  # the raw values are most of the memory
    encoded = Encoded(table.source, encoder, codes, classes, labels, hashes, weights, left_out, notes)
    test_offset = sum(table.sizes[:-1]) if "test" in parts else 0
    return assemble(encoded, split, spec, spec.encoder != "binary", test_offset)


def _fit_encoder(table: Table, train: Integers, labels: Integers, spec: DataSpec, left_out: dict[str, str]) -> Encoder:
    ports, step = [], len(train) // SCREENED_ROWS + 1
    with progress("Fitting the encoder", len(table.roles.inputs)) as advance:
        for name in table.roles.inputs:
            if is_text(table.columns[name]) and name not in table.roles.text:
                table.columns[name] = truth_as_numbers(table.columns[name])
            values, is_kept = table.columns[name][train], name in table.roles.keep
            reason = why_useless(name, values, values[::step], table.sizes[0])
            if reason and (not is_kept or reason == "it is empty"):
                left_out[name] = reason
            else:
                if not is_kept:
                    _refuse_leak(table, name, values, labels)
                ports.append(fit_port(name, values, spec.match_case))
            advance(1)
    reasons = "; ".join(f'"{name}" because {why}' for name, why in list(left_out.items())[:5])
    require(ports, f"{table.source} has no column to learn from. Left out: {reasons}. Add one, or pass data.keep.")
    return Encoder(tuple(ports))


def _refuse_leak(table: Table, name: str, values: np.ndarray, labels: Integers) -> None:
    require(
        not restates_label(values, labels),
        f'{table.source}: column "{name}" restates the label "{table.roles.label}": each of its values belongs to '
        f"one class. Pass {as_list('data.drop', name)}, or {as_list('data.keep', name)} if the circuit will really "
        "be given it.",
    )


def read_ports(path: Path) -> tuple[Encoder, object]:
    """The encoder and the classes, if any, of a `ports.json`."""
    with reading(path):
        document = json.loads(path.read_bytes())
    try:
        encoder = Encoder.from_json(document)
        require(not encoder.image, "it describes an image")
    except (UserError, OverflowError) as error:
        raise UserError(f"{path} cannot be read as ports: {error}. Pass an export's ports.json.") from None
    return encoder, document.get("classes")


def _require_same_classes(spec: DataSpec, listed: object, classes: tuple[Label, ...]) -> None:
    def keys(labels: Iterable[object]) -> list[object]:
        return [fold(label) if isinstance(label, str) else label for label in labels]

    require(
        listed is None or (isinstance(listed, list) and keys(listed) == keys(classes)),
        f"{spec.ports} lists the classes {listed}, but the table has {list(classes)}, so y would change its "
        'meaning. Use the same classes, or take "classes" out of that file.',
    )

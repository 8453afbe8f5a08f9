"""A whole table in memory, each column either numbers or text."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np
import pyarrow as pa

from bnn_sweep.data.cells import CellReader, find_decimal_mark, require_plain
from bnn_sweep.data.column_builder import ColumnBuilder
from bnn_sweep.data.limits import require_size
from bnn_sweep.data.readers.batch import Batch
from bnn_sweep.data.readers.header import Names
from bnn_sweep.data.readers.stray_rows import without_empty_rows
from bnn_sweep.data.roles import Roles, find_roles
from bnn_sweep.data.spec import DataSpec
from bnn_sweep.ir.encoder import Encoder
from bnn_sweep.support.errors import require
from bnn_sweep.support.progress import progress

Part = Callable[[], Iterator[Batch]]  # reads one file from its start


@dataclass(eq=False)
class Table:
    source: str
    roles: Roles
    columns: dict[str, np.ndarray]
    sizes: list[int] = field(default_factory=list)  # the rows of each part
    headerless_widths: tuple[int, ...] = ()


def read_table(parts: Sequence[Part], spec: DataSpec, fixed: Encoder | None = None) -> Table:
    """Join the parts' rows. The first part says which columns there are, and the others are matched by name."""
    batches = parts[0]()
    first = next(batches)
    source, roles = first.places.source, find_roles(first, spec, fixed)
    missing = (*spec.missing, *(fixed.missing_words if fixed else ()))
    builders = {name: ColumnBuilder(name, name in roles.text, name in roles.numbers) for name in roles.read}
    streams = chain([chain([first], batches)], (part() for part in parts[1:]))
    sizes = [_read_part(stream, builders, roles, spec, missing) for stream in streams]

    columns = {}
    for name, builder in builders.items():
        columns[name] = builder.finish(roles.may_mix(name))
        pa.default_memory_pool().release_unused()  # the batches that were just joined
    # A column that began with numbers and turned out to be text has lost their spelling, so it is read again.
    if again := {name: ColumnBuilder(name, True, False) for name, values in columns.items() if values is None}:
        for part in parts:
            _read_part(part(), again, roles, spec, missing)
        columns |= {name: builder.finish(True) for name, builder in again.items()}
    # Without a header, only a label that comes last can be left out and move no other column.
    widths = (len(first.names), len(first.names) - 1) if roles.label == first.names[-1] else (len(first.names),)
    read = {name: values for name, values in columns.items() if values is not None}
    return Table(source, roles, read, sizes, () if first.has_header else widths)


def _read_part(
    batches: Iterator[Batch], builders: dict[str, ColumnBuilder], roles: Roles, spec: DataSpec, missing: Sequence[str]
) -> int:
    batches = without_empty_rows(batches)
    first = next(batches)
    source = first.places.source
    indices = Names(source, first.names).indices(list(builders), "the training rows have")
    numeric = [index for index, builder in zip(indices, builders.values(), strict=True) if not builder.is_text]
    reader = CellReader(spec.decimal or find_decimal_mark(first, numeric), missing)
    rows, shown = 0, 0.0
    with progress(f"Reading {source}", 1) as advance:
        for batch in chain([first], batches):
            rows += len(batch)
            # Only a guess at the whole file's rows, so it gets a margin. It saves reading what will be refused.
            require_size(source, max(rows, int(rows / max(batch.share_read, 1e-9) / 1.5)), len(roles.read))
            for index, builder in zip(indices, builders.values(), strict=True):
                require_plain(batch.columns[index], builder.name, batch.places)
                builder.add(batch.columns[index], batch.places, reader)
            if batch is first and roles.label in builders:
                roles.check_label(source, len(batch.columns[indices[list(builders).index(roles.label)]].unique()))
            advance(batch.share_read - shown)
            shown = batch.share_read
    require(rows, f"{source} has a header but no rows. Pass a table with data in it.")
    return rows

"""Rows of a sheet that are no cases: empty ones, and totals."""

from collections.abc import Iterator

from bnn_sweep.data.readers.batch import Batch
from bnn_sweep.ir.names import fold
from bnn_sweep.support.errors import UserError, require

_TOTALS = {"total", "totals", "total:", "grand total", "sum"}


def without_empty_rows(batches: Iterator[Batch], may_be_cases: bool = False) -> Iterator[Batch]:
    """Drop the rows whose cells are empty. If they `may_be_cases` with every value missing, only at the file's end."""
    first_empty = None
    for batch in batches:
        kept = batch.without_empty_rows() if batch.may_have_gaps else batch
        if may_be_cases and first_empty is None and len(kept) < len(batch):
            first_empty = min(set(batch.places.numbers.tolist()) - set(kept.places.numbers.tolist()))
        require(
            first_empty is None or not (kept.places.numbers > first_empty).any(),
            f"{batch.places.source}, {batch.places.unit} {first_empty}: every cell is empty, so this may be a gap or "
            "a case whose values are all missing. Pass data.empty_rows=skip or data.empty_rows=answer.",
        )
        yield kept


def refusing_totals(batches: Iterator[Batch]) -> Iterator[Batch]:
    """Pass the batches on, but raise if the file ends in the only row that begins with "Total"."""
    for batch in batches:
        cells = batch.columns[0].drop_null() if batch.columns and batch.share_read >= 1 else []
        last = cells[-1].as_py() if len(cells) else None
        if (
            isinstance(last, str)
            and fold(last) in _TOTALS
            and (column := batch.columns[0].to_pylist()).count(last) == 1
        ):
            place = batch.places[column.index(last)]
            raise UserError(f'{place}: "{last}" begins a row of totals, which is no case. Delete the row.')
        yield batch

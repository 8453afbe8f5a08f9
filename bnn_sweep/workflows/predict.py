"""A network's answers, as the user's own labels."""

import csv
from pathlib import Path

from bnn_sweep.data.frames import encode_file
from bnn_sweep.data.spec import DataSpec
from bnn_sweep.ir.network import Network
from bnn_sweep.support.csv_text import as_cell
from bnn_sweep.support.files import require_ours, staged_file
from bnn_sweep.support.progress import progress

COLUMN = "prediction"


def predict_file(network: Network, table: DataSpec, out: Path) -> int:
    """Write one row for each row of the table, and return how many."""
    require_ours(out, lambda start: start.splitlines()[0] == COLUMN.encode(), "a file of earlier predictions")
    cells, rows = [(as_cell(label),) for label in network.classes], 0
    with progress("Predicting"), staged_file(out) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow([COLUMN])
        for codes in encode_file(network.encoder, table):
            writer.writerows(map(cells.__getitem__, network.classify(codes).tolist()))
            rows += len(codes)
    return rows

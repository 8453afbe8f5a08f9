"""`predict`: the circuit's answer for each row of a table."""

from pathlib import Path

from bnn_sweep.commands.request import Request
from bnn_sweep.commands.sources import one_source
from bnn_sweep.support.errors import require
from bnn_sweep.support.progress import console
from bnn_sweep.workflows.predict import predict_file


def main(request: Request) -> None:
    config = request.config
    require(config.data.path, "Say which table to classify with data.path=FILE.")
    out = config.out or Path("predictions.csv")
    rows = predict_file(one_source(request, wants_rows=False).network, config.data, out)
    console.print(f"Wrote {rows:,} predictions to {out}.")

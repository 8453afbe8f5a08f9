"""The files that are stored with a run."""

import io
import zipfile
from pathlib import Path

import numpy as np

from bnn_sweep.data.dataset import Dataset
from bnn_sweep.ir.arrays import Integers
from bnn_sweep.ir.network import Network
from bnn_sweep.ir.network_file import FILE_NAME, network_to_text, read_network_file
from bnn_sweep.reports.evaluation import Evaluation
from bnn_sweep.support.errors import UserError, require
from bnn_sweep.tracking.run import EVALUATION_FILE, ROWS_FILE, Run
from bnn_sweep.tracking.store import Store
from bnn_sweep.workflows.source import sample_rows


def files_to_store(
    store: Store, network: Network, dataset: Dataset | None, evaluation: Evaluation | None
) -> dict[str, bytes]:
    files = {FILE_NAME: network_to_text(network).encode()}
    if evaluation:
        files[EVALUATION_FILE] = evaluation.to_bytes()
    # A user's rows never leave the machine.
    if dataset and (store.is_on_this_machine or dataset.is_public):
        codes = sample_rows(dataset)
        np.savez_compressed(packed := io.BytesIO(), codes=codes, answers=network.classify(codes))
        files[ROWS_FILE] = packed.getvalue()
    return files


def read_network(store: Store, run: Run) -> Network:
    with store.file(run, FILE_NAME) as path:
        if path is None:
            raise UserError(f"Run {run.short_id} has lost its {FILE_NAME}. Train it again with rerun=true.")
        try:
            return read_network_file(path, f"The {FILE_NAME} of run {run.short_id}")
        except UserError as error:
            raise UserError(f"{error} Train it again with rerun=true.") from None


def read_rows(store: Store, run: Run, network: Network) -> Integers | None:
    """The run's sample of real rows, once the network is seen to answer on them as it did when it was trained."""
    with store.file(run, ROWS_FILE) as path:
        if path is None:
            return None
        try:
            codes, answers = _arrays(path)
            agrees = np.array_equal(network.classify(codes), answers)
        except (ValueError, LookupError, EOFError, zipfile.BadZipFile):
            agrees = False
    require(agrees, f"The files of run {run.short_id} disagree, so one is damaged. Train it again with rerun=true.")
    return codes


def read_evaluation(store: Store, run: Run) -> Evaluation | None:
    with store.file(run, EVALUATION_FILE) as path:
        try:
            return Evaluation.from_bytes(path.read_bytes()) if path else None
        except (ValueError, KeyError):
            raise UserError(
                f"The {EVALUATION_FILE} of run {run.short_id} is damaged. Train it again with rerun=true."
            ) from None


def _arrays(path: Path) -> tuple[Integers, Integers]:
    with np.load(path) as stored:
        return stored["codes"], stored["answers"]

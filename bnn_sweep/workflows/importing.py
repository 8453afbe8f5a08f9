"""Recording a network that was trained elsewhere as a run."""

from pathlib import Path

import numpy as np

from bnn_sweep.data.dataset import Dataset
from bnn_sweep.ir.network_file import network_to_text
from bnn_sweep.support.digests import digest
from bnn_sweep.tracking.run import DATA, KIND, TRIAL, Record, Run
from bnn_sweep.tracking.store import Store, now_ms
from bnn_sweep.workflows.costs import compiled_figures, compiler_tags
from bnn_sweep.workflows.run_files import files_to_store
from bnn_sweep.workflows.source import Source


def record_import(store: Store, path: Path, source: Source, app: str, dataset: Dataset | None) -> Run:
    """The same network and data give the same run again.

    Its accuracy is logged as `imported_accuracy`, and it is never ranked: it may have been trained on our test rows.
    """
    network, dataset = source.network, dataset if source.rows is not None else None
    key = digest(network_to_text(network), dataset and dataset.fingerprint)
    if known := [run for run in store.runs(app) if run.is_whole and run.tags.get(TRIAL) == key]:
        return known[0]
    metrics = compiled_figures(network)
    tags = {KIND: "import", TRIAL: key, "import_check": source.facts["import_check"], **compiler_tags()}
    if dataset:
        metrics["imported_accuracy"] = float(np.mean(network.classify(dataset.test.codes) == dataset.test.labels))
        tags[DATA] = dataset.fingerprint
    params = {"app": app, "network": str(path), "input_bits": str(network.encoder.width)}
    files = files_to_store(store, network, dataset, None)
    return store.add(Record(app, path.resolve().name, now_ms(), params, tags, metrics, files=files))

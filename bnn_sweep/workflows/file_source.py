"""The network that `network=` names."""

from dataclasses import replace
from pathlib import Path

from bnn_sweep.data.dataset import Dataset
from bnn_sweep.formats.reading import read_network
from bnn_sweep.ir.encoder import Encoder
from bnn_sweep.workflows.source import Source, sample_rows


def source_of_file(path: Path, input_levels: tuple[float, ...], dataset: Dataset | None) -> Source:
    """A network of bare bits takes a data set's encoder where that makes one bit of each column, and as many."""
    imported = read_network(path, input_levels or None)
    network, facts = imported.network, {"network": path.name, "import_check": imported.check}
    if dataset is None:
        return Source(network, None, facts)
    encoder, classes = dataset.problem.encoder, dataset.problem.classes
    is_bare = network.encoder == Encoder.of_bits(len(encoder.ports))
    if is_bare and encoder.width == len(encoder.ports) and len(classes) == len(network.classes):
        network = replace(network, encoder=encoder, classes=classes)
    reads_these_rows = (network.encoder, network.classes) == (encoder, classes)
    return Source(network, sample_rows(dataset) if reads_these_rows else None, facts)

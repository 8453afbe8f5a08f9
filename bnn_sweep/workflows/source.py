"""A network on its way to a circuit."""

from dataclasses import dataclass, field
from typing import Any

from bnn_sweep.data.dataset import Dataset
from bnn_sweep.ir.arrays import Integers
from bnn_sweep.ir.network import Network

SAMPLE_ROWS = 1_000


@dataclass(frozen=True)
class Source:
    network: Network
    rows: Integers | None = None  # port codes of real rows, for the checks
    facts: dict[str, Any] = field(default_factory=dict)  # for report.json


def sample_rows(dataset: Dataset) -> Integers:
    """Test rows, spread evenly, for the export's checks."""
    return dataset.test.codes[:: -(-len(dataset.test) // SAMPLE_ROWS)]

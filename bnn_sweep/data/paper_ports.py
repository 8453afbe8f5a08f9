"""The paper's two ways of writing a table in bits, fitted on training rows."""

from collections.abc import Mapping
from itertools import count

import numpy as np

from bnn_sweep.data.columns import is_text, present
from bnn_sweep.data.port_fitting import fit_port, spanning_port, with_median_as_missing
from bnn_sweep.ir.encoder import Encoder, Port

HEP_BITS = 300
WIDEST = 32


def hep_encoder(columns: Mapping[str, np.ndarray]) -> Encoder:
    """Two's complement, with the fewest fraction bits at which all columns together pass 300 bits."""
    for bits in count():
        ports = [_scaled_port(name, values, 2.0**bits, signed=True) for name, values in columns.items()]
        if sum(port.width for port in ports) > HEP_BITS or bits == WIDEST:
            break
    return Encoder(tuple(map(with_median_as_missing, ports, columns.values())))


def ids_encoder(columns: Mapping[str, np.ndarray]) -> Encoder:
    """Unsigned, with a column's smallest value above zero as its unit if that is below 1."""

    def port(name: str, values: np.ndarray) -> Port:
        if is_text(values):
            return fit_port(name, values)
        numbers = present(values)
        unit = float(numbers[numbers > 0].min(initial=1))
        return with_median_as_missing(_scaled_port(name, numbers, 1 / unit, signed=False), numbers)

    return Encoder(tuple(port(name, values) for name, values in columns.items()))


def _scaled_port(name: str, numbers: np.ndarray, scale: float, signed: bool) -> Port:
    low, high = (round(float(end) * scale) for end in (numbers.min(), numbers.max()))
    width = spanning_port(name, min(low, -1) if signed else 0, high, False, WIDEST).width
    return Port(name, width, signed, "integer" if scale == 1 else "real", scale)

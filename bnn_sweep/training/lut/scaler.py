"""Port codes as the floats that the teacher reads."""

import numpy as np

from bnn_sweep.data.constants import commonest
from bnn_sweep.ir.arrays import Floats, Integers
from bnn_sweep.ir.encoder import Encoder

LINEAR_WIDTH = 6  # wider numbers are replaced by their ranks
MAX_CATEGORIES = 32
KNOTS = 512
SPAN = 3


class Scaler:
    """Centres each column and gives it the same span. A common category gets a column of its own."""

    def __init__(self, encoder: Encoder, codes: Integers) -> None:
        self._categories, self._ranks = {}, {}
        for index, port in enumerate(encoder.ports):
            if port.kind == "category":
                self._categories[index] = commonest(codes[:, index], MAX_CATEGORIES)
            elif port.width > LINEAR_WIDTH:
                values, rows = np.unique(codes[:, index], return_counts=True)
                ranks = (np.cumsum(rows) - rows / 2) / len(codes)
                knots = np.unique(np.linspace(0, len(values) - 1, KNOTS).astype(int))
                self._ranks[index] = values[knots].astype(float), ranks[knots]
        columns = self._columns(codes)
        spans = np.ptp(columns, axis=0)
        self._centre, self._scale = columns.mean(axis=0), SPAN / np.where(spans > 0, spans, np.float32(np.inf))
        self.width = columns.shape[1]

    def __call__(self, codes: Integers) -> Floats:
        columns = self._columns(codes)
        columns -= self._centre
        columns *= self._scale
        return columns

    def _columns(self, codes: Integers) -> Floats:
        columns = codes.astype(np.float32)
        for index, knots in self._ranks.items():
            columns[:, index] = np.interp(codes[:, index], *knots)
        one_hot = [codes[:, [index]] == values for index, values in self._categories.items()]
        return np.hstack([columns, *one_hot]) if one_hot else columns

"""Table 1 of Murovič and Trost (2019): Vivado 2017.4 on an xc7z020."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Published:
    figure: int
    rows: int
    shape: tuple[int, int]
    accuracy: float
    luts: int
    delay_ns: float
    power_w: float


PAPER = {
    "ids": Published(3, 25_767, (1, 100), 0.9074, 51_353, 19.624, 1.568),
    "hep": Published(4, 50_000, (2, 75), 0.7218, 19_140, 24.692, 0.68),
    "imaging": Published(5, 60_000, (1, 150), 0.9613, 44_670, 21.432, 1.474),
}

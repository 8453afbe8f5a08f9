"""Chips by name: their family, and how many LUTs they hold."""

import re

XILINX_PART = re.compile(r"x[acq][a-z0-9_-]+", re.IGNORECASE)
ECP5_PART = re.compile(r"LFE5U-(?P<size>12|25|45|85)F(?:-(?P<speed>[678]))?", re.IGNORECASE)

# The start of a part's name, and its LUTs by the vendor's product tables.
LUTS = {
    **{"xc7s6": 3_750, "xc7s15": 8_000, "xc7s25": 14_600, "xc7s50": 32_600, "xc7s75": 48_000},
    **{"xc7s100": 64_000, "xc7a12t": 8_000, "xc7a15t": 10_400, "xc7a25t": 14_600, "xc7a35t": 20_800},
    **{"xc7a50t": 32_600, "xc7a75t": 47_200, "xc7a100t": 63_400, "xc7a200t": 134_600},
    **{"xc7k70t": 41_000, "xc7k160t": 101_400, "xc7k325t": 203_800, "xc7k410t": 254_200},
    **{"xc7vx485t": 303_600, "xc7vx690t": 433_200, "xc7z007s": 14_400, "xc7z010": 17_600},
    **{"xc7z012s": 34_400, "xc7z014s": 40_600, "xc7z015": 46_200, "xc7z020": 53_200, "xc7z030": 78_600},
    **{"xc7z035": 171_900, "xc7z045": 218_600, "xc7z100": 277_400, "xczu3eg": 70_560, "xck26": 117_120},
    **{"xczu7ev": 230_400, "xczu9eg": 274_080, "xcvu9p": 1_182_240, "xcu280": 1_303_680},
    **{"lfe5u-12f": 12_144, "lfe5u-25f": 24_288, "lfe5u-45f": 43_848, "lfe5u-85f": 83_640},
}


def is_7_series(part: str) -> bool:
    return re.match(r"x[acq]7", part, re.IGNORECASE) is not None


def lut_capacity(part: str) -> int | None:
    """None for a part that is not listed: the tool itself then checks, before it places anything."""
    return next((luts for device, luts in LUTS.items() if part.lower().startswith(device)), None)

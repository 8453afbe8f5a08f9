"""Where the folders that travel with the package are."""

from pathlib import Path
from typing import Literal

PACKAGE = Path(__file__).resolve().parent.parent


def resource_folder(name: Literal["conf", "experiments", "hdl"]) -> Path:
    """These lie inside the package in a wheel, and beside it in a checkout."""
    return PACKAGE / name if (PACKAGE / name).is_dir() else PACKAGE.parent / name

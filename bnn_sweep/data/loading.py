"""The room's front door."""

from bnn_sweep.data import apps
from bnn_sweep.data.dataset import Dataset
from bnn_sweep.data.spec import DataSpec
from bnn_sweep.data.user_table import load_table
from bnn_sweep.support.errors import require
from bnn_sweep.support.progress import progress

_APPS = {"hep": apps.hep, "ids": apps.ids, "imaging": apps.imaging, "digits": apps.digits, "mnist": apps.mnist}
_TABLE_KEYS = "path", "train", "valid", "test", "label", "drop", "keep", "text", "weight", "group", "time", "missing"


def load_dataset(spec: DataSpec) -> Dataset:
    """Read, split and encode. Everything is fitted on the training rows, and equal specs give equal data sets."""
    if spec.source == "table":
        return load_table(spec)
    for key in _TABLE_KEYS:
        require(not getattr(spec, key), f"+app={spec.source} brings its own data. For data.{key}, pass +app=table.")
    with progress(f"Loading {spec.source}"):
        return _APPS[spec.source](spec)

"""From a data set to the smallest, fastest FPGA circuit that classifies it.

The names below load on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bnn_sweep.ir.network import Network
    from bnn_sweep.support.errors import UserError
    from bnn_sweep.workflows.classifier import BnnClassifier
    from bnn_sweep.workflows.library import compile, export, load, predict

__all__ = ["BnnClassifier", "Network", "UserError", "compile", "export", "load", "predict"]

_HOMES = {"BnnClassifier": "workflows.classifier", "Network": "ir.network", "UserError": "support.errors"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'workflows.library')}"), name)


def __dir__() -> list[str]:
    return __all__

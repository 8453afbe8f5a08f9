"""The `qonnx` extra."""

import os
from importlib.util import find_spec

from bnn_sweep.support.errors import require

QONNX_DOMAIN = "qonnx.custom_op.general"


def require_qonnx() -> None:
    """Call this before importing the other `qonnx_` modules."""
    require(
        all(find_spec(name) for name in ("onnx", "onnxruntime", "qonnx")),
        'QONNX needs the qonnx package. In the bnn-sweep checkout, run: pip install ".[qonnx]"',
    )
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"

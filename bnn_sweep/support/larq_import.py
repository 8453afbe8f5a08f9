"""Importing TensorFlow and Larq: with the Keras that Larq needs, on one thread, and in silence."""

import logging
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import find_spec
from typing import Any

from bnn_sweep.support.errors import require


def larq_is_installed() -> bool:
    return all(find_spec(name) for name in ("larq", "tensorflow", "tf_keras"))


def require_larq() -> None:
    require(larq_is_installed(), 'Larq is not installed. In the bnn-sweep checkout, run: pip install ".[larq]"')


@cache
def import_larq() -> tuple[Any, Any]:
    """Return the modules `tensorflow` and `larq`."""
    require_larq()
    os.environ["TF_USE_LEGACY_KERAS"] = "1"
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    with _without_stderr(), warnings.catch_warnings(action="ignore"):
        import larq
        import tensorflow as tf

        tf.get_logger().setLevel(logging.ERROR)
        with suppress(RuntimeError):  # a notebook has already started TensorFlow with its own settings
            tf.config.set_visible_devices([], "GPU")  # each worker would claim all of its memory
            tf.config.threading.set_intra_op_parallelism_threads(1)
            tf.config.threading.set_inter_op_parallelism_threads(1)
        tf.zeros(1)  # the runtime announces itself on first use
    return tf, larq


@contextmanager
def _without_stderr() -> Iterator[None]:
    """TensorFlow's C++ writes to the descriptor before it reads its log level."""
    sys.stderr.flush()
    original = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), 2)
            yield
    finally:
        os.dup2(original, 2)
        os.close(original)

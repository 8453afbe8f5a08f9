"""Giving back a finished trial's TensorFlow graphs."""

from collections.abc import Iterator
from contextlib import contextmanager

from bnn_sweep.support.larq_import import import_larq


@contextmanager
def releasing_graphs() -> Iterator[None]:
    """Each traced quantiser registers a gradient that holds its whole graph for ever: 15 MB for each trial.

    TensorFlow has no public way to take one back.
    """
    import_larq()
    from tensorflow.python.framework import ops

    gradients = ops._gradient_registry._registry
    known = set(gradients)
    try:
        yield
    finally:
        for name in gradients.keys() - known:
            if name.startswith("CustomGradient"):
                del gradients[name]

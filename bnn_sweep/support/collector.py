"""Python's garbage collector, in the processes that are ours."""

import atexit
import gc

ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000


def collect_less() -> None:
    """Frameworks make a million lasting objects, and searching those for garbage takes a third of a short command."""
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)

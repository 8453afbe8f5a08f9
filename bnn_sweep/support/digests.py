"""Short fingerprints of values and of our own source."""

import hashlib
import json
from functools import cache

from bnn_sweep.support.resources import PACKAGE


def digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()[:16]


@cache
def source_digest(*patterns: str) -> str:
    """The version of the code that these glob patterns find in the package."""
    files = sorted({path for pattern in patterns for path in PACKAGE.glob(pattern)})
    return digest(*(path.read_text(encoding="utf-8") for path in files))

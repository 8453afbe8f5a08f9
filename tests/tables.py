"""A small seeded table of every kind of column, and short ways to load it."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bnn_sweep.data.frames import encode_file
from bnn_sweep.data.loading import load_dataset
from bnn_sweep.data.spec import DataSpec
from bnn_sweep.support.errors import UserError


def flows(rows=90, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "flow rate": (rng.normal(size=rows) * 3000).round(2),
            "packets": rng.integers(0, 20_000, rows),
            "proto": rng.choice(["tcp", "udp", "icmp"], rows),
            "is_new": rng.random(rows) < 0.5,
            "kind": rng.choice(["attack", "normal"], rows),
        }
    )


def saved(content, name="t.csv"):
    """Write a frame or text into the working folder."""
    text = content if isinstance(content, str) else content.to_csv(index=False)
    Path(name).write_bytes(text.encode())
    return name


def _spec(path, options):
    return DataSpec(path=path and Path(path), **options)


def load(path, **options):
    return load_dataset(_spec(path, {"label": "kind", "encoder": "binary", **options}))


def codes_of(encoder, path, **options):
    return np.concatenate(list(encode_file(encoder, _spec(path, options))))


def ports_of(dataset):
    return {port.name: port for port in dataset.problem.encoder.ports}


def refusal(function, *arguments, **options):
    with pytest.raises(UserError) as caught:
        function(*arguments, **options)
    return str(caught.value)


def row_count(dataset):
    return len(dataset.problem.train) + len(dataset.problem.valid) + len(dataset.test)

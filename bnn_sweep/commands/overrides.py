"""Reading `key=value` words. Hydra's grammar applies, but paths, column names and run IDs are taken literally."""

import csv
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException

from bnn_sweep.commands.config import key_types
from bnn_sweep.support.errors import UserError, nearest, require
from bnn_sweep.support.files import user_path

GROUPS = ("app", "model", "recipe", "backend", "sweep", "synth", "launcher", "experiment")
MAX_TRIALS = 100_000

Axes = dict[str, list[Any]]  # each key's values; more than one makes a sweep


def parse_overrides(words: Iterable[str]) -> Axes:
    axes: Axes = {}
    for word in words:
        key, equals, text = word.partition("=")
        require(equals, f'"{word}" is not of the form key=value. If it is part of a value, put that value in quotes.')
        key = key.lstrip("+")
        require_known(key)
        require(text, f"{key}= has no value.")
        axes[key] = _values(key, text)
    return axes


def require_known(key: str, place: str = "") -> None:
    if key not in key_types() and key not in GROUPS:
        raise UserError(f'Unknown key "{key}"{place}. {nearest(key, [*GROUPS, *key_types()])}')


def is_path(key: str) -> bool:
    return Path in _alternatives(key)


def is_literal(key: str) -> bool:
    """Whether the key's value is text, a path or a list of text, whatever it looks like."""
    return key in key_types() and not {str, Path, tuple[str, ...]}.isdisjoint(_alternatives(key))


def _alternatives(key: str) -> tuple[Any, ...]:
    kind = key_types()[key]
    return get_args(kind) if isinstance(kind, UnionType) else (kind,)


def _values(key: str, text: str) -> list[Any]:
    if key in GROUPS:
        return text.split(",")
    if is_path(key):
        return [user_path(_unquoted(text))]
    if str in _alternatives(key):
        return [_unquoted(text)]
    if get_origin(key_types()[key]) is tuple:
        inner = " ".join((text[1:-1] if text.startswith("[") and text.endswith("]") else text).splitlines())
        quote = "'" if inner.startswith("'") or ",'" in inner or ", '" in inner else '"'
        return [next(csv.reader([inner], quotechar=quote, skipinitialspace=True))]
    try:
        override = OverridesParser.create().parse_override(f"{key}={text}")
        values = list(islice(override.sweep_iterator(), MAX_TRIALS + 1)) if override.is_sweep_override() else None
    except (HydraException, ValueError):
        raise UserError(f'{key} cannot be "{text}". Give a value, or several as in 1,2,3 or range(1,4).') from None
    require(values != [], f"{key}={text} holds no value.")
    return values or [override.value()]


def _unquoted(text: str) -> str:
    """Hydra's users quote awkward values out of habit."""
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text

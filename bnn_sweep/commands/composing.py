"""From overrides to one `Config` for each trial, through Hydra's groups."""

import math
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import yaml
from hydra import compose, initialize_config_dir
from hydra.core.config_store import ConfigStore
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from bnn_sweep.commands.config import Config, typed_config
from bnn_sweep.commands.overrides import GROUPS, MAX_TRIALS, Axes, is_literal, is_path, parse_overrides, require_known
from bnn_sweep.support.digests import digest
from bnn_sweep.support.errors import UserError, nearest, require
from bnn_sweep.support.files import user_path
from bnn_sweep.support.resources import resource_folder


def expand(typed: Axes) -> list[Config]:
    """Cross the sweep's cases and axes with what was typed. A typed key replaces the sweep's own."""
    _composed.cache_clear()  # a file may have changed since the last call
    sweep = _config({key: values[0] for key, values in typed.items()}).sweep
    cases = [parse_overrides(case) for case in sweep.cases]
    of_this_app = [case for case in cases if case.get("app", [None])[0] in typed.get("app", ())]
    grids = [{**parse_overrides(sweep.over), **case, **typed} for case in of_this_app or cases or [{}]]
    count = sum(math.prod(map(len, axes.values())) for axes in grids)
    require(count <= MAX_TRIALS, f"This sweep has more than {MAX_TRIALS:,} trials. Split it, or give fewer values.")
    points = (dict(zip(axes, values, strict=True)) for axes in grids for values in product(*axes.values()))
    return list(dict.fromkeys(map(_config, points)))


def choices(group: str) -> dict[str, Path]:
    folder = resource_folder("experiments") if group == "experiment" else resource_folder("conf") / group
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def _config(point: Mapping[str, Any]) -> Config:
    groups = tuple((key, value) for key, value in point.items() if key in GROUPS)
    return typed_config(_composed(groups) | {key: value for key, value in point.items() if key not in GROUPS})


@cache
def _composed(groups: tuple[tuple[str, str], ...]) -> dict[str, Any]:
    place = " in " + " ".join(f"{group}={choice}" for group, choice in groups)
    try:
        overrides = [f"{group}={_hydra_name(group, choice)}" for group, choice in groups]
        with initialize_config_dir(str(resource_folder("conf")), version_base=None):
            values = dict(_flat(OmegaConf.to_container(compose("config", overrides), resolve=True)))
    except (HydraException, OmegaConfBaseException, yaml.YAMLError, UnicodeError) as error:
        raise UserError(f"The config{place} cannot be read: {' '.join(str(error).split()[:40])}") from None
    for key in values:
        require_known(key, place)
        require(key not in GROUPS or key in ("app", "backend"), f'"{key}"{place} must hold keys, not a single value.')
    return values


def file_of(group: str, choice: str) -> Path:
    """Where a group's choice is written. It may not exist."""
    return choices(group).get(choice) or user_path(choice if choice.endswith((".yaml", ".yml")) else f"{choice}.yaml")


def _hydra_name(group: str, choice: str) -> str:
    """Overlays and users' own files lie outside conf/, so they are handed to Hydra here."""
    known, path = choices(group), file_of(group, choice)
    if choice in known and group != "experiment":
        return choice
    require(path.is_file(), f'Unknown {group} "{choice}". {nearest(choice, known)} For your own, name a YAML file.')
    node = OmegaConf.load(path)
    if not isinstance(node, DictConfig):
        raise UserError(f"{path} must hold keys and their values.")
    # YAML would make a truth value of the class `yes`, and the number 8 of the column `010`.
    as_written = dict(_flat(yaml.load(path.read_bytes(), yaml.BaseLoader) or {}))
    for key, value in _flat(OmegaConf.to_container(node)):
        if value is None or not is_literal(key) or "${" in str(text := as_written.get(key, value)):
            continue
        if key.startswith("data.") and is_path(key) and isinstance(text, str):
            # Beside the file, so that it works from any folder. A run's config.yaml has the paths as they were typed.
            places = path.parent / user_path(text), user_path(text)
            text = str(next(filter(Path.exists, places), places[0]))
        OmegaConf.update(node, key, text, merge=False)
    if group == "app":
        node.setdefault("app", path.stem)
    name = f"file_{digest(path.absolute())}"
    ConfigStore.instance().store(name, node, group, package="_global_")
    return name


def _flat(values: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        yield from _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else [(f"{prefix}{key}", value)]

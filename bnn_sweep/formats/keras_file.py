"""The layers of a Keras `.h5` or `.keras` file as plain data. Keras is not involved, so nothing in it can run."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import h5py
import numpy as np

from bnn_sweep.formats.chain import MAX_LAYER_WEIGHTS, refusal, unsupported
from bnn_sweep.ir.arrays import Floats
from bnn_sweep.support.errors import require

MAX_MEMBER_BYTES = 1 << 30
TRUSTED_PACKAGES = ("builtins", "keras", "tf_keras", "larq")


@dataclass(frozen=True, eq=False)
class KerasObject:
    """A layer, a quantiser or an activation."""

    kind: str
    config: dict[str, Any]
    weights: tuple[Floats, ...] = ()

    @property
    def name(self) -> str:
        return str(self.config["name"])

    def part(self, key: str) -> "KerasObject | None":
        """The quantiser or activation under this key of the config."""
        entry = self.config.get(key)
        if isinstance(entry, dict):
            is_function = entry["class_name"] == "function"
            return KerasObject(entry["config"], {}) if is_function else KerasObject(_kind(entry), entry["config"])
        return None if entry in (None, "linear") else KerasObject(entry, {})


@dataclass(frozen=True, eq=False)
class KerasModel:
    input_shape: tuple[int, ...]  # of one row
    layers: list[KerasObject]


def read_h5(path: Path) -> KerasModel:
    with h5py.File(path, "r") as file:
        require("model_config" in file.attrs, "it holds weights but no model. Save the whole with model.save().")
        shape, entries = _chain(json.loads(file.attrs["model_config"]))
        groups = [file["model_weights"][entry["config"]["name"]] for entry in entries]
        weights = [[group[name] for name in group.attrs["weight_names"]] for group in groups]
        return KerasModel(shape, list(map(_layer, entries, weights)))


def read_keras_archive(path: Path) -> KerasModel:
    with ZipFile(path) as archive:
        is_small = all(member.file_size <= MAX_MEMBER_BYTES for member in archive.infolist())
        require(is_small, "it unpacks to more than 1 GiB. No FPGA would hold such a model.")
        shape, entries = _chain(json.loads(archive.read("config.json")))
        content = BytesIO(archive.read("model.weights.h5"))
    with h5py.File(content, "r") as file:
        # Weights are filed by class and count, not by name, and where depends on the version and the system.
        folders = [f"{top}{slash}" for top in ("layers", "_layer_checkpoint_dependencies") for slash in "/\\"]
        seen: Counter[str] = Counter()
        layers = []
        for entry in entries:
            key = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", entry["class_name"]).lower()
            names = [f"{folder}{key}{f'_{seen[key]}' if seen[key] else ''}/vars" for folder in folders]
            group: Any = next((file[name] for name in names if name in file), {})
            layers.append(_layer(entry, [group[str(index)] for index in range(len(group))]))
            seen[key] += 1
        return KerasModel(shape, layers)


def _chain(model: dict[str, Any]) -> tuple[tuple[int, ...], list[dict[str, Any]]]:
    """The input's shape and the layers after it, each of which reads only the one before."""
    config = model["config"]
    if model["class_name"] not in ("Sequential", "Functional", "Model"):
        raise refusal(model["class_name"], "it is a subclassed model, which is code", "Build it with keras.Sequential")
    entries = config["layers"]
    if model["class_name"] != "Sequential":
        names = [entry["config"]["name"] for entry in entries]
        advice = "Only a single chain of layers can"
        for entry, name, before in zip(entries[1:], names[1:], names, strict=False):
            if entry["class_name"] == "TFOpLambda":
                raise unsupported(name, "TFOpLambda")
            if [source[0] for call in entry["inbound_nodes"] for source in call] != [before]:
                raise refusal(name, "it reads something other than the layer before it", advice)
            if entry["inbound_nodes"][0][0][3].get("training"):
                raise refusal(name, "it is always called with training=True", "Leave that argument out")
        if [output[0] for output in config["output_layers"]] != names[-1:]:
            raise refusal(config["output_layers"][0][0], "it is one of several outputs", advice)
    shape = entries[0]["config"]["batch_input_shape"][1:]
    return tuple(shape), [entry for entry in entries if entry["class_name"] != "InputLayer"]


def _kind(entry: dict[str, Any]) -> str:
    """A user's own class keeps its module, so that it is not taken for Larq's of the same name."""
    module = entry.get("module", "keras")
    is_known = str(module).split(".")[0] in TRUSTED_PACKAGES
    return entry["class_name"] if is_known else ".".join([module or "custom", entry["class_name"]])


def _layer(entry: dict[str, Any], datasets: list[h5py.Dataset]) -> KerasObject:
    for dataset in datasets:
        is_plain = dataset.size <= MAX_LAYER_WEIGHTS and not (dataset.external or dataset.is_virtual)
        if not is_plain:
            cause = f"its weights lie in another file, or number more than {MAX_LAYER_WEIGHTS:,}"
            raise refusal(entry["config"]["name"], cause, "Save a smaller model with model.save()")
    return KerasObject(_kind(entry), entry["config"], tuple(np.asarray(each, np.float32) for each in datasets))

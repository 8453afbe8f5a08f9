"""`network.json`: a `Network` as plain JSON with a format version."""

import json
from dataclasses import asdict
from operator import index
from pathlib import Path
from typing import Any

import numpy as np

from bnn_sweep.ir.arrays import Integers
from bnn_sweep.ir.encoder import Encoder
from bnn_sweep.ir.layers import (
    ArgmaxLayer,
    Comparator,
    ComparatorLayer,
    HiddenLayer,
    OutputLayer,
    Table,
    TableLayer,
    ThresholdLayer,
)
from bnn_sweep.ir.network import Label, Network
from bnn_sweep.support.errors import UserError, require

FORMAT = "bnn-sweep network"
FORMAT_VERSION = 1
FILE_NAME = "network.json"
WEIGHT_SIGNS = "-0+"


def network_to_text(network: Network) -> str:
    """Equal networks give equal text."""
    document = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "classes": network.classes,
        "encoder": network.encoder.to_json(),
        "layers": [_layer_to_json(layer) for layer in network.layers],
        "output": _layer_to_json(network.output),
    }
    return json.dumps(document, allow_nan=False) + "\n"


def read_network_file(path: Path, name: str | None = None) -> Network:
    """`name` stands for the path in the error."""
    try:
        return _network_from_json(json.loads(path.read_bytes()))
    except KeyError as error:
        cause = f"it has no {error}"
    except (UserError, ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        cause = str(error).rstrip(".")
    raise UserError(f"{name or path} cannot be read as a network: {cause}.")


def _network_from_json(document: dict[str, Any]) -> Network:
    require(isinstance(document, dict) and document.get("format") == FORMAT, f'its format is not "{FORMAT}"')
    version = document["format_version"]
    require(version == FORMAT_VERSION, f"its format version, {version}, needs a newer bnn-sweep")
    layers = tuple(map(_layer_from_json, document["layers"]))
    output, classes = _layer_from_json(document["output"]), document["classes"]
    require(all(isinstance(layer, HiddenLayer) for layer in layers), "an argmax is not its last layer")
    require(isinstance(output, OutputLayer), "its output is neither a threshold nor an argmax")
    require(
        isinstance(classes, list) and all(isinstance(label, Label) for label in classes),
        "a class is no label",
    )
    return Network(Encoder.from_json(document["encoder"]), layers, output, tuple(classes))


def _layer_to_json(layer: HiddenLayer | OutputLayer) -> dict[str, Any]:
    if isinstance(layer, ComparatorLayer):
        return {"kind": "comparators", "comparators": [asdict(test) for test in layer.comparators]}
    if isinstance(layer, TableLayer):
        tables = [{"inputs": neuron.inputs, "table": f"{neuron.table:x}"} for neuron in layer.tables]
        return {"kind": "tables", "tables": tables}
    signs = np.array(list(WEIGHT_SIGNS))[layer.weights + 1]
    counting = {"inputs": layer.inputs.tolist(), "weights": ["".join(row) for row in signs.tolist()]}
    if isinstance(layer, ThresholdLayer):
        return {"kind": "thresholds", **counting, "thresholds": layer.thresholds.tolist()}
    return {"kind": "argmax", **counting, "scores": [scores.tolist() for scores in layer.scores]}


def _layer_from_json(entry: dict[str, Any]) -> Any:
    kind = entry["kind"]
    if kind == "comparators":
        return ComparatorLayer(tuple(map(_comparator, entry["comparators"])))
    if kind == "tables":
        tables = entry["tables"]
        return TableLayer(tuple(Table(tuple(map(index, each["inputs"])), int(each["table"], 16)) for each in tables))
    require(kind in ("thresholds", "argmax"), f'"{kind}" is no kind of layer')
    inputs, rows = _integers(entry["inputs"]), entry["weights"]
    require(all(len(row) == len(inputs) for row in rows), "a layer's weights do not fit its inputs")
    weights = np.array([[WEIGHT_SIGNS.find(sign) - 1 for sign in row] for row in rows], np.int8)
    if kind == "thresholds":
        return ThresholdLayer(inputs, weights, _integers(entry["thresholds"]))
    return ArgmaxLayer(inputs, weights, tuple(map(_integers, entry["scores"])))


def _comparator(entry: dict[str, Any]) -> Comparator:
    require(entry["relation"] in (">", "=="), f'"{entry["relation"]}" is no relation')
    return Comparator(index(entry["port"]), entry["relation"], int(np.int64(index(entry["constant"]))))


def _integers(values: list[int]) -> Integers:
    return np.array([index(value) for value in values], np.int64)

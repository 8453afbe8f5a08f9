"""A `Network` as QONNX nodes, and the notes by which it gets its ports and classes back."""

import json
from dataclasses import replace
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from bnn_sweep.formats.qonnx_extra import QONNX_DOMAIN
from bnn_sweep.formats.qonnx_nodes import QUANTISERS
from bnn_sweep.ir.arrays import Integers
from bnn_sweep.ir.encoder import Encoder
from bnn_sweep.ir.layers import ArgmaxLayer, ComparatorLayer, ThresholdLayer
from bnn_sweep.ir.network import Network
from bnn_sweep.support.errors import UserError, require

PRODUCER, PORTS_NOTE = "bnn-sweep", "bnn-sweep ports"
OPSET, IR_VERSION = 13, 7  # old enough for FINN and hls4ml


class _Builder:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self.shapes: list[onnx.ValueInfoProto] = []

    def add(self, kind: str, name: str, shape: tuple[int, ...], *inputs: Any, **attributes: Any) -> str:
        """Inputs are names or constants."""
        names = [each if isinstance(each, str) else f"{name}_{index}" for index, each in enumerate(inputs)]
        for each, value in zip(names, inputs, strict=True):
            if not isinstance(value, str):
                self.constants.append(numpy_helper.from_array(np.asarray(value, np.float32), each))
        domain = QONNX_DOMAIN if kind in QUANTISERS else ""
        self.nodes.append(helper.make_node(kind, names, [name], name, domain=domain, **attributes))
        self.shapes.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape))
        return name

    def layer(self, name: str, layer: ThresholdLayer | ArgmaxLayer, signs: str, kernel: Integers) -> str:
        row = (1, len(layer))
        if kernel.all():
            weights = self.add("BipolarQuant", f"{name}_weights", kernel.shape, kernel, 1)
        else:
            ternary = {"signed": 1, "narrow": 1, "rounding_mode": "ROUND"}
            weights = self.add("Quant", f"{name}_weights", kernel.shape, kernel, 1, 0, 2, **ternary)
        sums = self.add("MatMul", f"{name}_sums", row, signs, weights)
        if isinstance(layer, ArgmaxLayer):
            return self.add("MultiThreshold", name, row, sums, _rank_steps(layer), out_dtype="UINT32", data_layout="NC")
        # A sum is 2 × matches − fan-in. The result is odd, so no tool's sign of zero matters.
        bias = layer.fan_in - 2 * np.clip(layer.thresholds, -1, layer.fan_in) - 1
        return self.add("BipolarQuant", name, row, self.add("Add", f"{name}_biased", row, sums, bias), 1)


def build_model(network: Network) -> onnx.ModelProto:
    layers, width = _counting_layers(network), network.encoder.width
    builder, sources = _Builder(), range(width)
    signs = builder.add("BipolarQuant", "signs", (1, width), "x", 1)
    for index, (layer, start) in enumerate(zip(layers, network.starts, strict=True)):
        require(
            len(set(layer.inputs.tolist()) & set(sources)) == len(layer.inputs),
            f"Layer {index + 1} reads past the layer before it, and QONNX is written only for a chain of layers. "
            "Export a network that the lightning or larq backend trained.",
        )
        kernel = np.zeros((len(sources), len(layer)), np.int8)
        kernel[layer.inputs - sources.start] = layer.weights.T
        signs = builder.layer("output" if layer is network.output else f"layer{index + 1}", layer, signs, kernel)
        sources = range(start, start + len(layer))
    x = helper.make_tensor_value_info("x", TensorProto.FLOAT, (1, width))
    *inner, output = builder.shapes
    graph = helper.make_graph(builder.nodes, "bnn", [x], [output], builder.constants, value_info=inner)
    opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid(QONNX_DOMAIN, 1)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION, producer_name=PRODUCER)
    helper.set_model_props(model, {PORTS_NOTE: json.dumps({**network.encoder.to_json(), "classes": network.classes})})
    return model


def with_noted_ports(network: Network, model: onnx.ModelProto) -> Network:
    """Give back the encoder and the labels of a model that `build_model` made."""
    for note in model.metadata_props:
        if note.key == PORTS_NOTE:
            ports = json.loads(note.value)
            classes, encoder = tuple(ports.pop("classes")), Encoder.from_json(ports)
            require(encoder.width == network.encoder.width, "its noted ports do not fit its input. Export it again.")
            return replace(network, encoder=encoder, classes=classes)
    return network


def _counting_layers(network: Network) -> list[ThresholdLayer | ArgmaxLayer]:
    layers = [layer for layer in network.layers if isinstance(layer, ThresholdLayer)]
    if len(layers) < len(network.layers):
        is_table = any(not isinstance(layer, ThresholdLayer | ComparatorLayer) for layer in network.layers)
        raise UserError(
            f"This network has {'truth tables' if is_table else 'comparators on its inputs'}, and QONNX is written "
            "only for threshold neurons. Train one with backend=lightning data.encoder=binary."
        )
    return [*layers, network.output]


def _rank_steps(layer: ArgmaxLayer) -> Integers:
    """For each class, the least sum at which its score reaches each rank, so that counting them gives the rank."""
    distinct = np.unique(np.concatenate(layer.scores))
    ranks = distinct[1:] if len(distinct) > 1 else distinct
    return np.array([2 * np.searchsorted(scores, ranks) - (len(scores) - 1) for scores in layer.scores])

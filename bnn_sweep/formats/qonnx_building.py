"""A `Network` as QONNX nodes."""

from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from bnn_sweep.formats.comparator_neurons import feature_layers
from bnn_sweep.formats.qonnx_extra import QONNX_DOMAIN
from bnn_sweep.formats.qonnx_nodes import QUANTISERS
from bnn_sweep.formats.qonnx_notes import add_note
from bnn_sweep.ir.arrays import Integers
from bnn_sweep.ir.features import Features
from bnn_sweep.ir.layers import ArgmaxLayer, ComparatorLayer, ThresholdLayer
from bnn_sweep.ir.network import Network
from bnn_sweep.support.errors import require

PRODUCER = "bnn-sweep"
OPSET, IR_VERSION = 13, 7  # what FINN's and hls4ml's older ONNX can open
NOT_A_CHAIN = (
    "This network has truth tables or skips a layer, and QONNX is written only for a chain of threshold neurons. "
    "Train one with backend=lightning."
)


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

    def sums(self, name: str, signs: str, kernel: Integers) -> str:
        if (np.abs(kernel) == 1).all():
            weights = self.add("BipolarQuant", f"{name}_weights", kernel.shape, kernel, 1)
        else:
            bits = max(1, int(np.abs(kernel).max())).bit_length() + 1
            symmetric = {"signed": 1, "narrow": 1, "rounding_mode": "ROUND"}
            weights = self.add("Quant", f"{name}_weights", kernel.shape, kernel, 1, 0, bits, **symmetric)
        return self.add("MatMul", f"{name}_sums", (1, kernel.shape[1]), signs, weights)

    def neurons(self, name: str, signs: str, kernel: Integers, bias: Integers) -> str:
        row = 1, len(bias)
        biased = self.add("Add", f"{name}_biased", row, self.sums(name, signs, kernel), bias)
        return self.add("BipolarQuant", name, row, biased, 1)

    def layer(self, name: str, layer: ThresholdLayer | ArgmaxLayer, signs: str, sources: Integers) -> str:
        """`signs` are the values of the signals numbered `sources`, which rise."""
        require(np.isin(layer.inputs, sources).all(), NOT_A_CHAIN)
        kernel = np.zeros((len(sources), len(layer)), np.int16)
        np.add.at(kernel, np.searchsorted(sources, layer.inputs), layer.weights.T)
        if isinstance(layer, ArgmaxLayer):
            inputs = self.sums(name, signs, kernel), _rank_steps(layer)
            return self.add("MultiThreshold", name, (1, len(layer)), *inputs, out_dtype="UINT32", data_layout="NC")
        # A sum is 2 × matches − fan-in. With this bias it is odd, so no tool's sign of zero matters.
        return self.neurons(name, signs, kernel, layer.fan_in - 2 * np.clip(layer.thresholds, -1, layer.fan_in) - 1)


def build_model(network: Network) -> onnx.ModelProto:
    builder, width, features = _Builder(), network.encoder.width, _features(network)
    signs, sources = builder.add("BipolarQuant", "signs", (1, width), "x", 1), features.signals
    if len(features.comparators):
        for name, (kernel, bias) in zip(("digits", "features"), feature_layers(features), strict=True):
            signs = builder.neurons(name, signs, kernel, bias)
    for index, (layer, start) in enumerate(zip(network.layers, network.starts, strict=False)):
        if isinstance(layer, ThresholdLayer):
            signs = builder.layer(f"layer{index + 1}", layer, signs, sources)
            sources = np.arange(start, start + len(layer))
        else:
            require(layer is features.comparators or not len(layer), NOT_A_CHAIN)
    builder.layer("output", network.output, signs, sources)
    x = helper.make_tensor_value_info("x", TensorProto.FLOAT, (1, width))
    *inner, output = builder.shapes
    graph = helper.make_graph(builder.nodes, "bnn", [x], [output], builder.constants, value_info=inner)
    opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid(QONNX_DOMAIN, 1)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION, producer_name=PRODUCER)
    add_note(model, features, network.classes)
    return model


def _features(network: Network) -> Features:
    first, *later = *network.layers, network.output
    if not (isinstance(first, ComparatorLayer) and len(first)):
        return Features.plain(network.encoder)
    port_bits = sorted(signal for signal in network.reads(later[0]) if signal < network.encoder.width)
    return Features(network.encoder, tuple(port_bits), first)


def _rank_steps(layer: ArgmaxLayer) -> Integers:
    """For each class, the least sum at which its score reaches each rank, so that counting them gives the rank."""
    distinct = np.unique(np.concatenate(layer.scores))
    ranks = distinct[1:] if len(distinct) > 1 else distinct
    return np.array([2 * np.searchsorted(scores, ranks) - (len(scores) - 1) for scores in layer.scores])

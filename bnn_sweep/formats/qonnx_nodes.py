"""What the accepted QONNX operators compute."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import onnx
from onnx.reference import ReferenceEvaluator
from qonnx.custom_op.general.bipolar_quant import binary_quant
from qonnx.custom_op.general.intquant import int_quant
from qonnx.custom_op.general.multithreshold import multithreshold

from bnn_sweep.formats.chain import batch_norm, log_softmax, sigmoid, softmax, unsupported
from bnn_sweep.formats.qonnx_extra import QONNX_DOMAIN

# qonnx imports the Python module that a node's domain names, so no other domain may reach it.
QONNX_DOMAINS = (QONNX_DOMAIN, "onnx.brevitas", "finn.custom_op.general")
QUANTISERS = ("BipolarQuant", "Quant", "IntQuant", "MultiThreshold")
ELEMENTWISE = ("Add", "Sub", "Mul", "Div", "Neg", "Relu", "Clip", "Tanh", "Sigmoid", "BatchNormalization", *QUANTISERS)
RESHAPES = ("Identity", "Reshape", "Flatten", "Squeeze", "Unsqueeze")
PRODUCTS = ("MatMul", "Gemm")
FINISHES = {"Softmax": softmax, "LogSoftmax": log_softmax}
ON_CONSTANTS = ("Constant", "Shape", "Gather", "Slice", "Concat", "Cast", "Transpose", "Pow", "Sqrt", "Reciprocal")


@dataclass(frozen=True, eq=False)
class Node:
    proto: onnx.NodeProto
    opset: int

    def __post_init__(self) -> None:
        domains = QONNX_DOMAINS if self.kind in QUANTISERS else ("", "ai.onnx")
        if self.kind not in (*ELEMENTWISE, *RESHAPES, *PRODUCTS, *FINISHES, *ON_CONSTANTS):
            raise unsupported(self.name, self.kind)
        if self.proto.domain not in domains:
            raise unsupported(self.name, f"{self.proto.domain}.{self.kind}")

    @property
    def kind(self) -> str:
        return self.proto.op_type

    @cached_property
    def name(self) -> str:
        """The torch module's name, where the exporter kept it beside the node's own."""
        notes = {note.key: note.value for note in self.proto.metadata_props}
        scopes = re.findall(r"'([^']+)'[,\]]", notes.get("pkg.torch.onnx.name_scopes", "").removeprefix("[''"))
        return scopes[-2] if len(scopes) > 1 else self.proto.name or self.proto.output[0]

    @cached_property
    def attributes(self) -> dict[str, Any]:
        return {each.name: onnx.helper.get_attribute_value(each) for each in self.proto.attribute}

    @cached_property
    def _reference(self) -> Callable[..., Any]:
        return ReferenceEvaluator(self.proto, opsets={self.proto.domain: self.opset}).run

    def evaluate(self, *inputs: Any) -> np.ndarray:
        option = self.attributes.get
        if self.kind == "BipolarQuant":
            return binary_quant(*inputs)
        if self.kind in ("Quant", "IntQuant"):
            return int_quant(*inputs, option("signed"), option("narrow"), option("rounding_mode", b"ROUND").decode())
        if self.kind == "MultiThreshold":
            return multithreshold(*inputs, option("out_scale"), option("out_bias"))
        if self.kind == "Sigmoid":
            return sigmoid(*inputs)
        if self.kind == "BatchNormalization":
            scale, shift, mean, variance = (each.reshape(-1, *[1] * (inputs[0].ndim - 2)) for each in inputs[1:])
            spread = np.sqrt(variance + np.float32(option("epsilon", 1e-5)))
            return batch_norm(1 / spread, scale, shift, mean)(inputs[0])
        return np.asarray(self._reference(None, dict(zip(self.proto.input, inputs, strict=True)))[0])

    def is_multibit(self, inputs: list[Any]) -> bool:
        if self.kind == "MultiThreshold":
            return inputs[1].shape[1] > 1
        return self.kind in ("Quant", "IntQuant") and bool(np.any(inputs[3] > 1))

    @property
    def boundary(self) -> float | None:
        """As in `Elementwise`."""
        is_unsigned = self.attributes.get("signed") == 0 or self.kind == "Relu"
        is_count = self.kind == "MultiThreshold" and self.attributes.get("out_bias", 0) == 0
        return 0.5 if self.kind == "Sigmoid" else 0.0 if is_unsigned or is_count else None

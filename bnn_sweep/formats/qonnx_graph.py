"""A QONNX graph as a `Chain`, and the same graph under qonnx's own executor."""

import math
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper
from qonnx.core.modelwrapper import ModelWrapper
from qonnx.core.onnx_exec import execute_onnx

from bnn_sweep.formats.chain import MAX_WIDTH, Chain, Elementwise, Product, refusal, unsupported
from bnn_sweep.formats.qonnx_extra import QONNX_DOMAIN
from bnn_sweep.formats.qonnx_nodes import ELEMENTWISE, FINISHES, PRODUCTS, QUANTISERS, RESHAPES, Node
from bnn_sweep.ir.arrays import Floats
from bnn_sweep.support.errors import require

DECLARED_LEVELS = {"BINARY": (0.0, 1.0), "BIPOLAR": (-1.0, 1.0)}
CHAIN_ADVICE = "Only a single chain of layers can"


class Graph:
    """Walks the nodes once with a batch of zeros, which gives every constant and every shape."""

    def __init__(self, model: onnx.ModelProto) -> None:
        self.model, graph = model, model.graph
        self._constants = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
        inputs = [each for each in graph.input if each.name not in self._constants]
        require(len(inputs) == len(graph.output) == 1, f"it does not have one input and one output. {CHAIN_ADVICE}.")
        self._input = self._latest = inputs[0].name
        self._values = {self._input: _zeros(inputs[0]), "": None, **self._constants}
        self._varying = {self._input}
        self._steps: list[Product | Elementwise] = []
        self._finish: Node | None = None
        self._latest_kind = ""
        opset = next(each.version for each in model.opset_import if each.domain in ("", "ai.onnx"))
        for node in [Node(proto, opset) for proto in graph.node]:
            self._visit(node)
        require(graph.output[0].name == self._latest, f"its output is not its last layer's. {CHAIN_ADVICE}.")

    def chain(self) -> Chain:
        notes = [each for each in self.model.graph.quantization_annotation if each.tensor_name == self._input]
        types = [note.value for each in notes for note in each.quant_parameter_tensor_names]
        levels = next((DECLARED_LEVELS[name] for name in types if name in DECLARED_LEVELS), None)
        finish = FINISHES[self._finish.kind] if self._finish else np.asarray
        return Chain(self._values[self._input][0].size, self._steps, finish, levels)

    def execute(self, rows: Floats) -> Floats:
        """Run qonnx's executor on flat rows. It needs every shape spelt out, for this number of rows."""
        model = onnx.ModelProto()
        model.CopyFrom(self.model)
        graph = model.graph
        del graph.input[:], graph.output[:], graph.value_info[:]
        shapes = {name: value.shape for name, value in self._values.items() if name}
        shapes |= {name: (len(rows), *shapes[name][1:]) for name in self._varying}
        for name, shape in shapes.items():
            kind = helper.np_dtype_to_tensor_dtype(self._values[name].dtype)
            place = {self._input: graph.input, self._latest: graph.output}.get(name, graph.value_info)
            place.append(helper.make_tensor_value_info(name, kind, shape))
        for node in graph.node:
            node.domain = QONNX_DOMAIN if node.op_type in QUANTISERS else ""
            if node.op_type in RESHAPES and node.output[0] in self._varying:
                target = f"{node.output[0]} for a batch"
                graph.initializer.append(numpy_helper.from_array(np.array(shapes[node.output[0]], np.int64), target))
                node.CopyFrom(helper.make_node("Reshape", [node.input[0], target], node.output))
        for opset in model.opset_import:
            opset.domain = "" if opset.domain == "ai.onnx" else opset.domain
        outputs = execute_onnx(ModelWrapper(model), {self._input: rows.reshape(shapes[self._input])})
        return outputs[self._latest].reshape(len(rows), -1)

    def _visit(self, node: Node) -> None:
        names, output = list(node.proto.input), node.proto.output[0]
        inputs = [self._values[name] for name in names]
        read = [name for name in names if name in self._varying]
        if read and node.kind != "Shape":
            if read != [self._latest] or self._finish:
                raise refusal(node.name, "it reads something other than the layer before it", CHAIN_ADVICE)
            if (self._latest_kind, node.kind) == ("Relu", "BipolarQuant"):
                cause = "Brevitas has written a 1-bit QuantReLU as the sign of a ReLU, which is always +1"
                raise refusal(node.name, cause, "Use a QuantIdentity with a signed binary quantiser, and train again")
            self._latest_kind = node.kind
            result = np.asarray(node.evaluate(*inputs), np.float32)
            self._add_step(node, inputs, names.index(self._latest), result)
            self._varying.add(output)
            self._values[output], self._latest = result, output
        else:
            result = np.asarray(node.evaluate(*inputs))
            self._values[output] = result.astype(inputs[0].dtype) if node.kind in ELEMENTWISE else result

    def _add_step(self, node: Node, inputs: list[Any], position: int, result: Floats) -> None:
        data, option = inputs[position], node.attributes.get
        is_flat = data.size == len(data) * data.shape[-1]
        keeps_rows = result.shape[:1] == data.shape[:1] and (position == 0 or node.kind in ("Add", "Sub", "Mul"))
        if node.kind in PRODUCTS and is_flat and keeps_rows and inputs[1].ndim == 2 and not option("transA"):
            kernel = inputs[1].T if option("transB") else inputs[1]
            self._steps.append(Product(node.name, kernel * np.float32(option("alpha", 1))))
            if len(inputs) > 2 and inputs[2] is not None:
                bias = inputs[2] * np.float32(option("beta", 1))
                self._steps.append(Elementwise(node.name, lambda values: values + bias))
        elif node.kind in ELEMENTWISE and keeps_rows and result.shape == data.shape and not option("training_mode"):

            def apply(values: Floats) -> Floats:
                shaped = values.reshape(-1, *data.shape[1:])
                return node.evaluate(*inputs[:position], shaped, *inputs[position + 1 :]).reshape(values.shape)

            self._steps.append(Elementwise(node.name, apply, node.is_multibit(inputs), node.boundary))
        elif node.kind in FINISHES and data.ndim == 2 and data.shape[1] > 1 and option("axis", -1) in (1, -1):
            self._finish = node
        elif not (node.kind in RESHAPES and keeps_rows):
            raise unsupported(node.name, f"{node.kind} on the shape {data.shape}")


def _zeros(declared: onnx.ValueInfoProto) -> Floats:
    tensor = declared.type.tensor_type
    batch, *row = [axis.dim_value for axis in tensor.shape.dim]
    require(
        tensor.elem_type == onnx.TensorProto.FLOAT and row and 0 < math.prod(row) <= MAX_WIDTH,
        f"its input is not a batch of float32 rows with 1 to {MAX_WIDTH:,} values. Export it with such an input.",
    )
    return np.zeros((max(1, batch), *row), np.float32)

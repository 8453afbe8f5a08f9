"""Files that real Brevitas writes, and ours under qonnx's own tools."""

import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bnn_sweep.formats.agreement import probe_rows
from bnn_sweep.formats.comparator_neurons import feature_layers
from bnn_sweep.formats.qonnx_export import write_qonnx
from bnn_sweep.formats.qonnx_extra import require_qonnx
from bnn_sweep.formats.reading import load_network, read_network
from bnn_sweep.ir.encoder import Encoder, Port
from bnn_sweep.ir.features import Features
from bnn_sweep.ir.folding import DenseLayer, fold_network
from bnn_sweep.ir.layers import ThresholdLayer
from bnn_sweep.support.errors import CheckError, UserError
from tests import needs
from tests.formats.simulated import simulated_answers
from tests.networks import dense_network, mixed_network, random_bits

pytestmark = pytest.mark.filterwarnings("ignore")

WIDTH = 24
X = random_bits(1, 3000, WIDTH)
SIGNS = X.astype(np.float32) * 2 - 1


@pytest.fixture(autouse=True, scope="module")
def libraries():
    global onnx, torch, nn, quant_nn, quantisers, export_qonnx, FC, CommonActQuant, CommonWeightQuant
    needs.module("qonnx")
    needs.module("brevitas")
    require_qonnx()
    import brevitas.nn as quant_nn
    import brevitas.quant as quantisers
    import onnx
    import torch
    from brevitas.export import export_qonnx
    from brevitas_examples.bnn_pynq.models.common import CommonActQuant, CommonWeightQuant
    from brevitas_examples.bnn_pynq.models.FC import FC
    from torch import nn


@pytest.fixture(autouse=True)
def seeded(libraries):
    torch.manual_seed(0)


def sign(bits=1):
    return quant_nn.QuantIdentity(act_quant=CommonActQuant, bit_width=bits)


def linear(inputs, neurons, bits=1, bias=False):
    layer = quant_nn.QuantLinear(inputs, neurons, bias, weight_quant=CommonWeightQuant, weight_bit_width=bits)
    nn.init.uniform_(layer.weight, -1, 1)
    return layer


def scaled_linear(inputs, neurons, bias=False):
    """Brevitas's own binary weights are ±0.1."""
    return quant_nn.QuantLinear(inputs, neurons, bias, weight_quant=quantisers.SignedBinaryWeightPerTensorConst)


def exported(model, inputs, folder, dynamo=False, batch=1):
    """A few steps of training make the scales and statistics the model's own."""
    rows, optimiser = torch.from_numpy(inputs), torch.optim.Adam(model.parameters(), 0.01)
    for _ in range(8):
        optimiser.zero_grad()
        outputs = model(rows[:500])
        (outputs - torch.from_numpy(SIGNS[:500, : outputs.shape[1]])).square().mean().backward()
        optimiser.step()
    export_qonnx(model.eval(), rows[:batch], str(folder / "model.onnx"), dynamo=dynamo)
    return folder / "model.onnx"


def answers(model, inputs, is_class_one=lambda outputs: outputs >= 0):
    outputs = model(torch.from_numpy(inputs)).detach().numpy()
    classes = outputs.argmax(axis=1) if outputs.shape[1] > 1 else is_class_one(outputs[:, 0]).astype(int)
    assert len(set(classes)) > 1
    return classes.tolist()


def refusal(path):
    with pytest.raises(UserError) as caught:
        load_network(path)
    return str(caught.value).removeprefix(f"{path}: ")


@pytest.mark.parametrize(("dynamo", "weight_bits"), [(True, 1), (False, 1), (False, 2)])
def test_the_tutorial_network_agrees_with_its_circuit(tmp_path, dynamo, weight_bits):
    """Grey pixels from 0 to 1, `2x − 1`, and TensorNorm, whose classes often tie."""
    pixels = np.random.default_rng(0).random((500, 1, 4, 6), np.float32)
    model = FC(10, weight_bits, 1, 1, 1, [12, 8], (4, 6))
    imported = read_network(exported(model, pixels, tmp_path, dynamo))
    assert imported.check == (
        "Bit i of x is the model's input i: 0 stands for 0 and 1 for 1 (input_levels). "
        "The network agrees with qonnx's executor on 4,096 rows."
    )
    x = (pixels >= 0.5).reshape(500, -1).astype(np.uint8)
    assert simulated_answers(imported.network, x, tmp_path) == answers(model, pixels)


STACKS = {
    "scaled weights and activations": lambda: [
        quant_nn.QuantIdentity(act_quant=quantisers.SignedBinaryActPerTensorConst),
        scaled_linear(WIDTH, 9, True),
        nn.BatchNorm1d(9),
        nn.Hardtanh(),
        sign(),
        scaled_linear(9, 4, True),
        nn.Softmax(1),
    ],
    "ternary weights with a scale for each neuron": lambda: [
        quant_nn.QuantLinear(WIDTH, 9, weight_bit_width=2, weight_scaling_per_output_channel=True),
        nn.BatchNorm1d(9),
        nn.Dropout(0.5),
        sign(),
        quant_nn.QuantLinear(9, 3, weight_bit_width=2),
        nn.LogSoftmax(1),
    ],
    "one output of zero": lambda: [nn.Flatten(), linear(WIDTH, 8), sign(), linear(8, 1)],
    "one binary output": lambda: [sign(), linear(WIDTH, 8), sign(), linear(8, 1, bias=True), sign()],
}


@pytest.mark.parametrize("dynamo", [False, True])
@pytest.mark.parametrize("stack", STACKS)
def test_the_network_answers_as_the_torch_model(tmp_path, stack, dynamo):
    model = nn.Sequential(*STACKS[stack]())
    network = load_network(exported(model, SIGNS, tmp_path, dynamo, batch=3))
    assert network.classify_bits(X).tolist() == answers(model, SIGNS)


def test_a_sigmoid_of_one_half_is_class_zero(tmp_path):
    model = nn.Sequential(linear(WIDTH, 8), sign(), linear(8, 1), nn.Sigmoid())
    network = load_network(exported(model, SIGNS, tmp_path))
    assert network.classify_bits(X).tolist() == answers(model, SIGNS, lambda outputs: outputs > 0.5)


def test_an_input_declared_binary_is_zero_or_one(tmp_path):
    from qonnx.core.datatype import DataType
    from qonnx.core.modelwrapper import ModelWrapper
    from qonnx.util.cleanup import cleanup_model

    model, inputs = nn.Sequential(linear(WIDTH, 9), nn.BatchNorm1d(9), sign(), linear(9, 3)), X.astype(np.float32)
    wrapper = cleanup_model(ModelWrapper(str(exported(model, inputs, tmp_path))))
    wrapper.set_tensor_datatype("global_in", DataType["BINARY"])
    wrapper.save(str(tmp_path / "clean.onnx"))
    assert load_network(tmp_path / "clean.onnx").classify_bits(X).tolist() == answers(model, inputs)


REFUSED = {
    "'/1/act_quant/export_handler/BipolarQuant' cannot be converted exactly: Brevitas has written": lambda: [
        linear(WIDTH, 5),
        quant_nn.QuantReLU(bit_width=1),
        linear(5, 2),
    ],
    "'/0/Conv' cannot be converted exactly: it is or uses a 'Conv'.": lambda: [
        quant_nn.QuantConv1d(2, 2, 3),
        nn.Flatten(),
        linear(20, 2),
    ],
    "'/0/Gemm' cannot be converted exactly: its weights are neither binary nor ternary.": lambda: [
        nn.Linear(WIDTH, 5),
        sign(),
        linear(5, 2),
    ],
    "'/0/MatMul' cannot be converted exactly: its outputs reach the next layer with more than two values.": lambda: [
        linear(WIDTH, 5),
        sign(2),
        linear(5, 2),
    ],
    "'/0/act_quant/export_handler/Quant' cannot be converted exactly: it reads inputs of more than one bit.": lambda: [
        quant_nn.QuantIdentity(),
        linear(WIDTH, 2),
    ],
    "'/0/MatMul' cannot be converted exactly: its scale is no power of two, so rounding decides its ties": lambda: [
        scaled_linear(WIDTH, 10)
    ],
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_is_not_exact_is_refused_by_name(tmp_path, cause):
    inputs = SIGNS.reshape(-1, 2, 12) if "Conv" in cause else SIGNS
    assert refusal(exported(nn.Sequential(*REFUSED[cause]()), inputs, tmp_path)).startswith(f"layer {cause}")


def test_the_new_exporter_gives_the_modules_name(tmp_path):
    model = nn.Sequential()
    model.add_module("wide", nn.Linear(WIDTH, 2))
    assert refusal(exported(model, SIGNS, tmp_path, dynamo=True)).startswith("layer 'wide' cannot be converted")


def test_a_domain_is_never_imported(tmp_path):
    write_qonnx(dense_network(0), tmp_path / "model.onnx")
    model = onnx.load(tmp_path / "model.onnx")
    model.graph.node[0].domain = "tabnanny"
    onnx.save(model, tmp_path / "model.onnx")
    assert "it is or uses a 'tabnanny.BipolarQuant'" in refusal(tmp_path / "model.onnx")
    assert "tabnanny" not in sys.modules


def test_a_cut_file_is_refused(tmp_path):
    write_qonnx(dense_network(0), path := tmp_path / "model.onnx")
    path.write_bytes(path.read_bytes()[:500])
    assert refusal(path).startswith(f"{path} is damaged, or not a model that can be read (DecodeError")


@settings(max_examples=15)
@given(st.integers(0, 999), st.lists(st.integers(1, 9), max_size=2), st.integers(2, 5), st.sampled_from([1, 0.5]))
def test_a_written_network_reads_back(tmp_path_factory, seed, hidden, classes, density):
    network = replace(
        dense_network(seed, WIDTH, hidden, classes, density),
        encoder=Encoder((Port("é */", 20, True), Port("b", 4))),
        classes=tuple("abcde"[:classes]),
    )
    write_qonnx(network, path := tmp_path_factory.mktemp("qonnx") / "model.json")
    again = load_network(path)
    assert (again.encoder, again.classes) == (network.encoder, network.classes)
    assert again.classify_bits(X).tolist() == network.classify_bits(X).tolist()


@pytest.mark.parametrize("classes", [2, 4])
def test_a_written_file_passes_qonnxs_cleanup_and_runs_as_it_is(tmp_path, classes):
    from qonnx.core.modelwrapper import ModelWrapper
    from qonnx.core.onnx_exec import execute_onnx
    from qonnx.util.cleanup import cleanup_model

    network = dense_network(3, WIDTH, (9,), classes)
    first = network.layers[0]
    far_out = np.array([2**40, -(2**40), *first.thresholds[2:]])
    network = replace(network, layers=(ThresholdLayer(first.inputs, first.weights, far_out),))
    write_qonnx(network, tmp_path / "model.onnx")
    onnx.checker.check_model(tmp_path / "model.onnx")
    model = cleanup_model(ModelWrapper(str(tmp_path / "model.onnx")))
    outputs = np.vstack([execute_onnx(model, {"global_in": row[None]})["global_out"] for row in SIGNS[:30]])
    found = outputs.argmax(axis=1) if classes > 2 else (outputs[:, 0] + 1) // 2
    assert found.tolist() == network.classify_bits(X[:30]).tolist()


@settings(max_examples=12)
@given(st.integers(0, 999), st.sampled_from([3, 20, 62]))
def test_comparators_of_any_width_are_written_and_read_back(tmp_path_factory, seed, width):
    source = mixed_network(seed, width)
    features = Features(source.encoder, (0, 1), source.layers[0])
    x = probe_rows(source)
    signs = x.astype(int) * 2 - 1
    for kernel, bias in feature_layers(features):
        signs = np.sign(signs @ kernel + bias)
    assert (signs == source.signals(x)[:, features.signals].astype(int) * 2 - 1).all()

    weights = random_bits(seed, 3, len(features)).astype(np.int8) * 2 - 1
    network = fold_network(features, [DenseLayer("scores", weights, np.asarray)], "abc")
    write_qonnx(network, path := tmp_path_factory.mktemp("qonnx") / "model.onnx")
    again = load_network(path)
    assert again.layers == network.layers
    assert again.classify_bits(x).tolist() == network.classify_bits(x).tolist()


def test_a_wrong_file_is_not_left_behind(tmp_path, monkeypatch):
    from bnn_sweep.formats import qonnx_building

    other = qonnx_building.build_model(dense_network(1))
    monkeypatch.setattr(qonnx_building, "build_model", lambda _: other)
    with pytest.raises(CheckError, match="The QONNX model differs from the network"):
        write_qonnx(dense_network(0), tmp_path / "model.onnx")
    assert list(tmp_path.iterdir()) == []


def test_truth_tables_are_not_written(tmp_path):
    with pytest.raises(UserError) as caught:
        write_qonnx(mixed_network(0), tmp_path / "model.onnx")
    assert str(caught.value) == (
        "This network has truth tables or skips a layer, and QONNX is written only for a chain of threshold neurons. "
        "Train one with backend=lightning."
    )


def test_only_our_own_file_is_overwritten(tmp_path):
    write_qonnx(dense_network(0), path := tmp_path / "new" / "bnn.onnx")
    write_qonnx(dense_network(1), path)
    for theirs in (b"notes", onnx.ModelProto(producer_name="pytorch").SerializeToString()):
        path.write_bytes(theirs)
        with pytest.raises(UserError) as caught:
            write_qonnx(dense_network(0), path)
        assert str(caught.value) == f"{path} exists, and bnn-sweep did not write it. Move it, or choose another out=."
        assert path.read_bytes() == theirs

"""Models that real Larq builds and saves."""

import json
import warnings

import h5py
import numpy as np
import pytest

from bnn_sweep.formats import larq_steps, reading
from bnn_sweep.formats.reading import load_network, read_network
from bnn_sweep.support.errors import CheckError, UserError
from bnn_sweep.support.larq_import import import_larq
from tests import needs
from tests.formats.simulated import simulated_answers
from tests.networks import random_bits

WIDTH = 24
X = random_bits(1, 3000, WIDTH)
SIGNS = X.astype(np.float32) * 2 - 1
CHAIN_ONLY = "Only a chain of dense layers with binary or ternary weights and binary activations can."


@pytest.fixture(autouse=True)
def libraries():
    global keras, layers, larq
    needs.module("larq")
    tf, larq = import_larq()
    keras, layers = tf.keras, tf.keras.layers
    keras.utils.set_random_seed(0)


def dense(units, inputs="ste_sign", kernel="ste_sign", use_bias=False, **options):
    return larq.layers.QuantDense(
        units,
        input_quantizer=inputs,
        kernel_quantizer=kernel,
        kernel_constraint="weight_clip",
        use_bias=use_bias,
        **options,
    )


def model_of(*stack, shape=(WIDTH,)):
    """Biases and statistics are random, with negative and zero scales among them."""
    model, rng = keras.Sequential([keras.Input(shape), *stack]), np.random.default_rng(0)
    for variable in model.weights:
        if "kernel" not in variable.name:
            values = rng.normal(size=variable.shape)
            if "gamma" in variable.name and len(values) > 5:
                values[0] = 0
            variable.assign(np.abs(values) * 9 + 1 if "variance" in variable.name else values)
    return model


def saved(model, folder, name="model.h5"):
    with warnings.catch_warnings(action="ignore"):
        model.save(folder / name)
    return folder / name


def answers(model, inputs, is_class_one=lambda outputs: outputs >= 0):
    outputs = model(inputs.reshape(-1, *model.input_shape[1:])).numpy()
    classes = outputs.argmax(axis=1) if outputs.shape[1] > 1 else is_class_one(outputs[:, 0]).astype(int)
    assert len(set(classes)) > 1
    return classes.tolist()


def refusal(path, *levels):
    with pytest.raises(UserError) as caught:
        load_network(path, *levels)
    return str(caught.value).removeprefix(f"{path}: ")


@pytest.mark.parametrize("name", ["model.h5", "model.keras"])
def test_a_tutorial_model_agrees_with_its_circuit(tmp_path, name):
    model = keras.Sequential(
        [
            layers.Flatten(input_shape=(4, 6, 1)),
            dense(12, inputs=None),
            layers.BatchNormalization(scale=False, momentum=0.5),
            layers.Dropout(0.1),
            dense(8),
            layers.BatchNormalization(scale=False, momentum=0.5),
            dense(3),
            layers.BatchNormalization(scale=False, momentum=0.5),
            layers.Activation("softmax"),
        ]
    )
    model.compile("adam", "sparse_categorical_crossentropy")
    model.fit(SIGNS.reshape(-1, 4, 6, 1), X[:, 0] + X[:, 1], batch_size=100, verbose=0)
    imported = read_network(saved(model, tmp_path, name).rename(tmp_path / "no suffix"))
    assert imported.check == (
        "Bit i of x is the model's input i: 0 stands for -1 and 1 for 1 (input_levels). "
        "The network agrees with Larq on 4,096 rows."
    )
    assert simulated_answers(imported.network, X[:500], tmp_path) == answers(model, SIGNS[:500])


STACKS = {
    "bias only": lambda: [dense(9, use_bias=True), dense(4, use_bias=True)],
    "sums of zero and tied classes": lambda: [dense(8), dense(5)],
    "one output of zero": lambda: [dense(8), dense(1)],
    "two outputs": lambda: [dense(8), dense(2, activation="softmax")],
    "no hidden layer": lambda: [dense(3), layers.Softmax()],
    "negative and zero scales": lambda: [
        dense(9, use_bias=True),
        layers.BatchNormalization(epsilon=2.0),
        dense(7),
        layers.BatchNormalization(center=False),
    ],
    "ternary": lambda: [
        dense(9, kernel="ste_tern"),
        dense(4, kernel=larq.quantizers.SteTern(ternary_weight_networks=True)),
    ],
    "scaled weights": lambda: [
        dense(9, "approx_sign", "magnitude_aware_sign"),
        layers.BatchNormalization(),
        dense(4, "swish_sign", "magnitude_aware_sign", True),
    ],
    "activations of 0 and 1": lambda: [dense(9, "ste_heaviside"), dense(4, "ste_heaviside", "ste_heaviside")],
    "dorefa": lambda: [dense(9, kernel=larq.quantizers.DoReFa(1, "weights")), dense(4, larq.quantizers.DoReFa(1))],
    "quantisers as layers": lambda: [
        layers.Reshape((2, 12)),
        layers.GaussianNoise(1),
        layers.Reshape((-1,)),
        dense(9, activation="hard_tanh"),
        larq.quantizers.SteSign(),
        dense(9, None),
        layers.Activation(larq.quantizers.ApproxSign()),
        layers.Activation("linear"),
        dense(3, None),
    ],
}


@pytest.mark.parametrize("stack", STACKS)
def test_the_network_answers_as_the_model_with_and_without_larq(tmp_path, monkeypatch, stack):
    model = model_of(*STACKS[stack]())
    expected = answers(model, SIGNS)
    assert load_network(saved(model, tmp_path, "model.keras")).classify_bits(X).tolist() == expected
    monkeypatch.setattr(reading, "larq_is_installed", lambda: False)
    imported = read_network(saved(model, tmp_path))
    assert imported.network.classify_bits(X).tolist() == expected
    assert "The check against Larq was skipped: it is not installed" in imported.check


def test_classes_with_their_own_scales_keep_their_ties(tmp_path):
    model = model_of(dense(8), dense(4), layers.BatchNormalization(epsilon=0.25))
    scales, shifts = [0.5, 1.5, -0.75, 0.25], [1.0, -2.0, 0.5, 1.5]
    model.layers[-1].set_weights([np.array(each) for each in (scales, shifts, [0] * 4, [0.75] * 4)])
    top_two = np.sort(model(SIGNS).numpy())[:, -2:]
    assert (top_two[:, 0] == top_two[:, 1]).sum() > 100
    assert load_network(saved(model, tmp_path)).classify_bits(X).tolist() == answers(model, SIGNS)


def test_a_sigmoid_of_one_half_is_class_zero_as_in_keras(tmp_path):
    model = model_of(dense(8), dense(1, activation="sigmoid"))
    assert (model(SIGNS).numpy() == 0.5).any()
    expected = answers(model, SIGNS, lambda outputs: outputs > 0.5)
    assert load_network(saved(model, tmp_path)).classify_bits(X).tolist() == expected


@pytest.mark.parametrize(
    ("scale", "offset", "given", "levels"),
    [(2, -1, None, (0, 1)), (1 / 255, 0, None, (0, 255)), (1, 0, (0, 1), (0, 1)), (1, 0, (3, -1), (3, -1))],
)
def test_what_a_bit_stands_for(tmp_path, scale, offset, given, levels):
    model = model_of(layers.Rescaling(scale, offset), dense(9, None), layers.BatchNormalization(), dense(3))
    imported = read_network(saved(model, tmp_path), given)
    assert f"0 stands for {levels[0]} and 1 for {levels[1]} " in imported.check
    assert imported.network.classify_bits(X).tolist() == answers(model, np.float32(levels)[X])


def test_levels_that_the_quantiser_cannot_tell_apart_are_refused(tmp_path):
    assert refusal(saved(model_of(dense(3, name="first")), tmp_path), (0, 1)) == (
        "layer 'first' cannot be converted exactly: it gives the same for inputs of 0 and 1. "
        "If its inputs take only two values, name them, as in input_levels=[0,1]."
    )


def test_a_functional_model_must_be_a_chain(tmp_path):
    inputs = keras.Input((WIDTH,))
    hidden = dense(WIDTH)(inputs)
    chain = keras.Model(inputs, dense(3)(hidden))
    assert load_network(saved(chain, tmp_path)).classify_bits(X).tolist() == answers(chain, SIGNS)
    residual = keras.Model(inputs, dense(3)(layers.Add(name="skip")([inputs, hidden])))
    assert refusal(saved(residual, tmp_path)) == (
        "layer 'skip' cannot be converted exactly: it reads something other than the layer before it. "
        "Only a single chain of layers can."
    )


REFUSED = {
    f"it is or uses a 'QuantConv1D'. {CHAIN_ONLY}": lambda: [
        layers.Reshape((12, 2)),
        larq.layers.QuantConv1D(2, 3, name="culprit"),
        layers.Flatten(),
        dense(2),
    ],
    f"it is or uses a 'gelu'. {CHAIN_ONLY}": lambda: [dense(5, activation="gelu", name="culprit"), dense(2)],
    "its weights are neither binary nor ternary. Give it a binary or ternary weight quantiser, and train again.": (
        lambda: [dense(5), dense(5, kernel=None, name="culprit"), dense(2)]
    ),
    "its outputs reach the next layer with more than two values. Follow it with a 1-bit quantiser, and train again.": (
        lambda: [dense(5, name="culprit"), dense(2, "ste_tern")]
    ),
    "it reads inputs of more than one bit. If its inputs take only two values, name them, as in input_levels=[0,1].": (
        lambda: [dense(5, larq.quantizers.DoReFa(8), name="culprit"), dense(2)]
    ),
    "each of its inputs has a scale of its own. Quantise them to 1 bit with one scale, and train again.": (
        lambda: [layers.BatchNormalization(scale=False), dense(2, None, name="culprit")]
    ),
    "its input has more than one axis. Put a Flatten before it.": (
        lambda: [layers.Reshape((12, 2)), dense(2, name="culprit")]
    ),
    "its softmax is not the last step over two classes or more. Take the softmax out.": (
        lambda: [dense(5, activation="softmax", name="culprit"), dense(2)]
    ),
    "it does not compute in float32. Save it with the float32 policy.": (
        lambda: [dense(2), layers.BatchNormalization(dtype="mixed_float16", name="culprit")]
    ),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_is_not_exact_is_refused_by_name(tmp_path, cause):
    path = saved(model_of(*REFUSED[cause]()), tmp_path)
    assert refusal(path) == f"layer 'culprit' cannot be converted exactly: {cause}"


@pytest.mark.parametrize("name", ["model.h5", "model.keras"])
def test_a_lambda_is_never_run(tmp_path, name):
    marker = tmp_path / "ran"
    touch = layers.Lambda(lambda x, to: open(to, "w").close() or x, arguments={"to": str(marker)}, name="mine")  # noqa: PTH123
    path = saved(model_of(touch, dense(2)), tmp_path, name)
    marker.unlink()
    assert refusal(path) == f"layer 'mine' cannot be converted exactly: it is or uses a 'Lambda'. {CHAIN_ONLY}"
    assert not marker.exists()


def test_a_wrong_reading_is_caught_by_larq(tmp_path, monkeypatch):
    path = saved(model_of(dense(8), dense(3)), tmp_path)
    monkeypatch.setitem(larq_steps.QUANTISERS, "SteSign", lambda _, values: np.where(values > 0, 1.0, -1.0))
    with pytest.raises(CheckError, match=r"the converted network differs from Larq on [\d,]+ of 4,096 rows"):
        load_network(path)


def test_incomplete_files_are_refused(tmp_path):
    model = model_of(dense(8), dense(3))
    model.save_weights(tmp_path / "weights.h5")
    assert refusal(tmp_path / "weights.h5") == "it holds weights but no model. Save the whole with model.save()."
    for name in ("cut.h5", "cut.keras"):
        path = saved(model, tmp_path, name)
        path.write_bytes(path.read_bytes()[:3000])
        assert refusal(path).startswith(f"{path} is damaged, or not a model that can be read (")
    with h5py.File(saved(model, tmp_path), "r+") as file:
        config = json.loads(file.attrs["model_config"])
        config["config"]["layers"][0]["config"]["batch_input_shape"] = [None, 10**9]
        file.attrs["model_config"] = json.dumps(config)
    assert refusal(tmp_path / "model.h5") == "its input has the shape (1000000000,). It needs from 1 to 65,536 values."

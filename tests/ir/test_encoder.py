import json
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bnn_sweep.ir.encoder import Encoder, Port
from bnn_sweep.ir.image import ImageTransform
from tests.tables import refusal

PROTO = Port("proto", 3, kind="category", categories=("a", "A", "tcp"), missing=7, missing_is_reserved=True, unseen=3)


@given(st.floats(allow_nan=False, allow_infinity=False), st.integers(1, 63), st.booleans(), st.integers(-40, 40))
def test_a_real_is_rounded_to_even_and_saturated(value, width, signed, bits):
    port = Port("a", width, signed, "real", 2.0**bits)
    exact = min(port.highest, max(port.lowest, round(Fraction(value) * Fraction(2) ** bits)))
    assert port.encode(np.array([value])).tolist() == [exact]


@given(st.integers(-(2**63), 2**63 - 1), st.integers(1, 63), st.booleans())
def test_a_whole_number_reaches_x_as_it_is(value, width, signed):
    encoder = Encoder((Port("before", 3), Port("a", width, signed)))
    port = encoder.ports[1]
    x = encoder.to_bits(encoder.encode({"a": np.array([value]), "before": np.array([5])}))
    assert encoder.port_codes(x, 1).tolist() == [min(port.highest, max(port.lowest, value))]


def test_no_value_takes_a_reserved_missing_code():
    values = np.array([np.nan, np.inf, -np.inf, 2.5, 3.5])
    assert Port("a", 3, missing=7, missing_is_reserved=True).encode(values).tolist() == [7, 6, 0, 2, 4]
    assert Port("a", 3, True, missing=-4, missing_is_reserved=True).encode(values).tolist() == [-4, 3, -3, 2, 3]


def test_large_and_masked_whole_numbers_are_exact():
    port = Port("a", 63, missing=9)
    assert port.encode(np.ma.array([2**62 + 1, 0], mask=[0, 1])).tolist() == [2**62 + 1, 9]
    assert port.encode(np.array([2**64 - 1], np.uint64)).tolist() == [2**63 - 1]


def test_text_matches_exactly_before_it_ignores_case():
    cells = np.array(["A", " a ", "TCP", "udp", "", None, np.nan], object)
    assert PROTO.encode(cells).tolist() == [1, 0, 2, 3, 7, 7, 7]


@pytest.mark.parametrize(("width", "signed", "size"), [(7, False, 1), (8, True, 1), (8, False, 2), (32, False, 8)])
def test_codes_are_narrow(width, signed, size):
    assert Encoder((Port("a", width, signed),)).dtype == np.dtype(f"i{size}")


@pytest.mark.parametrize(
    "encoder",
    [
        Encoder((PROTO, Port("é */", 9, True, "real", 1 / 3, missing=-5)), missing_words=("?",)),
        Encoder.of_image(ImageTransform(28, 20, "above_mean", True)),
    ],
)
def test_json_keeps_everything(encoder):
    assert Encoder.from_json(json.loads(json.dumps(encoder.to_json()))) == encoder


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"width": 64}, "must be 1 to 63 bits wide"),
        ({"width": "4"}, "cannot have '4' as its width"),
        ({"signed": 1}, "cannot have 1 as its signed"),
        ({"scale": 0}, "needs a scale above 0"),
        ({"scale": 2, "kind": "integer"}, "has a scale, so its kind must be real"),
        ({"scal": 2}, 'has "scal" where "scale" is expected'),
        ({"missing": 4}, "has no room for its missing code"),
        ({"missing": 1, "missing_is_reserved": True}, "can reserve only its lowest or highest code"),
        ({"categories": list("abcde")}, "is too narrow for its categories"),
        ({"lsb": 1}, "must have the lsb 0, to follow the one before"),
    ],
)
def test_a_damaged_port_is_refused(change, cause):
    assert refusal(Encoder.from_json, {"inputs": [{"name": "a", "width": 2, **change}]}) == f'port "a" {cause}'


def test_resizing_agrees_with_torch():
    import torch

    pixels = np.random.default_rng(0).integers(0, 256, (20, 784), dtype=np.uint8)
    images = torch.tensor(pixels.reshape(-1, 1, 28, 28), dtype=torch.float64)
    small = torch.nn.functional.interpolate(images, size=20, mode="bicubic", antialias=True)
    expected = small.transpose(2, 3).flatten(1).numpy().clip(0, 255)
    assert np.abs(ImageTransform(28, 20, "grey", True).apply(pixels) - expected).max() < 0.51


def test_an_even_image_has_no_pixel_above_its_mean():
    assert not ImageTransform(28, 20, "above_mean").apply(np.repeat(np.arange(256), 784).reshape(256, 784)).any()

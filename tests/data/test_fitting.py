import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bnn_sweep.data.frames import dataset_from_frame
from bnn_sweep.data.port_fitting import fit_port
from bnn_sweep.data.spec import DataSpec

RNG = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("values", "width", "signed"),
    [
        ([0, 1], 1, False),
        ([0, 63], 6, False),
        ([60, 64], 7, False),
        ([0, 63, np.nan], 7, False),
        ([0, 62, np.nan], 6, False),
        ([-128, 127], 8, True),
        ([-128, 127, np.nan], 9, True),
        ([0, 2**53 - 1], 53, False),
        ([0, 2**53], 54, False),
    ],
)
def test_whole_numbers_get_just_enough_bits(values, width, signed):
    port = fit_port("a", np.array(values, float))
    assert (port.width, port.signed) == (width, signed)
    assert port.encode(np.array(values[:2])).tolist() == values[:2]


def test_the_median_stands_in_where_training_missed_nothing():
    assert fit_port("a", np.array([1.0, 40, 63])).encode(np.array([np.nan])).tolist() == [40]


@pytest.mark.parametrize(
    ("cells", "width", "unseen", "missing"),
    [(["a", "b", "b"], 1, 1, 1), (["a", "b", "c"], 2, 3, 3), (["a", "b", None], 2, 2, 3)],
)
def test_the_codes_of_unseen_and_missing_text(cells, width, unseen, missing):
    port = fit_port("a", np.array(cells, object))
    assert (port.width, *port.encode(np.array(["new", None], object))) == (width, unseen, missing)


def test_rare_categories_share_a_code():
    port = fit_port("a", np.array([f"w{number}" for number in range(3000)] + ["z"] * 2 + [None], object))
    assert port.width == 10 and "z" in port.categories and port.unseen == len(port.categories) != port.missing


@pytest.mark.parametrize(
    ("values", "widest"),
    [
        (RNG.normal(size=5000), 11),
        (RNG.normal(size=5000) * 1e-30, 11),
        (RNG.normal(48.85, 0.01, 5000), 21),
        (RNG.lognormal(0, 3, 5000), 26),
        (np.append(RNG.normal(size=5000), [1e30, -np.inf]), 14),
        (np.append(RNG.normal(size=5000), [1e30] * 500), 31),
        (np.append(RNG.exponential(size=50), np.zeros(20_000)), 14),
    ],
)
def test_reals_keep_their_order_in_few_bits(values, widest):
    port, probes = fit_port("a", values), np.quantile(np.unique(values), np.arange(1, 18) / 20, method="lower")
    assert port.width <= widest and (np.diff(port.encode(probes)) > 0).all()


@pytest.mark.filterwarnings("error")
@settings(max_examples=300)
@given(st.lists(st.floats(), max_size=8), st.floats(allow_nan=False))
def test_any_numbers_get_a_port_that_keeps_their_order(others, one):
    values = np.sort(np.array([*others, one]))
    port = fit_port("a", values)
    codes = port.encode(values).tolist()
    known = codes[: np.count_nonzero(~np.isnan(values))]
    assert known == sorted(known) and port.minimum <= known[0] <= known[-1] <= port.maximum


def features_of(frame):
    problem = dataset_from_frame(frame, DataSpec(label="y")).problem
    return problem.features.of(problem.train.codes), problem


def is_among(features, bit):
    return (features == np.asarray(bit)[:, None]).all(axis=0).any()


def test_thresholds_land_on_sharp_boundaries_that_matter_only_together():
    frame = pd.DataFrame(RNG.integers(0, 64, (3000, 4)), columns=list("abcd"))
    features, problem = features_of(frame.assign(y=(frame.a > 20) ^ (frame.b > 36)))
    assert is_among(features, problem.train.codes[:, 0] > 20) and is_among(features, problem.train.codes[:, 1] > 36)


def test_a_rare_class_and_a_category_get_their_comparators():
    frame = pd.DataFrame({"a": RNG.integers(0, 50, 6000), "b": RNG.choice(list("pqrs"), 6000)})
    features, problem = features_of(frame.assign(y=(frame.a > 47) & (frame.b == "q")))
    assert is_among(features, problem.train.codes[:, 0] > 47) and is_among(features, problem.train.codes[:, 1] == 1)


def test_a_table_of_bits_is_read_as_it_is():
    features, problem = features_of(pd.DataFrame(RNG.integers(0, 2, (200, 4)), columns=list("abcy")).assign(b=0))
    assert problem.encoder.width == 3 and np.array_equal(features, problem.train.codes)


@given(st.lists(st.integers(-5000, 5000), min_size=2, max_size=10, unique=True))
def test_a_few_reals_all_keep_codes_of_their_own(hundredths):
    for values in (np.array(hundredths) / 100, np.array([0.49, 0.51])):
        assert len(set(fit_port("a", values).encode(values).tolist())) == len(values)

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bnn_sweep.reports.evaluation import Evaluation, UnreachableRateError


def rates(matches, threshold, positive):
    labels, sums = np.nonzero(np.ones_like(matches))
    flagged = ((sums > threshold) == positive) * matches.ravel()
    return [flagged[labels == label].sum() / matches[label].sum() for label in (1 - positive, positive)]


@given(st.integers(0, 10_000), st.integers(0, 1), st.sampled_from([0.2, 0.5]))
def test_the_threshold_is_the_best_that_keeps_the_rate_on_validation_rows(seed, positive, rate):
    valid, test = np.random.default_rng(seed).integers(5, 12, (2, 2, 15))
    stored = Evaluation((0, 1), positive, np.eye(2, dtype=int), valid, test).to_bytes()
    point = Evaluation.from_bytes(stored).operating_point(rate)

    allowed = [true for false, true in (rates(valid, each, positive) for each in range(-1, 15)) if false <= rate]
    assert rates(valid, point.threshold, positive) == [point.val_false_positive_rate, max(allowed)]
    assert point.val_false_positive_rate <= rate
    assert rates(test, point.threshold, positive) == [point.test_false_positive_rate, point.test_true_positive_rate]


def test_a_rate_that_only_a_constant_meets_is_refused():
    matches = np.array([[90, 10], [20, 80]])
    with pytest.raises(UnreachableRateError, match=r"The lowest rate at which one does is 0\.1;"):
        Evaluation((0, 1), 1, matches, matches, matches).operating_point(0.01)

"""A scikit-learn classifier whose fitted model is a circuit."""

from dataclasses import replace
from numbers import Integral
from typing import Any, Self, get_args

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from bnn_sweep.data.frames import dataset_from_frame, encode_frame
from bnn_sweep.data.spec import DataSpec
from bnn_sweep.support.errors import require
from bnn_sweep.training.lut.spec import Budget
from bnn_sweep.training.method import MAX_SEED, Backend, Method
from bnn_sweep.training.spec import ModelSpec

LABEL, WEIGHT = "bnn-sweep label", "bnn-sweep weight"


class BnnClassifier(ClassifierMixin, BaseEstimator):
    """Trains on raw columns and records nothing. `network_` is what `bnn_sweep.export` takes.

    `luts` and `delay_ns` are the budget of the `lut` backend; `layers` and `neurons` shape the dense ones.
    """

    def __init__(
        self,
        backend: Backend = "lut",
        luts: int | None = None,
        delay_ns: float | None = None,
        layers: int = ModelSpec.layers,
        neurons: int = ModelSpec.neurons,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.backend = backend
        self.luts = luts
        self.delay_ns = delay_ns
        self.layers = layers
        self.neurons = neurons
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        method = self._method()
        labels = column_or_1d(y, warn=True)
        check_classification_targets(labels)
        check_consistent_length(X, labels, sample_weight)
        self.classes_, indices = np.unique(labels, return_inverse=True)
        frame = self._frame(X, reset=True)
        spec = DataSpec(label=LABEL, keep=tuple(frame.columns), seed=method.seed, match_case=True)
        frame[LABEL] = indices
        if sample_weight is not None:
            frame[WEIGHT], spec = np.asarray(sample_weight), replace(spec, weight=WEIGHT)
        network = method.train(dataset_from_frame(frame, spec, hold_out_test=False).problem).network
        self.network_ = replace(network, classes=tuple(self.classes_.tolist()))
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        network = self.network_
        return self.classes_[network.classify(encode_frame(network.encoder, self._frame(X, reset=False)))]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _method(self) -> Method:
        backend, state = self.backend, self.random_state
        model, budget = ModelSpec(self.layers, self.neurons), Budget(self.luts, self.delay_ns)
        require(backend in get_args(Backend), f'backend must be "lut", "lightning" or "larq", not {backend!r}.')
        require(backend == "lut" or budget == Budget(), f'luts and delay_ns need backend="lut", not "{backend}".')
        require(backend != "lut" or model == ModelSpec(), 'layers and neurons need backend="lightning" or "larq".')
        seed = state if isinstance(state, Integral) else check_random_state(state).randint(MAX_SEED)
        return Method(backend, int(seed), model, budget=budget)

    def _frame(self, rows: Any, reset: bool) -> pd.DataFrame:
        is_frame = isinstance(rows, pd.DataFrame)
        checked = validate_data(self, rows, reset=reset, skip_check_array=is_frame, dtype=None, ensure_all_finite=False)
        names = getattr(self, "feature_names_in_", [f"x{index}" for index in range(self.n_features_in_)])
        return pd.DataFrame(checked).set_axis(list(names), axis=1).reset_index(drop=True)

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris, load_wine
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import bnn_sweep


def test_load_predict_compile_and_export(stocked):
    network, table = bnn_sweep.load(run="best", app="table", budget_luts=30), pd.read_csv("données $1$.csv")
    answers = bnn_sweep.predict(network, table)
    assert np.mean(answers == table["état"]) > 0.9
    assert (bnn_sweep.predict(network, "données $1$.csv") == answers).all()
    assert bnn_sweep.export(network, "circuit", rows=table)["luts"] == bnn_sweep.compile(network).luts <= 30
    assert (bnn_sweep.predict(bnn_sweep.load("circuit"), table) == answers).all()


def test_the_classifier_in_a_pipeline(workspace):
    pipeline = make_pipeline(StandardScaler(), bnn_sweep.BnnClassifier(luts=20))
    assert cross_val_score(pipeline, *load_iris(return_X_y=True), cv=2).mean() > 0.85
    assert list(workspace.iterdir()) == []


@pytest.mark.parametrize("labels", [["b", "C", "a"], ["10", "9", "1"], [2.0, -1.0, 7.0]])
def test_the_classifier_answers_in_the_labels_that_it_was_given(labels):
    rows, classes = load_wine(return_X_y=True, as_frame=True)
    truth = np.array(labels)[classes]
    classifier = bnn_sweep.BnnClassifier("lightning", neurons=16).fit(rows, truth)
    assert classifier.score(rows, truth) > 0.9
    assert list(classifier.classes_) == sorted(labels)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"backend": "torch"}, """backend must be "lut", "lightning" or "larq", not 'torch'."""),
        ({"backend": "lightning", "luts": 20}, 'luts and delay_ns need backend="lut", not "lightning".'),
        ({"neurons": 7, "random_state": None}, 'layers and neurons need backend="lightning" or "larq".'),
    ],
)
def test_the_classifier_passes_over_no_option(options, message):
    with pytest.raises(bnn_sweep.UserError) as error:
        bnn_sweep.BnnClassifier(**options).fit(*load_iris(return_X_y=True))
    assert str(error.value) == message

"""A network's metrics. They come from the `Network` itself, which is what the circuit will compute."""

import numpy as np
from sklearn.metrics import auc, precision_recall_fscore_support

from bnn_sweep.data.dataset import Dataset, Rows
from bnn_sweep.ir.arrays import Floats, Integers
from bnn_sweep.ir.layers import ThresholdLayer
from bnn_sweep.ir.network import Network
from bnn_sweep.reports.evaluation import Evaluation


def score(network: Network, dataset: Dataset) -> tuple[dict[str, float], Evaluation]:
    problem, test, classes = dataset.problem, dataset.test, len(network.classes)
    valid_answers, valid_matches = _answers(network, problem.valid)
    test_answers, test_matches = _answers(network, test)
    confusion = _counts(test.labels, test_answers, classes, classes)
    evaluation = Evaluation(network.classes, dataset.positive, confusion, valid_matches, test_matches)

    metrics: dict[str, float] = {}
    for split, rows, answers in (("val", problem.valid, valid_answers), ("test", test, test_answers)):
        counts = _counts(rows.labels, answers, classes, classes)
        figures = {"accuracy": _accuracy(counts), "balanced_accuracy": _accuracy(counts, balanced=True)}
        figures |= _precision_recall_f1(counts, dataset.positive)
        if rows.weights is not None:
            figures["weighted_accuracy"] = _accuracy(_counts(rows.labels, answers, classes, classes, rows.weights))
        if evaluation.has_roc:
            figures["roc_auc"] = auc(*evaluation.roc(valid_matches if split == "val" else test_matches))
        metrics |= {f"{split}_{name}": float(value) for name, value in figures.items()}

    weighted = _counts(problem.valid.labels, valid_answers, classes, classes, problem.valid.weights)
    metrics["selection_score"] = _accuracy(weighted, problem.balanced)
    metrics["test_majority_baseline"] = float(np.mean(test.labels == np.bincount(problem.train.labels).argmax()))
    novel = dataset.test_is_novel.astype(bool)
    metrics["test_rows_seen_in_training"] = float(np.count_nonzero(~novel))
    if novel.any():
        metrics["test_novel_accuracy"] = float(np.mean((test_answers == test.labels)[novel]))
    return metrics, evaluation


def _answers(network: Network, rows: Rows) -> tuple[Integers, Integers]:
    """The answers, and where one neuron decides, the rows counted by class and by its matches."""
    if not isinstance(output := network.output, ThresholdLayer):
        return network.classify(rows.codes), np.empty(0, np.int64)
    matches = network.output_matches(rows.codes)
    return output.fires(matches)[:, 0], _counts(rows.labels, matches[:, 0], 2, int(output.fan_in[0]) + 1)


def _counts(labels: Integers, values: Integers, classes: int, width: int, weights: Floats | None = None) -> np.ndarray:
    return np.bincount(labels.astype(np.int64) * width + values, weights, classes * width).reshape(classes, width)


def _accuracy(confusion: np.ndarray, balanced: bool = False) -> float:
    right, rows = confusion.diagonal(), confusion.sum(axis=1)
    return float(np.mean(right[rows > 0] / rows[rows > 0]) if balanced else right.sum() / rows.sum())


def _precision_recall_f1(confusion: Integers, positive: int | None) -> dict[str, float]:
    # Each cell stands in for its rows, so that this costs the same for any size of table.
    labels, answers = confusion.nonzero()
    figures = precision_recall_fscore_support(
        labels,
        answers,
        labels=None if positive is None else [positive],
        average="macro",
        sample_weight=confusion[labels, answers],
        zero_division=0,
    )
    return dict(zip(("precision", "recall", "f1"), figures[:3], strict=True))

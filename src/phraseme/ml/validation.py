"""Cross-validation folds and the metrics of binary classifiers."""

from typing import NamedTuple

import numpy as np

from phraseme.runtime.arrays import Array


class BinaryMetrics(NamedTuple):
    """Scores of yes-or-no predictions. A ratio whose denominator is 0 is 0."""

    precision: float
    recall: float
    f: float
    accuracy: float


def assign_stratified_folds(labels: Array, fold_count: int) -> Array:
    """Give each row a fold index, so that every fold has about the same class ratio.

    The assignment is pseudo-random with a fixed seed.
    """
    shuffled = np.random.default_rng(0).permutation(len(labels))
    sorted_by_label = shuffled[np.argsort(labels[shuffled], kind="stable")]
    fold_ids = np.empty(len(labels), np.int64)
    fold_ids[sorted_by_label] = np.arange(len(labels)) % fold_count
    return fold_ids


def compute_binary_metrics(predictions: Array, labels: Array) -> BinaryMetrics:
    """Compare two boolean arrays of the same length."""
    true_positive_count = int((predictions & labels).sum())
    predicted_count, positive_count = int(predictions.sum()), int(labels.sum())
    return BinaryMetrics(
        precision=true_positive_count / max(predicted_count, 1),
        recall=true_positive_count / max(positive_count, 1),
        f=2 * true_positive_count / max(predicted_count + positive_count, 1),
        accuracy=int((predictions == labels).sum()) / max(len(labels), 1),
    )


def compute_average_precision(ranked_labels: Array) -> float:
    """Average the precision at the rank of each true value in `ranked_labels`, best row first."""
    ranks = np.flatnonzero(ranked_labels) + 1
    return float(np.mean(np.arange(1, len(ranks) + 1) / ranks)) if len(ranks) else 0.0

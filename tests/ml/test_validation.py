"""Folds and metrics, against scikit-learn."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from phraseme.ml.validation import (
    assign_stratified_folds,
    compute_average_precision,
    compute_binary_metrics,
)

LABELS = st.lists(st.booleans(), min_size=1, max_size=40).map(np.array)


@given(LABELS, st.integers(1, 6))
def test_each_class_is_divided_evenly_among_the_folds(labels, fold_count):
    fold_ids = assign_stratified_folds(labels, fold_count)
    for label in (False, True):
        assert np.ptp(np.bincount(fold_ids[labels == label], minlength=fold_count)) <= 1


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1, max_size=40))
def test_binary_metrics_equal_scikit_learn(rows):
    predictions, labels = np.array(rows).T
    *expected, _ = metrics.precision_recall_fscore_support(
        labels, predictions, average="binary", zero_division=0
    )
    expected.append(metrics.accuracy_score(labels, predictions))
    assert list(compute_binary_metrics(predictions, labels)) == pytest.approx(expected)


@given(LABELS)
def test_average_precision_equals_scikit_learn(labels):
    scores = -np.arange(len(labels))
    expected = metrics.average_precision_score(labels, scores) if labels.any() else 0
    assert compute_average_precision(labels) == pytest.approx(expected)

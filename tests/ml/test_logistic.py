"""The sigmoid and logistic regression, against SciPy and scikit-learn."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from phraseme.ml.logistic import fit_logistic_regression, sigmoid


@pytest.fixture(scope="module")
def dataset():
    random = np.random.default_rng(0)
    features = random.normal(size=(500, 4))
    features = (features - features.mean(axis=0)) / features.std(axis=0)
    labels = features @ [2, -1, 0, 0.5] + random.normal(size=500) > 1
    return np.column_stack([np.ones(500), features]), labels


def test_sigmoid_equals_scipy_without_overflow():
    logits = np.array([-1e4, -30, -1, 0, 2, 30, 1e4])
    with np.errstate(over="raise"):
        assert sigmoid(logits) == pytest.approx(expit(logits), abs=1e-15)


@pytest.mark.parametrize("penalty", [1, 60])
def test_weights_equal_scikit_learn(dataset, penalty):
    features, labels = dataset
    actual = fit_logistic_regression(features, labels, np.zeros(500), penalty)
    expected = LogisticRegression(C=1 / penalty, tol=1e-8).fit(features[:, 1:], labels)
    assert actual == pytest.approx([*expected.intercept_, *expected.coef_[0]], abs=2e-3)


def test_a_constant_offset_shifts_only_the_intercept(dataset):
    weights = fit_logistic_regression(*dataset, np.zeros(500), 60)
    shifted = fit_logistic_regression(*dataset, np.full(500, 3.0), 60)
    assert shifted == pytest.approx(weights - [3, 0, 0, 0, 0], abs=2e-3)

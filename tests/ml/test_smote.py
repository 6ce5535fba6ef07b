"""SMOTE resampling."""

import numpy as np
from sklearn.neighbors import NearestNeighbors

from phraseme.ml.smote import find_nearest_neighbours, resample_with_smote

POINTS = np.random.default_rng(0).normal(size=(400, 3))


def test_neighbours_equal_scikit_learn():
    expected = NearestNeighbors(n_neighbors=5).fit(POINTS).kneighbors()[1]
    assert np.array_equal(np.sort(find_nearest_neighbours(POINTS, 5)), np.sort(expected))


def test_classes_are_balanced_and_synthetic_rows_stay_in_their_class():
    labels = POINTS[:, 0] > 1.3
    points, new_labels = resample_with_smote(POINTS, labels, np.random.default_rng(0))
    assert new_labels.sum() == (~new_labels).sum() == 2 * labels.sum()
    assert np.array_equal(new_labels, points[:, 0] > 1.3)

"""SMOTE (Chawla and others, 2002): oversample the minority class, undersample the majority."""

import numpy as np

from phraseme.runtime.arrays import Array

NEIGHBOUR_COUNT = 5
# Each minority row yields one synthetic row, as in Weka.
SYNTHETIC_ROWS_PER_ROW = 1
MAX_DISTANCE_MATRIX_SIZE = 1 << 23


def find_nearest_neighbours(points: Array, neighbour_count: int) -> Array:
    """Find each point's nearest other points by Euclidean distance.

    Returns:
        (point_count, neighbour_count) row indexes, in no particular order within a row.
    """
    squared_norms = (points**2).sum(axis=1)
    batch_count = len(points) ** 2 // MAX_DISTANCE_MATRIX_SIZE + 1
    neighbours = []
    for rows in np.array_split(np.arange(len(points)), batch_count):
        # The query's own squared norm is constant along a row, so it is omitted.
        distances = squared_norms - 2 * points[rows] @ points.T
        distances[np.arange(len(rows)), rows] = np.inf
        order = np.argpartition(distances, neighbour_count - 1, axis=1)
        neighbours.append(order[:, :neighbour_count].copy())
    return np.concatenate(neighbours)


def resample_with_smote(
    features: Array, labels: Array, random: np.random.Generator
) -> tuple[Array, Array]:
    """Balance the classes, and return the new feature matrix and its boolean labels.

    Synthetic rows lie on the segment between a minority row and one of its neighbours. The
    majority class is then sampled down to the same size.
    """
    minority_label = bool(labels.mean() <= 0.5)
    minority, majority = features[labels == minority_label], features[labels != minority_label]
    if len(minority) < 2:
        return features, labels
    neighbour_count = min(NEIGHBOUR_COUNT, len(minority) - 1)
    # Without scaling, a wide-ranging feature such as log-likelihood dominates the distances.
    scaled = minority / np.maximum(minority.std(axis=0), 1e-12)
    neighbours = find_nearest_neighbours(scaled, neighbour_count)
    rows = np.repeat(np.arange(len(minority)), SYNTHETIC_ROWS_PER_ROW)
    origins = minority[rows]
    destinations = minority[neighbours[rows, random.integers(neighbour_count, size=len(rows))]]
    synthetic = origins + random.random((len(rows), 1)) * (destinations - origins)
    minority_count = len(minority) + len(synthetic)
    majority = majority[random.permutation(len(majority))[:minority_count]]
    is_minority = np.arange(minority_count + len(majority)) < minority_count
    return np.vstack([minority, synthetic, majority]), is_minority == minority_label

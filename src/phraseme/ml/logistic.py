"""The sigmoid, and ridge logistic regression by Newton's method."""

import numpy as np

from phraseme.runtime.arrays import Array

MAX_LOGIT = 50
MAX_ITERATIONS = 50
STEP_TOLERANCE = 1e-4
INTERCEPT_PENALTY = 0.01
# A nearly constant column is not scaled up further than this, so its weight stays penalized.
MIN_COLUMN_SCALE = 0.3


def sigmoid(logits: Array) -> Array:
    """Convert logits to probabilities. Logits are clipped, so `exp` cannot overflow."""
    return np.asarray(1 / (1 + np.exp(np.minimum(-logits, MAX_LOGIT))))


def compute_newton_step(
    features: Array, labels: Array, logits: Array, weights: Array, penalties: Array
) -> Array:
    """Compute one damped Newton update of an L2-penalized logistic regression.

    Args:
        features: float64 (row_count, feature_count).
        labels: bool (row_count,).
        logits: (row_count,) current predictions, including any fixed offset.
        weights: (feature_count,) current weights.
        penalties: (feature_count,) inverse prior variance of each weight.

    Returns:
        The float64 (feature_count,) increment to add to `weights`.
    """
    probabilities = sigmoid(logits)
    gradient = features.T @ (labels - probabilities) - penalties * weights
    # The Hessian sets the direction and not the optimum, so single precision suffices.
    # Written as a matrix times its own transpose, it takes BLAS half the time.
    row_scales = np.sqrt(probabilities * (1 - probabilities))
    scaled = np.multiply(features, row_scales[:, None], dtype=np.float32)
    step = np.linalg.solve(scaled.T @ scaled + np.diag(penalties), gradient)
    # A full step overshoots far from the optimum: cap the mean change of the logits at 1.
    return np.asarray(step / max(1, np.abs(features @ step).mean()))


def fit_logistic_regression(
    features: Array, labels: Array, offsets: Array, penalty: float
) -> Array:
    """Fit `weights` so that `offsets + features @ weights` are the logits of `labels`.

    Args:
        features: float64 (row_count, feature_count). Column 0 is the intercept: all ones.
        labels: bool (row_count,).
        offsets: (row_count,) fixed part of each logit.
        penalty: L2 penalty on the weights of the standardized columns.

    Returns:
        The float64 (feature_count,) weights, on the original scale of `features`.
    """
    means = features.mean(axis=0)
    scales = np.maximum(features.std(axis=0), MIN_COLUMN_SCALE)
    means[0], scales[0] = 0, 1
    standardized = (features - means) / scales
    penalties = np.full(len(scales), float(penalty))
    penalties[0] = INTERCEPT_PENALTY
    weights = np.zeros(len(scales))
    for _ in range(MAX_ITERATIONS):
        logits = offsets + standardized @ weights
        step = compute_newton_step(standardized, labels, logits, weights, penalties)
        weights += step
        if np.abs(step).max() < STEP_TOLERANCE:
            break
    weights /= scales
    weights[0] -= weights @ means
    return weights

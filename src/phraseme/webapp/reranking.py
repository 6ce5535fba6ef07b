"""Reranks the undecided entries of a review from the decisions made so far.

A logistic regression corrects the lexicon's own order. It is refitted from scratch on each call, so
an undone decision has no effect.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.formats.lexicons.columns import get_string_column, is_numeric_type
from phraseme.lexicon.review.identity import get_entry_lemmas
from phraseme.ml.logistic import compute_newton_step, sigmoid
from phraseme.runtime.arrays import Array, intern_values, to_numpy

# Prior variances of the weights, in logits.
INTERCEPT_VARIANCE = 4.0
RANK_VARIANCE = 0.02
NUMERIC_VARIANCE = 0.015
SHAPE_VARIANCE = 0.04
WORD_VARIANCE = 0.2
# A categorical weight's variance grows by this fraction of its square. The heavy-tailed prior keeps
# the order stable under noise, but adapts quickly to a reviewer who rejects every name.
VARIANCE_GROWTH = 0.3
ITERATION_COUNT = 12
# A bulk decision can label any number of rows, and a sample of this size fits as well.
MAX_TRAINING_ROWS = 4000
MAX_NUMERIC_COLUMNS = 16
# Numeric features are standardized on the top rows, which are the ones that a reviewer reaches.
STANDARDIZATION_ROW_COUNT = 5000
MAX_Z_SCORE = 4


class _CategoricalFeature(NamedTuple):
    value_ids: Array  # One per row.
    variance: float


class DecisionReranker:
    """Holds the features of a lexicon's table, which needs only the column `expression`."""

    def __init__(self, table: pa.Table) -> None:
        self._prior_logits = _compute_rank_logits(len(table))
        word_ids = _compute_word_ids(table)
        self._categorical_features = [
            *(_CategoricalFeature(ids, SHAPE_VARIANCE) for ids in _compute_shape_ids(table)),
            *(_CategoricalFeature(ids, WORD_VARIANCE) for ids in word_ids),
        ]
        columns = list(_iter_numeric_features(table, word_ids, self._prior_logits))
        # Shape (feature_count, row_count). Feature 0 is the intercept.
        self._numeric_features = np.array(
            [np.ones(len(table)), self._prior_logits, *columns], np.float32
        )
        variances = [INTERCEPT_VARIANCE, RANK_VARIANCE, *[NUMERIC_VARIANCE] * len(columns)]
        self._numeric_penalties = 1 / np.array(variances)

    def compute_scores(self, rows: Array, is_accepted: Array) -> Array:
        """Return a logit for every row of the table, given the decided `rows` and their labels."""
        if not len(rows):
            return self._prior_logits.copy()
        rows, labels = _sample_decisions(np.asarray(rows, np.int64), np.asarray(is_accepted, bool))
        numeric_weights, categorical_weights = self._fit_weights(rows, labels)
        corrections = np.einsum("f,fr->r", numeric_weights, self._numeric_features)
        for feature, weights in zip(self._categorical_features, categorical_weights, strict=True):
            corrections += weights.take(feature.value_ids)
        return np.asarray(self._prior_logits + corrections)

    def _fit_weights(self, rows: Array, labels: Array) -> tuple[Array, list[Array]]:
        """Backfit: one Newton step for the numeric features, then one per categorical feature.

        Returns float32 weights: those of the numeric features, and for each categorical feature
        an array indexed by value id.
        """
        features = self._numeric_features[:, rows].T.astype(np.float64)
        # Decided rows are near the top. Centering keeps that selection bias out of the weights.
        features[:, 1:] -= features[:, 1:].mean(axis=0)
        logits = self._prior_logits[rows]
        numeric_weights = np.zeros(features.shape[1])
        groups = [
            np.unique(feature.value_ids[rows], return_inverse=True)
            for feature in self._categorical_features
        ]
        group_weights = [np.zeros(len(value_ids)) for value_ids, _ in groups]
        for _ in range(ITERATION_COUNT):
            step = compute_newton_step(
                features, labels, logits, numeric_weights, self._numeric_penalties
            )
            numeric_weights += step
            logits += features @ step
            for feature, (_, group_ids), weights in zip(
                self._categorical_features, groups, group_weights, strict=True
            ):
                step = _compute_group_step(group_ids, labels, logits, weights, feature.variance)
                weights += step
                logits += step[group_ids]
        categorical_weights = np.zeros((len(groups), len(self._prior_logits)), np.float32)
        for index, (value_ids, _) in enumerate(groups):
            categorical_weights[index, value_ids] = group_weights[index]
        return numeric_weights.astype(np.float32), list(categorical_weights)


def _compute_group_step(
    group_ids: Array, labels: Array, logits: Array, weights: Array, variance: float
) -> Array:
    """Return the clipped Newton step of a one-hot feature, whose Hessian is diagonal."""
    probabilities = sigmoid(logits)
    penalties = 1 / (variance + VARIANCE_GROWTH * weights**2)
    gradient = np.bincount(group_ids, labels - probabilities) - penalties * weights
    hessian = np.bincount(group_ids, probabilities * (1 - probabilities)) + penalties
    return np.asarray((gradient / hessian).clip(-1, 1))


def _sample_decisions(rows: Array, is_accepted: Array) -> tuple[Array, Array]:
    """Subsample each class at evenly spaced ranks, so that neither outweighs the other."""
    accepted_rows, rejected_rows = (
        np.sort(class_rows)[:: 2 * len(class_rows) // MAX_TRAINING_ROWS + 1]
        for class_rows in (rows[is_accepted], rows[~is_accepted])
    )
    sample = np.append(accepted_rows, rejected_rows)
    return sample, np.arange(len(sample)) < len(accepted_rows)


def _compute_rank_logits(row_count: int) -> Array:
    """Derive logits from ranks, which predict as well as scores do, and which every list has."""
    return np.asarray(-1.2 * np.log((np.arange(row_count) + 50) / 1000))


def _compute_word_ids(table: pa.Table) -> list[Array]:
    """Return the ids of each row's first, last and penultimate lemma."""
    word_lists = pc.split_pattern(pc.utf8_lower(get_entry_lemmas(table)), " ")
    word_ids, offsets = intern_values(word_lists.flatten())[0], to_numpy(word_lists.offsets)
    first, last = offsets[:-1], offsets[1:] - 1
    positions = (first, last, np.maximum(first, last - 1))
    return [intern_values(pa.array(word_ids[indexes]))[0] for indexes in positions]


def _compute_shape_ids(table: pa.Table) -> list[Array]:
    """Return the ids of each row's category, pattern, word count and capitalization."""
    expressions = get_string_column(table, "expression")
    columns = [
        get_string_column(table, "category"),
        get_string_column(table, "pattern"),
        pc.count_substring(expressions, " "),
        pc.equal(expressions, pc.utf8_lower(expressions)),
    ]
    return [intern_values(column)[0] for column in columns]


def _iter_numeric_features(
    table: pa.Table, word_ids: list[Array], prior_logits: Array
) -> Iterator[Array]:
    """Yield clipped z-scores of the numeric columns and of derived features, unless constant."""
    if not len(table):
        return
    names = [
        field.name
        for field in table.schema
        if is_numeric_type(field.type) or pa.types.is_boolean(field.type)
        if field.name not in ("score", "accepted")
    ]
    features = []
    for name in names[:MAX_NUMERIC_COLUMNS]:
        values = to_numpy(pc.cast(table[name], pa.float64(), safe=False))
        features.append(np.arcsinh(np.nan_to_num(values, posinf=0, neginf=0)))
    features.append(np.log1p(to_numpy(pc.utf8_length(get_string_column(table, "expression")))))
    # The mean logit of the first and of the last word: "important" is in few fixed expressions.
    for ids in word_ids[:2]:
        features.append((np.bincount(ids, prior_logits) / np.bincount(ids))[ids])
    for values in features:
        top_values = values[:STANDARDIZATION_ROW_COUNT]
        if (deviation := top_values.std()) > 1e-6:
            yield ((values - top_values.mean()) / deviation).clip(-MAX_Z_SCORE, MAX_Z_SCORE)

"""Logistic regression over hashed conjunctions of match attributes."""

import re
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from phraseme.annotation.feature_extraction import HASH_BITS, FeatureHasher
from phraseme.matching.matches import Matches
from phraseme.matching.token_features import EncodedTokens
from phraseme.runtime.arrays import Array, compile_kernel

EPOCHS, LEARNING_RATE, DROPOUT = 8, 0.07, 0.25
TRAINING_BATCH_SIZE = 10_000


@cache
def load_feature_templates() -> dict[str, list[str]]:
    """Return the templates of features.txt by group. A template is a list of attribute names."""
    text = Path(__file__).with_name("features.txt").read_text("utf-8")
    _, *sections = re.split(r"(?m)^# \[(\w+)\].*$", text)
    groups = zip(sections[::2], sections[1::2], strict=True)
    return {name: lines.strip().splitlines() for name, lines in groups}


@dataclass(frozen=True)
class MatchClassifier:
    """A binary classifier of matches."""

    templates: list[str]
    weights: Array  # (2 ** HASH_BITS,) float32
    bias: float = 0.0

    @cached_property
    def hasher(self) -> FeatureHasher:
        return FeatureHasher(self.templates)

    def predict_logits(self, tokens: EncodedTokens, matches: Matches, grades: Array) -> Array:
        return self.hasher.sum_weights(tokens, matches, grades, self.weights) + self.bias


def fit_weights(features: Array, labels: Array) -> Array:
    """Minimize the log loss by AdaGrad, with feature dropout against overfitting."""
    random = np.random.default_rng(0)
    weights = np.zeros(1 << HASH_BITS, np.float32)
    squared_gradients = np.ones(1 << HASH_BITS, np.float32)
    batch_count = len(labels) // TRAINING_BATCH_SIZE + 1
    for _ in range(EPOCHS):
        for rows in np.array_split(random.permutation(len(labels)), batch_count):
            is_active = random.random((len(rows), features.shape[1]), np.float32) >= DROPOUT
            _update_weights(features[rows], labels[rows], is_active, weights, squared_gradients)
    # Round to the stored precision, so that a model predicts the same after saving and loading.
    return weights.astype(np.float16).astype(np.float32)


@compile_kernel
def _update_weights(
    features: Array,  # (n, template_count) uint32
    labels: Array,  # (n,) bool
    is_active: Array,  # (n, template_count) bool: the dropout mask
    weights: Array,  # (2 ** HASH_BITS,) float32, updated
    squared_gradients: Array,  # (2 ** HASH_BITS,) float32, updated
) -> None:
    for row in range(len(features)):
        logit = 0.0
        for template in range(features.shape[1]):
            logit += weights[features[row, template]] * is_active[row, template]
        gradient = (1 / (1 + np.exp(-logit / (1 - DROPOUT))) - labels[row]) / (1 - DROPOUT)
        for template in range(features.shape[1]):
            if is_active[row, template]:
                index = features[row, template]
                squared_gradients[index] += gradient * gradient
                weights[index] -= LEARNING_RATE * gradient / np.sqrt(squared_gradients[index])

"""What a ranker learns to predict: the labels, and weak labels for the other candidates.

A teacher model learns the labels from the features and from each dictionary's membership, so it
weighs a dictionary by how far that agrees with them. Its predictions are the weak labels.
"""

import csv
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np

from phraseme.features.registry import is_categorical
from phraseme.lexicon.shipped_dictionary import DictionarySource
from phraseme.runtime.arrays import Array
from training.examples import Examples
from training.resources import load_scoring_tool

LABELS_DIRECTORY = Path(__file__).parent / "labels"
# A name is an expression, but a list should not open with the members of a parliament.
CLASS_PROBABILITIES = {
    **dict.fromkeys(("idiom", "compound", "verb", "fixed"), 1.0),
    **{"name": 0.8, "collocation": 0.0, "free": 0.0, "fragment": 0.0},
}
# A near miss teaches the trees more than a plain negative does. Calibration does not count it.
CLASS_TARGETS = CLASS_PROBABILITIES | {"collocation": 0.25}
TREE_SETTINGS: dict[str, Any] = {
    **{"objective": "cross_entropy", "learning_rate": 0.06, "num_leaves": 24, "max_bin": 31},
    **{"min_data_in_leaf": 30, "feature_fraction": 0.2, "lambda_l2": 20},
    **{"cat_smooth": 20, "cat_l2": 20, "min_data_per_group": 40, "max_cat_threshold": 16},
    **{"deterministic": True, "force_col_wise": True, "num_threads": 1, "seed": 0, "verbose": -1},
}
TEACHER_TREE_COUNT, TEACHER_SETTINGS = 250, {"num_leaves": 48, "learning_rate": 0.08}
# The weight of a weak label, where a label has 1.
WEAK_LABEL_WEIGHT = 0.3
# Idioms are few, and are what users most want found, so their rows get this weight.
IDIOM_WEIGHT = 4
# The share of the unlabelled candidates in no dictionary that is sampled. Most are negatives.
UNLISTED_SAMPLE_RATE = 0.1
# An expression that is in `n` samples has a total weight of `n ** (1 - REPEAT_DISCOUNT)`.
REPEAT_DISCOUNT = 0.7


@dataclass(frozen=True)
class TrainingSet:
    """Candidates from several samples. Every array has a row per candidate."""

    feature_names: list[str]
    features: Array
    targets: Array
    weights: Array

    def select(self, mask: Array) -> "TrainingSet":
        """Return the rows in `mask`."""
        columns = (self.features, self.targets, self.weights)
        return TrainingSet(self.feature_names, *(column[mask] for column in columns))


@dataclass(frozen=True)
class LabelledRows:
    """A training set whose targets are labels or weak labels. Every array has one value per row."""

    data: TrainingSet
    sample_ids: Array
    is_listed: Array  # in the shipped dictionary
    is_idiom: Array

    def build_biased_set(self, unlisted_factor: float, listed_share: float) -> TrainingSet:
        """Return the rows with targets that favour the kinds of expression in dictionaries.

        An unlisted row's target is multiplied by `unlisted_factor`, unless it is an idiom. A listed
        row's gets `listed_share` of a positive label. Calibration restores the scale.
        """
        targets = self.data.targets * np.where(self.is_listed | self.is_idiom, 1, unlisted_factor)
        return replace(self.data, targets=targets + self.is_listed * listed_share * (1 - targets))


@cache
def load_labels(language: str) -> dict[str, str]:
    """Return the class of each labelled expression, by its normalized form."""
    normalize = load_scoring_tool().normalize
    with (LABELS_DIRECTORY / f"{language}.tsv").open(encoding="utf-8", newline="") as lines:
        rows = csv.DictReader(lines, delimiter="\t")
        return {normalize(row["expression"]): row["class"] for row in rows}


def get_class_values(sample: Examples, values: dict[str, float]) -> Array:
    """Return each candidate's value in `values` for its class, or NaN if it has no label."""
    labels = load_labels(sample.language)
    return np.array([values.get(labels.get(key, ""), np.nan) for key in sample.keys])


def compute_repeat_weights(keys: Array) -> Array:
    """Return a weight per row, which keeps an expression of many samples from dominating."""
    _, key_ids, repeat_counts = np.unique(keys, return_inverse=True, return_counts=True)
    return np.asarray(repeat_counts[key_ids] ** -REPEAT_DISCOUNT)


def fit_trees(
    data: TrainingSet, tree_count: int, base: lightgbm.Booster | None = None, **settings: Any
) -> lightgbm.Booster:
    """Fit boosted trees, after those of `base` if any. `settings` override `TREE_SETTINGS`."""
    dataset = lightgbm.Dataset(
        data.features,
        data.targets,
        weight=data.weights,
        feature_name=data.feature_names,
        categorical_feature=list(filter(is_categorical, data.feature_names)),
    )
    return lightgbm.train(TREE_SETTINGS | settings, dataset, tree_count, init_model=base)


def build_training_set(samples: Sequence[Examples], folds: Sequence[int]) -> LabelledRows:
    """Select the candidates of `folds`, and give each its label or a weak label."""
    random, parts = np.random.default_rng(0), []
    for index, sample in enumerate(samples):
        labels = get_class_values(sample, CLASS_TARGETS)
        rates = np.where(~np.isnan(labels) | (sample.sources > 0), 1, UNLISTED_SAMPLE_RATE)
        rows = sample.is_trainable & np.isin(sample.folds, folds)
        rows &= random.random(len(rows)) < rates
        keys = np.char.add(f"{sample.language} ", sample.keys[rows].astype(str))
        is_idiom = get_class_values(sample, {"idiom": 1}) == 1
        is_idiom |= (sample.sources & DictionarySource.IDIOM.value > 0) & np.isnan(labels)
        columns = (sample.features, sample.sources, labels, rates, sample.counts, is_idiom)
        parts.append((np.full(len(keys), index), keys, *(column[rows] for column in columns)))
    sample_ids, keys, features, sources, labels, rates, counts, is_idiom = map(
        np.concatenate, zip(*parts, strict=True)
    )
    names, is_labelled = samples[0].feature_names, ~np.isnan(labels)
    weights = compute_repeat_weights(keys)

    flags = {f"in_{source.name}": sources & source.value > 0 for source in DictionarySource}
    language_ids = np.unique([sample.language for sample in samples], return_inverse=True)[1]
    extra_inputs = flags | {"language_id": language_ids[sample_ids].astype(np.float32)}
    teacher_features = np.column_stack([features, *extra_inputs.values()])
    teacher_data = TrainingSet([*names, *extra_inputs], teacher_features, labels, weights)
    teacher = fit_trees(teacher_data.select(is_labelled), TEACHER_TREE_COUNT, **TEACHER_SETTINGS)
    predictions = teacher.predict(teacher_features)
    # A label belongs to the expression, so small samples borrow the evidence of the large ones.
    key_ids, evidence = np.unique(keys, return_inverse=True)[1], np.log2(counts + 1)
    weak_labels = np.bincount(key_ids, predictions * evidence) / np.bincount(key_ids, evidence)
    targets = np.where(is_labelled, labels, weak_labels[key_ids])
    weights *= np.select([is_idiom, is_labelled], [IDIOM_WEIGHT, 1], WEAK_LABEL_WEIGHT / rates)
    data = TrainingSet(names, features, targets, weights)
    return LabelledRows(data, sample_ids, sources > 0, is_idiom)

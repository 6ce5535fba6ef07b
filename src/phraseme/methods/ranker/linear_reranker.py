"""A user's ranker: a linear correction to the built-in ranker's logits, fitted to a few labels.

It is linear because a gold list is too short to grow trees from, and it needs no extra package.
"""

import os
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from phraseme.errors import PhrasemeError
from phraseme.evidence.evidence import Features
from phraseme.features.registry import is_categorical
from phraseme.languages import LanguagePack
from phraseme.ml.logistic import fit_logistic_regression
from phraseme.ml.model_files import read_model, write_model
from phraseme.ml.validation import compute_average_precision
from phraseme.runtime.arrays import Array

FORMAT_VERSION = 1
# The stored names of two inputs that are not features: the built-in logit, and the intercept.
BASE_LOGIT, INTERCEPT = "base", "constant"
INPUT_NAME_REGEX = re.compile(r"[^=]+(=-?[0-9]{1,9})?")
L2_PENALTY = 60.0
FOLD_COUNT = 5
MIN_LABEL_COUNT = 10
MAX_UNLABELLED_COUNT = 20_000
# Positive labels alone cannot calibrate a threshold, so it is set to accept this share of them.
TARGET_RECALL = 0.75
POSITIVE_LABEL, NEGATIVE_LABEL, UNLABELLED = 1, 0, -1


@dataclass(frozen=True, repr=False)
class Ranker:
    """A ranker adapted to your labels. `train_ranker` returns one; `discover(model=...)` takes it.

    Attributes:
        weights: The weight of each feature, or of `feature=value` for a categorical one.
        about: The training data's counts, and the cross-validated average precision.

    Examples:
        >>> about = {"accepted": 40, "rejected": 9}
        >>> about |= {"average_precision": 0.9, "average_precision_before": 0.8}
        >>> phraseme.Ranker({"constant": -0.5, "pmi": 0.2}, about).save("ranker.json")
        >>> phraseme.Ranker.load("ranker.json")
        Learned from 40 accepted and 9 rejected expressions.
        Average precision on labels held out: 0.900, where it was 0.800.
    """

    weights: dict[str, float]
    about: dict[str, Any]

    def predict_logits(self, features: Features, base_logits: Array) -> Array:
        """Add the correction to the built-in ranker's logits.

        Args:
            features: Each feature's values, one per candidate.
            base_logits: The built-in ranker's logit for each candidate.

        Returns:
            The corrected float64 logits.

        Raises:
            PhrasemeError: The model has a weight for a feature that is not in `features`.
        """
        logits, inputs = base_logits.astype(np.float64), features | {BASE_LOGIT: base_logits}
        for name, weight in self.weights.items():
            logits += weight * _encode_input(inputs, name, slice(None))
        return logits

    def check_language(self, language: LanguagePack) -> None:
        """Check that the model suits a corpus.

        Args:
            language: The language of the corpus.

        Raises:
            PhrasemeError: The model was trained for another language.
        """
        if (code := self.about.get("language")) != language.code:
            raise PhrasemeError(
                f"`model` was trained for the language {code!r}, but the corpus is in "
                f"{language.name}. Train one on it with `phraseme.train_ranker()`."
            )

    def __repr__(self) -> str:
        return (
            "Learned from {accepted:,} accepted and {rejected:,} rejected expressions.\n"
            "Average precision on labels held out: {average_precision:.3f}, "
            "where it was {average_precision_before:.3f}."
        ).format(**self.about)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as JSON.

        Args:
            path: The output file.

        Raises:
            PhrasemeError: `path` cannot be written.
        """
        record = {"weights": self.weights, "about": self.about}
        write_model(path, "ranker", FORMAT_VERSION, record, indent=1)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Ranker":
        """Read a model that `save` or `train_ranker` wrote.

        Args:
            path: The JSON file.

        Returns:
            The model.

        Raises:
            PhrasemeError: The file is missing or corrupt, or is another kind of model.
        """
        with read_model(path, "ranker", FORMAT_VERSION) as (record, _):
            weights = {name: float(weight) for name, weight in record["weights"].items()}
            for name, weight in weights.items():
                if not (INPUT_NAME_REGEX.fullmatch(name) and np.isfinite(weight)):
                    raise ValueError(f"{name} has the weight {weight}")
            ranker = cls(weights, dict(record["about"]))
            repr(ranker)  # validates the figures in `about`
            return ranker


def fit_ranker(features: Features, base_logits: Array, labels: Array) -> Ranker:
    """Fit a correction. With too few negative labels, unlabelled candidates serve as negatives.

    Args:
        features: Each feature's values, one per candidate.
        base_logits: The built-in ranker's logits.
        labels: `POSITIVE_LABEL`, `NEGATIVE_LABEL` or `UNLABELLED` for each candidate.

    Raises:
        PhrasemeError: There are fewer than `MIN_LABEL_COUNT` positive labels.
    """
    accepted = np.flatnonzero(labels == POSITIVE_LABEL)
    rejected = np.flatnonzero(labels == NEGATIVE_LABEL)
    if len(accepted) < MIN_LABEL_COUNT:
        raise PhrasemeError(
            f"Only {len(accepted)} of the accepted expressions in `gold` are candidates in this "
            f"corpus, and {MIN_LABEL_COUNT} are required. Pass more text, or lower `min_count`."
        )
    random, negatives = np.random.default_rng(0), rejected
    uses_unlabelled = len(rejected) < MIN_LABEL_COUNT
    if uses_unlabelled:
        unlabelled = random.permutation(np.flatnonzero(labels == UNLABELLED))
        negatives = np.append(rejected, unlabelled[:MAX_UNLABELLED_COUNT])
    rows = np.append(random.permutation(accepted), random.permutation(negatives))
    inputs = features | {BASE_LOGIT: base_logits}
    names = _list_input_names(inputs, rows)
    matrix = np.column_stack([_encode_input(inputs, name, rows) for name in names])
    targets, offsets = labels[rows] == POSITIVE_LABEL, base_logits[rows]

    held_out_logits = _predict_held_out_logits(matrix, targets, offsets)
    weights = fit_logistic_regression(matrix, targets, offsets, L2_PENALTY)
    if uses_unlabelled:
        weights[0] -= np.quantile(held_out_logits[targets], 1 - TARGET_RECALL)
    about: dict[str, Any] = {"accepted": len(accepted), "rejected": len(rejected)}
    for key, logits in (
        ("average_precision", held_out_logits),
        ("average_precision_before", offsets),
    ):
        about[key] = round(compute_average_precision(targets[np.argsort(-logits)]), 4)
    named_weights = zip(names, weights.round(8).tolist(), strict=True)
    return Ranker({name: weight for name, weight in named_weights if weight}, about)


def _list_input_names(inputs: Features, rows: Array) -> list[str]:
    """List the intercept, then each feature, one-hot encoded over `rows` if it is categorical."""
    names = [INTERCEPT]
    for name, values in inputs.items():
        if is_categorical(name):
            names += [f"{name}={value}" for value in np.unique(values[rows]).astype(int)]
        else:
            names.append(name)
    return names


def _encode_input(inputs: Features, name: str, rows: Array | slice) -> Array:
    """Compute the regression input `name`, which is a key of `Ranker.weights`."""
    feature, _, category = name.partition("=")
    if feature == INTERCEPT:
        return np.ones(len(inputs[BASE_LOGIT][rows]))
    if feature not in inputs:
        raise PhrasemeError(
            f"`model` reads the unknown feature {feature!r}. "
            "Train it again with `phraseme.train_ranker()`."
        )
    values = inputs[feature][rows]
    if category:
        return np.asarray(values == int(category), np.float64)
    # arcsinh is nearly linear for shares, and logarithmic for counts.
    return values if feature == BASE_LOGIT else np.asarray(np.arcsinh(values), np.float64)


def _predict_held_out_logits(matrix: Array, targets: Array, offsets: Array) -> Array:
    # The rows are shuffled within each class, so these folds are stratified.
    fold_ids, logits = np.arange(len(targets)) % FOLD_COUNT, offsets.astype(np.float64)
    for fold in range(FOLD_COUNT):
        is_training = fold_ids != fold
        weights = fit_logistic_regression(
            matrix[is_training], targets[is_training], offsets[is_training], L2_PENALTY
        )
        logits[~is_training] += matrix[~is_training] @ weights
    return logits

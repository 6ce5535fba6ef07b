"""Calibrates a ranker's logits, and fits the dictionary step, on a held-out fold's labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from phraseme.methods.ranker.dictionary_step import iter_dictionary_inputs
from phraseme.ml.logistic import fit_logistic_regression, sigmoid
from phraseme.runtime.arrays import Array
from training.examples import Examples
from training.targets import CLASS_PROBABILITIES, get_class_values

L2_PENALTY = 3.0
# The penalty on a language's deviation from the dictionary weights of all languages.
DEVIATION_PENALTY = 10.0
# Lower logits are too many and too far from the threshold to have a say in the calibration.
MIN_CALIBRATED_LOGIT = -2.5


@dataclass(frozen=True)
class Calibration:
    """`slope * logit + intercept` is calibrated, and is the input of `dictionary_weights`."""

    slope: float
    intercept: float
    dictionary_weights: dict[str, float]


def calibrate(
    samples: Sequence[Examples],
    sample_logits: Sequence[Array],
    fold: int,
    prior: Calibration | None = None,
) -> Calibration:
    """Fit on `fold`, which the model behind `sample_logits` was not trained on.

    The dictionary weights are drawn towards those of `prior`, since a language has few labels.
    """
    parts = []
    for sample, logits in zip(samples, sample_logits, strict=True):
        rows = sample.is_trainable & (sample.folds == fold)
        labels = get_class_values(sample, CLASS_PROBABILITIES)
        columns = (logits, sample.sources, sample.categories, labels, sample.keys)
        parts.append([column[rows] for column in columns])
    logits, sources, categories, labels, keys = map(np.concatenate, zip(*parts, strict=True))
    # Each label counts once, in a sample of its expression that is chosen at random.
    labelled = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(labels)))
    labelled = labelled[np.unique(keys[labelled], return_index=True)[1]]

    def fit_dictionary_step(corpus_logits: Array) -> tuple[dict[str, float], Array]:
        names, columns = zip(
            *iter_dictionary_inputs(corpus_logits, sources, categories), strict=True
        )
        inputs = np.column_stack(columns).astype(float)
        weights = np.array([prior.dictionary_weights[name] if prior else 0.0 for name in names])
        penalty = DEVIATION_PENALTY if prior else L2_PENALTY
        weights += fit_logistic_regression(
            inputs[labelled], labels[labelled], inputs[labelled] @ weights, penalty
        )
        return dict(zip(names, weights.round(3).tolist(), strict=True)), sigmoid(inputs @ weights)

    # The labelled rows were drawn by their dictionaries too, so they are a biased sample for the
    # corpus logit alone. The step's probabilities stand in for labels on all the rows.
    rough_logits = prior.slope * logits + prior.intercept if prior else logits
    probabilities = fit_dictionary_step(rough_logits)[1]
    rows = logits >= MIN_CALIBRATED_LOGIT
    inputs = np.column_stack([np.ones(len(logits)), logits])[rows]
    intercept, slope = fit_logistic_regression(
        inputs, probabilities[rows], np.zeros(len(inputs)), L2_PENALTY
    )
    return Calibration(slope, intercept, fit_dictionary_step(slope * logits + intercept)[0])

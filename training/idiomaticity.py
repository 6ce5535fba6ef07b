"""Refit the weights of `idiomaticity`: python -m training.idiomaticity

They are fitted on English Europarl: to the labelled compounds, and to one half of those
that Farahmand, Smith and Nivre judged. The other half is held out for the benchmark.
"""

import json
import zlib

import numpy as np
from sklearn.linear_model import LogisticRegression

from phraseme.formats.sheets import read_rows
from phraseme.methods.ranker.idiomaticity import (
    CORPUS_KEY,
    DICTIONARY_KEY,
    WEIGHTS_FILE,
    iter_idiomaticity_inputs,
)
from phraseme.runtime.arrays import Array
from phraseme.tags import CATEGORIES
from training.examples import Examples, iter_examples
from training.resources import DATA_DIRECTORY
from training.targets import CLASS_TARGETS, TrainingSet, fit_trees, get_class_values

# Fragments are left out: they are far from any expression, and would only teach the logit's weight.
IDIOM_TARGETS = dict.fromkeys(("compound", "verb", "fixed", "name", "collocation", "free"), 0.0)
IDIOM_TARGETS["idiom"] = 1.0
# The weight of a compound with four judges, where a model's label has 1.
JUDGED_WEIGHT = 8
TREE_COUNT = 150


def load_vote_shares() -> dict[str, float]:
    """Return the share of judges who found each compound non-compositional, or NaN if held out."""
    rows = read_rows(DATA_DIRECTORY / "judgments" / "farahmand-noncompositional.csv")
    return {
        name: float(np.mean([*map(int, votes)])) if zlib.crc32(name.encode()) % 2 else np.nan
        for name, *votes in rows
    }


def predict_out_of_fold_logits(sample: Examples, rows: Array) -> Array:
    """Return logits for the mask `rows`. The shipped ranker's would have learned their labels."""
    targets = get_class_values(sample, CLASS_TARGETS)
    features, folds, logits = sample.features[rows], sample.folds[rows], np.zeros(rows.sum())
    for fold in np.unique(folds):
        mask = sample.is_trainable & ~np.isnan(targets) & (sample.folds != fold)
        data = TrainingSet(
            sample.feature_names, sample.features[mask], targets[mask], np.ones(mask.sum())
        )
        booster = fit_trees(data, TREE_COUNT)
        logits[folds == fold] = booster.predict(features[folds == fold], raw_score=True)
    return logits


def fit_weights(sample: Examples) -> dict[str, dict[str, float]]:
    """Fit the weights without the shipped dictionary, and with it."""
    # Across categories, the weights would only tell verbs from nouns.
    is_compound = sample.is_trainable & (sample.categories == CATEGORIES.index("compound"))
    targets = np.where(is_compound, get_class_values(sample, IDIOM_TARGETS), np.nan)
    weights, vote_shares = np.ones(len(targets)), load_vote_shares()
    for index in np.flatnonzero(sample.is_entry & (sample.verbal == 0)):
        for name in sorted(vote_shares.keys() & {sample.keys[index], sample.lemmas[index]}):
            targets[index], weights[index] = vote_shares[name], JUDGED_WEIGHT
    rows = ~np.isnan(targets)
    features = dict(zip(sample.feature_names, sample.features.T, strict=True))
    logits = np.zeros(len(rows))
    logits[rows] = predict_out_of_fold_logits(sample, rows)
    # A share of votes is a positive row and a negative row, weighted by that share.
    positives, negatives = (weights * targets)[rows], (weights * (1 - targets))[rows]
    fitted_weights = {}
    for key, sources in ((CORPUS_KEY, None), (DICTIONARY_KEY, sample.sources)):
        inputs = iter_idiomaticity_inputs(features, logits, sources)
        columns = {name: values[rows] for name, values in inputs if name != "intercept"}
        fitted_weights[key] = _fit_regression(columns, positives, negatives)
    return fitted_weights


def _fit_regression(
    inputs: dict[str, Array], positives: Array, negatives: Array
) -> dict[str, float]:
    """Fit a logistic regression whose intercept gives idioms and other rows equal total weight."""
    model = LogisticRegression(max_iter=1000).fit(
        np.tile(np.column_stack([*inputs.values()]), (2, 1)),
        np.repeat([1, 0], len(positives)),
        np.concatenate([positives, negatives]),
    )
    intercept = model.intercept_[0] + np.log(negatives.sum() / positives.sum())
    values = np.round([intercept, *model.coef_[0]], 3).tolist()
    return dict(zip(["intercept", *inputs], values, strict=True))


if __name__ == "__main__":
    WEIGHTS_FILE.write_text(json.dumps(fit_weights(next(iter_examples("en"))), indent=1) + "\n")

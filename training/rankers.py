"""Rebuild the shipped rankers and their dictionary step: python -m training.rankers

One multilingual forest learns from every labelled language, and serves any language. Each labelled
language's ranker is the first trees of that forest, and then trees of its own. No test row's label
is read, and the benchmarks' essential expressions are left out too.
"""

import gzip
import json
import re
from collections.abc import Sequence
from dataclasses import replace

import lightgbm
import numpy as np

from phraseme.languages import PACKS_DIRECTORY, UNDETERMINED
from phraseme.methods.ranker.builtin import RANKER_FILE
from phraseme.methods.ranker.dictionary_step import DICTIONARY_WEIGHTS_FILE
from phraseme.runtime.arrays import Array
from training.calibration import Calibration, calibrate
from training.examples import TRAINING_FOLDS, Examples, iter_examples
from training.targets import LABELS_DIRECTORY, build_training_set, fit_trees, load_labels

SHARED_TREE_COUNT, SHARED_SETTINGS = 200, {"num_leaves": 48, "learning_rate": 0.12}
# Later shared trees fit what languages do not share, which a language's own trees learn better.
BASE_TREE_COUNT = 80
OWN_SETTINGS = {"num_leaves": 32, "learning_rate": 0.07}
# A language's own trees number this many times the square root of its label count.
OWN_TREE_FACTOR = 1.8
# The arguments of `build_biased_set`. The strong ones suit a language with a large dictionary and
# few labels. For the others they lowered the held-out precision, and gained few dictionary entries.
DEFAULT_BIAS, STRONG_BIAS, STRONG_BIAS_LANGUAGES = (0.6, 0.15), (0.3, 0.5), ("es", "it", "pt")
# Added to a calibrated logit. French's labels are stricter than English's; see labels/README.md.
LOGIT_CORRECTIONS = {"fr": 0.5}
FITTING_FOLDS, CALIBRATION_FOLD = TRAINING_FOLDS[:-1], TRAINING_FOLDS[-1]
# These are positions in a pack's word list, and axes of its word vectors.
LANGUAGE_SPECIFIC_REGEX = r"_word_id$|_general_class_"
# `parse_forest` reads none of these, and they are half of a model's text.
UNUSED_FIELDS = {
    *("tree_sizes", "split_gain", "leaf_weight", "leaf_count", "internal_weight", "internal_count")
}


def list_labelled_languages() -> list[str]:
    """Return the code of each language that has a file of labels."""
    return sorted(path.stem for path in LABELS_DIRECTORY.glob("??.tsv"))


def fit_rankers(samples: Sequence[Examples], folds: Sequence[int]) -> dict[str, lightgbm.Booster]:
    """Fit each pack's uncalibrated ranker. That of `und`, the multilingual one, comes first."""
    rows = build_training_set(samples, folds)
    data = rows.build_biased_set(*DEFAULT_BIAS)
    is_masked = np.array(
        [bool(re.search(LANGUAGE_SPECIFIC_REGEX, name)) for name in data.feature_names]
    )
    neutral_data = replace(data, features=np.where(is_masked, np.float32(0), data.features))
    shared = fit_trees(neutral_data, SHARED_TREE_COUNT, **SHARED_SETTINGS)
    boosters = {UNDETERMINED: shared}
    base = lightgbm.Booster(model_str=shared.model_to_string(BASE_TREE_COUNT))
    for code in dict.fromkeys(sample.language for sample in samples):
        is_own = np.array([sample.language == code and sample.has_pack for sample in samples])
        bias = STRONG_BIAS if code in STRONG_BIAS_LANGUAGES else DEFAULT_BIAS
        own_data = rows.build_biased_set(*bias).select(is_own[rows.sample_ids])
        tree_count = round(OWN_TREE_FACTOR * len(load_labels(code)) ** 0.5)
        boosters[code] = fit_trees(own_data, tree_count, base, **OWN_SETTINGS)
    return boosters


def predict_fold_logits(booster: lightgbm.Booster, sample: Examples, fold: int) -> Array:
    """Return the logits of the candidates in `fold`, and zeros for the others."""
    logits, rows = np.zeros(len(sample.folds)), sample.folds == fold
    logits[rows] = booster.predict(sample.features[rows], raw_score=True)
    return logits


def format_calibrated_model(booster: lightgbm.Booster, calibration: Calibration) -> str:
    """Return the model's text, with `calibration` applied to the value of every node.

    Inner nodes change too, since explanations compare them.
    """
    lines, tree_index = [], -1
    for line in booster.model_to_string().splitlines():
        field, _, values = line.partition("=")
        tree_index += field == "Tree"
        if field in ("leaf_value", "internal_value"):
            offset = calibration.intercept * (tree_index == 0)
            scaled = (float(value) * calibration.slope + offset for value in values.split())
            line = f"{field}=" + " ".join(f"{value:.4g}" for value in scaled)
        if field not in UNUSED_FIELDS:
            lines.append(line)
    return "\n".join(lines) + "\n"


def calibrate_rankers(samples: Sequence[Examples]) -> dict[str, Calibration]:
    """Calibrate each pack's ranker on the fold that a first fit leaves out."""
    calibrations: dict[str, Calibration] = {}
    for code, booster in fit_rankers(samples, FITTING_FOLDS).items():
        own_samples = [
            sample
            for sample in samples
            if code == UNDETERMINED or (sample.language == code and sample.has_pack)
        ]
        logits = [predict_fold_logits(booster, sample, CALIBRATION_FOLD) for sample in own_samples]
        prior = calibrations.get(UNDETERMINED)
        calibrations[code] = calibrate(own_samples, logits, CALIBRATION_FOLD, prior)
    return calibrations


def write_ranker(code: str, booster: lightgbm.Booster, calibration: Calibration) -> None:
    """Write the calibrated forest and the dictionary weights into the pack `code`."""
    intercept = calibration.intercept + LOGIT_CORRECTIONS.get(code, 0)
    calibration = replace(calibration, intercept=intercept)
    directory, text = PACKS_DIRECTORY / code, format_calibrated_model(booster, calibration)
    (directory / RANKER_FILE).write_bytes(gzip.compress(text.encode(), mtime=0))
    weights = json.dumps(calibration.dictionary_weights, indent=1)
    (directory / DICTIONARY_WEIGHTS_FILE).write_text(weights + "\n", "utf-8")


def main() -> None:
    """Train on every labelled language."""
    samples = [sample for code in list_labelled_languages() for sample in iter_examples(code)]
    calibrations = calibrate_rankers(samples)
    for code, booster in fit_rankers(samples, TRAINING_FOLDS).items():
        write_ranker(code, booster, calibrations[code])
        print(code, calibrations[code], flush=True)


if __name__ == "__main__":
    main()

"""Rebuild the shipped term models: python -m training.terms

Each is fitted in two steps. The first model learns from the model-labelled candidates alone. It
then estimates the targets of the textbook candidates that no glossary lists, which are no sure
negatives, and the second model learns from the labels and the textbooks together.
"""

import gzip
import re
from collections.abc import Sequence

import lightgbm
import numpy as np

from phraseme.methods.terms.model import FALLBACK_MODEL_PATH, MODEL_PATH
from phraseme.methods.terms.word_features import MISSING
from phraseme.runtime.arrays import Array
from training.term_corpora import DOMAINS
from training.term_examples import TermExamples, iter_term_examples

PARAMETERS = {
    **{"objective": "cross_entropy", "learning_rate": 0.065, "num_leaves": 31, "max_bin": 63},
    **{"min_data_in_leaf": 40, "feature_fraction": 0.25, "lambda_l2": 20, "extra_trees": True},
    **{"deterministic": True, "force_col_wise": True, "num_threads": 1, "seed": 0, "verbose": -1},
}
TREE_COUNT, FIRST_MODEL_TREE_COUNT, FALLBACK_TREE_COUNT = 550, 200, 250
# What a textbook's candidate counts for, beside a labelled one, and the share that is sampled of
# those that its lists lack.
TEXTBOOK_WEIGHT, UNLISTED_SAMPLE_SHARE = 0.3, 0.15
# An unlisted candidate's odds of being a term are those of the first model times this.
UNLISTED_ODDS_RATIO = 0.6
# The fallback model's rows: the features that each copy lacks, and its share of the rows. Such
# copies would cost the main model 0.02 of average precision.
ABLATIONS = {"centrality|synonym": 0.5, "centrality|keyness|zipf": 0.5}
# Statistics of the training run, which inference does not read.
UNUSED_FIELDS = "tree_sizes|split_gain|(?:leaf|internal)_(?:weight|count)"

Rows = tuple[Array, Array, Array]  # features, targets and weights


def select_labelled_rows(examples: TermExamples) -> Rows:
    """Return the candidates that have a label."""
    targets = examples.get_targets()
    is_labelled = ~np.isnan(targets)
    return examples.matrix[is_labelled], targets[is_labelled], np.ones(is_labelled.sum())


def select_textbook_rows(examples: TermExamples, first_model: lightgbm.Booster) -> Rows:
    """Return every listed candidate, and a sample of the others with estimated targets."""
    is_sampled = np.random.default_rng(0).random(len(examples.matrix)) < UNLISTED_SAMPLE_SHARE
    is_selected = examples.is_listed | is_sampled
    matrix, is_listed = examples.matrix[is_selected], examples.is_listed[is_selected]
    odds = np.exp(first_model.predict(matrix, raw_score=True)) * UNLISTED_ODDS_RATIO
    weights = TEXTBOOK_WEIGHT / np.where(is_listed, 1, UNLISTED_SAMPLE_SHARE)
    return matrix, np.where(is_listed, 1, odds / (1 + odds)), weights


def mask_features(rows: Rows, names: list[str], regex: str, share: float) -> Rows:
    """Return a sample of `rows` in which the features that match `regex` are missing."""
    is_sampled = np.random.default_rng(len(regex)).random(len(rows[0])) < share
    matrix, targets, weights = (values[is_sampled] for values in rows)
    matrix[:, [bool(re.search(regex, name)) for name in names]] = MISSING
    return matrix, targets, weights


def fit_booster(parts: Sequence[Rows], names: list[str], tree_count: int) -> lightgbm.Booster:
    """Fit boosted trees to the concatenated `parts`."""
    matrix, targets, weights = map(np.concatenate, zip(*parts, strict=True))
    dataset = lightgbm.Dataset(matrix, targets, weight=weights, feature_name=names)
    return lightgbm.train(PARAMETERS, dataset, tree_count)


def format_model(booster: lightgbm.Booster) -> str:
    """Return LightGBM's text without `UNUSED_FIELDS`, and with node values of four decimals."""

    def round_values(match: re.Match[str]) -> str:
        return " ".join(f"{float(value):.4f}" for value in match[0].split())

    text = re.sub(rf"(?m)^(?:{UNUSED_FIELDS})=.*\n", "", booster.model_to_string())
    return re.sub("(?<=_value=).*", round_values, text)


def write_term_models(samples: Sequence[TermExamples]) -> None:
    """Run both steps, and write the main and the fallback model into the package."""
    names = samples[0].feature_names
    parts = list(map(select_labelled_rows, samples))
    first_model = fit_booster(parts, names, FIRST_MODEL_TREE_COUNT)
    parts += [
        select_textbook_rows(sample, first_model) for sample in samples if sample.is_listed.any()
    ]
    ablated = [
        mask_features(rows, names, *ablation) for rows in parts for ablation in ABLATIONS.items()
    ]
    for path, booster in (
        (MODEL_PATH, fit_booster(parts, names, TREE_COUNT)),
        (FALLBACK_MODEL_PATH, fit_booster(ablated, names, FALLBACK_TREE_COUNT)),
    ):
        path.write_bytes(gzip.compress(format_model(booster).encode(), mtime=0))


if __name__ == "__main__":
    write_term_models([sample for domain in DOMAINS for sample in iter_term_examples(domain)])

"""Rule induction from labelled candidates with SMOTE and RIPPER, after Zilio and others."""

import numpy as np

from phraseme.errors import PhrasemeError
from phraseme.evidence.evidence import Features
from phraseme.methods.zilio.rules import RuleCondition, Rules
from phraseme.ml.ripper import Ripper
from phraseme.ml.smote import resample_with_smote
from phraseme.ml.validation import assign_stratified_folds, compute_binary_metrics
from phraseme.runtime.arrays import Array
from phraseme.runtime.workers import Workers

MIN_CLASS_SIZE = 10
NO_FOLD = -1


def fit_rules(
    measures: Features, labels: Array, folds: int, smote: bool, workers: Workers
) -> Rules:
    """Learn rules that separate the true `labels` from the false ones.

    Args:
        measures: Each measure's values. A row with a non-finite value is dropped.
        labels: bool, one per row.
        folds: The number of cross-validation folds; below 2, there is no cross-validation.
        smote: Whether to balance the training rows. Held-out rows are never resampled.
        workers: Runs the folds.

    Raises:
        PhrasemeError: A class has fewer than `MIN_CLASS_SIZE` rows.
    """
    names, matrix = list(measures), np.column_stack(list(measures.values())).astype(np.float64)
    is_complete = np.isfinite(matrix).all(axis=1)
    matrix, labels = matrix[is_complete], labels[is_complete]
    positive_count = int(labels.sum())
    if min(positive_count, len(labels) - positive_count) < MIN_CLASS_SIZE:
        raise PhrasemeError(
            f"`gold` has {positive_count} of the {len(labels):,} candidates. Training requires "
            f"{MIN_CLASS_SIZE} that it has and {MIN_CLASS_SIZE} that it lacks. Lower `min_count`."
        )
    fold_ids = assign_stratified_folds(labels, max(folds, 1))

    def fit_without_fold(fold: int) -> Rules:
        random, is_training = np.random.default_rng(fold + 1), fold_ids != fold
        training_set = matrix[is_training], labels[is_training]
        if smote:
            training_set = resample_with_smote(*training_set, random)
        conditions = [
            [
                RuleCondition(names[column], ">=" if is_lower_bound else "<=", threshold)
                for column, is_lower_bound, threshold in rule
            ]
            for rule in Ripper(*training_set, random).fit()
        ]
        return Rules(conditions, [], {})

    def apply_rules(rules: Rules, rows: Array) -> Array:
        return rules.find_first_matching_rule(dict(zip(names, rows.T, strict=True)), len(rows))

    held_out_folds = range(folds if folds > 1 else 0)
    final_rules, *fold_rules = workers.map(fit_without_fold, [NO_FOLD, *held_out_folds])
    about: dict[str, object] = {"rows": len(labels), "positives": positive_count, "smote": smote}
    if fold_rules:
        predictions = np.zeros(len(labels), bool)
        for fold, rules in enumerate(fold_rules):
            predictions[fold_ids == fold] = apply_rules(rules, matrix[fold_ids == fold]) > 0
        metrics = compute_binary_metrics(predictions, labels)
        about["cross_validation"] = {
            "folds": folds,
            "precision": metrics.precision,
            "recall": metrics.recall,
            "f": metrics.f,
        }
    rule_numbers, bin_count = apply_rules(final_rules, matrix), len(final_rules.rules) + 1
    true_positive_counts = np.bincount(rule_numbers, labels, bin_count)[1:]
    accepted_counts = np.bincount(rule_numbers, minlength=bin_count)[1:]
    precisions = true_positive_counts / np.maximum(accepted_counts, 1)
    return Rules(final_rules.rules, precisions.round(4).tolist(), about)

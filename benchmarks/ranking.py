"""The labels' agreement, and what each feature family adds: python -m benchmarks.ranking

Each model learns from the English labels of two training folds, with no weak labels, and is scored
on those of the third.
"""

import csv
from dataclasses import replace

import numpy as np
from sklearn.metrics import average_precision_score, cohen_kappa_score

import phraseme
from phraseme.pipeline.config import DiscoveryConfig
from phraseme.pipeline.plan import build_plan
from phraseme.pipeline.scoring import gather_scoring_input
from training.examples import Examples, iter_examples
from training.rankers import CALIBRATION_FOLD
from training.targets import (
    CLASS_PROBABILITIES,
    CLASS_TARGETS,
    LABELS_DIRECTORY,
    TEACHER_TREE_COUNT,
    TrainingSet,
    fit_trees,
    get_class_values,
)

FAMILY_GROUPS = (
    *(("association",), ("shape",), ("left context", "right context"), ("words",)),
    *(("general language", "formulaicity"), ("synonyms",), ("rivals", "relatives")),
    *(("fixedness",), ("spelling", "capitals"), ("spread",)),
)


def print_label_agreement() -> None:
    """Compare the two blind passes over the same candidates."""
    with (LABELS_DIRECTORY / "relabelled.tsv").open(encoding="utf-8", newline="") as lines:
        rows = list(csv.DictReader(lines, delimiter="\t"))
    classes = np.array([[row[name] for row in rows] for name in ("first_class", "second_class")])
    is_expression = np.vectorize(CLASS_PROBABILITIES.get)(classes) > 0
    for name, (first, second) in (("class", classes), ("yes or no", is_expression)):
        kappa = cohen_kappa_score(first, second)
        print(f"{len(rows)} relabelled, {name}: {np.mean(first == second):.2f}, kappa {kappa:.2f}")


def print_ablation(sample: Examples) -> None:
    """Print the held-out average precision without each of `FAMILY_GROUPS`."""
    plan = build_plan(phraseme.DEMO, DiscoveryConfig(corpus_only=True))
    families = gather_scoring_input(plan).features
    targets = get_class_values(sample, CLASS_TARGETS)
    is_labelled = sample.is_trainable & ~np.isnan(targets)
    held_out = is_labelled & (sample.folds == CALIBRATION_FOLD)
    rows = is_labelled & ~held_out
    is_expression = get_class_values(sample, CLASS_PROBABILITIES)[held_out] > 0
    data = TrainingSet(
        sample.feature_names, sample.features[rows], targets[rows], np.ones(rows.sum())
    )
    for group in ((), *FAMILY_GROUPS):
        is_used = ~np.isin(data.feature_names, [name for key in group for name in families[key]])
        booster = fit_trees(replace(data, features=data.features * is_used), TEACHER_TREE_COUNT)
        precision = average_precision_score(
            is_expression, booster.predict(sample.features[held_out])
        )
        print(f"without {', '.join(group) or 'nothing'}: {precision:.3f}", flush=True)
    print(f"{held_out.sum():,} labels, of which {is_expression.mean():.2f} are expressions")


if __name__ == "__main__":
    print_label_agreement()
    print_ablation(next(iter_examples("en")))

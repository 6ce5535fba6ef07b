"""Validate the term features on unseen subjects: python -m training.term_validation [REGEX]

Each model is fitted to the labels of the other subjects, in any language. The figure is the average
precision among a domain's labelled candidates. Features that match REGEX are left out.
"""

import re
import sys
from collections.abc import Sequence

import numpy as np
from sklearn.metrics import average_precision_score

from training.term_corpora import DOMAINS, VALIDATION_MANUALS
from training.term_examples import TermExamples, iter_term_examples
from training.terms import FIRST_MODEL_TREE_COUNT, fit_booster, select_labelled_rows

FOLD_COUNT = 4


def run_cross_validation(
    samples: Sequence[TermExamples], excluded_regex: str | None
) -> dict[str, float]:
    """Return the average precision in each domain. Validation manuals train no model."""
    names = [
        name
        for name in samples[0].feature_names
        if not (excluded_regex and re.search(excluded_regex, name))
    ]
    columns = list(map(samples[0].feature_names.index, names))
    labelled = {
        sample.domain: (matrix[:, columns], targets, weights)
        for sample in samples
        if sample.sample == "medium"
        for matrix, targets, weights in [select_labelled_rows(sample)]
    }
    subjects = sorted({domain[3:] for domain in labelled})
    precisions = {}
    for fold in range(FOLD_COUNT):
        held_out = [domain for domain in labelled if domain[3:] in subjects[fold::FOLD_COUNT]]
        parts = [labelled[domain] for domain in DOMAINS if domain not in held_out]
        booster = fit_booster(parts, names, FIRST_MODEL_TREE_COUNT)
        for domain in held_out:
            matrix, targets, _ = labelled[domain]
            precisions[domain] = average_precision_score(targets > 0, booster.predict(matrix))
    return precisions


def main(excluded_regex: str | None = None) -> None:
    domains = (*DOMAINS, *VALIDATION_MANUALS)
    samples = [sample for domain in domains for sample in iter_term_examples(domain)]
    precisions = run_cross_validation(samples, excluded_regex)
    for domain, precision in sorted(precisions.items()):
        print(f"{domain} {precision:.3f}")
    print(f"mean {np.mean(list(precisions.values())):.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""The multilingual ranker on unseen languages: python -m benchmarks.unseen [CODE...]

Each language in turn is left out of training. Its labels of one training fold are then ranked by
the multilingual forest of the other languages, by that of all, and by its own ranker.
"""

import sys

import numpy as np
from sklearn.metrics import average_precision_score

from phraseme.languages import UNDETERMINED
from training.examples import iter_examples
from training.rankers import (
    CALIBRATION_FOLD,
    FITTING_FOLDS,
    fit_rankers,
    list_labelled_languages,
)
from training.targets import CLASS_PROBABILITIES, get_class_values


def main() -> None:
    """Print the three average precisions of each language, on its largest sample."""
    samples = [sample for code in list_labelled_languages() for sample in iter_examples(code)]
    boosters = fit_rankers(samples, FITTING_FOLDS)
    for code in sys.argv[1:] or list_labelled_languages():
        others = [sample for sample in samples if sample.language != code]
        models = {
            "unseen": fit_rankers(others, FITTING_FOLDS)[UNDETERMINED],
            "multilingual": boosters[UNDETERMINED],
            "own": boosters[code],
        }
        sample = next(sample for sample in samples if sample.language == code)
        labels = get_class_values(sample, CLASS_PROBABILITIES)
        rows = sample.is_trainable & (sample.folds == CALIBRATION_FOLD) & ~np.isnan(labels)
        for name, booster in models.items():
            scores = booster.predict(sample.features[rows])
            precision = average_precision_score(labels[rows] > 0, scores)
            print(f"{code}, {rows.sum():,} labels, {name}: {precision:.3f}", flush=True)


if __name__ == "__main__":
    main()

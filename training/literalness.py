"""Refit the weights of the translation features: python -m training.literalness

They are fitted on the training rows of English Europarl. French is held out as a test.
"""

import json

import numpy as np
from sklearn.linear_model import LogisticRegression

from phraseme.methods.ranker.literalness import (
    WEIGHTS_FILE,
    compute_literalness_features,
    compute_mean_deviations,
)
from phraseme.parallel.options import BilingualOptions
from phraseme.parallel.resources import BilingualResources
from training.parallel import align_targeted_sample, index_monolingual_corpus, run_default_discovery
from training.resources import get_dictionary_labels

MIN_SCORE = 0.3
EPSILON = 1e-6


def main() -> None:
    result = run_default_discovery(index_monolingual_corpus("en"))
    options = BilingualOptions(parallel=(str(align_targeted_sample(result)),))
    aligned_matches = BilingualResources(options).find_matches(result.evidence)
    match_counts = aligned_matches.sum_by_candidate()
    scores = result.scores.values.clip(EPSILON, 1 - EPSILON)
    candidates = result.headwords.entry_candidates
    rows = candidates[(match_counts[candidates] > 0) & (scores[candidates] > MIN_SCORE)]
    is_listed, is_test = get_dictionary_labels("en", result.headwords, rows)
    rows, is_listed = rows[~is_test], is_listed[~is_test]

    features = compute_literalness_features(aligned_matches)
    means = {
        name: float(np.mean(aligned_matches.sum_by_candidate(values)[rows] / match_counts[rows]))
        for name, values in features.items()
    }
    logits = np.log(scores / (1 - scores))
    inputs = np.column_stack([logits, compute_mean_deviations(aligned_matches, features, means)])
    ranker_weight, *weights = LogisticRegression().fit(inputs[rows], is_listed).coef_[0]
    # The weights are scaled to the ranker's logit, so an untranslated entry keeps its score.
    record = {"means": means, "weights": [float(weight / ranker_weight) for weight in weights]}
    WEIGHTS_FILE.write_text(json.dumps(record, indent=1) + "\n")
    print(f"ranker {ranker_weight:.2f}")
    for name, weight in zip(means, weights, strict=True):
        print(f"{name} {weight:.2f}")


if __name__ == "__main__":
    main()

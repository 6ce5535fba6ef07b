"""Where the default list of terms ends. It depends on the corpus's subject and on its size."""

import numpy as np

from phraseme.ml.logistic import sigmoid
from phraseme.runtime.arrays import Array

# What a term's logit gains for each doubling of its count, so that central terms come first.
COUNT_WEIGHT = 0.15
# What the cut-off's logit gains in a corpus of each word count, interpolated on a logarithmic
# scale. The first value maximizes F1 on the labels of held-out domains. A large corpus has more
# terms than anyone reviews, so the others narrow its list to a few thousand.
SIZE_LOGITS = {60_000: -0.25, 350_000: 1.1, 1_000_000: 1.15, 5_000_000: 1.3}


def compute_prominence_logits(logits: Array, counts: Array, word_count: int) -> Array:
    """Return what to add to the candidates' `logits`, so that 0 is the cut-off."""
    sizes, size_logits = np.log(list(SIZE_LOGITS)), list(SIZE_LOGITS.values())
    cutoff = find_best_f1_logit(logits) + np.interp(np.log1p(word_count), sizes, size_logits)
    return np.asarray(COUNT_WEIGHT * np.log2(counts) - cutoff)


def find_best_f1_logit(logits: Array) -> float:
    """Return the logit of the last entry of the list that has the highest expected F1.

    It is lower where few candidates are sure, as in a subject whose terms are common words.
    """
    if not len(logits):
        return 0.0
    logits = np.sort(logits)[::-1]
    expected_hits = sigmoid(logits).cumsum()
    expected_f1 = 2 * expected_hits / (np.arange(1, len(logits) + 1) + expected_hits[-1])
    return float(logits[expected_f1.argmax()])

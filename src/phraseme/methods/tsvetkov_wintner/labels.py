"""Training labels from a bitext: expressions tend not to be translated word for word."""

from dataclasses import dataclass

import numpy as np

from phraseme.errors import PhrasemeError
from phraseme.methods.tsvetkov_wintner.observations import Observations
from phraseme.parallel.aligned_matches import AlignedMatches
from phraseme.runtime.arrays import Array

# The first type is positive, and the other two are negative.
LABEL_TYPES = ("misaligned, high PMI", "literal, high PMI", "misaligned, low PMI")
# In bits of PMI. A small corpus has too few examples above a higher one.
LABEL_THRESHOLD = 7.0
# The share of expressions among WordNet's entries.
POSITIVE_SHARE = 0.41
MIN_POSITIVE_COUNT = 10


@dataclass(frozen=True)
class TrainingSample:
    """The sampled candidates (`rows`), and the index of each one's type in `LABEL_TYPES`."""

    rows: Array
    label_types: Array

    @property
    def positive(self) -> Array:
        return np.asarray(self.label_types == 0)


def assign_label_types(
    aligned: AlignedMatches, observations: Observations, threshold: float
) -> Array:
    """Give each frequent bigram the index in `LABEL_TYPES` of most of its matches; others get -1.

    The paper takes the bigrams of maximal misaligned sequences whose every bigram passes the PMI
    `threshold`. Those are exactly the misaligned bigrams that pass it, so no sequence is built.
    """
    is_misaligned = aligned.is_majority(~aligned.look_up(aligned.is_literal, False).any(axis=1))
    # One literal word is enough, or a title with a name would be in neither class.
    is_literal = ~is_misaligned & (aligned.sum_by_candidate() > 0)
    has_high_pmi = observations.pmi > threshold
    conditions = [is_misaligned & has_high_pmi, is_literal & has_high_pmi, is_misaligned]
    is_eligible = observations.is_frequent & (aligned.evidence.lengths == 2)
    return np.where(is_eligible, np.select(conditions, [0, 1, 2], -1), -1)


def draw_training_sample(label_types: Array) -> TrainingSample:
    """Sample in the paper's class ratio, with the two negative types as balanced as possible.

    Raises:
        PhrasemeError: The sample would have fewer than `MIN_POSITIVE_COUNT` positives.
    """
    random = np.random.default_rng(0)
    positives, literal, low_pmi = (
        random.permutation(np.flatnonzero(label_types == index)) for index in range(3)
    )
    negatives_per_positive = (1 - POSITIVE_SHARE) / POSITIVE_SHARE
    positives = positives[: int((len(literal) + len(low_pmi)) / negatives_per_positive)]
    if len(positives) < MIN_POSITIVE_COUNT:
        raise PhrasemeError(
            f"`parallel` yields only {len(positives)} positive examples, and {MIN_POSITIVE_COUNT} "
            "are required. Pass more sentence pairs, or a larger corpus."
        )
    negative_count = round(len(positives) * negatives_per_positive)
    literal = literal[: max(negative_count // 2, negative_count - len(low_pmi))]
    rows = np.sort(np.concatenate([positives, literal, low_pmi[: negative_count - len(literal)]]))
    return TrainingSample(rows, label_types[rows])

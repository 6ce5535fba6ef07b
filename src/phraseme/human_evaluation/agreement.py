"""Majority votes and inter-annotator agreement.

`votes` is an integer array of shape (item_count, judge_count) that holds YES, NO or MISSING. The
agreement coefficients require complete rows.
"""

import numpy as np

from phraseme.runtime.arrays import Array

YES, NO, MISSING = 1, 0, -1


def compute_majority(votes: Array) -> Array:
    """Return each item's majority among the judges who voted on it, or MISSING for a tie."""
    vote_difference = (votes == YES).sum(axis=1) - (votes == NO).sum(axis=1)
    return np.select([vote_difference > 0, vote_difference < 0], [YES, NO], MISSING)


def is_complete(votes: Array) -> Array:
    """Return a mask of the items on which every judge voted."""
    return np.asarray((votes != MISSING).all(axis=1))


def is_unanimous(votes: Array) -> Array:
    """Return a mask of the items on which every judge cast the same vote."""
    return np.asarray(is_complete(votes) & (votes == votes[:, :1]).all(axis=1))


def compute_pairwise_agreement(votes: Array) -> float:
    """Return the observed agreement: the mean fraction of judge pairs that agree on an item."""
    judge_count, yes_counts = votes.shape[1], votes.sum(axis=1)
    pair_count = judge_count * (judge_count - 1) / 2
    return float(1 - (yes_counts * (judge_count - yes_counts)).mean() / pair_count)


def compute_fleiss_kappa(votes: Array) -> float | None:
    """Return Fleiss's kappa, whose chance agreement assumes one yes rate for all judges."""
    return _compute_kappa(votes, votes.mean(), votes.mean())


def compute_cohen_kappa(votes: Array) -> float | None:
    """Return Cohen's kappa for two judges, whose chance agreement uses each one's yes rate."""
    return _compute_kappa(votes, *votes.mean(axis=0))


def _compute_kappa(votes: Array, first_yes_rate: float, second_yes_rate: float) -> float | None:
    """Return None if all votes are equal: chance agreement is then 1, and kappa is undefined."""
    expected = first_yes_rate * second_yes_rate + (1 - first_yes_rate) * (1 - second_yes_rate)
    if expected == 1:
        return None
    return float((compute_pairwise_agreement(votes) - expected) / (1 - expected))

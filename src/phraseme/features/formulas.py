"""Association measures and entropy, as formulas over counts. Every result is finite.

With O the candidate's count, f the counts of its n words and N the number of tokens, the expected
count is E = (N - n + 1) × product(f / N).
"""

from collections.abc import Iterator

import numpy as np

from phraseme.runtime.arrays import Array

WORD_MEASURES = ("mle", "pmi", "npmi", "t", "dice", "logdice", "ll_mwetoolkit")


def compute_entropy(group_ids: Array, counts: Array, totals: Array) -> Array:
    """Compute the entropy in bits of each group of `counts`, whose sums are `totals`."""
    weighted_logs = np.bincount(group_ids, counts * np.log2(np.maximum(counts, 1)), len(totals))
    return np.asarray(np.maximum(np.log2(totals) - weighted_logs / totals, 0))


def compute_word_measures(observed: Array, word_counts: Array, total: int) -> dict[str, Array]:
    """Compute `WORD_MEASURES`, which need only the counts of the candidate and of its words.

    Args:
        observed: (candidate_count,) O. Where it is 0, every measure but `ll_mwetoolkit` is 0.
        word_counts: (candidate_count, max_length) f, padded with -1.
        total: N.
    """
    is_word, is_observed = word_counts >= 0, observed > 0
    lengths, counts = is_word.sum(axis=1), np.maximum(word_counts, 0.0)
    joint = np.where(is_observed, observed, 1)
    # In log space, because the product for a long candidate underflows.
    probabilities = np.maximum(counts, 1) / total
    log_probabilities = np.log2(probabilities, where=is_word, out=np.zeros(counts.shape))
    log_expected = np.log2(np.maximum(total - lengths + 1, 1)) + log_probabilities.sum(axis=1)
    pmi = (np.log2(joint) - log_expected) * (word_counts != 0).all(axis=1)
    dice = lengths * joint / np.maximum(counts.sum(axis=1), 1)
    max_pmi = (lengths - 1) * np.log2(total / joint)
    measures = {
        "mle": observed / total,
        "pmi": pmi,
        "npmi": np.divide(pmi, max_pmi, where=max_pmi > 0, out=np.sign(lengths - 1.0)),
        "t": (joint - np.exp2(log_expected)) / np.sqrt(joint),
        "dice": dice,
        "logdice": 14 + np.log2(dice),
    }
    # Adding 0.0 turns -0.0 into 0.0.
    measures = {name: values * is_observed + 0.0 for name, values in measures.items()}
    left = np.maximum(counts[:, 0], observed)
    right = np.maximum(counts[:, min(1, counts.shape[1] - 1)], observed)
    log_likelihood = _compute_mwetoolkit_log_likelihood(observed, left, right, total)
    return measures | {"ll_mwetoolkit": log_likelihood * (lengths == 2)}


def compute_log_likelihood(joint: Array, left: Array, right: Array, total: int) -> Array:
    """Compute Dunning's G², with a negative sign where `joint` is below its expected value."""
    cells = _iter_contingency_cells(joint, left, right, total)
    g2 = sum(_compute_g2_term(observed, marginals / total) for observed, marginals in cells)
    return np.asarray(np.copysign(g2, joint * total - left * right))


def compute_chi_square(joint: Array, left: Array, right: Array, total: int) -> Array:
    """Compute Pearson's χ² of the 2 × 2 contingency table."""
    marginals = np.maximum(left * right * (total - left) * (total - right), 1)
    return np.asarray(total * (joint * total - left * right) ** 2 / marginals)


def compute_delta_p(joint: Array, cue: Array, outcome: Array, total: int) -> Array:
    """Compute ΔP = P(outcome | cue) - P(outcome | no cue), from counts."""
    return np.asarray(joint / cue - (outcome - joint) / np.maximum(total - cue, 1))


def _compute_mwetoolkit_log_likelihood(
    joint: Array, left: Array, right: Array, total: int
) -> Array:
    """Compute G² as mwetoolkit does: unsigned, in base 10, and over N - 1 bigrams."""
    g2 = sum(
        _compute_g2_term(observed, marginals * (total - 1) / float(total) ** 2)
        for observed, marginals in _iter_contingency_cells(joint, left, right, total - 1)
    )
    return np.asarray(g2 / np.log(10))


def _iter_contingency_cells(
    joint: Array, left: Array, right: Array, total: int
) -> Iterator[tuple[Array, Array]]:
    """Yield each cell of the 2 × 2 table, and the product of its row and column totals."""
    yield joint, left * right
    yield left - joint, left * (total - right)
    yield right - joint, (total - left) * right
    yield np.maximum(total - left - right + joint, 0), (total - left) * (total - right)


def _compute_g2_term(observed: Array, expected: Array) -> Array:
    """Compute 2 O ln(O / E), or 0 where either is 0."""
    ratio = np.divide(observed, expected, where=observed * expected > 0, out=np.ones(len(observed)))
    return np.asarray(2 * observed * np.log(ratio))


def normalize_rows(vectors: Array) -> Array:
    """Scale each vector along the last axis to unit length, in float32. Zeros stay zeros."""
    vectors = vectors.astype(np.float32)
    vectors /= np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None] + 1e-6
    return vectors

"""Precision, recall, F and accuracy from a stratified sample, with 95% credible intervals."""

from typing import NamedTuple

import numpy as np

from phraseme.runtime.arrays import Array

POSTERIOR_DRAW_COUNT = 100_000
INTERVAL_QUANTILES = (0.025, 0.975)
JEFFREYS_PRIOR = 0.5  # Both parameters of the beta distribution.


class Stratum(NamedTuple):
    """The sample of the accepted candidates, or of the rejected ones."""

    population_size: int
    judged_count: int
    positive_count: int  # Judged items that are expressions.
    # Further judged items that the metric excludes, such as those on which the judges disagree.
    excluded_count: int = 0


class Estimate(NamedTuple):
    """A point estimate, and the bounds of its 95% interval."""

    value: float
    low: float
    high: float


def estimate_metrics(accepted: Stratum, rejected: Stratum, weighted: bool) -> dict[str, Estimate]:
    """Estimate each metric, omitting those whose denominator is zero.

    If `weighted`, each stratum is weighted by its population size, and otherwise by its sample
    size. An interval is the central 95% of the posterior under the Jeffreys prior. A bootstrap
    would give recall the interval [1, 1] whenever no sampled rejected candidate is an expression,
    although each of them represents thousands.
    """
    if not (accepted.judged_count and rejected.judged_count):
        return {}
    generator = np.random.default_rng(0)
    observed_inputs, posterior_inputs = [], []
    for population_size, judged_count, positive_count, excluded_count in (accepted, rejected):
        sample_size = judged_count + excluded_count
        included_rate = np.array([judged_count / sample_size])
        included_size = round(population_size * included_rate[0])
        positive_rates = _draw_rates(positive_count, judged_count, included_size, generator)
        included_rates = included_rate
        if excluded_count:
            included_rates = _draw_rates(judged_count, sample_size, population_size, generator)
        if weighted:
            weight, weights = population_size * included_rate, population_size * included_rates
        else:
            weight = weights = np.array([judged_count])
        observed_inputs += [weight, np.array([positive_count / judged_count])]
        posterior_inputs += [weights, positive_rates]

    posterior = _compute_metrics(*posterior_inputs)
    estimates = {}
    for name, (value,) in _compute_metrics(*observed_inputs).items():
        if not np.isnan(value):
            low, high = np.nanquantile(posterior[name], INTERVAL_QUANTILES)
            estimates[name] = Estimate(*map(float, (value, min(low, value), max(high, value))))
    return estimates


def _draw_rates(
    success_count: int, sample_size: int, population_size: int, generator: np.random.Generator
) -> Array:
    """Draw success rates of a finite population, in which only unsampled items are uncertain."""
    probabilities = generator.beta(
        success_count + JEFFREYS_PRIOR,
        sample_size - success_count + JEFFREYS_PRIOR,
        POSTERIOR_DRAW_COUNT,
    )
    unsampled_successes = generator.binomial(population_size - sample_size, probabilities)
    return np.asarray((success_count + unsampled_successes) / population_size)


def _compute_metrics(
    accepted_weight: Array, precision: Array, rejected_weight: Array, false_omission_rate: Array
) -> dict[str, Array]:
    true_positives = accepted_weight * precision
    false_negatives = rejected_weight * false_omission_rate
    correct = true_positives + rejected_weight - false_negatives
    with np.errstate(invalid="ignore"):
        return {
            "precision": precision,
            "recall": true_positives / (true_positives + false_negatives),
            "f": 2 * true_positives / (accepted_weight + true_positives + false_negatives),
            "accuracy": correct / (accepted_weight + rejected_weight),
        }

"""The test for a rising or falling rate. docs/methods/measures.md gives the reasons for it."""

from dataclasses import dataclass

import numpy as np

from phraseme.runtime.arrays import Array

# The two-sided significance level of the tests across periods and across documents.
SIGNIFICANCE_LEVEL = 0.005
MIN_POISSON_Z_SCORE = 3.29  # p < 0.001
# The normal approximation of the Poisson test fails below this many matches.
MIN_TOTAL_COUNT = 10
# With few periods, this correlation suffices if the test across documents passes.
MIN_CORRELATION = 0.75
# Added to the fitted counts of the first and the last period, so that their ratio is finite.
SMOOTHING_COUNT = 0.5
NEWTON_STEP_COUNT = 25
MAX_LOG_RATE_CHANGE = 30
INTEGRATION_STEP_COUNT = 20_000


@dataclass(frozen=True)
class PeriodCounts:
    """The matches of entries in periods, each of which consists of groups of whole documents.

    Attributes:
        counts: (entry_count, period_count).
        group_sizes: (period_count, group_count) word counts; 0 for an unused group.
        squared_counts: (entry_count, period_count) the sum of `count²` over a period's groups.
        weighted_counts: (entry_count, period_count) the sum of `count * size` over its groups.
    """

    counts: Array
    group_sizes: Array
    squared_counts: Array
    weighted_counts: Array

    @property
    def sizes(self) -> Array:
        """(period_count,) word counts."""
        return np.asarray(self.group_sizes.sum(axis=1))

    def select_periods(self, periods: Array) -> "PeriodCounts":
        return PeriodCounts(
            self.counts[:, periods],
            self.group_sizes[periods],
            self.squared_counts[:, periods],
            self.weighted_counts[:, periods],
        )


def compute_trends(data: PeriodCounts, times: Array) -> Array:
    """Return log2 of each entry's fitted rate at the last time over the first; 0 without a trend.

    `times` is (period_count,). Periods with no words, or with NaN as their time, are left out.
    """
    periods = np.flatnonzero(np.isfinite(times) & (data.sizes > 0))
    data, times = data.select_periods(periods), times[periods]
    trends = np.zeros(len(data.counts))
    if len(set(times)) < 2:
        return trends
    times = (times - np.average(times, weights=data.sizes)) / np.ptp(times)
    totals, scores = data.counts.sum(axis=1), data.counts @ times
    poisson_variances = totals * np.average(times**2, weights=data.sizes)
    exceeds_chance = scores**2 > MIN_POISSON_Z_SCORE**2 * poisson_variances
    # Multiplying by the sign rejects an entry on whose direction the two statistics disagree.
    correlations = _compute_rate_correlations(data, times) * np.sign(scores)
    is_steady = correlations > compute_critical_correlation(len(times) - 2)
    is_steady |= (correlations > MIN_CORRELATION) & _check_across_documents(data, times)
    rows = np.flatnonzero(exceeds_chance & is_steady & (totals >= MIN_TOTAL_COUNT))
    trends[rows] = _fit_log_ratios(data.counts[rows], data.sizes, times)
    return trends


def compute_critical_correlation(degrees_of_freedom: int) -> float:
    """Return the absolute Pearson correlation that has p = SIGNIFICANCE_LEVEL in a t-test.

    Under the null hypothesis, the arcsine of the correlation has the density `cos ** (df - 1)`.
    """
    if degrees_of_freedom < 1:
        return np.inf
    angles = (np.arange(INTEGRATION_STEP_COUNT) + 0.5) * (np.pi / 2 / INTEGRATION_STEP_COUNT)
    distribution = np.cumsum(np.cos(angles) ** (degrees_of_freedom - 1))
    return float(
        np.sin(angles[distribution.searchsorted((1 - SIGNIFICANCE_LEVEL) * distribution[-1])])
    )


def _compute_rate_correlations(data: PeriodCounts, times: Array) -> Array:
    """Correlate time with the square root of the rate, whose variance is the same at any rate."""
    # Small periods are noisy, but a very large one must not outweigh the others.
    weights = np.minimum(data.sizes, np.median(data.sizes))
    values = np.sqrt(data.counts / data.sizes)
    values -= np.average(values, axis=1, weights=weights, keepdims=True)
    times = times - np.average(times, weights=weights)
    norms = np.sqrt((values**2 @ weights) * (times**2 @ weights))
    return np.asarray(values @ (weights * times) / np.where(norms > 0, norms, np.inf))


def _check_across_documents(data: PeriodCounts, times: Array) -> Array:
    """Test the slope of the rate with a sandwich variance, which one bursty document inflates.

    `times` must have a size-weighted mean of 0.
    """
    sizes, scores = data.sizes, data.counts @ times
    mean_rates = data.counts.sum(axis=1, keepdims=True) / sizes.sum()
    rates = mean_rates + np.outer(scores / (sizes @ times**2), times)
    squared_sizes = (data.group_sizes**2).sum(axis=1)
    residuals = data.squared_counts - 2 * rates * data.weighted_counts + rates**2 * squared_sizes
    group_count = np.count_nonzero(data.group_sizes)
    # With one document in each period, this would only repeat the test across periods.
    if group_count < 2 * len(times):
        return np.zeros(len(scores), bool)
    variances = residuals @ times**2
    critical = compute_critical_correlation(int(group_count) - 2)
    return np.asarray(scores**2 > group_count * critical**2 / (1 - critical**2) * variances)


def _fit_log_ratios(counts: Array, sizes: Array, times: Array) -> Array:
    """Fit a Poisson regression by Newton's method. `times` must span an interval of length 1."""
    totals, slopes = counts.sum(axis=1), np.zeros(len(counts))
    observed_means = counts @ times / totals
    for _ in range(NEWTON_STEP_COUNT):
        shares = sizes * np.exp(np.outer(slopes, times))
        shares /= shares.sum(axis=1, keepdims=True)
        means = shares @ times
        steps = (observed_means - means) / (shares @ times**2 - means**2).clip(1e-9)
        slopes = (slopes + steps.clip(-3, 3)).clip(-MAX_LOG_RATE_CHANGE, MAX_LOG_RATE_CHANGE)
    first_counts, last_counts = (
        totals * shares[:, period] * sizes.mean() / sizes[period] + SMOOTHING_COUNT
        for period in (times.argmin(), times.argmax())
    )
    return np.asarray(np.log2(last_counts / first_counts))

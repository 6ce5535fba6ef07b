"""Trends in English Europarl, by year and with shuffled years: python -m benchmarks.trends

Pass a lexicon that `discover --by file` made from the yearly files to skip discovery.
"""

import sys

import numpy as np

import phraseme
from phraseme.lexicon.trends import PeriodCounts, compute_trends
from phraseme.runtime.arrays import to_numpy
from training.resources import list_europarl_files

SHUFFLE_COUNT = 1000
TOP_COUNT = 20


def print_extremes(lexicon: phraseme.Lexicon) -> None:
    for title, direction in (("Rising", "descending"), ("Falling", "ascending")):
        rows = lexicon.table.sort_by([("trend", direction)]).slice(0, TOP_COUNT).to_pylist()
        print(f"{title}:", ", ".join(f"{row['expression']} {row['trend']:+.1f}" for row in rows))


def print_shuffled_shares(lexicon: phraseme.Lexicon) -> None:
    """Permute the years among the files, which keeps every burst of a topic within its year."""
    table = lexicon.table
    counts, rates = (
        np.column_stack([to_numpy(table[name]) for name in table.column_names if prefix in name])
        for prefix in ("count_europarl", "per_million_")
    )
    sizes = 1e6 * counts.sum(axis=0) / rates.sum(axis=0)
    # Each year is one document.
    data = PeriodCounts(counts, sizes[:, None], counts**2, counts * sizes)
    times, random = np.arange(len(sizes), dtype=float), np.random.default_rng(0)
    trends = to_numpy(table["trend"])
    assert np.array_equal(compute_trends(data, times) != 0, trends != 0)
    print(f"{len(table):,} entries: {np.mean(trends > 0):.1%} rise, {np.mean(trends < 0):.1%} fall")
    shares = np.array(
        [
            np.mean(compute_trends(data, random.permutation(times)) != 0)
            for _ in range(SHUFFLE_COUNT)
        ]
    )
    print(
        f"Shuffled {SHUFFLE_COUNT:,} times: mean {shares.mean():.2%}, median "
        f"{np.median(shares):.2%}; under 1% in {np.mean(shares < 0.01):.1%} of the shuffles"
    )


def main() -> None:
    if len(sys.argv) > 1:
        lexicon = phraseme.load(sys.argv[1])
    else:
        lexicon = phraseme.discover(list_europarl_files("en"), "en", by="file")
    print_extremes(lexicon)
    print_shuffled_shares(lexicon)


if __name__ == "__main__":
    main()

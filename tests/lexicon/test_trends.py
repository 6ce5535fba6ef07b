"""Ordered subcorpora, and the test for a trend."""

import csv

import numpy as np
import pytest
from scipy import stats

import phraseme
from phraseme.corpus.timeline import parse_times
from phraseme.lexicon.trends import (
    SIGNIFICANCE_LEVEL,
    PeriodCounts,
    compute_critical_correlation,
    compute_trends,
)

DOCUMENT_SIZE = 10_000


def compute_document_trends(counts):
    """`counts` is (entry_count, period_count, document_count)."""
    counts = np.array(counts)
    sizes = np.full(counts.shape[1:], DOCUMENT_SIZE, float)
    sums = (values.sum(axis=2) for values in (counts**2, counts * sizes))
    data = PeriodCounts(counts.sum(axis=2), sizes, *sums)
    return compute_trends(data, np.arange(counts.shape[1], dtype=float))


@pytest.mark.parametrize(
    "names",
    [
        ["9", "10", "11.5"],
        ["v9.txt", "v10.txt", "v11.txt"],
        ["2019-12", "2020-01", "2020-11"],
        ["2019Q4", "2020Q1", "2020Q2"],
        ["31.12.2019", "01.02.2020", "13.02.2020"],
        ["12/31/2019", "01/13/2020", "02/01/2020"],
        ["1961-Kennedy.txt", "Carter 1978.pdf", "1993-Clinton.txt"],
    ],
)
def test_ordered_names(names):
    times = parse_times([*names, "none"])
    assert times[0] < times[1] < times[2] and np.isnan(times[3])


@pytest.mark.parametrize(
    "names", [["news", "law"], ["2001", "none"], ["a1", "b2"], ["01/02/2020", "02/01/2020"]]
)
def test_unordered_names(names):
    assert parse_times(names) is None


@pytest.mark.parametrize("degrees_of_freedom", [1, 2, 5, 14, 500])
def test_critical_correlation_agrees_with_scipy(degrees_of_freedom):
    t_value = stats.t.isf(SIGNIFICANCE_LEVEL / 2, degrees_of_freedom)
    expected = t_value / np.sqrt(t_value**2 + degrees_of_freedom)
    assert compute_critical_correlation(degrees_of_freedom) == pytest.approx(expected, abs=1e-3)


def test_trend_is_the_log_ratio_of_the_last_rate_to_the_first():
    doubling = 1000 * 2 ** (np.arange(9) / 4)
    trends = compute_document_trends(
        np.array([doubling, doubling[::-1], 0 * doubling + 9])[..., None]
    )
    assert trends == pytest.approx([2, -2, 0], abs=0.01)


@pytest.mark.parametrize(
    "counts",
    [[0, 0, 0, 0, 1, 1, 2, 3], [0] * 7 + [500], [500] + [3] * 7, [0, 0, 500], [0, 500], [0] * 8],
)
@pytest.mark.parametrize("document_count", [1, 20])
def test_small_counts_and_single_documents_have_no_trend(counts, document_count):
    table = np.zeros((1, len(counts), document_count), int)
    table[0, :, 0] = counts
    assert compute_document_trends(table) == [0]


@pytest.mark.parametrize("period_count", [2, 3, 5, 10, 30])
@pytest.mark.parametrize("document_count", [1, 3, 30])
def test_bursty_noise_passes_in_under_one_percent(period_count, document_count):
    random = np.random.default_rng(0)
    means = np.geomspace(0.05, 500, 3000)[:, None, None]
    rates = means * random.gamma(0.3, 1 / 0.3, (3000, period_count, document_count))
    assert np.count_nonzero(compute_document_trends(random.poisson(rates))) < 30


@pytest.mark.parametrize("period_count", [2, 3, 5])
def test_few_periods_suffice_with_many_documents(period_count):
    rates = np.geomspace(0.5, 4, period_count)[:, None] * np.ones((100, 1, 30))
    assert (compute_document_trends(np.random.default_rng(0).poisson(rates)) > 1.5).all()


def write_years(path):
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerows([("year", "text"), ("", "We like green energy.")])
        for index, year in enumerate(range(5, 15)):
            sentences = ["We like green energy."] * 3 * max(index - 1, 0)
            sentences += ["We cut red tape."] * (30 - len(sentences))
            writer.writerow((year, " ".join([*sentences, *["They need health care."] * 10])))
    return path


@pytest.mark.parametrize("shard_size", [0, 300])
def test_columns_by_year(shard_size, tmp_path):
    path = write_years(tmp_path / "texts.csv")
    lexicon = phraseme.discover(path, "en", all=True, by="year", shard_size=shard_size)
    green, red, care = (
        lexicon[lexicon.expressions.index(text)]
        for text in ("green energy", "red tape", "health care")
    )
    assert green["trend"] > 3 and red["trend"] < -1 and care["trend"] == 0
    assert (green["first_seen"], red["first_seen"]) == ("7", "5")
    assert care["per_million_9"] == 1e6 * 10 / 160
    names = [name for name in green if name.startswith("per_million_")]
    assert names == [f"per_million_{value}" for value in (*range(5, 15), "none")]


def test_unordered_values_have_rates_but_no_trend(tmp_path):
    for name in ("news", "law"):
        (tmp_path / f"{name}.txt").write_text("We cut red tape.")
    names = phraseme.discover(tmp_path, "en", all=True, min_count=1, by="file").table.column_names
    assert "per_million_law.txt" in names and {"trend", "first_seen"}.isdisjoint(names)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_rerun_replaces_computed_trends(suffix, tmp_path):
    texts, path = write_years(tmp_path / "texts.csv"), tmp_path / f"lexicon{suffix}"
    phraseme.discover(texts, "en", all=True, by="year", output=path)
    assert phraseme.load(path).table["trend"].type == "double"
    phraseme.discover(texts, "en", all=True, output=path)
    assert {"trend", "first_seen", "per_million_5"}.isdisjoint(
        phraseme.load(path).table.column_names
    )


def test_rerun_keeps_a_users_column_named_first_seen(tmp_path):
    texts, path = write_years(tmp_path / "texts.csv"), tmp_path / "lexicon.csv"
    phraseme.discover(texts, "en", all=True, output=path)
    header, *rows = path.read_text("utf-8").splitlines()
    path.write_text("\n".join([f"{header},first_seen", *(f"{row},1736" for row in rows)]), "utf-8")
    phraseme.discover(texts, "en", all=True, output=path)
    lexicon = phraseme.load(path)
    assert str(lexicon[lexicon.expressions.index("red tape")]["first_seen"]) == "1736"

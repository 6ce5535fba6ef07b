"""Reranking the undecided rows from a reviewer's decisions."""

import numpy as np
import pyarrow as pa
import pytest

from phraseme.webapp.reranking import DecisionReranker

ROWS = np.arange(3000)
IS_NAME = ROWS % 3 == 0
TABLE = pa.table(
    {
        "expression": [f"w{row} {'law' if row % 7 == 0 else f'v{row}'}" for row in ROWS],
        "category": np.where(IS_NAME, "name", "compound"),
        "count": np.random.default_rng(0).integers(1, 500, len(ROWS)),
        "score": np.ones(len(ROWS)),
    }
)


def rank_undecided_rows(table, labels):
    """Decide the first `len(labels)` rows, and return the 30 best of the others."""
    decided_count = len(labels)
    scores = DecisionReranker(table).compute_scores(ROWS[:decided_count], labels)
    return decided_count + np.argsort(-scores[decided_count:], kind="stable")[:30]


def test_no_decisions_give_the_lexicon_order():
    assert (np.diff(DecisionReranker(TABLE).compute_scores(np.array([]), np.array([]))) < 0).all()


def test_rejected_category_is_demoted():
    assert not IS_NAME[rank_undecided_rows(TABLE, ~IS_NAME[:30])].any()


def test_word_is_learned_from_the_expression_column_alone():
    assert (rank_undecided_rows(TABLE.select(["expression"]), ROWS[:60] % 7 == 0) % 7 == 0).all()


def test_numeric_column_is_learned():
    is_frequent = TABLE["count"].to_numpy() > 250
    assert is_frequent[rank_undecided_rows(TABLE, is_frequent[:200])].mean() > 0.9


@pytest.mark.parametrize("label", [True, False])
def test_constant_labels_keep_the_best_rows_near_the_top(label):
    assert rank_undecided_rows(TABLE, np.full(300, label)).max() < 600


def test_scores_depend_only_on_the_decisions():
    reranker, shuffled_rows = DecisionReranker(TABLE), np.random.default_rng(1).permutation(ROWS)
    expected = reranker.compute_scores(ROWS, IS_NAME)
    reranker.compute_scores(ROWS[:9], ~IS_NAME[:9])
    assert np.array_equal(reranker.compute_scores(shuffled_rows, IS_NAME[shuffled_rows]), expected)


@pytest.mark.parametrize("row_count", [0, 1, 3])
def test_missing_and_infinite_values_give_finite_scores(row_count):
    columns = {"expression": ["a b", "", None], "lemmas": [None, "c", ""], "count": [None, 1, 2]}
    table = pa.table(columns | {"pmi": [np.inf, np.nan, 1], "known": [True, None, False]})
    reranker = DecisionReranker(table.slice(0, row_count))
    scores = reranker.compute_scores(ROWS[:row_count], IS_NAME[:row_count])
    assert np.isfinite(scores).sum() == row_count

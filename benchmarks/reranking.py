"""Count the entries that reranking finds: python -m benchmarks.reranking [LEXICON...]

The gold lists simulate a reviewer, who sees only the test rows and always decides the top remaining
one, 500 times. With no argument, every candidate of each language's corpora is discovered first.
"""

import sys
import time
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

import phraseme
from phraseme.runtime.arrays import Array
from phraseme.webapp.reranking import DecisionReranker
from training.resources import list_corpus_files, list_europarl_files, load_scoring_tool

DECISION_COUNT, TIMED_ROW_COUNT = 500, 500_000


def compare_orders(table: pa.Table, entries: Array, is_test: Array) -> str:
    """`entries` has each row's dictionary entry, or None where the reviewer rejects it."""
    reranker, is_accepted = DecisionReranker(table), entries.astype(bool)
    test_rows = remaining_rows = np.flatnonzero(is_test)
    rows = test_rows[:0]
    while len(rows) < DECISION_COUNT and len(remaining_rows):
        best = reranker.compute_scores(rows, is_accepted[rows])[remaining_rows].argmax()
        rows, remaining_rows = (
            np.append(rows, remaining_rows[best]),
            np.delete(remaining_rows, best),
        )
    # A second row for the same entry finds nothing new.
    fixed, reranked = (
        len(set(entries[order]) - {None}) for order in (test_rows[:DECISION_COUNT], rows)
    )
    return f"fixed {fixed}, reranked {reranked}"


def iter_timings(table: pa.Table) -> Iterator[str]:
    """Yield the CPU time to construct a reranker and to refit it, on TIMED_ROW_COUNT rows."""
    table = table.take(np.arange(TIMED_ROW_COUNT) % len(table))
    start_time = time.process_time()
    reranker = DecisionReranker(table)
    yield f"construction {time.process_time() - start_time:.2f} s"
    for count in (500, 5000, 200_000):
        rows, start_time = np.arange(count), time.process_time()
        for _ in range(10):
            reranker.compute_scores(rows, rows % 3 == 0)
        yield f"{count:,} decisions {100 * (time.process_time() - start_time):.0f} ms"


def measure_lexicon(lexicon: phraseme.Lexicon) -> None:
    """Print the results of three review scenarios, and the timings."""
    scoring_tool, table, language = load_scoring_tool(), lexicon.table, lexicon.about["language"]
    gold_list = scoring_tool.load_reference(language)
    labels = [
        scoring_tool.label(row, gold_list)
        for row in table.select(["expression", "lemmas"]).to_pylist()
    ]
    entries = np.array([entry for entry, _ in labels], object)
    is_test = np.array([is_test_row for _, is_test_row in labels])
    is_nominal = np.isin(table["category"].to_numpy(), ["compound", "name"])
    frequency_order = np.argsort(-table["count"].to_numpy(), kind="stable")
    expressions_only = table.select(["expression"]).take(frequency_order)
    print(f"{language}, {len(table):,} rows")
    print("  the ranker's order:", compare_orders(table, entries, is_test))
    print(
        "  no compounds or names:",
        compare_orders(table, np.where(is_nominal, np.array(None), entries), is_test),
    )
    print(
        "  a bare list, most frequent first:",
        compare_orders(expressions_only, entries[frequency_order], is_test[frequency_order]),
    )
    print(f"  CPU time with {TIMED_ROW_COUNT:,} rows:", ", ".join(iter_timings(table)), flush=True)


if __name__ == "__main__":
    for path in sys.argv[1:]:
        measure_lexicon(phraseme.load(path))
    for code in () if sys.argv[1:] else ("en", "fr", "he"):
        measure_lexicon(
            phraseme.discover(
                list_europarl_files(code) or list_corpus_files(code),
                code,
                all=True,
                corpus_only=True,
            )
        )

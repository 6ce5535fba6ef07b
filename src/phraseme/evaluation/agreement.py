"""Three measures of how far two annotations of the same sentences agree.

Each takes two tables without duplicates, and returns counts for each of `sentence_count` sentences.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from phraseme.formats.tagged.expressions import ExpressionTable
from phraseme.runtime.arrays import (
    Array,
    compute_offsets,
    compute_positions_in_runs,
    expand_groups,
    to_numpy,
)


class Agreement(NamedTuple):
    """Counts of expressions, tokens or links, depending on the measure: int64[sentence_count]."""

    gold_counts: Array
    predicted_counts: Array
    recalled_counts: Array  # of the gold items
    correct_counts: Array  # of the predicted items


def compare_expressions(
    gold: ExpressionTable, predicted: ExpressionTable, sentence_count: int
) -> Agreement:
    """PARSEME's MWE-based measure: an expression is correct if all its tokens are."""
    shared_sentences = gold.sentences[_find_shared(gold, predicted)]
    columns = (gold.sentences, predicted.sentences, shared_sentences, shared_sentences)
    return Agreement(*(np.bincount(sentences, minlength=sentence_count) for sentences in columns))


def compare_tokens(
    gold: ExpressionTable, predicted: ExpressionTable, sentence_count: int
) -> Agreement:
    """PARSEME's token-based measure: expressions are paired so as to share the most tokens."""
    # Some best matching pairs every expression with its exact copy, if there is one.
    is_shared = _find_shared(gold, predicted)
    gains, missed_rows = gold.lengths * is_shared, np.flatnonzero(~is_shared)
    missed = gold.take(missed_rows)
    spurious = predicted.take(np.flatnonzero(~_find_shared(predicted, gold)))
    positions, spurious_rows = _find_containing_rows(missed.word_indexes, spurious)
    overlaps: defaultdict[int, Counter[int]] = defaultdict(Counter)
    gold_rows = missed_rows[missed.word_rows[positions]]
    for row, column in zip(gold_rows.tolist(), spurious_rows.tolist(), strict=True):
        overlaps[row][column] += 1
    gains[list(overlaps)] = list(_iter_matching_gains(list(overlaps.values())))
    shared_counts = _sum_by_sentence(gold, gains, sentence_count)
    gold_counts = _sum_by_sentence(gold, gold.lengths, sentence_count)
    predicted_counts = _sum_by_sentence(predicted, predicted.lengths, sentence_count)
    return Agreement(gold_counts, predicted_counts, shared_counts, shared_counts)


def compare_links(
    gold: ExpressionTable, predicted: ExpressionTable, sentence_count: int
) -> Agreement:
    """DiMSUM's measure: a link between successive tokens is correct if the other joins them."""
    return Agreement(
        _sum_by_sentence(gold, gold.lengths - 1, sentence_count),
        _sum_by_sentence(predicted, predicted.lengths - 1, sentence_count),
        _sum_by_sentence(gold, _count_confirmed_links(gold, predicted), sentence_count),
        _sum_by_sentence(predicted, _count_confirmed_links(predicted, gold), sentence_count),
    )


AGREEMENT_MEASURES: dict[str, Callable[[ExpressionTable, ExpressionTable, int], Agreement]] = {
    "expression": compare_expressions,
    "token": compare_tokens,
    "link": compare_links,
}


def _sum_by_sentence(expressions: ExpressionTable, values: Array, sentence_count: int) -> Array:
    return np.bincount(expressions.sentences, values, sentence_count).astype(np.int64)


def _find_shared(expressions: ExpressionTable, reference: ExpressionTable) -> Array:
    """Return bool[n]: whether `reference` has an expression with the same tokens."""
    return to_numpy(pc.is_in(expressions.compute_keys(), reference.compute_keys()))


def _find_containing_rows(tokens: Array, expressions: ExpressionTable) -> tuple[Array, Array]:
    """Return every pair of a position in `tokens` and a row of `expressions` with that token."""
    counts = np.bincount(expressions.word_indexes, minlength=tokens.max(initial=0) + 1)
    members, offsets = expand_groups(tokens, compute_offsets(counts))
    rows = expressions.word_rows[np.argsort(expressions.word_indexes, kind="stable")]
    return np.arange(len(tokens)).repeat(np.diff(offsets)), rows[members]


def _count_confirmed_links(expressions: ExpressionTable, reference: ExpressionTable) -> Array:
    """Count each expression's links that lie within one expression of `reference`."""
    positions, rows = _find_containing_rows(expressions.word_indexes, reference)
    # A link ends at a position if one row of `reference` has its token and the previous one.
    keys = positions * len(reference) + rows  # ascending
    is_link_end = np.zeros(len(expressions.word_indexes), bool)
    previous_keys = keys - len(reference)
    is_link_end[positions[keys[keys.searchsorted(previous_keys)] == previous_keys]] = True
    is_link_end &= compute_positions_in_runs(expressions.offsets) > 0
    return np.diff(compute_offsets(is_link_end)[expressions.offsets])


def _iter_matching_gains(weights: list[Counter[int]]) -> Iterator[int]:
    """Yield what each row adds to the greatest sum of `weights` with no row or column twice.

    Rows are added one at a time, each along its best augmenting path: the new row takes a column,
    whose row takes another, and so on. An unmatched column is represented by the row `~column`.
    """
    row_by_column: dict[int, int] = {}
    for new_row in range(len(weights)):
        gains, predecessors, queue = {new_row: 0}, {}, [new_row]
        for row in queue:
            for column, weight in weights[row].items():
                displaced_row = row_by_column.get(column, ~column)
                lost_weight = weights[displaced_row][column] if displaced_row >= 0 else 0
                gain = gains[row] + weight - lost_weight
                if displaced_row not in gains or gain > gains[displaced_row]:
                    gains[displaced_row], predecessors[displaced_row] = gain, (row, column)
                    if displaced_row >= 0:
                        queue.append(displaced_row)
        row = max(gains, key=gains.__getitem__)
        yield gains[row]
        while row != new_row:
            row, column = predecessors[row]
            row_by_column[column] = row

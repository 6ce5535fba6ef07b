"""The pairs of a source and a target token in each line, which both aligners count."""

from typing import NamedTuple

import numpy as np

from phraseme.runtime.arrays import Array, compile_kernel, compute_offsets


class Side(NamedTuple):
    """The tokens of one language in the lines to align."""

    lemmas: Array  # int64[token]
    offsets: Array  # int64[line + 1]


class Cells(NamedTuple):
    """The grid of source tokens by target tokens of each line, row by row."""

    pair_ids: Array  # int32[cell], the id of the cell's pair of lemmas
    offsets: Array  # int64[line + 1]


def index_cells(source: Side, target: Side) -> tuple[Cells, Array]:
    """Return the cells, and int32[2, lemma pair]: each pair's source and target lemma."""
    source_lengths = np.diff(source.offsets)
    offsets = compute_offsets(source_lengths * np.diff(target.offsets))
    cells = Cells(np.empty(offsets[-1], np.int32), offsets)
    # Only the pages that the kernel writes are allocated.
    pair_lemmas = np.empty((2, offsets[-1]), np.int32)
    token_lines = np.repeat(np.arange(len(source_lengths)), source_lengths)
    order = np.argsort(source.lemmas, kind="stable")
    latest_ids = np.full(target.lemmas.max(initial=0) + 1, -1, np.int32)
    pair_count = _intern_cells(source, target, order, token_lines, latest_ids, cells, pair_lemmas)
    return cells, pair_lemmas[:, :pair_count].copy()


@compile_kernel
def _intern_cells(
    source: Side,
    target: Side,
    order: Array,
    token_lines: Array,
    latest_ids: Array,
    cells: Cells,
    pair_lemmas: Array,
) -> int:
    """Number the lemma pairs, one source lemma at a time, which needs no hash table.

    order: int64[source token], sorted by lemma
    token_lines: int64[source token]
    latest_ids: int32[target lemma], all -1; holds the last pair that has each lemma
    pair_lemmas: int32[2, cell], output
    """
    pair_count = first_id = 0
    previous_lemma = -1
    for token in order:
        line, lemma = token_lines[token], source.lemmas[token]
        if lemma != previous_lemma:
            first_id, previous_lemma = pair_count, lemma
        start, end = target.offsets[line], target.offsets[line + 1]
        cell = cells.offsets[line] + (token - source.offsets[line]) * (end - start)
        for target_token in range(start, end):
            target_lemma = target.lemmas[target_token]
            if latest_ids[target_lemma] < first_id:
                latest_ids[target_lemma] = pair_count
                pair_lemmas[0, pair_count], pair_lemmas[1, pair_count] = lemma, target_lemma
                pair_count += 1
            cells.pair_ids[cell + target_token - start] = latest_ids[target_lemma]
    return pair_count

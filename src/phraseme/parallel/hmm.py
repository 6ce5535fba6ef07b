"""The built-in word aligner: two HMMs, one for each direction, that are trained to agree.

The method is that of Liang, Taskar and Klein (2006). In each sentence pair the two models' link
posteriors are multiplied, and both models learn from the product. IBM Model 1 initializes them.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.parallel.cells import Cells, Side, index_cells
from phraseme.parallel.tagged_lines import TaggedLines
from phraseme.runtime.arrays import (
    Array,
    compile_allocating_kernel,
    compile_kernel,
    expand_groups,
    intern_values,
)
from phraseme.runtime.pairs import pack_pairs
from phraseme.runtime.progress import report_progress

MODEL_1_ITERATION_COUNT, HMM_ITERATION_COUNT = 3, 4
# Counts are summed by partition, so the partitions must not depend on the number of threads.
PARTITION_COUNT = 2
# Longer jumps have a uniform probability, which makes a pass linear in the number of cells.
MAX_JUMP = 7
NULL_PROBABILITY = 0.15
# Added to each lemma's total, so that a rare lemma does not collect the links of its neighbours.
SMOOTHING_COUNT = 0.5
# Lemmas that start with the same letters are probably cognates, and get a prior count.
COGNATE_LENGTH, COGNATE_COUNT = 4, 0.5
MIN_PROBABILITY = 1e-9
MIN_LINK_POSTERIOR = 0.35


class Parameters(NamedTuple):
    """The probabilities of both models, or their expected counts. Direction 0 generates targets."""

    pairs: Array  # float32[lemma pair, direction]
    nulls: Array  # float32[direction, lemma], for a token without a link
    jumps: Array  # float32[direction, 2 * MAX_JUMP + 2], by distance; then a uniform jump


def align_jointly(source: TaggedLines, target: TaggedLines, lines: Array) -> tuple[Array, Array]:
    """Return the sorted forward and backward links of `lines`, as `align_words` describes them."""
    source_positions, source_side = _select_lines(source, lines)
    target_positions, target_side = _select_lines(target, lines)
    cells, pair_lemmas = index_cells(source_side, target_side)
    cognate_counts = COGNATE_COUNT * _find_cognates(source, target, pair_lemmas)
    lemma_count = int(max(source_side.lemmas.max(), target_side.lemmas.max())) + 1
    frequencies = [
        np.bincount(side.lemmas, minlength=lemma_count) for side in (target_side, source_side)
    ]
    distances = np.abs(np.append(np.arange(-MAX_JUMP, MAX_JUMP + 1), 2 * MAX_JUMP) - 1)
    counts = Parameters(
        _compute_dice_coefficients(cells, pair_lemmas, frequencies),
        np.array(frequencies, np.float32),
        np.tile(1 / (1 + distances), (2, 1)).astype(np.float32),
    )
    initial_jumps = counts.jumps
    bounds = np.linspace(0, len(cells.pair_ids), PARTITION_COUNT + 1)
    line_bounds = np.searchsorted(cells.offsets, bounds)
    links = np.full((2, max(len(source_positions), len(target_positions))), -1, np.int32)

    def count_partition(model: Parameters, is_hmm: bool, index: int) -> Parameters:
        totals = Parameters(*map(np.zeros_like, model))
        first, last = line_bounds[index], line_bounds[index + 1]
        _count_links(source_side, target_side, cells, first, last, is_hmm, model, totals, links)
        return totals

    iteration_count = MODEL_1_ITERATION_COUNT + HMM_ITERATION_COUNT
    for iteration in range(iteration_count):
        report_progress("Aligning words", iteration / iteration_count)
        model = _normalize(counts, cognate_counts, pair_lemmas)
        count = partial(count_partition, model, iteration >= MODEL_1_ITERATION_COUNT)
        parts = source.corpus.workers.map(count, range(PARTITION_COUNT))
        pairs, nulls, jumps = (np.sum(values, axis=0) for values in zip(*parts, strict=True))
        counts = Parameters(pairs[:, 0], nulls, jumps + initial_jumps)
    targets, sources = np.flatnonzero(links[0] >= 0), np.flatnonzero(links[1] >= 0)
    forward = pack_pairs(source_positions[links[0, targets]], target_positions[targets])
    backward = pack_pairs(source_positions[sources], target_positions[links[1, sources]])
    return np.sort(forward), np.sort(backward)


def _select_lines(text: TaggedLines, lines: Array) -> tuple[Array, Side]:
    positions, offsets = expand_groups(lines, text.line_offsets)
    return positions, Side(text.lemmas[positions], offsets)


def _find_cognates(source: TaggedLines, target: TaggedLines, pair_lemmas: Array) -> Array:
    """Return bool[lemma pair]: whether the lemmas start alike, ignoring diacritics."""
    source_lemmas = source.lemma_vocabulary.lemmas
    lemmas = pa.concat_arrays([source_lemmas, target.lemma_vocabulary.lemmas])
    folded = pc.replace_substring_regex(pc.utf8_normalize(lemmas, "NFKD"), r"\pM", "")
    prefix_ids, _ = intern_values(pc.utf8_slice_codeunits(folded, 0, COGNATE_LENGTH))
    target_prefix_ids = prefix_ids[len(source_lemmas) :]
    return np.asarray(prefix_ids[pair_lemmas[0]] == target_prefix_ids[pair_lemmas[1]])


def _compute_dice_coefficients(cells: Cells, pair_lemmas: Array, frequencies: list[Array]) -> Array:
    """Return the initial counts, which spare Model 1 its first iterations."""
    counts = np.zeros(pair_lemmas.shape[1], np.float32)
    np.add.at(counts, cells.pair_ids, np.float32(1))
    source_counts, target_counts = frequencies[1][pair_lemmas[0]], frequencies[0][pair_lemmas[1]]
    counts = np.minimum(counts, np.minimum(source_counts, target_counts))
    return np.asarray(2 * counts * counts / (source_counts + target_counts))


def _normalize(counts: Parameters, cognate_counts: Array, pair_lemmas: Array) -> Parameters:
    """The M-step. `counts.pairs` has one column, since the directions share their counts."""
    pair_counts = counts.pairs + cognate_counts
    pairs = np.empty((len(pair_counts), 2), np.float32)
    for direction, given_lemmas in enumerate(pair_lemmas):
        totals = np.bincount(given_lemmas, pair_counts) + SMOOTHING_COUNT
        pairs[:, direction] = pair_counts / totals[given_lemmas] + MIN_PROBABILITY
    nulls = counts.nulls / (counts.nulls.sum(axis=1, keepdims=True) + 1) + MIN_PROBABILITY
    return Parameters(pairs, nulls, counts.jumps / counts.jumps.sum(axis=1, keepdims=True))


@compile_allocating_kernel
def _count_links(
    source: Side,
    target: Side,
    cells: Cells,
    first_line: int,
    last_line: int,
    is_hmm: bool,
    model: Parameters,
    counts: Parameters,
    links: Array,
) -> None:
    """The E-step for a range of lines. It adds to `counts`, whose pairs use only direction 0.

    links: int32[direction, token], output: the most probable link of each generated token, or -1
    """
    size = 0
    for line in range(first_line, last_line):
        size = max(size, source.offsets[line + 1] - source.offsets[line])
        size = max(size, target.offsets[line + 1] - target.offsets[line])
    # By direction, generated token and given token: first emissions, then posteriors.
    grids = np.zeros((2, size, size), np.float32)
    null_emissions = np.zeros(size, np.float32)
    scratch = np.zeros((2 * size + 6, size + 2 * MAX_JUMP), np.float32)
    for line in range(first_line, last_line):
        starts = (source.offsets[line], target.offsets[line])
        lengths = (source.offsets[line + 1] - starts[0], target.offsets[line + 1] - starts[1])
        cell = cells.offsets[line]
        for i in range(lengths[0]):
            for j in range(lengths[1]):
                grids[0, j, i] = model.pairs[cells.pair_ids[cell], 0]
                grids[1, i, j] = model.pairs[cells.pair_ids[cell], 1]
                cell += 1
        for direction in range(2):
            lemmas = source.lemmas if direction else target.lemmas
            start, grid = starts[1 - direction], grids[direction]
            given_count, generated_count = lengths[direction], lengths[1 - direction]
            for j in range(generated_count):
                null_emissions[j] = NULL_PROBABILITY * model.nulls[direction, lemmas[start + j]]
            if is_hmm:
                jumps, jump_counts = model.jumps[direction], counts.jumps[direction]
                _run_forward_backward(
                    grid, null_emissions, generated_count, given_count, jumps, jump_counts, scratch
                )
            for j in range(generated_count):
                total, best = np.float32(0), 0
                for i in range(given_count):
                    total += grid[j, i]
                    best = i if grid[j, i] > grid[j, best] else best
                if not is_hmm:
                    scale = 1 / (total + null_emissions[j] * given_count)
                    total *= scale
                    for i in range(given_count):
                        grid[j, i] *= scale
                counts.nulls[direction, lemmas[start + j]] += max(1 - total, 0)
                is_linked = grid[j, best] > MIN_LINK_POSTERIOR
                links[direction, start + j] = starts[direction] + best if is_linked else -1
        cell = cells.offsets[line]
        for i in range(lengths[0]):
            for j in range(lengths[1]):
                counts.pairs[cells.pair_ids[cell], 0] += grids[0, j, i] * grids[1, i, j]
                cell += 1


@compile_kernel
def _run_forward_backward(
    grid: Array,
    null_emissions: Array,
    step_count: int,
    state_count: int,
    jumps: Array,
    jump_counts: Array,
    scratch: Array,
) -> None:
    """Replace the emissions in `grid`, float32[step, state], by link posteriors.

    A state is a given token's position. A step either jumps to a state and links to it, or stays
    unlinked in its state. `jumps` is a row of `Parameters.jumps`, and `jump_counts` is updated.
    `scratch` is float32[2 * step + 6, state + 2 * MAX_JUMP].
    """
    # `shifted` has MAX_JUMP zeros on each side, so that the jump loops have no bounds to check.
    weights, shifted, backward, scales, sums = (
        scratch[-1],
        scratch[-2],
        scratch[-3],
        scratch[-4],
        scratch[-5],
    )
    far = jumps[-1] / np.float32(max(state_count - MAX_JUMP, MAX_JUMP))
    shifted[:] = 0
    for i in range(state_count):
        total = far * state_count
        for jump in range(max(-MAX_JUMP, -i), min(MAX_JUMP + 1, state_count - i)):
            total += jumps[jump + MAX_JUMP]
        weights[i] = (1 - NULL_PROBABILITY) / total
    # Row 2j is the state distribution before step j. Row 2j + 1 is the step's linked part.
    for i in range(state_count):
        scratch[0, i] = 0.5 / state_count + 0.5 * (i == 0)
    for j in range(step_count):
        before, linked, after = scratch[2 * j], scratch[2 * j + 1], scratch[2 * j + 2]
        total = np.float32(0)
        for i in range(state_count):
            shifted[MAX_JUMP + i] = before[i] * weights[i]
            total += before[i] * weights[i]
        for i in range(state_count):
            sums[i] = far * total
        for index in range(2 * MAX_JUMP + 1):
            origins, weight = shifted[2 * MAX_JUMP - index :], jumps[index]
            for i in range(state_count):
                sums[i] += weight * origins[i]
        total = null_emissions[j]
        for i in range(state_count):
            total += sums[i] * grid[j, i]
        scale = scales[j] = np.float32(1) / total
        for i in range(state_count):
            linked[i] = sums[i] * grid[j, i] * scale
            after[i] = linked[i] + before[i] * null_emissions[j] * scale
    backward[:] = 1
    for j in range(step_count - 1, -1, -1):
        before, linked = scratch[2 * j], scratch[2 * j + 1]
        total = np.float32(0)
        for i in range(state_count):
            shifted[MAX_JUMP + i] = grid[j, i] * backward[i] * scales[j]
            total += shifted[MAX_JUMP + i]
            grid[j, i] = linked[i] * backward[i]
        mass = np.float32(0)
        for i in range(state_count):
            before[i] *= weights[i]
            mass += before[i]
            sums[i] = far * total
        jump_counts[-1] += far * total * mass
        for index in range(2 * MAX_JUMP + 1):
            destinations, weight, mass = shifted[index:], jumps[index], np.float32(0)
            for i in range(state_count):
                sums[i] += weight * destinations[i]
                mass += before[i] * destinations[i]
            jump_counts[index] += weight * mass
        for i in range(state_count):
            backward[i] = sums[i] * weights[i] + backward[i] * null_emissions[j] * scales[j]

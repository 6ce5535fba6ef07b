"""Running a pattern automaton over a shard."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from phraseme.corpus.corpus import ShardView
from phraseme.errors import PhrasemeError
from phraseme.matching.automaton import (
    ACCEPTS,
    ALTERNATIVE,
    DEAD,
    INVERTED,
    KEPT,
    MAX_LAYERS,
    NOMINAL,
    READINGS,
    ROLE,
    START,
    UNCATEGORISED,
    VERBAL,
    Automaton,
)
from phraseme.matching.matches import INVERTED_FLAG, Matches
from phraseme.matching.patterns.tree import MAX_PATTERN_SPAN
from phraseme.runtime.arrays import HASH_MULTIPLIER, Array, compile_kernel
from phraseme.runtime.intrinsics import PREFETCH_DISTANCE, count_trailing_zeros, prefetch

MAX_MATCHES_PER_START = 10_000
# The limit is tested when the search backtracks, and one path can give this many matches.
MAX_MATCHES_PER_PATH = 3 * MAX_PATTERN_SPAN
HASH_POWERS = np.cumprod([1] + [HASH_MULTIPLIER] * MAX_PATTERN_SPAN)


class MatchLimits(NamedTuple):
    """Bounds on one match, in tokens."""

    min_length: int = 1  # gaps excluded
    max_length: int = MAX_PATTERN_SPAN  # gaps excluded
    max_span: int = MAX_PATTERN_SPAN  # gaps included
    max_gap: int = MAX_PATTERN_SPAN  # all gaps together


NO_LIMITS = MatchLimits()


def walk_automaton(
    automaton: Automaton, view: ShardView, codes: Array, limits: MatchLimits = NO_LIMITS
) -> Iterator[Matches]:
    """Yield the matches in `view` in text order, as one table per filled output buffer.

    `codes` is (type_count, 2) int64: each word type's NOMINAL and VERBAL hash code.
    """
    classes, layer_count = automaton.classes.classify(view), len(automaton.layers)
    stack = np.empty((MAX_PATTERN_SPAN * (MAX_LAYERS + 2), 6), np.int64)
    inverted_ends = np.zeros(UNCATEGORISED + 1, np.int64)
    capacity = 2 * len(classes) + 2 * MAX_MATCHES_PER_START
    next_start = 0
    while next_start < len(classes):
        output = Matches(
            starts=np.empty(capacity, np.int32),
            masks=np.empty(capacity, np.int64),
            keys=np.empty(capacity, np.int64),
            flags=np.empty(capacity, np.int8),
            spans=np.empty(capacity, np.int8),
            label_masks=np.empty((capacity, layer_count), np.int64),
        )
        visited = np.zeros((MAX_PATTERN_SPAN, len(automaton.states), 2), np.int64)
        label_arrays = np.zeros(layer_count, np.int64), output.label_masks
        match_count, next_start = _walk(
            *(view.words, classes, view.sentences, next_start),
            *(automaton.transitions, automaton.states, codes),
            *limits,
            *(visited, stack, inverted_ends),
            *(output.keys, output.starts, output.masks, output.flags, output.spans),
            *(label_arrays if layer_count else (None, None)),
        )
        if match_count < 0:
            raise PhrasemeError(
                f"A pattern has over {MAX_MATCHES_PER_START:,} matches that start at one token. "
                "Bound its gaps, as in []{0,3}."
            )
        yield output.take(slice(match_count))


@compile_kernel
def _walk(
    type_ids: Array,  # (token_count,) int32
    classes: Array,  # (token_count,) int32
    sentence_offsets: Array,  # (sentence_count + 1,) int32
    first_start: int,
    transitions: Array,  # (state_count, class_count) uint16
    states: Array,  # (state_count, 6) int32
    codes: Array,  # (type_count, 2) int64
    min_length: int,
    max_length: int,
    max_span: int,
    max_gap: int,
    visited: Array,  # (MAX_PATTERN_SPAN, state_count, 2) int64, work array
    stack: Array,  # (stack_capacity, 6) int64, work array
    inverted_ends: Array,  # (category_count + 1,) int64: where the last inverted match ended
    keys: Array,  # (capacity,) int64, output
    starts: Array,  # (capacity,) int32, output
    masks: Array,  # (capacity,) int64, output
    flags: Array,  # (capacity,) int8, output
    spans: Array,  # (capacity,) int8, output
    path_labels: Array | None,  # (layer_count,) int64, work array. None compiles labels out.
    label_masks: Array | None,  # (capacity, layer_count) int64, output
) -> tuple[int, int]:
    """Search depth-first from each token, beginning at `first_start`, until the output is full.

    Returns the match count, or -1 past MAX_MATCHES_PER_START, and the token index to resume at.

    `visited[depth, state]` holds a time stamp and one bit per match length. Between two matches no
    branch is explored twice, so a pattern that fails in exponentially many ways stays cheap.

    The common path has no inner loop and only unsigned indexes. With either, LLVM puts several
    times as many instructions in each step.
    """
    match_count = sentence = 0
    for start in range(first_start, len(type_ids)):
        prefetch(codes, 2 * type_ids[np.uint64(min(start + PREFETCH_DISTANCE, len(type_ids) - 1))])
        state = np.uint64(transitions[START, np.uint32(classes[np.uint64(start)])])
        next_class = np.uint32(classes[np.uint64(min(start + 1, len(type_ids) - 1))])
        if (
            not transitions[state, next_class]
            | states[state, READINGS]
            | states[state, ALTERNATIVE]
        ):
            continue
        match_limit = match_count + MAX_MATCHES_PER_START
        if match_limit + MAX_MATCHES_PER_PATH >= len(keys):
            return match_count, start
        while sentence_offsets[np.uint64(sentence + 1)] <= start:
            sentence += 1
        max_depth = min(sentence_offsets[np.uint64(sentence + 1)] - start, max_span)
        depth = mask = length = top = 0
        nominal_key, verbal_key, has_branched = NOMINAL, VERBAL, False
        while True:
            if states[state, ALTERNATIVE] != DEAD:
                frame = np.uint64(top)
                stack[frame, 0], stack[frame, 1] = depth, states[state, ALTERNATIVE]
                stack[frame, 2], stack[frame, 3] = mask, length
                stack[frame, 4], stack[frame, 5] = nominal_key, verbal_key
                top, has_branched = top + 1, True
            is_kept = states[state, ROLE] & KEPT
            is_dead = length == max_length if is_kept else depth - length == max_gap
            if has_branched:
                level, time_stamp = np.uint64(depth), start + match_count
                lengths = visited[level, state, 1] * (visited[level, state, 0] == time_stamp)
                is_dead |= lengths >> length & 1 == 1
                visited[level, state, 0] = time_stamp
                visited[level, state, 1] = lengths | 1 << length
            next_state = np.uint64(DEAD)
            if not is_dead:
                type_id, prefix_key = np.uint32(type_ids[np.uint64(start + depth)]), verbal_key
                if is_kept:
                    nominal_key = nominal_key * HASH_MULTIPLIER + codes[type_id, NOMINAL]
                    verbal_key = verbal_key * HASH_MULTIPLIER + codes[type_id, VERBAL]
                    mask, length = mask | 1 << depth, length + 1
                if path_labels is not None:
                    for layer in range(len(path_labels)):
                        path_labels[layer] &= (1 << depth) - 1
                        path_labels[layer] |= (states[state, ROLE] >> layer + 1 & 1) << depth
                depth += 1
                readings = states[state, READINGS] * (length >= min_length)
                # Without a reading a row is written but not counted, which saves a branch.
                while True:
                    reading, row = count_trailing_zeros(readings) & 3, np.uint64(match_count)
                    category = np.uint32(states[state, np.uint64(ACCEPTS + reading)])
                    keys[row] = verbal_key if reading else nominal_key
                    flags[row] = 2 * category + (reading > 0)
                    starts[row], masks[row], spans[row] = start, mask, depth
                    if path_labels is not None and label_masks is not None:
                        for layer in range(len(path_labels)):
                            label_masks[row, layer] = path_labels[layer]
                    match_count += readings != 0
                    if reading == INVERTED:
                        # The last token's code moves to the front, between the seed and the rest.
                        front = VERBAL * (HASH_MULTIPLIER - 1) + codes[type_id, VERBAL]
                        keys[row] = prefix_key + front * HASH_POWERS[np.uint64(length - is_kept)]
                        flags[row] += INVERTED_FLAG
                        # Of a category, only the longest inverted match that ends at a token
                        # counts: "a decision was made" is not also a match of "make decisions".
                        match_count -= start + depth <= inverted_ends[category]
                        inverted_ends[category] = max(start + depth, inverted_ends[category])
                    readings &= readings - 1
                    if not readings:
                        break
                if depth < max_depth:
                    next_class = np.uint32(classes[np.uint64(start + depth)])
                    next_state = np.uint64(transitions[state, next_class])
            state = next_state
            if state == DEAD:
                if match_count > match_limit:
                    return -1, start
                if not top:
                    break
                top -= 1
                frame = np.uint64(top)
                depth, state, mask = stack[frame, 0], np.uint64(stack[frame, 1]), stack[frame, 2]
                length, nominal_key, verbal_key = stack[frame, 3], stack[frame, 4], stack[frame, 5]
    return match_count, len(type_ids)

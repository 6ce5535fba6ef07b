"""Candidate matches: the token sets that any source proposes as an expression."""

from collections.abc import Sequence

import numpy as np

from phraseme.matching.matches import Matches, compute_span
from phraseme.matching.overlaps import select_disjoint_matches
from phraseme.matching.token_features import EncodedTokens
from phraseme.matching.trie import MAX_ENTRY_SPAN, LexiconTrie
from phraseme.runtime.arrays import Array, compile_kernel, compute_offsets

# The sources, which are the columns of a candidate's `ids`: the entries of the training data,
# the language's built-in lexicon, the class patterns of the training data, and the user's lexicon.
TRAINED, BUILT_IN, CLASS_PATTERN, USER = range(4)
# In overlap resolution, an unlisted match with a lower score has the lowest priority.
MIN_CONFIDENT_SCORE = 0.5


def pack_matches(matches: Matches) -> Array:
    """Return `start << 32 | mask` for each trie match, which identifies its token set."""
    return np.asarray(matches.starts << 32 | matches.masks)


class CandidateFinder:
    """Merges the matches of `sources`, which are in the order TRAINED to USER, or the first few."""

    def __init__(self, sources: Sequence[LexiconTrie]) -> None:
        self._sources, self._source_ids = sources, np.arange(len(sources))
        self._grades = np.concatenate([source.grades for source in sources])
        self._grade_offsets = compute_offsets(np.array([len(source.grades) for source in sources]))

    def find(self, tokens: EncodedTokens) -> tuple[Matches, Array]:
        """Return the distinct matches in text order, and their grades.

        `ids` is (n, source_count): each source's first pattern row for these tokens, or -1.
        The grades are (n, USER + 1) int32: that row's, or 0 if the source has no match.
        """
        parts = [source.find(tokens) for source in self._sources]
        matches = Matches.concatenate([part for part in parts if len(part)] or parts[:1])
        packed = pack_matches(matches)
        starts, masks = np.empty_like(packed), np.empty_like(packed)
        rows = np.empty((len(packed), len(parts)), np.int32)
        grades = np.zeros((len(packed), USER + 1), np.int32)
        count = _merge_sources(
            *(packed, packed.argsort(kind="stable")),
            *(self._source_ids.repeat(list(map(len, parts))), matches.ids),
            *(self._grades, self._grade_offsets, starts, masks, rows, grades),
        )
        return Matches(starts[:count], masks[:count], rows[:count]), grades[:count]


def resolve_overlaps(
    candidates: Matches, scores: Array, is_user_entry: Array | bool = False
) -> Array:
    """Return (n,) bool: a subset of `candidates` that share no token.

    The user's entries have priority, then matches with at least MIN_CONFIDENT_SCORE. Within a
    tier, the most tokens win, then the higher score, then the earlier match.
    """
    tiers = np.where(is_user_entry, 2, scores >= MIN_CONFIDENT_SCORE)
    priorities = tiers * (MAX_ENTRY_SPAN + 1) + candidates.token_counts
    return select_disjoint_matches(candidates, np.lexsort((-scores, -priorities)))


def project_to_input_tokens(candidates: Matches, input_indexes: Array) -> Array:
    """Return `pack_matches` in terms of a file's tokens, which the tagger may have split."""
    packed = np.empty(len(candidates), np.int64)
    _project_masks(candidates.starts, candidates.masks, input_indexes, packed)
    return packed


@compile_kernel
def _merge_sources(
    packed: Array,  # (n,) int64
    order: Array,  # (n,) int64: sorts `packed`
    source_ids: Array,  # (n,) int64
    pattern_rows: Array,  # (n,) int64
    pattern_grades: Array,  # (pattern_count, 2) int32: without and with a gap
    grade_offsets: Array,  # (source_count + 1,) int64: each source's rows in `pattern_grades`
    starts: Array,  # (n,) int64, output
    masks: Array,  # (n,) int64, output
    min_rows: Array,  # (n, source_count) int32, output
    grades: Array,  # (n, USER + 1) int32, output, filled with 0
) -> int:
    """Group equal matches, and return the number of groups."""
    group, previous_key = -1, -1
    for match in order:
        key, source, row = packed[match], source_ids[match], pattern_rows[match]
        mask = key & 0xFFFFFFFF
        if key != previous_key:
            group, previous_key = group + 1, key
            starts[group], masks[group] = key >> 32, mask
            for column in range(min_rows.shape[1]):
                min_rows[group, column] = -1
        if not 0 <= min_rows[group, source] < row:
            min_rows[group, source] = row
            has_gap = np.int64(mask & mask + 1 != 0)
            grades[group, source] = pattern_grades[grade_offsets[source] + row, has_gap]
    return group + 1


@compile_kernel
def _project_masks(
    starts: Array,  # (n,) int64
    masks: Array,  # (n,) int64
    input_indexes: Array,  # (token_count,) int64: the input token that contains each token
    packed: Array,  # (n,) int64, output
) -> None:
    for row in range(len(starts)):
        input_start = input_indexes[starts[row]]
        packed[row] = input_start << 32
        for offset in range(compute_span(masks[row])):
            input_offset = min(input_indexes[starts[row] + offset] - input_start, MAX_ENTRY_SPAN)
            packed[row] |= (masks[row] >> offset & 1) << input_offset

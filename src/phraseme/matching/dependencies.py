"""Filtering discontinuous matches by the dependency parse, where the corpus has one."""

from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.corpus.corpus import ShardView
from phraseme.matching.matches import NO_WORD, Matches
from phraseme.runtime.arrays import Array, to_numpy

# Differs from every token index and from the padding.
NO_HEAD = NO_WORD - 1


def filter_dependency_connected(matches: Matches, view: ShardView) -> Matches:
    """Keep a match only if, for each of its gaps, a dependency between its tokens crosses it."""
    if (relations := view.shard.relations) is None:
        return matches
    gapped_rows = np.flatnonzero(matches.has_gap)
    positions = Matches(matches.starts, matches.masks).take(gapped_rows).to_padded_positions()
    all_heads = find_head_positions(relations["head"].combine_chunks(), view.sentences)
    heads = np.append(all_heads, NO_HEAD)[positions]
    has_head_in_match = (heads[:, :, None] == positions[:, None, :]).any(axis=2)
    arc_starts, arc_ends = np.minimum(positions, heads), np.maximum(positions, heads)
    keep = np.ones(len(matches), bool)
    for left, right in pairwise(positions.T):
        crosses = has_head_in_match & (arc_starts <= left[:, None]) & (arc_ends >= right[:, None])
        keep[gapped_rows] &= (right <= left + 1) | crosses.any(axis=1)
    # An unparsed sentence gives no evidence against a match.
    keep[gapped_rows] |= (heads == NO_HEAD).all(axis=1)
    return matches.take(keep)


def find_head_positions(heads: pa.Array, sentence_offsets: Array) -> Array:
    """Return the token index of each token's first head; NO_HEAD for a root or a missing value."""
    digits = pc.extract_regex(heads.dictionary, r"^(?P<n>\d{1,8})").flatten()[0].fill_null("0")
    head_numbers = to_numpy(pc.cast(digits, pa.int32())).take(to_numpy(heads.indices))
    sentence_starts = np.repeat(sentence_offsets[:-1], np.diff(sentence_offsets))
    return np.where(head_numbers > 0, sentence_starts + head_numbers - 1, NO_HEAD)

"""An index of the matches that discovery counted, by entry."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from phraseme.corpus.corpus import ShardView
from phraseme.evidence.evidence import Evidence
from phraseme.lexicon.joined_spellings import find_joined_types
from phraseme.matching.matches import Matches
from phraseme.runtime.arrays import Array, compute_offsets


@dataclass(frozen=True)
class CandidateMatchIndex:
    """The matches of all shards, in narrow dtypes to save memory.

    Attributes:
        shard_positions: (shard_count,) the corpus position of each shard's first token.
        shard_rows: (shard_count + 1,) offsets into the other arrays.
        entry_ids: int32, sorted within a shard.
        starts: Token indexes in the shard, sorted within an entry.
        masks: Token masks.
    """

    shard_positions: Array
    shard_rows: Array
    entry_ids: Array
    starts: Array
    masks: Array

    def get_matches(self, entry_id: int) -> Matches:
        """Return the matches of one entry in text order, with corpus positions as `starts`."""
        # An int32 query keeps `searchsorted` from copying `entry_ids` to int64.
        id_range = np.array([entry_id, entry_id + 1], np.int32)
        parts = []
        for position, (first, end) in zip(
            self.shard_positions, pairwise(self.shard_rows), strict=True
        ):
            rows = slice(*(first + self.entry_ids[first:end].searchsorted(id_range)))
            starts, masks = self.starts[rows].astype(np.int64), self.masks[rows].astype(np.int64)
            parts.append(Matches(starts + position, masks))
        return Matches.concatenate(parts)


def build_match_index(evidence: Evidence, entry_ids: Array) -> CandidateMatchIndex:
    """Run one more pass of discovery's matcher, so that the index agrees with the counts.

    Args:
        evidence: The evidence of the discovery.
        entry_ids: For each candidate, the id of its entry, or -1 to leave it out of the index.
    """
    candidates = evidence.candidates
    entry_by_candidate = entry_ids.astype(np.int32)
    # A hyphenated or solid spelling, such as "take-off", is a match of a single token.
    entry_by_type = np.full(len(candidates.full_corpus.vocabulary), -1, np.int32)
    variants = evidence.variants_with_duplicates
    joined_types, variant_rows = find_joined_types(evidence, variants)
    entry_by_type[joined_types] = entry_ids[variants.candidates[variant_rows]]

    def index_shard(view: ShardView) -> tuple[int, Matches]:
        matches = candidates.find_matches(view)
        token_entries = entry_by_type.take(view.words)
        joined_starts = np.flatnonzero(token_entries >= 0)
        match_entries = entry_by_candidate[matches.ids]
        ids = np.append(match_entries, token_entries[joined_starts])
        starts = np.append(matches.starts, joined_starts).astype(np.int32)
        masks = np.append(matches.masks, np.ones_like(joined_starts))
        masks = masks.astype(np.min_scalar_type(masks.max(initial=0)))
        rows = np.flatnonzero(ids >= 0)
        rows = rows[np.argsort(ids[rows].astype(np.int64) << 32 | starts[rows])]
        return view.offset, Matches(starts, masks, ids).take(rows)

    results = candidates.full_corpus.map("Indexing the concordance", index_shard)
    positions, parts = zip(*results, strict=True)
    matches, shard_rows = Matches.concatenate(parts), compute_offsets(np.array([*map(len, parts)]))
    return CandidateMatchIndex(
        np.array(positions), shard_rows, matches.ids, matches.starts, matches.masks
    )


def merge_matches(parts: list[Matches]) -> Matches:
    """Merge `parts` in text order. Of several matches with one start, the first is kept."""
    if len(parts) == 1:
        return parts[0]
    matches = Matches.concatenate(parts)
    return matches.take(np.unique(matches.starts, return_index=True)[1])

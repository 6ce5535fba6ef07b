"""Sorted histograms, which keep the shape of a distribution but not the identity of its items."""

from dataclasses import dataclass

import numpy as np

from phraseme.runtime.arrays import Array, compute_offsets, compute_positions_in_runs, expand_groups
from phraseme.runtime.pairs import pack_pairs, unpack_pairs

MAX_COUNT = (1 << 32) - 1


@dataclass(frozen=True)
class Histograms:
    """A histogram per candidate: `shares[offsets[i] : offsets[i + 1]]`, in descending order."""

    shares: Array
    offsets: Array

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @classmethod
    def from_counts(
        cls, candidates: Array, items: Array, counts: Array, totals: Array, min_share: float = 0
    ) -> "Histograms":
        """Sum `counts` by candidate and item, and divide them by the candidate's `totals`.

        Shares below `min_share` are dropped.
        """
        keys, key_ids = np.unique(pack_pairs(candidates, items), return_inverse=True)
        item_counts = np.bincount(key_ids, counts).astype(np.int64)
        # One sort of packed integers is several times faster than a sort on two keys.
        sort_keys = np.sort(pack_pairs(unpack_pairs(keys)[0], MAX_COUNT - item_counts))
        candidates, complements = unpack_pairs(sort_keys)
        shares = (MAX_COUNT - complements) / totals[candidates]
        is_retained = shares >= min_share
        lengths = np.bincount(candidates[is_retained], minlength=len(totals))
        return cls(shares[is_retained], compute_offsets(lengths))

    def take(self, rows: Array) -> "Histograms":
        indexes, offsets = expand_groups(rows, self.offsets)
        return Histograms(self.shares[indexes], offsets)

    def compute_mean(self) -> Array:
        """Average the histograms rank by rank."""
        return np.bincount(compute_positions_in_runs(self.offsets), self.shares) / max(len(self), 1)

    def compute_distances(self, reference: Array) -> Array:
        """Compute each histogram's L1 distance to `reference`, padding the shorter with zeros."""
        ranks = compute_positions_in_runs(self.offsets)
        reference_shares = np.append(reference, 0).take(ranks, mode="clip")
        rows = np.repeat(np.arange(len(self)), np.diff(self.offsets))
        # Start from the distance of an empty histogram, and correct it at each rank that exists.
        corrections = np.abs(self.shares - reference_shares) - reference_shares
        return np.asarray(reference.sum() + np.bincount(rows, corrections, len(self)))

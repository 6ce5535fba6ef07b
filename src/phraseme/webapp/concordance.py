"""Turns an entry's matches into concordance lines, examples and a dispersion histogram."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from phraseme.corpus.corpus import Corpus
from phraseme.corpus.shard import Shard
from phraseme.corpus.store import StoredShards
from phraseme.evidence.occurrences import (
    IDEAL_SENTENCE_LENGTH,
    TOKENS_PER_LENGTH_PENALTY,
    compute_example_penalties,
)
from phraseme.matching.matches import Matches
from phraseme.runtime.arrays import Array, to_numpy
from phraseme.webapp.request_bodies import ConcordanceSort

EXAMPLE_COUNT = 3
EXAMPLE_SHORTLIST_SIZE = 4 * EXAMPLE_COUNT
EXAMPLE_SAMPLE_SIZE = 200
MAX_BIN_COUNT = 40


@dataclass(frozen=True)
class ConcordanceLine:
    """A sentence split into `segments`; those at odd indexes are tokens of the expression."""

    segments: list[str]
    document: str

    @property
    def text(self) -> str:
        return "".join(self.segments)


@dataclass(frozen=True)
class DispersionBin:
    """The matches in one document, or in one of several equal parts of the corpus."""

    name: str
    count: int
    per_million: float


@dataclass(frozen=True)
class Dispersion:
    """How an entry's matches are distributed over the corpus."""

    document_count: int
    matching_document_count: int
    top_document: DispersionBin
    bins: list[DispersionBin]


class Concordancer:
    """Every method takes matches that are sorted by their position in `corpus`."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._type_penalties = compute_example_penalties(corpus.vocabulary)
        self._type_sort_keys = corpus.vocabulary.interned_lowercase_forms[0]
        if isinstance(corpus.shards, StoredShards):
            corpus.shards.cache_shards()
        self._document_offsets = _compute_document_offsets(corpus)

    def build_lines(self, matches: Matches) -> list[ConcordanceLine]:
        """Return one line for each of `matches`, which may be in any order."""
        documents = self._corpus.get_document_names(matches.starts).to_pylist()
        lines = {}
        for shard_index, rows, starts in self._corpus.group_by_shard(matches.starts):
            shard = self._corpus.shards[shard_index]
            for row, start, first, last in zip(
                rows.tolist(), starts, *shard.get_context_range(starts), strict=True
            ):
                segments = _split_sentence(shard, first, last, start, int(matches.masks[row]))
                lines[row] = ConcordanceLine(segments, documents[row])
        return [lines[row] for row in range(len(matches))]

    def sort_matches(self, matches: Matches, sort: ConcordanceSort) -> Matches:
        """Sort by the token before ("left") or after ("right") each match; ties by position.

        "match" sorts by its first token, and then by its last.
        """
        if sort == "position" or not len(matches):
            return matches
        # The exponent of a mask is its bit length, which is the span of the match.
        ends = matches.starts + np.frexp(matches.masks)[1]
        keys = {"left": [matches.starts - 1], "right": [ends], "match": [ends - 1, matches.starts]}
        order = np.arange(len(matches))
        for positions in keys[sort]:  # The least significant key comes first.
            type_ids = self._corpus.get_type_ids(positions.clip(0, len(self._corpus) - 1))[order]
            # Sorting packed (key, row) integers is faster than a stable argsort.
            packed = self._type_sort_keys[type_ids].astype(np.int64) << 32 | np.arange(len(order))
            order = order[np.sort(packed) & 0xFFFFFFFF]
        return matches.take(order)

    def select_examples(self, matches: Matches) -> list[ConcordanceLine]:
        """Return the lowest-penalty sentences of a sample, preferring distinct variants."""
        sample = matches.take(slice(None, None, len(matches) // EXAMPLE_SAMPLE_SIZE + 1))
        order = np.argsort(self._compute_sentence_penalties(sample), kind="stable")
        shortlist = self.build_lines(sample.take(order[:EXAMPLE_SHORTLIST_SIZE]))
        lines = list({line.text: line for line in shortlist}.values())
        variants = [" ".join(line.segments[1::2]).lower() for line in lines]
        repeat_counts = [variants[:index].count(variant) for index, variant in enumerate(variants)]
        return [lines[index] for index in np.argsort(repeat_counts, kind="stable")[:EXAMPLE_COUNT]]

    def compute_dispersion(self, matches: Matches) -> Dispersion:
        """Bin by document if there are 2 to `MAX_BIN_COUNT`, and otherwise by equal parts."""
        offsets = self._document_offsets
        counts = np.diff(np.searchsorted(matches.starts, offsets))
        if 1 < len(counts) <= MAX_BIN_COUNT:
            bins = _build_bins(matches, offsets, self._document_names)
        else:
            names = [f"part {index + 1} of {MAX_BIN_COUNT}" for index in range(MAX_BIN_COUNT)]
            bins = _build_bins(matches, np.linspace(0, offsets[-1], MAX_BIN_COUNT + 1), names)
        top_offsets = offsets[counts.argmax() :][:2]
        (top_document,) = _build_bins(matches, top_offsets, self._get_names(top_offsets[:1]))
        return Dispersion(len(counts), int(np.count_nonzero(counts)), top_document, bins)

    @cached_property
    def _document_names(self) -> list[str]:
        return self._get_names(self._document_offsets[:-1])

    def _get_names(self, document_offsets: Array) -> list[str]:
        # A final document with no token starts at the end of the corpus.
        positions = document_offsets.clip(max=len(self._corpus) - 1)
        return list(self._corpus.get_document_names(positions).to_pylist())

    def _compute_sentence_penalties(self, matches: Matches) -> Array:
        penalties = np.zeros(len(matches))
        for shard_index, rows, starts in self._corpus.group_by_shard(matches.starts):
            shard, mapping = self._corpus.shards[shard_index], self._corpus.mappings[shard_index]
            for row, first, last in zip(rows, *shard.get_context_range(starts), strict=True):
                type_ids = mapping[shard.type_ids[first : last + 1]]
                length_error = abs(len(type_ids) - IDEAL_SENTENCE_LENGTH)
                length_penalty = length_error / TOKENS_PER_LENGTH_PENALTY
                penalties[row] = self._type_penalties[type_ids].sum() + length_penalty
        return penalties


def _compute_document_offsets(corpus: Corpus) -> Array:
    """Return the position of each document's first token, then the length of `corpus`."""
    document_ids, positions = [], []
    for shard, shard_offset in zip(corpus.shards, corpus.offsets, strict=False):
        document_ids.append(to_numpy(shard.documents["document"]))
        byte_offsets = to_numpy(shard.documents["start"])
        positions.append(np.searchsorted(shard.starts, byte_offsets) + shard_offset)
    # A document has several rows if it spans several passages or shards.
    first_rows = np.unique(np.concatenate(document_ids), return_index=True)[1]
    return np.append(np.concatenate(positions)[first_rows], len(corpus))


def _split_sentence(shard: Shard, first: int, last: int, start: int, mask: int) -> list[str]:
    """Split tokens `first` to `last` at the match whose bit i selects token `start + i`."""
    offsets = [int(shard.starts[first])]
    for bit in range(mask.bit_length()):
        if not mask >> bit & 1:
            continue
        token_start = int(shard.starts[start + bit])
        token_end = token_start + int(shard.lengths[start + bit])
        # Adjacent tokens form one segment, as do the clitics and host of one Hebrew token.
        if len(offsets) > 1 and (mask >> (bit - 1) & 1 or token_start < offsets[-1]):
            offsets[-1] = token_end
        else:
            offsets += [token_start, token_end]
    offsets.append(max(offsets[-1], int(shard.get_end_offsets(np.asarray(last)))))
    segments = (shard.text[begin:end].decode(errors="replace") for begin, end in pairwise(offsets))
    return [re.sub(r"\s+", " ", segment) for segment in segments]


def _build_bins(matches: Matches, offsets: Array, names: list[str]) -> list[DispersionBin]:
    counts = np.diff(np.searchsorted(matches.starts, offsets.astype(np.int64)))
    rates = 1e6 * counts / np.diff(offsets).clip(1)
    return list(map(DispersionBin, names, counts.tolist(), rates.tolist()))

"""The counting pass: count a query's matches, and keep the frequent candidates."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import partial, reduce
from operator import iadd
from typing import Protocol

import numpy as np

from phraseme.candidates.count_table import CountTable
from phraseme.candidates.lemma_vocabulary import LemmaVocabulary, build_lemma_vocabulary
from phraseme.candidates.match_cache import MatchCache
from phraseme.candidates.matcher import Matcher
from phraseme.candidates.spillable_count_table import SpillableCountTable
from phraseme.corpus.corpus import Corpus, ShardView
from phraseme.corpus.deduplication import SentenceSubset
from phraseme.matching.matches import Matches
from phraseme.matching.query import Query
from phraseme.runtime.arrays import Array, take_unchecked
from phraseme.runtime.key_set import KeySet


class Origin(IntEnum):
    """What finds the matches of a candidate."""

    PATTERN = 0
    SEQUENCE = 1  # a self-contained word sequence that no pattern describes
    DICTIONARY = 2  # an entry of the shipped dictionary that the other two missed


class MatchSource(Protocol):
    """Finds the matches of a fixed set of candidates, without a pattern."""

    keys: KeySet

    def __call__(self, view: ShardView) -> Matches:
        """Return `starts`, `masks`, `keys` and `flags` in text order, typed as a `Matcher`'s."""

    def bind(self, corpus: Corpus, lemma_vocabulary: LemmaVocabulary) -> "MatchSource":
        """Return the source for another corpus, whose shared lemmas have the same ids."""


@dataclass(frozen=True)
class Candidates:
    """A candidate is a lemma sequence, verbal or nominal. Its id is its index in `keys`."""

    corpus: Corpus
    query: Query
    lemma_vocabulary: LemmaVocabulary
    matcher: Matcher
    keys: KeySet
    counts: Array
    min_count: int
    # The duplicate sentences that `corpus` excludes, and each candidate's count in them.
    duplicates: Corpus | None
    duplicate_counts: Array
    origins: Array  # an `Origin` for each candidate
    sources: dict[Origin, MatchSource]  # of every origin but PATTERN
    # An origin's cache may also have matches that belong to no candidate.
    match_caches: dict[Origin, MatchCache] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def token_count(self) -> int:
        """The number of tokens, those of duplicate sentences included."""
        return len(self.corpus) + len(self.duplicates or ())

    @property
    def full_corpus(self) -> Corpus:
        """The corpus with its duplicate sentences."""
        return self.corpus.parent if isinstance(self.corpus, SentenceSubset) else self.corpus

    def find_matches(self, view: ShardView) -> Matches:
        """Return the matches of the candidates, with `ids` and `flags`.

        They are grouped by origin, and in text order within a group.
        """
        groups = []
        for origin in (Origin.PATTERN, *self.sources):
            matches = self.match_caches[origin].pop(view) if origin in self.match_caches else None
            if matches is None:
                matches = self.sources[origin](view) if origin else self.matcher(view)
            ids = self.keys.find(matches.keys)
            # A pattern may match a few occurrences of a sequence, which must not count twice.
            rows = np.flatnonzero(take_unchecked(np.append(self.origins == origin, False), ids))
            starts, masks, ids, flags = (
                column.take(rows) for column in (matches.starts, matches.masks, ids, matches.flags)
            )
            groups.append(Matches(starts, masks.astype(np.int64, copy=False), ids, flags=flags))
        return Matches.concatenate(groups)

    def add_source(
        self,
        origin: Origin,
        source: MatchSource,
        counts: Array,
        duplicate_counts: Array,
        match_cache: MatchCache | None = None,
    ) -> "Candidates":
        """Return these candidates and those of `source`, whose keys must all be new."""
        keys = np.append(self.keys.keys, source.keys.keys)
        order = np.argsort(keys)
        return replace(
            self,
            keys=KeySet(keys[order]),
            counts=np.append(self.counts, counts)[order],
            duplicate_counts=np.append(self.duplicate_counts, duplicate_counts)[order],
            origins=np.append(self.origins, np.full(len(counts), origin, np.int8))[order],
            sources=self.sources | {origin: source},
            match_caches=self.match_caches | ({origin: match_cache} if match_cache else {}),
        )

    def select(self, mask: Array) -> "Candidates":
        """Return the candidates in `mask`. Their ids change."""
        return replace(
            self,
            keys=KeySet(self.keys.keys[mask]),
            counts=self.counts[mask],
            duplicate_counts=self.duplicate_counts[mask],
            origins=self.origins[mask],
        )

    def bind(self, corpus: Corpus, lemma_vocabulary: LemmaVocabulary) -> "Candidates":
        """Return a copy that searches `corpus`, whose shared lemmas must have the same ids."""
        sources = {
            origin: source.bind(corpus, lemma_vocabulary) for origin, source in self.sources.items()
        }
        return replace(self, matcher=Matcher(self.query, corpus, lemma_vocabulary), sources=sources)

    def select_duplicates(self) -> tuple["Candidates", Array]:
        """Return the candidates of the duplicate sentences alone, and their ids in `self`."""
        assert self.duplicates
        subset = self.select(mask := self.duplicate_counts > 0)
        subset = replace(subset, corpus=self.duplicates, counts=subset.duplicate_counts)
        return subset, np.flatnonzero(mask)

    def with_duplicates(self) -> "Candidates":
        """Return the same candidates, counted in `full_corpus`."""
        if not isinstance(self.corpus, SentenceSubset):
            return self
        return replace(
            self,
            corpus=self.full_corpus,
            lemma_vocabulary=build_lemma_vocabulary(self.full_corpus, self.query.group_by),
            counts=self.counts + self.duplicate_counts,
            duplicates=None,
        )


def compute_default_min_count(word_count: int) -> int:
    """Grow with the fourth root of the size: 2 for a book, 5 for 2M words, 11 for 50M.

    From 130M words on, the threshold is one per ten million, which bounds the candidate count.
    """
    return max(2, round(float(word_count) ** 0.25 / 8), round(word_count / 1e7))


def count_candidates(
    corpus: Corpus, query: Query, min_count: int | None, duplicates: Corpus | None = None
) -> Candidates:
    """Count the matches of `query`, and return the candidates with at least `min_count`.

    Matches in `duplicates` count toward an explicit `min_count`, but not toward the default one.
    """
    lemma_vocabulary = build_lemma_vocabulary(corpus, query.group_by)
    matcher = Matcher(query, corpus, lemma_vocabulary)
    match_cache = MatchCache(corpus)
    table = _count_keys(corpus, matcher, match_cache)
    duplicate_table = _count_keys(duplicates, matcher) if duplicates else None
    threshold = min_count or compute_default_min_count(corpus.word_count)

    def select_frequent(key_range: CountTable) -> Array:
        """Return (3, n) int64: the keys, counts and duplicate counts that reach the threshold."""
        keep = key_range.counts >= (1 if min_count else threshold)
        keys, counts = key_range.keys[keep], key_range.counts[keep]
        duplicate_counts = np.zeros(len(keys), np.int64)
        if duplicate_table and len(keys):
            duplicate_range = duplicate_table.select_range(int(keys[0]), int(keys[-1]))
            rows = np.searchsorted(keys, duplicate_range.keys)
            is_shared = keys[rows] == duplicate_range.keys
            duplicate_counts[rows[is_shared]] = duplicate_range.counts[is_shared]
        return np.array([keys, counts, duplicate_counts])[:, counts + duplicate_counts >= threshold]

    columns = np.ascontiguousarray(np.hstack(list(table.map(select_frequent))))
    return Candidates(
        corpus=corpus,
        query=query,
        lemma_vocabulary=lemma_vocabulary,
        matcher=matcher,
        keys=KeySet(columns[0]),
        counts=columns[1],
        min_count=threshold,
        duplicates=duplicates,
        duplicate_counts=columns[2],
        origins=np.full(columns.shape[1], Origin.PATTERN, np.int8),
        sources={},
        match_caches={Origin.PATTERN: match_cache},
    )


def count_source_matches(
    corpus: Corpus | None, source: MatchSource, match_cache: MatchCache | None = None
) -> Array:
    """Return the int64 number of matches of each of `source.keys`, or zeros without `corpus`."""
    key_count = len(source.keys)

    def count_shard(view: ShardView) -> Array:
        matches = source(view)
        if match_cache:
            match_cache.put(view, matches)
        return np.bincount(source.keys.find(matches.keys), minlength=key_count)

    def sum_counts(counts: Iterable[Array]) -> Array:
        return sum(counts, np.zeros(key_count, np.int64))

    if not (corpus and key_count):
        return sum_counts([])
    return sum_counts(corpus.fold("Counting", count_shard, sum_counts))


def _count_keys(
    corpus: Corpus, matcher: Matcher, match_cache: MatchCache | None = None
) -> SpillableCountTable:
    def count_shard(view: ShardView) -> CountTable:
        matches = matcher(view)
        if match_cache:
            match_cache.put(view, matches)
        return CountTable.from_keys(matches.keys)

    sum_tables = partial(SpillableCountTable.from_tables, corpus.workers)
    return reduce(iadd, corpus.fold("Counting", count_shard, sum_tables))

"""Dictionary rescue: the known idioms that the patterns or the minimum count missed."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.annotation.idiom_matcher import IdiomMatcher
from phraseme.annotation.window_filter import look_up_pattern_words
from phraseme.candidates.counting import Candidates, Origin, count_source_matches
from phraseme.candidates.keys import compute_keys
from phraseme.candidates.match_cache import MatchCache
from phraseme.corpus.corpus import Corpus, ShardView
from phraseme.lexicon.entries import Headwords
from phraseme.lexicon.shipped_dictionary import MOSTLY_LITERAL_BIT, load_idiom_patterns
from phraseme.matching.automaton import VERBAL
from phraseme.matching.matches import NO_WORD
from phraseme.matching.rules import build_slot_table
from phraseme.runtime.arrays import (
    Array,
    find_indices,
    match_regex,
    to_arrow_strings,
    to_numpy,
)
from phraseme.tags import CATEGORIES, VERBAL_CATEGORIES

# An idiom is the same expression as a candidate with its lemmas if it has this share of the
# candidate's matches. Otherwise it is one form of many: "in the works" among "in the work".
SAME_EXPRESSION_SHARE = 0.5
# An idiom must be this many times as frequent as its words would make it by chance.
MIN_CHANCE_RATIO = 4
# Words that meet more often than this by chance, as in "be one", are not searched for.
MAX_CHANCE_COUNT = 100
COMPOUND, NAME = map(CATEGORIES.index, ("compound", "name"))


def add_dictionary_candidates(
    candidates: Candidates, lengths: range, min_count: int | None
) -> Candidates:
    """Add the shipped idioms of one of `lengths` that have a verified match.

    `min_count` is the user's own minimum, if any. The default one applies only to an idiom whose
    matches are mostly literal.
    """
    corpus, lemma_vocabulary = candidates.corpus, candidates.lemma_vocabulary
    codes = np.append(lemma_vocabulary.codes, 0)
    patterns = load_idiom_patterns(corpus.language)
    *lemmas_by_reading, cited_lemmas = look_up_pattern_words(patterns, corpus, lemma_vocabulary)
    # What is a candidate already needs no search, except for the gaps that a sequence cannot have.
    categories = patterns["category"].combine_chunks()
    is_verbal = find_indices(categories, to_arrow_strings(VERBAL_CATEGORIES)) >= 0
    ids = candidates.keys.find(compute_keys(cited_lemmas, codes, is_verbal))
    is_counted = (
        np.append(candidates.origins == Origin.PATTERN, False)[ids] | (ids >= 0) & ~is_verbal
    )
    expressions = patterns["expression"].combine_chunks()
    # A candidate would cite "take its toll" with an open slot.
    if fillers := "|".join(build_slot_table(corpus.language)):
        is_counted &= ~match_regex(expressions, f" ({fillers})( |$)")
    keep = find_indices(expressions, expressions.filter(is_counted)) < 0
    keep &= np.isin(np.count_nonzero(cited_lemmas != NO_WORD, axis=1), lengths)
    chance_counts = _compute_chance_counts(lemmas_by_reading[VERBAL], candidates)
    keep &= (chance_counts > 0) & (chance_counts <= MAX_CHANCE_COUNT)
    if not keep.any():
        return candidates

    matcher = IdiomMatcher(patterns.filter(keep), corpus, lemma_vocabulary)
    match_cache = MatchCache(corpus)
    contiguous_counts, counts = _count_matches(corpus, matcher, match_cache)
    duplicate_counts = count_source_matches(candidates.duplicates, matcher)
    is_added = (counts > 0) & (counts + duplicate_counts >= (min_count or 1))
    first_rows = np.flatnonzero(keep)[np.unique(matcher.entry_ids, return_index=True)[1]]
    is_literal = to_numpy(patterns["grade"])[first_rows] & MOSTLY_LITERAL_BIT > 0
    # As for a pattern's matches, duplicate sentences do not count toward the default minimum.
    is_added &= ~is_literal | (counts >= candidates.min_count) | bool(min_count)
    is_added &= counts >= MIN_CHANCE_RATIO * chance_counts[first_rows]
    is_replaced = np.zeros(len(candidates) + 1, bool)
    candidate_counts = np.append(candidates.counts, 0)
    equal_ids = [
        candidates.keys.find(compute_keys(lemmas[first_rows], codes, reading))
        for reading, lemmas in enumerate(lemmas_by_reading)
    ]
    for ids in equal_ids:
        # The verifier rejects most matches of this candidate, so the ranker alone judges it.
        min_counts = SAME_EXPRESSION_SHARE * candidate_counts[ids]
        is_added &= (counts >= min_counts) | (contiguous_counts < min_counts)
    for ids in equal_ids:
        is_replaced[ids[is_added & (counts >= SAME_EXPRESSION_SHARE * candidate_counts[ids])]] = (
            True
        )
    return candidates.select(~is_replaced[:-1]).add_source(
        Origin.DICTIONARY,
        matcher.select(is_added),
        counts[is_added],
        duplicate_counts[is_added],
        match_cache,
    )


def apply_dictionary_headwords(headwords: Headwords, candidates: Candidates) -> Headwords:
    """Cite each added idiom as the dictionary does, whichever form the corpus has."""
    matcher = candidates.sources.get(Origin.DICTIONARY)
    if not isinstance(matcher, IdiomMatcher):
        return headwords
    # Both the candidates and the matcher's entries are in the order of their keys.
    is_added = pa.array(candidates.origins == Origin.DICTIONARY)
    expressions = pc.replace_with_mask(headwords.expressions, is_added, matcher.expressions)
    # One capitalized match, such as "the Post Office", does not make a common noun a name.
    is_common = to_numpy(pc.and_(is_added, pc.utf8_is_lower(expressions)))
    categories = np.where(
        is_common & (headwords.categories == NAME), COMPOUND, headwords.categories
    )
    return replace(headwords, expressions=expressions, categories=categories)


def _compute_chance_counts(lemmas: Array, candidates: Candidates) -> Array:
    """Return how often each row of `lemmas` would occur if words were independent."""
    token_count = len(candidates.corpus)
    # The two extra values are for a word that the corpus lacks, and for NO_WORD.
    probabilities = np.append(candidates.lemma_vocabulary.counts / token_count, [0, 1])
    return np.asarray(token_count * probabilities[lemmas].prod(axis=1))


def _count_matches(corpus: Corpus, matcher: IdiomMatcher, match_cache: MatchCache) -> Array:
    """Return (2, entry_count) int64: each entry's contiguous matches, and its verified ones."""
    entry_count = len(matcher.keys)

    def count_shard(view: ShardView) -> Array:
        matches, is_verified = matcher.find_matches(view)
        match_cache.put(view, matcher.assign_keys(matches.take(is_verified)))
        entry_ids, masks = matcher.entry_ids[matches.ids], (~matches.has_gap, is_verified)
        return np.array([np.bincount(entry_ids[mask], minlength=entry_count) for mask in masks])

    def sum_counts(counts: Iterable[Array]) -> Array:
        return sum(counts, np.zeros((2, entry_count), np.int64))

    return sum_counts(corpus.fold("Looking up idioms", count_shard, sum_counts))

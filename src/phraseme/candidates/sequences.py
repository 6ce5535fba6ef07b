"""Candidates without a pattern: recurring word sequences that are complete in themselves.

Counting every sequence would take several times as long as the patterns. A complete sequence
often ends a clause, while a fragment hardly ever does, so the first pass counts only the
sequences before punctuation. The second counts those that recur there, in any context.
"""

from functools import partial, reduce
from math import ceil
from operator import iadd

import numpy as np

from phraseme.candidates.count_table import CountTable
from phraseme.candidates.counting import Candidates, Origin, count_source_matches
from phraseme.candidates.keys import compute_keys
from phraseme.candidates.lemma_vocabulary import LemmaVocabulary, find_open_slots
from phraseme.candidates.match_cache import MatchCache
from phraseme.candidates.sequence_matcher import (
    MAX_SEQUENCE_LENGTH,
    MIN_SEQUENCE_LENGTH,
    SequenceMatcher,
)
from phraseme.candidates.spillable_count_table import SpillableCountTable
from phraseme.corpus.corpus import Corpus, ShardView
from phraseme.matching.automaton import NOMINAL, VERBAL
from phraseme.matching.matches import NO_WORD
from phraseme.runtime.arrays import (
    HASH_MULTIPLIER,
    Array,
    compile_kernel,
    match_regex,
    sort_with_order,
    take_unchecked,
    to_numpy,
)
from phraseme.runtime.intrinsics import select
from phraseme.runtime.key_set import KeySet
from phraseme.tags import CATEGORIES, TAG_IDS, get_tag_ids

# The bits of a word type's role. A word with STARTS_CLAUSE can start only a whole clause.
IS_WORD, IS_PUNCTUATION, CAN_START, STARTS_CLAUSE, IS_VERB, IS_SLOT, IS_NOUN, IS_NOMINAL = (
    1 << bit for bit in range(8)
)
# A determiner with this share of all determiner tokens is an article, which a headword omits.
MIN_ARTICLE_SHARE = 0.1
# Two matches of a long sequence are more often a quotation than an expression.
MIN_SEQUENCE_COUNT = 3
# A sequence must end a clause this many times for each of `min_count`, and in this share of its
# matches.
MIN_FINAL_COUNT_RATIO, MIN_FINAL_SHARE = 1 / 3, 0.1
# A sequence is a fragment if a longer one accounts for this share of its clause-final matches.
FRAGMENT_SHARE = 0.85
# A location is `(start << LENGTH_BITS | length) << 1 | reading`.
LENGTH_BITS = 4


def add_sequence_candidates(candidates: Candidates, lengths: range) -> Candidates:
    """Add the self-contained sequences of one of `lengths` that are not candidates yet."""
    corpus, lemma_vocabulary = candidates.corpus, candidates.lemma_vocabulary
    min_count = max(candidates.min_count, MIN_SEQUENCE_COUNT)
    min_final_count = max(2, ceil(min_count * MIN_FINAL_COUNT_RATIO))
    final = _count_clause_final_sequences(corpus, lemma_vocabulary, min_final_count)
    locations = final.values[:, 1]
    word_counts, readings = locations >> 1 & (1 << LENGTH_BITS) - 1, locations & 1
    offsets = np.arange(MAX_SEQUENCE_LENGTH, dtype=np.int8)
    offsets = np.where(offsets < word_counts[:, None], offsets, np.int8(NO_WORD))
    words = corpus.get_type_ids(locations >> LENGTH_BITS + 1, offsets)
    lemmas_by_reading = np.where(words == NO_WORD, NO_WORD, lemma_vocabulary.ids_by_type[:, words])

    keep = np.isin(word_counts, lengths)
    keep &= ~_find_fragments(final, lemmas_by_reading, word_counts, lemma_vocabulary.codes)
    for reading, lemmas in enumerate(lemmas_by_reading):
        keep &= candidates.keys.find(compute_keys(lemmas, lemma_vocabulary.codes, reading)) < 0
    if corpus.language.verb_final:
        # Its patterns count such a verb in every position, and under another key.
        end_words = [words[:, 0], words[np.arange(len(words)), word_counts - 1]]
        keep &= (corpus.vocabulary.tags[end_words] != TAG_IDS["VERB"]).all(axis=0)
    rows = np.flatnonzero(keep)
    lemmas = lemmas_by_reading[readings[rows], rows]
    categories = _assign_categories(corpus, words[rows], word_counts[rows])
    flags = (2 * categories + readings[rows]).astype(np.int8)

    matcher = SequenceMatcher(lemmas, flags, lemma_vocabulary)
    match_cache = MatchCache(corpus)
    counts = count_source_matches(corpus, matcher, match_cache)
    keep = (counts >= min_count) & (final.counts[rows] >= MIN_FINAL_SHARE * counts)
    matcher = SequenceMatcher(lemmas[keep], flags[keep], lemma_vocabulary)
    duplicate_counts = count_source_matches(candidates.duplicates, matcher)
    return candidates.add_source(
        Origin.SEQUENCE, matcher, counts[keep], duplicate_counts, match_cache
    )


def _count_clause_final_sequences(
    corpus: Corpus, lemma_vocabulary: LemmaVocabulary, min_count: int
) -> CountTable:
    """Return the count and the first location of each sequence that reaches `min_count`."""
    roles = _assign_roles(corpus, lemma_vocabulary)
    codes = np.ascontiguousarray(lemma_vocabulary.codes[lemma_vocabulary.ids_by_type].T)

    def count_shard(view: ShardView) -> CountTable:
        token_roles = take_unchecked(roles, view.words)
        # Sequences with the same start end at the same token, so each token starts at most one.
        keys, locations = np.empty((2, len(token_roles)), np.int64)
        count = _enumerate_sequences(
            view.words, token_roles, view.sentences, codes, keys, locations
        )
        locations = locations[:count, None] + (view.offset << LENGTH_BITS + 1)
        return CountTable.from_examples(*sort_with_order(keys[:count]), locations)

    def select_frequent(table: CountTable) -> tuple[Array, Array]:
        rows = np.flatnonzero(table.counts >= min_count)
        return table.keys[rows], table.values[rows]

    sum_tables = partial(SpillableCountTable.from_tables, corpus.workers)
    total = reduce(iadd, corpus.fold("Counting sequences", count_shard, sum_tables))
    return CountTable(*map(np.concatenate, zip(*total.map(select_frequent), strict=True)))


def _find_fragments(
    final: CountTable, lemmas_by_reading: Array, lengths: Array, codes: Array
) -> Array:
    """Return (n,) bool: whether a sequence is mostly the end of one longer sequence."""
    keys, is_fragment = KeySet(final.keys), np.zeros(len(final), bool)
    for start in range(1, MAX_SEQUENCE_LENGTH - MIN_SEQUENCE_LENGTH + 1):
        outer = np.flatnonzero(lengths - start >= MIN_SEQUENCE_LENGTH)
        for reading, lemmas in enumerate(lemmas_by_reading):
            inner = keys.find(compute_keys(lemmas[outer, start:], codes, reading))
            # Adding 1 keeps a few matches from being proof.
            is_covered = final.counts[outer] >= FRAGMENT_SHARE * (final.counts[inner] + 1)
            is_fragment[inner[is_covered & (inner >= 0)]] = True
    return is_fragment


def _assign_categories(corpus: Corpus, words: Array, lengths: Array) -> Array:
    """Return each sequence's index in `CATEGORIES`, by the tags of its first and last words."""
    tags = corpus.vocabulary.tags
    first_tags, last_tags = tags[words[:, 0]], tags[words[np.arange(len(words)), lengths - 1]]
    is_adverbial = np.isin(first_tags, get_tag_ids("ADP", "ADV", "SCONJ"))
    is_compound = (first_tags == TAG_IDS["NOUN"]) & np.isin(last_tags, get_tag_ids("NOUN", "ADJ"))
    adverbial, compound, other = map(CATEGORIES.index, ("adverbial", "compound", "other"))
    return np.select([is_adverbial, is_compound], [adverbial, compound], other)


def _assign_roles(corpus: Corpus, lemma_vocabulary: LemmaVocabulary) -> Array:
    """Return (type_count,) uint8: the role bits of each word type."""
    vocabulary = corpus.vocabulary

    def has_tag(*tags: str) -> Array:
        return np.isin(vocabulary.tags, get_tag_ids(*tags))

    lemma_ids = lemma_vocabulary.ids_by_type[NOMINAL]
    determiner_counts = np.bincount(lemma_ids, vocabulary.counts * has_tag("DET"))
    is_article = determiner_counts[lemma_ids] >= MIN_ARTICLE_SHARE * determiner_counts.sum()
    is_slot = to_numpy(find_open_slots(vocabulary, corpus.language).is_valid())
    masks = {
        IS_WORD: ~has_tag("PUNCT", "SYM", "PROPN") & match_regex(vocabulary.forms, r"^'?\pL"),
        IS_PUNCTUATION: has_tag("PUNCT") & ~match_regex(vocabulary.forms, "^['-]$"),
        CAN_START: ~(has_tag("CCONJ", "PART") | is_slot | is_article & has_tag("DET")),
        STARTS_CLAUSE: has_tag("AUX", "DET", "PRON", "SCONJ"),
        IS_VERB: has_tag("VERB", "AUX"),
        IS_SLOT: is_slot,
        IS_NOUN: has_tag("NOUN", "PROPN"),
        IS_NOMINAL: has_tag("NOUN", "ADJ", "NUM"),
    }
    return np.asarray(sum(bit * mask for bit, mask in masks.items()), np.uint8)


@compile_kernel
def _enumerate_sequences(
    type_ids: Array,  # (token_count,) int32
    roles: Array,  # (token_count,) uint8
    sentence_offsets: Array,  # (sentence_count + 1,) int32
    codes: Array,  # (type_count, 2) int64
    keys: Array,  # (token_count,) int64, output
    locations: Array,  # (token_count,) int64, output
) -> int:
    """Write the sequences that end a sentence or precede punctuation, and return their count."""
    count = 0
    for sentence in range(len(sentence_offsets) - 1):
        first, sentence_end = int(sentence_offsets[sentence]), sentence_offsets[sentence + 1]
        for end in range(first + MIN_SEQUENCE_LENGTH, sentence_end + 1):
            if end < sentence_end and not roles[np.uint64(end)] & IS_PUNCTUATION:
                continue
            # The sequence grows to the left, so each word gets the next power of the multiplier.
            nominal_key, verbal_key, power, seen_roles = 0, 0, 1, 0
            for start in range(end - 1, max(first, end - MAX_SEQUENCE_LENGTH) - 1, -1):
                index, row = np.uint64(start), np.uint64(count)
                role, type_id = int(roles[index]), np.uint32(type_ids[index])
                if not role & IS_WORD:
                    break
                nominal_key += codes[type_id, NOMINAL] * power
                verbal_key += codes[type_id, VERBAL] * power
                power, seen_roles = power * HASH_MULTIPLIER, seen_roles | role
                previous = select(start > first, roles[start - 1], IS_PUNCTUATION)
                is_valid = (role & CAN_START > 0) & (end - start >= MIN_SEQUENCE_LENGTH)
                is_valid &= (role & STARTS_CLAUSE == 0) | (previous & IS_PUNCTUATION > 0)
                is_valid &= (role & IS_NOMINAL == 0) | (previous & IS_NOUN == 0)
                # Only the verbal reading has slots: "off one's own bat".
                is_verbal = (role & IS_VERB > 0) | (seen_roles & (IS_VERB | IS_SLOT) == IS_SLOT)
                keys[row] = select(is_verbal, verbal_key + VERBAL * power, nominal_key)
                locations[row] = (start << LENGTH_BITS | end - start) << 1 | is_verbal
                count += is_valid
    return count

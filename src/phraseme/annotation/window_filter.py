"""A filter that finds the few token ranges in which any of many entry patterns can match.

The trie tries every token as a start, which would double the time of a discovery. This filter
looks only for each pattern's anchor, its rarest pair of adjacent words, and then near an anchor for
its partner, the rarest of the pattern's other words.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.candidates.keys import generate_hash_codes
from phraseme.candidates.lemma_vocabulary import LemmaVocabulary, find_lemma_ids
from phraseme.corpus.corpus import Corpus, ShardView
from phraseme.languages.normalization import normalize_spelling_array
from phraseme.matching.automaton import VERBAL
from phraseme.matching.matches import NO_WORD
from phraseme.matching.rules import MAX_VERBAL_GAP
from phraseme.runtime.arrays import (
    HASH_MULTIPLIER,
    Array,
    compile_kernel,
    compute_positions_in_runs,
    find_indices,
    find_run_offsets,
    intern_values,
    to_arrow_strings,
    to_numpy,
)
from phraseme.tags import get_tag_ids

# The anchors and the partners are in Bloom filters, whose buckets are bit fields of a hash.
FILTER_BITS = 19
FILTER_MASK, FILTER_SHIFTS = (1 << FILTER_BITS) - 1, (64 - FILTER_BITS, 64 - 2 * FILTER_BITS)
# A pair in an idiom is about this many times as frequent as its words would make it by chance.
PAIR_COUNT_FACTOR = 10
# A range is stored as two extents, each of at most this many tokens, in the halves of a byte.
EXTENT_BITS, MAX_EXTENT = 4, 15


def get_match_forms(corpus: Corpus) -> pa.Array:
    """Return each word type's form as an entry pattern writes it."""
    return normalize_spelling_array(corpus.vocabulary.lowercase_stems, corpus.language)


def list_pattern_words(patterns: pa.Table) -> pa.Array:
    """Return the distinct words of `patterns`."""
    return pc.split_pattern(patterns["words"].combine_chunks(), "\t").flatten().unique()


def _look_up_forms(words: pa.Array, corpus: Corpus) -> tuple[Array, Array]:
    """Return each word type's index in `words`, and each word's most frequent type. -1 is none."""
    word_ids = find_indices(get_match_forms(corpus), words)
    type_ids = np.flatnonzero(word_ids >= 0)
    type_ids = type_ids[np.lexsort((-corpus.vocabulary.counts[type_ids], word_ids[type_ids]))]
    type_ids = type_ids[find_run_offsets(word_ids[type_ids])[:-1]]
    usual_types = np.full(len(words), -1)
    usual_types[word_ids[type_ids]] = type_ids
    return word_ids, usual_types


def look_up_pattern_words(
    patterns: pa.Table, corpus: Corpus, lemma_vocabulary: LemmaVocabulary
) -> Array:
    """Return (3, pattern_count, width) lemma ids, padded with NO_WORD.

    The first two are the NOMINAL and VERBAL lemmas of each word, taken as a form if it is one. The
    third takes each word as a lemma. A word that the corpus lacks has the id `len(lemmas)`.
    """
    word_lists = pc.split_pattern(patterns["words"].combine_chunks(), "\t")
    word_ids, words = intern_values(word_lists.flatten())
    lemma_ids = find_lemma_ids(words, lemma_vocabulary, corpus.language)
    lemma_ids = np.where(lemma_ids < 0, len(lemma_vocabulary.lemmas), lemma_ids)
    _, type_ids = _look_up_forms(words, corpus)
    form_lemma_ids = np.where(type_ids < 0, lemma_ids, lemma_vocabulary.ids_by_type[:, type_ids])
    rows = to_numpy(pc.list_parent_indices(word_lists))
    columns = compute_positions_in_runs(to_numpy(word_lists.offsets))
    matrices = np.full((3, len(patterns), columns.max(initial=1) + 1), NO_WORD, np.int32)
    matrices[:, rows, columns] = np.vstack([form_lemma_ids, lemma_ids])[:, word_ids]
    return matrices


class WindowFilter:
    """Selects the tokens around the anchors of `patterns`, a table of ENTRY_PATTERN_SCHEMA.

    The verb of a pattern that allows a gap is in no pair. If it is rarer than the other pairs, or
    there are none, the anchor is one word: "cash in on", "weed out".
    """

    def __init__(
        self, patterns: pa.Table, corpus: Corpus, lemma_vocabulary: LemmaVocabulary
    ) -> None:
        words = look_up_pattern_words(patterns, corpus, lemma_vocabulary)
        lemmas, gaps = words[VERBAL], to_numpy(patterns["gap"]).astype(np.int64)
        lengths = np.count_nonzero(lemmas != NO_WORD, axis=1)
        counts = np.append(lemma_vocabulary.counts, [0, np.inf])[lemmas] + 1
        codes = generate_hash_codes(len(lemma_vocabulary.lemmas) + 1)

        # A word of a pattern is coded by its form's usual lemma, so that its tag does not matter.
        type_lemmas = lemma_vocabulary.ids_by_type[VERBAL]
        word_ids, word_types = _look_up_forms(list_pattern_words(patterns), corpus)
        usual_types = np.where(
            word_ids < 0, np.arange(len(word_ids)), np.append(word_types, -1)[word_ids]
        )
        self._codes, self._lemma_codes = codes[type_lemmas[usual_types]], codes[type_lemmas]
        pair_counts = counts[:, :-1] * counts[:, 1:] * PAIR_COUNT_FACTOR / len(corpus)
        pair_counts[gaps > 0, 0] = np.inf
        is_word_anchored = (gaps > 0) & (counts[:, 0] < pair_counts.min(axis=1))
        rows = np.flatnonzero(~is_word_anchored)
        ends = pair_counts[rows].argmin(axis=1) + 1
        keys = codes[lemmas[rows, ends - 1]] * HASH_MULTIPLIER + codes[lemmas[rows, ends]]
        self._pair_extents = _pack_extents(
            keys >> np.array(FILTER_SHIFTS)[:, None] & FILTER_MASK,
            left=ends + gaps[rows],
            right=lengths[rows] - 1 - ends,
            size=1 << FILTER_BITS,
        )
        anchor_keys, is_anchor = np.zeros(len(lemmas), np.int64), np.zeros(lemmas.shape, bool)
        anchor_keys[rows], is_anchor[rows, ends - 1], is_anchor[rows, ends] = keys, True, True

        rows = np.flatnonzero(is_word_anchored)
        anchors = counts[rows, :2].argmin(axis=1) * (lengths[rows] == 2)
        anchor_lemmas = np.where(anchors, lemmas[rows, 1], words[2, rows, 0])
        anchor_keys[rows], is_anchor[rows, anchors] = codes[anchor_lemmas], True
        self._word_extents = _pack_extents(
            anchor_lemmas,
            left=(1 + gaps[rows]) * anchors,
            right=(lengths[rows] - 1 + gaps[rows]) * (1 - anchors),
            size=len(codes),
        )[type_lemmas]
        # A gap can follow only a word that is tagged as a verb.
        is_verb = np.isin(corpus.vocabulary.tags, get_tag_ids("VERB", "AUX"))
        has_gap = self._word_extents & MAX_EXTENT > MAX_VERBAL_GAP
        self._word_extents[has_gap & ~is_verb] -= MAX_VERBAL_GAP

        # A reflexive pronoun matches other words too. Failing any other, an anchor is its partner.
        persons = to_arrow_strings(form for forms in corpus.language.persons for form in forms)
        is_person = np.isin(words[2], find_lemma_ids(persons, lemma_vocabulary, corpus.language))
        partner_counts = np.where(is_anchor, counts + 2 * len(corpus), counts)
        partners = np.where(is_person & ~is_anchor, np.inf, partner_counts).argmin(axis=1)
        partner_codes = codes[words[VERBAL:, np.arange(len(lemmas)), partners]]
        self._is_partner = np.zeros(1 << FILTER_BITS, bool)
        self._is_partner[_hash_partners(anchor_keys, partner_codes)] = True

    def select_tokens(self, view: ShardView) -> tuple[Array, Array]:
        """Return the indexes of the selected tokens, and int32 offsets that delimit their runs.

        A run lies within one sentence.
        """
        is_hit, is_selected = np.empty(len(view.words), bool), np.zeros(len(view.words), bool)
        extents = (self._pair_extents, self._word_extents)
        _find_anchors(view.words, self._codes, *extents, is_hit)
        _select_windows(
            *(np.flatnonzero(is_hit), view.words, view.sentences, self._codes, self._lemma_codes),
            *(*extents, self._is_partner, is_selected),
        )
        indexes = np.flatnonzero(is_selected)
        is_run_start = np.ones(len(indexes) + 1, bool)
        is_run_start[1:-1] = np.diff(indexes) > 1
        is_run_start[indexes.searchsorted(view.sentences)] = True
        return indexes, np.flatnonzero(is_run_start).astype(np.int32)


def _pack_extents(buckets: Array, left: Array, right: Array, size: int) -> Array:
    """Return (size,) uint8: the largest `left` and `right` of each bucket."""
    extents = np.zeros((2, size), np.uint8)
    for side, values in zip(extents, (left, right), strict=True):
        np.maximum.at(
            side,
            buckets,
            np.broadcast_to(np.minimum(values, MAX_EXTENT).astype(np.uint8), buckets.shape),
        )
    return np.asarray(extents[0] << EXTENT_BITS | extents[1])


def _hash_partners(anchor_keys: Array, partner_codes: Array) -> Array:
    """Return the bucket of each anchor with its partner."""
    keys = (anchor_keys * HASH_MULTIPLIER + partner_codes) * HASH_MULTIPLIER
    buckets: Array = keys >> FILTER_SHIFTS[0] & FILTER_MASK
    return buckets


# The same function for two int64 scalars, inside a kernel.
_hash_partner = compile_kernel(_hash_partners)


@compile_kernel
def _find_anchors(
    type_ids: Array,  # (token_count,) int32
    codes: Array,  # (type_count,) int64
    pair_extents: Array,  # (2 ** FILTER_BITS,) uint8
    word_extents: Array,  # (type_count,) uint8
    is_hit: Array,  # (token_count,) bool, output
) -> None:
    """Flag each token that may end an anchor. This loop over all tokens has no branch."""
    previous_code = 0
    for index in range(len(type_ids)):
        type_id = np.uint32(type_ids[index])
        key = previous_code * HASH_MULTIPLIER + codes[type_id]
        previous_code = codes[type_id]
        pair = pair_extents[np.uint64(key >> FILTER_SHIFTS[0] & FILTER_MASK)]
        pair *= pair_extents[np.uint64(key >> FILTER_SHIFTS[1] & FILTER_MASK)] > 0
        is_hit[index] = (pair | word_extents[type_id]) > 0


@compile_kernel
def _select_windows(
    hits: Array,  # (hit_count,) int64: the indexes from `_find_anchors`
    type_ids: Array,  # (token_count,) int32
    sentence_offsets: Array,  # (sentence_count + 1,) int32
    codes: Array,  # (type_count,) int64: of the form's usual lemma
    lemma_codes: Array,  # (type_count,) int64: of the type's own lemma
    pair_extents: Array,  # (2 ** FILTER_BITS,) uint8
    word_extents: Array,  # (type_count,) uint8
    is_partner: Array,  # (2 ** FILTER_BITS,) bool
    is_selected: Array,  # (token_count,) bool, output, filled with False
) -> None:
    sentence = 0
    for index in hits:
        while sentence_offsets[sentence + 1] <= index:
            sentence += 1
        start, end, type_id = (
            sentence_offsets[sentence],
            sentence_offsets[sentence + 1],
            type_ids[index],
        )
        key = codes[type_ids[max(index - 1, 0)]] * HASH_MULTIPLIER + codes[type_id]
        pair = pair_extents[key >> FILTER_SHIFTS[0] & FILTER_MASK]
        pair *= (pair_extents[key >> FILTER_SHIFTS[1] & FILTER_MASK] > 0) & (index > start)
        for is_word in range(2):
            extents = np.int64(word_extents[type_id] if is_word else pair)
            if not extents:
                continue
            anchor_key, has_partner = lemma_codes[type_id] if is_word else key, False
            first = max(index - (extents >> EXTENT_BITS), start)
            last = min(index + (extents & MAX_EXTENT), end - 1)
            for position in range(first, last + 1):
                other = np.uint32(type_ids[np.uint64(position)])
                has_partner |= is_partner[np.uint64(_hash_partner(anchor_key, codes[other]))]
                has_partner |= is_partner[np.uint64(_hash_partner(anchor_key, lemma_codes[other]))]
            if has_partner:
                is_selected[first : last + 1] = True

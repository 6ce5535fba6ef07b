"""Which candidates are nested in which. A part's key follows from the words, so no text is read."""

from dataclasses import dataclass

import numpy as np

from phraseme.candidates.counting import Candidates
from phraseme.candidates.keys import compute_keys, iter_subsequence_keys
from phraseme.evidence.variants import Variants
from phraseme.matching.automaton import NOMINAL, VERBAL
from phraseme.matching.matches import NO_WORD
from phraseme.runtime.arrays import Array
from phraseme.tags import TAG_IDS, get_tag_ids


@dataclass(frozen=True)
class Nesting:
    """Pairs of candidates where the inner is contiguous in the outer, or lacks one middle word.

    Attributes:
        inner: (pair_count,) the shorter candidate.
        outer: (pair_count,) the longer candidate.
        left_lengths: (pair_count,) how many of the outer's words precede the inner.
        right_lengths: (pair_count,) how many of the outer's words follow the inner.
        adjacent_lemmas: (2, pair_count) the outer's lemma just before and just after the inner, or
            `NO_WORD`.
        adds_preposition: (pair_count,) whether the outer adds only a final preposition.
        ambiguous_pairs: (2, ambiguous_count) candidates that have the same words, of which one is
            verbal and the other is not.
        ends_in_noun: (candidate_count,) whether the last word is a common noun.
    """

    inner: Array
    outer: Array
    left_lengths: Array
    right_lengths: Array
    adjacent_lemmas: Array
    adds_preposition: Array
    ambiguous_pairs: Array
    ends_in_noun: Array


def find_nesting(candidates: Candidates, variants: Variants, modal_variants: Variants) -> Nesting:
    """Find the nested pairs, taking each candidate's words from `modal_variants`."""
    lemma_vocabulary, words = candidates.lemma_vocabulary, modal_variants.words
    lengths = np.count_nonzero(words != NO_WORD, axis=1)
    lemmas_by_reading = {
        reading: modal_variants.look_up(lemma_vocabulary.ids_by_type[reading])
        for reading in (NOMINAL, VERBAL)
    }
    pairs = _find_nested_pairs(candidates, variants, lemmas_by_reading, lengths)
    inner, outer, left_lengths, right_lengths = pairs

    has_left, has_right = left_lengths > 0, right_lengths > 0
    adjacent_indexes = [left_lengths - 1, (lengths[outer] - right_lengths) * has_right]
    adjacent_lemmas = lemmas_by_reading[NOMINAL][outer, adjacent_indexes]
    last_tags = candidates.corpus.vocabulary.tags[words[np.arange(len(lengths)), lengths - 1]]
    ends_in_preposition = np.isin(last_tags[outer], get_tag_ids("ADP", "PART"))

    verbal = modal_variants.verbal
    opposite_lemmas = np.where(
        verbal[:, None], lemmas_by_reading[NOMINAL], lemmas_by_reading[VERBAL]
    )
    opposite_keys = compute_keys(opposite_lemmas, lemma_vocabulary.codes, 1 - verbal)
    opposites = candidates.keys.find(opposite_keys)
    ambiguous = np.flatnonzero((opposites >= 0) & (opposites != np.arange(len(opposites))))
    return Nesting(
        inner=inner,
        outer=outer,
        left_lengths=left_lengths,
        right_lengths=right_lengths,
        adjacent_lemmas=np.where([has_left, has_right], adjacent_lemmas, NO_WORD),
        adds_preposition=~has_left & (right_lengths == 1) & ends_in_preposition,
        ambiguous_pairs=np.array([ambiguous, opposites[ambiguous]]),
        ends_in_noun=last_tags == TAG_IDS["NOUN"],
    )


def _find_nested_pairs(
    candidates: Candidates, variants: Variants, lemmas_by_reading: dict[int, Array], lengths: Array
) -> Array:
    """Return int64 (4, pair_count): inner, outer, left length and right length."""
    hash_codes = candidates.lemma_vocabulary.codes
    gapped_counts = np.bincount(variants.candidates, variants.counts * variants.gapped)
    pairs = [np.empty((4, 0), np.int64)]

    def append_pairs(inner: Array, outer: Array, left_length: int, right_length: int) -> None:
        pairs.append(np.array(np.broadcast_arrays(inner, outer, left_length, right_length)))

    for length in np.unique(lengths[lengths > 2]).tolist():
        outer = np.flatnonzero(lengths == length)
        for reading, all_lemmas in lemmas_by_reading.items():
            lemmas = all_lemmas[outer, :length]
            for start, end, keys in iter_subsequence_keys(lemmas, hash_codes, reading):
                if end - start < length:
                    inner = candidates.keys.find(keys)
                    append_pairs(inner[inner >= 0], outer[inner >= 0], start, length - end)
            for omitted_index in range(1, length - 1):
                keys = compute_keys(np.delete(lemmas, omitted_index, axis=1), hash_codes, reading)
                inner = candidates.keys.find(keys)
                # The outer's matches can be among the inner's only as matches with a gap.
                is_nested = (inner >= 0) & (gapped_counts[inner] >= candidates.counts[outer])
                append_pairs(inner[is_nested], outer[is_nested], 0, 0)
    return np.concatenate(pairs, axis=1)

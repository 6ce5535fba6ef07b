"""Matching a fixed set of contiguous lemma sequences, whatever their tags."""

import numpy as np

from phraseme.candidates.keys import compute_keys
from phraseme.candidates.lemma_vocabulary import LemmaVocabulary
from phraseme.corpus.corpus import Corpus, ShardView
from phraseme.matching.matches import NO_WORD, Matches
from phraseme.runtime.arrays import HASH_MULTIPLIER, Array, compile_kernel
from phraseme.runtime.key_set import KeySet
from phraseme.runtime.pairs import pack_pairs, unpack_pairs

MIN_SEQUENCE_LENGTH, MAX_SEQUENCE_LENGTH = 3, 10
# A byte of the filter has one of four bits for each sequence, and of four more for each prefix.
PREFIX_BIT_SHIFT = 4
SEQUENCE_OR_PREFIX_BITS = 1 | 1 << PREFIX_BIT_SHIFT
# The low bits of a polynomial hash are its weakest.
FINGERPRINT_SHIFT, FILTER_SHIFT = 30, 32
# The number of starts whose work arrays fit the CPU cache, and of probes per kernel call.
BATCH_SIZE, PROBE_CAPACITY = 1 << 9, 1 << 16
MAX_PROBES_PER_BATCH = 2 * MAX_SEQUENCE_LENGTH * BATCH_SIZE


class SequenceMatcher:
    """A `MatchSource` for lemma sequences. A match has the key that a pattern would give it.

    Args:
        lemmas: (n, width) lemma ids, padded with NO_WORD, in ascending order of their keys.
        flags: (n,) int8, as in `Matches`. The lowest bit is the reading of `lemmas`.
        lemma_vocabulary: The lemmas of the corpus to search.
    """

    def __init__(self, lemmas: Array, flags: Array, lemma_vocabulary: LemmaVocabulary) -> None:
        self.lemmas, self.flags = lemmas, flags
        codes, readings = lemma_vocabulary.codes, flags & 1
        self.keys = KeySet(compute_keys(lemmas, codes, readings))
        self._codes = np.ascontiguousarray(codes[lemma_vocabulary.ids_by_type].T)
        self._lengths = np.count_nonzero(lemmas != NO_WORD, axis=1)
        # A Bloom filter of the sequences and their prefixes. Most tokens start neither.
        self._filter = np.zeros(4 << len(flags).bit_length(), np.uint8)
        self._add_to_filter(self.keys.keys, 0)
        for length in range(MIN_SEQUENCE_LENGTH, lemmas.shape[1]):
            rows = np.flatnonzero(self._lengths > length)
            prefix_keys = compute_keys(lemmas[rows, :length], codes, readings[rows])
            self._add_to_filter(prefix_keys, PREFIX_BIT_SHIFT)

    def _add_to_filter(self, keys: Array, bit_shift: int) -> None:
        bits = (1 << bit_shift + (keys >> FINGERPRINT_SHIFT & 3)).astype(np.uint8)
        np.bitwise_or.at(self._filter, keys >> FILTER_SHIFT & len(self._filter) - 1, bits)

    def bind(self, corpus: Corpus, lemma_vocabulary: LemmaVocabulary) -> "SequenceMatcher":
        """Return the matcher for another corpus, whose shared lemmas have the same ids."""
        return SequenceMatcher(self.lemmas, self.flags, lemma_vocabulary)

    def __call__(self, view: ShardView) -> Matches:
        """Return the matches in text order."""
        probes = np.empty((2, PROBE_CAPACITY), np.int64)
        workspace = np.empty((4, BATCH_SIZE + MAX_SEQUENCE_LENGTH), np.int64)
        batches, next_start = [np.empty(0, np.int64)], 0
        while next_start < len(view.words):
            probe_count, next_start = _find_probes(
                view.words, next_start, self._codes, self._filter, workspace, probes
            )
            keys, starts = probes[:, :probe_count]
            ids = self.keys.find(keys)
            batches.append(pack_pairs(starts, ids)[ids >= 0])
        starts, ids = unpack_pairs(np.sort(np.concatenate(batches)))
        sentence_ends = view.sentences[view.sentences.searchsorted(starts, "right")]
        matches = Matches(
            starts=starts.astype(np.int32),
            masks=(1 << self._lengths[ids]) - 1,
            keys=self.keys.keys[ids],
            flags=self.flags[ids],
        )
        return matches.take(np.flatnonzero(starts + self._lengths[ids] <= sentence_ends))


@compile_kernel
def _find_probes(
    type_ids: Array,  # (token_count,) int32
    first_start: int,
    codes: Array,  # (type_count, 2) int64: the NOMINAL and VERBAL hash codes
    bloom_filter: Array,  # (a power of two,) uint8
    workspace: Array,  # (4, BATCH_SIZE + MAX_SEQUENCE_LENGTH) int64
    probes: Array,  # (2, PROBE_CAPACITY) int64, output: keys and starts
) -> tuple[int, int]:
    """Write the sequences that pass the filter. Return their count, and the index to resume at.

    The sequences of a batch grow in lockstep, one token at a time. So no branch depends on a
    lookup, and the memory reads of many lookups overlap. Sentence boundaries are ignored.
    """
    keys, offsets = workspace[2], workspace[3]
    probe_count, filter_mask = 0, len(bloom_filter) - 1
    for batch_start in range(first_start, len(type_ids), BATCH_SIZE):
        if probe_count + MAX_PROBES_PER_BATCH > PROBE_CAPACITY:
            return probe_count, batch_start
        for offset in range(BATCH_SIZE + MAX_SEQUENCE_LENGTH):
            type_id = np.uint32(type_ids[np.uint64(min(batch_start + offset, len(type_ids) - 1))])
            workspace[0, offset], workspace[1, offset] = codes[type_id, 0], codes[type_id, 1]
        for reading in range(2):
            token_codes, active_count = workspace[reading], 0
            for offset in range(min(BATCH_SIZE, len(type_ids) - batch_start)):
                key = reading
                for index in range(MIN_SEQUENCE_LENGTH):
                    key = key * HASH_MULTIPLIER + token_codes[np.uint64(offset + index)]
                keys[np.uint64(active_count)], offsets[np.uint64(active_count)] = key, offset
                bits = bloom_filter[np.uint64(key >> FILTER_SHIFT & filter_mask)]
                active_count += (
                    bits >> (key >> FINGERPRINT_SHIFT & 3) & SEQUENCE_OR_PREFIX_BITS != 0
                )
            for length in range(MIN_SEQUENCE_LENGTH, MAX_SEQUENCE_LENGTH + 1):
                row_count, active_count = active_count, 0
                for row in range(row_count):
                    key, offset = keys[row], offsets[row]
                    bits = bloom_filter[np.uint64(key >> FILTER_SHIFT & filter_mask)]
                    matched_bits = bits >> (key >> FINGERPRINT_SHIFT & 3)
                    probes[0, np.uint64(probe_count)] = key
                    probes[1, np.uint64(probe_count)] = batch_start + offset
                    probe_count += matched_bits & 1
                    key = key * HASH_MULTIPLIER + token_codes[np.uint64(offset + length)]
                    keys[np.uint64(active_count)], offsets[np.uint64(active_count)] = key, offset
                    active_count += matched_bits >> PREFIX_BIT_SHIFT & 1
    return probe_count, len(type_ids)

"""The pass that counts the candidates' words and lemma subsequences over the whole corpus."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce

import numpy as np

from phraseme.candidates.keys import compute_keys, iter_subsequence_keys
from phraseme.candidates.lemma_vocabulary import LemmaVocabulary
from phraseme.corpus.corpus import Corpus, ShardView
from phraseme.matching.automaton import VERBAL
from phraseme.matching.matches import NO_WORD
from phraseme.runtime.arrays import (
    HASH_MULTIPLIER,
    Array,
    compile_kernel,
    find_run_offsets,
    take_unchecked,
)
from phraseme.runtime.intrinsics import PREFETCH_DISTANCE, prefetch
from phraseme.runtime.key_set import KeySet, seek_key
from phraseme.tags import TAG_IDS, TAGS

PUNCT, TAG_COUNT = TAG_IDS["PUNCT"], len(TAGS)
BATCH_SIZE = 1024


@dataclass(frozen=True)
class SubsequenceStatistics:
    """Corpus counts that do not depend on tags or on whether a pattern matches.

    Attributes:
        keys: Every contiguous subsequence of two or more lemmas of a candidate.
        counts: (len(keys),) occurrences of each subsequence.
        neighbour_tag_counts: (row_count, 2, TAG_COUNT) tags before (0) and after (1) a lemma. A
            sentence boundary counts as punctuation.
        lemma_rows: (lemma_count,) row in `neighbour_tag_counts`; 0 for a lemma of no candidate.
        hash_codes: (lemma_count,) the codes from which `keys` were computed.
    """

    keys: KeySet
    counts: Array
    neighbour_tag_counts: Array
    lemma_rows: Array
    hash_codes: Array

    def get_counts(self, lemmas: Array) -> Array:
        """Look up each row of lemma ids. A row that is not among `keys` has a count of 0."""
        indexes = self.keys.find(compute_keys(lemmas, self.hash_codes))
        return np.append(self.counts, 0).take(indexes)


def gather_subsequence_statistics(
    corpus: Corpus, lemma_vocabulary: LemmaVocabulary, lemmas: Array
) -> SubsequenceStatistics:
    """Run the pass. `lemmas` has a row of lemma ids per candidate, padded with `NO_WORD`."""
    hash_codes = lemma_vocabulary.codes
    key_set = _collect_subsequence_keys(lemmas, hash_codes)
    is_used = np.zeros(len(lemma_vocabulary.lemmas) + 1, bool)  # the last slot is for NO_WORD
    is_used[lemmas] = True
    lemma_rows = (np.cumsum(is_used) * is_used)[:-1].astype(np.int32)
    shape = (lemma_rows.max(initial=0) + 1, 2, TAG_COUNT)
    type_lemmas, type_tags = lemma_vocabulary.ids_by_type[VERBAL], corpus.vocabulary.tags
    type_rows, type_codes = lemma_rows.take(type_lemmas), hash_codes.take(type_lemmas)

    def count_shard(view: ShardView) -> tuple[Array, Array]:
        words, sentence_offsets = view.words, view.sentences
        counts, tag_counts = np.zeros(len(key_set), np.int32), np.zeros(shape, np.int32)
        token_rows, token_tags = take_unchecked(type_rows, words), take_unchecked(type_tags, words)
        _count_neighbour_tags(token_rows, token_tags, sentence_offsets, tag_counts)
        del token_rows, token_tags
        token_codes = np.empty(len(words) + len(sentence_offsets) - 1, np.int64)
        _encode_tokens(words, sentence_offsets, type_codes, token_codes)
        workspace = np.empty((3, BATCH_SIZE), np.int64)
        _count_subsequences(
            token_codes, key_set.keys, key_set.bucket_starts, key_set.shift, workspace, counts
        )
        return counts, tag_counts

    def sum_counts(results: Iterable[tuple[Array, Array]]) -> tuple[Array, Array]:
        total_counts, total_tag_counts = np.zeros(len(key_set), np.int64), np.zeros(shape, np.int64)
        for counts, tag_counts in results:
            total_counts += counts
            total_tag_counts += tag_counts
        return total_counts, total_tag_counts

    partial_sums = corpus.fold("Counting subsequences", count_shard, sum_counts)
    counts, tag_counts = reduce(lambda first, second: sum_counts([first, second]), partial_sums)
    return SubsequenceStatistics(key_set, counts, tag_counts, lemma_rows, hash_codes)


def _collect_subsequence_keys(lemmas: Array, hash_codes: Array) -> KeySet:
    lengths = np.count_nonzero(lemmas != NO_WORD, axis=1)
    key_arrays = [np.empty(0, np.int64)]
    for length in np.unique(lengths):
        rows = lemmas[lengths == length, :length]
        key_arrays += [keys for _, _, keys in iter_subsequence_keys(rows, hash_codes)]
    keys = np.sort(np.concatenate(key_arrays))
    return KeySet(keys[find_run_offsets(keys)[:-1]])


@compile_kernel
def _count_neighbour_tags(rows: Array, tags: Array, sentence_offsets: Array, counts: Array) -> None:
    """Count the tag before and the tag after each token.

    Args:
        rows: int32 (token_count,) each token's row in `counts`.
        tags: int8 (token_count,).
        sentence_offsets: int32 (sentence_count + 1,).
        counts: int32 (row_count, 2, TAG_COUNT), updated in place.
    """
    for sentence in range(len(sentence_offsets) - 1):
        start, end = sentence_offsets[sentence], sentence_offsets[sentence + 1]
        for position in range(start, end):
            upcoming = rows[min(position + PREFETCH_DISTANCE, len(rows) - 1)] * 2 * TAG_COUNT
            prefetch(counts, upcoming)
            prefetch(counts, upcoming + TAG_COUNT)
            counts[rows[position], 0, tags[position - 1] if position > start else PUNCT] += 1
            counts[rows[position], 1, tags[position + 1] if position + 1 < end else PUNCT] += 1


@compile_kernel
def _encode_tokens(
    words: Array, sentence_offsets: Array, type_codes: Array, token_codes: Array
) -> None:
    """Write each token's hash code, with a 0 after each sentence.

    No lemma has the code 0, so no subsequence crosses a sentence boundary.

    Args:
        words: int32 (token_count,) word types.
        sentence_offsets: int32 (sentence_count + 1,).
        type_codes: int64 (type_count,).
        token_codes: int64 (token_count + sentence_count,), output.
    """
    for sentence in range(len(sentence_offsets) - 1):
        for position in range(sentence_offsets[sentence], sentence_offsets[sentence + 1]):
            token_codes[position + sentence] = type_codes[np.uint32(words[position])]
        token_codes[sentence_offsets[sentence + 1] + sentence] = 0


@compile_kernel
def _count_subsequences(
    token_codes: Array,
    keys: Array,
    bucket_starts: Array,
    shift: int,
    workspace: Array,
    counts: Array,
) -> None:
    """Count the occurrences of each key.

    A batch of subsequences is extended in lockstep, one token at a time, so that their memory
    reads overlap. Every prefix of a key is a key too, so the first miss ends a subsequence.

    Args:
        token_codes: int64 (token_count + sentence_count,), from `_encode_tokens`.
        keys: int64 (key_count,), `KeySet.keys`.
        bucket_starts: int32 (bucket_count + 1,), `KeySet.bucket_starts`.
        shift: `KeySet.shift`.
        workspace: int64 (3, batch_size).
        counts: int32 (key_count,), updated in place.
    """
    zero_bucket = len(bucket_starts) // 2
    last_positions, hashes, key_indexes = workspace[0], workspace[1], workspace[2]
    batch_size, start_count = len(hashes), len(token_codes) - 1
    for batch_start in range(0, start_count, batch_size):
        active_count = 0
        for position in range(batch_start, min(batch_start + batch_size, start_count)):
            last_positions[active_count], hashes[active_count] = position, token_codes[position]
            active_count += token_codes[position] != 0
        while active_count and len(keys):
            for row in range(active_count):
                last_positions[row] += 1
                hashes[row] = hashes[row] * HASH_MULTIPLIER + token_codes[last_positions[row]]
                key_indexes[row] = bucket_starts[(hashes[row] >> shift) + zero_bucket]
            hit_count = 0
            for row in range(active_count):
                upcoming = key_indexes[min(row + PREFETCH_DISTANCE, active_count - 1)]
                prefetch(keys, upcoming)
                prefetch(counts, upcoming)
                key = hashes[row]
                index = seek_key(keys, key_indexes[row], key)
                is_hit = keys[index] == key
                counts[index] += is_hit
                last_positions[hit_count], hashes[hit_count] = last_positions[row], key
                hit_count += is_hit
            active_count = hit_count

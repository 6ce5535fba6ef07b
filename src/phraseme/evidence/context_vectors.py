"""Context vectors: for each candidate and each lemma, the sum of the sentences that contain it.

A sentence's vector is the sum of its content words' vectors. All sums are of integers, so they do
not depend on how the corpus is sharded.
"""

from copy import copy

import numpy as np

from phraseme.candidates.counting import Candidates
from phraseme.corpus.corpus import ShardView
from phraseme.languages.reference_statistics import load_reference_statistics
from phraseme.matching.automaton import VERBAL
from phraseme.runtime.arrays import Array, compile_kernel, take_unchecked
from phraseme.runtime.intrinsics import PREFETCH_DISTANCE, prefetch
from phraseme.tags import CONTENT_TAGS, get_tag_ids

DIMENSIONS = 32
# Vectors are scaled by this before centring, so that integers keep the mean's fraction.
FIXED_POINT_SCALE = 8
# A lemma gets sums of its own unless the rarest candidate is this many times more frequent.
MAX_RARITY_RATIO = 8
NO_LEMMA = -1


class ContextVectors:
    """Word vectors for a corpus, and the sums of one pass over it.

    Attributes:
        content_lemmas: (type_count,) each word type's lemma id, or `NO_LEMMA` for a function word.
        content_counts: (lemma_count,) each lemma's frequency as a content word.
        word_vectors: int16 (lemma_count, DIMENSIONS), centred on the corpus mean.
        lemma_rows: int32 (lemma_count,) each lemma's row in `lemma_sums`.
        lemma_sums: int64 (row_count, DIMENSIONS).
        candidate_sums: int64 (candidate_count, DIMENSIONS).
    """

    def __init__(self, candidates: Candidates) -> None:
        lemma_vocabulary, vocabulary = candidates.lemma_vocabulary, candidates.corpus.vocabulary
        lemma_count = len(lemma_vocabulary.lemmas)
        type_lemmas = lemma_vocabulary.ids_by_type[VERBAL]
        is_content = np.isin(vocabulary.tags, get_tag_ids(*CONTENT_TAGS))
        self.content_lemmas = np.where(is_content, type_lemmas, NO_LEMMA)
        self.content_counts = np.bincount(type_lemmas, vocabulary.counts * is_content, lemma_count)
        self.word_vectors = _build_word_vectors(candidates, self.content_counts)
        # Most lemmas of a large corpus are too rare to be in any candidate, and share row 0.
        type_frequencies = lemma_vocabulary.counts[lemma_vocabulary.ids_by_type].max(axis=0)
        min_candidate_count = candidates.counts.min(initial=1 << 60)
        is_frequent = np.zeros(lemma_count, bool)
        is_frequent[type_lemmas[MAX_RARITY_RATIO * type_frequencies >= min_candidate_count]] = True
        self.lemma_rows = (np.cumsum(is_frequent) * is_frequent).astype(np.int32)
        self.lemma_sums = self.candidate_sums = np.zeros((0, DIMENSIONS), np.int64)

    def create_accumulator(self, candidate_count: int) -> "ContextVectors":
        """Return a copy with zeroed sums, ready for `add_shard`."""
        accumulator = copy(self)
        accumulator.lemma_sums = np.zeros((self.lemma_rows.max() + 1, DIMENSIONS), np.int64)
        accumulator.candidate_sums = np.zeros((candidate_count, DIMENSIONS), np.int64)
        return accumulator

    def __iadd__(self, other: "ContextVectors") -> "ContextVectors":
        self.lemma_sums += other.lemma_sums
        self.candidate_sums += other.candidate_sums
        return self

    def compute_sentence_vectors(self, view: ShardView) -> tuple[Array, Array, Array]:
        """Return each sentence's vector, and each content token's lemma row and sentence."""
        lemmas = take_unchecked(self.content_lemmas, view.words)
        sentence_ids = np.empty(len(view.words), np.int32)
        content_count = _compact_content_tokens(lemmas, view.sentences, sentence_ids)
        lemmas, sentence_ids = lemmas[:content_count], sentence_ids[:content_count]
        sentence_vectors = np.zeros((len(view.sentences) - 1, DIMENSIONS), np.int32)
        _add_rows(sentence_vectors, sentence_ids, self.word_vectors, lemmas)
        return sentence_vectors, take_unchecked(self.lemma_rows, lemmas), sentence_ids

    def add_shard(
        self,
        sentence_vectors: Array,
        token_rows: Array,
        token_sentences: Array,
        match_candidates: Array,
        match_sentences: Array,
    ) -> None:
        """Take the result of `compute_sentence_vectors`, then two arrays with a row per match."""
        _add_rows(self.lemma_sums, token_rows, sentence_vectors, token_sentences)
        _add_rows(self.candidate_sums, match_candidates, sentence_vectors, match_sentences)


def _build_word_vectors(candidates: Candidates, content_counts: Array) -> Array:
    """Return each lemma's reference vector minus the corpus mean; zeros for an unknown lemma."""
    statistics = load_reference_statistics(candidates.corpus.language)
    vectors = statistics.vectors[:, :DIMENSIONS]
    rows = statistics.find_rows(candidates.lemma_vocabulary.lemmas)
    if not len(statistics.words):  # Random indexing: all words are nearly orthogonal.
        rows = np.arange(len(rows))
        vectors = np.random.default_rng(0).integers(-12, 13, (len(rows), DIMENSIONS), np.int8)
    has_vector = np.asarray(vectors.any(axis=1))
    row_counts = np.bincount(rows % len(vectors), content_counts, len(vectors))
    weights = row_counts.astype(np.int64) * has_vector
    # The mean is the topic of the whole corpus, which says nothing about any one word.
    mean = FIXED_POINT_SCALE * np.einsum("i,ij", weights, vectors) // max(weights.sum(), 1)
    centred = FIXED_POINT_SCALE * vectors.astype(np.int16) - mean.astype(np.int16)
    return np.asarray((centred * has_vector[:, None]).take(rows, axis=0))


@compile_kernel
def _compact_content_tokens(lemmas: Array, sentence_offsets: Array, sentence_ids: Array) -> int:
    """Move the content tokens to the front of `lemmas`, and return their number.

    Args:
        lemmas: int32 (token_count,), with `NO_LEMMA` for function words; updated in place.
        sentence_offsets: int32 (sentence_count + 1,).
        sentence_ids: int32 (token_count,), output: the sentence of each content token.
    """
    count = 0
    for sentence in range(len(sentence_offsets) - 1):
        for position in range(sentence_offsets[sentence], sentence_offsets[sentence + 1]):
            lemmas[count], sentence_ids[count] = lemmas[position], sentence
            count += lemmas[position] != NO_LEMMA
    return count


@compile_kernel
def _add_rows(sums: Array, target_rows: Array, vectors: Array, source_rows: Array) -> None:
    """Add `vectors[source_rows[i]]` to `sums[target_rows[i]]` for each `i`.

    Args:
        sums: int32 or int64 (sum_count, DIMENSIONS), updated in place.
        target_rows: int32 (pair_count,).
        vectors: int16 or int32 (vector_count, DIMENSIONS).
        source_rows: int32 (pair_count,).
    """
    for index in range(len(target_rows)):
        upcoming = min(index + PREFETCH_DISTANCE, len(target_rows) - 1)
        for column in range(0, DIMENSIONS, 8):
            prefetch(sums, target_rows[upcoming] * DIMENSIONS + column)
            prefetch(vectors, source_rows[upcoming] * DIMENSIONS + column)
        target, source = np.uint32(target_rows[index]), np.uint32(source_rows[index])
        for column in range(DIMENSIONS):
            sums[target, column] += vectors[source, column]

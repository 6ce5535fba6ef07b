"""Sentences as lengths and stem ids, in one vocabulary for both languages."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.runtime.arrays import (
    Array,
    compute_offsets,
    find_indices,
    intern_values,
    match_regex,
    to_arrow_strings,
    to_numpy,
)

# Truncation stands in for lemmatization, in any language. Equal stems are also cognates.
STEM_LENGTH = 5
# The first words of a longer sentence are evidence enough, and bound the cost of a word pair table.
MAX_STEM_COUNT = 80
FINAL_MARKS, CLOSING_CHARACTERS = ".?!:;", " \u00a0\u202f\"'’”“»«)"
# A sentence may continue the previous one if it follows a colon or starts in lower case,
CONTINUATION_SCORE = 1.0
# or if the previous one ends in an abbreviation or inside parentheses.
ABBREVIATION_SCORE, PARENTHESIS_SCORE = 2.1, 1.4
# Text without a final mark is mostly a heading or a caption.
HEADING_JOIN_SCORE = -0.9


@dataclass(frozen=True)
class EncodedSentences:
    """The sentences of one language, over all documents.

    Attributes:
        lengths: float64[sentence], in characters.
        endings: int8[sentence], the index of its final mark in FINAL_MARKS, or -1.
        join_scores: float64[sentence], the evidence that it continues the previous sentence.
        stems: int32[token].
        offsets: int64[sentence + 1] into `stems`.
        frequencies: float64[stem], the share of this language's tokens.
    """

    lengths: Array
    endings: Array
    join_scores: Array
    stems: Array
    offsets: Array
    frequencies: Array


def encode_sentences(
    sources: Sequence[str], targets: Sequence[str]
) -> tuple[EncodedSentences, EncodedSentences]:
    """Encode both languages, so that equal stems have equal ids."""
    texts = to_arrow_strings([*sources, *targets])
    chunks = pc.utf8_split_whitespace(texts)
    chunk_ids, distinct_chunks = intern_values(chunks.flatten())
    # Normalization is applied once to each distinct chunk, such as `l'eau,`.
    folded = pc.utf8_lower(pc.utf8_normalize(distinct_chunks, "NFKD"))
    folded = pc.replace_substring_regex(folded, r"\pM", "")
    spaced = pc.replace_substring_regex(folded, r"(\pN+|[?!:(])", r" \1 ")
    spaced = pc.replace_substring_regex(spaced, r"[^\pL\pN?!:(]+", " ")
    words = pc.utf8_split_whitespace(pc.utf8_trim_whitespace(spaced))
    word_stems, vocabulary = intern_values(pc.utf8_slice_codeunits(words.flatten(), 0, STEM_LENGTH))
    chunk_stems = pa.ListArray.from_arrays(words.offsets, word_stems).take(chunk_ids)
    stems = to_numpy(chunk_stems.flatten())
    offsets = to_numpy(chunk_stems.offsets)[to_numpy(chunks.offsets)]
    positions = np.arange(len(stems), dtype=np.int32) - np.repeat(offsets[:-1], np.diff(offsets))
    is_used = (positions < MAX_STEM_COUNT) & to_numpy(pc.not_equal(vocabulary, ""))[stems]
    stems, offsets = stems[is_used], compute_offsets(is_used)[offsets]
    lengths = to_numpy(pc.utf8_length(texts)).astype(np.float64)
    unquoted = pc.utf8_rtrim(texts, CLOSING_CHARACTERS)
    final_marks = pc.utf8_slice_codeunits(unquoted, -1)
    endings = find_indices(final_marks, to_arrow_strings(FINAL_MARKS)).astype(np.int8)
    join_scores = _score_joins(texts, endings)

    def slice_language(start: int, end: int) -> EncodedSentences:
        language_stems = stems[offsets[start] : offsets[end]]
        counts = np.bincount(language_stems, minlength=len(vocabulary))
        return EncodedSentences(
            lengths[start:end],
            endings[start:end],
            join_scores[start:end],
            language_stems,
            offsets[start : end + 1] - offsets[start],
            counts / max(len(language_stems), 1),
        )

    return slice_language(0, len(sources)), slice_language(len(sources), len(texts))


def _score_joins(texts: pa.Array, endings: Array) -> Array:
    """Return `EncodedSentences.join_scores`."""
    is_continuation = np.roll(endings >= FINAL_MARKS.index(":"), 1)
    is_continuation |= match_regex(texts, r"^\PL*\p{Ll}")
    ending_scores = (
        ABBREVIATION_SCORE * match_regex(texts, r"(^|\PL)\p{Lu}\p{Ll}{0,2} ?\. *$")
        + PARENTHESIS_SCORE * match_regex(texts, r"\([^)]*$")
        + HEADING_JOIN_SCORE * (endings < 0)
    )
    return np.asarray(CONTINUATION_SCORE * is_continuation + np.roll(ending_scores, 1))

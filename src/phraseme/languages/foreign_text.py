"""Finding the paragraphs that are clearly not in a given language. A paragraph is a line."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from phraseme.languages import LanguagePack
from phraseme.languages.detection import (
    MIN_PROBABILITY,
    count_languages,
    extract_words,
    predict_language,
    take_excerpts,
)
from phraseme.languages.markers import screen_paragraphs
from phraseme.runtime.arrays import Array, compute_offsets, match_regex, split_utf8

# Prose has a marker in every 15 bytes or so, and that of a related language in every 200.
BYTES_PER_MARKER = 90
# A Cyrillic word and its space take about 12 bytes.
BYTES_PER_SCRIPT_WORD = 25
# A paragraph is clearly foreign if its words take this many bytes, and the model is this certain.
MIN_PARAGRAPH_BYTES = 40
MIN_FOREIGN_PROBABILITY = 0.75
MAX_EXCERPT_COUNT = 20
MAX_CLASSIFIED_LENGTH = 3000
LINE_FEED, CARRIAGE_RETURN = b"\n\r"


class ForeignSpan(NamedTuple):
    """A paragraph in the language with the code `language`, by its byte offsets."""

    start: int
    end: int
    language: str


SpansByText: TypeAlias = dict[int, list[ForeignSpan]]


def find_foreign_spans(documents: list[bytes], language: LanguagePack) -> SpansByText:
    """Return the foreign paragraphs of each UTF-8 document that has any, by its index.

    A short or doubtful paragraph is foreign if most of its document is. Nothing is foreign to a
    language without markers, which the model may not know.
    """
    if not (language.markers and any(documents)):
        return {}
    data = b"\n".join([*documents, b""])
    offsets = _find_line_offsets(data)
    sizes = np.diff(offsets)
    is_accepted = screen_paragraphs(data, offsets, language, BYTES_PER_MARKER)
    if language.shared_script:
        is_accepted |= _check_letters(data, offsets, language)
    document_offsets = compute_offsets(np.array(list(map(len, documents)), np.int64) + 1)
    first_lines = np.searchsorted(offsets, document_offsets)
    document_sizes = np.diff(document_offsets)
    accepted_sizes = np.add.reduceat(sizes * is_accepted, first_lines[:-1])
    may_be_foreign = (2 * accepted_sizes < document_sizes) & (document_sizes > MIN_PARAGRAPH_BYTES)
    is_suspect = ~is_accepted & (sizes > MIN_PARAGRAPH_BYTES)
    has_suspect = np.logical_or.reduceat(is_suspect, first_lines[:-1])

    spans = {}
    for index in np.flatnonzero(may_be_foreign | has_suspect).tolist():
        document, first, end = documents[index], first_lines[index], first_lines[index + 1]
        document_code = None
        if may_be_foreign[index] and end - first > 1:
            document_code = _find_foreign_majority(document.decode(), language)
        # In a foreign document, markers may be words of that language: Italian "il" and "qui".
        lines = (
            np.arange(first, end) if document_code else first + is_suspect[first:end].nonzero()[0]
        )
        starts, ends = offsets[lines] - offsets[first], offsets[lines + 1] - 1 - offsets[first]
        default_codes = [
            None if has_markers else document_code for has_markers in is_accepted[lines]
        ]
        paragraphs = zip(starts.tolist(), ends.tolist(), default_codes, strict=True)
        if document_spans := list(_iter_spans(document, paragraphs, language)):
            spans[index] = document_spans
    return spans


def _check_letters(data: bytes, offsets: Array, language: LanguagePack) -> Array:
    """Accept each paragraph that is in `shared_script`, and has none of `foreign_letters`."""
    script = language.shared_script
    is_accepted = screen_paragraphs(data, offsets, language, BYTES_PER_SCRIPT_WORD, script)
    if language.foreign_letters:
        lines = split_utf8(data, offsets)
        is_accepted &= ~match_regex(lines, "|".join(map(re.escape, language.foreign_letters)))
    return is_accepted


def _find_line_offsets(data: bytes) -> Array:
    """Return the offset of each line of `data`, then its length. It must end with a line feed."""
    array = np.frombuffer(data, np.uint8)
    is_break = array == LINE_FEED
    if CARRIAGE_RETURN in data:
        is_break |= array == CARRIAGE_RETURN
    return np.append(0, np.flatnonzero(is_break) + 1)


def _find_foreign_majority(text: str, language: LanguagePack) -> str | None:
    """Return the code of another language than `language`, if most of `text` is clearly in it."""
    if len(extract_words(text[:MAX_CLASSIFIED_LENGTH]).encode()) < MIN_PARAGRAPH_BYTES:
        return None
    excerpts = take_excerpts(text, MAX_EXCERPT_COUNT)
    counts = count_languages(excerpts, MIN_FOREIGN_PROBABILITY)
    del counts[language.code]
    if 2 * counts.total() <= sum(map(len, excerpts)):
        return None
    return max(counts, key=counts.__getitem__)


def _iter_spans(
    document: bytes, paragraphs: Iterable[tuple[int, int, str | None]], language: LanguagePack
) -> Iterator[ForeignSpan]:
    """Classify `paragraphs`: each a byte range, and the foreign code that it gets if doubtful."""
    for start, end, code in paragraphs:
        text = document[start:end].decode()
        if len(text) > MAX_CLASSIFIED_LENGTH:
            code = _find_foreign_majority(text, language)
        elif len((words := extract_words(text)).encode()) >= MIN_PARAGRAPH_BYTES:
            predicted_code, probability = predict_language(words)
            if predicted_code == language.code:
                code = None if probability >= MIN_PROBABILITY else code
            elif probability >= MIN_FOREIGN_PROBABILITY:
                code = predicted_code
        if code and text.strip():
            yield ForeignSpan(start, end, code)

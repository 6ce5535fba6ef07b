"""Deciding whether a hyphen at a line end belongs to its word."""

import re
from functools import cache

from phraseme.languages import LanguagePack, resolve_language
from phraseme.languages.detection import detect_language
from phraseme.languages.reference_statistics import (
    REFERENCE_STATISTICS_FILE,
    load_reference_statistics,
)

# Replaces a hyphen at a line end until `resolve_hyphens` has decided on it.
UNRESOLVED_HYPHEN = "\ufffe"
MAX_HALF_LENGTH = 60
# The halves of a broken word. The first is matched backwards, so that the scan is for the hyphen.
FIRST_HALF = re.compile(rf"\w{{1,{MAX_HALF_LENGTH}}}+(?!\w)")
SECOND_HALF = re.compile(rf"{UNRESOLVED_HYPHEN}(\w{{1,{MAX_HALF_LENGTH}}})")
# With this many broken words, a document shows whether its layout program hyphenates at all.
MIN_BREAK_COUNT, MIN_HYPHENATION_SHARE = 10, 0.3
# Shorter words are also common syllables.
MIN_COMPOUND_PART_LENGTH = 3
# A solid spelling below this Zipf frequency, such as `longterm`, is a rare variant.
MIN_SOLID_ZIPF = 3.0
# The source of most loanwords in technical text.
FALLBACK_LANGUAGE = "en"


def resolve_hyphens(text: str, solid_joiner: str = "") -> str:
    """Join `com-pressor` and keep `water-cooled`, by the rest of `text` and then a word list.

    `solid_joiner` replaces each hyphen that is not a part of its word.
    """
    if UNRESOLVED_HYPHEN not in text:
        return text
    parts = _split_at_broken_words(text)
    tokens = set(" ".join(parts[::3]).lower().split())
    document_words = set(re.findall(r"\w+(?:-\w+)*", " ".join(tokens)))
    halves = list(zip(parts[1::3], parts[2::3], strict=True))
    lower_halves = [(first.lower(), second.lower()) for first, second in halves]
    frequencies = _load_word_frequencies(_select_language(text.replace(UNRESOLVED_HYPHEN, "")))

    def is_word(text: str) -> bool:
        return text in document_words or text in frequencies

    def is_solid(first: str, second: str) -> bool:
        if first + second in document_words:
            return True
        is_long = min(len(first), len(second)) >= MIN_COMPOUND_PART_LENGTH
        is_compound = is_long and is_word(first) and is_word(second)
        return not is_compound or frequencies.get(first + second, 0) >= MIN_SOLID_ZIPF

    decisions = [
        f"{first}-{second}" not in document_words and is_solid(first, second)
        for first, second in lower_halves
    ]
    # Many programs break a line only at a hyphen that is already in the word.
    hyphenates = len(halves) < MIN_BREAK_COUNT or sum(decisions) >= MIN_HYPHENATION_SHARE * len(
        halves
    )
    for index, ((first, second), joins) in enumerate(zip(halves, decisions, strict=True)):
        joins &= hyphenates or (first + second).lower() in document_words
        starts_name = second[0].isupper() and not first.isupper()
        keeps_hyphen = not joins or starts_name or not (first + second).isalpha()
        parts[3 * index + 1] += "-" if keeps_hyphen else solid_joiner
    return "".join(parts).replace(UNRESOLVED_HYPHEN, "-")


def _split_at_broken_words(text: str) -> list[str]:
    """Return the text before each broken word, its two halves, and finally the remaining text."""
    parts, end = [], 0
    for match in SECOND_HALF.finditer(text):
        hyphen = match.start()
        preceding_text = text[max(hyphen - MAX_HALF_LENGTH - 1, 0) : hyphen]
        first_half = FIRST_HALF.match(preceding_text[::-1])
        if first_half and (start := hyphen - first_half.end()) >= end:
            parts += [text[end:start], text[start:hyphen], match[1]]
            end = match.end()
    return [*parts, text[end:]]


def _select_language(text: str) -> LanguagePack:
    """Return the language of `text` if it has word frequencies, or else FALLBACK_LANGUAGE."""
    language = detect_language(text)
    has_frequencies = language.has_resource(REFERENCE_STATISTICS_FILE)
    return language if has_frequencies else resolve_language(FALLBACK_LANGUAGE)


@cache
def _load_word_frequencies(language: LanguagePack) -> dict[str, float]:
    """Map the lower-case words of the reference corpus to their Zipf frequencies."""
    statistics = load_reference_statistics(language)
    return dict(zip(statistics.words.to_pylist(), statistics.form_zipf.tolist(), strict=False))

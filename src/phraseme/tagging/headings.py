"""Recases headings in uppercase or Title Case, whose capitals would mislead the tagger."""

import re
from collections.abc import Callable

import numpy as np

from phraseme.runtime.arrays import Array, compile_kernel, expand_groups
from phraseme.runtime.packed_strings import PackedStrings

# Title Case leaves these in lowercase, as it does any word of up to three letters. One list serves
# all languages, because a heading often quotes a title in another language.
MINOR_WORDS = {
    *("with", "from", "into", "onto", "over", "upon", "than", "versus", "about", "against"),
    *("between", "through", "under", "without", "dans", "pour", "avec", "sans", "sous", "entre"),
}
# A Title Case line with up to this many capitalized words may be a proper name.
MAX_NAME_LENGTH = 3
# `str.islower` counts the superscript letters of "Nº" and "XXᵉ" as lowercase.
SUPERSCRIPT_LETTERS = re.compile("[ªº\u02b0-\u02e4\u1d2c-\u1d6a]")

# A form's case flags.
LOWERCASE_MAJOR = 1  # a lowercase word that Title Case would capitalize
TITLE_CASE = 2  # excludes UPPERCASE
UPPERCASE = 4
INITIAL_CAPITAL = 8
CLOSING_PUNCTUATION = 16


def classify_case(form: str) -> int:
    """Return the case flags of `form`."""
    letters = form if form.isascii() else SUPERSCRIPT_LETTERS.sub("-", form)
    if letters.islower():
        return LOWERCASE_MAJOR if len(form) > 3 and form not in MINOR_WORDS else 0
    initial_flag = INITIAL_CAPITAL if letters[:1].isupper() else 0
    if len(form) > 1 and letters.isupper():
        return UPPERCASE | initial_flag
    if initial_flag:
        return TITLE_CASE | initial_flag
    return CLOSING_PUNCTUATION if form in (".", ",", ";") else 0


def recase_headings(
    forms: PackedStrings,
    case_flags: Array,
    form_ids: Array,
    sentence_offsets: Array,
    recase: Callable[[str], str],
) -> tuple[list[str], Array]:
    """Replace each capitalized token of a heading by the new form `recase(form)`.

    `case_flags` has one element per form, and `form_ids` one per token. Returns the new forms,
    whose ids start at `forms.size`, and the updated `form_ids`.
    """
    rows = np.empty((3, len(sentence_offsets)), np.int64)
    heading_count = _find_headings(case_flags, form_ids, sentence_offsets, rows)
    if not heading_count:
        return [], form_ids

    sentences, title_counts, is_uppercase = rows[:, :heading_count]
    is_uppercase = is_uppercase > 0
    positions, heading_offsets = expand_groups(sentences, sentence_offsets.astype(np.int64))
    headings = np.repeat(np.arange(heading_count), np.diff(heading_offsets))
    flags = case_flags[form_ids[positions]]
    # In a Title Case heading, an uppercase word is an acronym.
    is_candidate = (flags & INITIAL_CAPITAL > 0) & (
        is_uppercase[headings] | (flags & UPPERCASE == 0)
    )
    positions, headings = positions[is_candidate], headings[is_candidate]
    new_ids, distinct_forms = forms.take(form_ids[positions]).intern()
    new_forms = list(map(recase, distinct_forms.to_texts()))

    # A short line with a word that stays capitalized is a proper name: "Tony Blair".
    stays_capitalized = np.array([not form.islower() for form in new_forms])[new_ids]
    is_name = (np.bincount(headings, stays_capitalized) > 0)[headings]
    is_name &= (title_counts <= MAX_NAME_LENGTH)[headings]
    is_recased = ~is_name | is_uppercase[headings]
    form_ids = form_ids.copy()
    form_ids[positions[is_recased]] = forms.size + new_ids[is_recased]
    return new_forms, form_ids


@compile_kernel
def _find_headings(case_flags: Array, form_ids: Array, sentence_offsets: Array, rows: Array) -> int:
    """Find the sentences in uppercase or Title Case. Returns their number.

    case_flags: int32[form_count]
    form_ids: int32[token_count]
    sentence_offsets: int32[sentence_count + 1]
    rows: int64[3, sentence_count], output: each heading's sentence, its number of TITLE_CASE
        tokens, and whether it is in uppercase
    """
    heading_count = 0
    for sentence in range(len(sentence_offsets) - 1):
        token, end = np.int64(sentence_offsets[sentence]), sentence_offsets[sentence + 1]
        flags = title_count = uppercase_count = 0
        while token < end and not flags & LOWERCASE_MAJOR:
            flags = case_flags[np.uint32(form_ids[np.uint64(token)])]
            title_count += flags & TITLE_CASE > 0
            uppercase_count += flags & UPPERCASE > 0
            token += 1
        is_uppercase = uppercase_count > max(title_count, 1)
        is_title_case = title_count > 1 and not flags & CLOSING_PUNCTUATION
        if (is_uppercase or is_title_case) and not flags & LOWERCASE_MAJOR:
            row = np.uint64(heading_count)
            rows[0, row], rows[1, row], rows[2, row] = sentence, title_count, is_uppercase
            heading_count += 1
    return heading_count

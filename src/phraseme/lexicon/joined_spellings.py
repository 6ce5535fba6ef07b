"""Entries that are also written as one token: `health-care` and `healthcare` for `health care`."""

from copy import copy
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.evidence.evidence import NO_EXAMPLE_PENALTY, Evidence
from phraseme.evidence.forms import join_words
from phraseme.evidence.variants import Variants
from phraseme.languages.detokenization import detokenize_array
from phraseme.matching.matches import NO_WORD
from phraseme.runtime.arrays import (
    Array,
    contains_any_char,
    find_indices,
    intern_values,
    match_regex,
)
from phraseme.tags import CATEGORIES, get_tag_ids

# "Notice" is not "not ice", nor "carpet" a "car pet": a solid spelling is taken for another word
# if it is this many times more frequent than the open one, or has a part with fewer letters.
MAX_SOLID_RATIO, MIN_PART_LENGTH = 20, 3
# An entry is cited with hyphens if hyphenated_count > HYPHEN_RATIO * (open_count + 1).
HYPHEN_RATIO = 2
# An identifier such as "ForeignScan" is no spelling of "foreign scan".
CAMEL_CASE = r"\p{Ll}\p{Lu}"


def find_joined_types(evidence: Evidence, variants: Variants) -> tuple[Array, Array]:
    """Find the word types that are a hyphenated or solid spelling of one of `variants`.

    Verbal variants are excluded, because `take-off` is not the verb `take off`.

    Returns:
        The word types, and for each its row in `variants`.
    """
    corpus, vocabulary = evidence.corpus, evidence.corpus.vocabulary
    rows = np.flatnonzero((variants.verbal == 0) & ~variants.gapped)
    query = evidence.candidates.query
    # Among terms, a joined spelling is a candidate with variants of its own.
    if not (query.built_in and len(rows)) or query.finds_terms:
        return rows[:0], rows[:0]
    # A lookup finds the first row, so a token that spells two candidates goes to the more frequent.
    rows = rows[np.argsort(-evidence.counts[variants.candidates[rows]], kind="stable")]
    forms = vocabulary.lowercase_forms
    open_spellings = detokenize_array(
        join_words(forms, variants.words[rows], " "), corpus.detokenization_rules
    )
    hyphenated_indexes = find_indices(forms, pc.replace_substring(open_spellings, " ", "-"))

    part_regex = rf"\pL{{{MIN_PART_LENGTH},}}"
    can_be_solid = match_regex(open_spellings, f"^{part_regex} {part_regex}$")
    can_be_solid &= variants.categories[rows] == CATEGORIES.index("compound")
    solid_spellings = pc.if_else(can_be_solid, pc.replace_substring(open_spellings, " ", ""), "")
    solid_indexes = find_indices(forms, solid_spellings)
    form_ids = vocabulary.interned_lowercase_forms[0]
    form_counts = np.bincount(form_ids, vocabulary.counts)[form_ids]
    open_counts = evidence.counts[variants.candidates[rows[solid_indexes]]]
    is_solid = (solid_indexes >= 0) & np.isin(vocabulary.tags, get_tag_ids("NOUN", "PROPN"))
    is_solid &= ~match_regex(vocabulary.forms, CAMEL_CASE)
    is_solid &= form_counts <= MAX_SOLID_RATIO * open_counts

    indexes = np.where(is_solid, solid_indexes, hyphenated_indexes)
    types = np.flatnonzero(indexes >= 0)
    return types, rows[indexes[types]]


def is_usually_solid(evidence: Evidence, expressions: pa.Array, categories: Array) -> Array:
    """Test whether each compound is more often one noun than two words, as "timestamp" is."""
    vocabulary = evidence.candidates.full_corpus.vocabulary
    part_regex = rf"\pL{{{MIN_PART_LENGTH},}}"
    rows = np.flatnonzero((categories == CATEGORIES.index("compound")) & (evidence.lengths == 2))
    rows = rows[match_regex(expressions.take(rows), f"^{part_regex} {part_regex}$")]
    open_spellings = pc.utf8_lower(expressions.take(rows))
    type_ids = np.flatnonzero(np.isin(vocabulary.tags, get_tag_ids("NOUN", "PROPN")))
    type_ids = type_ids[~match_regex(vocabulary.forms.take(type_ids), CAMEL_CASE)]
    forms = vocabulary.lowercase_forms.take(type_ids)
    lemmas = pc.utf8_lower(vocabulary.lemmas.take(type_ids))

    def count_spellings(separator: str) -> Array:
        ids, spellings = intern_values(pc.replace_substring(open_spellings, " ", separator))
        indexes = np.maximum(find_indices(forms, spellings), find_indices(lemmas, spellings))
        totals = np.bincount(indexes + 1, vocabulary.counts[type_ids], len(spellings) + 1)
        return np.asarray(totals[ids + 1])

    open_counts = evidence.counts[rows] + evidence.candidates.duplicate_counts[rows]
    is_solid = np.zeros(len(evidence), bool)
    is_solid[rows] = count_spellings("") > open_counts + count_spellings("-")
    return is_solid


def append_joined_variants(evidence: Evidence, variants: Variants) -> Variants:
    """Return `variants`, followed by a one-word variant for each of their joined spellings."""
    types, rows = find_joined_types(evidence, variants)
    open_variants = variants.take(rows)
    words = np.full_like(open_variants.words, NO_WORD)
    words[:, 0] = types
    return variants + replace(
        open_variants,
        words=words,
        counts=evidence.candidates.full_corpus.vocabulary.counts[types],
        example_penalties=np.full(len(rows), NO_EXAMPLE_PENALTY),
        # A word type has no position, so its capital may be due to the start of a sentence.
        is_sentence_initial=np.ones(len(rows), bool),
    )


def add_joined_counts(evidence: Evidence) -> Evidence:
    """Return a copy whose measures agree with the column `count`, which includes joined spellings.

    Each joined token also counts as one occurrence of each of the candidate's words.
    """
    types, rows = find_joined_types(evidence, evidence.variants)
    type_counts = evidence.candidates.full_corpus.vocabulary.counts[types]
    joined_counts = np.bincount(evidence.variants.candidates[rows], type_counts, len(evidence))
    word_counts = evidence.word_counts
    word_counts = np.where(word_counts < 0, -1, word_counts + joined_counts[:, None])
    # The copy shares the cached passes, and overrides two cached properties.
    adjusted = copy(evidence)
    vars(adjusted).update(counts=evidence.counts + joined_counts, word_counts=word_counts)
    return adjusted


def is_usually_hyphenated(
    evidence: Evidence, entries: Array, variants: Variants, entry_rows: Array
) -> Array:
    """Test each of `entries`. `entry_rows` gives each variant's index in `entries`.

    An entry needs a function word: the likes of "long term" are hyphenated only as modifiers.
    """
    has_function_word = evidence.is_content[entries].sum(axis=1) < evidence.lengths[entries]
    is_joined = variants.words[:, 1] == NO_WORD
    first_forms = evidence.corpus.vocabulary.forms.take(variants.words[:, 0])
    is_hyphenated = is_joined & contains_any_char(first_forms, "-") & has_function_word[entry_rows]
    weights = is_hyphenated - HYPHEN_RATIO * ~is_joined
    return np.bincount(entry_rows, variants.counts * weights) > HYPHEN_RATIO

"""Noun phrases in the nominative: `regulären Ausdrucks` is cited as `regulärer Ausdruck`.

A variant's agreement group is its first noun, the modifiers before it, and the names or the
coordinated noun after it. The words after the group keep their case: `точка зрения`.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from phraseme.corpus.corpus import Corpus
from phraseme.evidence.variants import Variants
from phraseme.languages import LanguagePack
from phraseme.lexicon.word_analysis import (
    ANY_NUMBER,
    CELLS,
    MASCULINE_CELL,
    PLURAL_BIT,
    PLURAL_CELL,
    SINGULAR_BIT,
    SINGULAR_CELL,
    UNCHANGED_CELL,
    Role,
    WordAnalyzer,
)
from phraseme.matching.matches import NO_WORD
from phraseme.runtime.arrays import Array, to_arrow_strings
from phraseme.tagging.lemmatizer import IDENTITY_EDIT
from phraseme.tags import CATEGORIES

NOMINAL_CATEGORIES = [CATEGORIES.index(name) for name in ("compound", "name", "word")]


@dataclass(frozen=True)
class AgreementGroups:
    """A table with a row per variant.

    Attributes:
        cells: (variant_count, max_length) indexes into CELLS: the nominative to cite for each word.
        is_member: (variant_count, max_length) whether each word is in the group.
        numbers: The number bits that all words of the group allow, or 0 if there is no group.
        is_nominative: Whether the nouns of the group are spelled as nominatives.
    """

    cells: Array
    is_member: Array
    numbers: Array
    is_nominative: Array


class _Words(NamedTuple):
    """The integer fields of `WordAnalysis`, each as a (variant_count, max_length) array."""

    roles: Array
    numbers: Array
    gender_cells: Array
    is_nominative: Array
    is_proper: Array
    has_singular: Array

    @property
    def is_noun(self) -> Array:
        return np.isin(self.roles, [Role.NOUN, Role.NAME])


def find_agreement_groups(
    variants: Variants, corpus: Corpus, analyzer: WordAnalyzer, singularize: Array | bool = False
) -> AgreementGroups:
    """A group is cited in the plural if all its readings are plural, unless in `singularize`."""
    words, language = _look_up_words(variants, corpus, analyzer), analyzer.language
    is_modifier, is_head = _find_modifiers_and_heads(words, variants, language)
    is_follower = _find_followers(words, is_head, language)
    has_group = np.asarray(is_head.any(axis=1))
    head = _Words(*((column * is_head).sum(axis=1).astype(column.dtype) for column in words))

    modifier_numbers = np.bitwise_and.reduce(np.where(is_modifier, words.numbers, ANY_NUMBER), 1)
    numbers = np.where(modifier_numbers & head.numbers, modifier_numbers, ANY_NUMBER) & head.numbers
    is_plural = (numbers == PLURAL_BIT) & ~(singularize & head.has_singular)
    cells = is_modifier * np.where(is_plural, PLURAL_CELL, head.gender_cells)[:, None]
    cells += is_head * np.where(is_plural, PLURAL_CELL, SINGULAR_CELL)[:, None]
    rows = np.flatnonzero(is_modifier[:, 0] & is_head[:, 1] & _is_used_as_noun(words))
    cells[rows, 0], cells[rows, 1] = words.gender_cells[rows, 0], UNCHANGED_CELL

    # A masculine nominative has no ending, so it is the safer sign: "Микула Селянинович".
    is_unmarked = words.is_nominative & words.is_proper & (words.gender_cells == MASCULINE_CELL)
    is_nominative = head.is_nominative | (is_unmarked & is_follower).any(axis=1)
    cells[is_head & (is_nominative & is_follower.any(axis=1))[:, None]] = UNCHANGED_CELL
    noun_cells = np.where(words.numbers == PLURAL_BIT, PLURAL_CELL, SINGULAR_CELL)
    follower_cells = np.where(words.roles == Role.MODIFIER, head.gender_cells[:, None], noun_cells)
    cells += follower_cells * is_follower * ~is_nominative[:, None]
    return AgreementGroups(
        cells=cells,
        is_member=is_modifier | is_head | is_follower,
        numbers=np.where(is_nominative & ~is_plural, SINGULAR_BIT, numbers) * has_group,
        is_nominative=is_nominative & (words.is_nominative | ~is_follower).all(axis=1),
    )


def _look_up_words(variants: Variants, corpus: Corpus, analyzer: WordAnalyzer) -> _Words:
    """Analyze only the word types that `variants` has."""
    type_ids = np.unique(variants.words[variants.words != NO_WORD])
    analyses = [analysis[:-1] for analysis in analyzer.analyze_types(corpus, type_ids)]
    values = np.zeros((len(_Words._fields), len(corpus.vocabulary)), np.int8)
    values[:, type_ids] = np.array(analyses, np.int8).reshape(-1, len(values)).T
    roles, numbers, gender_cells, *flags = (variants.look_up(column, 0) for column in values)
    return _Words(roles, numbers, gender_cells, *(column.astype(bool) for column in flags))


def _find_modifiers_and_heads(
    words: _Words, variants: Variants, language: LanguagePack
) -> tuple[Array, Array]:
    """Return two masks over the words. Both are empty for a variant that is not declined."""
    rows, columns = np.arange(len(words.roles)), np.arange(words.roles.shape[1])
    can_modify = np.isin(words.roles, [Role.MODIFIER, Role.CONJUNCTION])
    is_modifier = np.logical_and.accumulate(can_modify, axis=1)
    in_noun_run = np.logical_and.accumulate(is_modifier | words.is_noun, axis=1) & ~is_modifier
    has_group = in_noun_run.any(axis=1) & np.isin(variants.categories, NOMINAL_CATEGORIES)
    has_group &= variants.verbal == 0
    heads = in_noun_run.argmax(axis=1)
    if language.head_final_compounds:
        # The first word of a name is its head, also after a common noun: "Land Brandenburg".
        has_name = (in_noun_run & words.is_proper).any(axis=1)
        heads = np.where(has_name, heads, (in_noun_run * columns).max(axis=1))
        # Only an adjective shows that a word of a name is oblique: "Gates" is not.
        has_group &= ~words.is_proper[rows, heads] | (heads > 0)
    if language.has_fixed_names:
        has_group &= ~words.is_proper[:, 0]
    return is_modifier & has_group[:, None], (columns == heads[:, None]) & has_group[:, None]


def _find_followers(words: _Words, is_head: Array, language: LanguagePack) -> Array:
    """Find the later words that have the head's case: "Льва Толстого", "Kindern und Frauen"."""
    is_after_head = (is_head.cumsum(axis=1) > 0) & ~is_head
    follows_conjunction = np.roll(words.roles == Role.CONJUNCTION, 1, axis=1)
    is_follower = np.roll(is_head, 2, axis=1) & follows_conjunction & words.is_noun
    if not language.head_final_compounds:
        continues_name = np.logical_and.accumulate(~is_after_head | words.is_proper, axis=1)
        is_follower |= continues_name & (is_head & words.is_proper).any(axis=1, keepdims=True)
    return np.asarray(is_follower & is_after_head)


def _is_used_as_noun(words: _Words) -> Array:
    """Test whether the first word's gender is not that of the second: "переменной окружения"."""
    first_gender, second_gender = words.gender_cells[:, :2].T
    has_genders = (first_gender != UNCHANGED_CELL) & (second_gender != UNCHANGED_CELL)
    is_singular = words.numbers[:, 0] == SINGULAR_BIT
    disagrees = has_genders & is_singular & (first_gender != second_gender)
    return np.asarray(disagrees & ~words.is_nominative[:, 1])


def inflect_citations(
    strings: pa.Array, string_ids: Array, cells: Array, corpus: Corpus, analyzer: WordAnalyzer
) -> tuple[pa.Array, Array]:
    """Return a new string table and ids, with the nominatives and the dictionary's spellings.

    `string_ids` has the shape of `cells`. Modulo the size of the vocabulary, each is a type id.
    """
    is_word = string_ids != NO_WORD
    keys = string_ids[is_word].astype(np.int64) * len(CELLS) + cells[is_word]
    keys, key_ids = np.unique(keys, return_inverse=True)
    used_ids, cell_ids = np.divmod(keys, len(CELLS))
    analyses = analyzer.analyze_types(corpus, used_ids % len(corpus.vocabulary))
    words = zip(strings.take(used_ids).to_pylist(), analyses, cell_ids.tolist(), strict=True)
    inflected = [
        analyzer.inflect_word(word, analysis.edits.get(CELLS[cell], IDENTITY_EDIT))
        for word, analysis, cell in words
    ]
    new_ids = np.full(string_ids.shape, NO_WORD)
    new_ids[is_word] = key_ids
    return to_arrow_strings(inflected), new_ids

"""The normalized lower-case lemmas under which tokens are counted."""

from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.candidates.keys import generate_hash_codes
from phraseme.corpus.corpus import Corpus
from phraseme.corpus.vocabulary import Vocabulary
from phraseme.languages import LanguagePack
from phraseme.languages.normalization import normalize_spelling, normalize_spelling_array
from phraseme.matching.automaton import NOMINAL, VERBAL
from phraseme.matching.rules import SLOT_TAGS, build_slot_table
from phraseme.runtime.arrays import (
    Array,
    find_indices,
    intern_sorted,
    join_columns,
    sort_with_order,
    to_arrow_strings,
    to_numpy,
)
from phraseme.runtime.packed_strings import PackedStrings
from phraseme.tagging.built_in import get_lemmatizer
from phraseme.tagging.declension import SINGULAR, load_declension_table
from phraseme.tagging.lemmatizer import IDENTITY_EDIT, Lemmatizer, Paradigm, apply_edit
from phraseme.tagging.word_types import CORRECTED
from phraseme.tags import TAG_IDS, get_tag_ids


@dataclass(frozen=True)
class LemmaVocabulary:
    """The distinct lemmas of a corpus. A lemma's id is its index in `lemmas`.

    Attributes:
        lemmas: Each lemma in its most frequent spelling.
        ids_by_type: (2, type_count) int32: each word type's lemma id in the NOMINAL and VERBAL
            readings. They differ for slots, and for verbs: outside a verbal expression a participle
            is an adjective, so "developing country" and "developed country" stay distinct.
        counts: (lemma_count,) float64: the number of tokens that have each lemma in any reading.
    """

    lemmas: pa.Array
    ids_by_type: Array
    counts: Array

    @cached_property
    def codes(self) -> Array:
        """(lemma_count,) int64: the hash code of each lemma."""
        return generate_hash_codes(len(self.lemmas))


def build_lemma_vocabulary(corpus: Corpus, group_by: str | None = None) -> LemmaVocabulary:
    """With `group_by`, use the corpus's exact forms or lemmas, with or without their tags."""
    vocabulary = corpus.vocabulary
    if not group_by:
        return _build_normalized_vocabulary(
            vocabulary, corpus.language, get_lemmatizer(corpus.language)
        )
    attribute, _, with_tag = group_by.partition("+")
    values = vocabulary.get_attribute(attribute)
    tags = vocabulary.get_attribute("pos") if with_tag else ""
    ids, _ = intern_sorted(join_columns(values, "\t", tags))
    _, first_types = np.unique(ids, return_index=True)
    counts = np.bincount(ids, vocabulary.counts)
    return LemmaVocabulary(values.take(first_types), np.array([ids, ids]), counts)


def find_lemma_ids(
    lemmas: pa.Array, lemma_vocabulary: LemmaVocabulary, language: LanguagePack
) -> Array:
    """Return the id of each of the lower-case `lemmas`, in any of its spellings, or -1."""
    return find_indices(
        normalize_spelling_array(lemmas, language),
        normalize_spelling_array(lemma_vocabulary.lemmas, language),
    )


def find_open_slots(vocabulary: Vocabulary, language: LanguagePack) -> pa.Array:
    """Return the slot that each word type fills, such as "one's", or null."""
    slots = build_slot_table(language)
    rows = pc.index_in(vocabulary.lowercase_forms, to_arrow_strings(slots))
    has_slot_tag = np.isin(vocabulary.tags, get_tag_ids(*SLOT_TAGS))
    return pc.if_else(has_slot_tag, to_arrow_strings(slots.values()).take(rows), None)


def _build_normalized_vocabulary(
    vocabulary: Vocabulary, language: LanguagePack, lemmatizer: Lemmatizer
) -> LemmaVocabulary:
    stems, is_corrected = vocabulary.lowercase_stems, vocabulary.has_note(CORRECTED)
    declension_table = load_declension_table(language)

    def lemmatize(stem: str, tag: str, paradigm: Paradigm) -> str:
        if tag == "PROPN" and paradigm:
            # "Member States" and "member state" are one candidate, whichever tags they have.
            tag = "NOUN" if "NOUN" in paradigm else "ADJ" if "ADJ" in paradigm else tag
        if tag == "PROPN" and declension_table:
            form = normalize_spelling(stem, language)
            edits = declension_table.get_declension(form, tag).edits
            return apply_edit(form, edits.get(SINGULAR, IDENTITY_EDIT))
        if tag == "PROPN" or tag in language.uninflected_tags:
            return stem
        return lemmatizer(stem, tag, paradigm)

    def replace_lemmas(lemmas: pa.Array, tag: str, as_tag: str) -> pa.Array:
        """Lemmatize the uncorrected types that have `tag` as if they had `as_tag`."""
        mask = pa.array((vocabulary.tags == TAG_IDS[tag]) & ~is_corrected)
        words = PackedStrings.from_arrow(stems.filter(mask)).to_texts()
        replacements = list(map(lemmatize, words, repeat(as_tag), lemmatizer.get_paradigms(words)))
        return pc.replace_with_mask(lemmas, mask, to_arrow_strings(replacements))

    is_uninflected = np.isin(vocabulary.tags, get_tag_ids(*language.uninflected_tags))
    base_lemmas = pc.if_else(is_uninflected & ~is_corrected, stems, vocabulary.lemmas)
    base_lemmas = replace_lemmas(base_lemmas, "PROPN", as_tag="PROPN")
    nominal = replace_lemmas(base_lemmas, "VERB", as_tag="ADJ")
    verbal = pc.coalesce(find_open_slots(vocabulary, language), base_lemmas)
    # Most types have the same lemma in both readings, and need it normalized only once.
    nominal_types = np.flatnonzero(to_numpy(pc.not_equal(nominal, verbal)))
    all_lemmas = pc.utf8_lower(pa.concat_arrays([nominal.take(nominal_types), verbal]))
    ids, distinct = intern_sorted(normalize_spelling_array(all_lemmas, language))
    ids_by_type = np.tile(ids[len(nominal_types) :], (2, 1))
    ids_by_type[NOMINAL, nominal_types] = ids[: len(nominal_types)]

    counts = np.bincount(ids_by_type[VERBAL], vocabulary.counts, len(distinct))
    readings_differ = ids_by_type[NOMINAL] != ids_by_type[VERBAL]
    counts += np.bincount(ids_by_type[NOMINAL], vocabulary.counts * readings_differ, len(distinct))
    # A lemma is displayed as its most frequent word type spells it: "œuvre", but "shoe".
    _, frequency_order = sort_with_order(
        np.append(vocabulary.counts[nominal_types], vocabulary.counts)
    )
    max_ranks = np.zeros(len(distinct), np.int64)
    np.maximum.at(max_ranks, ids[frequency_order], np.arange(len(ids)))
    return LemmaVocabulary(all_lemmas.take(frequency_order[max_ranks]), ids_by_type, counts)

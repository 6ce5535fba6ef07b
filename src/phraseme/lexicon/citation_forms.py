"""Formats variants as text: as citation forms, or as they occur in the corpus."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.candidates.lemma_vocabulary import find_open_slots
from phraseme.corpus.corpus import Corpus
from phraseme.corpus.vocabulary import Vocabulary
from phraseme.evidence.forms import find_capitalized_nouns, is_capitalized, join_words
from phraseme.evidence.variants import Variants, rotate_words
from phraseme.formats.lexicons.columns import GAP
from phraseme.languages.detokenization import detokenize_array
from phraseme.lexicon.agreement import find_agreement_groups, inflect_citations
from phraseme.lexicon.word_analysis import get_word_analyzer
from phraseme.matching.matches import NO_WORD
from phraseme.runtime.arrays import Array, find_indices, to_arrow_strings, to_numpy
from phraseme.tagging.particles import get_particle_linker
from phraseme.tagging.word_types import PARTICLE_AFTER, PARTICLE_BEFORE, PARTICLE_LAST
from phraseme.tags import TAG_IDS, get_tag_ids

# By a verb's note, how a variant shows the verb {0} and its particle {1}. The last is appended.
PARTICLE_TEMPLATES = {
    PARTICLE_BEFORE: f"{{1}} {GAP} {{0}}",
    PARTICLE_AFTER: f"{{0}} {GAP} {{1}}",
    PARTICLE_LAST: f"{GAP} {{1}}",
}


def find_verb_positions(variants: Variants, corpus: Corpus) -> Array:
    """Return bool[variant, position]: the first verb of each verbal variant, which inflects."""
    is_verb = variants.look_up(np.isin(corpus.vocabulary.tags, get_tag_ids("VERB", "AUX")), False)
    lacks_verb = variants.verbal == 1
    for column in is_verb.T:
        column &= lacks_verb
        lacks_verb &= ~column
    return is_verb


def find_slot_positions(variants: Variants, corpus: Corpus) -> Array:
    """Return bool[variant, position]: the pronouns of verbal variants that fill an open slot."""
    fills_slot = to_numpy(find_open_slots(corpus.vocabulary, corpus.language).is_valid())
    return np.asarray(variants.look_up(fills_slot, False) & (variants.verbal[:, None] == 1))


def format_variants(
    variants: Variants, corpus: Corpus, cite: bool, singularize: Array | bool = False
) -> pa.Array:
    """Return the detokenized text of each variant.

    With `cite`, return citation forms: the verb is a lemma, a slot is a placeholder such as
    "one's", and gaps are not shown. Otherwise the words are in text order, with GAP for a gap.
    `singularize` marks the plurals to cite in the singular. It needs a declension table.
    """
    if cite:
        texts = _format_citations(variants, corpus, singularize)
    else:
        texts = _format_attested(variants, corpus)
    return detokenize_array(texts, corpus.detokenization_rules)


def _format_citations(variants: Variants, corpus: Corpus, singularize: Array | bool) -> pa.Array:
    vocabulary, language, type_ids = corpus.vocabulary, corpus.language, variants.words
    lemmas = pc.coalesce(find_open_slots(vocabulary, language), pc.utf8_lower(vocabulary.lemmas))
    # One string table with three sections. A type id is an index into the first.
    strings = pa.concat_arrays([vocabulary.forms, vocabulary.lowercase_forms, lemmas])
    string_ids = type_ids + len(vocabulary) * _find_words_to_lowercase(variants, vocabulary, True)
    is_verb = find_verb_positions(variants, corpus)
    uses_lemma = is_verb | find_slot_positions(variants, corpus)
    if analyzer := get_word_analyzer(language):
        is_adjective = vocabulary.tags[type_ids[:, 0]] == TAG_IDS["ADJ"]
        uses_lemma[:, 0] |= is_adjective & (type_ids[:, 1] == NO_WORD)
    string_ids = np.where(uses_lemma, type_ids + 2 * len(vocabulary), string_ids)
    if analyzer:
        cells = find_agreement_groups(variants, corpus, analyzer, singularize).cells
        strings, string_ids = inflect_citations(strings, string_ids, cells, corpus, analyzer)
    if language.verb_final:
        # With a second verb or a conjunction, the attested order stays: "komen te staan".
        is_clausal = np.isin(variants.look_up(vocabulary.tags), get_tag_ids("VERB", "AUX", "SCONJ"))
        rows = np.flatnonzero(is_verb[:, 0] & ~is_clausal[:, 1:].any(axis=1))
        string_ids[rows] = _move_verbs_last(string_ids[rows], variants.take(rows), corpus)
    texts = join_words(strings, string_ids, " ")
    if rules := language.verbal_citations:
        texts = pc.if_else(variants.verbal == 1, detokenize_array(texts, rules), texts)
    return texts


def _move_verbs_last(string_ids: Array, variants: Variants, corpus: Corpus) -> Array:
    """Move each row's first word to its end, but before a preposition: "sich kümmern um"."""
    prepositions = to_arrow_strings(corpus.language.governed_prepositions)
    is_governed = find_indices(corpus.vocabulary.lowercase_forms, prepositions) >= 0
    is_word = variants.words != NO_WORD
    is_last = is_word & ~np.pad(is_word[:, 1:], ((0, 0), (0, 1)))
    is_moved = is_word & ~(is_last & variants.look_up(is_governed, False))
    return np.where(is_moved, rotate_words(np.where(is_moved, string_ids, NO_WORD), 1), string_ids)


def _format_attested(variants: Variants, corpus: Corpus) -> pa.Array:
    vocabulary, type_ids = corpus.vocabulary, variants.words.copy()
    type_ids[variants.inverted] = rotate_words(type_ids[variants.inverted], 1)
    variants = replace(variants, words=type_ids)
    strings = pa.concat_arrays([vocabulary.forms, vocabulary.lowercase_forms, pa.array([GAP])])
    string_ids = type_ids + len(vocabulary) * _find_words_to_lowercase(variants, vocabulary, False)
    gap_ids = np.where(variants.gaps, 2 * len(vocabulary), NO_WORD)
    if corpus.language.separable_particles:
        strings, string_ids, gap_ids = _add_particles(
            strings, string_ids, gap_ids, variants, corpus
        )
    variant_count, width = string_ids.shape
    string_ids = np.stack([gap_ids, string_ids], axis=2).reshape(variant_count, 2 * width)
    return join_words(strings, string_ids, " ")


def _add_particles(
    strings: pa.Array, string_ids: Array, gap_ids: Array, variants: Variants, corpus: Corpus
) -> tuple[pa.Array, Array, Array]:
    """Show the separated particle of each verb, which is no word of its match: "hängt von … ab"."""
    vocabulary, linker = corpus.vocabulary, get_particle_linker(corpus.language)
    padding = ((0, 0), (0, 1))
    string_ids, gap_ids = (
        np.pad(ids, padding, constant_values=NO_WORD) for ids in (string_ids, gap_ids)
    )
    for note, template in PARTICLE_TEMPLATES.items():
        rows, columns = np.nonzero(variants.look_up(vocabulary.has_note(note), False))
        lemmas = vocabulary.lemmas.take(variants.words[rows, columns]).to_pylist()
        verbs = strings.take(string_ids[rows, columns]).to_pylist()
        texts = list(map(template.format, verbs, map(linker.get_particle, lemmas)))
        string_ids[rows, -1 if note == PARTICLE_LAST else columns] = len(strings) + np.arange(
            len(rows)
        )
        strings = pa.concat_arrays([strings, to_arrow_strings(texts)])
    return strings, string_ids, gap_ids


def _find_words_to_lowercase(variants: Variants, vocabulary: Vocabulary, cite: bool) -> Array:
    """Return bool[variant, position]: the words whose capitals are due to their context."""
    first_types = variants.words[:, 0]
    has_uppercase = variants.look_up(is_capitalized(vocabulary), False)
    is_mostly_lowercase = variants.look_up(vocabulary.is_mostly_lowercase, True)
    # A word in a table cell or a heading is often mistagged as PROPN, so its usual case counts too.
    starts_with_name = (vocabulary.tags[first_types] == TAG_IDS["PROPN"]) & ~is_mostly_lowercase[
        :, 0
    ]
    is_name = starts_with_name | has_uppercase[:, 1]

    is_all_uppercase = variants.look_up(to_numpy(pc.utf8_is_upper(vocabulary.forms)), True).all(
        axis=1
    )
    mask = (
        np.expand_dims(is_all_uppercase, 1)
        & is_mostly_lowercase
        & (variants.words != NO_WORD)
        & cite
    )
    is_title_case = to_numpy(pc.utf8_is_title(vocabulary.forms))
    is_title_case[find_capitalized_nouns(vocabulary)] = False
    mask[:, 0] |= variants.is_sentence_initial & is_title_case[first_types] & ~is_name
    if cite:  # After a dash or a quotation mark, a sentence's first word is not at its start.
        is_function_word = np.isin(vocabulary.tags[first_types], get_tag_ids("ADP", "ADV", "SCONJ"))
        mask[:, 0] |= (
            is_function_word & is_title_case[first_types] & ~has_uppercase[:, 1:].any(axis=1)
        )
        # The word that starts an inverted match is the second of its citation.
        is_opening = variants.inverted & variants.is_sentence_initial
        mask[:, 1] |= is_opening & variants.look_up(is_title_case, False)[:, 1]
    return np.asarray(mask)

"""One entry for each concept: a term with its spelling variants and its acronym."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.evidence.acronyms import NO_ACRONYM
from phraseme.evidence.definitions import NO_DEFINITION
from phraseme.evidence.evidence import Evidence
from phraseme.lexicon.entries import Headwords
from phraseme.lexicon.joined_spellings import MAX_SOLID_RATIO, MIN_PART_LENGTH
from phraseme.matching.automaton import NOMINAL
from phraseme.methods.terms.features import TermEvidence
from phraseme.runtime.arrays import (
    Array,
    find_argmax_by_group,
    find_indices,
    intern_values,
    match_regex,
    to_numpy,
)

# The least share of a word's tokens that must be written as its acronym is. "IT" is not "it".
MIN_ACRONYM_SPELLING_SHARE = 0.7


def merge_concepts(
    evidence: Evidence, headwords: Headwords, term_evidence: TermEvidence
) -> tuple[Headwords, Array]:
    """Return the merged `headwords`, and the word type of each entry's acronym or `NO_ACRONYM`."""
    entries, query = headwords.entries, evidence.candidates.query
    if query.finds_terms and not query.group_by:
        # A hyphenated token is lemmatized whole, so "foreign-data" agrees only in its form.
        for spellings in (headwords.lemmas, pc.utf8_lower(headwords.expressions)):
            entries = _merge_spellings(evidence, entries, spellings)[entries]
    acronym_types = _select_entry_values(
        entries, term_evidence.acronym_types, evidence.counts, NO_ACRONYM
    )
    if query.finds_terms and not query.group_by:
        entries = _merge_acronyms(evidence, entries, acronym_types)[entries]
    definitions = term_evidence.definitions
    priorities = np.minimum(definitions.subject_counts, 1) * len(evidence.corpus) + evidence.counts
    positions = _select_entry_values(entries, definitions.positions, priorities, NO_DEFINITION)
    return replace(headwords, entries=entries, definition_positions=positions), acronym_types


def select_best_rows(group_ids: Array, priorities: Array) -> Array:
    """Return the index of the highest of `priorities` for each distinct group id, in id order."""
    order = np.argsort(group_ids, kind="stable")
    return np.asarray(order[find_argmax_by_group(group_ids[order], priorities[order])])


def _select_entry_values(entries: Array, values: Array, priorities: Array, missing: int) -> Array:
    """Give each entry the value of its highest-priority candidate that has one."""
    rows = np.flatnonzero(values != missing)
    rows = rows[select_best_rows(entries[rows], priorities[rows])]
    pooled = np.full(len(entries), missing)
    pooled[entries[rows]] = values[rows]
    return pooled


def _merge_spellings(evidence: Evidence, entries: Array, spellings: pa.Array) -> Array:
    """Map "data type", "data-type" and "datatype" to the most frequent of them."""
    counts = np.bincount(entries, evidence.counts, len(evidence))
    verbal = evidence.modal_variants.verbal
    open_spellings = pc.replace_substring(spellings, "-", " ")
    group_ids = 2 * intern_values(open_spellings)[0].astype(np.int64) + verbal
    group_counts = np.bincount(group_ids, counts)[group_ids]

    part_regex = rf"\pL{{{MIN_PART_LENGTH},}}"
    can_be_solid = match_regex(open_spellings, f"^{part_regex} {part_regex}$")
    can_be_solid |= match_regex(spellings, r"^\pL+-\pL+$")
    rows = np.flatnonzero(can_be_solid & (verbal == 0))
    words = np.flatnonzero((evidence.lengths == 1) & (verbal == 0))
    solid_spellings = pc.replace_substring(open_spellings.take(rows), " ", "")
    indexes = find_indices(solid_spellings, open_spellings.take(words))
    rows, solid_rows = rows[indexes >= 0], words[indexes[indexes >= 0]]
    is_same_word = group_counts[solid_rows] <= MAX_SOLID_RATIO * group_counts[rows]
    merged_ids = np.arange(2 * len(evidence))
    merged_ids[group_ids[rows[is_same_word]]] = group_ids[solid_rows[is_same_word]]
    group_ids = merged_ids[group_ids]

    # A tie goes to the entry whose count comes from one spelling, and then to the shorter.
    tie_breakers = evidence.counts / np.maximum(counts, evidence.counts) - evidence.lengths / 100
    best_rows = select_best_rows(group_ids, counts + tie_breakers / 2)
    heads = best_rows[np.searchsorted(group_ids[best_rows], group_ids)]
    return np.asarray(entries[heads])


def _merge_acronyms(evidence: Evidence, entries: Array, acronym_types: Array) -> Array:
    """Map each acronym's entry to its most frequent expansion.

    "Write-ahead log" and "write-ahead logging" are one sense. An acronym whose expansions start
    with different words is ambiguous, and keeps its own entry.
    """
    vocabulary = evidence.corpus.vocabulary
    type_lemmas = evidence.candidates.lemma_vocabulary.ids_by_type[NOMINAL]
    expansions = np.flatnonzero(acronym_types != NO_ACRONYM)
    lemmas = type_lemmas[acronym_types[expansions]]
    # In a script without letter case, lowercase forms equal uppercase ones.
    is_lowercase = to_numpy(pc.equal(vocabulary.forms, vocabulary.lowercase_forms))
    is_lowercase &= to_numpy(pc.not_equal(vocabulary.forms, pc.utf8_upper(vocabulary.forms)))
    acronym_counts = np.bincount(type_lemmas, vocabulary.counts * ~is_lowercase)[lemmas]
    shares = acronym_counts / np.bincount(type_lemmas, vocabulary.counts)[lemmas]
    senses = np.unique([lemmas, evidence.key_lemmas[expansions, 0]], axis=1)
    is_unambiguous = (shares >= MIN_ACRONYM_SPELLING_SHARE) & (np.bincount(senses[0])[lemmas] == 1)
    rows = np.flatnonzero(is_unambiguous)
    rows = rows[select_best_rows(lemmas[rows], evidence.counts[expansions[rows]])]
    lemma_expansions = np.full(len(evidence.candidates.lemma_vocabulary.lemmas), -1)
    lemma_expansions[lemmas[rows]] = expansions[rows]

    targets = lemma_expansions[evidence.key_lemmas[:, 0]]
    is_acronym = (evidence.lengths == 1) & (targets >= 0) & (acronym_types[entries] == NO_ACRONYM)
    heads = np.arange(len(entries))
    heads[entries[is_acronym]] = targets[is_acronym]
    return heads

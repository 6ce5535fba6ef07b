"""The choice between a term and its acronym as the headword of their entry."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.evidence.acronyms import NO_ACRONYM
from phraseme.evidence.evidence import Evidence
from phraseme.evidence.forms import is_capitalized
from phraseme.lexicon.entries import Headwords
from phraseme.matching.automaton import NOMINAL
from phraseme.methods.terms.concepts import select_best_rows
from phraseme.runtime.arrays import Array

# An acronym is the headword if it is this many times as frequent as its full form. The lower ratio
# is for a full form with capitals, which is a name or in another language: "Secure SHell".
MIN_COUNT_RATIO, MIN_NAME_COUNT_RATIO = 15, 2


def select_acronym_headwords(
    evidence: Evidence, headwords: Headwords, acronym_types: Array, lists_single_words: bool
) -> tuple[Headwords, dict[str, pa.Array]]:
    """Let an acronym head its entry where it is the usual spelling, if `lists_single_words`.

    Returns the headwords, and the columns `acronym` and `full_form`. An entry has at most one of
    them: the term that is not its headword.
    """
    entries, counts = headwords.entries, evidence.counts
    vocabulary = evidence.corpus.vocabulary
    has_acronym = acronym_types != NO_ACRONYM
    acronym_lemmas = evidence.candidates.lemma_vocabulary.ids_by_type[NOMINAL][acronym_types]
    is_acronym = has_acronym[entries] & (evidence.lengths == 1)
    is_acronym &= evidence.key_lemmas[:, 0] == acronym_lemmas[entries]
    acronym_counts = np.bincount(entries, counts * is_acronym, len(entries))
    full_form_counts = np.bincount(entries, counts * ~is_acronym, len(entries))
    has_capital = headwords.citation_variants.look_up(is_capitalized(vocabulary), False)
    is_name = (has_capital | ~evidence.is_content).all(axis=1)
    min_ratios = np.where(is_name, MIN_NAME_COUNT_RATIO, MIN_COUNT_RATIO)

    is_usual = lists_single_words & (acronym_counts >= min_ratios * full_form_counts)
    rows = np.flatnonzero(is_acronym & is_usual[entries])
    rows = rows[select_best_rows(entries[rows], counts[rows])]
    new_heads, old_heads = np.arange(len(entries)), np.arange(len(entries))
    new_heads[entries[rows]], old_heads[rows] = rows, entries[rows]
    assert headwords.definition_positions is not None
    positions = headwords.definition_positions[old_heads]

    # The corpus may define the plural: "regular expressions (REs)".
    acronyms = pc.utf8_rtrim(vocabulary.forms.take(acronym_types.clip(0)), "s")
    is_promoted = old_heads != np.arange(len(entries))
    columns = {
        "acronym": pc.if_else(has_acronym, acronyms, ""),
        "full_form": pc.if_else(is_promoted, headwords.expressions.take(old_heads), ""),
    }
    return replace(headwords, entries=new_heads[entries], definition_positions=positions), columns

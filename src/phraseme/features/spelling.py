"""Spelling features: whether a candidate is also written hyphenated, or solid (as one word)."""

import numpy as np
import pyarrow as pa

from phraseme.evidence.evidence import Evidence, Features
from phraseme.evidence.forms import join_words
from phraseme.features.family import ExplainedCandidate, FeatureFamily
from phraseme.runtime.arrays import Array
from phraseme.tagging.built_in import get_lemmatizer

MAX_HYPHENATED_LENGTH, MAX_SOLID_LENGTH = 4, 2


def compute_spelling_features(evidence: Evidence) -> Features:
    """Compute the share of each joined spelling, beside the open one."""
    hyphenated_counts = count_hyphenated_spellings(evidence)
    rows = np.flatnonzero(evidence.lengths <= MAX_SOLID_LENGTH)
    solid_counts, solid_lemmas = _count_joined_spellings(evidence, "", rows)
    # A small corpus may lack "takeover", which the lemmatizer's word list has.
    word_list = get_lemmatizer(evidence.corpus.language).word_list
    is_listed = np.zeros(len(evidence))
    is_listed[rows] = np.array(word_list.get_paradigm_ids(solid_lemmas.to_pylist())) > 0
    return {
        "hyphenated_share": hyphenated_counts / (hyphenated_counts + evidence.counts),
        "solid_share": solid_counts / (solid_counts + evidence.counts),
        "solid_listed": is_listed,
    }


def count_hyphenated_spellings(evidence: Evidence) -> Array:
    """Count how often each candidate occurs as one hyphenated token."""
    rows = np.flatnonzero(evidence.lengths <= MAX_HYPHENATED_LENGTH)
    return _count_joined_spellings(evidence, "-", rows)[0]


def _count_joined_spellings(
    evidence: Evidence, separator: str, rows: Array
) -> tuple[Array, pa.Array]:
    """Look up the joined forms and the joined lemmas of `rows` as single tokens.

    Returns:
        The higher of the two counts for every candidate, and the joined lemmas of `rows`.
    """
    vocabulary, lemma_vocabulary = evidence.corpus.vocabulary, evidence.candidates.lemma_vocabulary
    forms = join_words(vocabulary.lowercase_forms, evidence.modal_variants.words[rows], separator)
    lemmas = join_words(lemma_vocabulary.lemmas, evidence.key_lemmas[rows], separator)
    token_counts = vocabulary.count_lowercase_forms(pa.concat_arrays([forms, lemmas]))
    counts = np.zeros(len(evidence))
    counts[rows] = token_counts.reshape(2, -1).max(axis=0)
    return counts, lemmas


def _explain_spelling(candidate: ExplainedCandidate) -> str:
    return (
        f"it is hyphenated in {candidate.values['hyphenated_share']:.0%} of its occurrences, and "
        f"solid (written as one word) in {candidate.values['solid_share']:.0%}."
    )


FAMILY = FeatureFamily("spelling", compute_spelling_features, _explain_spelling)

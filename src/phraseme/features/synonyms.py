"""Synonym substitution features: whether a near-synonym ever replaces an end word."""

import numpy as np

from phraseme.evidence.evidence import Evidence, Features, take_per_row
from phraseme.features.family import ExplainedCandidate, FeatureFamily
from phraseme.languages.reference_statistics import load_reference_statistics
from phraseme.runtime.arrays import HASH_MULTIPLIER


def compute_synonym_features(evidence: Evidence) -> Features:
    """Compare the count of the substituted candidates with that expected from word frequencies."""
    keys, lemma_vocabulary = evidence.candidates.keys, evidence.candidates.lemma_vocabulary
    statistics = load_reference_statistics(evidence.corpus.language)
    reference_rows, hash_codes = evidence.reference_rows, lemma_vocabulary.codes
    row_lemmas = np.full(len(statistics.synonyms), -1)
    row_lemmas[reference_rows[reference_rows >= 0]] = np.flatnonzero(reference_rows >= 0)
    synonym_lemmas = row_lemmas[statistics.synonyms]
    synonym_totals = np.append(lemma_vocabulary.counts, 0)[synonym_lemmas].sum(axis=1)
    counts, padded_counts = evidence.counts, np.append(evidence.counts, 0)
    # A key is a polynomial in its lemmas' codes, so replacing a word replaces one term.
    powers = np.cumprod([1] + [HASH_MULTIPLIER] * evidence.key_lemmas.shape[1])
    features = {}
    for end, indexes in evidence.end_word_indexes.items():
        lemmas = take_per_row(evidence.key_lemmas, indexes)
        rows, power = reference_rows[lemmas], powers[evidence.lengths - 1 - indexes]
        partial_keys = keys.keys - hash_codes[lemmas] * power
        observed = np.zeros(len(evidence))
        for synonyms in synonym_lemmas.take(rows, axis=0).T:
            substituted = keys.find(partial_keys + hash_codes[synonyms] * power)
            observed += padded_counts[substituted] * (synonyms >= 0)
        expected = counts * synonym_totals[rows] / np.maximum(lemma_vocabulary.counts[lemmas], 1)
        features[f"{end}_synonym_share"] = observed / (observed + counts)
        features[f"{end}_synonym_gap"] = np.log2((expected + 1) / (observed + 1))
    return features


def _explain_synonyms(candidate: ExplainedCandidate) -> str:
    (first, last), values = candidate.end_words, candidate.values
    return (
        f"substitutability (how often a near-synonym replaces a word) is "
        f"{values['first_synonym_share']:.0%} for {first} and {values['last_synonym_share']:.0%} "
        f"for {last}."
    )


FAMILY = FeatureFamily("synonyms", compute_synonym_features, _explain_synonyms)

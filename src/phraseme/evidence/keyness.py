"""Keyness: the base-2 log ratio of a frequency in the corpus to that in a reference corpus."""

from dataclasses import dataclass

import numpy as np

from phraseme.candidates.lemma_vocabulary import build_lemma_vocabulary, find_lemma_ids
from phraseme.corpus.corpus import Corpus
from phraseme.evidence.evidence import Evidence
from phraseme.evidence.subsequences import gather_subsequence_statistics
from phraseme.languages.reference_statistics import load_reference_statistics
from phraseme.matching.matches import NO_WORD
from phraseme.runtime.arrays import Array

# The Zipf frequency (log10 per billion words) of a word that the reference statistics lack.
UNLISTED_ZIPF = 2.0


@dataclass(frozen=True)
class Keyness:
    """How the corpus's frequencies compare with those of general language.

    Attributes:
        lemma_zipf: (lemma_count,) the Zipf frequency in general language.
        lemma_keyness: (lemma_count,).
        expression_keyness: (candidate_count,) the keyness of the whole lemma sequence.
    """

    lemma_zipf: Array
    lemma_keyness: Array
    expression_keyness: Array


def compute_log_ratio(
    count: Array, size: Array | int, reference_count: Array, reference_size: Array | int
) -> Array:
    """Compute Hardie's Log Ratio of two relative frequencies. A count of 0 is taken as 0.5."""
    rate = np.maximum(count, 0.5) / size
    reference_rate = np.maximum(reference_count, 0.5) / reference_size
    return np.asarray(np.log2(rate / reference_rate))


def measure_keyness(evidence: Evidence, reference: Corpus | None) -> Keyness | None:
    """Compare the candidates with `reference`, or else with the language's reference statistics.

    Returns None if there is neither.
    """
    built_in_keyness = _compare_with_statistics(evidence)
    if reference is None:
        return built_in_keyness
    corpus, lemma_vocabulary = evidence.corpus, evidence.candidates.lemma_vocabulary
    size, reference_size = corpus.word_count, reference.word_count
    reference_vocabulary = build_lemma_vocabulary(reference)
    reference_ids = find_lemma_ids(lemma_vocabulary.lemmas, reference_vocabulary, corpus.language)
    lemma_counts = np.append(reference_vocabulary.counts, 0)[reference_ids]

    lemmas = np.append(reference_ids, NO_WORD)[evidence.lemmas]
    is_phrase = ((lemmas != NO_WORD).sum(axis=1) == evidence.lengths) & (evidence.lengths > 1)
    statistics = gather_subsequence_statistics(reference, reference_vocabulary, lemmas[is_phrase])
    reference_counts = lemma_counts[evidence.key_lemmas[:, 0]] * (evidence.lengths == 1)
    reference_counts[is_phrase] = statistics.get_counts(lemmas[is_phrase])
    # The built-in frequencies come from more text, so they tell rare words apart better.
    reference_zipf = np.log10(np.maximum(lemma_counts, 0.5) / reference_size * 1e9)
    return Keyness(
        built_in_keyness.lemma_zipf if built_in_keyness else reference_zipf,
        compute_log_ratio(lemma_vocabulary.counts, size, lemma_counts, reference_size),
        compute_log_ratio(evidence.counts, size, reference_counts, reference_size),
    )


def _compare_with_statistics(evidence: Evidence) -> Keyness | None:
    """The statistics cover single words only, so an expression gets the mean of its words."""
    corpus = evidence.corpus
    statistics = load_reference_statistics(corpus.language)
    if not len(statistics.words):
        return None
    zipf = np.maximum(statistics.lemma_zipf, statistics.form_zipf)[evidence.reference_rows]
    zipf = np.maximum(zipf, UNLISTED_ZIPF)
    lemma_counts = evidence.candidates.lemma_vocabulary.counts
    lemma_keyness = compute_log_ratio(lemma_counts, corpus.word_count, 10**zipf, 10**9)
    is_included = select_content_words(evidence)
    means = np.mean(lemma_keyness[evidence.key_lemmas], axis=1, where=is_included)
    return Keyness(zipf, lemma_keyness, np.asarray(means))


def select_content_words(evidence: Evidence) -> Array:
    """Return the mask of each candidate's content words, or of all its words if it has none."""
    is_included = evidence.is_content | ~evidence.is_content.any(axis=1, keepdims=True)
    return np.asarray(is_included & (evidence.lemmas != NO_WORD))

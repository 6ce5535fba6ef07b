"""Compositionality features: whether a candidate's words predict the contexts of the whole."""

import numpy as np

from phraseme.evidence.evidence import Evidence, Features, take_per_row
from phraseme.features.family import ExplainedCandidate, FeatureFamily
from phraseme.features.formulas import normalize_rows
from phraseme.runtime.arrays import Array

BATCH_SIZE = 8192


def compute_compositionality_features(evidence: Evidence) -> Features:
    """Compare each candidate's contexts with its end words, and with their other contexts."""
    starts = range(0, max(len(evidence), 1), BATCH_SIZE)
    batches = [_compute_batch(evidence, slice(start, start + BATCH_SIZE)) for start in starts]
    return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}


def _compute_batch(evidence: Evidence, rows: slice) -> Features:
    """Compute cosine similarities. A context vector excludes the words whose context it is."""
    vectors = evidence.occurrences.context_vectors
    assert vectors
    evidence.corpus.workers.release_memory_if_needed()
    counts = evidence.counts[rows, None].astype(np.float32)
    lemmas, is_content = evidence.lemmas[rows], evidence.is_content[rows]
    sentence_sums = vectors.candidate_sums[rows].astype(np.float32)
    component_sums = np.zeros(sentence_sums.shape, np.int16)
    for lemma_column, mask in zip(lemmas.T, is_content.T, strict=True):
        component_sums[mask] += vectors.word_vectors.take(lemma_column[mask], axis=0)
    contexts = sentence_sums - counts * component_sums
    features = {"topicality": np.sqrt(_compute_row_products(contexts, contexts)) / counts[:, 0]}
    contexts, end_vectors = normalize_rows(contexts), []
    for end, indexes in evidence.end_word_indexes.items():
        end_lemmas = take_per_row(lemmas, indexes[rows])
        word_vectors = vectors.word_vectors.take(end_lemmas, axis=0)
        word_counts = vectors.content_counts[end_lemmas]
        word_sums = vectors.lemma_sums[vectors.lemma_rows[end_lemmas]]
        word_contexts = (word_sums - word_counts[:, None] * word_vectors).astype(np.float32)
        other_contexts = normalize_rows(word_contexts - sentence_sums + counts * word_vectors)
        occurs_elsewhere = take_per_row(is_content, indexes[rows]) & (word_counts > counts[:, 0])
        end_vectors.append(normalize_rows(word_vectors))
        context_similarity = _compute_row_products(contexts, other_contexts)
        features[f"{end}_context_fit"] = context_similarity * occurs_elsewhere
        features[f"{end}_meaning_fit"] = _compute_row_products(contexts, end_vectors[-1])
    features["parts_fit"] = _compute_row_products(contexts, normalize_rows(np.add(*end_vectors)))
    features["parts_likeness"] = _compute_row_products(*end_vectors)
    return features


def _compute_row_products(first: Array, second: Array) -> Array:
    """Compute the dot product of each pair of rows."""
    return np.asarray(np.einsum("ij,ij->i", first, second))


def _explain_compositionality(candidate: ExplainedCandidate) -> str:
    (first, last), values = candidate.end_words, candidate.values
    return (
        "compositionality (how similar its contexts are to its words' contexts, from -1 to 1) is "
        f"{values['first_context_fit']:.2f} for {first} and {values['last_context_fit']:.2f} "
        f"for {last}."
    )


FAMILY = FeatureFamily(
    "meaning", compute_compositionality_features, _explain_compositionality, ("context_vectors",)
)

"""Reference corpus features: the end words' frequency and semantic class in general language."""

import numpy as np

from phraseme.evidence.evidence import Evidence, Features, take_per_row
from phraseme.features.family import ExplainedCandidate, FeatureFamily
from phraseme.languages.reference_statistics import load_reference_statistics

# So few dimensions give a word's broad class, such as concrete or abstract, but not its identity.
CLASS_DIMENSIONS = 12


def compute_reference_features(evidence: Evidence) -> Features:
    """Compute features on the Zipf scale: log10 of the frequency per billion words."""
    corpus, lemma_counts = evidence.corpus, evidence.candidates.lemma_vocabulary.counts
    statistics = load_reference_statistics(corpus.language)
    size_in_billions = len(corpus) / 1e9
    type_rows = statistics.find_rows(corpus.vocabulary.lowercase_stems)
    features = {"general_pmi": np.log10(evidence.counts / size_in_billions)}
    end_vectors = []
    for end, indexes in evidence.end_word_indexes.items():
        lemmas = take_per_row(evidence.lemmas, indexes)
        types = take_per_row(evidence.modal_variants.words, indexes)
        rows = evidence.reference_rows[lemmas]
        lemma_zipf, form_zipf = statistics.lemma_zipf[rows], statistics.form_zipf[type_rows[types]]
        corpus_zipf = np.log10(lemma_counts[lemmas] / size_in_billions)
        features["general_pmi"] -= lemma_zipf
        features[f"{end}_general_zipf"] = lemma_zipf
        features[f"{end}_general_form_rarity"] = lemma_zipf - form_zipf
        features[f"{end}_general_keyness"] = corpus_zipf - lemma_zipf
        end_vectors.append(statistics.vectors.take(rows, axis=0))
        for axis in range(CLASS_DIMENSIONS):
            features[f"{end}_general_class_{axis}"] = end_vectors[-1][:, axis]
    # The stored vectors all have the same length, so this is proportional to their cosine.
    features["general_similarity"] = np.einsum("ij,ij->i", *end_vectors, dtype=np.int32)
    return features


def _explain_reference_features(candidate: ExplainedCandidate) -> str:
    first, last = candidate.end_words
    first_ratio = 10 ** candidate.values["first_general_keyness"]
    last_ratio = 10 ** candidate.values["last_general_keyness"]
    return (
        f"keyness: {first} is {first_ratio:,.1f} times as frequent here as in a reference corpus, "
        f"and {last} {last_ratio:,.1f} times. Their semantic classes count too."
    )


FAMILY = FeatureFamily("general language", compute_reference_features, _explain_reference_features)

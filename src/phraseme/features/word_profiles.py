"""Word profile features: how a candidate's end words behave in the whole corpus."""

import numpy as np
import pyarrow.compute as pc

from phraseme.evidence.evidence import Evidence, Features, take_per_row
from phraseme.evidence.forms import is_capitalized
from phraseme.features.family import ExplainedCandidate, FeatureFamily
from phraseme.matching.automaton import VERBAL
from phraseme.runtime.arrays import Array, to_numpy
from phraseme.tagging.built_in import get_lemmatizer
from phraseme.tags import TAG_IDS


def compute_word_profile_features(evidence: Evidence) -> Features:
    """Compute a profile once per distinct end word, and copy it to the candidates."""
    end_word_indexes = evidence.end_word_indexes
    end_lemmas = [take_per_row(evidence.lemmas, indexes) for indexes in end_word_indexes.values()]
    lemma_ids, profile_rows = np.unique(end_lemmas, return_inverse=True)
    profiles = _compute_profiles(evidence, lemma_ids)
    return {
        f"{end}_word_{name}": values.astype(np.float32).take(rows)
        for end, rows in zip(end_word_indexes, profile_rows.reshape(2, -1), strict=True)
        for name, values in profiles.items()
    }


def _compute_profiles(evidence: Evidence, lemma_ids: Array) -> Features:
    corpus, lemma_vocabulary = evidence.corpus, evidence.candidates.lemma_vocabulary
    vocabulary, type_lemmas = corpus.vocabulary, lemma_vocabulary.ids_by_type[VERBAL]

    def sum_by_lemma(type_counts: Array) -> Array:
        return np.bincount(type_lemmas, type_counts, len(lemma_vocabulary.lemmas))[lemma_ids]

    totals, lemmas = sum_by_lemma(vocabulary.counts), lemma_vocabulary.lemmas.take(lemma_ids)
    paradigms = get_lemmatizer(corpus.language).get_paradigms(lemmas.to_pylist())
    profiles = {
        "per_million": totals / len(corpus) * 1e6,
        "letters": to_numpy(pc.utf8_length(lemmas)),
        "hyphen": to_numpy(pc.match_substring(lemmas, "-")),
        "readings": np.array(list(map(len, paradigms))),
        "capitalised": sum_by_lemma(vocabulary.counts * is_capitalized(vocabulary)) / totals,
    }
    for tag in ("NOUN", "VERB", "ADJ", "ADV"):
        has_tag = vocabulary.tags == TAG_IDS[tag]
        profiles[f"as_{tag.lower()}"] = sum_by_lemma(vocabulary.counts * has_tag) / totals
    return profiles


def _explain_word_profiles(candidate: ExplainedCandidate) -> str:
    (first, last), values = candidate.end_words, candidate.values
    comparison = "resemble" if candidate.contribution > 0 else "differ from"
    return (
        f"in length, frequency and word class, {first} "
        f"({values['first_word_per_million']:,.0f} per million) and {last} "
        f"({values['last_word_per_million']:,.0f}) {comparison} the words of known expressions."
    )


FAMILY = FeatureFamily("words", compute_word_profile_features, _explain_word_profiles)

"""Features that tell a long idiom from a routine formula of the corpus."""

import numpy as np

from phraseme.candidates.counting import Origin
from phraseme.evidence.evidence import Evidence, Features
from phraseme.features.family import ExplainedCandidate, FeatureFamily
from phraseme.languages.reference_statistics import load_reference_statistics

UNKNOWN_WORD_ZIPF = 2.0


def compute_formulaicity_features(evidence: Evidence) -> Features:
    """Describe how far each candidate is tied to the corpus's routine and subject.

    A formula ("the debate is closed") fills duplicate sentences, with words that are typical of
    the corpus. An idiom's words ("call a spade a spade") are foreign to its subject.
    """
    candidates, is_content = evidence.candidates, evidence.is_content
    lemma_vocabulary = candidates.lemma_vocabulary
    statistics = load_reference_statistics(evidence.corpus.language)
    # Zipf values are log10 of the frequency per billion words.
    corpus_zipf = np.log10(np.maximum(lemma_vocabulary.counts, 1) * 1e9 / len(evidence.corpus))
    reference_zipf = np.maximum(statistics.lemma_zipf[evidence.reference_rows], UNKNOWN_WORD_ZIPF)
    word_keyness = (corpus_zipf - reference_zipf)[evidence.lemmas]
    has_content = is_content.any(axis=1)
    # Repetition is relative to the corpus's, so that a second copy of the corpus changes no score.
    repetitions = (evidence.counts + candidates.duplicate_counts) * float(len(evidence.corpus))
    distinct_shares = evidence.counts * float(candidates.token_count) / repetitions
    is_clausal = evidence.has_tag("AUX", "PRON", "SCONJ")
    return {
        "is_sequence": candidates.origins == Origin.SEQUENCE,
        "duplicate_share": 1 - np.minimum(distinct_shares, 1),
        "clausal_word_share": is_clausal.sum(axis=1) / evidence.lengths,
        "min_word_keyness": has_content * word_keyness.min(1, initial=9, where=is_content),
        "max_word_keyness": has_content * word_keyness.max(1, initial=-9, where=is_content),
    }


def _explain_formulaicity(candidate: ExplainedCandidate) -> str:
    values = candidate.values
    text = (
        f"{values['duplicate_share']:.0%} of its matches are in duplicate sentences, and its most "
        f"topical word is {10 ** values['max_word_keyness']:.1f} times as frequent here as in "
        "general text. A routine formula is high on both"
    )
    return text + ("; no pattern matches it." if values["is_sequence"] else ".")


FAMILY = FeatureFamily("formulaicity", compute_formulaicity_features, _explain_formulaicity)

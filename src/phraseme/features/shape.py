"""Shape features: a candidate's length, category, tags and function words."""

import numpy as np

from phraseme.evidence.evidence import Evidence, Features, take_per_row
from phraseme.features.family import ExplainedCandidate, FeatureFamily
from phraseme.runtime.arrays import find_indices, to_arrow_strings
from phraseme.tags import TAGS


def compute_shape_features(evidence: Evidence) -> Features:
    """The identity of a content word is never a feature, so no model can memorize expressions."""
    corpus, variants, lengths = evidence.corpus, evidence.modal_variants, evidence.lengths
    function_words = to_arrow_strings(corpus.language.function_words)
    lemma_word_ids = find_indices(evidence.candidates.lemma_vocabulary.lemmas, function_words) + 1
    word_ids = np.where(evidence.is_content, 0, lemma_word_ids[evidence.lemmas])
    slots = {
        "first": np.zeros_like(lengths),
        "second": np.ones_like(lengths),
        "penultimate": lengths - 2,
        "last": lengths - 1,
    }
    # Unlike a function word's id, its frequency means the same in every language.
    word_frequencies = evidence.word_counts * (1e6 / len(corpus))
    return {
        "length": lengths,
        "content_words": evidence.is_content.sum(axis=1),
        "category_id": 2 * variants.categories + variants.verbal,
        "corpus_size": np.full(len(evidence), round(np.log10(len(corpus)) * 2) / 2),
        **{f"{slot}_tag": take_per_row(evidence.tags, index) for slot, index in slots.items()},
        **{f"{slot}_word_id": take_per_row(word_ids, index) for slot, index in slots.items()},
        **{
            f"{slot}_frequency": take_per_row(word_frequencies, index)
            for slot, index in slots.items()
        },
    }


def _explain_shape(candidate: ExplainedCandidate) -> str:
    evidence, index = candidate.evidence, candidate.index
    tags = " ".join(TAGS[tag] for tag in evidence.tags[index, : evidence.lengths[index]])
    comparison = "more" if candidate.contribution > 0 else "less"
    return (
        f"the part-of-speech pattern {tags}, with these function words if any, forms an expression "
        f"{comparison} often than most patterns do."
    )


FAMILY = FeatureFamily("shape", compute_shape_features, _explain_shape)

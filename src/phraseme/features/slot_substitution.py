"""Slot substitution features: a candidate among those that differ in one word, or share one."""

import numpy as np

from phraseme.candidates.keys import compute_keys
from phraseme.evidence.evidence import Evidence, Features, take_per_row
from phraseme.features.family import ExplainedCandidate, FeatureFamily
from phraseme.features.formulas import compute_entropy
from phraseme.matching.matches import NO_WORD
from phraseme.runtime.arrays import intern_integers
from phraseme.tags import TAG_IDS


def compute_slot_substitution_features(evidence: Evidence) -> Features:
    """Group the candidates in several ways, and measure each one's share of its group."""
    lemmas, counts, verbal = evidence.key_lemmas, evidence.counts, evidence.modal_variants.verbal
    lemma_vocabulary = evidence.candidates.lemma_vocabulary
    hash_codes = lemma_vocabulary.codes
    features: Features = {}
    for end, indexes in evidence.end_word_indexes.items():
        end_lemmas = take_per_row(lemmas, indexes)
        end_word_counts = lemma_vocabulary.counts[end_lemmas]

        # A slot is the candidate with its end word replaced by that word's tag.
        other_lemmas = np.where(np.arange(lemmas.shape[1]) == indexes[:, None], NO_WORD, lemmas)
        seeds = 64 * take_per_row(evidence.tags, indexes) + 8 * indexes + verbal
        slots, _ = intern_integers(compute_keys(other_lemmas, hash_codes, seeds))
        totals, sizes = np.bincount(slots, counts), np.bincount(slots)
        features[f"{end}_slot_share"] = counts / totals[slots]
        features[f"{end}_slot_rivals"] = sizes[slots]
        features[f"{end}_slot_entropy"] = compute_entropy(slots, counts, totals)[slots]
        # Lexical fixedness, after Fazly and Stevenson: this filler's association with the slot,
        # minus the mean of all its fillers.
        association = np.log2(counts / end_word_counts)
        mean_associations = np.bincount(slots, association) / sizes
        features[f"{end}_slot_lead"] = association - mean_associations[slots]

        # A "family" here is the candidates with the same end word, category and length.
        lemma_categories = end_lemmas.astype(np.int64) * 16 + evidence.modal_variants.categories
        groups, _ = intern_integers(lemma_categories * 64 + evidence.lengths)
        totals = np.bincount(groups, counts)
        features[f"{end}_family_share"] = counts / totals[groups]
        features[f"{end}_family_entropy"] = compute_entropy(groups, counts, totals)[groups]
        features[f"{end}_family_weight"] = totals[groups] / end_word_counts

    # Without determiners, "make a decision" groups with "make the decision" and "make decisions".
    for name, is_compared in (
        ("determiner_share", evidence.tags != TAG_IDS["DET"]),
        ("function_words_share", evidence.is_content),
    ):
        compared_lemmas = np.where(is_compared, lemmas, NO_WORD)
        groups, _ = intern_integers(compute_keys(compared_lemmas, hash_codes, verbal))
        features[name] = counts / np.bincount(groups, counts)[groups]
    return features


def _explain_slot_substitution(candidate: ExplainedCandidate) -> str:
    (first, last), values = candidate.end_words, candidate.values
    return (
        f"lexical fixedness (how rarely another word takes a word's slot): {first} fills its slot "
        f"in {values['first_slot_share']:.0%} of the matches, and {last} in "
        f"{values['last_slot_share']:.0%}."
    )


FAMILY = FeatureFamily("rivals", compute_slot_substitution_features, _explain_slot_substitution)

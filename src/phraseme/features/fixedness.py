"""Morphosyntactic fixedness features: how little a candidate's form and word order vary."""

import numpy as np

from phraseme.evidence.evidence import Evidence, Features, take_per_row
from phraseme.evidence.forms import is_inflected
from phraseme.features.family import ExplainedCandidate, FeatureFamily
from phraseme.features.formulas import compute_entropy
from phraseme.matching.automaton import VERBAL
from phraseme.runtime.arrays import Array, intern_integers
from phraseme.runtime.pairs import pack_pairs, unpack_pairs


def compute_fixedness_features(evidence: Evidence) -> Features:
    """Compare each end word's inflection in the candidate with that in the whole corpus."""
    vocabulary, variants = evidence.corpus.vocabulary, evidence.variants
    type_lemmas = evidence.candidates.lemma_vocabulary.ids_by_type[VERBAL]
    type_is_inflected, form_ids = is_inflected(vocabulary), vocabulary.interned_lowercase_forms[0]
    lemma_totals = np.maximum(np.bincount(type_lemmas, vocabulary.counts), 1)
    corpus_entropy = _compute_entropy_by_group(
        type_lemmas, form_ids, vocabulary.counts, lemma_totals
    )
    corpus_shares = np.bincount(type_lemmas, vocabulary.counts * type_is_inflected) / lemma_totals
    has_modal_tags = (
        evidence.tags.T.take(variants.candidates, 1) == variants.look_up(vocabulary.tags).T
    )
    features = {
        "usual_variant_share": evidence.modal_variants.counts / evidence.counts,
        "gapped_share": evidence.compute_share(variants.gapped),
        "inverted_share": evidence.compute_share(variants.inverted),
        "usual_tags_share": evidence.compute_share(has_modal_tags.all(axis=0)),
    }
    for end, indexes in evidence.end_word_indexes.items():
        variant_types = take_per_row(variants.words, indexes[variants.candidates])
        lemmas = take_per_row(evidence.lemmas, indexes)
        entropy = compute_form_entropy(evidence, indexes)
        inflected_share = evidence.compute_share(type_is_inflected[variant_types])
        features[f"{end}_form_entropy"] = entropy
        features[f"{end}_form_entropy_drop"] = corpus_entropy[lemmas] - entropy
        features[f"{end}_inflected"] = inflected_share
        features[f"{end}_inflected_shift"] = inflected_share - corpus_shares[lemmas]
    return features


def compute_form_entropy(evidence: Evidence, word_indexes: Array) -> Array:
    """For each candidate, the entropy in bits of the forms of the word at its `word_indexes`."""
    variants = evidence.variants
    types = take_per_row(variants.words, word_indexes[variants.candidates])
    form_ids = evidence.corpus.vocabulary.interned_lowercase_forms[0][types]
    return _compute_entropy_by_group(
        variants.candidates, form_ids, variants.counts, evidence.counts
    )


def _compute_entropy_by_group(
    group_ids: Array, form_ids: Array, counts: Array, totals: Array
) -> Array:
    """Pool the counts of equal forms within a group, then compute each group's entropy."""
    pair_ids, pairs = intern_integers(pack_pairs(group_ids, form_ids))
    return compute_entropy(unpack_pairs(pairs)[0], np.bincount(pair_ids, counts), totals)


def _explain_fixedness(candidate: ExplainedCandidate) -> str:
    clauses = []
    for end, word in zip(("first", "last"), candidate.end_words, strict=True):
        share = candidate.values[f"{end}_inflected"]
        corpus_share = abs(share - candidate.values[f"{end}_inflected_shift"])
        clauses.append(
            f"{word} is inflected in {share:.0%} of the matches and {corpus_share:.0%} overall"
        )
    return "; ".join(clauses) + "."


FAMILY = FeatureFamily("fixedness", compute_fixedness_features, _explain_fixedness)

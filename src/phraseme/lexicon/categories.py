"""An entry's category: that of its pattern, refined by capitalization and by context."""

import numpy as np
import pyarrow.compute as pc

from phraseme.evidence.evidence import Evidence, Features
from phraseme.evidence.forms import is_capitalized
from phraseme.evidence.variants import Variants
from phraseme.runtime.arrays import Array, find_indices, to_arrow_strings, to_numpy
from phraseme.tags import CATEGORIES, TAG_IDS

COMPOUND, NAME, VERB_PARTICLE, VERB_PREPOSITION, LIGHT_VERB, IDIOM, OTHER = map(
    CATEGORIES.index,
    ("compound", "name", "verb-particle", "verb-preposition", "light-verb", "idiom", "other"),
)
# A preposition is followed by its object, while a particle is often separated from its verb or
# ends the clause. This is the least share of matches with an object that indicates a preposition.
MIN_OBJECT_SHARE = 0.72
MIN_FIXED_DETERMINER_SHARE = 0.95
MIN_IDIOMATICITY = 0.3


def assign_entry_categories(evidence: Evidence, citation_variants: Variants) -> Array:
    """Return each candidate's index in `CATEGORIES`. A capitalized compound becomes a name."""
    categories = evidence.modal_variants.categories
    is_name = (categories == COMPOUND) & _is_proper_name(evidence, citation_variants)
    return np.where(is_name, NAME, categories)


def _is_proper_name(evidence: Evidence, variants: Variants) -> Array:
    """Accept "Prime Minister", "Bank of England" and "Union européenne"; not "Asian policy"."""
    vocabulary = evidence.corpus.vocabulary
    has_capital = variants.look_up(is_capitalized(vocabulary), False)
    tags = variants.look_up(vocabulary.tags)
    is_proper, is_noun = tags == TAG_IDS["PROPN"], tags == TAG_IDS["NOUN"]
    is_later_content = evidence.is_content[:, 1:]
    is_title_case = (has_capital[:, 1:] | ~is_later_content).all(axis=1)
    is_title_case &= is_later_content.any(axis=1)
    has_capital_head = (is_proper | is_noun)[:, 0] & ~(is_noun & ~has_capital)[:, 1:].any(axis=1)
    has_capital_head &= ~variants.is_sentence_initial | is_proper[:, 0]
    # In a script without letter case, only the tags can tell.
    type_has_case = pc.not_equal(vocabulary.lowercase_forms, pc.utf8_upper(vocabulary.forms))
    is_caseless = ~variants.look_up(to_numpy(type_has_case), False).any(axis=1)
    is_caseless_name = is_caseless & (is_proper | ~evidence.is_content).all(axis=1)
    return np.asarray((has_capital[:, 0] & (is_title_case | has_capital_head)) | is_caseless_name)


def classify_verbal_categories(
    evidence: Evidence, categories: Array, features: Features, idiomaticity: Array
) -> Array:
    """Separate particles from prepositions, and idioms from other verbal expressions."""
    language, lemmas = evidence.corpus.language, evidence.candidates.lemma_vocabulary.lemmas
    second_lemmas, counts = evidence.key_lemmas[:, 1], evidence.counts
    ambiguous_words = to_arrow_strings(language.particle_or_preposition)
    is_ambiguous = find_indices(lemmas, ambiguous_words)[second_lemmas] >= 0
    is_ambiguous &= (evidence.lengths == 2) & np.isin(categories, [VERB_PARTICLE, VERB_PREPOSITION])
    object_share = sum(features[f"right_{tag}"] for tag in ("det", "noun", "pron", "adj"))
    # A few matches are not enough to overrule a particle pattern.
    object_share *= np.where(categories == VERB_PARTICLE, counts / (counts + 2), 1)
    has_object = object_share * (1 - features["gapped_share"]) >= MIN_OBJECT_SHARE
    by_context = np.where(has_object, VERB_PREPOSITION, VERB_PARTICLE)
    categories = np.where(is_ambiguous, by_context, categories)

    # "Take the plunge" allows no other article and no passive, unlike "take the decision".
    indefinite_article = find_indices(to_arrow_strings([language.indefinite_article]), lemmas)[0]
    has_fixed_determiner = evidence.tags[:, 1] == TAG_IDS["DET"]
    has_fixed_determiner &= features["determiner_share"] > MIN_FIXED_DETERMINER_SHARE
    has_fixed_determiner &= second_lemmas != indefinite_article
    can_be_idiom = (categories == OTHER) & (evidence.modal_variants.verbal == 1)
    can_be_idiom |= (categories == LIGHT_VERB) & has_fixed_determiner
    return np.where(can_be_idiom & (idiomaticity >= MIN_IDIOMATICITY), IDIOM, categories)

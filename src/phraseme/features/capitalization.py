"""Capitalization features, which tell names from common phrases."""

import numpy as np
import pyarrow.compute as pc

from phraseme.evidence.evidence import Evidence, Features, take_per_row
from phraseme.evidence.forms import is_capitalized
from phraseme.features.family import ExplainedCandidate, FeatureFamily
from phraseme.runtime.arrays import find_indices, to_arrow_strings


def compute_capitalization_features(evidence: Evidence) -> Features:
    """Compute shares of matches. The first word's capital counts only inside a sentence."""
    variants = evidence.variants
    has_capital = variants.look_up(is_capitalized(evidence.corpus.vocabulary), False)
    initial_share = evidence.compute_share(variants.is_sentence_initial)
    medial_capital_share = evidence.compute_share(has_capital[:, 0] & ~variants.is_sentence_initial)
    last_has_capital = take_per_row(has_capital, evidence.lengths[variants.candidates] - 1)
    # "Mr Smith" is capitalized like "Adam Smith", but is no headword.
    forms = pc.utf8_rtrim(evidence.corpus.vocabulary.lowercase_forms, ".")
    titles = to_arrow_strings(evidence.corpus.language.forms_of_address)
    has_title = variants.look_up(find_indices(forms, titles) >= 0, False)[:, 0]
    return {
        "title_share": evidence.compute_share(has_title),
        "opening_share": initial_share,
        "first_capital": medial_capital_share / np.maximum(1 - initial_share, 1e-9),
        "last_capital": evidence.compute_share(last_has_capital),
    }


def _explain_capitalization(candidate: ExplainedCandidate) -> str:
    return (
        f"{candidate.values['opening_share']:.0%} of its matches start a sentence or are in a "
        f"heading; {candidate.values['first_capital']:.0%} of the others start with a capital."
    )


FAMILY = FeatureFamily("capitals", compute_capitalization_features, _explain_capitalization)

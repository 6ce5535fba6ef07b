"""Deciding whether a match of a known expression is a use of it."""

import numpy as np

from phraseme.annotation.classifier import MatchClassifier
from phraseme.matching.matches import Matches
from phraseme.matching.token_features import TAG, EncodedTokens
from phraseme.ml.logistic import sigmoid
from phraseme.runtime.arrays import Array
from phraseme.tags import TAGS

IS_NOMINAL_TAG = np.array([tag in ("ADJ", "NOUN", "NUM", "PROPN", "X") for tag in (*TAGS, "")])


def verify_matches(
    verifier: MatchClassifier, tokens: EncodedTokens, matches: Matches, grades: Array
) -> Array:
    """Return the verifier's probabilities. A contiguous noun phrase always gets 1."""
    last_indexes = matches.starts + matches.token_counts - 1
    is_nominal = IS_NOMINAL_TAG.take(tokens.attributes[:, TAG])
    is_noun_phrase = is_nominal.take(tokens.type_ids[matches.starts])
    is_noun_phrase &= is_nominal.take(tokens.type_ids[last_indexes])
    probabilities = sigmoid(verifier.predict_logits(tokens, matches, grades))
    probabilities[is_noun_phrase & ~matches.has_gap] = 1
    return probabilities

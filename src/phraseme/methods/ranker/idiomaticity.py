"""Idiomaticity: how far an expression's meaning is from that of its words, from 0 to 1."""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from phraseme.evidence.evidence import Features
from phraseme.lexicon.shipped_dictionary import DictionarySource
from phraseme.ml.logistic import sigmoid
from phraseme.runtime.arrays import Array

# It has a set of weights under each of the two keys.
WEIGHTS_FILE = Path(__file__).with_suffix(".json")
CORPUS_KEY, DICTIONARY_KEY = "corpus", "dictionary"
ENDS = ("first", "last")
# A stored word vector's dot product with itself.
MAX_SIMILARITY = 1600


def iter_idiomaticity_inputs(
    features: Features, logits: Array, sources: Array | None
) -> Iterator[tuple[str, Array]]:
    """Yield the name and the values of each input of the logistic regression.

    Args:
        features: The features of all the candidates of a corpus.
        logits: The corpus model's: a sequence that is not an expression is not an idiom either.
        sources: Each candidate's `DictionarySource` mask, or None without a shipped dictionary.
    """
    yield "intercept", np.ones(len(logits))
    yield "corpus_logit", logits
    yield "joined_spelling", np.sqrt(features["hyphenated_share"] + features["solid_share"])
    yield "similarity", features["general_similarity"] / MAX_SIMILARITY
    yield "part_spread", features["part_spread"]
    yield "substitutability", np.sqrt([features[f"{end}_synonym_share"] for end in ENDS]).sum(0)
    yield "quoted", np.sqrt(features["left_quoted"])
    yield "capitalized", features["first_capital"]
    yield "exclusiveness", np.sqrt(features["first_family_share"])
    # Short, everyday words are the ones that get figurative senses. Languages differ in length.
    letter_counts = features["first_word_letters"] + features["last_word_letters"]
    yield "word_length", letter_counts * len(logits) / max(letter_counts.sum(dtype=float), 1)
    # An idiom's words are foreign to the subject. An unknown word has no keyness.
    first_keyness, last_keyness = (
        features[f"{end}_general_keyness"] * (features[f"{end}_general_zipf"] > 0) for end in ENDS
    )
    yield "keyness", first_keyness + last_keyness
    if sources is not None:
        # Dictionaries leave out what follows from its words.
        for source in DictionarySource:
            yield f"listed in {source.name}", sources & source.value > 0


@cache
def _load_weights() -> dict[str, dict[str, float]]:
    return dict(json.loads(WEIGHTS_FILE.read_bytes()))


def compute_idiomaticity(features: Features, logits: Array, sources: Array | None) -> Array:
    """Return each candidate's probability of being an idiom, if idioms were half of all."""
    weights = _load_weights()[CORPUS_KEY if sources is None else DICTIONARY_KEY]
    inputs = iter_idiomaticity_inputs(features, logits, sources)
    return sigmoid(np.asarray(sum(weights[name] * values for name, values in inputs)))

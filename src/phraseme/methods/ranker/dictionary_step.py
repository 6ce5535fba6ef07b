"""The ranker's last step: the evidence of the shipped dictionary."""

import json
from collections.abc import Iterator
from functools import cache

import numpy as np

from phraseme.candidates.counting import Origin
from phraseme.evidence.evidence import Evidence
from phraseme.features.explanation import Reason
from phraseme.languages import LanguagePack
from phraseme.lexicon.shipped_dictionary import MOSTLY_LITERAL_BIT, DictionarySource
from phraseme.runtime.arrays import Array
from phraseme.tags import CATEGORIES

DICTIONARY_WEIGHTS_FILE = "dictionary_weights.json"
# The least logit of a known idiom with one match, and its gain for each tenfold count.
MIN_IDIOM_LOGIT, IDIOM_LOGIT_SLOPE = 0.5, 0.5
SOURCE_NAMES = {
    DictionarySource.WIKTIONARY: "Wiktionary",
    DictionarySource.IDIOM: "Wiktionary's idioms",
    DictionarySource.TRANSLATION: "Wiktionary's translations",
    DictionarySource.WORDNET: "WordNet",
    DictionarySource.DELA: "DELA",
}


@cache
def load_dictionary_weights(language: LanguagePack) -> dict[str, float]:
    """Return the weight of each input of `iter_dictionary_inputs`."""
    return dict(json.loads(language.get_resource(DICTIONARY_WEIGHTS_FILE).read_bytes()))


def iter_dictionary_inputs(
    logits: Array, sources: Array, categories: Array
) -> Iterator[tuple[str, Array]]:
    """Yield the name and the values of each input of the step's logistic regression."""
    yield "intercept", np.ones(len(logits))
    yield "corpus_logit", logits
    yield "listed", sources > 0
    yield "listed corpus_logit", logits * (sources > 0)
    for source in DictionarySource:
        yield f"listed in {source.name}", sources & source.value > 0
    # Dictionaries omit most names and light verbs, so their silence says less about those.
    for index, category in enumerate(CATEGORIES):
        yield f"unlisted {category}", (categories == index) & (sources == 0)


def apply_dictionary_evidence(
    language: LanguagePack, logits: Array, sources: Array, categories: Array
) -> Array:
    """Return the logits of the candidates, given their corpus `logits` and their `sources`."""
    weights = load_dictionary_weights(language)
    inputs = iter_dictionary_inputs(logits, sources, categories)
    return np.asarray(sum(weights.get(name, 0) * values for name, values in inputs))


def compute_min_logits(evidence: Evidence, sources: Array) -> Array:
    """Return the least logit of each candidate: -inf, unless it is a known idiom.

    Corpus statistics say little about an idiom with a few matches, and it belongs in a lexicon
    even if it always occurs inside a longer candidate.
    """
    is_idiom = evidence.candidates.origins == Origin.DICTIONARY
    is_idiom |= sources & DictionarySource.IDIOM.value > 0
    is_idiom &= sources & MOSTLY_LITERAL_BIT == 0
    logits = MIN_IDIOM_LOGIT + IDIOM_LOGIT_SLOPE * np.log10(evidence.counts)
    return np.where(is_idiom, logits, -np.inf)


def explain_dictionary_evidence(
    language: LanguagePack, sources: int, origin: int, weight: float
) -> Reason:
    """Name the dictionaries that list a candidate, whose evidence added `weight` to its logit."""
    names = ", ".join(name for source, name in SOURCE_NAMES.items() if sources & source)
    if names and language.is_user_pack:  # Its own list is stored under one of these sources.
        names = "the language pack's dictionary"
    text = f"it is listed in {names}." if names else "the shipped dictionary does not list it."
    if origin == Origin.DICTIONARY:
        text += " It was found by looking it up in the corpus, and its matches were verified."
    return Reason("dictionary", weight, text)

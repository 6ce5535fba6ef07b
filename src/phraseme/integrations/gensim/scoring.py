"""The scoring functions of `Phrases`. Their names and parameters are gensim's."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NoReturn

from phraseme.errors import PhrasemeError

ScoringFunction = Callable[..., float]


class PhrasesError(PhrasemeError, ValueError):
    """An invalid argument of `Phrases`. Code written for gensim catches ValueError."""


def original_scorer(
    worda_count: int,
    wordb_count: int,
    bigram_count: int,
    len_vocab: int,
    min_count: float,
    corpus_word_count: int,
) -> float:
    """Return the score of Mikolov et al. (2013), times the vocabulary size."""
    product = worda_count * wordb_count
    return (bigram_count - min_count) / product * len_vocab if product else -math.inf


def npmi_scorer(
    worda_count: int,
    wordb_count: int,
    bigram_count: int,
    len_vocab: int,
    min_count: float,
    corpus_word_count: int,
) -> float:
    """Return normalized pointwise mutual information (Bouma, 2009), or -inf below `min_count`."""
    if not (min_count <= bigram_count < corpus_word_count and worda_count and wordb_count):
        return -math.inf
    joint_probability = bigram_count / corpus_word_count
    expected_probability = (worda_count / corpus_word_count) * (wordb_count / corpus_word_count)
    return math.log(joint_probability / expected_probability) / -math.log(joint_probability)


SCORING_FUNCTIONS: dict[str, ScoringFunction] = {"default": original_scorer, "npmi": npmi_scorer}
SCORING_PARAMETERS = list(inspect.signature(original_scorer).parameters)


@dataclass(frozen=True)
class UnsavedScorer:
    """The placeholder for a custom scoring function in a loaded model: files hold no code."""

    def __call__(self, **counts: float) -> NoReturn:
        raise PhrasesError(
            "This model was saved without its scoring function, and now needs new scores. "
            "Set the function again: phrases.scoring = your_function"
        )


def resolve_scoring_function(scoring: str | ScoringFunction) -> ScoringFunction:
    """Return the function that `scoring` names, or `scoring` itself if its signature is valid."""
    if not callable(scoring):
        if scoring not in SCORING_FUNCTIONS:
            raise PhrasesError(f"`scoring` cannot be {scoring!r}. Use default, npmi or a function.")
        return SCORING_FUNCTIONS[scoring]
    try:
        inspect.signature(scoring).bind(**dict.fromkeys(SCORING_PARAMETERS))
    except TypeError as error:
        raise PhrasesError(f"`scoring` must take {', '.join(SCORING_PARAMETERS)}.") from error
    return scoring


def compute_min_pair_count(scoring: ScoringFunction, min_count: float, threshold: float) -> int:
    """Return the lowest count at which a pair's score can exceed `threshold`."""
    if scoring is original_scorer and threshold >= 0:
        return math.floor(min_count) + 1
    return math.ceil(min_count) if scoring is npmi_scorer else 1

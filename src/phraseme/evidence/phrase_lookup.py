"""Looking up the candidate that a given range of tokens spells, without running the patterns."""

import numpy as np

from phraseme.candidates.counting import Candidates
from phraseme.candidates.keys import compute_keys
from phraseme.corpus.corpus import ShardView
from phraseme.matching.automaton import NOMINAL
from phraseme.runtime.arrays import Array


def find_candidates_at(
    candidates: Candidates, view: ShardView, starts: Array, length: int
) -> Array:
    """Return the nominal candidate of the `length` tokens from each of `starts`, or -1."""
    lemma_vocabulary = candidates.lemma_vocabulary
    word_types = view.words.take(starts[:, None] + np.arange(length), mode="clip")
    lemmas = lemma_vocabulary.ids_by_type[NOMINAL][word_types]
    ids = candidates.keys.find(compute_keys(lemmas, lemma_vocabulary.codes))
    return np.where((starts >= 0) & (starts + length <= len(view.words)), ids, -1)

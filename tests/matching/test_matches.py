"""The shared match table, and looking up one expression."""

import pickle

import numpy as np
import pytest

from phraseme.matching.lookup import find_expression
from phraseme.matching.matches import NO_WORD, Matches
from support.corpora import build_tagged_corpus


def test_optional_columns_survive_selection_concatenation_and_pickling():
    matches = Matches(np.array([0, 5]), np.array([0b11, 0b1001]), ids=np.array([7, 8]))
    combined = Matches.concatenate([pickle.loads(pickle.dumps(matches)), matches.take(slice(1))])
    assert combined.ids.tolist() == [7, 8, 7]
    assert combined.take(combined.has_gap).starts.tolist() == [5]
    with pytest.raises(IndexError):
        combined.keys[0]


def test_masks_expand_to_token_positions():
    matches = Matches(np.array([0, 5]), np.array([0b111, 0b1001]))
    assert matches.to_padded_positions().tolist() == [[0, 1, 2], [5, 8, NO_WORD]]
    positions, offsets = matches.to_flat_positions()
    assert (positions.tolist(), offsets.tolist()) == ([0, 1, 2, 5, 8], [0, 3, 5])


@pytest.mark.parametrize(
    ("alternatives", "expected_starts"),
    [
        ([["red"], ["tape"]], [0, 4]),
        ([["red", "c++"], ["tapes"]], [0, 6]),
        ([["."], ["tape"]], []),
        ([], []),
    ],
)
def test_find_expression_matches_forms_and_lemmas_within_a_sentence(alternatives, expected_starts):
    red, tapes = ("Red", "red", "ADJ"), ("tapes", "tape", "NOUN")
    tape, language = ("tape", "tape", "NOUN"), ("C++", "C++", "PROPN")
    sentences = [[red, tapes, red], [tape, red, tape], [language, tapes]]
    corpus = build_tagged_corpus(sentences, shard_size=50)
    assert find_expression(corpus, alternatives).starts.tolist() == expected_starts

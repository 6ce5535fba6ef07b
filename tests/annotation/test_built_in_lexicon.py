"""Which entries of the built-in lexicon a model looks for."""

import pickle
from dataclasses import replace

import pytest

from phraseme.annotation.candidates import BUILT_IN
from phraseme.annotation.model import AnnotatorModel, load_built_in_annotator_model
from phraseme.languages import resolve_language


def _list_expressions(model):
    trie = model.sources[BUILT_IN]
    return {trie.get_entry_name(row)[0] for row in range(len(trie.scores) - 1)}


def _list_trusted_scores(model):
    return [score for score in model.sources[BUILT_IN].scores.tolist() if score]


def test_a_model_without_weak_entries_keeps_every_trusted_entry():
    full = load_built_in_annotator_model(resolve_language("he"))
    pruned = replace(full, uses_weak_entries=False)
    assert _list_expressions(pruned) < _list_expressions(full)
    assert _list_trusted_scores(pruned) == _list_trusted_scores(full) != []


@pytest.mark.parametrize(("code", "expected"), [("en", False), ("he", True)])
def test_use_of_weak_entries_survives_saving_and_pickling(tmp_path, code, expected):
    model = load_built_in_annotator_model(resolve_language(code))
    model.save(tmp_path / "model.npz")
    assert AnnotatorModel.load(tmp_path / "model.npz").uses_weak_entries is expected
    assert pickle.loads(pickle.dumps(model)).uses_weak_entries is expected

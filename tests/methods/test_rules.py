"""Zilio's method, and the induction of rules."""

import numpy as np
import pytest

import phraseme
from phraseme.methods.zilio.induction import fit_rules
from phraseme.runtime.workers import Workers


def test_ripper_recovers_two_rules_from_noisy_labels():
    random = np.random.default_rng(0)
    a, b, c = random.random((3, 6000))
    true_labels = (a > 0.7) & (b < 0.4) | (c > 0.9)
    noisy_labels = true_labels ^ (random.random(len(a)) < 0.03)
    measures = {"a": a, "b": b, "c": c}
    rules = fit_rules(measures, noisy_labels, folds=0, smote=False, workers=Workers(1))
    assert sorted(sorted(condition[:2] for condition in rule) for rule in rules.rules) == [
        [("a", ">="), ("b", "<=")],
        [("c", ">=")],
    ]
    predictions = rules.find_first_matching_rule(measures, len(a)) > 0
    assert np.mean(predictions == true_labels) > 0.995


def test_held_out_rows_are_not_resampled_and_incomplete_rows_are_dropped():
    random = np.random.default_rng(0)
    (a, b), labels = random.random((2, 3000)), random.random(3000) < 0.05
    a[:100] = np.nan
    rules = fit_rules({"a": a, "b": b}, labels, folds=5, smote=True, workers=Workers(1))
    assert rules.about["rows"] == 2900
    assert rules.about["cross_validation"]["precision"] < 0.1


def test_zilio_applies_stop_list_rule_and_dictionary(demo, tmp_path):
    (tmp_path / "words.txt").write_text("clean up\nMr. Speaker\nhealth care\n")
    options = {"method": "zilio", "dictionary": tmp_path / "words.txt", "measures": "t,dice"}
    entries = list(phraseme.discover(demo, all=True, **options))
    steps = {entry["expression"]: entry["decided_by"] for entry in entries}
    expected_steps = {"health care": "rule", "clean up": "dictionary", "Mr. Speaker": "stop-list"}
    assert {expression: steps[expression] for expression in expected_steps} == expected_steps
    for entry in entries:
        assert entry["count"] >= 10
        if entry["decided_by"] != "stop-list":
            assert (entry["decided_by"] == "rule") == (entry["t"] > 5.57 and entry["dice"] > 0.02)
    accepted = [entry["expression"] for entry in entries if entry["accepted"]]
    assert phraseme.discover(demo, **options).expressions == accepted


def test_trained_rules_are_saved_and_applied(demo, tmp_path):
    gold_path, rules_path = tmp_path / "gold.txt", tmp_path / "rules.json"
    bigrams = phraseme.discover(demo, patterns="zilio-bigrams", min_count=10, rank_by="dice")
    gold_path.write_text(
        "\n".join(entry["expression"] for entry in bigrams if entry["score"] > 0.1)
    )
    rules = phraseme.train_rules(demo, rules_path, gold=gold_path, folds=3)
    assert "1. dice >= 0.1" in str(rules)
    lexicon = phraseme.discover(demo, model=rules_path)
    assert phraseme.evaluate(lexicon, gold_path).overall["f"] > 0.95


def test_too_few_positive_labels_raises(demo, tmp_path):
    (tmp_path / "gold.txt").write_text("health care")
    with pytest.raises(phraseme.PhrasemeError, match="`gold` has 1 of the"):
        phraseme.train_rules(demo, gold=tmp_path / "gold.txt")

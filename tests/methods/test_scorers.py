"""The contract that every registered scorer fulfils."""

from pathlib import Path

import numpy as np
import pytest

import phraseme
from phraseme.features.association import MEASURES
from phraseme.methods.measure import MEASURE_GLOSSES
from phraseme.methods.options import MEASURE_NAMES
from phraseme.methods.registry import SCORERS, create_scorer, get_scorer_class
from phraseme.pipeline.config import DiscoveryConfig
from phraseme.pipeline.discovery import run_discovery

STORED = Path(__file__).parent.parent / "stored"
# The options of the scorers that have no built-in model.
REQUIRED_OPTIONS = {"rules": {"model": STORED / "rules.json"}}


@pytest.fixture(scope="module")
def corpus(speech):
    return phraseme.index(speech, language="en")


@pytest.fixture(scope="module", params=SCORERS)
def options(request):
    return {"method": request.param, "min_count": 3, **REQUIRED_OPTIONS.get(request.param, {})}


@pytest.fixture(scope="module")
def scored_lexicon(corpus, options):
    return phraseme.discover(corpus, all=True, **options)


@pytest.mark.parametrize("model", [None, STORED / "ranker.json"])
def test_costly_passes_run_only_for_a_saved_ranker(corpus, model):
    evidence = run_discovery(corpus, DiscoveryConfig(model=model)).evidence
    assert ("subsequences" in vars(evidence)) == bool(model)
    assert bool(evidence.occurrences.context_vectors) == bool(model)


def test_every_candidate_has_a_finite_score(corpus, options):
    result = run_discovery(corpus, DiscoveryConfig(**options))
    scores, shape = result.scores, (len(result.evidence),)
    assert type(result.plan.scorer) is get_scorer_class(options["method"])
    assert scores.values.shape == shape != (0,)
    assert np.isfinite(scores.values).all()
    assert scores.accepted is None or (scores.accepted.shape, scores.accepted.dtype) == (
        shape,
        bool,
    )
    assert not scores.is_probability or 0 <= scores.values.min() <= scores.values.max() <= 1


def test_accepted_entries_come_first_in_order_of_score(corpus, options, scored_lexicon):
    keys = [(entry.get("accepted", True), entry["score"]) for entry in scored_lexicon]
    assert keys == sorted(keys, reverse=True)
    accepted = [entry["expression"] for entry in scored_lexicon if entry.get("accepted", True)]
    assert phraseme.discover(corpus, **options).expressions == accepted


def test_stored_settings_reproduce_the_lexicon(corpus, scored_lexicon, tmp_path):
    scored_lexicon.write(tmp_path / "lexicon.tsv")
    config = DiscoveryConfig.from_metadata(phraseme.load(tmp_path / "lexicon.tsv").about)
    assert phraseme.discover(corpus, **config.to_arguments()).table == scored_lexicon.table


def test_explanation_agrees_with_the_lexicon(corpus, scored_lexicon):
    explanation = phraseme.explain(scored_lexicon[1]["expression"], corpus, lexicon=scored_lexicon)
    assert explanation.entry == scored_lexicon[1]
    assert explanation.summary.startswith("Listed at rank 2.")
    assert explanation.reasons
    assert all(np.isfinite(reason.weight) and reason.text for reason in explanation.reasons)


def test_corpus_without_candidates_gives_an_empty_lexicon(options):
    assert len(phraseme.discover("Yes. No. Perhaps.", "en", evidence=True, **options)) == 0


@pytest.mark.parametrize(
    ("arguments", "expected_method"),
    [
        ({}, "ranker"),
        ({"terms": True}, "terms"),
        ({"reference": "Some text."}, "terms"),
        ({"rank_by": "pmi"}, "measure"),
        ({"window": 3}, "measure"),
        ({"model": STORED / "ranker.json"}, "ranker"),
        ({"model": STORED / "rules.json", "rank_by": "t"}, "rules"),
        ({"model": STORED / "rules.json", "method": "zilio"}, "zilio"),
        ({"model": STORED / "svm.json"}, "tsvetkov-wintner"),
    ],
)
def test_options_imply_the_scorer(arguments, expected_method):
    assert type(create_scorer(DiscoveryConfig(**arguments))) is get_scorer_class(expected_method)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"model": STORED / "network.json", "method": "zilio"}, "'zilio' cannot use"),
        ({"model": STORED / "ranker.json", "rank_by": "t"}, "'measure' cannot use"),
        ({"model": STORED / "tagger.npz"}, "which no scorer uses"),
        ({"terms": True, "method": "zilio"}, "do not apply to the method 'zilio'"),
        ({"terms": True, "rank_by": "pmi"}, "Omit `rank_by`"),
    ],
)
def test_conflicting_options_raise(arguments, message):
    with pytest.raises(phraseme.PhrasemeError, match=message):
        create_scorer(DiscoveryConfig(**arguments))


def test_every_measure_has_help_and_a_gloss():
    assert set(MEASURE_NAMES.replace(" or", ",").split(", ")) == set(MEASURES)
    assert set(MEASURE_GLOSSES) == set(MEASURES)

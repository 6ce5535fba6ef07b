"""The contract of every feature family."""

import numpy as np
import pytest

import phraseme
from phraseme.evidence.evidence import gather_evidence
from phraseme.features.context import LEFT_FAMILY, RIGHT_FAMILY
from phraseme.features.explanation import explain_features
from phraseme.features.registry import (
    BUILTIN_FAMILIES,
    FAMILIES,
    compute_features,
    flatten_features,
)
from phraseme.languages import UNDETERMINED, load_language_packs, resolve_language
from phraseme.lexicon.entries import make_headwords
from phraseme.matching.query import QueryBuilder
from phraseme.methods.ranker.builtin import load_builtin_ranker
from phraseme.pipeline.scoring import find_candidates
from phraseme.tags import TAG_IDS
from support.corpora import build_tagged_corpus

LANGUAGE_CODES = [*load_language_packs(), UNDETERMINED]
parametrize_families = pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.name)


@pytest.fixture(scope="module")
def evidence(speech):
    corpus = phraseme.index(speech, language="en")
    return gather_evidence(
        find_candidates(corpus, QueryBuilder().build_query(corpus), 2), True, True
    )


@pytest.fixture(scope="module")
def features_by_family(evidence):
    return compute_features(evidence)


@parametrize_families
def test_family_uses_exactly_its_declared_passes(family, evidence):
    optional = [name in family.required_passes for name in ("neighbours", "context_vectors")]
    uncached = gather_evidence(evidence.candidates, *optional)
    features = family.compute(uncached)
    lazy_passes = {"subsequences", "nesting"}
    assert lazy_passes & set(vars(uncached)) == lazy_passes & set(family.required_passes)
    for name, values in features.items():
        assert values.shape == (len(evidence),) and np.isfinite(values).all(), name


@parametrize_families
def test_family_explains_its_contribution(family, evidence, features_by_family):
    expressions = make_headwords(evidence).expressions
    contributions = {next(iter(features_by_family[family.name])): -0.5}
    for candidate in range(0, len(evidence), 50):
        [reason] = explain_features(
            evidence, features_by_family, expressions, candidate, contributions
        )
        assert (reason.family, reason.weight) == (family.name, -0.5)
        assert reason.text.endswith(".")


def test_feature_names_are_unique(features_by_family):
    assert len(flatten_features(features_by_family)) == sum(map(len, features_by_family.values()))


def test_features_require_neighbours(evidence):
    with pytest.raises(ValueError, match="neighbours=False"):
        compute_features(gather_evidence(evidence.candidates, neighbours=False))


@pytest.mark.parametrize("code", LANGUAGE_CODES)
def test_builtin_rankers_read_only_existing_features(code, features_by_family):
    names = load_builtin_ranker(resolve_language(code)).feature_names
    computed = {name for family in BUILTIN_FAMILIES for name in features_by_family[family.name]}
    assert set(names) <= computed


def test_multilingual_ranker_splits_on_no_language_specific_feature():
    forest = load_builtin_ranker(resolve_language(UNDETERMINED))
    names = {forest.feature_names[index] for index in forest.split_features}
    assert not [name for name in names if "word_id" in name or "general_class" in name]


def test_context_features_describe_the_neighbours():
    neighbours = [("a", "DET")] * 4 + [("of", "ADP")] * 2 + [("Ann", "PROPN"), ('"', "PUNCT")]
    words = [("red", "red", "ADJ"), ("tape", "tape", "NOUN")]
    corpus = build_tagged_corpus([[(form, form, tag), *words] for form, tag in neighbours])
    query = QueryBuilder(patterns="ADJ NOUN").build_query(corpus)
    evidence = gather_evidence(find_candidates(corpus, query, 1, deduplicate=False))
    features = LEFT_FAMILY.compute(evidence) | RIGHT_FAMILY.compute(evidence)
    expected = {
        **{"left_entropy": 1.75, "left_variety": 0.5, "left_top_share": 0.5, "left_adp": 0.25},
        **{"left_top_tag": TAG_IDS["DET"], "left_indefinite": 0.5, "left_quoted": 0.125},
        **{"left_noun": 0.125, "left_propn": 0.125, "left_punct": 0.125},
        **{"right_entropy": 0, "right_top_share": 0, "right_punct": 1},
    }
    assert {name: features[name].item() for name in expected} == expected


@pytest.mark.parametrize("code", LANGUAGE_CODES)
def test_builtin_rankers_cannot_identify_content_words(code):
    language = resolve_language(code)
    names = [name for name in load_builtin_ranker(language).feature_names if name.endswith("_id")]
    assert {name.rpartition("_word")[2] for name in names} == {"_id", "category_id"}
    assert len(language.function_words) < 128

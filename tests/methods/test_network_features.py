"""The features of Tsvetkov and Wintner, on texts small enough to check by hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import phraseme
from phraseme.methods.tsvetkov_wintner.histograms import Histograms
from phraseme.methods.tsvetkov_wintner.nodes import END_WORD_STATES, find_best_threshold
from phraseme.methods.tsvetkov_wintner.observations import UNOBSERVED
from phraseme.pipeline.config import DiscoveryConfig
from phraseme.pipeline.training import build_feature_set

ADVERBS = ("today", "here", "again", "now", "there", "too")


def compute_observations(texts, language="en", **options):
    """Return the observations of all bigrams, and the row of each expression."""
    corpus = phraseme.index(texts, language=language)
    feature_set, _ = build_feature_set(corpus, DiscoveryConfig(**options))
    expressions = feature_set.inputs.headwords.expressions.to_pylist()
    return feature_set.observations, {text: row for row, text in enumerate(expressions)}


def get_states(observations_and_rows, node, *expressions):
    observations, rows = observations_and_rows
    return [observations.values[node][rows[expression]] for expression in expressions]


def generate_sentences(*phrases):
    return [f"We saw {phrase} {adverb}." for phrase in phrases for adverb in ADVERBS]


@pytest.fixture(scope="module")
def english_observations():
    phrases = ("hocus pocus", "the White House", "a night club", "night clubs", "a golf club")
    other_sentences = ["A night-club opens at night.", "He has a white house."]
    return compute_observations(generate_sentences(*phrases) + other_sentences)


@pytest.mark.parametrize(
    ("node", "expected"),
    [
        ("caps", {"White House": "both", "the White": "last", "golf club": "neither"}),
        ("fossil", {"hocus pocus": "both", "golf club": "first", "night club": "neither"}),
        ("frozen", {"night club": "first", "golf club": "both"}),
    ],
)
def test_end_word_nodes(english_observations, node, expected):
    states = get_states(english_observations, node, *expected)
    assert [END_WORD_STATES[state] for state in states] == list(expected.values())


def test_hyphen_node(english_observations):
    assert get_states(english_observations, "hyphen", "night club", "golf club") == [1, 0]


def test_form_and_context_histograms(english_observations):
    observations, rows = english_observations
    histograms = observations.take(np.array([rows["night club"]])).histograms
    assert histograms["hist"].shares.tolist() == [0.5, 0.5]
    assert histograms["context"].shares == pytest.approx([1 / 6] * 6)


def test_frozen_node_ignores_articles_and_rare_exceptions():
    phrases = ("בית חולים", "בית החולים", "בתי חולים", "בתי החולים")
    texts = [f"ראינו {phrase} {adverb}." for phrase in phrases for adverb in ("היום", "אתמול")]
    texts = [*10 * texts, "ראינו את בית החולה."]
    observations = compute_observations(texts, "he", keep_repeats=True)
    (state,) = get_states(observations, "frozen", "בית חולים")
    assert END_WORD_STATES[state] == "last"


def test_maqaf_counts_as_a_hyphen():
    phrases, adverbs = ("בית ספר", "חדר אוכל"), ("היום", "אתמול", "כאן", "שם", "עכשיו")
    texts = [f"ראינו {phrase} {adverb}." for phrase in phrases for adverb in adverbs]
    observations = compute_observations([*texts, "זה בית־ספר."], "he")
    assert get_states(observations, "hyphen", *phrases) == [1, 0]


@pytest.mark.parametrize(("adjective", "expected"), [("blancs", 0), ("rouges", 1)])
@pytest.mark.parametrize("column_order", [1, -1])
def test_literal_translation_must_be_attested(tmp_path, adjective, expected, column_order):
    path, pairs = tmp_path / "words.tsv", [("red", "rouge"), ("wine", "vin"), ("tape", "ruban")]
    path.write_text("".join("\t".join(pair[::column_order]) + "\n" for pair in pairs))
    french = phraseme.index(f"Ils aiment les vins {adjective} et le ruban.", language="fr")
    texts = generate_sentences("red wine", "red tape")
    observations = compute_observations(texts, bilingual=path, other_corpus=french)
    assert get_states(observations, "trans", "red wine", "red tape") == [expected, 0]


def test_name_is_literal_only_beside_a_translated_word(tmp_path):
    path = tmp_path / "words.tsv"
    path.write_text("president\tprésident\ngordon\tgordon\nsmith\tsmith\n", "utf-8")
    texts = generate_sentences("President Truman", "Gordon Smith")
    french = phraseme.index("Le président Truman voit Gordon Smith.", language="fr")
    observations = compute_observations(texts, bilingual=path, other_corpus=french)
    assert get_states(observations, "trans", "President Truman", "Gordon Smith") == [1, 0]


def test_synonyms_are_back_translations(tmp_path):
    path = tmp_path / "words.tsv"
    path.write_text("strong\tfort\npowerful\tfort\ntea\tthé\ncar\tvoiture\n", "utf-8")
    texts = generate_sentences("strong tea", "strong cars", "powerful cars", "blue sky")
    french = phraseme.index("Le thé est fort.", language="fr")
    observations = compute_observations(texts, bilingual=path, other_corpus=french)
    states = get_states(observations, "synonyms", "strong tea", "strong cars", "blue sky")
    assert states == [1, 0, UNOBSERVED]


@given(st.lists(st.lists(st.integers(1, 3000), min_size=1, max_size=6), min_size=1, max_size=5))
def test_histogram_distances_equal_dense_calculation(counts):
    candidates = np.repeat(np.arange(len(counts)), list(map(len, counts)))
    items, totals = np.arange(len(candidates)), np.array(list(map(sum, counts)))
    histograms = Histograms.from_counts(candidates, items, np.concatenate(counts), totals, 0.001)
    padded_counts = [sorted(row + [0] * (6 - len(row)), reverse=True) for row in counts]
    dense = np.array(padded_counts) / totals[:, None]
    dense[dense < 0.001] = 0
    expected = abs(dense - dense.mean(axis=0)).sum(axis=1)
    assert histograms.compute_distances(histograms.compute_mean()) == pytest.approx(expected)


def test_best_threshold_separates_the_classes():
    assert find_best_threshold(np.array([9.0, 1, 2, 6, 2, 8]), np.array([1, 0, 0, 1, 0, 1])) == 4

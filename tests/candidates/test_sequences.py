"""Candidates without patterns, against a naive count."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import phraseme
from phraseme.candidates.counting import count_source_matches
from phraseme.candidates.keys import compute_keys
from phraseme.candidates.lemma_vocabulary import build_lemma_vocabulary
from phraseme.candidates.sequence_matcher import PROBE_CAPACITY, SequenceMatcher
from support.corpora import build_tagged_corpus

WORDS = [("red", "red", "ADJ"), ("tape", "tape", "NOUN"), ("tapes", "tape", "NOUN")]
SUBJECTS = ["Farmers", "Bakers", "Teachers", "Nurses", "Drivers"]
TEXTS = [
    *(f"{subject} must call a spade a spade." for subject in SUBJECTS[:4]),
    "We called a spade a spade when they asked.",
    *(f"{subject} say that reform is hard, easier said than done." for subject in SUBJECTS),
    "They bury their heads in the sand.",
    "We bury our heads in the sand.",
    "She buried her head in the sand.",
    *(f"{subject} think that we should ask the {subject.lower()}." for subject in SUBJECTS),
]


def count_sequence(sentences, sequence, shard_size=0):
    corpus = build_tagged_corpus(sentences, shard_size=shard_size)
    vocabulary = build_lemma_vocabulary(corpus)
    lemmas = np.array([[vocabulary.lemmas.to_pylist().index(lemma) for lemma in sequence]])
    matcher = SequenceMatcher(lemmas, np.zeros(1, np.int8), vocabulary)
    assert matcher.keys.keys.tolist() == compute_keys(lemmas, vocabulary.codes).tolist()
    return count_source_matches(corpus, matcher)[0]


@given(
    st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=14), max_size=8),
    st.lists(st.sampled_from(["red", "tape"]), min_size=3, max_size=10),
    st.sampled_from([0, 60]),
)
def test_sequence_counts_equal_naive_counts(sentences, sequence, shard_size):
    sentences = [WORDS, *sentences]
    expected = sum(
        [lemma for _, lemma, _ in sentence[start : start + len(sequence)]] == sequence
        for sentence in sentences
        for start in range(len(sentence))
    )
    assert count_sequence(sentences, sequence, shard_size) == expected


def test_sequence_across_a_batch_boundary_counts_once():
    # Every token starts a probe, so the kernel fills its output and resumes.
    sentence_count = PROBE_CAPACITY // 7 + 5
    assert count_sequence([[WORDS[1]] * 7] * sentence_count, ["tape"] * 3) == 5 * sentence_count


def discover_entries(**options):
    lexicon = phraseme.discover(TEXTS, "en", all=True, corpus_only=True, **options)
    return {entry["expression"]: entry for entry in lexicon}


def test_idioms_without_a_pattern_are_candidates():
    entries = discover_entries()
    assert entries["call a spade a spade"]["variants"] == [
        {"form": "call a spade a spade", "count": 4},
        {"form": "called a spade a spade", "count": 1},
    ]
    assert entries["easier said than done"]["count"] == 5
    assert entries["bury one's head in the sand"]["count"] == 3


def test_sequence_that_ends_no_clause_is_no_candidate():
    assert "think that we should" not in discover_entries()


@pytest.mark.parametrize(
    "options", [{"length": "2-4"}, {"patterns": "compound"}, {"rank_by": "pmi"}, {"min_count": 6}]
)
def test_query_options_exclude_sequences(options):
    assert "call a spade a spade" not in discover_entries(**options)


def test_sequences_do_not_depend_on_shards_or_threads():
    assert discover_entries(shard_size=200, jobs=2) == discover_entries(jobs=1)

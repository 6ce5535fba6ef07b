"""Counts and measures against a naive reference."""

import math
from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from phraseme.candidates.counting import count_candidates
from phraseme.evidence.evidence import gather_evidence
from phraseme.features.association import compute_association_features, compute_split_measures
from phraseme.matching.query import QueryBuilder
from support.corpora import build_tagged_corpus

WORDS = [
    *[("red", "red", "ADJ"), ("big", "big", "ADJ"), ("tape", "tape", "NOUN")],
    *[("tapes", "tape", "NOUN"), ("car", "car", "NOUN"), ("of", "of", "ADP"), (",", ",", "PUNCT")],
]
corpora = st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=9), min_size=1, max_size=8)


def gather_pattern_evidence(sentences, pattern, shard_size):
    corpus = build_tagged_corpus(sentences, shard_size=shard_size)
    evidence = gather_evidence(
        count_candidates(corpus, QueryBuilder(patterns=pattern).build_query(corpus), 1)
    )
    lemmas = evidence.candidates.lemma_vocabulary.lemmas.to_pylist()
    return evidence, [
        tuple(lemmas[index] for index in row if index >= 0) for row in evidence.key_lemmas
    ]


def list_ngrams(sentences, size):
    return [
        words[start : start + size] for words in sentences for start in range(len(words) - size + 1)
    ]


def get_lemmas(words):
    return tuple(lemma for _, lemma, _ in words)


@given(corpora, st.integers(1, 3000))
def test_discontinuous_match_counts(sentences, shard_size):
    expected = Counter(
        get_lemmas([sentence[left], sentence[right]])
        for sentence in sentences
        for left, right in combinations(range(len(sentence)), 2)
        if right - left <= 4 and (sentence[left][2], sentence[right][2]) == ("ADJ", "NOUN")
    )
    evidence, keys = gather_pattern_evidence(sentences, "ADJ []{0,3} NOUN", shard_size)
    assert dict(zip(keys, evidence.counts, strict=True)) == expected


@given(corpora, st.integers(1, 3000))
def test_association_measures(sentences, shard_size):
    ngram_counts = Counter(
        get_lemmas(ngram) for size in range(1, 7) for ngram in list_ngrams(sentences, size)
    )
    total = sum(map(len, sentences))
    evidence, keys = gather_pattern_evidence(sentences, "(ADJ | NOUN | ADP){2,6}", shard_size)
    assert set(keys) == {key for key in ngram_counts if len(key) > 1 and "," not in key}
    measures = compute_association_features(evidence) | compute_split_measures(evidence)
    for row, key in enumerate(keys):
        observed, counts = ngram_counts[key], [ngram_counts[(word,)] for word in key]
        expected_count = (total - len(key) + 1) * math.prod(count / total for count in counts)
        split_products = [
            ngram_counts[key[:split]] * ngram_counts[key[split:]] for split in range(1, len(key))
        ]
        expected = {
            "count": observed,
            "pmi": math.log2(observed / expected_count),
            "t": (observed - expected_count) / math.sqrt(observed),
            "dice": len(key) * observed / sum(counts),
            "split_pmi": math.log2(observed * total / max(split_products)),
        }
        assert {name: measures[name][row] for name in expected} == pytest.approx(expected)
    assert all(map(math.isfinite, (value for values in measures.values() for value in values)))

"""Association measures, against NLTK and against values computed by hand."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.collocations import BigramAssocMeasures, BigramCollocationFinder

import phraseme
from phraseme.features.association import MEASURES
from support.corpora import build_tagged_corpus


def score_ngrams(words, **options):
    """Return the entry of each n-gram of one sentence, with all measures, by its lemmas."""
    corpus = build_tagged_corpus([[(word, word, "NOUN") for word in words]], "xx")
    options = {"patterns": "ngrams", "min_count": 1, "rank_by": "count", **options}
    lexicon = phraseme.discover(corpus, measures=MEASURES, **options)
    return {tuple(entry["lemmas"].split()): entry for entry in lexicon}


@given(st.lists(st.sampled_from("abcde"), min_size=5, max_size=60), st.integers(2, 4))
def test_bigram_measures_equal_nltk(words, window):
    words = [*words, *"fghijklmnopqrstuvwxyz" * 3]
    entries, nltk = score_ngrams(words, window=window), BigramAssocMeasures
    finder = BigramCollocationFinder.from_words(words, window)
    assert {bigram: entry["count"] for bigram, entry in entries.items()} == finder.ngram_fd
    for bigram, entry in entries.items():
        # phraseme counts N - 1 bigram positions, as mwetoolkit does, and NLTK counts N.
        entry["pmi"] -= math.log2(len(words) / (len(words) - 1))
        entry["ll"] = abs(entry["ll"])
        oracles = {"mle": nltk.raw_freq, "pmi": nltk.pmi, "dice": nltk.dice}
        if len(words) >= sum(map(words.count, bigram)):
            oracles |= {"ll": nltk.likelihood_ratio, "chi2": nltk.chi_sq}
        for name, oracle in oracles.items():
            expected = finder.score_ngram(oracle, *bigram)
            assert entry[name] == pytest.approx(expected, abs=1e-9), name


@given(st.lists(st.sampled_from("ab"), min_size=1, max_size=70))
def test_measures_are_finite(words):
    for entry in score_ngrams(words, length="1-63").values():
        assert all(math.isfinite(entry[name]) for name in MEASURES)


def test_measures_equal_manual_calculation():
    entries = score_ngrams(["a", "b", "c", "a", "b", "d", "a", "e"], length="2-3")
    bigram, trigram = entries["a", "b"], entries["a", "b", "c"]
    assert bigram["logdice"] == pytest.approx(14 + math.log2(4 / 5))
    assert bigram["deltap"] == pytest.approx(2 / 3 - 0 / 5)
    assert bigram["deltap_back"] == pytest.approx(2 / 2 - 1 / 6)
    # The bigram is nested in three trigrams, each of which occurs once.
    assert bigram["cvalue"] == 2 - 3 / 3
    assert trigram["cvalue"] == pytest.approx(math.log2(3))
    assert bigram["dispersion"] == 2 / 64
    assert trigram["ll_mwetoolkit"] == 0 < trigram["ll"]


def test_log_likelihood_is_negative_below_chance():
    assert score_ngrams(["a"] * 20 + ["b"] * 20)["a", "b"]["ll"] < 0


def test_window_counts_every_pair():
    lexicon = phraseme.discover("no no no way", "en", window=3, min_count=1, evidence=True)
    assert {entry["lemmas"]: entry["count"] for entry in lexicon} == {"no no": 3, "no way": 2}
    assert all(math.isfinite(entry[name]) for entry in lexicon for name in MEASURES)

"""`annotate(exact=True)` and `annotate(recorded=True)`."""

from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import phraseme
from phraseme import PhrasemeError, annotate
from support.annotations import parse_cupt_matches
from support.corpora import format_conllu


def write_corpus(path, *sentences):
    """Write one noun per letter, with the capital letter as its form."""
    path.write_text(
        format_conllu([[(word.upper(), word, "NOUN") for word in s] for s in sentences])
    )
    return path


@given(
    st.text("abc", min_size=1, max_size=9),
    st.sets(st.text("abc", min_size=2, max_size=4), min_size=1),
    st.integers(0, 3),
)
def test_exact_matches_equal_brute_force(tmp_path_factory, sentence, entries, gap):
    path = write_corpus(tmp_path_factory.mktemp("exact") / "in.conllu", sentence)
    output = annotate(path, "xx", lexicon=map(" ".join, entries), exact=True, gap=gap, to="cupt")
    expected = sorted(
        indexes
        for length in (2, 3, 4)
        for indexes in combinations(range(len(sentence)), length)
        if "".join(sentence[index] for index in indexes) in entries
        and indexes[-1] - indexes[0] < length + gap
    )
    assert parse_cupt_matches(output) == [expected]


def test_exact_matching_skips_rejected_entries(tmp_path):
    path = write_corpus(tmp_path / "in.conllu", "abc")
    (lexicon := tmp_path / "terms.csv").write_text("expression,decision\na b,reject\nb c,\n")
    output = annotate(path, "xx", lexicon=lexicon, exact=True, to="cupt")
    assert parse_cupt_matches(output) == [[(1, 2)]]


@pytest.fixture
def candidates(tmp_path):
    """mwetoolkit candidates that record `a b` across a gap in sentence 2, and nowhere else."""
    corpus, path = write_corpus(tmp_path / "in.conllu", "ab", "cacb"), tmp_path / "candidates.xml"
    phraseme.search("a ~c b", corpus, "xx").counts(sources=True).write(path)
    return path


def test_recorded_annotates_only_the_recorded_positions(tmp_path, candidates):
    output = annotate(tmp_path / "in.conllu", "xx", lexicon=candidates, recorded=True, to="cupt")
    assert parse_cupt_matches(output) == [[], [(1, 3)]]


def test_recorded_raises_for_another_corpus_or_a_lexicon_without_positions(tmp_path, candidates):
    other = write_corpus(tmp_path / "other.conllu", "ab", "ab")
    with pytest.raises(PhrasemeError, match=r"words \[2, 4\] of sentence 2, which has 2 words"):
        annotate(other, "xx", lexicon=candidates, recorded=True, to="cupt")
    with pytest.raises(PhrasemeError, match="records positions"):
        annotate(other, "xx", lexicon=["a b"], recorded=True, to="cupt")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"to": "cupt"}, "need `lexicon`"),
        ({"to": "jsonl", "lexicon": ["a b"]}, "write .cupt or .xml"),
        ({"to": "cupt", "lexicon": ["a b"], "gap": 11}, "between 0 and 10"),
        ({"to": "cupt", "lexicon": ["a b"], "engine": "spark"}, "do not run on Spark"),
    ],
)
def test_invalid_arguments_raise(tmp_path, arguments, message):
    with pytest.raises(PhrasemeError, match=message):
        annotate(write_corpus(tmp_path / "in.conllu", "ab"), "xx", exact=True, **arguments)

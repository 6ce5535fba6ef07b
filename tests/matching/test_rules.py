"""`discover` and `annotate` count the same matches, because they share the gap and slot rules."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import phraseme
from phraseme.matching import query
from phraseme.matching.patterns.notation import parse_patterns
from support.corpora import build_tagged_corpus, discover_all_candidates

GAP_TOKENS = [
    *[(form, form, "PUNCT") for form in (",", "(", '"', "-", "«")],
    *[("***", "***", "X"), ("ad", "ad", "X"), ("%", "%", "SYM"), ("and", "and", "CCONJ")],
    *[("plan", "plan", "NOUN"), ("old", "old", "ADJ")] * 6,
]
SLOT_TOKENS = [("her", "she", "PRON"), ("Our", "we", "DET"), ("the", "the", "DET")]
MIND = ("minds", "mind", "NOUN")
sentences = st.builds(
    lambda gap, slot: [("made", "make", "VERB"), *gap, ("up", "up", "ADP"), slot, MIND],
    st.lists(st.sampled_from(GAP_TOKENS), max_size=8),
    st.sampled_from(SLOT_TOKENS),
)


def count_annotations(corpus, expression):
    """With threshold 0 the classifier rejects nothing, so only the rules apply."""
    documents = phraseme.annotate(corpus, lexicon=[expression], threshold=0)
    return sum(len(document.expressions) for document in documents)


def build_sentence(gap_length):
    gap = [("old", "old", "ADJ")] * gap_length
    return [("made", "make", "VERB"), *gap, ("up", "up", "ADP"), SLOT_TOKENS[0], MIND]


@given(st.lists(sentences, max_size=8))
@example([build_sentence(6), build_sentence(7)])
def test_an_unrestricted_built_in_pattern_counts_what_annotate_matches(corpus_sentences):
    corpus = build_tagged_corpus([build_sentence(0), *corpus_sentences])
    patterns = parse_patterns("idiom: make []* up (PRON | DET) mind")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(query, "load_built_in_patterns", lambda _: patterns)
        lexicon = phraseme.discover(corpus, rank_by="count", min_count=1, keep_repeats=True)
    counts = {entry["lemmas"]: entry["count"] for entry in lexicon}
    expression = "make up one's mind"
    assert count_annotations(corpus, expression) == counts[expression]


@pytest.mark.parametrize(
    ("language", "expression", "matching_texts", "other_texts"),
    [
        ("en", "give up", ["They gave it up.", "We give the plan up."], ["Give, then look up."]),
        (
            "en",
            "take into account",
            ["We take it into account.", "They took the new facts into account."],
            ["Take it, into account."],
        ),
        (
            "en",
            "make a decision",
            ["We made a decision.", "A decision has not been made.", "They made a hard decision."],
            ["It was our decision, and cakes were made."],
        ),
        (
            "en",
            "make up one's mind",
            ["She made up her mind.", "We must make up our minds."],
            ["They made up the mind."],
        ),
        ("fr", "tenir compte", ["Il ne tient pas compte de nous.", "Elle en tient compte."], []),
    ],
)
def test_both_count_the_same_in_raw_text(language, expression, matching_texts, other_texts):
    texts = matching_texts + other_texts
    discovered_count = discover_all_candidates(texts, language)[expression]["count"]
    corpus = phraseme.index(iter(texts), language=language)
    assert count_annotations(corpus, expression) == discovered_count
    assert discovered_count == len(matching_texts)

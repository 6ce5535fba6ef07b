"""The shipped dictionary: the column `known`, `new`, `corpus_only` and dictionary rescue."""

import numpy as np
import pytest

import phraseme
from phraseme.annotation.idiom_matcher import IdiomMatcher
from phraseme.annotation.window_filter import WindowFilter
from phraseme.candidates.lemma_vocabulary import build_lemma_vocabulary
from phraseme.languages import resolve_language
from phraseme.lexicon.shipped_dictionary import (
    DictionarySource,
    load_idiom_patterns,
    lookup_sources,
)
from phraseme.runtime.arrays import to_arrow_strings

STORY = [
    "At noon Ann spilled the beans.",
    "Nobody else spills the beans here.",
    "So we called it a day.",
    "We weeded them out.",
    "The plan was lost in the red folder.",
    "The report will be one page long.",
    "I wish to know when and how it ended.",
    "There is a key in the bag, and I need a taxi.",
    "They slept under the suns.",
    "The fields were covered in snow in April.",
    "She hit the rusty nail on the head of the bed.",
    "The winter took its toll at the Post Office.",
]


def index_entries(lexicon):
    return {entry["expression"]: entry for entry in lexicon}


@pytest.fixture(scope="module")
def corpus(speech):
    return phraseme.index([speech, *STORY], language="en")


@pytest.fixture(scope="module")
def entries(corpus):
    return index_entries(phraseme.discover(corpus))


def test_lookup_gives_each_source():
    expressions = ["Red-Tape", "pull one's leg", "purple zeppelin"]
    sources = lookup_sources(resolve_language("en"), to_arrow_strings(expressions)).tolist()
    assert sources[0] & DictionarySource.WORDNET
    assert sources[1] & DictionarySource.IDIOM
    assert sources[2] == 0


def test_idiom_with_one_match_is_listed_with_its_evidence(entries):
    entry = entries["call it a day"]
    assert (entry["count"], entry["category"], entry["known"]) == (1, "idiom", True)
    assert entry["variants"] == [{"form": "called it a day", "count": 1}]
    assert entry["example"] == "So we called it a day."


def test_idiom_is_listed_once_in_the_dictionary_form(entries):
    assert entries["spill the beans"]["count"] == 2
    assert "spill the bean" not in entries


def test_discontinuous_match_is_counted(entries):
    assert entries["weed out"]["variants"] == [{"form": "weeded … out", "count": 1}]


@pytest.mark.parametrize(
    "expression", ["in the red", "and how", "under the sun", "snow in", "hit the nail on the head"]
)
def test_chance_match_is_not_listed(entries, expression):
    assert expression not in entries


@pytest.mark.parametrize("expression", ["there is", "I need a taxi", "I wish", "be one"])
def test_phrasebook_headword_is_not_listed(entries, expression):
    assert expression not in entries


def test_one_match_does_not_list_a_mostly_literal_idiom(entries):
    assert "in the bag" not in entries


def test_idiom_keeps_the_dictionary_possessive(entries):
    assert entries["take its toll"]["count"] == 1


def test_capitalized_match_does_not_make_a_name(entries):
    assert entries["post office"]["category"] == "compound"


def test_window_filter_keeps_the_verified_matches(demo, monkeypatch):
    """The oracle is the trie alone, which is given every token."""
    corpus = phraseme.index(demo)
    patterns = load_idiom_patterns(corpus.language)
    matcher = IdiomMatcher(patterns, corpus, build_lemma_vocabulary(corpus))
    view = corpus.get_shard_view(0)
    actual = matcher(view)
    all_tokens = (np.arange(len(view.words)), view.sentences)
    monkeypatch.setattr(WindowFilter, "select_tokens", lambda *_: all_tokens)
    expected = matcher(view)
    actual_keys, expected_keys = (
        set(zip(matches.starts, matches.keys, strict=True)) for matches in (actual, expected)
    )
    assert len(expected_keys) > 1000
    assert actual_keys <= expected_keys
    # The filter reads a form by its usual lemma, and so misses the rare other readings.
    assert len(actual_keys) >= 0.99 * len(expected_keys)


@pytest.mark.parametrize("options", [{"min_count": 2}, {"length": "2-3"}, {"corpus_only": True}])
def test_options_limit_the_added_idioms(corpus, options):
    assert "call it a day" not in phraseme.discover(corpus, all=True, **options).expressions


def test_corpus_only_has_no_known_column(corpus):
    assert "known" not in phraseme.discover(corpus, corpus_only=True).table.column_names


def test_new_keeps_the_entries_that_are_not_known(corpus, entries):
    expected = [expression for expression, entry in entries.items() if not entry["known"]]
    assert 0 < len(expected) < len(entries)
    assert phraseme.discover(corpus, new=True).expressions == expected


def test_user_dictionary_replaces_the_shipped_one_for_known(corpus, entries, tmp_path):
    (path := tmp_path / "terms.txt").write_text("call it a day\n", "utf-8")
    actual = phraseme.discover(corpus, dictionary=path, new=True).expressions
    assert actual == [expression for expression in entries if expression != "call it a day"]


def test_new_without_a_dictionary_raises(corpus):
    with pytest.raises(phraseme.PhrasemeError, match="`new` requires a dictionary"):
        phraseme.discover(corpus, new=True, corpus_only=True)


def test_explain_names_the_dictionary(corpus):
    explanation = phraseme.explain("called it a day", corpus)
    assert (explanation.expression, explanation.accepted) == ("call it a day", True)
    [reason] = [reason for reason in explanation.reasons if reason.family == "dictionary"]
    assert reason.weight > 0
    assert "Wiktionary's idioms" in reason.text
    assert "dropped by `new`" in phraseme.explain("call it a day", corpus, new=True).summary


def test_added_idioms_do_not_depend_on_shards_or_threads(speech, entries):
    lexicon = phraseme.discover([speech, *STORY], "en", shard_size=20_000, jobs=2)
    assert index_entries(lexicon) == entries


def test_added_idioms_are_counted_by_subcorpus(speech, tmp_path):
    (tmp_path / "speech.txt").write_text(speech, "utf-8")
    (tmp_path / "story.txt").write_text("\n".join(STORY), "utf-8")
    entry = index_entries(phraseme.discover(tmp_path, "en", by="file"))["call it a day"]
    assert [value for name, value in entry.items() if name.startswith("count_")] == [0, 1]


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("It was late, so we called it a day.", "en", "call it a day"),
        ("Hier, elle a encore posé un lapin à Paul.", "fr", "poser un lapin"),
        ("הוא קנה אתמול שלט רחוק לטלוויזיה.", "he", "שלט רחוק"),
    ],
)
def test_single_sentence_gets_its_idiom(text, language, expected):
    assert expected in phraseme.discover([text], language).expressions


def test_zilio_method_rescues_by_the_shipped_dictionary(demo):
    lexicon = phraseme.discover(demo, method="zilio")
    assert index_entries(lexicon)["red tape"]["decided_by"] == "dictionary"
    assert "red tape" not in phraseme.discover(demo, method="zilio", corpus_only=True).expressions


def test_placeholder_of_a_non_verbal_entry_matches_any_possessive():
    annotator = phraseme.Annotator("en", lexicon=["on one's own", "in my view"], threshold=0)
    assert annotator("In her view, he works on his own.").joined() == (
        "In her view, he works on_his_own."
    )


def test_annotator_finds_wiktionary_idioms():
    text = "The old man spilled the beans. Let us call it a day. You are pulling my leg."
    matches = phraseme.annotate(text, "en").expressions
    scores = {match["expression"]: match["score"] for match in matches}
    assert {"call it a day", "pull one's leg"} <= scores.keys()
    assert scores["spill the beans"] > scores["old man"]


def test_annotator_scores_an_idiom_above_a_plain_compound():
    text = "He spilled the beans to the old man, and that is an important issue."
    scores = {
        match["expression"]: match["score"] for match in phraseme.annotate(text, "en").expressions
    }
    assert scores["spill the beans"] > scores["old man"]
    assert "important issue" not in scores

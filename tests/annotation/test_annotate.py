"""Which tokens `annotate` matches, and the spans that it reports."""

import inspect
import json
import pickle
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

import phraseme
from phraseme import Annotator, PhrasemeError, annotate
from phraseme.annotation.arguments import AnnotateArguments, AnnotatorArguments
from support.annotations import GLOSSARY, list_matches


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She gave it up.", [("give up", "gave…up")]),
        ("They gave the plan up.", [("give up", "gave…up")]),
        ("Give up", [("give up", "Give up")]),
        ("give, then look up", []),
        ("It was red, tape and all.", []),
        ("The door was red\nTape covered it", []),
        ("We took their views into account.", [("take into account", "took…into account")]),
        ("They made an important decision.", [("make a decision", "made an…decision")]),
        ("They make decisions.", [("make a decision", "make decisions")]),
        ("The decision was made.", [("make a decision", "decision…made")]),
        ("He made up his mind.", [("make up one's mind", "made up his mind")]),
        ("Red-tape rules", [("red tape", "Red-tape")]),
        ("I make coffee and he questions the decision.", []),
        ("See report.pdf", []),
        ("", []),
    ],
)
def test_entries_match_inflected_discontinuous_and_inverted(text, expected):
    assert list_matches(annotate(text, "en", lexicon=GLOSSARY)) == expected


@pytest.mark.parametrize(
    ("language", "entry", "text", "expected"),
    [
        ("fr", "eau de vie", "J'aime l’eau de vie.", "eau de vie"),
        ("fr", "carte bleue", "Les cartes bleues arrivent.", "cartes bleues"),
        ("fr", "mettre en œuvre", "Il a mis ce plan en oeuvre.", "mis…en oeuvre"),
        ("fr", "se rendre compte", "Je me rends compte du danger.", "me rends compte"),
        ("fr", "au fond", "Au fond, tu as raison.", "Au fond"),
        ("fr", "café crème", "Un cafe\u0301 cre\u0300me.", "cafe\u0301 cre\u0300me"),
        ("he", "בית ספר", "ובבית הספר יש ילדים", "בית הספר"),
        ("he", "בית ספר", "הלכנו לְבֵית־סֵפֶר חדש", "בֵית־סֵפֶר"),
        ("he", "בית ספר", "יש בית\u200f ספר חדש", "בית\u200f ספר"),
        ("he", "בית ספר", "בתי הספר סגורים", "בתי הספר"),
        ("he", "שם לב", "צריך לשים לב לפרטים", "לשים לב"),
        ("en", "take sth into account", "They took it into account.", "took…into account"),
    ],
)
def test_spans_cover_the_original_characters(language, entry, text, expected):
    assert list_matches(annotate(text, language, lexicon=[entry])) == [(entry, expected)]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "There is too much red tape.", ("red tape", "red tape")),
        ("en", "We take their views into account.", ("take into account", "take…into account")),
        ("en", "I met Zelda Quibble there.", ("Zelda Quibble", "Zelda Quibble")),
        ("fr", "Nous mettons ce plan en œuvre.", ("mettre en œuvre", "mettons…en œuvre")),
        ("he", "ובבית הספר יש ילדים", ("בית ספר", "בית הספר")),
    ],
)
def test_built_in_model(language, text, expected):
    assert expected in list_matches(annotate(text, language))


def test_a_lexicon_disables_unlisted_expressions_by_default():
    text = "Zelda Quibble hates red tape."
    assert len(annotate(text, "en", lexicon=GLOSSARY).expressions) == 1
    assert len(annotate(text, "en", lexicon=GLOSSARY, unlisted=True).expressions) == 2


def test_overlaps_resolve_by_length_then_score(tmp_path):
    path, text = tmp_path / "lexicon.tsv", "cold brew coffee"
    path.write_text("expression\tscore\ncold brew\t0.2\nbrew coffee\t1.0\n")
    assert annotate(text, "en", lexicon=path).joined() == "cold brew_coffee"
    overlapping = list_matches(annotate(text, "en", lexicon=path, overlaps=True))
    assert [expression for expression, _ in overlapping] == ["cold brew", "brew coffee"]
    path.write_text("expression\tscore\nbrew coffee\t1.0\ncold brew coffee\t0.1\n")
    assert annotate(text, "en", lexicon=path).joined() == "cold_brew_coffee"
    with pytest.raises(PhrasemeError, match="cannot show"):
        annotate(text, "en", lexicon=path, overlaps=True, to="bio")


# U+05C3 is Hebrew punctuation. A line of Hebrew words would be a foreign paragraph.
CHARACTERS = ["😀", "e\u0301", "\u05c3", "\r\n", "\n", " ", '"', "\\", "\0", "x"]
fillers = st.lists(st.sampled_from(CHARACTERS)).map("".join)


@given(st.lists(fillers, min_size=1, max_size=5), st.integers(1, 40))
def test_spans_are_offsets_in_the_original_text(parts, shard_size):
    text = " the red tape ".join(parts)
    output = annotate(iter([text]), "en", lexicon=GLOSSARY, shard_size=shard_size, to="jsonl")
    [document] = map(json.loads, output.split("\n")[:-1])
    assert document["text"] == text
    assert list_matches(document) == [("red tape", "red tape")] * (len(parts) - 1)


def test_matches_cross_line_wraps_and_the_wraps_are_preserved(tmp_path):
    paragraph = "They were sure that the people of this town hated red tape. " * 40
    text = "\r\n".join(textwrap.wrap(paragraph, 55))
    assert "red\r\ntape" in text
    (path := tmp_path / "wrapped.txt").write_bytes(text.encode())
    [document] = annotate(path, "en", lexicon=GLOSSARY)
    assert (document.text, document.joined().count("red_tape")) == (text, 40)


def test_every_row_is_a_document_even_when_empty(tmp_path):
    texts = ["red tape", "", "no, red tape", ""]
    lines = (json.dumps({"id": index, "text": text}) + "\n" for index, text in enumerate(texts))
    (path := tmp_path / "rows.jsonl").write_text("".join(lines))
    documents = annotate(path, "en", lexicon=GLOSSARY, text_column="text")
    actual = [(document["metadata"]["id"], document.joined()) for document in documents]
    assert actual == [("0", "red_tape"), ("1", ""), ("2", "no, red_tape"), ("3", "")]


def test_results_are_independent_of_batches_threads_and_indexing(speech):
    expected = annotate(speech, "en")
    [batched] = annotate(iter([speech]), "en", shard_size=5000, jobs=2)
    [indexed] = annotate(phraseme.index(iter([speech]), language="en"))
    assert len(expected.expressions) > 500
    assert json.loads(annotate(speech, "en", to="jsonl"))["expressions"] == expected.expressions
    assert annotate(speech, "en", to="joined").strip() == expected.joined().strip()
    assert expected.expressions == batched.expressions == indexed.expressions


def test_pipe_single_calls_and_a_pickled_copy_agree():
    annotator = Annotator("en", lexicon=["look up"], unlisted=True)
    texts = ["They gave up.", "", "Of course é we look it up"]
    expected = list(map(annotator, texts))
    assert list(annotator.pipe(texts)) == expected
    assert list(pickle.loads(pickle.dumps(annotator)).pipe(texts)) == expected


def test_argument_types_list_exactly_the_keyword_arguments():
    positional = {"text", "language"}
    annotator_names = inspect.signature(Annotator).parameters.keys() - positional
    assert annotator_names == AnnotatorArguments.__optional_keys__
    overloaded = {"output", "to", "exact", "recorded"}
    annotate_names = inspect.signature(annotate).parameters.keys() - positional - overloaded
    assert annotate_names == AnnotateArguments.__optional_keys__

"""How `annotate` reads a lexicon: its decisions, its language, and changes between calls."""

import os

import pyarrow as pa
import pytest

import phraseme
from phraseme import Annotator, Lexicon, PhrasemeError, annotate
from phraseme.annotation import cache
from phraseme.lexicon.loading import load_lexicon
from phraseme.lexicon.review.actions import set_decision
from phraseme.lexicon.review.importing import open_review
from phraseme.lexicon.review.store import get_decisions_path
from support.annotations import list_matches

TEXT = "They set it up, and set up a fund against red tape. I met Zelda Quibble."
FRENCH_TEXT = "Les droits de l'homme sont au cœur de la politique que nous menons dans le monde."


def list_expressions(text, language="en", **arguments):
    return [expression for expression, _ in list_matches(annotate(text, language, **arguments))]


def build_lexicon(expressions, **columns):
    return Lexicon(pa.table({"expression": expressions, **columns}), {"language": "en"})


@pytest.mark.parametrize("as_object", [False, True])
def test_rejected_entries_are_not_annotated_even_by_the_model(tmp_path, as_object):
    content = "expression,decision\nset up,reject\nzelda quibble,reject\nred tape,\n"
    (path := tmp_path / "terms.csv").write_text(content)
    lexicon = phraseme.load(path) if as_object else path
    rejected = {"set up", "Zelda Quibble"}
    assert list_expressions(TEXT, lexicon=lexicon) == ["red tape"]
    default = list_expressions(TEXT)
    assert rejected < set(default)
    actual = list_expressions(TEXT, lexicon=lexicon, unlisted=True)
    assert actual == [expression for expression in default if expression not in rejected]


def test_a_rejected_duplicate_does_not_suppress_the_accepted_entry():
    lexicon = build_lexicon(["Red Tape", "red tape"], decision=["reject", "accept"])
    assert "red tape" in list_expressions(TEXT, lexicon=lexicon, unlisted=True)


def test_a_review_decision_applies_to_the_next_call(tmp_path):
    build_lexicon(["set up", "red tape"]).write(path := tmp_path / "lexicon.csv")
    assert list_expressions(TEXT, None, lexicon=path) == ["set up", "set up", "red tape"]
    review = open_review(load_lexicon(path, apply_decisions=False), get_decisions_path(path))
    set_decision(review, [0], "reject")
    assert list_expressions(TEXT, None, lexicon=path) == ["red tape"]
    review.close()


@pytest.mark.parametrize("language", ["fr", None])
def test_the_column_is_selected_by_the_language_of_the_text(tmp_path, language):
    (path := tmp_path / "terms.csv").write_text("en,fr\nhuman rights,droits de l'homme\n")
    assert list_expressions(FRENCH_TEXT, language, lexicon=path) == ["droits de l'homme"]


def test_term_column_selects_the_column(tmp_path):
    (path := tmp_path / "terms.csv").write_text("Old,New\nred tape,set up\n")
    assert list_expressions(TEXT, lexicon=path, term_column="Old") == ["red tape"]
    assert list_expressions(TEXT, lexicon=path, term_column="New") == ["set up", "set up"]
    with pytest.raises(PhrasemeError, match="no column 'Missing'"):
        Annotator("en", lexicon=path, term_column="Missing")


@pytest.mark.parametrize("resolution_ns", [0, cache.TIMESTAMP_RESOLUTION_NS])
def test_an_edit_that_preserves_size_and_mtime_is_detected(tmp_path, monkeypatch, resolution_ns):
    monkeypatch.setattr(cache, "TIMESTAMP_RESOLUTION_NS", resolution_ns)
    (path := tmp_path / "terms.txt").write_text("red tape\n")
    stat = path.stat()
    assert list_expressions("red tape, red wine", lexicon=path) == ["red tape"]
    while path.stat().st_ctime_ns == stat.st_ctime_ns:
        path.write_text("red wine\n")
        os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert list_expressions("red tape, red wine", lexicon=path) == ["red wine"]


def test_a_changed_list_or_a_new_object_is_detected():
    entries = ["red tape"]
    assert list_expressions(TEXT, lexicon=entries) == ["red tape"]
    entries[0] = "Zelda Quibble"
    assert list_expressions(TEXT, lexicon=entries) == ["Zelda Quibble"]
    for expression in ["red tape", "Zelda Quibble"] * 3:
        assert list_expressions(TEXT, lexicon=build_lexicon([expression])) == [expression]


def test_equal_arguments_reuse_the_annotator(tmp_path):
    (path := tmp_path / "terms.txt").write_text("red tape\n")
    for make_lexicon in lambda: path, lambda: ["red tape"], lambda: build_lexicon(["red tape"]):
        first, second = (cache.get_annotator("en", "", {"lexicon": make_lexicon()}) for _ in "12")
        assert first is second

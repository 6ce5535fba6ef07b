"""Annotating with a termbase."""

import json

import phraseme

TERMBASE = """term,acronym,synonyms,deprecated,definition,status
information technology,IT,computing,data processing,Computers at work.,preferred
red tape,,,,,draft
"""
TEXT = "We like it, but IT hates red tape. Data processing and computing are one thing."
EXPECTED = [
    ("information technology", "Computers at work.", "admitted"),
    ("red tape", "", "draft"),
    ("information technology", "Computers at work.", "deprecated"),
    ("information technology", "Computers at work.", "admitted"),
]


def test_every_term_of_a_concept_is_found_with_its_definition_and_status(tmp_path):
    (path := tmp_path / "terms.csv").write_text(TERMBASE)
    annotation = phraseme.annotate(TEXT, "en", lexicon=path)
    matches = annotation.expressions
    assert [(m["expression"], m["definition"], m["status"]) for m in matches] == EXPECTED
    assert "deprecated\nComputers at work." in annotation.to_html()
    assert (
        json.loads(phraseme.annotate(TEXT, "en", lexicon=path, to="jsonl"))["expressions"]
        == matches
    )
    header, first_row, *_ = phraseme.annotate(TEXT, "en", lexicon=path, to="tsv").splitlines()
    assert header.endswith("definition\tstatus") and first_row.endswith("work.\tadmitted")


def test_a_long_acronym_of_a_concept_needs_its_capitals(tmp_path):
    (path := tmp_path / "terms.csv").write_text("term,acronym\nship tracking system,MARINE\n")
    text = "The marine uses MARINE daily."
    matches = phraseme.annotate(text, "en", lexicon=path).expressions
    assert [match["spans"] for match in matches] == [[[16, 22]]]

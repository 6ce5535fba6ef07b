"""Cells typed into the lexicon file itself, beside decisions in the store."""

from contextlib import closing

import pytest

from phraseme.lexicon.loading import load_lexicon
from phraseme.lexicon.review.actions import set_decision, update_entry
from phraseme.lexicon.review.exporting import apply_stored_decisions
from phraseme.lexicon.review.importing import resolve_conflicts
from phraseme.lexicon.review.store import get_decisions_path
from support.reviews import (
    CARRY_OUT,
    RED_TAPE,
    get_values,
    open_review_file,
    open_sheet_rows,
    set_cells,
    write_entries,
)


@pytest.fixture
def workbook(tmp_path):
    return write_entries(tmp_path / "terms.xlsx")


def set_stored_decision(path, row, decision):
    with closing(open_review_file(path)) as review:
        set_decision(review, [row], decision)


def load_decisions(path):
    """Return the decisions in effect by expression, and the conflicts."""
    lexicon, conflicts = apply_stored_decisions(load_lexicon(path, apply_decisions=False), path)
    decisions = {entry["expression"]: entry["decision"] for entry in lexicon if entry["decision"]}
    return decisions, [conflict[1:5] for conflict in conflicts]


def test_review_starts_with_the_decisions_of_a_word_list(tmp_path):
    (path := tmp_path / "terms.csv").write_text(
        "term;decision;note\nred tape;Yes;\nof the;no;why\n"
    )
    with closing(open_review_file(path)) as review:
        assert get_values(review, "decision") == {"red tape": "accept", "of the": "reject"}
        assert get_values(review, "note") == {"of the": "why"}


def test_applying_decisions_writes_nothing(workbook):
    assert load_decisions(workbook) == ({}, [])
    assert not get_decisions_path(workbook).exists()
    set_stored_decision(workbook, CARRY_OUT, "accept")
    set_cells(workbook, "red tape", decision="no")
    contents = {path: path.read_bytes() for path in workbook.parent.iterdir()}
    assert load_decisions(workbook) == ({"carry out": "accept", "red tape": "reject"}, [])
    assert {path: path.read_bytes() for path in workbook.parent.iterdir()} == contents


def test_later_change_applies_on_either_side(workbook):
    open_review_file(workbook).close()
    for word, expected in ("yes", {"red tape": "accept"}), ("", {}), ("no", {"red tape": "reject"}):
        set_cells(workbook, "red tape", decision=word)
        assert load_decisions(workbook) == (expected, [])
        open_review_file(workbook).close()
    set_stored_decision(workbook, RED_TAPE, "accept")
    assert load_decisions(workbook) == ({"red tape": "accept"}, [])


def test_change_on_both_sides_is_a_conflict_until_resolved(workbook):
    set_stored_decision(workbook, RED_TAPE, "accept")
    set_cells(workbook, "red tape", decision="no")
    open_review_file(workbook).close()
    expected_conflict = ("red tape", "decision", "accept", "reject")
    assert load_decisions(workbook) == ({"red tape": "accept"}, [expected_conflict])
    with closing(open_review_file(workbook)) as review:
        resolve_conflicts(review, use_file_values=False)
    assert load_decisions(workbook) == ({"red tape": "accept"}, [])


def test_undo_does_not_override_a_typed_decision(workbook):
    set_stored_decision(workbook, RED_TAPE, "accept")
    set_stored_decision(workbook, RED_TAPE, "")
    set_cells(workbook, "red tape", decision="no")
    with closing(open_review_file(workbook)) as review:
        while review.store.undo()[0]:
            review.refresh()
    assert load_decisions(workbook) == ({"red tape": "reject"}, [])


def test_typed_headword_replaces_an_approved_one_but_not_an_edited_one(workbook):
    with closing(open_review_file(workbook)) as review:
        set_decision(review, [CARRY_OUT, RED_TAPE], "accept")
        update_entry(review, CARRY_OUT, {"headword": "carry out sth"})
    set_cells(workbook, "red tape", expression="Red Tape")
    set_cells(workbook, "carry out", expression="to carry out")
    assert load_decisions(workbook) == (
        {"carry out sth": "accept", "Red Tape": "accept"},
        [("carry out sth", "expression", "carry out sth", "to carry out")],
    )


def test_regenerated_file_erases_no_decision(workbook):
    with open_sheet_rows(workbook) as rows:
        rows[CARRY_OUT]["decision"] = rows[RED_TAPE]["decision"] = "yes"
    open_review_file(workbook).close()
    workbook.unlink()
    decisions, conflicts = load_decisions(write_entries(workbook))
    assert decisions == {"carry out": "accept", "red tape": "accept"} and len(conflicts) == 2

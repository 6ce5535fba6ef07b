"""Deciding, merging and adding entries, and their fate in a rerun."""

import pyarrow as pa

import phraseme
from phraseme.lexicon.review.actions import add_entry, merge_entry, set_decision, update_entry
from phraseme.lexicon.review.identity import match_entries
from support.reviews import (
    ARMED_FORCES,
    CARRY_OUT,
    CARRY_OUT_NOUN,
    ELAN_VITAL,
    ENTRIES,
    RED_TAPE,
    get_entries,
    get_values,
    make_entry,
    write_entries,
)

RERUN_ENTRIES = [
    make_entry("carried out"),  # a form of the verb, but not a verb
    make_entry("armed forces", count=200, lemmas="arm force"),  # from another tagger
    make_entry("carry out", "idiom", 60),
    make_entry("carry-out", lemmas="carry out"),
]


def export_entries(path, **options):
    output = path.with_name("output.parquet")
    output.unlink(missing_ok=True)
    phraseme.review(path, output=output, **options)
    return {entry["expression"]: entry for entry in phraseme.load(output)}


def test_merging_an_accepted_entry_into_a_rejected_one_needs_confirmation(review):
    set_decision(review, [CARRY_OUT_NOUN], "accept")
    set_decision(review, [CARRY_OUT], "reject")
    question = merge_entry(review, CARRY_OUT_NOUN, CARRY_OUT)
    assert "“carry-out” is accepted, but “carry out” is rejected" in question
    assert get_values(review, "decision") == {"carry out": "reject", "carry-out": "accept"}
    assert merge_entry(review, CARRY_OUT_NOUN, CARRY_OUT, confirmed=True) is None
    assert get_values(review, "decision") == {"carry out": "reject"}


def test_merging_an_accepted_entry_accepts_an_undecided_target(review):
    set_decision(review, [CARRY_OUT_NOUN], "accept")
    assert merge_entry(review, CARRY_OUT_NOUN, CARRY_OUT) is None
    entry = get_entries(review)["carry out"]
    assert (entry["decision"], entry["count"]) == ("accept", 35)
    assert [variant["form"] for variant in entry["variants"]] == ["carried out", "carry-out"]


def test_adding_never_duplicates_an_entry_and_can_be_undone(review):
    assert add_entry(review, {"expression": "Red Tape"}) == "other:red tape"
    assert add_entry(review, {"expression": "blue moon"}) == "other:blue moon"
    assert add_entry(review, {"expression": "Blue Moon"}) == "other:blue moon"
    assert get_values(review, "decision") == {"red tape": "accept", "blue moon": "accept"}
    review.store.undo()
    review.refresh()
    assert "blue moon" not in get_entries(review)


def test_entries_are_matched_by_key_and_then_by_form():
    old_table, new_table = map(pa.Table.from_pylist, (ENTRIES, RERUN_ENTRIES))
    assert match_entries(old_table, new_table).tolist() == [2, 3, 1, -1, -1]


def test_decisions_and_approved_values_survive_a_rerun(review, lexicon_path, tmp_path):
    set_decision(review, [ARMED_FORCES], "accept")
    set_decision(review, [CARRY_OUT], "reject")
    update_entry(review, RED_TAPE, {"note": "not in the rerun"})
    merge_entry(review, CARRY_OUT_NOUN, ELAN_VITAL)
    other_path = write_entries(tmp_path / "other.csv", RERUN_ENTRIES, word_count=2000)
    for entries in (
        export_entries(write_entries(lexicon_path, RERUN_ENTRIES, word_count=2000)),
        export_entries(other_path, decisions=review.store.path),
        export_entries(other_path, edits=review.store.path),
        export_entries(other_path),
    ):
        assert {
            name: (entry["decision"], entry["category"], entry["note"])
            for name, entry in entries.items()
        } == {
            "carried out": ("", "compound", ""),
            "Armed Forces": ("accept", "name", ""),
            "carry out": ("reject", "idiom", ""),
            "red tape": ("", "compound", "not in the rerun"),
            "élan vital": ("", "compound", ""),
        }
        assert entries["Armed Forces"]["count"] == 200
        assert "carry-out" in [variant["form"] for variant in entries["élan vital"]["variants"]]


def test_importing_another_review_reports_disagreements(review, lexicon_path, tmp_path):
    set_decision(review, [RED_TAPE, CARRY_OUT], "accept")
    (edits := tmp_path / "edits.csv").write_text("term,decision\nred tape,no\n")
    phraseme.review(lexicon_path, decisions=tmp_path / "mine.sqlite", edits=edits)
    result = phraseme.review(
        lexicon_path, decisions=tmp_path / "mine.sqlite", edits=review.store.path
    )
    assert result.changed_count == 1
    assert [conflict[1:5] for conflict in result.conflicts] == [
        ("red tape", "decision", "reject", "accept")
    ]

"""Editing definitions, translations and the user's own columns in a review."""

from contextlib import closing

import pytest

from phraseme import PhrasemeError
from phraseme.lexicon.review.actions import merge_entry, toggle_translation, update_entry
from phraseme.lexicon.review.exporting import export_review
from phraseme.lexicon.review.importing import import_file
from support.reviews import (
    CARRY_OUT,
    RED_TAPE,
    get_entries,
    get_values,
    make_entry,
    open_review_file,
    set_cells,
    write_entries,
)


def test_cells_are_edited_in_the_review_and_in_a_sheet(review, sheet):
    cells = {"definition": "Needless rules.", "synonyms": "paperwork;bumf ; ", "Client": "Acme"}
    update_entry(review, RED_TAPE, {"cells": cells})
    export_review(review, sheet)
    set_cells(sheet, "red tape", target="paperasse; bureaucratie", definition="Rules.")
    assert import_file(review, sheet).conflicts == []
    entry = get_entries(review)["red tape"]
    assert [entry[name] for name in (*cells, "target")] == [
        *("Rules.", "paperwork; bumf", "Acme", "paperasse; bureaucratie")
    ]


@pytest.mark.parametrize("header", ["", "Count", "Keep", "key"])
def test_new_column_cannot_take_a_reserved_name(review, header):
    with pytest.raises(PhrasemeError, match="cannot be named"):
        update_entry(review, RED_TAPE, {"cells": {header: "x"}})


def test_translation_is_approved_forbidden_and_withdrawn(review):
    for form, forbid in [("a", False), ("b", False), ("c", False), ("a", True), ("c", False)]:
        toggle_translation(review, RED_TAPE, form, forbid)
    entry = get_entries(review)["red tape"]
    assert (entry["target"], entry["forbidden"]) == ("b", "a")
    assert review.store.undo()[0] == "withdraw “c”"


def test_merging_keeps_the_cells_of_both_entries(review):
    update_entry(review, CARRY_OUT, {"cells": {"target": "a; b", "definition": "First."}})
    update_entry(review, RED_TAPE, {"cells": {"target": "b; c"}})
    merge_entry(review, CARRY_OUT, RED_TAPE)
    assert get_values(review, "target") == {"red tape": "b; c; a"}
    assert get_values(review, "definition") == {"red tape": "First."}


def test_edit_of_a_full_numeric_column_is_imported(tmp_path, sheet):
    entries = [make_entry("red tape", priority=1.5, pmi=2.5), make_entry("a b", priority=2, pmi=3)]
    with closing(open_review_file(write_entries(tmp_path / "terms.tsv", entries))) as review:
        export_review(review, sheet)
        set_cells(sheet, "red tape", priority=7, pmi=9)
        import_file(review, sheet)
        assert get_values(review, "priority") == {"red tape": "7", "a b": "2"}
        assert get_values(review, "pmi") == {"red tape": 2.5, "a b": 3}

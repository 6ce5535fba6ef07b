"""Exporting a review, editing the spreadsheet, and importing it."""

import shutil
from contextlib import closing

import pytest

import phraseme
from phraseme import PhrasemeError
from phraseme.lexicon.review.actions import merge_entry, set_decision, update_entry
from phraseme.lexicon.review.exporting import export_review
from phraseme.lexicon.review.importing import ImportResult, import_file, resolve_conflicts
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
    open_review_file,
    open_sheet_rows,
    set_cells,
    write_entries,
)

NO_CHANGE, ONE_CHANGE = ImportResult(0, []), ImportResult(1, [])


def list_conflicts(result):
    return [(c.expression, c.field, c.review_value, c.file_value) for c in result.conflicts]


def drop_columns(path, *names):
    with open_sheet_rows(path) as rows:
        for row in rows:
            for name in names:
                del row[name]


def test_edit_typed_back_applies(review, sheet):
    update_entry(review, CARRY_OUT, {"headword": "carry out sth", "category": "idiom"})
    export_review(review, sheet)
    set_cells(sheet, "carry out sth", expression="carry out", category="Verb-Particle")
    assert import_file(review, sheet) == ONE_CHANGE
    assert get_entries(review)["carry out"]["category"] == "verb-particle"


def test_merged_notes_are_not_repeated(review, sheet):
    update_entry(review, CARRY_OUT, {"note": "first"})
    update_entry(review, CARRY_OUT_NOUN, {"note": "second"})
    merge_entry(review, CARRY_OUT_NOUN, CARRY_OUT)
    for _ in range(2):
        export_review(review, sheet)
        assert import_file(review, sheet) == NO_CHANGE
    assert get_values(review, "note") == {"carry out": "first\nsecond"}
    set_cells(sheet, "carry out", note="first\n2nd\nthird")
    import_file(review, sheet)
    assert get_values(review, "note") == {"carry out": "first\n2nd\nthird"}


def test_untouched_row_keeps_a_later_rejection(review, sheet):
    set_decision(review, [RED_TAPE], "accept")
    export_review(review, sheet)
    set_decision(review, [RED_TAPE], "reject")
    assert import_file(review, sheet) == NO_CHANGE
    assert get_values(review, "decision") == {"red tape": "reject"}


def test_command_prints_a_conflict_and_applies_the_other_cells(review, lexicon_path, sheet, cli):
    assert cli("review", lexicon_path, "-o", sheet)[0] == 0
    set_decision(review, [RED_TAPE], "reject")
    set_cells(sheet, "red tape", decision="yes", note="figurative")
    status, _, messages = cli("review", lexicon_path, "--import", sheet)
    assert status == 0 and "Changed 1 entry from" in messages
    assert f"'red tape': {sheet.name} has 'accept', but the review has 'reject'" in messages
    result = phraseme.review(lexicon_path, edits=sheet)
    assert list_conflicts(result) == [("red tape", "decision", "reject", "accept")]
    review.refresh()
    assert get_values(review, "decision") == {"red tape": "reject"}
    assert get_values(review, "note") == {"red tape": "figurative"}


@pytest.mark.parametrize(("use_file_values", "expected"), [(True, "sheet"), (False, "page")])
def test_resolved_conflict_does_not_recur(review, sheet, use_file_values, expected):
    export_review(review, sheet)
    update_entry(review, RED_TAPE, {"note": "page"})
    set_cells(sheet, "red tape", note="sheet")
    assert list_conflicts(import_file(review, sheet)) == [("red tape", "note", "page", "sheet")]
    resolve_conflicts(review, use_file_values)
    assert review.conflicts == [] and import_file(review, sheet) == NO_CHANGE
    assert get_values(review, "note") == {"red tape": expected}


@pytest.mark.parametrize("word", ["skip", "?", ""])
def test_skip_over_accept_gives_undecided(review, sheet, word):
    set_decision(review, [RED_TAPE], "accept")
    export_review(review, sheet)
    set_cells(sheet, "red tape", decision=word)
    assert import_file(review, sheet) == ONE_CHANGE
    assert get_values(review, "decision") == {}


def test_row_with_only_hidden_cells_erases_nothing(review, sheet):
    set_decision(review, [RED_TAPE], "accept")
    export_review(review, sheet)
    set_cells(sheet, "red tape", expression="", decision="", category="")
    assert import_file(review, sheet) == NO_CHANGE


def test_sorted_and_deleted_rows(review, sheet):
    set_decision(review, [CARRY_OUT, RED_TAPE], "accept")
    export_review(review, sheet)
    with open_sheet_rows(sheet) as rows:
        rows[ARMED_FORCES].update(expression="the Forces", decision="no")
        rows[:] = rows[:0:-1]
    assert import_file(review, sheet) == ONE_CHANGE
    assert get_values(review, "decision") == {
        "carry out": "accept",
        "the Forces": "reject",
        "red tape": "accept",
    }


def test_rows_sorted_without_their_hidden_columns_raise(review, sheet):
    export_review(review, sheet)
    with open_sheet_rows(sheet) as rows:
        hidden_cells = [{name: row[name] for name in ("key", "baseline")} for row in rows]
        rows[:] = [row | cells for row, cells in zip(rows[::-1], hidden_cells, strict=True)]
    with pytest.raises(PhrasemeError, match="has the key of another row"):
        import_file(review, sheet)


def test_copied_and_typed_rows_are_new_entries(review, sheet):
    export_review(review, sheet)
    with open_sheet_rows(sheet) as rows:
        rows.insert(0, rows[RED_TAPE] | {"expression": "green tape"})
        rows.append({"expression": "blue moon", "note": "rare"})
    assert import_file(review, sheet) == ImportResult(2, [])
    assert import_file(review, sheet) == NO_CHANGE
    assert get_values(review, "decision") == {"green tape": "accept", "blue moon": "accept"}
    assert "red tape" in get_entries(review)


def test_contradictory_rows_raise(review, sheet):
    export_review(review, sheet)
    with open_sheet_rows(sheet) as rows:
        rows += [rows[RED_TAPE] | {"decision": word} for word in ("yes", "no")]
    with pytest.raises(PhrasemeError, match="two rows for 'red tape'"):
        import_file(review, sheet)


def test_same_sheet_can_be_edited_and_imported_again(review, sheet):
    export_review(review, sheet)
    for word, expected in ("yes", "accept"), ("no", "reject"), ("skip", ""), ("yes", "accept"):
        set_cells(sheet, "red tape", decision=word)
        assert import_file(review, sheet) == ONE_CHANGE
        assert get_entries(review)["red tape"]["decision"] == expected
    set_decision(review, [RED_TAPE], "reject")
    assert import_file(review, sheet) == NO_CHANGE


def test_undone_import_can_be_repeated(review, sheet):
    export_review(review, sheet)
    set_cells(sheet, "red tape", decision="yes")
    import_file(review, sheet)
    assert review.store.undo()[0] == f"import {sheet.name}"
    assert import_file(review, sheet) == ONE_CHANGE


def test_copies_of_one_export_are_combined(review, sheet):
    export_review(review, sheet)
    second_sheet = shutil.copy(sheet, sheet.with_stem("second"))
    set_cells(sheet, "red tape", decision="yes")
    set_cells(sheet, "carry out", decision="yes")
    set_cells(second_sheet, "carry out", decision="no")
    import_file(review, sheet)
    result = import_file(review, second_sheet)
    assert list_conflicts(result) == [("carry out", "decision", "accept", "reject")]
    assert get_values(review, "decision") == {"carry out": "accept", "red tape": "accept"}


def test_another_copy_under_the_same_name_erases_nothing(review, sheet):
    export_review(review, sheet)
    untouched_content = sheet.read_bytes()
    set_cells(sheet, "red tape", decision="yes")
    import_file(review, sheet)
    sheet.write_bytes(untouched_content)
    assert list_conflicts(import_file(review, sheet)) == [("red tape", "decision", "accept", "")]


def test_user_columns_survive_import_export_and_rerun(review, lexicon_path, sheet):
    export_review(review, sheet)
    set_cells(sheet, "red tape", **{"Client code": "007", "definition": "bureaucracy"})
    assert import_file(review, sheet) == ONE_CHANGE
    write_entries(lexicon_path, ENTRIES[::-1], word_count=2000)
    phraseme.review(lexicon_path, output=sheet)
    with open_sheet_rows(sheet) as rows:
        assert (rows[1]["Client code"], rows[1]["definition"]) == ("007", "bureaucracy")
        rows[1]["definition"], rows[0]["Client code"] = "", "A1"
    assert phraseme.review(lexicon_path, edits=sheet) == ImportResult(2, [])
    review.refresh()
    assert get_values(review, "Client code") == {"red tape": "007", "élan vital": "A1"}
    assert get_values(review, "definition") == {}


def test_corrected_translation_replaces_the_proposals(tmp_path):
    proposals = [{"form": "grappe", "count": 4}, {"form": "base", "count": 1}]
    entries = [make_entry("database cluster", translations=proposals)]
    edits = tmp_path / "edits.csv"
    edits.write_text("expression,decision,translations\ndatabase cluster,accept,instance\n")
    with closing(open_review_file(write_entries(tmp_path / "terms.tsv", entries))) as review:
        import_file(review, edits)
        assert get_values(review, "translations") == {
            "database cluster": [{"form": "instance", "count": 0}]
        }


def test_sheet_from_before_a_rerun(review, lexicon_path, sheet):
    export_review(review, sheet)
    set_cells(sheet, "Armed Forces", decision="yes")
    set_cells(sheet, "red tape", note="dropped by the rerun")
    write_entries(lexicon_path, [make_entry("armed forces", count=200, lemmas="armed force")], 2000)
    assert phraseme.review(lexicon_path, edits=sheet) == ImportResult(2, [])
    with closing(open_review_file(lexicon_path)) as rerun:
        assert get_values(rerun, "category") == {"Armed Forces": "name", "red tape": "compound"}
        assert get_values(rerun, "note") == {"red tape": "dropped by the rerun"}


def test_export_does_not_replace_unimported_edits(review, sheet):
    export_review(review, sheet)
    set_cells(sheet, "red tape", decision="yes")
    content = sheet.read_bytes()
    with pytest.raises(PhrasemeError, match="edits that are not in the review"):
        export_review(review, sheet)
    assert sheet.read_bytes() == content
    import_file(review, sheet)
    set_decision(review, [RED_TAPE], "")
    export_review(review, sheet)
    with open_sheet_rows(sheet) as rows:
        assert not rows[RED_TAPE]["decision"]


@pytest.mark.parametrize("missing_columns", [["baseline"], ["baseline", "key"]])
def test_sheet_without_a_baseline(review, sheet, missing_columns):
    set_decision(review, [CARRY_OUT, RED_TAPE, ARMED_FORCES], "accept")
    export_review(review, sheet)
    drop_columns(sheet, *missing_columns)
    assert import_file(review, sheet) == NO_CHANGE
    set_decision(review, [RED_TAPE, ELAN_VITAL], "reject")
    set_cells(sheet, "carry out", decision="skip")
    set_cells(sheet, "Armed Forces", decision="", expression="the Forces")
    result = import_file(review, sheet)
    assert list_conflicts(result) == [("red tape", "decision", "reject", "accept")]
    assert get_values(review, "decision") == {
        "the Forces": "accept",
        "red tape": "reject",
        "élan vital": "reject",
    }


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "Terme;Décision\r\nÉlan vital;OUI\r\n;\r\nred tape;non\r\n",
        "Our terms\nexpression,Keep\nélan vital,x\nred tape,0\n",
        "élan vital\tyes\nred tape\tno\n",
    ],
)
def test_typed_list_of_decisions(review, tmp_path, text, encoding):
    (path := tmp_path / "edits.csv").write_bytes(text.encode(encoding))
    assert import_file(review, path) == ImportResult(2, [])
    assert get_values(review, "decision") == {"élan vital": "accept", "red tape": "reject"}
    assert not any(edit.cells for edit in review.edits.values())


def test_discovery_output_is_no_edit(review, sheet):
    entries = [
        entry | {"accepted": index % 2 == 0, "pmi": index / 3, "example": "Another run's."}
        for index, entry in enumerate(ENTRIES)
    ]
    assert import_file(review, write_entries(sheet, entries)) == NO_CHANGE


@pytest.mark.parametrize(
    ("text", "message"),
    [("expression,decision\na b,yse\n", "'yse'"), ("a b,1,2\n", "edits.csv")],
)
def test_unreadable_sheet_raises(review, tmp_path, text, message):
    (path := tmp_path / "edits.csv").write_text(text)
    with pytest.raises(PhrasemeError, match=message):
        import_file(review, path)


def test_csv_in_a_lossy_encoding(tmp_path):
    entries, sheet = [make_entry("בית ספר"), make_entry("red tape")], tmp_path / "sheet.csv"
    with closing(open_review_file(write_entries(tmp_path / "terms.tsv", entries))) as review:
        update_entry(review, 1, {"note": "סחבת"})
        export_review(review, sheet)
        sheet.write_bytes(sheet.read_text("utf-8-sig").encode("cp1252", "replace"))
        assert import_file(review, sheet) == NO_CHANGE
        set_cells(sheet, "??? ???", decision="yes")
        with pytest.raises(PhrasemeError, match="replaced letters"):
            import_file(review, sheet)


def test_numeric_user_column_is_editable_but_a_measure_is_not(tmp_path, sheet):
    entries = [entry | {"pmi": index / 3, "length": 2.0} for index, entry in enumerate(ENTRIES)]
    with closing(open_review_file(write_entries(tmp_path / "terms.tsv", entries))) as review:
        for priority in 1, 2.5:
            export_review(review, sheet)
            with open_sheet_rows(sheet) as rows:
                for row in rows:
                    row.update(priority=priority, pmi=0.5)
            assert import_file(review, sheet) == ImportResult(len(ENTRIES), [])
            entry = get_entries(review)["red tape"]
            assert (entry["priority"], entry["pmi"]) == (str(priority), 1.0)


def test_word_list_with_its_own_headers(tmp_path, sheet):
    path = tmp_path / "terms.csv"
    path.write_text("Term,Keep,Comment,Catégorie\nred tape,yes,a,b\nof the,no,,\n", "utf-8")
    with closing(open_review_file(path)) as review:
        set_decision(review, [1], "")
        export_review(review, sheet)
        assert import_file(review, sheet) == NO_CHANGE
        assert [entry["decision"] for entry in phraseme.load(sheet)] == ["accept", ""]
        set_cells(sheet, "red tape", decision="skip")
        assert import_file(review, sheet) == ONE_CHANGE
        assert get_values(review, "decision") == {}


@pytest.mark.parametrize(
    ("cell", "expected"), [("Idiom.", "idiom"), ("light verb", "light-verb"), ("Legal", "Legal")]
)
def test_typed_category_is_normalized_unless_it_is_custom(review, sheet, cell, expected):
    export_review(review, sheet)
    set_cells(sheet, "red tape", category=cell)
    assert import_file(review, sheet) == ONE_CHANGE
    assert get_entries(review)["red tape"]["category"] == expected

"""The spreadsheet that a remote judge fills in."""

import csv

import openpyxl
import pytest

import phraseme
from phraseme import PhrasemeError
from phraseme.human_evaluation.sheets import make_item_codes
from support.studies import UNUSUAL_EXPRESSIONS, create_study, make_candidates


def write_csv(path, rows, encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def test_existing_sheet_is_not_replaced(tmp_path):
    sheet_path = write_csv(tmp_path / "a.csv", [["filled"]])
    with pytest.raises(PhrasemeError, match="exists"):
        phraseme.write_study_sheet(create_study(tmp_path / "study").path, sheet_path)
    assert sheet_path.read_text() == "filled\n"


def test_workbook_is_blind_has_only_text_cells_and_reads_back(tmp_path):
    study = create_study(tmp_path / "study", make_candidates(5, 5, UNUSUAL_EXPRESSIONS))
    (path,) = phraseme.write_study_sheet(study.path, tmp_path / "a.xlsx")
    workbook = openpyxl.load_workbook(path)
    header, *rows = workbook["Items"].rows
    assert [cell.value for cell in header] == ["item", "expression", "decision", "example"]
    assert {row[1].value for row in rows} > set(UNUSUAL_EXPRESSIONS)
    assert {cell.data_type for row in rows for cell in row if cell.value} == {"s"}
    assert workbook["Guidelines"]["A2"].value == study.guidelines[0]
    for row, value in zip(rows, ["Yes", "NON", 1, False, "כן", "?"], strict=False):
        row[2].value = value
    workbook.save(path)
    assert phraseme.read_study_sheet(study.path, path, "A") == 5
    assert study.read_judgements_by("A") == {1: True, 2: False, 3: True, 4: False, 5: True}


@pytest.mark.parametrize(("encoding", "delimiter"), [("utf-16", "\t"), ("utf-8-sig", ";")])
def test_csv_reads_back_as_a_spreadsheet_saves_it(tmp_path, encoding, delimiter):
    lexicon = make_candidates(5, 5, [*UNUSUAL_EXPRESSIONS, "May 2004"])
    study = create_study(tmp_path / "study", lexicon)
    path, guidelines_path = phraseme.write_study_sheet(study.path, tmp_path / "a.csv")
    assert study.guidelines[0] in guidelines_path.read_text("utf-8")
    header, *rows = csv.reader(path.read_text("utf-8-sig").splitlines())
    assert not any(cell.startswith("=") for row in rows for cell in row)
    filled_rows = [
        [
            code.upper(),
            text.replace("May 2004", "May-04"),
            "y" if number % 3 else "no",
            example,
            "x",
        ]
        for number, (code, text, _, example) in enumerate(rows, 1)
    ]
    saved_rows = [["Dana's copy"], [], [*map(str.title, header), "Notes"], *filled_rows[::-1], []]
    write_csv(path, saved_rows, encoding, delimiter=delimiter)
    phraseme.read_study_sheet(study.path, path, "Dana")
    expected = {number: bool(number % 3) for number in range(1, 11)}
    assert study.read_judgements_by("Dana") == expected


def test_invalid_sheet_stores_nothing(tmp_path):
    study = create_study(tmp_path / "study")
    first_code, second_code, *_ = make_item_codes(study)
    other_study_code = make_item_codes(create_study(tmp_path / "other", seed=1))[1]
    header, valid_row = ["item", "expression", "decision"], [first_code, "", "yes"]
    for rows, message in [
        ([header, valid_row, [other_study_code, "", "no"]], "from this study"),
        ([header, valid_row, [second_code, "", "perhaps"]], "Write yes, no or nothing"),
        ([header, valid_row, [first_code, "", "no"]], "both yes and no"),
        ([header, valid_row, [second_code, study.items[5].expression, "no"]], "sorted without"),
        ([header, [first_code, "", ""]], "no yes or no"),
        ([["expression", "decision"], ["red tape", "yes"]], "lacks the columns"),
    ]:
        with pytest.raises(PhrasemeError, match=message):
            phraseme.read_study_sheet(study.path, write_csv(tmp_path / "a.csv", rows), "A")
    assert study.read_judgements() == {}


def test_sheet_overrides_earlier_judgements_only_with_replace(tmp_path):
    study = create_study(tmp_path / "study")
    study.record_judgements("A", {1: False, 2: True})
    path = write_csv(tmp_path / "a.csv", [["item", "decision"], [make_item_codes(study)[0], "yes"]])
    with pytest.raises(PhrasemeError, match="`replace=True`"):
        phraseme.read_study_sheet(study.path, path, "a")
    phraseme.read_study_sheet(study.path, path, "a", replace=True)
    assert study.read_judgements() == {"A": {1: True, 2: True}}

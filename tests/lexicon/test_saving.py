"""Replacing a lexicon file keeps the user's work, and written files hold no private path."""

import csv
import datetime
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.comments import Comment
from openpyxl.styles import Font, PatternFill

import phraseme
from phraseme import PhrasemeError
from phraseme.lexicon.saving import save_lexicon
from support.lexicons import build_entry, build_lexicon

FIRST_RUN = build_lexicon("red tape", "Armed Forces", "old boat", "of the", "green net")
SECOND_RUN = build_lexicon(
    "new term",
    build_entry("armed forces", category="name", count=30),
    build_entry("Red tape", count=20, example="A new example."),
)


def update_rows(path, apply_edits):
    """Apply `apply_edits` to a file's rows, a list of dicts, as a spreadsheet program would."""
    if path.suffix == ".xlsx":
        workbook = openpyxl.load_workbook(path)
        header, *values = workbook.active.values
    else:
        header, *values = csv.reader(path.read_text("utf-8-sig").splitlines())
    apply_edits(rows := [dict(zip(header, row, strict=True)) for row in values])
    names = list(dict.fromkeys(name for row in rows for name in row))
    lines = [names, *([row.get(name) for name in names] for row in rows)]
    if path.suffix == ".xlsx":
        workbook.active.delete_rows(1, len(values) + 1)
        for row_number, line in enumerate(lines, 1):
            for column_number, value in enumerate(line, 1):
                workbook.active.cell(row_number, column_number, value)
        workbook.save(path)
    else:
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, delimiter=";").writerows(lines)


def load_columns(path, *names):
    return [tuple(entry.get(name) or None for name in names) for entry in phraseme.load(path)]


@pytest.fixture(params=["xlsx", "csv"])
def path(request, tmp_path):
    FIRST_RUN.write(path := tmp_path / f"terms.{request.param}")
    return path


def test_untouched_file_is_replaced_whole(path):
    assert save_lexicon(SECOND_RUN, path) == []
    loaded = phraseme.load(path).table.select(SECOND_RUN.table.column_names)
    assert loaded.to_pylist() == list(SECOND_RUN)


def test_decisions_notes_edits_rows_and_columns_survive_reruns(path):
    def apply_edits(rows):
        rows[0] |= {"expression": "red tape (sth)", "category": "idiom", "Part No.": "007"}
        rows[1] |= {"decision": "Yes"}
        rows[2] |= {"note": "ask Lee", "priority": 2}
        rows[3] |= {"decision": "no"}
        rows += [{"expression": "by heart"}, {"expression": "New Term"}]
        rows.reverse()

    update_rows(path, apply_edits)
    for _ in range(3):
        SECOND_RUN.write(path)
        names = ("expression", "category", "count", "decision", "note", "Part No.", "priority")
        assert load_columns(path, *names) == [
            ("New Term", "compound", 12, "accept", None, None, None),
            ("Armed Forces", "compound", 30, "accept", None, None, None),
            ("red tape (sth)", "idiom", 20, None, None, "007", None),
            ("by heart", None, None, None, None, None, None),
            ("of the", "compound", 12, "reject", None, None, None),
            ("old boat", "compound", 12, None, "ask Lee", None, 2),
        ]
        assert phraseme.load(path)[2]["example"] == "A new example."
    build_lexicon(build_entry("old boat", example="It is back.")).write(path)
    assert load_columns(path, "example", "note")[0] == ("It is back.", "ask Lee")
    assert len(phraseme.load(path)) == 6


def test_edits_survive_a_conversion_and_a_rerun(path, tmp_path):
    def apply_edits(rows):
        rows[0]["expression"] = "red tape (sth)"
        rows.append({"expression": "by heart"})

    update_rows(path, apply_edits)
    phraseme.convert(path, copy_path := tmp_path / "copy.xlsx")
    SECOND_RUN.write(copy_path)
    assert phraseme.load(copy_path).expressions[2:] == ["red tape (sth)", "by heart"]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize("copy_count", [1, 2])
def test_edits_survive_writing_a_loaded_lexicon_and_a_rerun(path, tmp_path, suffix, copy_count):
    def apply_edits(rows):
        rows[0] |= {"expression": "red tape (sth)", "example": "My own."}
        rows[2] |= {"expression": "old ship"}

    update_rows(path, apply_edits)
    for index in range(copy_count):
        phraseme.load(path).write(path := tmp_path / f"copy{index}.{suffix}")
    SECOND_RUN.write(path)
    assert load_columns(path, "expression", "example")[1:] == [
        ("armed forces", "We like armed forces."),
        ("red tape (sth)", "My own."),
        ("old ship", "We like old boat."),
    ]


def test_full_numeric_column_of_the_users_survives_a_copy_and_a_rerun(path, tmp_path):
    def apply_edits(rows):
        for index, row in enumerate(rows):
            row |= {"priority": index + 0.5, "version": "1.10"}

    update_rows(path, apply_edits)
    phraseme.convert(path, copy_path := tmp_path / "copy.xlsx")
    update_rows(copy_path, lambda rows: rows[0].update(priority=9))
    for _ in range(2):
        SECOND_RUN.write(copy_path)
    assert load_columns(copy_path, "priority", "version")[1:3] == [(1.5, "1.10"), (9, "1.10")]


def test_title_above_the_header_is_kept(path):
    if path.suffix == ".csv":
        title = "# Draft\nGlossary of Acme\nClient:,Acme\n"
        path.write_text(title + path.read_text("utf-8-sig"), "utf-8")
    else:
        workbook = openpyxl.load_workbook(path)
        workbook.active.insert_rows(1, 3)
        workbook.active["A1"], workbook.active["B2"] = "Glossary of Acme", 2024
        workbook.save(path)
    for _ in range(2):
        assert save_lexicon(SECOND_RUN, path) == []
    assert phraseme.load(path).expressions == SECOND_RUN.expressions
    if path.suffix == ".csv":
        lines = [line.rstrip(",") for line in path.read_text("utf-8-sig").splitlines()]
        assert lines[:3] == title.splitlines()
    else:
        sheet = openpyxl.load_workbook(path).active
        values = [sheet[reference].value for reference in ("A1", "B2", "A4")]
        assert (values, sheet.freeze_panes) == (["Glossary of Acme", 2024, "expression"], "B5")


def test_cell_longer_than_excels_limit_survives_an_edit_and_a_rerun(tmp_path):
    definition = " ".join(map(str, range(20_000)))
    build_lexicon(build_entry("a b", definition=definition)).write(path := tmp_path / "a.xlsx")
    update_rows(path, lambda rows: rows[0].update(definition=rows[0]["definition"][2:]))
    SECOND_RUN.write(path)
    assert phraseme.load(path)[3]["definition"] == definition[2:]


def test_written_decisions_survive_a_rerun_of_an_untouched_file(path):
    build_lexicon(build_entry("old boat", decision="reject", Client="Acme")).write(path)
    SECOND_RUN.write(path)
    assert load_columns(path, "expression", "decision", "Client")[3:] == [
        ("old boat", "reject", "Acme")
    ]


@pytest.mark.parametrize("suffix", ["tsv", "jsonl", "parquet", "xlsx"])
def test_empty_and_converted_lexicons_are_replaced(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    for lexicon in (FIRST_RUN, FIRST_RUN[:0], SECOND_RUN):
        lexicon.write(path)
        assert phraseme.load(path).expressions == lexicon.expressions
    for row in ("a b,first", "a b,second", "c d,third"):
        (tmp_path / "glossary.csv").write_text(f"term,Definition\n{row}")
        phraseme.convert(tmp_path / "glossary.csv", path)
        assert load_columns(path, "expression", "Definition") == [tuple(row.split(","))]


def test_copied_row_is_a_new_entry(path):
    update_rows(path, lambda rows: rows.insert(0, rows[0] | {"expression": "blue tape"}))
    SECOND_RUN.write(path)
    assert phraseme.load(path).expressions == [*SECOND_RUN.expressions, "blue tape"]


def test_deleted_row_is_reported_when_it_returns(path):
    update_rows(path, lambda rows: rows.pop(0))
    [warning] = save_lexicon(SECOND_RUN, path)
    assert warning.startswith("The new lexicon lists 1 entry that you deleted")


def test_new_entry_with_the_lemmas_of_a_kept_one_is_not_reported_as_deleted(path):
    verb = build_entry("red tape", pattern="VERB NOUN", category="light-verb")
    assert save_lexicon(build_lexicon("red tape", verb), path) == []


def test_file_without_checksums_keeps_what_may_be_an_edit(tmp_path):
    (path := tmp_path / "a.csv").write_text(
        "expression,lemmas,count,pmi,decision\nred tape (sth),red tape,3,1.5,\n"
        "of the,of the,9,0.5,no\ngreen net,green net,2,2.5,\nby heart,,,,\n"
    )
    SECOND_RUN.write(path)
    assert load_columns(path, "expression", "decision", "pmi")[2:] == [
        ("red tape (sth)", None, None),
        ("of the", "reject", None),
        ("by heart", None, None),
    ]


def test_column_added_to_parquet_is_kept(tmp_path):
    FIRST_RUN.write(path := tmp_path / "a.parquet")
    pq.write_table(pq.read_table(path).append_column("rank", pa.array([5, 4, 3, 2, 1])), path)
    SECOND_RUN.write(path)
    assert [entry["rank"] for entry in phraseme.load(path)] == [None, 4, 5, 3, 2, 1]


def test_own_decisions_are_updated_but_a_conflict_raises(path):
    def write_decision(decision):
        entries = build_entry("a b", decision=decision), build_entry("c d", decision="accept")
        build_lexicon(*entries).write(path)

    write_decision("accept")
    write_decision("")
    assert load_columns(path, "decision") == [(None,), ("accept",)]
    update_rows(path, lambda rows: rows[0].update(decision="no"))
    content = path.read_bytes()
    with pytest.raises(PhrasemeError, match=r"'no' under 'decision' for a b.*'accept'"):
        write_decision("accept")
    assert path.read_bytes() == content


EDITS = st.tuples(st.integers(0, 9), st.sampled_from(["note", "example", "category", "Mine"]))
RUNS = st.lists(st.sampled_from("abcde"), min_size=1, unique=True)


@settings(max_examples=25)
@given(st.lists(st.tuples(st.lists(EDITS, max_size=3), RUNS), min_size=1, max_size=4))
def test_any_edits_and_reruns_match_a_model(tmp_path_factory, steps):
    build_lexicon("a x", "b x").write(path := tmp_path_factory.mktemp("rerun") / "a.csv")
    expected_edits = {}
    for step, (edits, letters) in enumerate(steps):

        def apply_edits(rows, edits=edits, value=f"edit {step}"):
            for index, column in edits:
                (row := rows[index % len(rows)])[column] = value
                expected_edits.setdefault(row["expression"], {})[column] = value

        update_rows(path, apply_edits)
        run = build_lexicon(*(build_entry(f"{x} x", example=f"run {step}") for x in letters))
        run.write(path)
        loaded = phraseme.load(path)
        assert sorted(loaded.expressions) == sorted({*run.expressions, *expected_edits})
        for index, entry in enumerate(loaded):
            expected = run[index] if index < len(run) else {}
            assert entry.items() >= (expected | expected_edits.get(entry["expression"], {})).items()


def test_user_sheets_are_kept(tmp_path):
    FIRST_RUN.write(path := tmp_path / "a.xlsx")
    workbook = openpyxl.load_workbook(path)
    rows = [("term", "When", None), (None, datetime.datetime(2024, 5, 1), 3.5)]
    sheet = workbook.create_sheet("Queries", 0)
    for row in rows:
        sheet.append(row)
    workbook.save(path)
    for _ in range(2):
        SECOND_RUN.write(path)
    assert list(openpyxl.load_workbook(path)["Queries"].values) == rows
    assert phraseme.load(path).expressions == SECOND_RUN.expressions


@pytest.mark.parametrize(
    ("attribute", "value", "message"),
    [
        ("comment", Comment("Check this", "Lee"), "cell comments"),
        ("value", "=LEN(A2)", "formulas"),
        ("fill", PatternFill("solid", "FFFF00"), "coloured"),
        ("font", Font(strike=True), "struck-through"),
        ("hyperlink", "https://example.org", "hyperlinks"),
    ],
)
def test_workbook_with_more_than_values_is_not_replaced(tmp_path, attribute, value, message):
    FIRST_RUN.write(path := tmp_path / "a.xlsx")
    workbook = openpyxl.load_workbook(path)
    setattr(workbook.active["D2"], attribute, value)
    workbook.save(path)
    content = path.read_bytes()
    with pytest.raises(PhrasemeError, match=message):
        SECOND_RUN.write(path)
    assert path.read_bytes() == content


@pytest.mark.parametrize("suffix", ["tbx", "tei", "xml"])
def test_edited_xml_is_not_replaced(tmp_path, suffix):
    FIRST_RUN.write(path := tmp_path / f"a.{suffix}")
    path.write_text(path.read_text().replace("boat", "ship"))
    with pytest.raises(PhrasemeError, match="may have been edited"):
        SECOND_RUN.write(path)
    assert "ship" in path.read_text()


def test_output_of_another_command_is_replaced(cli, tmp_path):
    (tmp_path / "a.txt").write_text("They cut the red tape.")
    assert cli("search", "red tape", "a.txt", "-l", "en", "-o", "out.csv")[0] == 0
    FIRST_RUN.write(tmp_path / "out.csv")
    assert phraseme.load(tmp_path / "out.csv").expressions == FIRST_RUN.expressions


def test_discover_command_keeps_decisions(cli, tmp_path, speech):
    (tmp_path / "a.txt").write_text(speech, "utf-8")
    assert cli("discover", "a.txt", "-o", "terms.xlsx")[0] == 0
    update_rows(path := tmp_path / "terms.xlsx", lambda rows: rows[7].update(decision="reject"))
    expression = phraseme.load(path).expressions[7]
    status, _, messages = cli("discover", "a.txt", "--top", "3", "-o", "terms.xlsx")
    assert status == 0 and "Kept 1 entry that" in messages
    assert load_columns(path, "expression", "decision")[3:] == [(expression, "reject")]


def read_all_bytes(directory):
    content = b""
    for path in directory.iterdir():
        content += path.read_bytes()
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                content += b"".join(map(archive.read, archive.namelist()))
        elif path.suffix == ".parquet":
            content += str(pq.read_table(path).to_pylist()).encode()
    return content


def test_files_hold_no_path_that_the_user_did_not_type(tmp_path, monkeypatch, speech):
    (directory := tmp_path / "secret-client" / "texts").mkdir(parents=True)
    (directory / "a.txt").write_text(speech, "utf-8")
    (output_directory := tmp_path / "out").mkdir()
    monkeypatch.chdir(directory.parent)
    (directory.parent / "known.txt").write_text("red tape")
    lexicon = phraseme.discover("texts", terms=True, dictionary="known.txt", exclude="known.txt")
    for suffix in ("xlsx", "parquet", "csv", "jsonl", "tbx", "tei", "html", "xml"):
        lexicon.write(output_directory / f"a.{suffix}")
    # Version 0.1.0 stored resolved paths.
    about = {"phraseme": "0.1.0", "corpus": [str(directory)]}
    phraseme.Lexicon(lexicon.table, about).write(output_directory / "old.csv")
    content = read_all_bytes(output_directory)
    assert b"texts" in content and b"secret-client" not in content


def test_lexicon_replaces_a_sketch_that_replaced_a_lexicon(demo, lexicon, tmp_path):
    path = tmp_path / "out.tsv"
    lexicon.write(path)
    phraseme.sketch("tax", demo, output=path)
    lexicon.write(path)
    assert phraseme.load(path).expressions == lexicon.expressions

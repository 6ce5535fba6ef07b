"""Writes the blind spreadsheet that a remote judge fills in, and reads it back."""

import hashlib
import json
from pathlib import Path

import pyarrow as pa

from phraseme.errors import PhrasemeError
from phraseme.formats.atomic import write_atomically
from phraseme.formats.lexicons.decisions import ACCEPT_VALUES, REJECT_VALUES, UNDECIDED_VALUES
from phraseme.formats.sheets import build_table_below_header, find_header, read_rows
from phraseme.formats.tables import check_suffix, write_bytes, write_table
from phraseme.human_evaluation.database import StudyDatabase

SHEET_SUFFIXES = (".xlsx", ".csv", ".tsv")
COLUMN_WIDTHS = {"item": 13, "expression": 34, "decision": 11, "example": 100}
GUIDELINES_WIDTH = 120
INSTRUCTIONS = "Write yes or no under decision, save the file, and send it back."
# Without vowels, a code cannot spell a month, which a spreadsheet would convert to a date.
CODE_ALPHABET = "bcdfghjkmnpqrtvw"
CODE_PREFIX_LENGTH = 6

_SheetRow = tuple[str, str, str, str]  # The columns of COLUMN_WIDTHS.


def make_item_codes(study: StudyDatabase) -> list[str]:
    """Return a code for each item, such as "kqbdtm-007": a hash of the study, then its number."""
    digest = hashlib.sha256(json.dumps(study.items).encode()).digest()[:CODE_PREFIX_LENGTH]
    prefix = "".join(CODE_ALPHABET[byte % len(CODE_ALPHABET)] for byte in digest)
    digit_count = len(str(len(study.items)))
    return [f"{prefix}-{number:0{digit_count}}" for number in range(1, len(study.items) + 1)]


def write_judging_sheet(study: StudyDatabase, path: Path) -> list[Path]:
    """Write the sheet and return the files. CSV and TSV get the guidelines in a sidecar file."""
    suffix = check_suffix(path, SHEET_SUFFIXES)
    if path.exists():
        raise PhrasemeError(f"{path} exists, and may contain judgements. Choose another `output`.")
    rows = [
        (code, item.expression, "", item.example)
        for code, item in zip(make_item_codes(study), study.items, strict=True)
    ]
    guidelines = [INSTRUCTIONS, *study.guidelines]
    if suffix == ".xlsx":
        _write_workbook(rows, guidelines, study.metadata["right_to_left"], path)
        return [path]
    write_table(pa.table(list(zip(*rows, strict=True)), names=list(COLUMN_WIDTHS)), path)
    guidelines_path = path.with_name(path.name + ".guidelines.txt")
    write_bytes(guidelines_path, (f"{line}\n".encode() for line in guidelines))
    return [path, guidelines_path]


def _write_workbook(
    rows: list[_SheetRow], guidelines: list[str], is_right_to_left: bool, path: Path
) -> None:
    from xlsxwriter import Workbook

    text_style = {"text_wrap": True, "valign": "top", "num_format": "@"}
    item_style = text_style | {"reading_order": 2 if is_right_to_left else 1}
    with (
        write_atomically(path) as temporary_path,
        temporary_path.open("wb") as file,
        Workbook(file) as workbook,
    ):
        regular_format = workbook.add_format(item_style)
        bold_format = workbook.add_format(item_style | {"bold": True})
        items_sheet = workbook.add_worksheet("Items")
        for column, (name, width) in enumerate(COLUMN_WIDTHS.items()):
            items_sheet.set_column(column, column, width, regular_format)
            # Unlike `write`, `write_string` never creates a formula or a hyperlink.
            items_sheet.write_string(0, column, name, bold_format)
            cell_format = bold_format if name == "expression" else regular_format
            for row_index, row in enumerate(rows, 1):
                if row[column]:
                    items_sheet.write_string(row_index, column, row[column], cell_format)
        decision_column = list(COLUMN_WIDTHS).index("decision")
        validation = {"validate": "list", "source": ["yes", "no"], "show_error": False}
        items_sheet.data_validation(1, decision_column, len(rows), decision_column, validation)
        items_sheet.freeze_panes(1, 0)
        if is_right_to_left:
            items_sheet.right_to_left()

        guidelines_sheet = workbook.add_worksheet("Guidelines")
        guidelines_sheet.set_column(0, 0, GUIDELINES_WIDTH, workbook.add_format(text_style))
        for row_index, line in enumerate(guidelines):
            guidelines_sheet.write_string(row_index, 0, line)
        guidelines_sheet.activate()


def import_judging_sheet(study: StudyDatabase, path: Path, judge: str, replace: bool) -> int:
    """Store the sheet's judgements and return their number. Changing one requires `replace`."""
    judgements, previous = _read_judgements(study, path), study.read_judgements_by(judge)
    changes = {item: value for item, value in judgements.items() if previous.get(item) != value}
    conflict_count = len(changes.keys() & previous.keys())
    if conflict_count and not replace:
        raise PhrasemeError(
            f"{path} differs from {conflict_count} of {judge}'s earlier judgements. "
            "Name another `judge`, or pass `replace=True`."
        )
    study.record_judgements(judge, changes)
    return len(judgements)


def _read_judgements(study: StudyDatabase, path: Path) -> dict[int, bool]:
    """Return the judgements by item number. Rows may be reordered, deleted or left blank."""
    item_numbers = {code: number for number, code in enumerate(make_item_codes(study), 1)}
    expressions = {item.expression for item in study.items}
    judgements: dict[int, bool] = {}
    for row in _read_table(path).to_pylist():
        code, value = row["item"].lower(), row["decision"].lower().removeprefix("'")
        if value in UNDECIDED_VALUES:
            continue
        if code not in item_numbers:
            raise PhrasemeError(
                f"{path} has the item {code!r}, which is not in {study.path}. "
                "Check that the sheet is from this study."
            )
        number = item_numbers[code]
        # A spreadsheet may rewrite an expression such as "May 2004", so only another item's
        # expression shows that the rows are misaligned.
        actual, expected = row.get("expression"), study.items[number - 1].expression
        if actual != expected and actual in expressions:
            raise PhrasemeError(
                f"{path} has {actual!r} in the row of {code}, which is {expected!r}. "
                "Some columns were sorted without the others: undo that."
            )
        if value not in ACCEPT_VALUES | REJECT_VALUES:
            raise PhrasemeError(f"{path} has {value!r} for {code}. Write yes, no or nothing.")
        judgement = value in ACCEPT_VALUES
        if judgements.setdefault(number, judgement) != judgement:
            raise PhrasemeError(f"{path} has both yes and no for {code}. Delete one of the rows.")
    if not judgements:
        raise PhrasemeError(f"{path} has no yes or no in the column 'decision'. Was it saved?")
    return judgements


def _read_table(path: Path) -> pa.Table:
    rows = read_rows(path)
    header_index = find_header(rows, ["item"])
    if header_index is not None:
        table = build_table_below_header(rows, header_index)
        if "decision" in table.column_names:
            return table
    raise PhrasemeError(
        f"{path} lacks the columns 'item' and 'decision'. "
        "Create a sheet with `phraseme.write_study_sheet()`."
    )

"""Small lexicons, and editing their exports as a spreadsheet user would."""

import csv
from contextlib import contextmanager

import openpyxl
import pyarrow as pa

import phraseme
from phraseme.lexicon.loading import load_lexicon
from phraseme.lexicon.review.exporting import build_reviewed_lexicon
from phraseme.lexicon.review.importing import open_review
from phraseme.lexicon.review.store import get_decisions_path


def make_entry(expression, category="compound", count=10, lemmas=None, forms=(), **columns):
    return {
        "expression": expression,
        "lemmas": lemmas or expression.lower(),
        "pattern": "VERB ADP" if category.startswith("verb") else "ADJ NOUN",
        "category": category,
        "count": count,
        "score": 0.5,
        "variants": [{"form": form, "count": count} for form in forms or [expression]],
        **columns,
    }


ENTRIES = [
    make_entry("carry out", "verb-particle", 30, forms=["carried out"]),
    make_entry("carry-out", "compound", 5, lemmas="carry out"),
    make_entry("Armed Forces", "name", 90, lemmas="armed force"),
    make_entry("red tape", count=40),
    make_entry("élan vital", count=2),
]
CARRY_OUT, CARRY_OUT_NOUN, ARMED_FORCES, RED_TAPE, ELAN_VITAL = range(len(ENTRIES))


def write_entries(path, entries=ENTRIES, word_count=1000):
    about = {"language": "en", "words": word_count}
    phraseme.Lexicon(pa.Table.from_pylist(entries), about).write(path)
    return path


def open_review_file(path):
    return open_review(load_lexicon(path, apply_decisions=False), get_decisions_path(path))


def get_entries(review):
    """Return the reviewed entries by expression."""
    return {entry["expression"]: entry for entry in build_reviewed_lexicon(review)}


def get_values(review, column):
    """Return the non-empty values of a column by expression."""
    return {name: entry[column] for name, entry in get_entries(review).items() if entry[column]}


@contextmanager
def open_sheet_rows(path):
    """Yield the rows of an XLSX or CSV file as a list of dicts, and save the list afterwards."""
    if path.suffix == ".csv":
        with path.open(encoding="utf-8-sig", newline="") as file:
            header, *lines = csv.reader(file)
    else:
        workbook = openpyxl.load_workbook(path)
        header, *lines = workbook.active.values
    rows = [dict(zip(header, line, strict=True)) for line in lines]
    yield rows
    header = list(dict.fromkeys(name for row in rows for name in row)) or header
    lines = [header, *([row.get(name) for name in header] for row in rows)]
    if path.suffix == ".csv":
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file).writerows(lines)
        return
    workbook.active.delete_rows(1, workbook.active.max_row)
    for row_number, line in enumerate(lines, 1):
        for column_number, value in enumerate(line, 1):
            workbook.active.cell(row_number, column_number, value)
    workbook.save(path)


def set_cells(path, expression, /, **cells):
    """Type `cells` into the row of `expression`."""
    with open_sheet_rows(path) as rows:
        [row] = [row for row in rows if row["expression"] == expression]
        row.update(cells)

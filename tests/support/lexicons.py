"""Builders of glossary files and small lexicons."""

import openpyxl
import pyarrow as pa

import phraseme

ABOUT = {"language": "en", "target_language": "fr", "words": 900, "tokens": 1000}


def build_entry(expression, **columns):
    """Return a row such as `discover` produces."""
    return {
        "expression": expression,
        "lemmas": expression.lower(),
        "pattern": "ADJ NOUN",
        "category": "compound",
        "count": 12,
        "score": 0.25,
        "variants": [{"form": expression, "count": 12}],
        "example": f"We like {expression}.",
    } | columns


def build_lexicon(*entries, about=ABOUT):
    """Each entry is a row, or an expression for `build_entry`."""
    rows = [build_entry(entry) if isinstance(entry, str) else entry for entry in entries]
    return phraseme.Lexicon(pa.Table.from_pylist(rows), about)


def write_sheets(path, sheets):
    """Write a workbook from a mapping of sheet names to rows."""
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save(path)
    return path

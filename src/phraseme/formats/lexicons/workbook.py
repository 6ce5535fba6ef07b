"""Write a lexicon as an Excel workbook, with its metadata on a second sheet.

XlsxWriter produces everything but the entries. Their XML is built a column at a time, which is
many times faster than XlsxWriter's call for each cell.
"""

import io
import json
import re
from collections.abc import Iterator, Mapping
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any, TypeAlias
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.errors import PhrasemeError
from phraseme.formats.atomic import write_atomically
from phraseme.formats.lexicons.columns import (
    HIDDEN_COLUMNS,
    REVIEW_COLUMNS,
    Metadata,
    is_numeric_type,
    is_right_to_left,
)
from phraseme.formats.lexicons.decisions import ACCEPT, REJECT
from phraseme.formats.lexicons.long_cells import REMAINDERS_KEY, split_long_cells
from phraseme.formats.lexicons.metadata import CHECKSUMS_KEY, add_format_version
from phraseme.formats.lexicons.termbase_columns import DETAILS_COLUMN
from phraseme.formats.lexicons.xml_columns import XML_BATCH_SIZE, escape_xml_column
from phraseme.formats.tables import format_column
from phraseme.formats.workbooks import METADATA_SHEET
from phraseme.runtime.arrays import join_columns, join_to_bytes, map_where, match_regex, to_numpy
from phraseme.tags import CATEGORIES

# The typed cell values of a sheet, row by row.
SheetValues: TypeAlias = list[list[Any]]

# Excel's limits. The header takes one row.
MAX_EXCEL_ROWS, MAX_EXCEL_COLUMNS = 1_048_575, 16_384
ENTRIES_SHEET, ENTRIES_PART = "Lexicon", "xl/worksheets/sheet1.xml"
LEADING_COLUMNS = ("expression", "decision", "category", "note")
DROP_DOWN_VALUES = {"decision": (ACCEPT, REJECT), "category": CATEGORIES}
HEADER_COLOR = "27496D"
DECISION_COLORS = {ACCEPT: "#D9F0DD", REJECT: "#F8DEDC"}
MIN_COLUMN_WIDTHS = {"note": 24, "category": 16, "expression": 24}
MAX_NUMBER_WIDTH, MAX_TEXT_WIDTH = 14, 60
DATE_FORMATS = {
    datetime: "yyyy-mm-dd hh:mm:ss",
    date: "yyyy-mm-dd",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}
# XLSX escapes these as _x0001_, so text that looks like such an escape must be escaped too.
CONTROL_CHARACTER = "[\x00-\x08\x0b-\x1f\ufffe\uffff]"


def write_workbook(
    table: pa.Table,
    about: Metadata,
    path: Path,
    user_sheets: Mapping[str, SheetValues] | None = None,
    title_rows: SheetValues | None = None,
) -> list[str]:
    """Write the entries below `title_rows`, then `user_sheets`, then the metadata."""
    title_rows = title_rows or []
    if len(table) + len(title_rows) > MAX_EXCEL_ROWS or table.num_columns > MAX_EXCEL_COLUMNS:
        raise PhrasemeError(
            f"Excel holds {MAX_EXCEL_ROWS:,} rows of {MAX_EXCEL_COLUMNS:,} columns, but this "
            f"lexicon has {len(table):,} of {table.num_columns:,}. Raise `min_count`, or use CSV."
        )
    for name in REVIEW_COLUMNS:
        if name not in table.column_names:
            table = table.append_column(name, pa.repeat("", len(table)))
    table = table.select(
        [name for name in LEADING_COLUMNS if name in table.column_names]
        + [name for name in table.column_names if name not in LEADING_COLUMNS]
    )
    table, remainders = split_long_cells(table)
    about = about | {REMAINDERS_KEY: remainders} if remainders else about
    template, style_ids = _build_template(table, about, user_sheets or {}, title_rows)
    with (
        write_atomically(path, record=False) as temporary_path,
        ZipFile(temporary_path, "w", ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for name in template.namelist():
            prefix, end_tag, suffix = template.read(name).partition(b"</sheetData>")
            with archive.open(name, "w") as part:
                part.write(prefix)
                if name == ENTRIES_PART:
                    part.writelines(_serialize_rows(table, style_ids, len(title_rows) + 2))
                part.write(end_tag + suffix)
    return []


def _build_template(
    table: pa.Table,
    about: Metadata,
    user_sheets: Mapping[str, SheetValues],
    title_rows: SheetValues,
) -> tuple[ZipFile, list[int]]:
    """Return the workbook without its entries, and the style id of each column."""
    import xlsxwriter

    workbook = xlsxwriter.Workbook(buffer := io.BytesIO(), {"in_memory": True})
    header_style = workbook.add_format(
        {"bold": True, "font_color": "white", "bg_color": f"#{HEADER_COLOR}"}
    )
    # A cell formatted as text stays text when someone edits it.
    text_style, integer_style, general_style = (
        workbook.add_format({"num_format": code}) for code in ("@", "#,##0", "General")
    )
    is_name_taken = ENTRIES_SHEET.lower() in map(str.lower, user_sheets)
    sheet = workbook.add_worksheet(
        f"{ENTRIES_SHEET} (phraseme)" if is_name_taken else ENTRIES_SHEET
    )
    _write_values(workbook, sheet, title_rows)
    header_row = len(title_rows)
    styles = []
    for index, field in enumerate(table.schema):
        if pa.types.is_integer(field.type):
            styles.append(integer_style)
        elif pa.types.is_floating(field.type) or pa.types.is_boolean(field.type):
            styles.append(general_style)
        else:
            styles.append(text_style)
        sheet.write_string(header_row, index, field.name, header_style)
        # A key must move with its row when rows are sorted, but nobody needs to read it.
        options = {"hidden": field.name in (*HIDDEN_COLUMNS, DETAILS_COLUMN)}
        sheet.set_column(
            index, index, _compute_width(field.name, table[index]), styles[-1], options
        )
        if values := DROP_DOWN_VALUES.get(field.name):
            rule = {"validate": "list", "source": list(values), "show_error": False}
            sheet.data_validation(header_row + 1, index, MAX_EXCEL_ROWS, index, rule)
    for decision, color in DECISION_COLORS.items():
        fill = workbook.add_format({"bg_color": color})
        rule = {"type": "formula", "criteria": f'=$B{header_row + 2}="{decision}"', "format": fill}
        sheet.conditional_format(header_row + 1, 0, MAX_EXCEL_ROWS, 1, rule)
    sheet.freeze_panes(header_row + 1, 1)
    sheet.autofilter(header_row, 0, header_row + len(table), table.num_columns - 1)
    sheet.dim_rowmax = header_row + len(table)
    if is_right_to_left(table, about):
        sheet.right_to_left()

    for name, rows in user_sheets.items():
        _write_values(workbook, user_sheet := workbook.add_worksheet(name), rows)
        user_sheet.autofit()
    _add_metadata_sheet(workbook, about, header_style, text_style)
    workbook.close()
    return ZipFile(buffer), [style.xf_index for style in styles]


def _write_values(workbook: Any, sheet: Any, rows: SheetValues) -> None:
    date_styles = {
        value_type: workbook.add_format({"num_format": code})
        for value_type, code in DATE_FORMATS.items()
    }
    for row_index, row in enumerate(rows):
        for column_index, value in enumerate(row):
            if not isinstance(value, str):
                sheet.write(row_index, column_index, value, date_styles.get(type(value)))
            elif value:  # `write` would turn text that starts with = into a formula.
                sheet.write_string(row_index, column_index, value)


def _add_metadata_sheet(workbook: Any, about: Metadata, header_style: Any, text_style: Any) -> None:
    sheet = workbook.add_worksheet(METADATA_SHEET)
    sheet.set_column(0, 0, MAX_NUMBER_WIDTH)
    sheet.set_column(1, 1, MAX_TEXT_WIDTH, text_style)
    for row_index, (key, value) in enumerate(add_format_version(about).items()):
        sheet.write_string(row_index, 0, key, header_style)
        # No piece ends with a space, which a reader would strip.
        for column_index, piece in enumerate(re.findall(r".{0,30000}\S", json.dumps(value)), 1):
            sheet.write_string(row_index, column_index, piece)
        if key in (CHECKSUMS_KEY, REMAINDERS_KEY):
            sheet.set_row(row_index, options={"hidden": True})


def _compute_width(name: str, column: pa.ChunkedArray) -> float:
    """Return a width that fits nearly all cells, and the header beside its filter button."""
    lengths = to_numpy(pc.utf8_length(format_column(column[:2000].combine_chunks())))
    typical_length = np.quantile(lengths, 0.97) if len(lengths) else 0
    min_width = MIN_COLUMN_WIDTHS.get(name, len(name) + 4)
    max_width = MAX_NUMBER_WIDTH if is_numeric_type(column.type) else MAX_TEXT_WIDTH
    return float(np.clip(typical_length + 2, min_width, max(min_width, max_width)))


def _serialize_rows(
    table: pa.Table, style_ids: list[int], first_row_number: int
) -> Iterator[bytes]:
    """Yield the <row> elements."""
    from xlsxwriter.utility import xl_col_to_name

    for start in range(0, len(table), XML_BATCH_SIZE):
        batch = table.slice(start, XML_BATCH_SIZE)
        row_numbers, cells = join_columns(np.arange(len(batch)) + start + first_row_number), []
        for index, style_id in enumerate(style_ids):
            contents = _format_cell_contents(batch[index].combine_chunks())
            reference = (f'<c r="{xl_col_to_name(index)}', row_numbers, f'" s="{style_id}"')
            cells.append(join_columns(*reference, contents, "</c>").fill_null(""))
        yield join_to_bytes(join_columns('<row r="', row_numbers, '">', *cells, "</row>"))


def _format_cell_contents(column: pa.Array) -> pa.Array:
    """Return what follows each cell's style (null if it is empty)."""
    if pa.types.is_boolean(column.type):
        return join_columns(' t="b"><v>', pc.cast(column, pa.int8()), "</v>")
    if is_numeric_type(column.type):  # Excel has no infinity, so it is written as text.
        as_text = join_columns(' t="inlineStr"><is><t>', column, "</t></is>")
        as_number = join_columns("><v>", column, "</v>")
        return pc.if_else(pc.is_finite(column), as_number, as_text)
    texts = format_column(column)
    texts = map_where(match_regex(texts, f"{CONTROL_CHARACTER}|_x"), _escape_controls, texts)
    prefix = ' t="inlineStr"><is><t xml:space="preserve">'
    contents = join_columns(prefix, escape_xml_column(texts), "</t></is>")
    return pc.if_else(pc.equal(texts, ""), None, contents)


def _escape_controls(text: str) -> str:
    pattern = f"{CONTROL_CHARACTER}|_(?=x[0-9A-Fa-f]{{4}})"
    return re.sub(pattern, lambda match: f"_x{ord(match[0]):04X}_", text)

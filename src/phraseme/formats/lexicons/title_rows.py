"""The title that a user has typed above the header of a CSV or TSV lexicon."""

import csv
import io
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

import pyarrow as pa

from phraseme.formats.sheets import PREAMBLE, Row
from phraseme.formats.tables import serialize_delimited, write_bytes
from phraseme.formats.text import open_text


def read_title_rows(path: Path, rows_above_header: Sequence[Row]) -> list[list[str]]:
    """Return each leading comment line, which the reader of rows skips, and then the rows."""
    with open_text(path) as file:
        comments = [line for line in takewhile(PREAMBLE.match, file) if line.startswith("#")]
    return [*([line.rstrip()] for line in comments), *map(list, rows_above_header)]


def write_titled_table(table: pa.Table, path: Path, title_rows: Sequence[list[str]]) -> None:
    """Write a CSV or TSV file. The title is written as it was read, without formula escapes."""
    is_csv = path.suffix.lower() == ".csv"
    delimiter = "," if is_csv else "\t"
    title = io.StringIO()
    title.write("\ufeff" * is_csv)  # Without it, Excel reads UTF-8 as the local code page.
    writer = csv.writer(title, delimiter=delimiter, lineterminator="\n")
    for row in title_rows:
        if len(row) == 1 and PREAMBLE.match(row[0]):
            title.write(f"{row[0]}\n")
        else:  # Equal widths let the delimiter be detected.
            writer.writerow(row + [""] * (table.num_columns - len(row)))
    write_bytes(path, serialize_delimited(table, delimiter), prefix=title.getvalue().encode())

"""The data sets of Evert's UCS toolkit, which hold two-word candidates."""

from pathlib import Path

import pyarrow as pa

from phraseme.errors import PhrasemeError
from phraseme.formats.lexicons.columns import (
    INNER_SPACE,
    Metadata,
    build_table_from_rows,
    get_lemmas_or_forms,
    require_counts,
)
from phraseme.formats.lexicons.signatures import UCS_FIELDS
from phraseme.formats.tables import write_bytes


def write_ucs(table: pa.Table, about: Metadata, path: Path) -> list[str]:
    """Write the two-word entries. Return a warning if there are others."""
    require_counts(table, about, "The UCS format")
    ids = table["id"].to_pylist() if "id" in table.column_names else range(1, len(table) + 1)
    columns = (get_lemmas_or_forms(table, about), table["count"], table["word_counts"])
    rows = [
        [entry_id, *words.split(" "), count, *word_counts, about["tokens"]]
        for entry_id, words, count, word_counts in zip(
            ids, *(column.to_pylist() for column in columns), strict=True
        )
        if words.count(" ") == 1 and word_counts
    ]
    lines = ("\t".join(map(str, row)).replace(INNER_SPACE, " ") for row in [UCS_FIELDS, *rows])
    write_bytes(path, iter(["\n".join([f"##:: size = {len(rows)}", *lines, ""]).encode()]))
    if omitted_count := len(table) - len(rows):
        return [f"UCS holds only word pairs, so {omitted_count:,} entries are left out."]
    return []


def parse_ucs(text: str, name: str) -> tuple[pa.Table, Metadata]:
    lines = [line.split("\t") for line in text.splitlines() if line.strip() and line[0] != "#"]
    rows, token_count = [], None
    try:
        for cells in (dict(zip(lines[0], line, strict=True)) for line in lines[1:]):
            words = " ".join(cells[field].replace(" ", INNER_SPACE) for field in ("l1", "l2"))
            count, *word_counts, token_count = (
                round(float(cells[field])) for field in UCS_FIELDS[3:]
            )
            counts = {"count": count, "word_counts": word_counts}
            rows.append({"expression": words, "lemmas": words, **counts, "id": cells.get("id")})
    except (KeyError, ValueError) as error:
        raise PhrasemeError(f"{name} must have the columns {', '.join(UCS_FIELDS)}.") from error
    return build_table_from_rows(rows), {"tokens": token_count}

"""Checksums of the cells that phraseme wrote, which later show which cells a user has edited."""

import base64
import zlib
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.formats.lexicons.columns import (
    HIDDEN_COLUMNS,
    get_lemmas_or_forms,
    get_string_column,
    is_numeric_type,
    is_user_column,
)
from phraseme.runtime.arrays import Array, join_columns

CHECKSUM_TYPE = np.dtype("<u4")
READ_ONLY_COLUMNS = ("lemmas", "pattern", "document", "word_counts", *HIDDEN_COLUMNS)


@dataclass(frozen=True)
class CellChecksums:
    """Unordered CRC-32 sets, so that sorting a sheet or moving its columns changes nothing.

    Attributes:
        rows: The checksum of each row's lemmas, or of its expression if it has none.
        columns: For each column, the checksums of that identifier with the row's cell. None for
            a column that is always recomputed.
    """

    rows: Array
    columns: dict[str, Array | None]

    @classmethod
    def from_table(cls, table: pa.Table, measure_names: Collection[str]) -> Self:
        """Compute the checksums. `measure_names` are the result of `list_measure_columns`."""
        columns = {
            name: None
            if name in measure_names or is_read_only(table, name)
            else compute_checksums(table, name)
            for name in table.column_names
        }
        return cls(compute_checksums(table), columns)

    @classmethod
    def from_json(cls, record: Any) -> Self | None:
        """Return None if the record is missing or corrupt."""

        def decode(text: str) -> Array:
            return np.frombuffer(base64.b64decode(text, validate=True), CHECKSUM_TYPE)

        try:
            columns = record["columns"].items()
            return cls(
                decode(record["rows"]),
                {name: None if text is None else decode(text) for name, text in columns},
            )
        except (TypeError, KeyError, AttributeError, ValueError):
            return None

    def intersect(self, original: "CellChecksums") -> "CellChecksums":
        """Return the checksums of the rows and cells that are still as `original` has them."""
        columns: dict[str, Array | None] = {}
        for name, values in self.columns.items():
            if values is None or name == "known":  # `convert` may have computed it since.
                columns[name] = values
            elif (original_values := original.columns.get(name)) is not None:
                columns[name] = values[np.isin(values, original_values)]
        return CellChecksums(self.rows[np.isin(self.rows, original.rows)], columns)

    def to_json(self) -> dict[str, Any]:
        def encode(checksums: Array | None) -> str | None:
            return None if checksums is None else base64.b64encode(checksums.tobytes()).decode()

        columns = {name: encode(checksums) for name, checksums in self.columns.items()}
        return {"rows": encode(self.rows), "columns": columns}


def is_read_only(table: pa.Table, name: str) -> bool:
    """Tell whether a column is an identifier, a count or a score, which users do not edit."""
    is_number = is_numeric_type(table[name].type) and not is_user_column(name)
    return name in READ_ONLY_COLUMNS or is_number


def compute_checksums(table: pa.Table, column: str | None = None) -> Array:
    """Return a uint32 for each row: of its identifier, and of its cell in `column` if given."""
    texts = get_lemmas_or_forms(table, {}).fill_null("")
    if column is not None:
        # Reading a sheet strips each cell.
        texts = join_columns(texts, "\t", pc.utf8_trim_whitespace(get_string_column(table, column)))
    encoded = pc.cast(texts, pa.binary()).to_numpy(zero_copy_only=False)
    return np.fromiter(map(zlib.crc32, encoded), CHECKSUM_TYPE, len(encoded))

"""Text that exceeds Excel's limit for a cell. The rest of it is stored in the metadata sheet."""

import re
import zlib

import pyarrow as pa
import pyarrow.compute as pc

from phraseme.formats.tables import format_column
from phraseme.runtime.arrays import map_where, match_regex, to_numpy

MAX_CELL_LENGTH = 32_767  # in UTF-16 code units
# The key in a workbook's metadata of the remainders, by the id in each cell's marker.
REMAINDERS_KEY = "cell_remainders"
MARKER = r" \[continued: ([0-9a-f]{8})\]"
MAX_VISIBLE_LENGTH = MAX_CELL_LENGTH - len(" [continued: 01234567]")


def split_long_text(text: str) -> tuple[str, dict[str, str]]:
    """Return what the cell shows, and the remainder by its id. A text that fits has none."""
    encoded = text.encode("utf-16-le")
    if len(encoded) <= 2 * MAX_CELL_LENGTH:
        return text, {}
    start = encoded[: 2 * MAX_VISIBLE_LENGTH].decode("utf-16-le", "ignore")
    remainder_id = f"{zlib.crc32(encoded):08x}"
    return f"{start} [continued: {remainder_id}]", {remainder_id: text[len(start) :]}


def split_long_cells(table: pa.Table) -> tuple[pa.Table, dict[str, str]]:
    """Return a table whose cells all fit, and their remainders."""
    remainders: dict[str, str] = {}

    def truncate_text(text: str) -> str:
        visible_text, remainder = split_long_text(text)
        remainders.update(remainder)
        return visible_text

    for index, field in enumerate(table.schema):
        if field.type == pa.string() or pa.types.is_list(field.type):
            texts = format_column(table[index].combine_chunks())
            may_overflow = to_numpy(pc.binary_length(texts)) > MAX_CELL_LENGTH
            table = table.set_column(
                index, field.name, map_where(may_overflow, truncate_text, texts)
            )
    return table, remainders


def restore_long_cells(texts: pa.Array, remainders: dict[str, str]) -> pa.Array:
    """Replace each marker by its remainder, even in a cell that was edited since."""

    def restore_text(text: str) -> str:
        return re.sub(MARKER, lambda marker: str(remainders.get(marker[1], marker[0])), text)

    return map_where(match_regex(texts, MARKER), restore_text, texts)

"""ARFF, the format of Weka."""

import csv
import re
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from phraseme.errors import PhrasemeError
from phraseme.formats.lexicons.columns import (
    Metadata,
    get_class_column_names,
    get_feature_column_names,
)
from phraseme.formats.lexicons.signatures import ARFF_RELATION_LINE
from phraseme.formats.tables import ROW_BATCH_SIZE
from phraseme.runtime.arrays import join_columns, join_to_bytes, to_arrow_strings

# The name in single quotes, in double quotes or bare; then the type.
ATTRIBUTE = re.compile(r"""(?im)^\s*@attribute\s+(?:'([^']*)'|"([^"]*)"|(\S+))\s+(\S.*?)\s*$""")
BOOLEANS = {"true": True, "false": False, "yes": True, "no": False, "1": True, "0": False}
MISSING_VALUE = "?"


def _quote_strings(texts: pa.Array) -> pa.Array:
    return join_columns("'", pc.replace_substring_regex(texts, r"(['\\])", r"\\\1"), "'")


def serialize_arff(table: pa.Table, _: Metadata) -> Iterator[bytes]:
    """Yield the expression, the features, and last the classes, where Weka expects them."""
    count_columns = ["count"] if "count" in table.column_names else []
    types = {"expression": "string"}
    types |= dict.fromkeys([*count_columns, *get_feature_column_names(table)], "real")
    types |= dict.fromkeys(get_class_column_names(table), "{True,False}")
    quoted_names = _quote_strings(to_arrow_strings(types)).to_pylist()
    attributes = map("@attribute {} {}".format, quoted_names, types.values())
    yield "\n".join([ARFF_RELATION_LINE, *attributes, "@data\n"]).encode()
    for batch in table.select(list(types)).to_batches(ROW_BATCH_SIZE):
        cells = [_quote_strings(batch[0])]
        for column in batch.columns[1:]:
            values = pc.if_else(column, "True", "False") if column.type == pa.bool_() else column
            cells.append(join_columns(values).fill_null(MISSING_VALUE))
        yield join_to_bytes(join_columns(join_columns(*cells, separator=","), "\n"))


def parse_arff(text: str, name: str) -> tuple[pa.Table, Metadata]:
    header, *body = re.split(r"(?im)^\s*@data\s*$", text, maxsplit=1)
    types = {"".join(match[:3]): match[3].lower() for match in ATTRIBUTE.findall(header)}
    lines = (line for line in "".join(body).splitlines() if line.strip()[:1] not in ("", "%"))
    rows = list(csv.reader(lines, quotechar="'", escapechar="\\", skipinitialspace=True))
    if not body or any(len(row) != len(types) for row in rows):
        raise PhrasemeError(f"{name} must have a line @data, then one value for each @attribute.")
    columns = {"expression": pa.repeat("", len(rows))}
    for index, (attribute, type_name) in enumerate(types.items()):
        cells = [None if row[index] == MISSING_VALUE else row[index].strip() for row in rows]
        try:
            columns[attribute] = _parse_values(cells, type_name)
        except pa.ArrowInvalid as error:
            raise PhrasemeError(f"{name}, attribute {attribute}: {error}.") from error
    return pa.table(columns), {}


def _parse_values(cells: list[str | None], type_name: str) -> pa.Array:
    if type_name in ("real", "numeric", "integer"):
        return pc.cast(pa.array(cells, pa.string()), pa.float64())
    if set(re.findall(r"[^{},\s']+", type_name)) <= BOOLEANS.keys():
        return pa.array([BOOLEANS.get(str(cell).lower()) for cell in cells], pa.bool_())
    return pa.array(cells, pa.string())

"""Read a lexicon from Parquet or JSON Lines, whose columns already have types."""

import re
from itertools import accumulate
from pathlib import Path

import pyarrow as pa

from phraseme.errors import PhrasemeError
from phraseme.formats.datasets import read_dataset
from phraseme.formats.lexicons.columns import Metadata
from phraseme.formats.lexicons.direction import set_language
from phraseme.formats.lexicons.metadata import PARQUET_METADATA_KEY, read_metadata
from phraseme.formats.lexicons.schema import normalize_column_types
from phraseme.formats.lexicons.spreadsheet import normalize_column_names
from phraseme.formats.lexicons.term_column import TermSelection
from phraseme.formats.sheets import iter_lines
from phraseme.formats.text import get_display_name
from phraseme.formats.word_lists import MAX_LIST_LINE_LENGTH, iter_json_objects, read_wiktextract

MAX_JSON_DEPTH = 100
JSON_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?')
# Keys of Wiktextract's records besides `word`. The first record may be a redirect.
WIKTEXTRACT_KEYS = {"forms", "senses", "lang_code", "pos", "redirect"}


def read_parquet(path: Path, selection: TermSelection) -> tuple[pa.Table, Metadata, list[str]]:
    table = read_dataset(path)
    about = read_metadata(path, (table.schema.metadata or {}).get(PARQUET_METADATA_KEY))
    return _normalize_table(table, about, selection, path)


def read_json_lines(path: Path, selection: TermSelection) -> tuple[pa.Table, Metadata, list[str]]:
    """Read an object for each entry, or an extract of Wiktionary."""
    _, first_record = next(iter_json_objects(path), (0, {}))
    keys = first_record.keys()
    if "expression" not in keys and (keys == {"word"} or _is_wiktextract_record(first_record)):
        return read_wiktextract(path), {}, []
    about = read_metadata(path)
    if not keys:
        return pa.table({"expression": pa.array([], pa.string())}), about, []
    _check_depth(path)
    return _normalize_table(read_dataset(path), about, selection, path)


def _is_wiktextract_record(record: dict[str, object]) -> bool:
    return ("word" in record or "redirect" in record) and not WIKTEXTRACT_KEYS.isdisjoint(record)


def _normalize_table(
    table: pa.Table, about: Metadata, selection: TermSelection, path: Path
) -> tuple[pa.Table, Metadata, list[str]]:
    table = normalize_column_types(table)
    table, language = normalize_column_names(table, selection, about, get_display_name(path))
    return table, set_language(about, language) if language else about, []


def _check_depth(path: Path) -> None:
    """Raise at a line nested so deeply that Arrow's recursive parser could overflow the stack."""
    for number, line in iter_lines(path, None, MAX_LIST_LINE_LENGTH):
        if line.count("[") + line.count("{") <= MAX_JSON_DEPTH:
            continue
        brackets = re.findall(r"[\[\]{}]", JSON_STRING.sub("", line))
        depths = accumulate(1 if bracket in "[{" else -1 for bracket in brackets)
        if max(depths, default=0) > MAX_JSON_DEPTH:
            raise PhrasemeError(
                f"{get_display_name(path)}:{number} nests its values more than {MAX_JSON_DEPTH} "
                "deep. Write one flat object for each entry."
            )

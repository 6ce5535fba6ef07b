"""The lexicon file formats, and reading and writing by a file's suffix or content."""

import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TypeAlias
from zipfile import BadZipFile, ZipFile

import pyarrow as pa

from phraseme.errors import PhrasemeError
from phraseme.formats.datasets import DATASET_SUFFIXES, iter_dataset_chunks
from phraseme.formats.language_names import get_primary_language
from phraseme.formats.lazy import import_on_call
from phraseme.formats.lexicons import signatures
from phraseme.formats.lexicons.columns import Metadata
from phraseme.formats.lexicons.headers import ColumnRole, classify_header
from phraseme.formats.lexicons.metadata import (
    PARQUET_METADATA_KEY,
    SIDECAR_SUFFIX,
    get_sidecar_path,
    serialize_metadata,
)
from phraseme.formats.lexicons.schema import (
    drop_blank_terms,
    normalize_column_types,
    normalize_terms,
)
from phraseme.formats.lexicons.spreadsheet import read_spreadsheet
from phraseme.formats.lexicons.structured import read_json_lines, read_parquet
from phraseme.formats.lexicons.term_column import TermSelection
from phraseme.formats.lexicons.title_rows import write_titled_table
from phraseme.formats.lexicons.workbook import SheetValues, write_workbook
from phraseme.formats.sheets import MAX_HEADER_ROW, iter_sheets
from phraseme.formats.tables import write_bytes, write_table
from phraseme.formats.text import get_display_name, get_format_suffix, open_text
from phraseme.formats.word_lists import WORDNET_LINE, is_dela, read_dela, read_wordnet
from phraseme.formats.workbooks import METADATA_SHEET

# A reader returns the table, its metadata and warnings. A writer returns warnings.
Reader: TypeAlias = Callable[[Path, TermSelection], tuple[pa.Table, Metadata, list[str]]]
Writer: TypeAlias = Callable[[pa.Table, Metadata, Path], list[str]]

SAMPLE_LENGTH = 10_000
XML_PROLOG = r"(?s)\A\s*(?:<[?!].*?)?"
EXPRESSION_HEADER = r'(?m)(?:^|[\t,;{])\ufeff?"?expression"?(?:[\t,;:]|\r?$)'
TABLE_HEADER_SIGNATURE = r'\A(?:\{"expression": .*"lemmas": |expression\b.*[\t,;]lemmas[\t,;])'


@dataclass(frozen=True)
class LexiconFormat:
    """How to recognize, read and write one format."""

    read: Reader | None = None
    write: Writer | None = None
    # Matches the start of any file in this format, whatever its suffix.
    signature: str | None = None
    # Matches the start of a file in this format that phraseme wrote.
    phraseme_signature: str | None = None
    is_binary: bool = False
    # The suffix alone does not identify a lexicon, because corpora have it too.
    has_ambiguous_suffix: bool = False
    # The format stores every column, so a user's changes are merged when a file is replaced.
    is_table: bool = False
    # A format of mwetoolkit, Weka or UCS: it holds counts and measures, but no decisions.
    is_candidate_format: bool = False


def write_lexicon_table(
    table: pa.Table, about: Metadata, path: Path, title_rows: SheetValues | None = None
) -> list[str]:
    """Write the metadata into a Parquet file, or to the sidecar file of a text table.

    `title_rows` stand above the header of a CSV or TSV file.
    """
    record = serialize_metadata(about)
    if title_rows:
        write_titled_table(table, path, title_rows)
    else:
        write_table(table.replace_schema_metadata({PARQUET_METADATA_KEY: record}), path)
    if path.suffix.lower() != ".parquet":
        write_bytes(get_sidecar_path(path), iter([record]))
    return []


def _make_reader(parse: Callable[[str, str], tuple[pa.Table, Metadata]]) -> Reader:
    def read(path: Path, _: TermSelection) -> tuple[pa.Table, Metadata, list[str]]:
        with open_text(path) as file:
            return *parse(file.read(), get_display_name(path)), []

    return read


def _make_writer(serialize: Callable[[pa.Table, Metadata], Iterator[bytes]]) -> Writer:
    def write(table: pa.Table, about: Metadata, path: Path) -> list[str]:
        write_bytes(path, serialize(table, about))
        return []

    return write


_DELIMITED = LexiconFormat(
    read_spreadsheet, write_lexicon_table, phraseme_signature=TABLE_HEADER_SIGNATURE, is_table=True
)
LEXICON_FORMATS = {
    ".tsv": _DELIMITED,
    ".csv": _DELIMITED,
    ".jsonl": LexiconFormat(
        read_json_lines,
        write_lexicon_table,
        phraseme_signature=TABLE_HEADER_SIGNATURE,
        is_table=True,
    ),
    ".parquet": LexiconFormat(read_parquet, write_lexicon_table, is_binary=True, is_table=True),
    ".xlsx": LexiconFormat(read_spreadsheet, write_workbook, is_binary=True, is_table=True),
    ".ndjson": LexiconFormat(read_json_lines),
    **dict.fromkeys((".xlsm", ".xls", ".ods"), LexiconFormat(read_spreadsheet, is_binary=True)),
    ".tbx": LexiconFormat(
        import_on_call("lexicons.tbx_reader:read_tbx"),
        import_on_call("lexicons.tbx:write_tbx"),
        signature=XML_PROLOG + r"<(?:martif|tbx)[\s>]",
        phraseme_signature=signatures.TBX_SOURCE_DESCRIPTION,
    ),
    ".utf8": LexiconFormat(
        import_on_call("lexicons.omegat:read_glossary"),
        _make_writer(import_on_call("lexicons.omegat:serialize_glossary")),
        signature=signatures.OMEGAT_SIGNATURE,
        phraseme_signature=signatures.OMEGAT_SIGNATURE,
        has_ambiguous_suffix=True,
    ),
    ".tei": LexiconFormat(
        write=_make_writer(import_on_call("lexicons.tei:serialize_tei")),
        phraseme_signature=rf'(?s)type="lex-0".*<title>{signatures.TEI_TITLE}</title>',
        has_ambiguous_suffix=True,
    ),
    ".html": LexiconFormat(
        write=_make_writer(import_on_call("lexicons.report:serialize_report")),
        phraseme_signature=signatures.REPORT_SIGNATURE,
        has_ambiguous_suffix=True,
    ),
    **{
        suffix: LexiconFormat(
            _make_reader(import_on_call("lexicons.mwetoolkit_reader:parse_xml")),
            _make_writer(partial(import_on_call("lexicons.mwetoolkit:serialize_xml"), root=root)),
            signature=XML_PROLOG + rf"<{root}\b",
            phraseme_signature=f'filetype="XML" -->\n<{root}>\n<meta>\n',
            has_ambiguous_suffix=True,
            is_candidate_format=True,
        )
        for suffix, root in ((".xml", "candidates"), (".dict", "dict"))
    },
    ".arff": LexiconFormat(
        _make_reader(import_on_call("lexicons.weka:parse_arff")),
        _make_writer(import_on_call("lexicons.weka:serialize_arff")),
        signature=r"(?im)^@relation\b",
        phraseme_signature=rf"\A{signatures.ARFF_RELATION_LINE}\n",
        is_candidate_format=True,
    ),
    ".ucs": LexiconFormat(
        _make_reader(import_on_call("lexicons.ucs:parse_ucs")),
        import_on_call("lexicons.ucs:write_ucs"),
        signature=r"(?m)^id\tl1\tl2\t",
        phraseme_signature=r"\A##:: size = \d+\n" + "\t".join(signatures.UCS_FIELDS) + "\n",
        is_candidate_format=True,
    ),
    ".plaincandidates": LexiconFormat(
        _make_reader(import_on_call("lexicons.mwetoolkit:parse_plain_candidates")),
        _make_writer(import_on_call("lexicons.mwetoolkit:serialize_plain_candidates")),
        signature='filetype="PlainCandidates"',
        phraseme_signature='filetype="PlainCandidates"',
        is_candidate_format=True,
    ),
}
CANDIDATE_SUFFIXES = tuple(
    suffix for suffix, entry in LEXICON_FORMATS.items() if entry.is_candidate_format
)
# The formats that `to` can name. A table's format always follows its suffix.
SUFFIX_BY_FORMAT_NAME = {suffix[1:]: suffix for suffix in CANDIDATE_SUFFIXES} | {"omegat": ".utf8"}
LEXICON_SUFFIXES = tuple(suffix for suffix, entry in LEXICON_FORMATS.items() if entry.write)


def _read_sample(path: Path) -> str:
    with open_text(path) as file:
        return file.read(SAMPLE_LENGTH)


def detect_lexicon_format(path: Path) -> str | None:
    """Return the key in LEXICON_FORMATS that a file's content or suffix shows, or None."""
    suffix = get_format_suffix(path)
    entry = LEXICON_FORMATS.get(suffix)
    if entry and (entry.is_binary or entry.read is read_json_lines):
        return suffix
    sample = _read_sample(path)
    for key, candidate in LEXICON_FORMATS.items():
        if candidate.signature and re.search(candidate.signature, sample):
            return key
    return suffix if entry and not entry.has_ambiguous_suffix else None


def is_lexicon_file(path: Path) -> bool:
    """Tell a lexicon from a corpus, which may be a table too, without reading either whole."""
    if not (suffix := detect_lexicon_format(path)):
        return False
    if LEXICON_FORMATS[suffix].signature:
        return True
    if suffix in DATASET_SUFFIXES:
        rows = [next(iter_dataset_chunks(path)).column_names]
    else:
        rows = [row for sheet in iter_sheets(path) for row in islice(sheet.rows, MAX_HEADER_ROW)]
    return any(classify_header(cell).role == ColumnRole.TERM for row in rows for cell in row)


def is_phraseme_lexicon(path: Path, suffix: str | None = None) -> bool:
    """Tell whether phraseme wrote this lexicon or sidecar file, even if it was edited since.

    `suffix` names the format, if that of `path` does not. Reads only the start of the file, and
    does not raise.
    """
    suffix = suffix or get_format_suffix(path)
    entry = LEXICON_FORMATS.get(suffix)
    try:
        if path.name.endswith(SIDECAR_SUFFIX):
            return bool(re.match(r'\{\s*"format":', _read_sample(path)))
        if entry is None or not path.is_file():
            return False
        if suffix == ".parquet":
            import pyarrow.parquet

            with path.open("rb") as file:
                return PARQUET_METADATA_KEY in (pyarrow.parquet.read_schema(file).metadata or {})
        if entry.is_binary:
            with ZipFile(path) as archive:
                member = "settings.xml" if suffix == ".ods" else "xl/workbook.xml"
                with archive.open(member) as part:
                    return f'name="{METADATA_SHEET}"'.encode() in part.read(1 << 20)
        signature = entry.phraseme_signature
        # A sidecar file may be stale, so the table must still have our header.
        if entry.is_table and get_sidecar_path(path).is_file():
            signature = EXPRESSION_HEADER
        return bool(signature and re.search(signature, _read_sample(path)))
    except (PhrasemeError, OSError, LookupError, RuntimeError, BadZipFile, pa.ArrowException):
        return False


def read_lexicon_file(
    path: Path,
    *,
    language: str | None = None,
    term_column: str | None = None,
    keep_blank_terms: bool = False,
    default_to_first_language: bool = False,
) -> tuple[pa.Table, Metadata, list[str]]:
    """Return the table, metadata and warnings of a file in any lexicon or word list format.

    Stored decisions are not applied, and the column `decision` is as the user typed it.
    """
    name = get_display_name(path)
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise PhrasemeError(f"{name} is a pipe or a device. Save the list as a file.")
    code = get_primary_language(language) if language else None
    selection = TermSelection(
        None if code == "und" else code, term_column, default_to_first_language
    )
    try:
        table, about, warnings = _read_any_format(path, selection)
        table = normalize_column_types(table)
    except (ValueError, OverflowError, csv.Error, pa.ArrowException) as error:
        raise PhrasemeError(
            f"Cannot parse the lexicon {name}: {error}. Correct the value, or export it again."
        ) from error
    # A computed lexicon has lemmas, and its no-break spaces are inside tokens.
    if "lemmas" not in table.column_names:
        table = normalize_terms(table)
    # An ARFF file may have features and classes, but no expressions.
    if not (keep_blank_terms or get_format_suffix(path) == ".arff"):
        table = drop_blank_terms(table)
    return table.combine_chunks(), about, warnings


def _read_any_format(path: Path, selection: TermSelection) -> tuple[pa.Table, Metadata, list[str]]:
    if path.is_dir():
        return read_wordnet(path), {}, []
    if (suffix := detect_lexicon_format(path)) and (read := LEXICON_FORMATS[suffix].read):
        return read(path, selection)
    sample = _read_sample(path)
    # As a plain list, the lines of markup would pass for entries.
    if get_format_suffix(path) in (".tei", ".html") or re.match(r"\s*<(\?xml|!doc)", sample, re.I):
        raise PhrasemeError(
            f"{get_display_name(path)} cannot be read as a list. Use .xlsx, .csv, .tsv or .tbx."
        )
    if is_dela(sample):
        return read_dela(path), {}, []
    if WORDNET_LINE.search(sample):
        return read_wordnet(path), {}, []
    return (read_json_lines if sample.startswith('{"') else read_spreadsheet)(path, selection)

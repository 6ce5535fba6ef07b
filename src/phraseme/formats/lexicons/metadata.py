"""Store a lexicon's metadata: in a sidecar file, a sheet, or a Parquet schema."""

import json
from pathlib import Path

from phraseme.errors import PhrasemeError, require_format
from phraseme.formats.lexicons.columns import Metadata
from phraseme.formats.lexicons.schema import validate_metadata
from phraseme.formats.text import get_display_name, get_format_suffix
from phraseme.formats.workbooks import (
    METADATA_SHEET,
    WORKBOOK_SUFFIXES,
    iter_cell_rows,
    open_workbook,
)

FORMAT_VERSION = 1
SIDECAR_SUFFIX = ".about.json"
PARQUET_METADATA_KEY = b"phraseme"
# Keys that describe the file and not the lexicon, and so are not part of `Lexicon.about`.
CHECKSUMS_KEY, HAS_HEADER_KEY = "checksums", "has_header"


def get_sidecar_path(path: Path) -> Path:
    return path.with_name(path.name + SIDECAR_SUFFIX)


def add_format_version(about: Metadata) -> Metadata:
    return {"format": FORMAT_VERSION, **about}


def serialize_metadata(about: Metadata) -> bytes:
    return (json.dumps(add_format_version(about), indent=1) + "\n").encode()


def read_metadata(path: Path, embedded_json: bytes | None = None) -> Metadata:
    """Return the metadata of the table at `path`, which is empty if it has none."""
    name, sidecar_path = get_display_name(path), get_sidecar_path(path)
    record: str | bytes | None = embedded_json
    problem = f"{name} is corrupt. Write it again."
    if sidecar_path.is_file():
        record = sidecar_path.read_bytes()
        problem = f"{get_display_name(sidecar_path)} is corrupt. Delete it."
    elif get_format_suffix(path) in WORKBOOK_SUFFIXES:
        record = _read_metadata_sheet(path)
        problem = f"The sheet {METADATA_SHEET!r} of {name} is corrupt. Delete the sheet."
    if record is None:
        return {}
    try:
        about: Metadata = json.loads(record)
        require_format(name, about.pop("format", FORMAT_VERSION), FORMAT_VERSION)
        validate_metadata(about)
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise PhrasemeError(problem) from error
    return about


def _read_metadata_sheet(path: Path) -> str | None:
    """Return the sheet as JSON. Each row is a key, then the pieces of its JSON value."""
    with open_workbook(path) as workbook:
        if METADATA_SHEET not in workbook.sheet_names:
            return None
        rows = [row for row in iter_cell_rows(workbook, METADATA_SHEET) if any(row[1:])]
    return "{" + ", ".join(f"{json.dumps(row[0])}: {''.join(row[1:])}" for row in rows) + "}"

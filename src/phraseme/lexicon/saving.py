"""Write a lexicon, keeping the user's work in the file that it replaces."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc

from phraseme.errors import require_choice
from phraseme.formats.lexicons.columns import HIDDEN_COLUMNS, REVIEW_COLUMNS, is_user_column
from phraseme.formats.lexicons.decisions import REJECT, get_decisions
from phraseme.formats.lexicons.existing_file import ExistingTable, read_existing_file
from phraseme.formats.lexicons.measure_columns import list_measure_columns
from phraseme.formats.lexicons.metadata import (
    CHECKSUMS_KEY,
    get_sidecar_path,
    read_metadata,
    serialize_metadata,
)
from phraseme.formats.lexicons.registry import (
    LEXICON_FORMATS,
    LEXICON_SUFFIXES,
    SUFFIX_BY_FORMAT_NAME,
    write_lexicon_table,
)
from phraseme.formats.lexicons.schema import drop_blank_terms
from phraseme.formats.lexicons.workbook import write_workbook
from phraseme.formats.output_record import compute_file_checksum
from phraseme.formats.tables import check_suffix, write_bytes
from phraseme.formats.text import get_display_name
from phraseme.lexicon.carry_over import MergeResult, merge_user_data
from phraseme.lexicon.cell_checksums import CellChecksums
from phraseme.lexicon.review.importing import sync_decision_store
from phraseme.lexicon.review.store import get_decisions_path

if TYPE_CHECKING:
    from phraseme.lexicon.lexicon import Lexicon

# Keys of the checksums record. A copy's cells may include edits that were made in its source, so
# it also has the checksums of the cells that are still those of discovery, if they are known.
IS_COPY_KEY, ORIGINAL_KEY = "is_copy", "original"
# The digest of a text table that holds nothing of the user's. While it matches, replacing the
# file need not parse it.
FILE_DIGEST_KEY = "file"


def check_replaceable(path: Path) -> None:
    """Raise before a long run if its lexicon could not be written to `path`."""
    if existing := _read_replaced_file(path, check_suffix(path, LEXICON_SUFFIXES)):
        get_decisions(existing.table, get_display_name(path))


def save_lexicon(
    lexicon: "Lexicon",
    path: Path,
    to: str | None = None,
    keep_user_data: bool = True,
) -> list[str]:
    """Write `lexicon` in the format that `to` or the suffix of `path` names. Return warnings.

    A caller that has itself checked the old file's entries for edits passes
    `keep_user_data=False`; the user's other sheets are kept even then.
    """
    if to:
        require_choice("to", to, SUFFIX_BY_FORMAT_NAME)
    suffix = SUFFIX_BY_FORMAT_NAME[to] if to else check_suffix(path, LEXICON_SUFFIXES)
    lexicon_format, table = LEXICON_FORMATS[suffix], lexicon.table
    assert lexicon_format.write
    existing = _read_replaced_file(path, suffix)
    if "phraseme" in lexicon.about and "corpus_checksum" not in lexicon.about:
        from phraseme.corpus.reopening import redact_absolute_paths

        # Version 0.1.0 recorded resolved paths, which the user did not type.
        lexicon = replace(lexicon, about=redact_absolute_paths(lexicon.about))
    if lexicon_format.is_candidate_format:
        table = table.filter(pc.not_equal(get_decisions(table), REJECT))
    if not lexicon_format.is_table:
        return lexicon_format.write(table, lexicon.about, path)

    is_copy = lexicon.file_checksums is not None
    if existing and keep_user_data:
        merged = _merge_existing_file(existing, lexicon, path)
    else:
        measures = list_measure_columns(table, lexicon.about)
        merged = MergeResult(table, CellChecksums.from_table(table, measures), [])
    record = merged.checksums.to_json()
    if lexicon.file_checksums is not None:
        record[IS_COPY_KEY] = True
        if original := _get_original_checksums(lexicon.file_checksums):
            record[ORIGINAL_KEY] = merged.checksums.intersect(original).to_json()
    about = lexicon.about | {CHECKSUMS_KEY: record}
    title_rows = existing.title_rows if existing else []
    if suffix == ".xlsx":
        write_workbook(
            merged.table, about, path, existing.user_sheets if existing else {}, title_rows
        )
    else:
        write_lexicon_table(merged.table, about, path, title_rows)
    if not (lexicon_format.is_binary or is_copy or title_rows) and _is_computed(merged, table):
        record[FILE_DIGEST_KEY] = compute_file_checksum(path)
        write_bytes(get_sidecar_path(path), iter([serialize_metadata(about)]))
    if existing and keep_user_data:
        sync_decision_store(replace(lexicon, table=drop_blank_terms(merged.table)), path)
    return merged.warnings


def _read_replaced_file(path: Path, suffix: str) -> ExistingTable | None:
    """As `read_existing_file`, but None at once for an unchanged result that has no review."""
    has_sidecar = path.is_file() and get_sidecar_path(path).is_file()
    if has_sidecar and not get_decisions_path(path).exists():
        digest = read_metadata(path).get(CHECKSUMS_KEY, {}).get(FILE_DIGEST_KEY)
        if digest == compute_file_checksum(path):
            return None
    return read_existing_file(path, suffix)


def _get_original_checksums(record: dict[str, Any]) -> CellChecksums | None:
    """Return the checksums of the cells that discovery wrote, from a file's record."""
    return CellChecksums.from_json(record.get(ORIGINAL_KEY) if IS_COPY_KEY in record else record)


def _merge_existing_file(existing: ExistingTable, lexicon: "Lexicon", path: Path) -> MergeResult:
    old_about = dict(existing.about)
    record = old_about.pop(CHECKSUMS_KEY, {})
    # A new copy replaces the old copy's cells, but a new run only those that nobody has edited.
    written = CellChecksums.from_json(record)
    base = _get_original_checksums(record) if lexicon.file_checksums is None else written
    merged = merge_user_data(
        existing.table,
        base or written,
        lexicon.table,
        get_display_name(path),
        may_hide_edits=base is None,
        old_measures=list_measure_columns(existing.table, old_about),
        new_measures=list_measure_columns(lexicon.table, lexicon.about),
    )
    sync_decision_store(
        replace(lexicon, table=drop_blank_terms(existing.table), about=old_about), path
    )
    return merged


def _is_computed(merged: MergeResult, table: pa.Table) -> bool:
    """Tell whether the merged table is `table`, and has no column that only users fill in."""
    return merged.table.equals(table) and all(
        name not in (*REVIEW_COLUMNS, *HIDDEN_COLUMNS)
        and (checksums is None or not is_user_column(name))
        for name, checksums in merged.checksums.columns.items()
    )

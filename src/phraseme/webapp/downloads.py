"""Exports for the browser to download. They are sent on to others, so they hold no local path."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from phraseme.corpus.reopening import redact_absolute_paths
from phraseme.formats.lexicons.columns import get_string_column
from phraseme.lexicon.lexicon import Lexicon
from phraseme.lexicon.review.exporting import build_reviewed_lexicon
from phraseme.lexicon.review.state import ReviewedLexicon
from phraseme.runtime.arrays import Array, intern_values, to_arrow_strings
from phraseme.webapp.server import Response


def build_download(review: ReviewedLexicon, rows: Array, file_name: str) -> Response:
    """Export `rows` with the review applied, in the format that `file_name` implies."""
    lexicon = redact_lexicon_paths(build_reviewed_lexicon(review, rows))
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, file_name)
        lexicon.write(path)
        return Response(path.read_bytes(), download_name=file_name)


def redact_lexicon_paths(lexicon: Lexicon, directories: Sequence[Path] = ()) -> Lexicon:
    """Shorten the absolute paths in the metadata, the `document` column and the column names.

    A file below one of `directories` keeps that directory's name.
    """
    table: pa.Table = lexicon.table
    document_ids, documents = intern_values(get_string_column(table, "document"))
    # One call, so that the same directories are removed from all three.
    redacted = redact_absolute_paths(
        {
            "metadata": lexicon.about,
            "documents": documents.to_pylist(),
            "names": table.column_names,
            "directories": list(map(str, directories)),
        }
    )
    if redacted["documents"] != documents.to_pylist():
        column = to_arrow_strings(redacted["documents"]).take(document_ids)
        table = table.set_column(table.column_names.index("document"), "document", column)
    table = table.rename_columns(redacted["names"])
    return replace(lexicon, table=table, about=redacted["metadata"])

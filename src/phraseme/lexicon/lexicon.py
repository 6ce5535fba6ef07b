"""The table of entries that `discover` returns and `load` reads."""

import html
import logging
import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast, overload

import pyarrow as pa

from phraseme.errors import require_extra
from phraseme.formats.guard import OutputGuard
from phraseme.formats.input_report import InputReport
from phraseme.formats.tables import ROW_BATCH_SIZE
from phraseme.lexicon.saving import save_lexicon
from phraseme.plurals import format_count

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

PREVIEW_ROW_COUNT = 20
PREVIEW_COLUMNS = ("expression", "category", "count", "score", "example")

logger = logging.getLogger("phraseme")


@dataclass(frozen=True, repr=False)
class Lexicon:
    """Expressions, best first. Iterating or indexing gives each entry as a dict.

    Attributes:
        table: A row for each entry, with at least the column `expression`.
        about: The corpus, the settings and the version of phraseme that made the lexicon.
        warnings: What went wrong without stopping the run that made or loaded the lexicon.
        guard: The inputs of that run, which `write` does not replace. It is never saved.
        file_checksums: For a lexicon that was loaded, the checksums that its file had, by which a
            copy keeps track of the user's edits.

    Examples:
        >>> import pyarrow as pa
        >>> lexicon = phraseme.Lexicon(pa.table({"expression": ["red tape", "give up"]}), {})
        >>> lexicon[0], "give up" in lexicon, len(lexicon[:1])
        ({'expression': 'red tape'}, True, 1)
    """

    table: pa.Table
    about: dict[str, Any]
    warnings: tuple[str, ...] = ()
    guard: OutputGuard = field(default_factory=OutputGuard, compare=False)
    file_checksums: dict[str, Any] | None = field(default=None, compare=False)

    def __len__(self) -> int:
        return len(self.table)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for batch in self.table.to_batches(ROW_BATCH_SIZE):
            yield from batch.to_pylist()

    def __contains__(self, expression: object) -> bool:
        return expression in self.expressions

    @overload
    def __getitem__(self, index: int) -> dict[str, Any]: ...
    @overload
    def __getitem__(self, index: slice) -> "Lexicon": ...
    def __getitem__(self, index: int | slice) -> "dict[str, Any] | Lexicon":
        if isinstance(index, slice):
            rows = pa.array(range(len(self))[index], pa.int64())
            return replace(self, table=self.table.take(rows))
        return dict(self.table.slice(range(len(self))[index], 1).to_pylist()[0])

    @property
    def expressions(self) -> list[str]:
        """The citation form of each entry."""
        return list(self.table["expression"].to_pylist())

    @property
    def input_report(self) -> InputReport:
        """The corpus files that were read, and those that were skipped, with the reasons."""
        record = self.about.get("input")
        return InputReport.from_dict(record) if record else InputReport()

    def write(self, path: str | os.PathLike[str], to: str | None = None) -> None:
        """Save the lexicon atomically, in the format that the suffix of `path` names.

        If `path` is a table that phraseme wrote, the decisions, notes, edits, rows, columns and
        sheets that the user has added to it are kept.

        Args:
            path: A table (.tsv, .csv, .xlsx, .jsonl, .parquet), a termbase (.tbx), a dictionary
                (.tei), a report (.html), or a file for OmegaT (.utf8), mwetoolkit (.xml), Weka
                (.arff) or UCS.
            to: "omegat", "xml", "dict", "arff", "ucs" or "plaincandidates", whatever the suffix.

        Raises:
            PhrasemeError: If the suffix is unknown, or replacing `path` would lose a user's work.

        Examples:
            >>> import pyarrow as pa
            >>> phraseme.Lexicon(pa.table({"expression": ["red tape"]}), {}).write("terms.xlsx")
            >>> phraseme.load("terms.xlsx").expressions
            ['red tape']
        """
        self.guard.check(path, "path")
        for warning in save_lexicon(self, Path(path), to):
            logger.warning("%s", warning)

    def to_arrow(self) -> pa.Table:
        """Return the entries as an Arrow table, without a copy."""
        return self.table

    def to_pandas(self) -> "pd.DataFrame":
        """Return the entries as a pandas DataFrame. Requires the extra `pandas`."""
        require_extra("pandas", "pandas")
        return self.table.to_pandas()

    def to_polars(self) -> "pl.DataFrame":
        """Return the entries as a Polars DataFrame. Requires the extra `polars`."""
        return cast("pl.DataFrame", require_extra("polars", "polars").from_arrow(self.table))

    def __repr__(self) -> str:
        def format_cell(cell: object) -> str:
            return f"{cell:.2f}" if isinstance(cell, float) else str(cell or "")

        lines = [self._format_caption()]
        for entry in self[:PREVIEW_ROW_COUNT]:
            score, count = format_cell(entry.get("score")), format_cell(entry.get("count"))
            lines.append(f"{score:>6} {count:>7} {entry['expression']}")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        def format_row(cells: list[Any], tag: str) -> str:
            texts = (html.escape(str(cell)) for cell in cells)
            elements = (f'<{tag} style="text-align:start">{text}</{tag}>' for text in texts)
            return f"<tr>{''.join(elements)}</tr>"

        names = [name for name in PREVIEW_COLUMNS if name in self.table.column_names]
        rows = [format_row(names, "th")]
        for entry in self[:PREVIEW_ROW_COUNT]:
            rows.append(format_row([entry[name] for name in names], "td"))
        # The classes keep a notebook from rendering "$5 and $6" as mathematics.
        start_tag = '<table class="tex2jax_ignore mathjax_ignore">'
        return f"{start_tag}<caption>{self._format_caption()}</caption>{''.join(rows)}</table>"

    def _format_caption(self) -> str:
        source = f" from {self.about['words']:,} words" if "words" in self.about else ""
        return f"{format_count(len(self), 'expression')}{source}"

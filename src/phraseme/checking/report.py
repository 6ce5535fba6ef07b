"""The result of `check`, and its output as a table, a workbook or a page."""

import html
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from phraseme.checking.findings import Finding
from phraseme.formats.atomic import write_atomically
from phraseme.formats.lexicons.termbase_columns import join_terms
from phraseme.formats.tables import TABLE_SUFFIXES, check_suffix, write_bytes, write_table
from phraseme.plurals import format_count

REPORT_SUFFIXES = (*TABLE_SUFFIXES, ".xlsx", ".html")
TEXT_COLUMNS = ("expression", "problem", "source", "target", "approved", "forbidden", "document")
REPORT_SCHEMA = pa.schema({"segment": pa.int64()} | dict.fromkeys(TEXT_COLUMNS, pa.string()))
COLUMN_WIDTHS = (10, 24, 12, 60, 60, 28, 20, 24)
PAGE_HEADER = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>Terminology check</title>
<style>
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
body { max-width: 80rem; margin: 2rem auto; padding: 0 1rem }
table { width: 100%; border-collapse: collapse }
th, td { padding: .5rem; border-bottom: 1px solid #8884; text-align: start; vertical-align: top }
small { display: block; opacity: .7 }
mark { background: #f5b80050; color: inherit }
.forbidden td:last-child mark { background: #e5484d60 }
td:nth-child(n+4) { overflow-wrap: anywhere }
@media (max-width: 40rem) {
  tr { display: flex; flex-wrap: wrap; border-top: 1px solid #8884 }
  th { display: none }
  td { border: 0; overflow-wrap: anywhere }
  td:nth-child(n+4) { flex: 1 0 90% }
}
</style>
<h1>Terminology check</h1>
"""


@dataclass(frozen=True)
class CheckReport:
    """The findings of `check`, in input order. Iterating gives each as a dict.

    Attributes:
        findings: The findings, with the character offsets of their terms.
        segment_count: The number of segments that were checked.
        warnings: What went wrong without stopping the check.

    Examples:
        >>> from pathlib import Path
        >>> _ = Path("pairs.csv").write_text("en,fr\\nAdd a layer.,Ajoutez une couche.")
        >>> _ = Path("terms.csv").write_text("en,fr\\nlayer,calque")
        >>> print(phraseme.check("pairs.csv", "terms.csv"))
        Checked 1 segment: 1 missing and 0 forbidden terms.
    """

    findings: list[Finding]
    segment_count: int
    warnings: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.findings)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for finding in self.findings:
            pair = finding.pair
            values = (
                *(pair.number, finding.expression, finding.problem, pair.source, pair.target),
                *(join_terms(finding.approved), finding.forbidden, pair.document),
            )
            yield dict(zip(REPORT_SCHEMA.names, values, strict=True))

    def __str__(self) -> str:
        missing_count = sum(finding.problem == "missing" for finding in self.findings)
        return (
            f"Checked {format_count(self.segment_count, 'segment')}: {missing_count:,} missing and "
            f"{len(self) - missing_count:,} forbidden terms."
        )

    @property
    def table(self) -> pa.Table:
        """A row for each finding, with `segment`, `expression`, `problem`, `source` and others."""
        return pa.Table.from_pylist(list(self), REPORT_SCHEMA)


def write_report(report: CheckReport, path: Path) -> None:
    """Write `report` in the format that the suffix of `path` names."""
    match check_suffix(path, REPORT_SUFFIXES):
        case ".html":
            write_bytes(path, (text.encode(errors="replace") for text in _iter_page(report)))
        case ".xlsx":
            _write_workbook(report, path)
        case _:
            write_table(report.table, path)


def _write_workbook(report: CheckReport, path: Path) -> None:
    import xlsxwriter

    options = {"strings_to_formulas": False, "strings_to_urls": False}
    with (
        write_atomically(path) as temporary_path,
        xlsxwriter.Workbook(temporary_path, options) as workbook,
    ):
        sheet = workbook.add_worksheet("Findings")
        cell_style = workbook.add_format({"text_wrap": True, "valign": "top"})
        for index, width in enumerate(COLUMN_WIDTHS):
            sheet.set_column(index, index, width, cell_style)
        sheet.write_row(0, 0, REPORT_SCHEMA.names, workbook.add_format({"bold": True}))
        for row, finding in enumerate(report, 1):
            sheet.write_number(row, 0, finding["segment"])
            for column, name in enumerate(TEXT_COLUMNS, 1):
                sheet.write_string(row, column, finding[name])
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(report), len(TEXT_COLUMNS))


def _iter_page(report: CheckReport) -> Iterator[str]:
    yield f"{PAGE_HEADER}<p>{report}</p>\n<table>\n"
    yield "<tr><th>Segment<th>Term<th>Problem<th>Source<th>Target\n"
    for finding in report.findings:
        pair, approved = finding.pair, html.escape(join_terms(finding.approved))
        yield (
            f'<tr class="{finding.problem}">'
            f"<td>{pair.number}<small>{html.escape(pair.document)}</small>"
            f'<td dir="auto">{html.escape(finding.expression)}<small dir="auto">{approved}</small>'
            f"<td>{finding.problem}"
            f'<td dir="auto">{_highlight_span(pair.source, *finding.source_span)}'
            f'<td dir="auto">{_highlight_span(pair.target, *finding.target_span)}\n'
        )
    yield "</table>\n"


def _highlight_span(text: str, start: int, end: int) -> str:
    before, term, after = map(html.escape, (text[:start], text[start:end], text[end:]))
    return f"{before}<mark>{term}</mark>{after}" if term else before + after

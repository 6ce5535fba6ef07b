"""Assembling the paragraphs of a PDF from its lines."""

import re
from collections import Counter
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import NamedTuple

from pypdfium2 import PdfiumError

from phraseme.formats.documents.hyphenation import resolve_hyphens
from phraseme.formats.documents.line_wrapping import (
    MAX_LINE_SHARE,
    estimate_wrap_width,
    join_lines,
)
from phraseme.formats.documents.pdf.layout import Region, find_regions, remove_margins
from phraseme.formats.documents.pdf.lines import Line
from phraseme.formats.documents.pdf.pages import PageReader
from phraseme.formats.documents.prose import is_typescript, render_paragraph
from phraseme.formats.text import NotTextError
from phraseme.runtime.workers import map_in_processes

# Starting a process takes as long as reading about half as many pages.
MIN_PAGES_PER_PROCESS, PAGE_BATCH_SIZE = 100, 25
# Shares of the body text's height, of the previous line's height, and of the usual line spacing.
MAX_NOTE_HEIGHT, MAX_HEIGHT_CHANGE, MAX_LINE_SPACING = 0.93, 0.1, 1.2
NOTE_LABEL = re.compile(r"(?:\d{1,3}(?![\d.,%;)]|st|nd|rd|th| ?[a-z]|$)|[*†‡]) ?")
DOT_LEADER = re.compile(r"\. ?(?:\. ?){4}\s*(?:\d+|[ivxl]+)$")


class TextLine(NamedTuple):
    """A line, its prose, and the width of its column if it lies in one."""

    line: Line
    text: str
    column_width: float | None


def extract_pdf_text(path: Path, name: str, keep_code: bool, max_process_count: int = 1) -> str:
    """Return the body text column by column, and then the footnotes."""
    try:
        pages = _read_pages(path, max_process_count)
    except PdfiumError as error:
        raise NotTextError(f"{name} is corrupt, or protected by a password.") from error
    if not any(pages):
        raise NotTextError(f"{name} has no text layer. If it is a scan, run OCR on it first.")
    regions = [region for page in remove_margins(pages) for region in find_regions(page)]
    body, notes = _separate_notes(regions, keep_code)
    text = "\n".join(map(_join_paragraphs, (body, notes)))
    return resolve_hyphens(re.sub(r"\n\n+", "\n", text).strip())


def _read_pages(path: Path, max_process_count: int) -> list[list[Line]]:
    with closing(PageReader(path)) as reader:
        indexes = range(reader.page_count)
        batches = (indexes[start : start + PAGE_BATCH_SIZE] for start in indexes[::PAGE_BATCH_SIZE])
        process_count = max(min(max_process_count, len(indexes) // MIN_PAGES_PER_PROCESS), 1)
        results = map_in_processes(reader, batches, process_count)
        return [list(map(Line, page)) for pages in results for page in pages]


def _separate_notes(
    regions: list[Region], keep_code: bool
) -> tuple[list[TextLine], list[TextLine]]:
    """Move small text at the foot of a region aside, since it may interrupt a sentence."""
    spans = {line: line.list_spans(width) for lines, width in regions for line in lines}
    keep_monospace = is_typescript([span for line_spans in spans.values() for span in line_spans])
    heights: Counter[float] = Counter()
    for line in spans:
        heights[round(line.main_run.height, 1)] += len(line.text)
    max_note_height = MAX_NOTE_HEIGHT * heights.most_common(1)[0][0]
    body, notes = [], []
    for lines, width in regions:
        body_count = len(lines)
        while body_count and lines[body_count - 1].main_run.height < max_note_height:
            body_count -= 1
        for index, line in enumerate(lines):
            text = render_paragraph(spans[line], keep_code, keep_monospace)
            if not keep_code and DOT_LEADER.search(line.text[-20:]):
                text = ""  # An entry of a table of contents.
            if index < body_count:
                body.append(TextLine(line, text, width))
                continue
            if NOTE_LABEL.match(line.text):
                notes.append(TextLine(line, "", width))
                text = text[label.end() :] if (label := NOTE_LABEL.match(text)) else text
            notes.append(TextLine(line, text, width))
    return body, notes


def _join_paragraphs(lines: list[TextLine]) -> str:
    """Join wrapped lines, within blocks of one font and even spacing."""
    sizes = [line.right - line.left for line, _, _ in lines]
    usual_width = estimate_wrap_width([text for _, text, _ in lines], sizes) or 1
    texts, shares = [], []
    for block in _split_blocks(lines):
        sizes = [line.right - line.left for line, _, _ in block]
        # A full-width abstract is wider than the columns that make up most of the document.
        is_wide = sum(size > MAX_LINE_SHARE * usual_width for size in sizes[:-1]) > 0
        block_width = max(sizes) if is_wide else usual_width
        for (_, text, column_width), size in zip(block, sizes, strict=True):
            texts.append(text)
            shares.append(size / (column_width or block_width))
        texts.append("")
        shares.append(0)
    return join_lines(texts, shares, 1) if lines else ""


def _split_blocks(lines: list[TextLine]) -> list[list[TextLine]]:
    steps = [
        above.line.main_run.bottom - below.line.main_run.bottom for above, below in pairwise(lines)
    ]
    line_spacing = median([step for step in steps if step > 0] or [0])
    blocks = [lines[:1]] if lines else []
    for (above, below), step in zip(pairwise(lines), steps, strict=True):
        height = above.line.main_run.height
        changes_size = abs(below.line.main_run.height - height) > MAX_HEIGHT_CHANGE * height
        changes_font = changes_size or above.line.is_bold != below.line.is_bold
        if changes_font or step > MAX_LINE_SPACING * line_spacing:
            blocks.append([])
        blocks[-1].append(below)
    return blocks

"""Page layout analysis: running headers, and columns in reading order."""

import re
import unicodedata
from collections import Counter
from itertools import groupby
from statistics import median
from typing import NamedTuple

from phraseme.formats.documents.pdf.lines import Line

MARGIN_LINE_COUNT = 2
# A table's cells are shorter, or fill less of their column, than the lines of a text column.
MIN_COLUMN_WORD_COUNT, MIN_COLUMN_FILL = 3, 0.75
# Text columns have similar widths, unlike the columns of a table or a glossary.
MIN_WIDTH_RATIO = 0.6
MAX_GUTTER_CANDIDATES = 4
ALIGNMENT_TOLERANCE = 2  # points


class Region(NamedTuple):
    """Lines in reading order. `width` is that of their column, or None outside columns."""

    lines: list[Line]
    width: float | None = None


def remove_margins(pages: list[list[Line]]) -> list[list[Line]]:
    """Drop page numbers, and lines that recur at one position at the top or bottom of pages."""

    def get_margin_lines(page: list[Line]) -> list[Line]:
        lines = sorted(page, key=lambda line: line.main_run.bottom)
        return lines[:MARGIN_LINE_COUNT] + lines[MARGIN_LINE_COUNT:][-MARGIN_LINE_COUNT:]

    def get_key(line: Line) -> tuple[str, int]:
        return re.sub(r"\d+", "0", line.text), round(line.main_run.bottom)

    margins = list(map(get_margin_lines, pages))
    counts = Counter(get_key(line) for lines in margins for line in lines)
    min_count = 2 if len(pages) < 5 else 3
    dropped_lines = {
        line
        for lines in margins
        for line in lines
        if counts[get_key(line)] >= min_count or line.text.isdigit()
    }
    bodies = [[line for line in page if line not in dropped_lines] for page in pages]
    return bodies if any(bodies) else pages


def find_regions(lines: list[Line], width: float | None = None) -> list[Region]:
    """Split `lines` into columns by position. Without columns, the content order is kept."""
    fragments = {line: line.split_at_gaps() for line in lines}
    edges = Counter(round(fragment.left) for parts in fragments.values() for fragment in parts)
    # In right-to-left text the left edges are ragged, and the gutter follows aligned right edges.
    edges += Counter(
        round(fragment.right) + 2 * ALIGNMENT_TOLERANCE
        for parts in fragments.values()
        for fragment in parts
    )
    left, right = min(edges, default=0), max(edges, default=0)
    inner_edges = [
        edge - ALIGNMENT_TOLERANCE
        for edge, count in edges.most_common()
        if count > 1 and 0.2 < (edge - left) / max(right - left, 1) < 0.8
    ]
    for gutter in inner_edges[:MAX_GUTTER_CANDIDATES]:
        if regions := _split_at_gutter(fragments, gutter, width):
            return regions
    return [Region(lines, width)]


def _split_at_gutter(
    fragments: dict[Line, list[Line]], gutter: float, width: float | None
) -> list[Region] | None:
    """Return the regions, if there are columns on both sides of the x coordinate `gutter`.

    A line that crosses the gutter, such as a title, separates horizontal bands.
    """

    def is_crossing(line: Line) -> bool:
        return any(fragment.left < gutter < fragment.right for fragment in fragments[line])

    regions: list[Region] = []
    has_columns = False
    from_top = sorted(fragments, key=lambda line: -line.main_run.bottom)
    for crosses, group in groupby(from_top, is_crossing):
        band = list(group)
        columns: tuple[list[Line], list[Line]] = ([], [])
        for line in [] if crosses else band:
            for is_right, parts in groupby(fragments[line], lambda part: part.left >= gutter):
                columns[is_right].append(Line([run for part in parts for run in part.runs]))
        if _are_text_columns(*columns):
            has_columns = True
            for column in columns[::-1] if _is_right_to_left(band) else columns:
                regions += find_regions(column, _measure_width(column))
        elif regions and regions[-1].width == width:
            regions[-1].lines.extend(band)
        else:
            regions.append(Region(band, width))
    return regions if has_columns else None


def _measure_width(lines: list[Line]) -> float:
    return max(line.right for line in lines) - min(line.left for line in lines)


def _are_text_columns(left: list[Line], right: list[Line]) -> bool:
    if min(len(left), len(right)) < 2:
        return False
    narrow_width, wide_width = sorted(map(_measure_width, (left, right)))
    # With three columns, one side holds two of them.
    is_balanced = (
        narrow_width > MIN_WIDTH_RATIO * wide_width or 0.4 < narrow_width / max(wide_width, 1) < 0.5
    )
    return is_balanced and _is_text_column(left) and _is_text_column(right)


def _is_text_column(lines: list[Line]) -> bool:
    word_count = median(len(line.text.split()) for line in lines)
    sizes = sorted(line.right - line.left for line in lines)
    is_filled = sizes[len(sizes) * 2 // 3] >= MIN_COLUMN_FILL * sizes[-1]
    return word_count >= MIN_COLUMN_WORD_COUNT and is_filled


def _is_right_to_left(lines: list[Line]) -> bool:
    directions = Counter(map(unicodedata.bidirectional, "".join(line.text for line in lines[:10])))
    return directions["R"] + directions["AL"] > directions["L"]

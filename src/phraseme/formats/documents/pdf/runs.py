"""The runs of text on a PDF page, with their positions and fonts, as PDFium reports them."""

import ctypes
import re
from functools import lru_cache
from typing import NamedTuple

from pypdfium2 import PdfTextPage, raw

from phraseme.formats.documents.fonts import MONOSPACE_FONT

# PDFium joins a line that ends in a hyphen to the next, with one of these in place of the hyphen.
HYPHEN_MARKS = "\x02\ufffe"
LINE = re.compile(rf"\S(?:[^\r\n{HYPHEN_MARKS}]*[^\s{HYPHEN_MARKS}])?[{HYPHEN_MARKS}]?")
MIN_BOLD_WEIGHT = 550
FIXED_PITCH_FLAG = 1
# Shares of the line height.
MIN_SPACE_WIDTH, MIN_GUTTER_WIDTH = 0.12, 0.8


class Run(NamedTuple):
    """Consecutive characters of one text object, and any white space after them. In points."""

    text: str
    left: float
    right: float
    bottom: float
    height: float
    is_bold: bool
    is_monospace: bool


def measure_gap(first: Run, second: Run) -> float:
    """Return the horizontal distance between two runs, which is negative if they overlap."""
    return max(second.left - first.right, first.left - second.right)


@lru_cache
def _is_monospace(font_name: bytes, font_flags: int) -> bool:
    return bool(MONOSPACE_FONT.search(font_name.decode("latin-1")) or font_flags & FIXED_PITCH_FLAG)


def read_line_runs(text_page: PdfTextPage) -> list[list[Run]]:
    """Return the runs of each line, in the order of the page's content stream."""
    handle, character_count = text_page.raw, text_page.count_chars()
    text = text_page.get_text_range()
    if len(text) != character_count:  # Offsets in `text` then differ from PDFium's indexes.
        codes = (raw.FPDFText_GetUnicode(handle, index) for index in range(character_count))
        text = "".join(chr(min(code, 0x10FFFF)) for code in codes)
    hyphenated_text = text.replace(HYPHEN_MARKS[0], "-").replace(HYPHEN_MARKS[1], "-")
    font_name, font_flags = ctypes.create_string_buffer(256), ctypes.c_int()
    first_box, last_box = raw.FS_RECTF(), raw.FS_RECTF()
    # Otherwise ctypes would create these pointers for every call.
    flags_pointer, first_pointer, last_pointer = (
        ctypes.pointer(value) for value in (font_flags, first_box, last_box)
    )

    def get_object_address(index: int) -> bytes:
        return bytes(raw.FPDFText_GetTextObject(handle, index))

    def make_run(start: int, end: int) -> Run:
        content = hyphenated_text[start:end]
        raw.FPDFText_GetLooseCharBox(handle, start, first_pointer)
        raw.FPDFText_GetLooseCharBox(handle, start + len(content.rstrip()) - 1, last_pointer)
        raw.FPDFText_GetFontInfo(handle, start, font_name, len(font_name), flags_pointer)
        left, right = min(first_box.left, last_box.left), max(first_box.right, last_box.right)
        bottom = first_box.bottom
        is_bold = raw.FPDFText_GetFontWeight(handle, start) > MIN_BOLD_WEIGHT
        is_monospace = _is_monospace(font_name.value, font_flags.value)
        return Run(content, left, right, bottom, first_box.top - bottom, is_bold, is_monospace)

    def find_run_starts(indexes: list[int], first: bytes, last: bytes) -> list[int]:
        """Bisect `indexes`, whose ends lie in the objects `first` and `last`, to save calls."""
        if first == last:
            return []
        if len(indexes) == 2:
            return indexes[1:]
        middle = len(indexes) // 2
        address = get_object_address(indexes[middle])
        return find_run_starts(indexes[: middle + 1], first, address) + find_run_starts(
            indexes[middle:], address, last
        )

    lines: list[list[Run]] = []
    for match in LINE.finditer(text):
        start, end = match.span()
        first, last = get_object_address(start), get_object_address(end - 1)
        runs = []
        if first != last:
            indexes = [index for index in range(start, end) if not text[index].isspace()]
            for next_start in find_run_starts(indexes, first, last):
                runs.append(make_run(start, next_start))
                start = next_start
        runs.append(make_run(start, end))
        if not (lines and _merge_into_line(lines[-1], runs)):
            lines.append(runs)
    return lines


def _merge_into_line(line: list[Run], runs: list[Run]) -> bool:
    """Append `runs` to `line` and return true, if PDFium broke the line only at a superscript."""
    last, first = line[-1], runs[0]
    height, gap = max(last.height, first.height), measure_gap(last, first)
    if not abs(gap) < MIN_GUTTER_WIDTH * height:
        return False
    top = min(last.bottom + last.height, first.bottom + first.height)
    if not top - max(last.bottom, first.bottom) > min(last.height, first.height) / 2:
        return False
    line[-1] = last._replace(text=last.text + " " * (gap > MIN_SPACE_WIDTH * height))
    line += runs
    return True

"""PDF layout analysis."""

import textwrap
from itertools import product
from unittest.mock import Mock

import pytest
from reportlab.pdfgen.canvas import Canvas

from phraseme.formats.documents.pdf import pages, reader
from tests.support.processes import wait_for_children

TEXT = (
    "The board agreed to cut the red tape that slows down every grant and every report, as all of "
    "its members had wished for many years, and it also promised to take into account the needs "
    "of small firms in the regions, and to report back to the assembly before the end of the year "
    "with a plan that any of those firms could put to use without help from a lawyer or a clerk."
)


@pytest.fixture
def canvas(tmp_path):
    return Canvas(str(tmp_path / "a.pdf"))


def draw_lines(canvas, lines, x=72, y=700):
    for index, line in enumerate(lines):
        canvas.drawString(x, y - 14 * index, line)


@pytest.mark.parametrize(("column_count", "by_row"), list(product([2, 3], [False, True])))
def test_columns_are_read_by_position(canvas, read_text, column_count, by_row):
    lines = textwrap.wrap(TEXT, 80 // column_count)
    row_count = -(-len(lines) // column_count)
    canvas.setFont("Helvetica-Bold", 18)
    canvas.drawString(72, 740, "A title that spans all of the columns on this page")
    canvas.setFont("Helvetica", 12)
    cells = [(*divmod(index, row_count), line) for index, line in enumerate(lines)]
    for column, row, line in sorted(cells, key=lambda cell: cell[1] * by_row):
        canvas.drawString(50 + column * 510 / column_count, 700 - 14 * row, line)
    canvas.save()
    assert read_text("a.pdf").splitlines()[1:] == [TEXT]


def test_table_cells_stay_separate(canvas, read_text):
    for index, (first, second) in enumerate([("bright red", "tape"), ("very cold", "water")] * 3):
        canvas.drawString(72, 700 - 14 * index, first)
        canvas.drawString(300, 700 - 14 * index, second)
    canvas.save()
    text = read_text("a.pdf")
    assert "bright red" in text
    assert not any(pair in text for pair in ("red tape", "red very", "tape water", "tape very"))


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("water", "cooled", "water-cooled"),
        ("com", "pressor", "compressor"),
        ("inter", "national", "international"),
        ("long", "term", "long-term"),
        ("anti", "American", "anti-American"),
        ("data", "base", "data-base"),  # The document's own spelling wins over the word list.
    ],
)
def test_line_end_hyphen(canvas, read_text, first, second, expected):
    draw_lines(canvas, [f"The old data-base had an entry for the {first}-", f"{second} engine."])
    canvas.save()
    assert read_text("a.pdf").endswith(f"the {expected} engine.")


def test_note_marks_footnotes_and_code_do_not_interrupt_prose(canvas, read_text):
    lines = textwrap.wrap(TEXT, 70)
    text_object = canvas.beginText(72, 700)
    before, separator, after = lines[0].partition(" tape")
    for text, size, rise in (before, 12, 0), ("1", 7, 5), (separator + after, 12, 0):
        text_object.setFont("Helvetica", size)
        text_object.setRise(rise)
        text_object.textOut(text)
    canvas.drawText(text_object)
    canvas.setFont("Helvetica", 12)
    draw_lines(canvas, lines[1:3], y=686)
    canvas.setFont("Helvetica", 9)
    canvas.drawString(72, 60, "1 See the minutes.")
    canvas.showPage()
    draw_lines(canvas, lines[3:])
    canvas.setFont("Courier", 12)
    canvas.drawString(72, 500, "make clean")
    canvas.save()
    assert read_text("a.pdf").splitlines() == [TEXT, "See the minutes."]
    assert "make clean" in read_text("a.pdf", keep_code=True)


def test_pages_are_the_same_for_any_process_count(canvas, tmp_path, monkeypatch):
    for number in range(7):
        draw_lines(canvas, [f"Page {number}", TEXT[:number]])
        canvas.showPage()
    canvas.save()

    def read_runs(max_process_count):
        lines_by_page = reader._read_pages(tmp_path / "a.pdf", max_process_count)
        return [[line.runs for line in lines] for lines in lines_by_page]

    expected = read_runs(1)
    assert [page[0][0].text for page in expected] == [f"Page {number}" for number in range(7)]

    read_line_runs = Mock(wraps=pages.read_line_runs)
    monkeypatch.setattr(pages, "read_line_runs", read_line_runs)
    monkeypatch.setattr(reader, "MIN_PAGES_PER_PROCESS", 2)
    monkeypatch.setattr(reader, "PAGE_BATCH_SIZE", 4)
    wait_for_children(monkeypatch)
    assert read_runs(8) == expected
    assert read_line_runs.call_count == 0  # Two other processes read a batch each.

"""Writers that save paragraphs in each corpus format. A paragraph that starts "# " is a heading."""

import csv
import html
import json
import tarfile
import textwrap
import zipfile

import docx
import openpyxl
import pptx
import pyarrow as pa
import pyarrow.parquet as pq
from odf.opendocument import OpenDocumentText
from odf.text import H, P
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, SimpleDocTemplate, Spacer


def strip_markers(paragraphs):
    return [paragraph.removeprefix("# ") for paragraph in paragraphs]


def wrap_text(text, width=70):
    return textwrap.fill(text, width, break_on_hyphens=False)


def format_elements(paragraphs, heading_tag="h2"):
    tags = [heading_tag if paragraph[0] == "#" else "p" for paragraph in paragraphs]
    texts = (wrap_text(html.escape(text)) for text in strip_markers(paragraphs))
    return "".join(f"<{tag}>{text}</{tag}>" for tag, text in zip(tags, texts, strict=True))


def format_page(paragraphs):
    head = "<head><title>Not text</title><style>p { color: red }</style></head>"
    return f"<html>{head}<body><nav>Home page</nav>{format_elements(paragraphs)}</body></html>"


def write_text(path, paragraphs):
    path.write_text("\n".join(strip_markers(paragraphs)), "utf-8")


def write_wrapped_text(path, paragraphs):
    texts = (textwrap.fill(text, 72) for text in strip_markers(paragraphs))
    path.write_text("\n\n".join(texts), "utf-8")


def write_html(path, paragraphs):
    path.write_text(format_page(paragraphs), "utf-8")


def write_docx(path, paragraphs):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Confidential draft copy"
    last_paragraph = document.add_paragraph()  # Appending takes quadratic time.
    for text in strip_markers(paragraphs):
        # Word splits a paragraph into runs at arbitrary offsets.
        paragraph = last_paragraph.insert_paragraph_before(text[:7])
        paragraph.add_run(text[7:]).italic = True
    document.save(path)


def write_pptx(path, paragraphs):
    presentation, texts = pptx.Presentation(), strip_markers(paragraphs)
    for start in range(0, len(texts), 40):
        slide = presentation.slides.add_slide(presentation.slide_layouts[1])
        slide.shapes.title.text = texts[start]
        slide.placeholders[1].text = "\n".join(texts[start + 1 : start + 40])
    presentation.save(path)


def write_odt(path, paragraphs):
    document = OpenDocumentText()
    for paragraph, text in zip(paragraphs, strip_markers(paragraphs), strict=True):
        document.text.addElement(
            P(text=text) if paragraph == text else H(outlinelevel=1, text=text)
        )
    document.save(path)


def write_rtf(path, paragraphs):
    def escape(character):
        is_plain = character.isascii() and character not in "\\{}"
        return character if is_plain else f"\\u{ord(character)}?"

    body = "\\par\n".join("".join(map(escape, text)) for text in strip_markers(paragraphs))
    path.write_text(r"{\rtf1\ansi{\fonttbl{\f0 Arial;}}{\header Confidential draft}" + body + "}")


def write_pdf(path, paragraphs):
    def draw_margins(canvas, _):
        canvas.drawString(72, 800, "Confidential draft copy")
        canvas.drawString(280, 30, f"Page {canvas.getPageNumber()}")

    styles, story = getSampleStyleSheet(), []
    for paragraph, text in zip(paragraphs, strip_markers(paragraphs), strict=True):
        style = styles["Normal" if paragraph == text else "Heading2"]
        story += [Paragraph(html.escape(text), style), Spacer(1, 8)]
    SimpleDocTemplate(str(path)).build(story, draw_margins, draw_margins)


def write_epub(path, paragraphs):
    middle = len(paragraphs) // 2
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("mimetype", "application/epub+zip")
        book.writestr(
            "META-INF/container.xml", '<container><rootfile full-path="o/a.opf"/></container>'
        )
        book.writestr(
            "o/a.opf",
            '<package><item id="b" href="a%20b.xhtml"/><item id="a" href="z.xhtml"/>'
            '<spine><itemref idref="a"/><itemref idref="b"/></spine></package>',
        )
        book.writestr("o/a b.xhtml", format_page(paragraphs[middle:]))
        book.writestr("o/z.xhtml", format_page(paragraphs[:middle]))


def write_markdown(path, paragraphs):
    texts = (
        paragraph.replace(" the ", " *the* ").replace(" of ", " [of](a.html) ")
        for paragraph in paragraphs
    )
    path.write_text("\n\n".join(map(wrap_text, texts)), "utf-8")


def write_rst(path, paragraphs):
    def format_block(paragraph):
        if paragraph[0] == "#":
            return f"{paragraph[2:]}\n{'=' * len(paragraph)}\n\n.. code-block:: sh\n\n   make clean"
        return wrap_text(paragraph.replace(" the ", " *the* ").replace(" of ", " `of <a>`_ "))

    path.write_text("\n\n".join(map(format_block, paragraphs)), "utf-8")


def write_srt(path, paragraphs):
    cues = (wrap_text(text, 40) for text in strip_markers(paragraphs))
    timing = "00:00:01,000 --> 00:00:02,000"
    blocks = (f"{number}\n{timing}\n<i>{cue}</i>\n\n" for number, cue in enumerate(cues, 1))
    path.write_text("".join(blocks), "utf-8")


def write_tei(path, paragraphs):
    header = "<teiHeader><title>Not text</title></teiHeader>"
    body = format_elements(paragraphs, "head")
    path.write_text(f"<TEI>{header}<text>{body}</text></TEI>", "utf-8")


def build_records(paragraphs):
    texts = strip_markers(paragraphs)
    return [{"id": index, "by": "Ann Lee", "Speech": text} for index, text in enumerate(texts)]


def build_titled_rows(paragraphs):
    rows = [list(record.values()) for record in build_records(paragraphs)]
    return [["Our speeches"], [], ["id", "by", "Speech"], *rows]


def write_csv(path, paragraphs):
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows(build_titled_rows(paragraphs))


def write_xlsx(path, paragraphs):
    workbook = openpyxl.Workbook()
    for row in build_titled_rows(paragraphs):
        workbook.active.append(row)
    workbook.save(path)


def write_json_lines(path, paragraphs):
    path.write_text("\n".join(map(json.dumps, build_records(paragraphs))))


def write_parquet(path, paragraphs):
    pq.write_table(pa.Table.from_pylist(build_records(paragraphs)), path)


def write_zip(path, paragraphs):
    middle = len(paragraphs) // 2
    write_docx(path.with_name("1.docx"), paragraphs[:middle])
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("texts/2.html", format_page(paragraphs[middle:]))
        archive.write(path.with_name("1.docx"), "texts/1.docx")
        archive.writestr("__MACOSX/texts/._1.docx", "resource fork")


def write_tar(path, paragraphs):
    write_odt(path.with_name("1.odt"), paragraphs)
    with tarfile.open(path, "w:gz") as archive:
        archive.add(path.with_name("1.odt"), "1.odt")


DOCUMENT_WRITERS = {
    "a.txt": write_text,
    "wrapped.txt": write_wrapped_text,
    "a.HTML": write_html,
    "a.docx": write_docx,
    "a.pptx": write_pptx,
    "a.odt": write_odt,
    "a.rtf": write_rtf,
    "a.pdf": write_pdf,
    "a.epub": write_epub,
    "a.md": write_markdown,
    "a.rst": write_rst,
    "a.srt": write_srt,
    "a.xml": write_tei,
    "a.csv": write_csv,
    "a.xlsx": write_xlsx,
    "a.jsonl": write_json_lines,
    "a.parquet": write_parquet,
    "a.zip": write_zip,
    "a.tar.gz": write_tar,
}

"""DOCX, ODT, PPTX and RTF give the text as it is displayed."""

import zipfile

import docx
import pptx
import pytest

SENTENCE = "Cut red tape."


def format_run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def write_package(path, parts):
    with zipfile.ZipFile(path, "w") as package:
        for name, content in parts.items():
            package.writestr(name, content)


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<w:del><w:r><w:noBreakHyphen/><w:tab/><w:delText>x</w:delText></w:r></w:del>", SENTENCE),
        (format_run("DRAFT ", "<w:vanish/>"), SENTENCE),
        (format_run("DRAFT ", '<w:rStyle w:val="Derived"/>'), SENTENCE),
        (format_run("old ", '<w:vanish w:val="0"/>'), "Cut red old tape."),
        (format_run("12", '<w:vertAlign w:val="superscript"/>'), SENTENCE),
        ("<m:oMath><m:r><m:t>an</m:t></m:r></m:oMath>" + format_run(" "), "Cut red […] tape."),
        (format_run("x_y ", '<w:rFonts w:ascii="Consolas"/>'), "Cut red `x_y` tape."),
        ("<w:pPr><w:rPr><w:del/></w:rPr></w:pPr></w:p><w:p>", SENTENCE),
        (f"<w:txbxContent><w:p>{format_run('Box')}</w:p></w:txbxContent>", f"{SENTENCE}\nBox"),
    ],
)
def test_docx_markup_inside_a_sentence(tmp_path, read_text, markup, expected):
    styles = (
        '<w:styles><w:style w:styleId="Derived"><w:basedOn w:val="Secret"/></w:style>'
        '<w:style w:styleId="Secret"><w:rPr><w:vanish/></w:rPr></w:style></w:styles>'
    )
    body = f"<w:p>{format_run('Cut red ')}{markup}{format_run('tape.')}</w:p>"
    parts = {"word/document.xml": f"<w:document>{body}</w:document>", "word/styles.xml": styles}
    write_package(tmp_path / "a.docx", parts)
    assert read_text("a.docx") == expected


def test_docx_cells_are_separate_and_code_paragraphs_are_dropped(tmp_path, read_text):
    document = docx.Document()
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ["red", "tape"], strict=True):
        cell.text = text
    style = document.styles.add_style("Source Code", docx.enum.style.WD_STYLE_TYPE.PARAGRAPH)
    document.add_paragraph("make clean", style)
    document.save(tmp_path / "a.docx")
    assert read_text("a.docx") == "red\ntape"
    assert read_text("a.docx", keep_code=True) == "red\ntape\nmake clean"


def test_docx_typed_in_a_monospace_font_is_prose(tmp_path, read_text):
    texts = ["Chapter one", "The whole of this manuscript was typed in one plain font."]
    document = docx.Document()
    for text in texts:
        document.add_paragraph().add_run(text).font.name = "Courier New"
    document.save(tmp_path / "a.docx")
    assert read_text("a.docx").splitlines() == texts


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (
            "<draw:custom-shape><svg:title>Arrow</svg:title><text:p>Box</text:p></draw:custom-shape>",
            f"{SENTENCE}\nBox",
        ),
        (
            "<text:note><text:note-citation>1</text:note-citation><text:p>Note</text:p></text:note>",
            f"{SENTENCE}\nNote",
        ),
        ('<text:span text:style-name="T1">DRAFT </text:span>', SENTENCE),
        ('<text:span text:style-name="T2">12</text:span>', SENTENCE),
        (
            '<draw:frame text:anchor-type="as-char"><draw:object/></draw:frame> ',
            "Cut red […] tape.",
        ),
    ],
)
def test_odt_markup_inside_a_sentence(tmp_path, read_text, markup, expected):
    styles = (
        '<style:style style:name="T1"><style:text-properties text:display="none"/></style:style>'
        '<style:style style:name="T2"><style:text-properties style:text-position="super 58%"/>'
        "</style:style>"
    )
    content = f"<office:document>{styles}<text:p>Cut red {markup}tape.</text:p></office:document>"
    write_package(tmp_path / "a.odt", {"content.xml": content})
    assert read_text("a.odt") == expected


def test_pptx_has_visible_slides_in_order_with_their_notes(tmp_path, read_text):
    presentation = pptx.Presentation()
    for title in ("Second", "Hidden", "First"):
        slide = presentation.slides.add_slide(presentation.slide_layouts[1])
        slide.shapes.title.text = title
    slide.notes_slide.notes_text_frame.text = "A note."
    presentation.slides[1].element.set("show", "0")
    slide_ids = presentation.slides.element
    slide_ids.insert(0, slide_ids[2])
    presentation.save(tmp_path / "a.pptx")
    assert read_text("a.pptx") == "First\nA note.\nSecond"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"Cut red{\super\chftn{\*\footnote\chftn A note.}} tape.", f"{SENTENCE}\nA note."),
        (r"Cut red {\v DRAFT }{\deleted old }tape{\super 12}.", SENTENCE),
        (r"Cut {\field{\*\fldinst HYPERLINK x}{\fldrslt red}} tape.{\pict\bin2 }}}", SENTENCE),
        (r"mise en \'9cuvre, \u339\'9cuvre, {\uc0\u339 }uvre", "mise en œuvre, œuvre, œuvre"),
        (r"{\f1 \'e1\'e9\'fa} \u-10179?\u-8704?", "בית 😀"),
        (r"red\cell tape\cell\row {\f2 make clean}\par", "red\ntape"),
    ],
)
def test_rtf_prose(read_text, body, expected):
    fonts = r"{\fonttbl{\f0 Arial;}{\f1\fcharset177 David;}{\f2 Courier New;}}"
    assert read_text("a.rtf", r"{\rtf1\ansi\ansicpg1252" + fonts + body + "}") == expected

"""Word documents (ECMA-376 WordprocessingML), as displayed with all changes accepted."""

import re
from functools import partial
from pathlib import Path
from xml.etree.ElementTree import Element

from phraseme.formats.archives import open_zip
from phraseme.formats.documents import prose
from phraseme.formats.documents.fonts import MONOSPACE_FONT
from phraseme.formats.documents.prose import Flow, ProseBuilder, Role, Style
from phraseme.formats.documents.xml_tree import (
    add_tree,
    find_child,
    find_descendants,
    get_attribute,
    get_local_name,
    parse_document,
)

ROLES = prose.map_roles(
    {
        "Fallback del moveFrom pPr rPr rt sdtPr": prose.HIDDEN,
        "oMath oMathPara object": prose.FORMULA,
        "txbxContent": prose.ASIDE,
        "tc footnote endnote": prose.BLOCK,
        "tab ptab": prose.TAB,
        "br cr": prose.LINE_BREAK,
        "noBreakHyphen": Role(text="-"),
    }
)
NOTE_PARTS = ("word/footnotes.xml", "word/endnotes.xml")
STYLES_PART = "word/styles.xml"
NAVIGATION_STYLE_NAME = re.compile(r"(?:toc|contents|index) \d|table of figures", re.IGNORECASE)


def extract_docx_text(path: Path, name: str, keep_code: bool) -> str:
    """Return the body and its notes, without page headers, footers and comments."""
    builder = ProseBuilder()
    with open_zip(path, name) as package:
        part_names = package.namelist()
        styles = {}
        if STYLES_PART in part_names:
            styles = _read_styles(parse_document(package.read(STYLES_PART), name))
        bodies = [part for part in part_names if re.fullmatch(r"word/document\w*\.xml", part)]
        notes = [part for part in NOTE_PARTS if part in part_names]
        for part in (bodies or ["word/document.xml"]) + notes:
            root = parse_document(package.read(part), name)
            add_tree(builder, root, partial(_get_role, styles), text_tag="t")
            builder.break_paragraph()
    return builder.render(keep_code)


def _read_styles(root: Element) -> dict[str, Style]:
    """Map each style id to its kind of text, inherited through `basedOn`."""
    styles: dict[str, Style] = {}
    base_ids = {}
    for element in find_descendants(root, "style"):
        style_id = get_attribute(element, "styleId")
        style_name = _get_value(element, "name")
        base_ids[style_id] = _get_value(element, "basedOn")
        if prose.CODE_STYLE_NAME.search(style_name) or NAVIGATION_STYLE_NAME.match(style_name):
            styles[style_id] = Style.CODE
        elif style := _get_direct_style(find_child(element, "rPr")):
            styles[style_id] = style
    for style_id, base_id in base_ids.items():
        visited_ids = {style_id}
        while base_id not in styles and base_id in base_ids.keys() - visited_ids:
            visited_ids.add(base_id)
            base_id = base_ids[base_id]
        styles.setdefault(style_id, styles.get(base_id, Style.PROSE))
    return styles


def _get_value(element: Element | None, *path: str) -> str:
    return get_attribute(find_child(element, *path), "val")


def _is_hidden(properties: Element | None) -> bool:
    toggle = find_child(properties, "vanish")
    return toggle is not None and get_attribute(toggle, "val") not in ("0", "false", "off")


def _get_direct_style(properties: Element | None) -> Style | None:
    """Return the style that the run properties `rPr` set themselves, if any."""
    if _is_hidden(properties):
        return Style.HIDDEN
    if _get_value(properties, "vertAlign") == "superscript":
        return Style.SUPERSCRIPT
    font_name = get_attribute(find_child(properties, "rFonts"), "ascii")
    return Style.MONOSPACE if MONOSPACE_FONT.search(font_name) else None


def _get_role(styles: dict[str, Style], element: Element, parent: Element) -> Role:
    match local_name := get_local_name(element):
        case "r":
            if (properties := find_child(element, "rPr")) is None:
                return prose.INLINE
            named_style = styles.get(_get_value(properties, "rStyle"), Style.PROSE)
            return Role(style=_get_direct_style(properties) or named_style)
        case "p":
            # A paragraph whose mark is deleted or hidden runs on into the next one.
            mark = find_child(element, "pPr", "rPr")
            runs_on = _is_hidden(mark) or find_child(mark, "del") is not None
            style = styles.get(_get_value(element, "pPr", "pStyle"), Style.PROSE)
            return Role(Flow.INLINE if runs_on else Flow.TERMINATOR, style)
        case "sdt":
            gallery = _get_value(element, "sdtPr", "docPartObj", "docPartGallery")
            if find_child(element, "sdtPr", "showingPlcHdr") is not None:
                return prose.FORMULA  # The prompt of an unfilled form field.
            return prose.CODE_BLOCK if gallery == "Table of Contents" else prose.INLINE
    return ROLES.get(local_name, prose.INLINE)

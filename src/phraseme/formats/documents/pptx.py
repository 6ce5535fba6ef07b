"""PowerPoint presentations (ECMA-376 PresentationML)."""

import posixpath
from pathlib import Path
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from phraseme.formats.archives import open_zip
from phraseme.formats.documents import prose
from phraseme.formats.documents.prose import ProseBuilder, Role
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
        "Fallback fld": prose.HIDDEN,
        "oMath oMathPara": prose.FORMULA,
        "p": prose.BLOCK,
        "br": prose.LINE_BREAK,
    }
)
PRESENTATION_PART = "ppt/presentation.xml"
# Slide numbers, dates, footers and headers.
MARGIN_PLACEHOLDERS = ("sldNum", "dt", "ftr", "hdr")
# SmartArt and speaker notes are separate parts, related to their slide.
TEXT_RELATIONSHIPS = ("diagramData", "notesSlide")


def extract_pptx_text(path: Path, name: str, keep_code: bool) -> str:
    """Return the visible slides in presentation order, each followed by its speaker notes."""
    builder = ProseBuilder()
    with open_zip(path, name) as package:
        presentation = parse_document(package.read(PRESENTATION_PART), name)
        relationships = _read_relationships(package, PRESENTATION_PART, name)
        # A section list repeats the slides, without their relationship ids.
        slide_ids = [slide.get("r:id") for slide in find_descendants(presentation, "sldId")]
        for slide_id in dict.fromkeys(filter(None, slide_ids)):
            _, slide_part = relationships[slide_id]
            slide = parse_document(package.read(slide_part), name)
            if slide.get("show") in ("0", "false"):
                continue
            add_tree(builder, slide, _get_role, text_tag="t")
            for kind, part in _read_relationships(package, slide_part, name).values():
                if kind in TEXT_RELATIONSHIPS:
                    add_tree(builder, parse_document(package.read(part), name), _get_role, "t")
    return builder.render(keep_code)


def _read_relationships(package: ZipFile, part: str, name: str) -> dict[str, tuple[str, str]]:
    """Map each relationship id of `part` to its type and its target part."""
    directory, file_name = posixpath.split(part)
    root = parse_document(package.read(f"{directory}/_rels/{file_name}.rels"), name)
    return {
        element.attrib["Id"]: (
            posixpath.basename(element.attrib["Type"]),
            posixpath.normpath(posixpath.join(directory, element.attrib["Target"])).lstrip("/"),
        )
        for element in root
    }


def _get_role(element: Element, parent: Element) -> Role:
    match local_name := get_local_name(element):
        case "sp":
            placeholder = get_attribute(find_child(element, "nvSpPr", "nvPr", "ph"), "type")
            is_hidden = get_attribute(find_child(element, "nvSpPr", "cNvPr"), "hidden") == "1"
            return prose.HIDDEN if is_hidden or placeholder in MARGIN_PLACEHOLDERS else prose.BLOCK
        case "r":
            properties = find_child(element, "rPr")
            if get_attribute(properties, "baseline")[:1] not in ("", "0", "-"):
                return prose.SUPERSCRIPT
            font_name = get_attribute(find_child(properties, "latin"), "typeface")
            return Role(style=prose.get_font_style(font_name))
    return ROLES.get(local_name, prose.INLINE)

"""OpenDocument text and presentations, as displayed with all changes accepted."""

import re
from functools import partial
from pathlib import Path
from xml.etree.ElementTree import Element

from phraseme.formats.archives import open_zip
from phraseme.formats.documents import prose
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
        "annotation binary-data note-citation note-ref page-number tracked-changes": prose.HIDDEN,
        "hidden-text ruby-text script": prose.HIDDEN,
        "table-of-content alphabetical-index illustration-index table-index": prose.CODE_BLOCK,
        "placeholder": prose.FORMULA,
        "note": prose.ASIDE,
        "s": prose.SPACE,
        "tab": prose.TAB,
        "line-break": prose.LINE_BREAK,
    }
)
FLOWS = {"h": Flow.BLOCK, "p": Flow.BLOCK, "span": Flow.INLINE}
RAISED_POSITION = re.compile(r"super|[1-9]")


def extract_odt_text(path: Path, name: str, keep_code: bool) -> str:
    """Return the body with its notes and shapes, without page headers, footers and comments."""
    with open_zip(path, name) as package:
        roots = [parse_document(package.read("content.xml"), name)]
        if "styles.xml" in package.namelist():
            roots.insert(0, parse_document(package.read("styles.xml"), name))
    builder = ProseBuilder()
    add_tree(builder, roots[-1], partial(_get_role, _read_styles(roots)))
    return builder.render(keep_code)


def _read_styles(roots: list[Element]) -> dict[str, Style]:
    """Map each style name to its kind of text. Named styles precede the automatic ones."""
    styles: dict[str, Style] = {}
    for element in (style for root in roots for style in find_descendants(root, "style")):
        style_name = get_attribute(element, "name")
        properties = find_child(element, "text-properties")
        style = styles.get(get_attribute(element, "parent-style-name"), Style.PROSE)
        if get_attribute(properties, "display") == "none":
            style = Style.HIDDEN
        elif prose.CODE_STYLE_NAME.search(style_name.replace("_20_", " ")):
            style = Style.CODE
        elif RAISED_POSITION.match(get_attribute(properties, "text-position")):
            style = Style.SUPERSCRIPT
        elif style is not Style.CODE and (font_name := get_attribute(properties, "font-name")):
            style = prose.get_font_style(font_name)
        styles[style_name] = style
    return styles


def _get_role(styles: dict[str, Style], element: Element, parent: Element) -> Role:
    local_name = get_local_name(element)
    if local_name in FLOWS:
        return Role(
            FLOWS[local_name], styles.get(get_attribute(element, "style-name"), Style.PROSE)
        )
    if element.tag.startswith("svg:") or get_attribute(element, "display") == "none":
        return prose.HIDDEN  # Alternative text, or a hidden section.
    if element.tag.startswith("draw:") and local_name != "a":
        is_embedded_object = find_child(element, "object") is not None
        is_inline = get_attribute(element, "anchor-type") == "as-char"
        return prose.FORMULA if is_embedded_object and is_inline else prose.ASIDE
    return ROLES.get(local_name, prose.INLINE)

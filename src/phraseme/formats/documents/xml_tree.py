"""Traversal of the XML formats: DOCX, ODT, PPTX and TEI."""

from collections.abc import Callable
from xml.etree.ElementTree import Element

from phraseme.formats.documents.prose import ProseBuilder, Role, collapse_whitespace
from phraseme.formats.markup import MalformedXmlError, read_tree
from phraseme.formats.text import NotTextError


def parse_document(source: str | bytes, name: str) -> Element:
    """Return the root element. Tags and attributes keep their prefixes, as in `w:p`."""
    try:
        return read_tree(source, name)
    except MalformedXmlError as error:
        raise NotTextError(str(error)) from error


def get_local_name(element: Element) -> str:
    return element.tag.rpartition(":")[2]


def get_attribute(element: Element | None, local_name: str) -> str:
    """Return the attribute `local_name` under any prefix, or "" if it or `element` is absent."""
    for key, value in () if element is None else element.items():
        if key.rpartition(":")[2] == local_name:
            return value
    return ""


def find_child(element: Element | None, *local_names: str) -> Element | None:
    """Follow a path of child elements, under any prefix."""
    for local_name in local_names:
        for child in () if element is None else element:
            if get_local_name(child) == local_name:
                element = child
                break
        else:
            return None
    return element


def find_descendants(element: Element, local_name: str) -> list[Element]:
    return [child for child in element.iter() if get_local_name(child) == local_name]


def add_tree(
    builder: ProseBuilder,
    root: Element,
    get_role: Callable[[Element, Element], Role],
    text_tag: str | None = None,
) -> None:
    """Add the text under `root` to `builder`.

    `get_role` takes an element and its parent. With `text_tag`, only the elements of that local
    name hold text, as in Office Open XML.
    """

    def visit(element: Element, parent: Element) -> None:
        role = get_role(element, parent)
        if not builder.start_element(role):
            return
        if element.text and text_tag in (None, get_local_name(element)):
            builder.add_text(collapse_whitespace(element.text))
        for child in element:
            visit(child, element)
            if child.tail and text_tag is None:
                builder.add_text(collapse_whitespace(child.tail))
        builder.end_element(role)

    visit(root, root)

"""What TMX and XLIFF share: streaming their units, and the inline codes of a segment."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder

from phraseme.formats.documents.prose import OMISSION
from phraseme.formats.documents.xml_tree import get_attribute, get_local_name
from phraseme.formats.markup import check_depth, parse_xml
from phraseme.formats.text import get_display_name, open_text

READ_SIZE = 1 << 20
# These open or close formatting, possibly inside a word.
PAIRED_CODE_TAGS = ("bpt", "ept", "it", "ut", "bx", "ex", "sc", "ec", "sm", "em")
# These stand for a line break, an image or a variable.
STANDALONE_CODE_TAGS = ("ph", "x", "cp")
BREAK_CODE = re.compile(
    r"(?i)(?:x-|xlf:)?(?:lb|pb|cb|br|tab|nbsp)|</?(?:w:)?(?:br|tab|p|li)\b.*|\\[nrt]|&nbsp;|\s+"
)
BREAK_ATTRIBUTES = ("type", "ctype", "subType", "equiv-text", "equiv")
# Marks a standalone code until its neighbours are known.
CODE = "\ufffc"
CODE_AS_WORD = re.compile(rf"(?<=\s){CODE}+(?=\s)")
CODE_BETWEEN_WORDS = re.compile(rf"(?<=[\w.,;:!?]){CODE}+(?=\w)")


def iter_elements(
    path: Path, encoding: str | None, local_names: Collection[str]
) -> Iterator[tuple[Element, dict[str, str]]]:
    """Yield each element called one of `local_names`, with its own and inherited attributes.

    Nothing outside these elements is kept in memory.
    """
    name = get_display_name(path)
    attribute_stack: list[dict[str, str]] = [{}]
    finished: list[tuple[Element, dict[str, str]]] = []
    builder, inner_depth = TreeBuilder(), 0

    def handle_start_tag(tag: str, attributes: dict[str, str]) -> None:
        nonlocal inner_depth
        check_depth(len(attribute_stack) + inner_depth, name)
        if inner_depth or tag.rpartition(":")[2] in local_names:
            builder.start(tag, attributes)
            inner_depth += 1
        else:
            attribute_stack.append(attribute_stack[-1] | attributes)

    def handle_end_tag(tag: str) -> None:
        nonlocal builder, inner_depth
        if not inner_depth:
            attribute_stack.pop()
            return
        element = builder.end(tag)
        inner_depth -= 1
        if not inner_depth:
            finished.append((element, attribute_stack[-1] | element.attrib))
            builder = TreeBuilder()

    def handle_text(text: str) -> None:
        if inner_depth:
            builder.data(text)

    with open_text(path, encoding) as file:
        chunks = iter(lambda: file.read(READ_SIZE), "")
        for _ in parse_xml(chunks, name, handle_start_tag, handle_end_tag, handle_text):
            yield from finished
            finished.clear()


def extract_segment_text(segment: Element | None) -> str:
    """Return the text without deletions and codes. No code joins or hides a gap between words."""
    text = "" if segment is None else "".join(_iter_fragments(segment))
    if CODE in text:
        text = CODE_BETWEEN_WORDS.sub(" ", CODE_AS_WORD.sub(OMISSION, text)).replace(CODE, "")
    return " ".join(text.split())


def _iter_fragments(element: Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        tag = get_local_name(child)
        if tag in PAIRED_CODE_TAGS or tag in STANDALONE_CODE_TAGS:
            if _is_break(child):
                yield " "
            elif tag in STANDALONE_CODE_TAGS:
                yield CODE
        elif not _is_deletion(child):
            yield from _iter_fragments(child)
        yield child.tail or ""


def _is_break(code: Element) -> bool:
    descriptions = [code.text or "", *(code.get(name, "") for name in BREAK_ATTRIBUTES)]
    return any(map(BREAK_CODE.fullmatch, descriptions))


def _is_deletion(element: Element) -> bool:
    """Whether `element` is a tracked deletion of Trados or of memoQ."""
    return element.get("mtype") == "x-sdl-deleted" or get_attribute(element, "tctype") == "del"

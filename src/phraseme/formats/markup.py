"""Safe parsing of untrusted XML. External entities are never loaded."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from phraseme.errors import PhrasemeError

MAX_XML_DEPTH = 400
# A reference to a general entity other than XML's five predefined ones.
ENTITY_REFERENCE = re.compile(r"&(?!#|amp;|lt;|gt;|quot;|apos;)\w")

StartHandler: TypeAlias = Callable[[str, dict[str, str]], object]
TextHandler: TypeAlias = Callable[[str], object]


class MalformedXmlError(PhrasemeError):
    """The input is not well-formed XML."""


def check_depth(depth: int, name: str) -> None:
    """Raise if an element of the file `name` is nested deeper than MAX_XML_DEPTH."""
    if depth > MAX_XML_DEPTH:
        raise PhrasemeError(f"{name} nests its elements over {MAX_XML_DEPTH} deep. Flatten it.")


def parse_xml(
    chunks: Iterable[str | bytes],
    name: str,
    on_start: StartHandler | None = None,
    on_end: TextHandler | None = None,
    on_text: TextHandler | None = None,
    allows_markup_entities: bool = True,
) -> Iterator[expat.XMLParserType]:
    """Feed `chunks` to a SAX-style parser, yielding it before the first chunk and after each one.

    `name` identifies the file in error messages.
    """

    def reject_external_entity(*_: object) -> int:
        raise PhrasemeError(f"{name} uses entities from other files. Expand them: xmllint --noent")

    def check_entity(_name: str, _is_parameter: bool, value: str | None, *_: object) -> None:
        # Expat limits the exponential expansion of nested entities only since version 2.4.
        if value is not None and ENTITY_REFERENCE.search(value):
            raise PhrasemeError(f"{name} nests its entities. Expand them: xmllint --noent")
        if value and "<" in value and not allows_markup_entities:
            raise PhrasemeError(f"{name} has tags in its entities. Expand them: xmllint --noent")

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = on_start
    parser.EndElementHandler = on_end
    parser.CharacterDataHandler = on_text
    parser.EntityDeclHandler = check_entity
    parser.ExternalEntityRefHandler = reject_external_entity
    if on_text:
        # An entity from an external DTD, which is not loaded, is nearly always one of HTML's.
        parser.SkippedEntityHandler = lambda entity, _: on_text(html.unescape(f"&{entity};"))
    try:
        yield parser
        for chunk in chunks:
            parser.Parse(chunk)
            yield parser
        parser.Parse("", True)
    except expat.ExpatError as error:
        location = f"{name}:{error.lineno}:{error.offset + 1}"
        raise MalformedXmlError(f"{location}: bad XML: {expat.ErrorString(error.code)}.") from error


def read_tree(text: str | bytes, name: str) -> Element:
    """Parse `text` and return the root. Each element's attribute `@` holds "LINE:COLUMN"."""
    builder = TreeBuilder()
    depth = 0

    def on_start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        check_depth(depth, name)
        attributes["@"] = f"{parser.CurrentLineNumber}:{parser.CurrentColumnNumber + 1}"
        builder.start(tag, attributes)

    def on_end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    steps = parse_xml([text], name, on_start, on_end, builder.data)
    parser = next(steps)
    list(steps)
    return builder.close()


def format_xml_prolog(root: str) -> str:
    """Return the start of an mwetoolkit XML file, through the start tag of `root`."""
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<!DOCTYPE {root} SYSTEM "dtd/mwetoolkit-{root}.dtd">\n'
        f'<!-- MWETOOLKIT: filetype="XML" -->\n<{root}>\n'
    )

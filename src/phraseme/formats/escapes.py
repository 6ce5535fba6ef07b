"""XML escapes, and mwetoolkit's escapes for a format's special characters: `${pipe}` for `|`."""

import html
import re

import pyarrow as pa

from phraseme.runtime.arrays import (
    contains_any_char,
    map_where,
    replace_chars,
    replace_control_chars,
)

CHARACTERS_BY_NAME = {
    **{"dollar": "$", "underscore": "_", "space": " ", "hash": "#", "pipe": "|", "slash": "/"},
    **{"tab": "\t", "newline": "\n", "semicolon": ";", "lt": "<", "gt": ">", "eq": "="},
    **{"colon": ":", "openparen": "(", "closeparen": ")", "quot": '"', "percent": "%"},
}
NAMES_BY_CHARACTER = {character: name for name, character in CHARACTERS_BY_NAME.items()}
FILETYPE_HEADER = re.compile(r'MWETOOLKIT: filetype="(\w+)"')
XML_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
XML_REFERENCE = re.compile(r"&(?:amp|lt|gt|quot|apos|#\w+);")


def format_filetype_header(filetype: str) -> str:
    """Return the comment line by which mwetoolkit recognizes a format."""
    return f'# MWETOOLKIT: filetype="{filetype}"\n'


def unescape(text: str) -> str:
    """Replace each `${name}` by its character. An unknown name is left as it is."""
    return re.sub(r"\$\{(\w+)\}", lambda match: CHARACTERS_BY_NAME.get(match[1], match[0]), text)


def unescape_array(values: pa.Array) -> pa.Array:
    """Like `unescape`, but a tab or line break, which no other format can hold, becomes a space."""
    mask = contains_any_char(values, "{")
    return map_where(mask, lambda text: re.sub(r"[\t\n]", " ", unescape(text)), values)


def escape_array(values: pa.Array, characters: str) -> pa.Array:
    """Replace each of `characters` by its `${name}`."""
    escapes = {character: f"${{{NAMES_BY_CHARACTER[character]}}}" for character in characters}
    return replace_chars(values, escapes)


def escape_xml_array(values: pa.Array) -> pa.Array:
    """Escape XML text or attribute values. Control characters become spaces."""
    return replace_chars(replace_control_chars(values), XML_ESCAPES)


def unescape_xml_array(values: pa.Array) -> pa.Array:
    """Resolve XML's predefined entities and character references, but not HTML's entities."""

    def unescape_xml(text: str) -> str:
        return XML_REFERENCE.sub(lambda match: html.unescape(match[0]), text)

    return map_where(contains_any_char(values, "&"), unescape_xml, values)

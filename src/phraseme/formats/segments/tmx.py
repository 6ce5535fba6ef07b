"""TMX 1.1 to 1.4, the format of translation memories."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from phraseme.formats.documents.xml_tree import find_child, get_attribute, get_local_name
from phraseme.formats.escapes import escape_xml_array
from phraseme.formats.segments.inline import extract_segment_text, iter_elements
from phraseme.formats.segments.units import Unit, normalize_tag
from phraseme.runtime.arrays import join_columns, join_to_bytes, to_arrow_strings
from phraseme.version import __version__


def read_tmx_units(path: Path, encoding: str | None) -> Iterator[Unit]:
    """Yield a unit for each `<tu>`."""
    header_language = ""
    for element, attributes in iter_elements(path, encoding, ("header", "tu")):
        source_language = normalize_tag(attributes.get("srclang", header_language))
        if get_local_name(element) == "header":
            header_language = source_language
            continue
        unit = {
            normalize_tag(get_attribute(variant, "lang")): extract_segment_text(segment)
            for variant in element
            if (segment := find_child(variant, "seg")) is not None
        }
        # The header may name the source less exactly than the unit does: `en` for `en-US`.
        labels = sorted(
            unit, key=lambda label: (label[:2] != source_language[:2], label != source_language)
        )
        yield {label: unit[label] for label in labels}


def serialize_tmx(pairs: pa.Table, languages: tuple[str, str]) -> Iterator[bytes]:
    """Yield a TMX 1.4 file of the columns `document`, `source` and `target`."""
    source_tag, target_tag = escape_xml_array(to_arrow_strings(languages)).to_pylist()
    yield (
        '<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n'
        f'<header creationtool="phraseme" creationtoolversion="{__version__}" segtype="sentence" '
        f'o-tmf="phraseme" adminlang="en" srclang="{source_tag}" datatype="plaintext"/>\n<body>\n'
    ).encode()
    for batch in pairs.select(["document", "source", "target"]).to_batches():
        documents, sources, targets = map(escape_xml_array, batch.columns)
        units = join_columns(
            *('<tu>\n  <prop type="x-document">', documents, "</prop>\n"),
            *(f'  <tuv xml:lang="{source_tag}"><seg>', sources, "</seg></tuv>\n"),
            *(f'  <tuv xml:lang="{target_tag}"><seg>', targets, "</seg></tuv>\n</tu>\n"),
        )
        yield join_to_bytes(units)
    yield b"</body>\n</tmx>\n"

"""EPUB 2 and 3."""

import posixpath
from pathlib import Path
from urllib.parse import unquote

from phraseme.formats.archives import open_zip
from phraseme.formats.documents import prose
from phraseme.formats.documents.html import add_html
from phraseme.formats.documents.prose import ProseBuilder
from phraseme.formats.documents.xml_tree import find_descendants, parse_document
from phraseme.formats.text import NotTextError, detect_encoding


def extract_epub_text(path: Path, name: str, keep_code: bool) -> str:
    """Return the content documents in spine order."""
    builder = ProseBuilder()
    with open_zip(path, name) as package:
        if "META-INF/rights.xml" in package.namelist():
            raise NotTextError(f"{name} is protected by DRM. Use an unprotected copy.")
        container = parse_document(package.read("META-INF/container.xml"), name)
        manifest_part = find_descendants(container, "rootfile")[0].attrib["full-path"]
        manifest = parse_document(package.read(manifest_part), name)
        items = {item.attrib["id"]: item for item in find_descendants(manifest, "item")}
        for reference in find_descendants(manifest, "itemref"):
            item = items[reference.attrib["idref"]]
            part = posixpath.join(posixpath.dirname(manifest_part), unquote(item.attrib["href"]))
            is_navigation = "nav" in item.get("properties", "").split()
            builder.start_element(role := prose.CODE_BLOCK if is_navigation else prose.BLOCK)
            page = package.read(posixpath.normpath(part))
            add_html(builder, page.decode(detect_encoding(page, name), "replace"), name)
            builder.end_element(role)
    return builder.render(keep_code)

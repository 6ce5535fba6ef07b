"""TEI documents, in their corrected and regularized reading."""

import re
from xml.etree.ElementTree import Element

from phraseme.formats.documents import prose
from phraseme.formats.documents.html import extract_html_text
from phraseme.formats.documents.prose import ProseBuilder, Role
from phraseme.formats.documents.xml_tree import add_tree, get_local_name, parse_document
from phraseme.formats.text import NotTextError

# Marks a line break inside a word, until the spaces and the hyphen around it are removed.
WORD_INTERNAL_BREAK = "\x01"
ROLES = prose.map_roles(
    {
        "ab bibl byline cell closer dateline div docTitle head item l label opener p": prose.BLOCK,
        "s salute signed speaker stage titlePart u": prose.BLOCK,
        "teiHeader del facsimile fw standOff rdg": prose.HIDDEN,
        "figure note": prose.ASIDE,
        "lb cb w": prose.SPACE,
        "code ident gi att": prose.INLINE_CODE,
        "eg egXML": prose.CODE_BLOCK,
        "formula gap": prose.FORMULA,
    }
)
UNCORRECTED_READINGS = ("sic", "orig", "abbr")


def extract_tei_text(text: str, name: str, keep_code: bool) -> str:
    """Return the prose of a TEI document, or of an XHTML page that is named `.xml`."""
    if re.search(r"<html\b", text[:5000]):
        return extract_html_text(text, name, keep_code)
    if not re.search(r"<(?:\w+:)?(?:TEI|teiCorpus)\b", text[:50_000]):
        raise NotTextError(f"{name} is XML, but neither TEI nor an mwetoolkit corpus.")
    builder = ProseBuilder()
    add_tree(builder, parse_document(text, name), _get_role)
    text = builder.render(keep_code)
    return re.sub(f"-? ?{WORD_INTERNAL_BREAK} ?", "", text) if WORD_INTERNAL_BREAK in text else text


def _get_role(element: Element, parent: Element) -> Role:
    local_name = get_local_name(element)
    if local_name in UNCORRECTED_READINGS and get_local_name(parent) == "choice":
        return prose.HIDDEN
    if element.get("break") == "no":
        return Role(text=WORD_INTERNAL_BREAK)
    if local_name in ("hi", "ref") and "sup" in element.get("rend", ""):
        return prose.SUPERSCRIPT
    return ROLES.get(local_name, prose.INLINE)

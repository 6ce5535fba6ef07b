"""Inline markup of reStructuredText, with the roles of Sphinx."""

import re
from collections.abc import Iterator

from phraseme.formats.documents.prose import OMISSION, Span, Style

MAX_SPAN = 2000
INLINE_MARKUP = re.compile(
    r"\\(?P<escaped>.)"
    rf"|``(?P<literal>.{{1,{MAX_SPAN}}}?)``"
    rf"|(?::(?P<role>\w[\w:.+-]{{0,40}}):|_)?`(?P<content>[^`]{{1,{MAX_SPAN}}})`(?P<link>__?)?"
    rf"|(?<![\w*])(?P<stars>\*\*?)(?P<emphasis>[^\s*][^*]{{0,{MAX_SPAN}}})(?<!\s)(?P=stars)"
    r"| ?\[(?P<footnote>[\w#*.-]{1,40})\]_"
    r"|(?<!\w)\|(?P<substitution>[^\s|][^|]{0,60})\|_{0,2}"
    r"|(?<=[^\W_])(?P<reference>__?)(?![\w(])"
)
# Every match has one of these, and scanning for them is much quicker.
MARKUP_CHARACTER = re.compile(r"[\\`*_|]")
# Any other role refers to an identifier, a file or a number.
PROSE_ROLES = frozenset(
    [
        "abbr",
        "dfn",
        "emphasis",
        "guilabel",
        "menuselection",
        "strong",
        "sub",
        "subscript",
        "term",
        "title-reference",
    ]
)
CROSS_REFERENCE_ROLES = ("ref", "doc", "download", "numref")
EXPLICIT_TARGET = re.compile(r" ?<[^<>]*>$")


def iter_inline_spans(text: str) -> Iterator[Span]:
    """Yield the spans of a paragraph whose lines are already joined."""
    offset = 0
    for match in INLINE_MARKUP.finditer(text) if MARKUP_CHARACTER.search(text) else ():
        yield text[offset : match.start()], Style.PROSE
        offset = match.end()
        if match["literal"]:
            yield match["literal"], Style.CODE
        elif match["content"]:
            yield _convert_interpreted_text(match["content"], match["role"], bool(match["link"]))
        elif match["substitution"]:
            yield OMISSION, Style.FORMULA
        else:
            yield match["emphasis"] or (match["escaped"] or "").strip(), Style.PROSE
    yield text[offset:], Style.PROSE


def _convert_interpreted_text(content: str, role: str | None, is_link: bool) -> Span:
    title = EXPLICIT_TARGET.sub("", content)
    if role == "math":
        return OMISSION, Style.FORMULA
    if role in ("sup", "superscript"):
        return title, Style.SUPERSCRIPT
    has_title = role in CROSS_REFERENCE_ROLES and title != content
    if title and (is_link or has_title or role in PROSE_ROLES):
        return title, Style.PROSE
    return (title or content).lstrip("~!."), Style.CODE

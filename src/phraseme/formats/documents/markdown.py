"""Markdown: CommonMark with GitHub's extensions, footnotes, math and front matter."""

import re

from phraseme.formats.documents.html import add_html
from phraseme.formats.documents.prose import ProseBuilder, Style

# YAML or TOML. Its first line is a key or a comment, which tells it from a thematic break.
FRONT_MATTER = re.compile(
    r"\A(---|\+\+\+)[ \t]*\r?\n"
    r"""((?:\#|[\w"'\[][^\n]*?[:=\]]).*?)"""
    r"\n(?:\1|\.\.\.)[ \t]*(?:\r?\n|\Z)",
    re.DOTALL,
)
START_TAG = re.compile(r"<(?!p>)([A-Za-z][\w-]*)>")
END_TAG = re.compile(r"</(?!p>)([A-Za-z][\w-]*)")
OPTIONAL_END_TAGS = {"br", "hr", "wbr", "p", "li", "dd", "dt", "td", "th", "tr"}
# The admonitions and tabs of MkDocs. The groups are the title and the indented body.
ADMONITION = re.compile(
    r"""\n(?:!!!|\?\?\?\+?|===) [\w -]*+(?:"([^\n]*)")?[ \t\r]*((?:\n+(?: {4}|\t|\r)[^\n]*)*)"""
)
# The fences of a container, a table of contents, and MDX's imports.
DIRECTIVE_LINE = re.compile(
    r"""\n(?::::[^\n]*|\[\[toc\]\]|\[TOC\]|import [^\n]{1,200} from ["'][^\n]*)(?=\r?\n|\Z)"""
)
# A reference whose footnote is defined in another file, or not at all.
UNDEFINED_FOOTNOTE = re.compile(r"\[\^[\w-]{1,40}\]")


def extract_markdown_text(text: str, name: str, keep_code: bool) -> str:
    from pyromark import Options, html

    builder = ProseBuilder()
    if front_matter := FRONT_MATTER.match(text):
        builder.add_text(front_matter[2], Style.CODE)
        builder.break_paragraph()
        text = text[front_matter.end() :]
    text = DIRECTIVE_LINE.sub("\n", ADMONITION.sub(_convert_admonition, f"\n{text}"))
    options = (
        Options.ENABLE_TABLES
        | Options.ENABLE_FOOTNOTES
        | Options.ENABLE_STRIKETHROUGH
        | Options.ENABLE_TASKLISTS
        | Options.ENABLE_HEADING_ATTRIBUTES
        | Options.ENABLE_MATH
        | Options.ENABLE_GFM
    )
    page = UNDEFINED_FOOTNOTE.sub("", html(text, options=options))
    add_html(builder, _quote_unclosed_tags(page), name)
    return builder.render(keep_code)


def _convert_admonition(match: re.Match[str]) -> str:
    """Return the title and the body as paragraphs. CommonMark would read the body as code."""
    body = re.sub(r"\n(?: {4}|\t)", "\n", match[2])
    return f"\n\n{match[1] or ''}\n{body}\n"


def _quote_unclosed_tags(page: str) -> str:
    """Turn `<title>` or `<file>` in a sentence into inline code.

    CommonMark passes such a mention through as raw HTML, where it would vanish or, if it names a
    raw text element, swallow the rest of the document.
    """
    element_names = OPTIONAL_END_TAGS | {tag.lower() for tag in END_TAG.findall(page)}

    def quote_tag(match: re.Match[str]) -> str:
        return match[0] if match[1].lower() in element_names else f"<code>&lt;{match[1]}&gt;</code>"

    return START_TAG.sub(quote_tag, page)

"""HTML and XHTML, parsed by the HTML5 tree construction algorithm."""

import re
from typing import TYPE_CHECKING

from phraseme.formats.documents import prose
from phraseme.formats.documents.prose import Flow, ProseBuilder, Role, Style
from phraseme.formats.markup import check_depth

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

PREFORMATTED = Role(Flow.BLOCK, Style.MONOSPACE)
ROLES = prose.map_roles(
    {
        "address article aside blockquote body button caption center dd details div": prose.BLOCK,
        "dl dt fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr": prose.BLOCK,
        "label legend li main ol option p section summary table td th tr ul": prose.BLOCK,
        "del head iframe noscript rp rt script style svg template title": prose.HIDDEN,
        "audio canvas object s strike video": prose.HIDDEN,
        "nav menu select textarea": prose.CODE_BLOCK,
        "pre xmp listing": PREFORMATTED,
        "code kbd samp var": prose.INLINE_CODE,
        "tt": Role(style=Style.MONOSPACE),
        "math": prose.FORMULA,
        "sup": prose.SUPERSCRIPT,
        "br": prose.LINE_BREAK,
    }
)
# Values of `class`, `id`, `role` and `epub:type`: those of WAI-ARIA and EPUB, and those that
# DocBook, Sphinx, MkDocs, MediaWiki, Pandoc and LibreOffice generate.
MARKER_ROLES = prose.map_roles(
    {
        "navigation banner menubar doc-toc doc-index toc landmarks page-list": prose.CODE_BLOCK,
        "nav navbar navbox navheader navfooter docnav breadcrumb breadcrumbs": prose.CODE_BLOCK,
        "contentinfo cookie-banner cookie-consent cookie-notice skip-link": prose.CODE_BLOCK,
        "sphinxsidebar toctree-wrapper pagination programlisting sourceCode": prose.CODE_BLOCK,
        "cmdsynopsis funcsynopsis synopsis screen sig": prose.CODE_BLOCK,
        "replaceable userinput": prose.INLINE_CODE,
        "math katex MathJax mwe-math-element arithmatex": prose.FORMULA,
        "doc-noteref noteref doc-backlink doc-pagebreak pagebreak pagenum": prose.HIDDEN,
        "footnote-ref footnote-reference footnote-back footnote-backref": prose.HIDDEN,
        "sdfootnoteanc sdfootnotesym sdendnoteanc sdendnotesym MsoFootnoteReference": prose.HIDDEN,
        "headerlink mw-editsection sr-only visually-hidden": prose.HIDDEN,
        "sidenote marginnote": prose.ASIDE,
    }
)
# These elements, or those of such a class or id, are navigation if most of their text is links.
MARGIN_NAMES = {"header", "footer", "aside", "sidebar", "menu"}
MIN_NAVIGATION_LINK_SHARE = 0.5
HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
SUPERSCRIPT_STYLE = re.compile(r"vertical-align\s*:\s*super", re.IGNORECASE)
NOTE_LINK = re.compile(r"#.*?(?:fn|ftn|edn|note|cite)", re.IGNORECASE)
# The delimiters of a formula, in a page that loads MathJax or KaTeX.
TEX_FORMULA = re.compile(r"\\[(\[](?:[^<\\]|\\[^<()\[\]]){1,2000}+\\[)\]]|\$\$[^<$]{1,2000}+\$\$")
TEX_SCRIPT = re.compile(r"<script\b[^<>]{0,300}(?i:mathjax|katex)")
# XHTML may close any element in its start tag, which HTML5 reads as a start tag alone.
SELF_CLOSED_TAG = re.compile(r"<(?!br\b)([a-z][a-z0-9]*+)([^<>]*)/>")


def extract_html_text(text: str, name: str, keep_code: bool) -> str:
    if TEX_SCRIPT.search(text):
        text = TEX_FORMULA.sub("<math></math>", text)
    builder = ProseBuilder()
    add_html(builder, text, name)
    return builder.render(keep_code)


def add_html(builder: ProseBuilder, text: str, name: str) -> None:
    """Add the body of the page `text` to `builder`."""
    from selectolax.lexbor import LexborHTMLParser

    def visit(parent: "LexborNode", depth: int, is_verbatim: bool) -> None:
        check_depth(depth, name)
        for node in parent.iter(include_text=True):
            if node.is_text_node:
                content = node.text_content or ""
                builder.add_text(content if is_verbatim else prose.collapse_whitespace(content))
            elif node.is_element_node and builder.start_element(role := _get_role(node)):
                visit(node, depth + 1, is_verbatim or ROLES.get(node.tag or "") is PREFORMATTED)
                builder.end_element(role)

    if (body := LexborHTMLParser(SELF_CLOSED_TAG.sub(r"<\1\2></\1>", text)).body) is not None:
        visit(body, 1, is_verbatim=False)
    builder.break_paragraph()


def _get_role(node: "LexborNode") -> Role:
    role = ROLES.get(node.tag or "", prose.INLINE)
    if role is PREFORMATTED and node.css_first("code") is not None:
        return prose.CODE_BLOCK
    if node.tag in MARGIN_NAMES and _is_mostly_links(node):
        return prose.CODE_BLOCK
    attributes = {key: value or "" for key, value in node.attributes.items()}
    if not attributes or role is prose.HIDDEN:
        return role
    if "hidden" in attributes or HIDDEN_STYLE.search(css := attributes.get("style", "")):
        return prose.HIDDEN
    markers = " ".join([attributes.get(key, "") for key in ("role", "epub:type", "class")]).split()
    # Heading anchors are made from titles, so `id="navigation"` may name a section of prose.
    if attributes.get("id") in ("toc", "banner") and node.tag == "div":
        markers.append(attributes["id"])
    if attributes.get("title") in ("header", "footer") and node.tag == "div":
        return prose.HIDDEN  # LibreOffice's page header and footer.
    is_margin = not MARGIN_NAMES.isdisjoint([*markers, attributes.get("id")])
    if is_margin and role is prose.BLOCK and _is_mostly_links(node):
        return prose.CODE_BLOCK
    for marker in markers:
        if marker in MARKER_ROLES:
            marked_role = MARKER_ROLES[marker]
            is_inline_code = marked_role is prose.CODE_BLOCK and role.flow is Flow.INLINE
            return prose.INLINE_CODE if is_inline_code else marked_role
    if SUPERSCRIPT_STYLE.search(css) or NOTE_LINK.match(attributes.get("href", "")):
        return prose.SUPERSCRIPT
    if role.style is Style.PROSE and (font_name := attributes.get("face", css)):
        return role._replace(style=prose.get_font_style(font_name))
    return role


def _is_mostly_links(node: "LexborNode") -> bool:
    link_length = sum(len(link.text(strip=True)) for link in node.css("a[href]"))
    return link_length > MIN_NAVIGATION_LINK_SHARE * len(node.text(strip=True))

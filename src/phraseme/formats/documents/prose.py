"""The document model that all readers share, and the rules for what counts as prose.

A reader assigns a `Role` to each element and passes its text to a `ProseBuilder`. The builder
decides what is dropped, what is joined and what leaves a placeholder token.
"""

import re
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple, TypeAlias

from phraseme.formats.documents.fonts import MONOSPACE_FONT
from phraseme.formats.documents.line_wrapping import SENTENCE_END, unwrap_lines

# Stands for omitted text inside a sentence, so that its neighbours do not become adjacent.
OMISSION = "[…]"
MAX_INLINE_CODE_LENGTH = 60
MIN_PROSE_WORD_COUNT, MIN_PROSE_WORD_SHARE = 8, 0.85

PLAIN_WORD = re.compile(r"""[(“‘"'«]*[^\W\d_]+(?:[-'’][^\W\d_]+)*[)”’"'».,;:!?]*""")
CODE_STYLE_NAME = re.compile(
    r"\b(?:code|verbatim|preformatted|source ?(?:code|text)|teletype|macro text|listing)\b",
    re.IGNORECASE,
)
# Numbers, symbols, bracketed labels, and single letters or Roman numerals in lower case.
NOTE_MARK = re.compile(r"[\d\s,;–\-*†‡§¶()]+|(?:\s*\[[^\]]{1,30}\])+\s*|\(?(?:[a-z]|[ivx]+)\)?")
# What a superscript continues, rather than annotates: 10³, x², km², XIXe, no.
SUPERSCRIPT_BASE = re.compile(r"(?<![\w.])(?:\d{1,3}|[b-zB-HJ-Z]|[cdkm]m|[IVXL]{2,})$")
SUPERSCRIPT_DIGITS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")


class Style(Enum):
    """The kind of text in a span."""

    PROSE = auto()
    SUPERSCRIPT = auto()
    CODE = auto()  # also navigation and front matter: everything that `keep_code` restores
    MONOSPACE = auto()  # code, unless it reads as prose
    FORMULA = auto()
    HIDDEN = auto()  # not displayed, so its neighbours are adjacent


class Flow(Enum):
    """How an element relates to the paragraph around it."""

    INLINE = auto()
    BLOCK = auto()  # a paragraph boundary on both sides
    TERMINATOR = auto()  # a paragraph boundary at its end only
    ASIDE = auto()  # a footnote or text box, which is moved after the main text


class Role(NamedTuple):
    """What an element means for the prose. `text` is a character that it stands for."""

    flow: Flow = Flow.INLINE
    style: Style = Style.PROSE
    text: str = ""


# A text and its style. A named tuple would take several times as long to create.
Span: TypeAlias = tuple[str, Style]


INLINE, BLOCK, ASIDE = Role(), Role(Flow.BLOCK), Role(Flow.ASIDE)
HIDDEN, FORMULA = Role(style=Style.HIDDEN), Role(style=Style.FORMULA, text=OMISSION)
SUPERSCRIPT, INLINE_CODE = Role(style=Style.SUPERSCRIPT), Role(style=Style.CODE)
CODE_BLOCK = Role(Flow.BLOCK, Style.CODE)
SPACE, TAB, LINE_BREAK = Role(text=" "), Role(text="\t"), Role(text="\n")


def map_roles(roles: dict[str, Role]) -> dict[str, Role]:
    """Expand keys that hold several space-separated element names."""
    return {name: role for names, role in roles.items() for name in names.split()}


def get_font_style(font_name: str) -> Style:
    return Style.MONOSPACE if MONOSPACE_FONT.search(font_name) else Style.PROSE


def collapse_spaces(text: str) -> str:
    return re.sub("  +", " ", text) if "  " in text else text


def collapse_whitespace(text: str) -> str:
    """Replace each run of ASCII white space by one space, as markup languages display it."""
    for character in "\t\r\n\f":
        text = text.replace(character, " ")
    return collapse_spaces(text)


def is_prose(text: str) -> bool:
    """Return whether `text` consists of plain words in sentences, as code does not."""
    tokens = text.split()
    if len(tokens) < MIN_PROSE_WORD_COUNT or not SENTENCE_END.search(text):
        return False
    word_count = sum(bool(PLAIN_WORD.fullmatch(token)) for token in tokens)
    return word_count >= MIN_PROSE_WORD_SHARE * len(tokens)


def is_typescript(spans: Sequence[Span]) -> bool:
    """Return whether a monospace font is the body font of the document with these `spans`."""
    if Style.MONOSPACE not in map(itemgetter(1), spans):
        return False
    monospace_text = " ".join(text for text, style in spans if style is Style.MONOSPACE)
    prose_length = sum(len(text) for text, style in spans if style is Style.PROSE)
    return len(monospace_text) > prose_length and is_prose(monospace_text)


def render_paragraph(spans: Iterable[Span], keep_code: bool, keep_monospace: bool = False) -> str:
    """Return the text of one paragraph, or "" if it holds no prose."""
    pieces: list[str] = []
    has_prose = follows_note_mark = False
    for style, group in groupby(spans, itemgetter(1)):
        text = "".join([text for text, _ in group])
        if style is Style.MONOSPACE and (keep_monospace or is_prose(text)):
            style = Style.PROSE
        if style is Style.SUPERSCRIPT:
            text = _render_superscript(text, pieces[-1] if pieces else "")
            if not text:
                follows_note_mark = True
                continue
        elif style is Style.FORMULA:
            text = OMISSION
        elif style is not Style.PROSE and not keep_code:
            text = _quote_code(text)
        else:
            has_prose = has_prose or any(map(str.isalnum, text))
        if follows_note_mark and text[:1].isalnum():
            pieces.append(" ")
        follows_note_mark = False
        pieces.append(text)
    return "".join(pieces).strip() if has_prose else ""


def _render_superscript(text: str, preceding_text: str) -> str:
    """Return "" for a note mark, and keep exponents and ordinal suffixes."""
    if "[" not in text and SUPERSCRIPT_BASE.search(preceding_text[-8:]):
        return text.translate(SUPERSCRIPT_DIGITS)
    if not NOTE_MARK.fullmatch(text.strip() or "0"):
        return text
    return " " if text != text.strip() else ""


def _quote_code(text: str) -> str:
    """Return inline code as one placeholder token, which stays readable if it is short."""
    code = text.strip()
    if not code:
        return text
    is_quotable = len(code) <= MAX_INLINE_CODE_LENGTH and not re.search(r"[\s`]", code)
    return text.replace(code, f"`{code}`" if is_quotable else OMISSION)


class ProseBuilder:
    """Collects styled text from nested elements, and renders it as one paragraph per line."""

    def __init__(self) -> None:
        self._styles = [Style.PROSE]
        # The main flow, then each open aside. A flow is a list of paragraphs.
        self._flows: list[list[list[Span]]] = [[[]]]
        self._asides: list[list[Span]] = []

    def start_element(self, role: Role) -> bool:
        """Open an element. If the result is False, skip its content and `end_element`."""
        if role.text:
            self.add_text(role.text, role.style)
        if role.style in (Style.HIDDEN, Style.FORMULA):
            return False
        style = self._styles[-1]
        if role.flow is Flow.ASIDE:
            self._flows.append([[]])
            # A note does not inherit the formatting of its anchor.
            style = Style.PROSE
        elif role.flow is Flow.BLOCK:
            self.break_paragraph()
        self._styles.append(role.style if style is Style.PROSE else style)
        return True

    def end_element(self, role: Role) -> None:
        self._styles.pop()
        if role.flow is Flow.ASIDE:
            self._asides += self._flows.pop()
        elif role.flow is not Flow.INLINE:
            self.break_paragraph()

    def add_text(self, text: str, style: Style = Style.PROSE) -> None:
        """Append `text` verbatim. The style of the enclosing elements overrides `style`."""
        paragraph = self._flows[-1][-1]
        # The white space between two blocks would make an empty paragraph.
        if style is not Style.HIDDEN and (paragraph or text != " "):
            inherited_style = self._styles[-1]
            paragraph.append((text, style if inherited_style is Style.PROSE else inherited_style))

    def break_paragraph(self) -> None:
        if self._flows[-1][-1]:
            self._flows[-1].append([])

    def render(self, keep_code: bool) -> str:
        paragraphs = [paragraph for flow in (*self._flows, self._asides) for paragraph in flow]
        keep_monospace = is_typescript([span for spans in paragraphs for span in spans])
        texts = (render_paragraph(spans, keep_code, keep_monospace) for spans in paragraphs)
        return "\n".join(
            unwrap_lines(text) if "\n" in text else collapse_spaces(text) for text in texts if text
        )

"""Rich Text Format 1.9.

The available libraries drop footnotes and keep hidden and deleted text, so this module interprets
the control words that affect the displayed text itself.
"""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from phraseme.formats.documents import prose
from phraseme.formats.documents.fonts import MONOSPACE_FONT
from phraseme.formats.documents.prose import ProseBuilder, Style
from phraseme.formats.markup import check_depth
from phraseme.formats.text import NotTextError

TOKEN = re.compile(
    r"(?P<ignorable>\\\*[\r\n]*)?\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?\d{1,10})? ?"
    r"|(?P<hexadecimal>(?:\\'[0-9a-fA-F]{2}[\r\n]*)+)|\\(?P<symbol>.)|(?P<brace>[{}])"
    r"|(?P<text>[^\\{}\r\n]+)",
    re.DOTALL,
)
SKIPPED_DESTINATIONS = frozenset(
    [
        "annotation",
        "colortbl",
        "fldinst",
        "footer",
        "footerf",
        "footerl",
        "footerr",
        "header",
        "headerf",
        "headerl",
        "headerr",
        "info",
        "listtext",
        "nonshppict",
        "pict",
        "pntext",
        "shprslt",
        "sp",
        "stylesheet",
        "tc",
        "xe",
    ]
)
FORMULA_DESTINATIONS = ("mmath", "object")
ASIDE_DESTINATIONS = ("footnote", "shptxt")
PARAGRAPH_ENDS = ("par", "cell", "nestcell", "row", "sect", "page", "\n", "\r")
CHARACTERS = {
    **{"line": "\n", "tab": "\t", "emdash": "—", "endash": "–", "bullet": "•"},
    **{"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”"},
    **{"emspace": " ", "enspace": " ", "~": "\u00a0", "_": "-", "\\": "\\", "{": "{", "}": "}"},
}
# Windows code pages by the value of `\fcharset`.
CODE_PAGES = {
    **{77: "mac_roman", 128: "cp932", 129: "cp949", 134: "cp936", 136: "cp950", 161: "cp1253"},
    **{162: "cp1254", 177: "cp1255", 178: "cp1256", 186: "cp1257", 204: "cp1251", 238: "cp1250"},
}


@dataclass
class GroupState:
    """The properties that a group inherits, and that its closing brace restores."""

    is_skipped: bool = False
    is_font_table: bool = False
    is_hidden: bool = False
    is_deleted: bool = False
    is_superscript: bool = False
    font: int = 0
    fallback_length: int = 1  # the characters that follow `\u` for readers without Unicode
    opens_aside: bool = False


class RtfInterpreter:
    """Feeds the displayed text of one document to `builder`."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.builder = ProseBuilder()
        self.groups = [GroupState()]
        self.code_page = "cp1252"
        self.font_code_pages: dict[int, str] = {}
        self.monospace_fonts: set[int] = set()
        self.pending_fallback = 0

    def run(self, source: str) -> None:
        """Interpret `source`, in which each character stands for one byte."""
        offset = 0
        while token := TOKEN.search(source, offset):
            offset = token.end()
            ignorable, word, number, hexadecimal, symbol, brace, text = token.groups()
            if brace:
                self._handle_brace(brace)
            elif word == "bin":
                offset += max(int(number or 0), 0)
            elif self.groups[-1].is_skipped:
                continue
            elif text:
                self._add_bytes(text.encode("latin-1"))
            elif hexadecimal:
                self._add_bytes(bytes.fromhex(hexadecimal.replace("\\'", "")))
            else:
                self._handle_control(word or symbol, int(number or 1), bool(ignorable))

    def _handle_brace(self, brace: str) -> None:
        self.pending_fallback = 0
        if brace == "{":
            self.groups.append(replace(self.groups[-1], opens_aside=False))
            check_depth(len(self.groups), self.name)
        elif len(self.groups) > 1 and self.groups.pop().opens_aside:
            self.builder.end_element(prose.ASIDE)

    def _handle_control(self, word: str, number: int, is_ignorable: bool) -> None:
        group = self.groups[-1]
        if word in ASIDE_DESTINATIONS and not group.opens_aside:
            group.is_skipped = group.is_deleted or group.is_hidden
            group.is_superscript, group.opens_aside = False, True
            self.builder.start_element(prose.ASIDE)
        elif word in FORMULA_DESTINATIONS:
            group.is_skipped = True
            self.builder.start_element(prose.FORMULA)
        elif word in SKIPPED_DESTINATIONS or (is_ignorable and word != "shpinst"):
            group.is_skipped = True
        elif word in PARAGRAPH_ENDS and self._get_style() is not Style.HIDDEN:
            self.builder.break_paragraph()
        elif word in CHARACTERS:
            self.builder.add_text(CHARACTERS[word], self._get_style())
        elif word == "u":
            self.builder.add_text(chr(number % 0x10000), self._get_style())
            self.pending_fallback = group.fallback_length
        else:
            self._set_property(group, word, number)

    def _set_property(self, group: GroupState, word: str, number: int) -> None:
        match word:
            case "plain":
                group.is_hidden = group.is_deleted = group.is_superscript = False
                group.font = 0
            case "v":
                group.is_hidden = number != 0
            case "deleted":
                group.is_deleted = number != 0
            case "super" | "up" | "nosupersub" | "sub":
                group.is_superscript = word in ("super", "up") and number != 0
            case "f":
                group.font = number
            case "uc":
                group.fallback_length = max(number, 0)
            case "fonttbl":
                group.is_font_table = True
            case "fcharset" if number in CODE_PAGES:
                self.font_code_pages[group.font] = CODE_PAGES[number]
            case "ansicpg" if 874 <= number <= 1258:
                self.code_page = f"cp{number}"

    def _add_bytes(self, data: bytes) -> None:
        group = self.groups[-1]
        skipped_count = min(self.pending_fallback, len(data))
        self.pending_fallback -= skipped_count
        code_page = self.font_code_pages.get(group.font, self.code_page)
        # Most text is ASCII, whose decoder is several times as quick as that of a code page.
        text = data[skipped_count:].decode("ascii" if data.isascii() else code_page, "replace")
        if not group.is_font_table:
            self.builder.add_text(text, self._get_style())
        elif MONOSPACE_FONT.search(text):
            self.monospace_fonts.add(group.font)

    def _get_style(self) -> Style:
        group = self.groups[-1]
        if group.is_hidden or group.is_deleted or group.is_font_table:
            return Style.HIDDEN
        if group.is_superscript:
            return Style.SUPERSCRIPT
        return Style.MONOSPACE if group.font in self.monospace_fonts else Style.PROSE


def extract_rtf_text(path: Path, name: str, keep_code: bool) -> str:
    """Return the body and its notes, without page headers, footers and comments."""
    interpreter = RtfInterpreter(name)
    try:
        source = path.read_bytes().decode("latin-1")
        if not source.lstrip().startswith("{\\rtf"):
            raise NotTextError(f"{name} is not an RTF file: it does not start with {{\\rtf.")
        interpreter.run(source)
    except (OSError, LookupError) as error:
        raise NotTextError(f"Cannot read {name}: {error}.") from error
    # `\u` gives UTF-16 code units, so characters outside the BMP arrive as surrogate pairs.
    text = interpreter.builder.render(keep_code)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

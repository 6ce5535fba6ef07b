"""Block structure of reStructuredText.

Docutils discards the content of directives that it does not know, which in a Sphinx project is most
of the prose. This line-based reader treats the content of every directive as prose, unless the
directive is known to hold code.
"""

import re
from itertools import pairwise

from phraseme.formats.documents.prose import ProseBuilder, Style
from phraseme.formats.documents.rst_inline import iter_inline_spans

DIRECTIVE = re.compile(r"\.\. +(?:\|[^|]+\| +)?([\w:.+-]+?) ?::(?: +(.*))?$")
FOOTNOTE = re.compile(r"\.\. +\[[^\]]+\] *")
ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1{2,}$")
# A bullet, an enumerator, a line block, a field name, or a command-line option.
ITEM_MARKER = re.compile(
    r"(?:[-*+•|]|\(?(?:\d+|#|[a-z])[.)]|:[^:`]+:|--?\w[^ ]*(?:,? [^ ]+)?(?=  ))(?: +|$)"
)
GRID_BORDER = re.compile(r"\+(?:[-=]+\+)+$")
SIMPLE_BORDER = re.compile(r"=+(?: +=+)+$")
CODE_DIRECTIVES = frozenset(
    [
        "autosummary",
        "code",
        "code-block",
        "contents",
        "digraph",
        "doctest",
        "graphviz",
        "highlight",
        "image",
        "include",
        "index",
        "ipython",
        "literalinclude",
        "math",
        "mermaid",
        "meta",
        "parsed-literal",
        "productionlist",
        "raw",
        "sourcecode",
        "testcleanup",
        "testcode",
        "testoutput",
        "testsetup",
        "toctree",
    ]
)
# The argument of any other directive is a signature, a path or a name.
PROSE_ARGUMENT_DIRECTIVES = frozenset(
    [
        "admonition",
        "attention",
        "caution",
        "centered",
        "csv-table",
        "danger",
        "error",
        "hint",
        "important",
        "list-table",
        "note",
        "rubric",
        "seealso",
        "sidebar",
        "table",
        "tip",
        "todo",
        "topic",
        "warning",
    ]
)
VERSION_DIRECTIVE = re.compile(r"version\w+|deprecated\S*")


def extract_rst_text(text: str, name: str, keep_code: bool) -> str:
    reader = RstReader([line.rstrip() for line in text.expandtabs().splitlines()])
    reader.read_blocks()
    return reader.builder.render(keep_code)


def _get_indent(line: str) -> int:
    return len(line) - len(line.lstrip())


class RstReader:
    """Reads `lines` from the top. Each `_read` method consumes at least one line."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = [*lines, ""]
        self.index = 0
        self.builder = ProseBuilder()

    def read_blocks(self) -> None:
        while self.index < len(self.lines) - 1:
            line = self.lines[self.index]
            text, indent = line.lstrip(), _get_indent(line)
            if not text or ADORNMENT.match(text):
                self.index += 1
            elif GRID_BORDER.match(text):
                self._read_grid_table()
            elif SIMPLE_BORDER.match(text):
                self._read_simple_table()
            elif text.startswith(">>>"):
                self._add_code(self._take_until_blank())
            elif directive := DIRECTIVE.match(text):
                self._read_directive(directive[1].lower(), directive[2] or "", indent)
            elif footnote := FOOTNOTE.match(text):
                self._read_paragraph(indent + footnote.end(), indent + 1)
            elif text == ".." or text.startswith((".. ", "__ ")):  # A comment or a link target.
                self.index += 1
                if not text.startswith((".. _", "__ ")):
                    self._take_indented(indent)
            elif marker := ITEM_MARKER.match(text):
                self._read_item(marker[0], indent)
            else:
                self._read_paragraph(indent, indent)

    def _take_until_blank(self, min_indent: int = 0) -> list[str]:
        start = self.index
        while self.lines[self.index] and _get_indent(self.lines[self.index]) >= min_indent:
            self.index += 1
        return self.lines[start : self.index]

    def _take_indented(self, indent: int) -> list[str]:
        """Consume the lines that are blank or indented beyond `indent`."""
        start = self.index
        while self.index < len(self.lines) - 1 and not self.lines[self.index][: indent + 1].strip():
            self.index += 1
        return self.lines[start : self.index]

    def _read_directive(self, directive: str, argument: str, indent: int) -> None:
        if directive in CODE_DIRECTIVES:
            self.index += 1
            self._add_code(self._take_indented(indent))
            return
        if VERSION_DIRECTIVE.fullmatch(directive):
            argument = argument.lstrip("0123456789. ")
        elif directive not in PROSE_ARGUMENT_DIRECTIVES:
            self.index += 1
            self._add_code([argument, *self._take_until_blank(indent + 1)])
            return
        # Replace the marker by indentation, so that the argument is read as a paragraph.
        next_indent = max(_get_indent(self.lines[self.index + 1]), indent + 1)
        self.lines[self.index] = (" " * next_indent + argument).rstrip()

    def _read_item(self, marker: str, indent: int) -> None:
        line, offset = self.lines[self.index], indent + len(marker)
        content = line[offset:]
        if marker[0] in "-*+" and content.startswith(("- ", "* ", ".. ", ">>>")):
            self.lines[self.index] = " " * offset + content
        else:
            self._read_paragraph(offset, indent + 1)

    def _read_paragraph(self, offset: int, min_indent: int) -> None:
        """Read a paragraph that starts at `offset` of the current line.

        If `min_indent` equals `offset`, the paragraph is no list item, and a line that is indented
        further starts a definition.
        """
        texts, indent = [self.lines[self.index][offset:]], offset
        self.index += 1
        while line := self.lines[self.index]:
            text, line_indent = line.lstrip(), _get_indent(line)
            starts_definition = min_indent == offset and line_indent > offset
            if line_indent < min_indent or starts_definition:
                break
            if ADORNMENT.match(text) or text.startswith(".. ") or re.match(r":[\w-]+:( |$)", text):
                break
            texts.append(text)
            indent = line_indent
            self.index += 1
        paragraph = " ".join(texts)
        if paragraph.endswith("::"):
            self._add_prose(re.sub(r"(?:^| )::$|(?<=:):$", "", paragraph))
            self._add_code(self._take_indented(indent))
        else:
            self._add_prose(paragraph)

    def _read_grid_table(self) -> None:
        rows: list[list[str]] = []
        for line in self._take_until_blank():
            if line.lstrip().startswith("+"):
                self._add_cells(rows)
                rows = []
            else:
                rows.append(re.split(r"(?<!\S)\|(?!\S)", line))
        self._add_cells(rows)

    def _read_simple_table(self) -> None:
        """Read up to the next blank line. A row whose first cell is empty continues the last."""
        border, *lines = self._take_until_blank()
        offsets = [column.start() for column in re.finditer("=+", border)]
        rows: list[list[str]] = []
        for line in (line for line in lines if line.strip(" =-")):
            cells = [line[start:end] for start, end in pairwise([*offsets, len(line)])]
            if cells[0].strip():
                self._add_cells(rows)
                rows = []
            rows.append(cells)
        self._add_cells(rows)

    def _add_cells(self, rows: list[list[str]]) -> None:
        """Add one table row, given as the cells of each of its lines."""
        for column in range(max(map(len, rows), default=0)):
            self._add_prose(" ".join(row[column].strip() for row in rows if column < len(row)))

    def _add_prose(self, text: str) -> None:
        for span in iter_inline_spans(text):
            self.builder.add_text(*span)
        self.builder.break_paragraph()

    def _add_code(self, lines: list[str]) -> None:
        self.builder.add_text("\n".join(filter(None, map(str.strip, lines))), Style.CODE)
        self.builder.break_paragraph()

"""Formats with one word per line: TreeTagger output, CWB and Sketch Engine verticals, and pWaC."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.formats.escapes import (
    FILETYPE_HEADER,
    escape_xml_array,
    format_filetype_header,
    unescape_array,
    unescape_xml_array,
)
from phraseme.formats.tagged.blocks import Block
from phraseme.formats.tagged.cells import split_cells
from phraseme.formats.tagged.line_reader import LineReader
from phraseme.runtime.arrays import (
    Array,
    join_columns,
    join_runs,
    join_to_bytes,
    map_distinct,
    match_regex,
    to_numpy,
)

# An XML tag or a comment.
MARKUP_LINE = r"^(?:</?[A-Za-z?!][^\t]*>|#[^\t]*)\s*$"
# Other tags, such as <g/> and <hi>, occur inside sentences.
SENTENCE_BREAK_LINE = r"^(?:</?(?:s|p|text|doc|head)[\s>]|\s*$)"
# A word with a tag for sentence-final punctuation. It ends a sentence in a file without <s>.
SENTENCE_FINAL_LINE = r"\t(?:SENT|\$\.|\.|FS)(?:\t|\s*$)"
# The fourth column, the word's position, is not read.
PWAC_COLUMNS = ["form", "lemma", "xpos", "", "head", "deprel"]
UNKNOWN_LEMMA = "<unknown>"


def parse_head_rows(head: str) -> list[list[str]]:
    """Return the cells of each word line in `head`, the start of a file."""
    lines = head.splitlines()
    return [line.split("\t") for line in lines if line.strip() and not re.match(MARKUP_LINE, line)]


def _detect_columns(rows: list[list[str]]) -> list[str]:
    """Name the columns. In CWB the lemma is second or third: the one that resembles the form."""
    wide_rows = [row for row in rows if len(row) > 2]
    if not wide_rows:
        return ["form", "xpos"][: max(map(len, rows), default=1)]
    if all(len(row) == 6 and row[3].isdigit() and row[4].isdigit() for row in wide_rows):
        return PWAC_COLUMNS

    def count_similar(column: int) -> int:
        return sum(row[0][:3].lower() == row[column][:3].lower() for row in wide_rows)

    is_lemma_second = count_similar(1) > count_similar(2)
    return ["form", "lemma", "xpos"] if is_lemma_second else ["form", "xpos", "lemma"]


def _build_lemma_cleanup_regex(rows: list[list[str]], column_names: list[str]) -> str:
    """Match UNKNOWN_LEMMA, and the suffix of Sketch Engine's "lempos" (house-n) if all have it."""
    lemmas = [
        row[column_names.index("lemma")] for row in rows if "lemma" in column_names[: len(row)]
    ]
    is_lempos = lemmas and all(re.search(r".-[a-z]$", lemma) for lemma in lemmas)
    return f"^{UNKNOWN_LEMMA}$" + ("|-[a-z]$" if is_lempos else "")


def read_vertical(reader: LineReader) -> Iterator[Block]:
    """Read any of the vertical formats. The head of the file determines the column layout."""
    head_rows = parse_head_rows(reader.head)
    column_names = _detect_columns(head_rows)
    lemma_cleanup_regex = _build_lemma_cleanup_regex(head_rows, column_names)
    has_sentence_tags = bool(re.search(r"(?m)^</?s[\s>]", reader.head))
    boundary_regex = (
        "^</s>" if has_sentence_tags else f"{SENTENCE_BREAK_LINE}|{SENTENCE_FINAL_LINE}"
    )

    for lines, first_line_number in reader.iter_lines(boundary_regex):
        # The regular expressions are slow, and only these few lines can match them.
        has_cells = pc.and_not(pc.match_substring(lines, "\t"), pc.ascii_is_space(lines))
        may_be_markup = ~to_numpy(has_cells)
        ends_sentence, is_markup = np.zeros((2, len(lines)), bool)
        ends_sentence[may_be_markup] = match_regex(lines.filter(may_be_markup), SENTENCE_BREAK_LINE)
        is_markup[may_be_markup] = match_regex(lines.filter(may_be_markup), MARKUP_LINE)
        line_indices = np.flatnonzero(~ends_sentence & ~is_markup)
        if not has_sentence_tags:
            ends_sentence |= match_regex(lines, SENTENCE_FINAL_LINE)
        sentence_indices = (np.cumsum(ends_sentence) - ends_sentence)[line_indices]

        cells, widths = split_cells(lines.take(line_indices), "\t", len(column_names))
        columns = {name: values for name, values in zip(column_names, cells, strict=True) if name}
        for name in {"form", "lemma"} & columns.keys():
            if FILETYPE_HEADER.search(reader.head):
                columns[name] = unescape_array(columns[name])
            elif has_sentence_tags:
                columns[name] = unescape_xml_array(columns[name])
        if "lemma" in columns:
            columns["lemma"] = pc.replace_substring_regex(columns["lemma"], lemma_cleanup_regex, "")
        block = Block.from_words(np.bincount(sentence_indices), **columns)
        offsets = block.sentence_offsets
        block = replace(block, comments=_convert_document_tags(lines, line_indices[offsets[:-1]]))

        is_invalid = widths < len(column_names)
        if is_invalid.any():
            problem = f"this line lacks some of the {len(column_names)} tab-separated columns"
            line_numbers = line_indices + first_line_number
            block = block.take(
                reader.select_valid_sentences(offsets, is_invalid, line_numbers, problem)
            )
        yield block


def _convert_document_tags(lines: pa.Array, sentence_start_lines: Array) -> pa.Array:
    """Return each sentence's CoNLL-U comments, from the `<text>` and `<doc>` tags before it."""

    def format_comments(tag: str) -> str:
        pairs = re.findall(r'([\w:.-]+)="([^"]*)"', tag)
        attributes = {name: html.unescape(value) for name, value in pairs}
        newdoc = f"# newdoc id = {attributes.pop('id')}\n" if "id" in attributes else "# newdoc\n"
        return newdoc + "".join(f"# meta::{name} = {value}\n" for name, value in attributes.items())

    tag_lines = np.flatnonzero(match_regex(lines, r"^<(?:text|doc)[\s>]"))
    offsets = np.append(0, np.searchsorted(tag_lines, sentence_start_lines))
    return join_runs(map_distinct(format_comments, lines.take(tag_lines)), offsets, "")


def write_treetagger(blocks: Iterable[Block]) -> Iterator[bytes]:
    yield format_filetype_header("TreeTagger").encode()
    for block in blocks:
        words = block.words
        lemmas = words.fill_absent("lemma", UNKNOWN_LEMMA)
        rows = join_columns(words["form"], words["pos"], lemmas, separator="\t")
        yield join_to_bytes(words.join_sentences(rows, "\n", "\n</s>\n"))


def write_vertical(blocks: Iterable[Block]) -> Iterator[bytes]:
    return _write_with_structure_tags(blocks, ["form", "pos", "lemma"])


def write_pwac(blocks: Iterable[Block]) -> Iterator[bytes]:
    return _write_with_structure_tags(blocks, ["form", "lemma", "pos", "id", "head", "deprel"])


def _write_with_structure_tags(blocks: Iterable[Block], column_names: list[str]) -> Iterator[bytes]:
    """Write each document in `<text>`, and each sentence in `<s>`."""
    is_document_open = False
    for block in filter(len, blocks):
        words = block.words
        words = words.with_columns(head=pc.replace_substring_regex(words["head"], "^_|;.*", "0"))
        columns = (
            escape_xml_array(words[name]) if name in ("form", "lemma") else words[name]
            for name in column_names
        )
        sentences = words.join_sentences(join_columns(*columns, separator="\t"), "\n", "\n</s>\n")
        newdocs = pc.extract_regex(words.comments, r"(?m)^# newdoc(?: id = )?(?P<id>.*)$")
        document_ids = escape_xml_array(newdocs.field(0).fill_null(""))
        document_tags = join_columns('</text>\n<text id="', document_ids, '">\n')
        document_tags = pc.if_else(newdocs.is_valid(), document_tags, "")
        text = join_to_bytes(join_columns(document_tags, "<s>\n", sentences))
        if not is_document_open:
            text = (
                text.removeprefix(b"</text>\n")
                if newdocs[0].is_valid
                else b'<text id="1">\n' + text
            )
            is_document_open = True
        yield text
    if is_document_open:
        yield b"</text>\n"

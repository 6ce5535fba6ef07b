"""CoNLL-U, its extension CUPT, and its predecessor CoNLL-X."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.formats.escapes import FILETYPE_HEADER, unescape_array
from phraseme.formats.tagged.blocks import ABSENT, CONLLU_COLUMNS, Block
from phraseme.formats.tagged.cells import split_cells
from phraseme.formats.tagged.line_reader import LineReader
from phraseme.runtime.arrays import (
    Array,
    compute_offsets,
    get_list_element,
    intern_values,
    join_columns,
    join_runs,
    join_to_bytes,
    map_distinct,
    map_where,
    match_regex,
    to_numpy,
)

BLANK_LINE = r"^\s*$"
COLUMN_DECLARATION = r"(?m)^# global\.columns = ([^\r\n]*)\r?\n"
# CoNLL-X shares these columns with CoNLL-U. Its last two hold projective heads, which are unused.
CONLLX_COLUMNS = CONLLU_COLUMNS[:8]

# A row with an empty cell, or with any white space but its tabs.
IRREGULAR_ROW = r"\t\t|\t$|[\n-\r\x1c-\x20\x{85}\p{Z}]"
INVALID_SPACES = re.compile(r"\s{2,}|[\t\n\r]")
SPACELESS_COLUMNS = ("id", "upos", "xpos", "feats", "head", "deprel", "deps", "mwe")

# The ID column: `3` for a word, `3-4` for a multiword token, `3.1` for an empty node.
ROW_ID = re.compile(r"(\d{1,9})(?:([-.])(\d{1,9}))?", re.ASCII)
WORD_ROW, RANGE_ROW, EMPTY_NODE_ROW, INVALID_ROW = range(4)
ROW_TYPES_BY_SEPARATOR = {None: WORD_ROW, "-": RANGE_ROW, ".": EMPTY_NODE_ROW}


def read_conllu(reader: LineReader) -> Iterator[Block]:
    """Read CoNLL-U or CUPT. Without a column declaration, an eleventh column is `mwe`."""
    if declaration := re.search(COLUMN_DECLARATION, reader.head):
        column_names = _parse_column_names(declaration[1])
    else:
        column_names = list(CONLLU_COLUMNS)
        first_row = re.search(r"(?m)^\d.*", reader.head)
        if first_row and first_row[0].rstrip().count("\t") == len(CONLLU_COLUMNS):
            column_names.append("mwe")
    for lines, first_line_number in reader.iter_lines(BLANK_LINE):
        yield _parse_lines(lines, first_line_number, column_names, reader)


def read_conllx(reader: LineReader) -> Iterator[Block]:
    for lines, first_line_number in reader.iter_lines(BLANK_LINE):
        block = _parse_lines(lines, first_line_number, CONLLX_COLUMNS, reader)
        columns = {name: block[name] for name in ("form", "lemma", "deprel")}
        columns["xpos"] = block.fill_absent("xpos", block["upos"])
        if FILETYPE_HEADER.search(reader.head):
            columns = {name: unescape_array(values) for name, values in columns.items()}
        yield replace(block.with_columns(**columns), has_native_tags=True)


def _parse_column_names(declaration: str) -> list[str]:
    return declaration.lower().replace("parseme:", "").split()


def _parse_lines(
    lines: pa.Array, first_line_number: int, column_names: Sequence[str], reader: LineReader
) -> Block:
    """Parse and validate one chunk. Sentences without words are dropped."""
    is_comment = to_numpy(pc.starts_with(lines, "#"))
    is_blank = to_numpy(pc.or_(pc.equal(lines, ""), pc.ascii_is_space(lines)))
    line_indices = np.flatnonzero(~is_comment & ~is_blank)
    cells, widths = split_cells(lines.take(line_indices), "\t", max(len(column_names), 1))
    columns = dict(zip(column_names, cells, strict=False))
    expected_width = len(columns)
    ids = columns.setdefault("id", cells[0])
    row_types, word_ids = _parse_row_ids(ids)

    starts_sentence = np.diff(np.cumsum(is_blank)[line_indices], prepend=-1) > 0
    # Some files omit the blank line, and only restart the IDs from 1.
    starts_sentence[1:] |= (
        (word_ids[1:] == 1) & (row_types[1:] <= RANGE_ROW) & (row_types[:-1] == WORD_ROW)
    )
    offsets = np.append(np.flatnonzero(starts_sentence), len(line_indices))
    comment_sentences = np.searchsorted(line_indices[offsets[:-1]], np.flatnonzero(is_comment))
    comment_offsets = np.searchsorted(comment_sentences, np.arange(len(offsets)))
    comments = join_runs(join_columns(lines.filter(is_comment), "\n"), comment_offsets, "")
    block = Block(columns, offsets, comments)

    words_before = compute_offsets(row_types == WORD_ROW)
    expected_ids = words_before[:-1] - np.repeat(words_before[offsets[:-1]], np.diff(offsets)) + 1
    has_wrong_id = (row_types == INVALID_ROW) | (
        (row_types != EMPTY_NODE_ROW) & (word_ids != expected_ids)
    )
    last_rows = offsets[1:] - 1
    has_wrong_id[last_rows] |= row_types[last_rows] == RANGE_ROW
    is_invalid = (widths < expected_width) | has_wrong_id | to_numpy(pc.equal(block["form"], ""))
    if is_invalid.any():
        row = is_invalid.argmax()
        if widths[row] < expected_width:
            problem = f"found {widths[row]} tab-separated columns, expected {expected_width}"
        elif has_wrong_id[row]:
            problem = f"found the ID {ids[row].as_py()!r}, expected word {expected_ids[row]}"
        else:
            problem = "the FORM column is empty"
        line_numbers = line_indices + first_line_number
        block = block.take(
            reader.select_valid_sentences(offsets, is_invalid, line_numbers, problem)
        )
    has_words = np.diff(compute_offsets(block.is_word)[block.sentence_offsets]) > 0
    return block if has_words.all() else block.take(np.flatnonzero(has_words))


def _parse_row_ids(ids: pa.Array) -> tuple[Array, Array]:
    """Return each row's type, and the ID of its first word."""

    def parse_id(text: str) -> tuple[int, int]:
        match = ROW_ID.fullmatch(text)
        if not match or (match[2] == "-" and int(match[3]) <= int(match[1])):
            return INVALID_ROW, 0
        return ROW_TYPES_BY_SEPARATOR[match[2]], int(match[1])

    indices, distinct_ids = intern_values(ids)
    parsed_ids = np.array(list(map(parse_id, distinct_ids.to_pylist())), np.int32)
    row_types, word_ids = parsed_ids.reshape(-1, 2).T
    return row_types.take(indices), word_ids.take(indices)


def write_conllu(blocks: Iterable[Block]) -> Iterator[bytes]:
    for block in blocks:
        yield _normalize_unicode(_format_block(block, CONLLU_COLUMNS))


def write_cupt(blocks: Iterable[Block]) -> Iterator[bytes]:
    """Write CUPT, keeping the input's column declaration if it had one."""
    blocks = iter(blocks)
    first_blocks = list(islice(blocks, 1))
    first_comments = [text for block in first_blocks for text in block.comments[:1].to_pylist()]
    declaration = re.search(COLUMN_DECLARATION, "".join(first_comments))
    header = declaration[1] if declaration else " ".join(CONLLU_COLUMNS).upper()
    if "mwe" not in _parse_column_names(header):
        header += " PARSEME:MWE"
    yield f"# global.columns = {header}\n".encode()
    for block in chain(first_blocks, blocks):
        yield _normalize_unicode(_format_block(block, _parse_column_names(header)))


def write_conllx(blocks: Iterable[Block]) -> Iterator[bytes]:
    for block in blocks:
        words = block.words.with_columns(xpos=block.words.fill_absent("xpos", block.words["upos"]))
        words = replace(words, comments=pa.repeat("", len(words.comments)))
        yield _format_block(words, [*CONLLX_COLUMNS, "phead", "pdeprel"])


def _normalize_unicode(data: bytes) -> bytes:
    """CoNLL-U must be in Unicode normalization form C."""
    return data if data.isascii() else unicodedata.normalize("NFC", data.decode()).encode()


def _format_rows(block: Block, column_names: Sequence[str]) -> pa.Array:
    """Join each row's cells, without the empty cells and the white space that CoNLL-U forbids."""
    rows = join_columns(*(block[name] for name in column_names), separator="\t")
    is_irregular = match_regex(rows, IRREGULAR_ROW)
    is_irregular |= to_numpy(pc.count_substring(rows, "\t")) >= len(column_names)
    if not is_irregular.any():
        return rows
    mask = pa.array(is_irregular)
    is_range = to_numpy(pc.match_substring(block["id"].filter(mask), "-"))
    columns = []
    for name in column_names:
        cells = map_distinct(_collapse_spaces, block[name].filter(mask))
        if name in SPACELESS_COLUMNS:
            cells = map_distinct(lambda cell: "_".join(cell.split()), cells)
        elif name in ("form", "lemma"):
            cells = map_where(is_range, lambda cell: "".join(cell.split()), cells)
        columns.append(cells)
    return pc.replace_with_mask(rows, mask, join_columns(*columns, separator="\t"))


def _collapse_spaces(cell: str) -> str:
    return INVALID_SPACES.sub(" ", cell.strip()) or ABSENT


def _format_block(block: Block, column_names: Sequence[str]) -> bytes:
    if block.has_native_tags and match_regex(block["head"], ";").any():
        block = _move_extra_heads_to_deps(block)
    rows = _format_rows(block, column_names)
    # These two comments describe the input file's format.
    comments = pc.replace_substring_regex(
        block.comments, f"{COLUMN_DECLARATION}|#.*MWETOOLKIT:.*\n", ""
    )
    return join_to_bytes(join_columns(comments, block.join_sentences(rows, "\n", "\n\n")))


def _move_extra_heads_to_deps(block: Block) -> Block:
    """Keep the first relation in HEAD and DEPREL, which hold only one, and write all to DEPS."""

    def format_deps(heads_and_relations: str) -> str:
        heads, relations = (column.split(";") for column in heads_and_relations.split("\t"))
        pairs = zip(heads, relations, strict=False)
        return (
            "|".join(f"{head}:{relation}" for head, relation in pairs if head != ABSENT) or ABSENT
        )

    return block.with_columns(
        deps=map_distinct(format_deps, join_columns(block["head"], "\t", block["deprel"])),
        head=get_list_element(pc.split_pattern(block["head"], ";"), 0),
        deprel=get_list_element(pc.split_pattern(block["deprel"], ";"), 0),
    )

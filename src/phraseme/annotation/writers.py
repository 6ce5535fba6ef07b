"""Serializing annotated text as JSON Lines, joined text, a table or BIO tags."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from tempfile import SpooledTemporaryFile

import pyarrow as pa
import pyarrow.compute as pc

from phraseme.annotation.chunks import (
    DocumentChunk,
    build_document_header,
    group_by_document,
    with_document_offsets,
)
from phraseme.annotation.columns import encode_json
from phraseme.formats.tables import serialize_delimited
from phraseme.formats.tagged.blocks import Block
from phraseme.runtime.arrays import (
    compute_positions_in_runs,
    join_columns,
    join_to_bytes,
    scatter_strings,
)

MAX_BUFFER_BYTES, ROW_BATCH_SIZE = 1 << 22, 10_000
TABLE_SCHEMA = pa.schema(
    dict.fromkeys(["document", "expression", "category", "text"], pa.string())
    | {"score": pa.float64(), "start": pa.int64(), "end": pa.int64()}
)
# The backslash comes first, because the other replacements contain one.
JSON_ESCAPES = [
    (character.encode(), encode_json(character)[1:-1].encode())
    for character in ("\\", '"', *map(chr, range(ord(" "))))
]


def _encode(text: str) -> bytes:
    return text.encode(errors="replace")


def _escape_json(text: bytes) -> bytes:
    """Escape the content of a JSON string. This holds the GIL under half as long as `json`."""
    for character, escape in JSON_ESCAPES:
        text = text.replace(character, escape)
    return text


def write_json_lines(chunks: Iterable[DocumentChunk]) -> Iterator[bytes]:
    """Yield one object per document. Its expressions are spooled while its text is written."""
    for first, group in group_by_document(chunks):
        yield _encode(encode_json(build_document_header(first))[:-1] + ', "text": "')
        with SpooledTemporaryFile(MAX_BUFFER_BYTES) as buffer:
            for chunk in with_document_offsets(group):
                yield _escape_json(_encode(chunk.text))
                if expressions := chunk.columns.to_json():
                    buffer.write(b", " + expressions if buffer.tell() else expressions)
            buffer.seek(0)
            yield b'", "expressions": ['
            yield from iter(partial(buffer.read, MAX_BUFFER_BYTES), b"")
        yield b"]}\n"


def write_joined(chunks: Iterable[DocumentChunk]) -> Iterator[bytes]:
    """Yield the text with underscores in contiguous matches. Each document ends with a newline."""
    for _, group in group_by_document(chunks):
        for chunk in group:
            text = chunk.columns.join_expressions(chunk.text)
            yield _encode(text)
        if not text.endswith(("\n", "\r")):
            yield b"\n"


def write_rows(
    chunks: Iterable[DocumentChunk], delimiter: str, detail_names: Sequence[str] = ()
) -> Iterator[bytes]:
    """Yield a delimited table with one row per match, and a column for each of `detail_names`."""
    schema = pa.schema([*TABLE_SCHEMA, *((name, pa.string()) for name in detail_names)])

    def serialize_rows(rows: list[tuple[object, ...]]) -> list[bytes]:
        """Return the header, then the rows."""
        columns = [*zip(*rows, strict=True)] or [()] * len(schema)
        return list(serialize_delimited(pa.table(columns, schema=schema), delimiter))

    # Without the byte order mark, Excel decodes a CSV file with the local code page.
    byte_order_mark = "\ufeff".encode() if delimiter == "," else b""
    yield byte_order_mark + serialize_rows([])[0]
    rows: list[tuple[object, ...]] = []
    for first, group in group_by_document(chunks):
        offset = 0
        for chunk in group:
            for match in chunk.columns.to_dicts():
                spans, name = match["spans"], (match["expression"], match["category"])
                parts = " … ".join([chunk.text[start:end] for start, end in spans])
                extent = (offset + spans[0][0], offset + spans[-1][1])
                details = [match.get(key, "") for key in detail_names] if detail_names else ()
                text = " ".join(parts.split())
                rows.append((first.name, *name, text, match["score"], *extent, *details))
            offset += len(chunk.text)
            if len(rows) > ROW_BATCH_SIZE:
                yield from serialize_rows(rows)[1:]
                rows = []
    yield from serialize_rows(rows)[1:]


def write_bio(blocks: Iterable[Block]) -> Iterator[bytes]:
    """Yield one word and its tag per line. Gap words are O, and the match continues with I."""
    for block in blocks:
        words, expressions = block.words, block.get_expressions()
        is_first = compute_positions_in_runs(expressions.offsets) == 0
        labels = expressions.labels.take(expressions.word_rows)
        tags = join_columns(pc.if_else(is_first, "B-", "I-"), labels)
        column = scatter_strings(tags, expressions.word_indexes, len(words), "O")
        lines = join_columns(words["form"], "\t", column)
        yield join_to_bytes(words.join_sentences(lines, "\n", "\n\n"))


TEXT_WRITERS: dict[str, Callable[..., Iterator[bytes]]] = {
    "jsonl": write_json_lines,
    "joined": write_joined,
    "tsv": partial(write_rows, delimiter="\t"),
    "csv": partial(write_rows, delimiter=","),
}

"""Reading one corpus file, in the format that its extension or content indicates."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TextIO

from phraseme.errors import PhrasemeError, require_positive
from phraseme.formats.archives import open_zip
from phraseme.formats.datasets import DATASET_SUFFIXES
from phraseme.formats.documents.line_wrapping import CLAUSE_END, has_several_lines, unwrap_lines
from phraseme.formats.documents.registry import BINARY_READERS, MARKUP_READERS
from phraseme.formats.segments.registry import (
    BITEXT_FORMAT,
    SEGMENT_READERS,
    extract_source_text,
    read_units,
)
from phraseme.formats.tagged.blocks import Block
from phraseme.formats.tagged.line_reader import LineReader
from phraseme.formats.tagged.registry import HEAD_SIZE, detect_format, get_format, read_blocks
from phraseme.formats.text import NotTextError, check_encoding, get_format_suffix, open_text
from phraseme.formats.workbooks import WORKBOOK_SUFFIXES
from phraseme.plurals import format_count
from phraseme.runtime.workers import MAX_SHARD_SIZE

MAX_LINE_LENGTH = 200_000_000
# Hard wrapping is detected per chunk of this many characters, independently of the shard size.
UNWRAP_CHUNK_SIZE = 500_000
MAX_LINES_TO_SENTENCE_END = 200

TABLE_SUFFIXES = (".csv", ".tsv", *DATASET_SUFFIXES, *WORKBOOK_SUFFIXES)
# Sphinx publishes the sources of a site under this name.
SPHINX_SOURCE_SUFFIX = ".rst.txt"
ZIPPED_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".ods")
# For standard input, and for a file with the wrong extension. A group is named for the right one.
CONTENT_SIGNATURE = re.compile(
    r"(?P<html>\s*(?:<\?xml[^>]*>\s*)?<(?i:!doctype html|html)\b)"
    r"|(?P<xml>\s*<(?:\?xml|TEI)\b)"
    r"|(?P<srt>\s*1\s+[\d:,]+ --> |WEBVTT)"
    r"|(?P<rtf>\{\\rtf)"
    r'|(?P<json>\s*[\[{]\s*\{?\s*"[^"\n]*"\s*:)'
)
# Read as plain text, the markup of these formats would fill the lexicon. Values are the advice.
UNSUPPORTED_SUFFIXES = {
    **dict.fromkeys([".doc", ".pages"], "Save it as .docx or .txt"),
    ".ppt": "Save it as .pptx",
    ".rtf": "Pass it as a file ending in .rtf",
    **dict.fromkeys([".css", ".js", ".svg", ".tex"], "Save its text as .txt"),
    ".json": "Save it as JSON Lines, in a file ending in .jsonl",
}


@dataclass(frozen=True)
class FileReadOptions:
    """How files are turned into text.

    Attributes:
        encoding: The encoding of text files. Detected by default.
        format: "text", "bitext" or the name of a tagged format. Detected by default.
        text_column: The column of a table that holds the text. Inferred by default.
        lines: Every line break ends a sentence, even in text that looks hard-wrapped.
        skip_bad: Drop the malformed sentences of a tagged file instead of raising.
        keep_code: Read code, navigation and front matter as text.
        shard_size: The number of characters per batch.
        keep_empty: A document without text still yields a passage.
        language: Selects the side of a bitext. By default its source side is read.
        job_count: The number of threads or processes that may work on one input.
    """

    encoding: str | None = None
    format: str | None = None
    text_column: str | None = None
    lines: bool = False
    skip_bad: bool = False
    keep_code: bool = False
    shard_size: int = MAX_SHARD_SIZE
    keep_empty: bool = False
    language: str | None = None
    job_count: int = 1

    def __post_init__(self) -> None:
        # Checked here, so that a wrong argument is not reported as a fault of every file.
        require_positive(shard_size=self.shard_size)
        check_encoding(self.encoding)
        if self.format and self.format not in ("text", BITEXT_FORMAT):
            get_format(self.format)


class DocumentPart(NamedTuple):
    """Consecutive whole sentences of the document called `name`."""

    name: str
    content: str | Block
    metadata: str = ""  # lines of `field=value`


def normalize_line_breaks(text: str, options: FileReadOptions) -> str:
    """Unwrap hard-wrapped text, so that every remaining line break ends a sentence."""
    return unwrap_lines(text) if has_several_lines(text) and not options.lines else text


def check_line_length(length: int, name: str) -> None:
    """Raise `PhrasemeError` if a line of `length` characters exceeds the limit."""
    if length > MAX_LINE_LENGTH:
        raise PhrasemeError(
            f"{name} has a line of over {MAX_LINE_LENGTH:,} characters. Split it into paragraphs."
        )


def read_file(
    path: Path, name: str, options: FileReadOptions, notices: list[str]
) -> Iterator[DocumentPart]:
    """Yield the text or tagged sentences of a file, and append any warnings to `notices`."""
    suffix = "" if options.format else get_format_suffix(path)
    if suffix == ".txt" and path.name.lower().endswith(SPHINX_SOURCE_SUFFIX):
        suffix = ".rst"
    if suffix in SEGMENT_READERS or options.format == BITEXT_FORMAT:
        units = read_units(path, options.encoding)
        yield DocumentPart(name, extract_source_text(units, options.language))
        return
    if suffix in BINARY_READERS:
        # Only PDF extraction is slow enough to repay starting other processes.
        limits = {"max_process_count": options.job_count} if suffix == ".pdf" else {}
        yield DocumentPart(name, BINARY_READERS[suffix](path, name, options.keep_code, **limits))
        return
    _check_supported(suffix, name)  # Before decoding, which would only report a binary file.
    if suffix in ZIPPED_WORKBOOK_SUFFIXES:
        with open_zip(path, name):
            pass  # Opening it checks the decompression limits.
    # A .tsv file may be a table or a vertical corpus.
    if suffix not in TABLE_SUFFIXES or suffix == ".tsv":
        with open_text(path, options.encoding) as stream:
            head = _read_whole_lines(stream, HEAD_SIZE, name)
            if tagged_format := _select_tagged_format(path, head[:HEAD_SIZE], options):
                reader = LineReader(name, head, stream, options.shard_size // 2, options.skip_bad)
                for block in read_blocks(tagged_format, reader):
                    yield DocumentPart(name, block)
                if count := reader.skipped_count:
                    notices.append(f"Skipped {format_count(count, 'bad sentence')} in {name}.")
                return
            if suffix not in TABLE_SUFFIXES:
                for text in _read_texts(head, stream, suffix, name, options):
                    yield DocumentPart(name, text)
                return
    from phraseme.formats.documents.columns import read_table_texts

    rows = read_table_texts(path, name, options.text_column, options.encoding, notices)
    for row_number, (text, metadata) in enumerate(rows, 1):
        yield DocumentPart(f"{name}:{row_number}", normalize_line_breaks(text, options), metadata)


def _check_supported(suffix: str, name: str) -> None:
    if suffix in UNSUPPORTED_SUFFIXES:
        raise NotTextError(f"{name} is a {suffix} file. {UNSUPPORTED_SUFFIXES[suffix]}.")


def _select_tagged_format(path: Path, head: str, options: FileReadOptions) -> str | None:
    if options.format:
        return None if options.format == "text" else get_format(options.format)
    return None if options.text_column else detect_format(path, head)


def _read_texts(
    head: str, stream: TextIO, suffix: str, name: str, options: FileReadOptions
) -> Iterator[str]:
    """Yield the text of a markup or plain-text file, of which `head` has already been read."""
    is_declared = options.format or suffix in MARKUP_READERS or suffix in UNSUPPORTED_SUFFIXES
    if not is_declared and (signature := CONTENT_SIGNATURE.match(head)):
        suffix = f".{signature.lastgroup}"
    _check_supported(suffix, name)
    if suffix in MARKUP_READERS:
        yield MARKUP_READERS[suffix](head + stream.read(), name, options.keep_code)
    elif len(head) < HEAD_SIZE:
        yield normalize_line_breaks(head, options)
    else:
        while chunk := head + _read_whole_lines(stream, UNWRAP_CHUNK_SIZE, name):
            if not chunk.endswith(("\n\n", "\n\r\n")):
                chunk += _read_to_sentence_end(stream, name)
            yield normalize_line_breaks(chunk, options)
            head = ""


def _read_to_sentence_end(stream: TextIO, name: str) -> str:
    """Read lines until one is blank or ends a sentence, so that no wrapped sentence is split."""
    lines = []
    for _ in range(MAX_LINES_TO_SENTENCE_END):
        line = _read_whole_lines(stream, 0, name)
        lines.append(line)
        if not line.strip() or (CLAUSE_END.search(line[-12:]) and line.rstrip()[-1] in ".!?"):
            break
    return "".join(lines)


def _read_whole_lines(stream: TextIO, character_count: int, name: str) -> str:
    """Read `character_count` characters and the remainder of the last line."""
    text = stream.read(character_count)
    if len(text) < character_count:
        return text
    remainder = stream.readline(MAX_LINE_LENGTH + 1)
    check_line_length(len(remainder), name)
    return text + remainder

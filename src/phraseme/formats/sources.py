"""From a function's corpus argument (paths, standard input or strings) to batches of passages."""

import os
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice, repeat
from pathlib import Path
from typing import TypeAlias

from phraseme.errors import PhrasemeError
from phraseme.formats.file_prefetch import prefetch_files
from phraseme.formats.files import (
    DocumentPart,
    FileReadOptions,
    check_line_length,
    normalize_line_breaks,
)
from phraseme.formats.input_files import TAGGED_ROW_SIZE, read_input_file
from phraseme.formats.input_report import InputReport
from phraseme.formats.listing import FileLister, InputFile
from phraseme.formats.tagged.blocks import Block
from phraseme.runtime.progress import report_progress

Source: TypeAlias = str | os.PathLike[str]
Sources: TypeAlias = Source | Iterable[Source]

MAX_PATH_LENGTH = 4096
# A longer text is first cut into sections, which do not depend on the shard size.
SECTION_LENGTH = 1_000_000
KNOWN_EXTENSION_PATTERN = re.compile(
    r"[^\n]{1,1000}\.(txt|text|conllu?|cupt|vrt|xml|gz|bz2|xz|zst|zip|tar|docx|odt|pdf"
    r"|pptx|rtf|rst|vtt|tmx|xlf|(?:sdl)?xliff|po"
    r"|epub|md|html?|srt|csv|tsv|xlsx|jsonl|parquet)",
    re.IGNORECASE,
)
PATH_PREFIX_PATTERN = re.compile(r"(?:\.{0,2}|~)/[^\s/]|[A-Za-z]:\\")
# Where the tokenizer always ends a sentence: no abbreviation has eight letters.
SENTENCE_BREAK_PATTERN = r"\n| [\p{Ll}\p{Lo}]{8,40}\. (?=[\p{Lu}\p{Lo}])"


@dataclass(frozen=True)
class Passage:
    """Whole sentences of one document. Tagged input has a `block` in place of `text`.

    If `text` was cut to the shard size, it starts at `section_offset` in the longer `section`.
    """

    document: int
    name: str
    text: str = ""
    block: Block | None = None
    metadata: str = ""
    section: str = ""
    section_offset: int = 0

    @cached_property
    def encoded(self) -> bytes:
        """The text as UTF-8."""
        return self.text.encode(errors="replace")

    @property
    def is_raw(self) -> bool:
        return self.block is None

    @property
    def size(self) -> int:
        """An estimate of memory use, in characters of raw text."""
        return len(self.text) + 1 if self.block is None else TAGGED_ROW_SIZE * len(self.block)


@dataclass(frozen=True)
class PartSource:
    """A source whose parts the caller reads."""

    parts: Iterable[DocumentPart]


ResolvedSource: TypeAlias = Path | str | InputFile | PartSource


def is_url(source: object) -> bool:
    """Whether `source` is a string such as `s3://bucket/key`."""
    return isinstance(source, str) and bool(re.fullmatch(r"[a-z][\w+:]+://\S+", source))


def is_spark_dataframe(source: object) -> bool:
    """Whether `source` is a Spark DataFrame. This does not import PySpark."""
    return isinstance(source, getattr(sys.modules.get("pyspark.sql"), "DataFrame", ()))


def resolve_sources(sources: Sources, prefer_text: bool = False) -> Iterable[Path | str]:
    """Convert the sources that are paths to `Path`. The remaining strings are texts.

    Strings from an iterator are never paths: a text that happens to be `data` must not open the
    directory of that name. The strings of a list are paths only if all of them can be.

    Args:
        sources: A path or a text, or an iterable of them.
        prefer_text: For functions that accept a single sentence. Without it, one word, or a string
            that ends in a known extension, is taken for a mistyped path.
    """
    if isinstance(sources, os.PathLike):
        return [Path(sources)]
    if isinstance(sources, str):
        is_mistyped_path = _can_be_path(sources) or len(sources.split()) == 1
        is_path = is_path_like(sources) or (is_mistyped_path and not prefer_text)
        return [Path(sources) if is_path else sources]
    if isinstance(sources, list | tuple):
        is_ambiguous = prefer_text and not any(map(is_path_like, sources))
        if not is_ambiguous and all(map(_can_be_path, sources)):
            return [Path(source) for source in sources]
    resolved = (Path(source) if isinstance(source, os.PathLike) else source for source in sources)
    first = list(islice(resolved, 1))
    # Paths, as from `Path.glob`, are collected now so that an output can be checked against them.
    if first and isinstance(first[0], Path):
        return [*first, *resolved]
    return chain(first, resolved)


def is_path_like(source: object) -> bool:
    """Whether `source` is a path, or a string that is better read as a path than as a text."""
    if not isinstance(source, str):
        return isinstance(source, os.PathLike)
    # Unlike `Path.exists`, this returns false for a text that is too long to be a path.
    if source == "-" or os.path.exists(source):  # noqa: PTH110
        return True
    if len(source) >= MAX_PATH_LENGTH:
        return False
    has_known_extension = bool(KNOWN_EXTENSION_PATTERN.fullmatch(source))
    directory = os.path.dirname(source)  # noqa: PTH120
    has_directory = bool(PATH_PREFIX_PATTERN.match(source)) or os.path.isdir(directory)  # noqa: PTH112
    # "See report.pdf" and "and/or" are texts; "report.pdf" and "./my report.pdf" are missing files.
    if len(source.split()) == 1:
        return has_known_extension or has_directory
    return has_known_extension and has_directory


def _can_be_path(source: object) -> bool:
    if is_path_like(source):
        return True
    if not isinstance(source, str) or len(source) >= MAX_PATH_LENGTH:
        return False
    return bool(KNOWN_EXTENSION_PATTERN.fullmatch(source) or re.fullmatch(r"\S*/\S*", source))


def get_source_paths(sources: Iterable[object]) -> list[Path]:
    """Return the paths among resolved sources. An iterator is not consumed, and has none."""
    if not isinstance(sources, list):
        return []
    return [source for source in sources if isinstance(source, Path)]


def list_inputs(sources: Iterable[ResolvedSource], report: InputReport) -> Iterable[ResolvedSource]:
    """Replace each path by its files. A list is expanded at once, and an iterator lazily."""
    lister = FileLister(report, get_source_paths(sources))
    inputs = chain.from_iterable(
        lister.list_files(source) if isinstance(source, Path) else [source] for source in sources
    )
    return list(inputs) if isinstance(sources, list) else inputs


def read_batches(
    sources: Iterable[ResolvedSource], options: FileReadOptions, report: InputReport | None = None
) -> Iterator[list[Passage]]:
    """Yield batches of about `options.shard_size` characters, each all raw or all tagged.

    `report` is filled in as the batches are consumed.
    """
    max_size = options.shard_size
    batch: list[Passage] = []
    batch_size = 0
    for passage in _read_passages(sources, options, report or InputReport()):
        if batch and (
            batch_size + passage.size > max_size
            or (4 * batch_size > 3 * max_size and _is_batch_boundary(passage, max_size))
            or passage.is_raw != batch[0].is_raw
        ):
            yield batch
            batch, batch_size = [], 0
        batch.append(passage)
        batch_size += passage.size
    if batch:
        yield batch


def _is_batch_boundary(passage: Passage, max_size: int) -> bool:
    """Content-defined chunking: an inserted document then changes few of the later batches."""
    content_hash = zlib.crc32(passage.text[:200].encode(errors="replace"))
    return content_hash % max_size < 6 * passage.size


def _read_passages(
    sources: Iterable[ResolvedSource], options: FileReadOptions, report: InputReport
) -> Iterator[Passage]:
    inputs = list_inputs(sources, report)
    input_count = len(inputs) if isinstance(inputs, list) else 0
    prefetched_files = prefetch_files(inputs, options) if isinstance(inputs, list) else repeat(None)
    document = -1
    for position, source in enumerate(inputs):
        report_progress("Reading and tagging", position / input_count if input_count > 1 else None)
        previous_name = None
        if prefetched := next(prefetched_files):
            report.extend(prefetched.report)
        parts = prefetched.parts if prefetched else _read_parts(source, position, options, report)
        for name, content, metadata in parts:
            if name != previous_name:
                document, previous_name = document + 1, name
            if isinstance(content, Block):
                yield Passage(document, name, block=content)
            elif options.keep_empty and not content:
                yield Passage(document, name, metadata=metadata)
            else:
                for section in _split_at_sentence_breaks(content, name, SECTION_LENGTH):
                    offset = 0
                    for text in _split_at_sentence_breaks(section, name, options.shard_size):
                        context = section if len(text) < len(section) else ""
                        yield Passage(document, name, text, None, metadata, context, offset)
                        offset += len(text)


def _read_parts(
    source: object, position: int, options: FileReadOptions, report: InputReport
) -> Iterable[DocumentPart]:
    if isinstance(source, str):
        return [DocumentPart(f"text {position + 1}", normalize_line_breaks(source, options))]
    if isinstance(source, InputFile):
        return read_input_file(source, options, report)
    if isinstance(source, PartSource):
        return source.parts
    raise PhrasemeError(f"text {position + 1} is {type(source).__name__}. Pass strings or paths.")


def _find_sentence_break(text: str, start: int) -> int:
    """Return the end of the first certain sentence break from `start`, or else `len(text)`."""
    if start >= len(text):
        return len(text)
    # Only a long text pays for this import. `re` has no Unicode categories.
    import regex

    match = regex.compile(SENTENCE_BREAK_PATTERN).search(text, start)
    return int(match.end()) if match else len(text)


def _split_at_sentence_breaks(text: str, name: str, min_length: int) -> Iterator[str]:
    """Split `text` at the first certain sentence break after every `min_length` characters."""
    start = 0
    while start < len(text):
        end = _find_sentence_break(text, start + min_length)
        check_line_length(end - start - min_length, name)
        yield text[start:end]
        start = end

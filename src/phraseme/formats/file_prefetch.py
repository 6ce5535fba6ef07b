"""Reading the small files of a large directory on several processes."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from functools import partial
from itertools import chain, repeat
from typing import NamedTuple

from phraseme.formats.archives import ARCHIVE_SUFFIXES
from phraseme.formats.documents.registry import BINARY_READERS
from phraseme.formats.files import DocumentPart, FileReadOptions
from phraseme.formats.input_files import read_input_file
from phraseme.formats.input_report import InputReport
from phraseme.formats.listing import InputFile
from phraseme.formats.text import COMPRESSION_SUFFIXES
from phraseme.languages import has_user_packs
from phraseme.runtime.workers import map_in_processes

# Starting a process takes as long as reading about half as many short text files.
MIN_FILES_PER_PROCESS = 5000
# A PDF or an office document takes as long as this many of those.
BINARY_DOCUMENT_WEIGHT = 100
# A prefetched file is held whole in memory. Any other is streamed by the caller.
MAX_FILE_SIZE = 4_000_000
# Small files are sent in groups of about this many bytes, to save round trips.
GROUP_SIZE, FILE_OVERHEAD = 200_000, 200
STREAMED_SUFFIXES = (*ARCHIVE_SUFFIXES, *COMPRESSION_SUFFIXES)


class PrefetchedFile(NamedTuple):
    parts: list[DocumentPart]
    report: InputReport


def prefetch_files(
    sources: Sequence[object], options: FileReadOptions
) -> Iterator[PrefetchedFile | None]:
    """Yield each source's content, or None if the caller is to read it. May yield further Nones."""
    files = [
        source if isinstance(source, InputFile) and _is_prefetchable(source) else None
        for source in sources
    ]
    binary_suffixes = tuple(BINARY_READERS)
    weight = sum(
        BINARY_DOCUMENT_WEIGHT if file.name.lower().endswith(binary_suffixes) else 1
        for file in filter(None, files)
    )
    process_count = min(options.job_count, weight // MIN_FILES_PER_PROCESS)
    # Another process would lack the user's language packs, which take part in dehyphenation.
    if process_count < 2 or has_user_packs():
        return repeat(None)
    # A subclass's workers cannot be pickled.
    values = {field.name: getattr(options, field.name) for field in fields(FileReadOptions)}
    file_options = replace(FileReadOptions(**values), job_count=1)
    read_group = partial(_read_group, file_options)
    return chain.from_iterable(map_in_processes(read_group, _group_files(files), process_count))


def _is_prefetchable(file: InputFile) -> bool:
    is_streamed = file.name.lower().endswith(STREAMED_SUFFIXES)
    return file.size <= MAX_FILE_SIZE and not is_streamed


def _group_files(files: Sequence[InputFile | None]) -> list[list[InputFile | None]]:
    groups: list[list[InputFile | None]] = [[]]
    group_size = 0
    for file in files:
        if group_size >= GROUP_SIZE:
            groups.append([])
            group_size = 0
        groups[-1].append(file)
        group_size += FILE_OVERHEAD + (file.size if file else 0)
    return groups


def _read_group(
    options: FileReadOptions, group: list[InputFile | None]
) -> list[PrefetchedFile | None]:
    def read(file: InputFile) -> PrefetchedFile:
        report = InputReport()
        return PrefetchedFile(list(read_input_file(file, options, report)), report)

    return [read(file) if file else None for file in group]

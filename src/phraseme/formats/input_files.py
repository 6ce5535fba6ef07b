"""Reading the listed files and archives of a corpus, and reporting the outcome for each.

An error in a file that was named explicitly stops the run. A file found in a directory or archive
is read to its end before any of its text is used, so that an error skips the whole file.
"""

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

from phraseme.errors import PhrasemeError
from phraseme.formats.archives import ARCHIVE_SUFFIXES, extract_archive
from phraseme.formats.files import DocumentPart, FileReadOptions, read_file
from phraseme.formats.input_report import InputReport
from phraseme.formats.listing import InputFile, is_own_output, select_members
from phraseme.formats.segments.registry import BITEXT_FORMAT, check_bitext_suffix
from phraseme.formats.text import NotTextError, get_display_name, get_format_suffix
from phraseme.runtime.spill import get_work_directory, translate_write_errors

MAX_ARCHIVE_DEPTH = 3
# A saved website has hundreds of these, so they share one warning.
ASSET_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".ico", ".css", ".js", ".woff", ".woff2")
# A file's parts are buffered in memory up to this total size, and on disk beyond it.
MAX_BUFFERED_SIZE = 32_000_000
# Estimates of memory use, in characters of raw text.
TAGGED_ROW_SIZE = 30
PART_OVERHEAD = 200


def read_input_file(
    file: InputFile, options: FileReadOptions, report: InputReport, archive_depth: int = 0
) -> Iterator[DocumentPart]:
    """Yield the parts of a file or archive, and record the outcome in `report`."""
    suffix = get_format_suffix(file.path)
    if file.is_member and suffix in ASSET_SUFFIXES:
        report.skip(file.name, "asset")
        return
    try:
        with _translate_errors(file):
            if file.is_member and is_own_output(file.path, file.output_checksums):
                report.skip(file.name, "own output")
                return
        if suffix in ARCHIVE_SUFFIXES:
            yield from _read_archive(file, options, report, archive_depth)
        else:
            yield from _read_single_file(file, options, report)
    except NotTextError as error:
        if not file.is_member:
            raise
        report.skip(file.name, "unreadable", str(error))


@contextmanager
def _translate_errors(file: InputFile) -> Iterator[None]:
    """Re-raise errors as `NotTextError`, with the file's name in place of its local path."""
    try:
        yield
    except OSError as error:
        raise NotTextError(f"{file.name} cannot be read: {error.strerror or error}.") from error
    except PhrasemeError as error:
        message = str(error)
        for local_path in {str(file.path), get_display_name(file.path)}:
            if local_path not in file.name and local_path != "-":
                message = message.replace(local_path, file.name)
        raise NotTextError(
            message if file.name in message else f"{file.name}: {message}"
        ) from error


def _read_archive(
    archive: InputFile, options: FileReadOptions, report: InputReport, depth: int
) -> Iterator[DocumentPart]:
    if depth == MAX_ARCHIVE_DEPTH:
        raise NotTextError(f"{archive.name} is inside {depth} other archives. Extract it first.")
    with ExitStack() as stack:
        with _translate_errors(archive):
            copies = stack.enter_context(extract_archive(archive.path, archive.name))
        if not copies:
            report.skip(archive.name, "empty", f"{archive.name} is empty.")
        members = select_members(archive.name, copies, lambda key: copies[key].read_bytes(), report)
        for relative_path, name, checksums in members:
            member = InputFile(name, copies[relative_path], True, checksums)
            yield from read_input_file(member, options, report, depth + 1)


def _read_single_file(
    file: InputFile, options: FileReadOptions, report: InputReport
) -> Iterator[DocumentPart]:
    notices: list[str] = []

    def iter_parts() -> Iterator[DocumentPart]:
        with _translate_errors(file):
            if file.is_member and options.format == BITEXT_FORMAT:
                check_bitext_suffix(file.path)
            yield from read_file(file.path, file.name, options, notices)

    has_text = False
    for part in _prefetch_parts(iter_parts()) if file.is_member else iter_parts():
        has_text = has_text or _has_text(part)
        yield part
    report.notices += notices
    if has_text:
        report.files.append(file.name)
    else:
        report.skip(file.name, "empty", f"{file.name} is empty: it contains no text.")


def _has_text(part: DocumentPart) -> bool:
    content = part.content
    return len(content) > 0 and not (isinstance(content, str) and content.isspace())


def _prefetch_parts(parts: Iterator[DocumentPart]) -> Iterator[DocumentPart]:
    """Yield `parts` only after the last one has been read without an error."""
    buffered = []
    buffered_size = 0
    for part in parts:
        buffered.append(part)
        unit_size = 1 if isinstance(part.content, str) else TAGGED_ROW_SIZE
        buffered_size += unit_size * len(part.content) + PART_OVERHEAD
        if buffered_size > MAX_BUFFERED_SIZE:
            yield from _spill_parts(buffered, parts)
            return
    yield from buffered


def _spill_parts(
    buffered: list[DocumentPart], remaining: Iterable[DocumentPart]
) -> Iterator[DocumentPart]:
    """Write the `remaining` parts to an anonymous file, then yield `buffered` and those."""
    directory = get_work_directory()
    with translate_write_errors(directory), tempfile.TemporaryFile(dir=directory) as spill_file:
        part_count = 0
        for part in remaining:
            pickle.dump(part, spill_file)
            part_count += 1
        spill_file.seek(0)
        yield from buffered
        buffered.clear()
        for _ in range(part_count):
            yield pickle.load(spill_file)

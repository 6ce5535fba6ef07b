"""What the file list shows about each file before any job: its size in words, and its language."""

import logging
import mimetypes
import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from phraseme.corpus.main_language import TAGGED_SAMPLE_WORD_COUNT
from phraseme.errors import PhrasemeError
from phraseme.formats.documents.registry import BINARY_READERS
from phraseme.formats.files import FileReadOptions
from phraseme.formats.input_files import ASSET_SUFFIXES, read_input_file
from phraseme.formats.input_report import InputReport
from phraseme.formats.language_names import get_language_name
from phraseme.formats.listing import FileLister
from phraseme.formats.segments.registry import BITEXT_FORMAT, is_bitext
from phraseme.formats.tables import write_bytes
from phraseme.formats.text import get_format_suffix
from phraseme.languages import UNDETERMINED
from phraseme.languages.detection import identify_language
from phraseme.lexicon.loading import load_lexicon
from phraseme.runtime.progress import report_progress
from phraseme.version import __version__
from phraseme.webapp.messages import format_error, translate_message
from phraseme.webapp.project_files import ProjectFile
from phraseme.webapp.settings import ProjectSettings
from phraseme.webapp.workflows import WORKFLOWS

LANGUAGE_SAMPLE_LENGTH = 1_000_000

logger = logging.getLogger("phraseme")


@dataclass(frozen=True)
class FileSummary:
    """The outcome of reading one file by itself.

    Attributes:
        count: The words of a document, as white space separates them; or a glossary's entries.
        language: The name of the main language, or "" if it is unknown.
        problem: Why the file cannot be used, or "".
        warnings: Messages about its parts, such as the skipped members of an archive.
    """

    count: int = 0
    language: str = ""
    problem: str = ""
    warnings: tuple[str, ...] = ()


class SummaryCache:
    """The summaries of a project's files, stored in the file `path`, which is disposable."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._update_lock = threading.Lock()
        self._summaries: dict[str, FileSummary] = {}
        with suppress(OSError, msgspec.DecodeError):
            self._summaries = msgspec.json.decode(path.read_bytes(), type=dict[str, FileSummary])

    def get_summary(self, file: ProjectFile, settings: ProjectSettings) -> FileSummary | None:
        """Return None if `file` has not been read with these `settings` yet."""
        return self._summaries.get(_build_cache_key(file, settings))

    def update(self, files: Sequence[ProjectFile], settings: ProjectSettings) -> list[FileSummary]:
        """Read those of `files` that have no summary, and forget every other file."""
        summaries = {}
        with self._update_lock:
            for index, file in enumerate(files):
                report_progress("Reading the files", index / len(files))
                key = _build_cache_key(file, settings)
                summaries[key] = self._summaries.get(key) or summarize_file(file, settings)
                # A file that was removed meanwhile has failed for that reason, and may be restored.
                if os.path.lexists(file.path):
                    self._summaries[key] = summaries[key]
            self._summaries = {
                key: item for key, item in self._summaries.items() if key in summaries
            }
            with suppress(PhrasemeError):  # A read-only project can still be listed.
                write_bytes(self._path, iter([msgspec.json.encode(self._summaries)]))
        return list(summaries.values())


def _build_cache_key(file: ProjectFile, settings: ProjectSettings) -> str:
    options: tuple[object, ...] = (settings.language, settings.term_column)
    if file.group != "glossary":
        options = (settings.encoding, settings.text_column, settings.keep_code, settings.skip_bad)
    is_bilingual = WORKFLOWS[settings.workflow].is_bilingual
    return ascii((file.key, file.size, file.modified_ns, is_bilingual, *options, __version__))


def summarize_file(file: ProjectFile, settings: ProjectSettings) -> FileSummary:
    """Read `file` as a job with `settings` would. Messages are in the terms of the page."""
    summarize = _summarize_glossary if file.group == "glossary" else _summarize_document
    try:
        summary = summarize(file.path, settings)
    except PhrasemeError as error:
        summary = FileSummary(problem=str(error))
    except Exception as error:  # A reader's bug must not keep the other files from being listed.
        logger.exception("Reading %s failed.", file.path)
        summary = FileSummary(problem=f"{file.path.name} cannot be read. {format_error(error)}")
    warnings = tuple(map(translate_message, summary.warnings))
    return replace(summary, problem=translate_message(summary.problem), warnings=warnings)


def _summarize_glossary(path: Path, settings: ProjectSettings) -> FileSummary:
    if get_format_suffix(path) in BINARY_READERS:
        raise PhrasemeError(f"{path.name} is a document. Save its list of terms as Excel or CSV.")
    # Until a job has detected the documents' language, any column of terms will do.
    try:
        glossary = load_lexicon(
            path, language=settings.language, term_column=settings.term_column, all_languages=True
        )
    except PhrasemeError as error:
        if settings.language or "`term_column`" not in str(error):
            raise
        return FileSummary()
    codes = [glossary.about.get(key) for key in ("language", "target_language")]
    names = [get_language_name(code) for code in codes if code and code != UNDETERMINED]
    problem = "" if len(glossary) else f"{path.name} has no entries."
    return FileSummary(len(glossary), ", ".join(names), problem, glossary.warnings)


def _summarize_document(path: Path, settings: ProjectSettings) -> FileSummary:
    if (mimetypes.guess_type(path)[0] or "").startswith("image/"):
        raise PhrasemeError(f"{path.name} is an image. If it shows text, run OCR on it first.")
    has_pairs = WORKFLOWS[settings.workflow].is_bilingual and is_bitext([path], settings.encoding)
    options = FileReadOptions(
        encoding=settings.encoding,
        format=BITEXT_FORMAT if has_pairs else None,
        text_column=settings.text_column,
        keep_code=settings.keep_code,
        skip_bad=settings.skip_bad,
    )
    report, word_count, sample = InputReport(), 0, ""
    for file in FileLister(report, [path]).list_files(path):
        # A job finds the file in a directory, and so skips phraseme's own outputs. It would also
        # skip an asset, but without the specific reason.
        member = file._replace(is_member=get_format_suffix(path) not in ASSET_SUFFIXES)
        for _, content, _ in read_input_file(member, options, report):
            report_progress("Reading the files")
            if isinstance(content, str):
                word_count += len(content.split())
            else:
                word_count += len(content.words)
                content = " ".join(content.words["form"][:TAGGED_SAMPLE_WORD_COUNT].to_pylist())
            if len(sample) < LANGUAGE_SAMPLE_LENGTH:
                sample += f"{content}\n"
    if not report.files:
        return FileSummary(problem=" ".join(file.message for file in report.skipped[:3]))
    code = identify_language(sample)
    language = "" if code == UNDETERMINED else get_language_name(code)
    return FileSummary(word_count, language, warnings=tuple(report.warnings))

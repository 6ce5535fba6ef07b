"""The jobs that turn a project's files into its result: discovery, annotation and checking."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from phraseme.annotation.arguments import AnnotateArguments
from phraseme.annotation.inputs import AnnotationInput
from phraseme.annotation.output import serialize_chunks
from phraseme.annotation.stream import open_stream
from phraseme.checking.report import write_report
from phraseme.checking.run import run_check
from phraseme.corpus.corpus import Corpus
from phraseme.errors import PhrasemeError
from phraseme.formats.files import FileReadOptions
from phraseme.formats.input_report import InputReport
from phraseme.formats.language_names import get_language_name
from phraseme.formats.segments.registry import BITEXT_FORMAT, is_bitext
from phraseme.formats.tables import write_bytes
from phraseme.lexicon.lexicon import Lexicon
from phraseme.pipeline.discovery import discover_with_evidence
from phraseme.pipeline.plan import open_configured_corpus
from phraseme.pipeline.scoring import DiscoveryResult
from phraseme.plurals import format_count
from phraseme.runtime.progress import report_progress
from phraseme.webapp.downloads import redact_lexicon_paths
from phraseme.webapp.file_summaries import FileSummary
from phraseme.webapp.messages import remove_local_paths, translate_message
from phraseme.webapp.project_files import ProjectFile
from phraseme.webapp.run_record import JobOutcome
from phraseme.webapp.settings import ProjectSettings
from phraseme.webapp.workflows import GROUP_LABELS, WORKFLOWS, GroupName

RESULTS_DIRECTORY_NAME = "results"
# For each job, the files that it writes there, with the labels of their links. The page previews
# the first one.
RESULT_FILES = {
    "annotate": {
        "annotated.html": "Annotated page (HTML)",
        "annotations.csv": "Table (CSV)",
        "annotations.jsonl": "JSON Lines",
    },
    "check": {"report.html": "Report (HTML)", "findings.xlsx": "Findings (Excel)"},
}
# The whole annotation is held in memory, and a browser must display it as one page.
MAX_ANNOTATED_WORD_COUNT = 2_000_000


@dataclass(frozen=True)
class JobInput:
    """A project's directory and settings, and the summary of each file of its workflow."""

    directory: Path
    settings: ProjectSettings
    summaries: dict[ProjectFile, FileSummary]

    def list_paths(self, group: GroupName) -> list[Path]:
        """Return the paths of the usable files of `group`."""
        items = self.summaries.items()
        return [file.path for file, summary in items if file.group == group and not summary.problem]

    def check_files(self) -> None:
        """Raise if a glossary is unreadable, or a group that is needed has no usable file."""
        for file_input in WORKFLOWS[self.settings.workflow].inputs:
            group, label = file_input.group, GROUP_LABELS[file_input.group]
            summaries = [summary for file, summary in self.summaries.items() if file.group == group]
            problems = [summary.problem for summary in summaries if summary.problem]
            if file_input.is_required and not summaries:
                raise PhrasemeError(f"Add a file under “{label}” first.")
            if problems and group == "glossary":
                raise PhrasemeError(f"{problems[0]} Or remove the file under “{label}”.")
            if problems and len(problems) == len(summaries):
                raise PhrasemeError(f"No file under “{label}” can be read. {problems[0]}")

    def select_parallel_text(self) -> list[Path]:
        """Return the source and the target side, or else one directory of bilingual files."""
        texts_directory = self.directory / "texts"
        sources, targets = self.list_paths("texts"), self.list_paths("translations")
        if len(sources) == len(targets) == 1:
            return [*sources, *targets]  # As files, they may be aligned by line.
        if targets:
            return [texts_directory, self.directory / "translations"]
        if not is_bitext(sources, self.settings.encoding):
            raise PhrasemeError(
                f"{sources[0].name} is not a bilingual file. Add its translation under "
                f"“{GROUP_LABELS['translations']}”."
            )
        return [texts_directory]


def discover_entries(job: JobInput) -> tuple[Lexicon, Corpus, DiscoveryResult, JobOutcome]:
    """Run a discovery. The lexicon names files from the project's directory down."""
    config = job.settings.build_config()
    config = replace(config, exclude=tuple(map(str, job.list_paths("glossary"))))
    if WORKFLOWS[job.settings.workflow].is_bilingual:
        paths = job.select_parallel_text()
        input_format = BITEXT_FORMAT if len(paths) == 1 else None
        config = replace(config, parallel=tuple(map(str, paths)), format=input_format)
    corpus = open_configured_corpus(job.directory / "texts", config)
    lexicon, result = discover_with_evidence(corpus, config)
    if not len(lexicon):
        advice = "Add more documents" + ", or set `all=True` and `min_count=1`" * (not config.all)
        raise PhrasemeError(f"No entry was found in {corpus.word_count:,} words. {advice}.")
    summary = (
        f"{format_count(len(lexicon), 'entry', 'entries')} from {corpus.word_count:,} words of "
        f"{corpus.language.name}."
    )
    # The user never typed the project's path, so the lexicon must not disclose it.
    group_directories = [job.directory / group for group in GROUP_LABELS]
    outcome = _build_outcome(summary, lexicon.warnings, corpus.report)
    return redact_lexicon_paths(lexicon, group_directories), corpus, result, outcome


def annotate_documents(job: JobInput) -> JobOutcome:
    """Annotate the documents once, and write each of the job's `RESULT_FILES`."""
    word_count = sum(item.count for file, item in job.summaries.items() if file.group == "texts")
    if word_count > MAX_ANNOTATED_WORD_COUNT:
        raise PhrasemeError(
            f"The documents have {word_count:,} words, and one annotated page holds "
            f"{MAX_ANNOTATED_WORD_COUNT:,}. Remove some under “{GROUP_LABELS['texts']}”."
        )
    settings, glossaries = job.settings, job.list_paths("glossary")
    arguments = AnnotateArguments(
        lexicon=glossaries[0] if glossaries else None,
        unlisted=settings.unlisted or None,
        term_column=settings.term_column,
        text_column=settings.text_column,
        encoding=settings.encoding,
        keep_code=settings.keep_code,
        skip_bad=settings.skip_bad,
    )
    source = AnnotationInput.resolve(job.directory / "texts", settings.language, arguments)
    stream, chunks = open_stream(source), []
    for chunk in stream.iter_chunks():
        report_progress("Annotating")
        chunks.append(chunk._replace(name=remove_local_paths(chunk.name)))
    for path in _prepare_result_paths(job, "annotate"):
        write_bytes(path, serialize_chunks(chunks, stream.annotator, path.suffix[1:]))
    match_count = sum(len(chunk.annotation.expressions) for chunk in chunks)
    summary = (
        f"{format_count(match_count, 'occurrence')} highlighted in "
        f"{word_count:,} words of {stream.annotator.language.name}."
    )
    return _build_outcome(summary, source.report.warnings, source.report)


def check_translation(job: JobInput) -> JobOutcome:
    """Check the translation against the glossary, and write each of the job's `RESULT_FILES`."""
    settings, [glossary] = job.settings, job.list_paths("glossary")[:1]
    report_progress("Checking")
    languages = (settings.language, settings.target_language)
    options = FileReadOptions(encoding=settings.encoding)
    report = run_check(
        job.select_parallel_text(), glossary, languages, settings.term_column, options
    )
    findings = [
        item._replace(pair=item.pair._replace(document=remove_local_paths(item.pair.document)))
        for item in report.findings
    ]
    warnings = tuple(map(translate_message, report.warnings))
    for path in _prepare_result_paths(job, "check"):
        write_report(replace(report, findings=findings, warnings=warnings), path)
    return _build_outcome(str(report), report.warnings, InputReport())


def _prepare_result_paths(job: JobInput, job_name: str) -> list[Path]:
    directory = job.directory / RESULTS_DIRECTORY_NAME
    directory.mkdir(exist_ok=True)
    return [directory / name for name in RESULT_FILES[job_name]]


def _build_outcome(summary: str, warnings: Iterable[str], report: InputReport) -> JobOutcome:
    file_warnings: dict[str, list[str]] = {}
    for name, language, word_count in report.foreign:
        words = format_count(word_count, "word")
        file_warnings.setdefault(f"texts/{remove_local_paths(name)}", []).append(
            f"The last run left out {words} in {get_language_name(language)}."
        )
    return JobOutcome(summary, list(map(translate_message, warnings)), file_warnings)

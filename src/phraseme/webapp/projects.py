"""A project of the start page: a directory of files, settings, and the result of its workflow."""

import json
import os
import threading
from dataclasses import asdict
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from phraseme.corpus.corpus import Corpus
from phraseme.corpus.options import CorpusReadOptions
from phraseme.errors import PhrasemeError
from phraseme.formats.tables import write_bytes
from phraseme.lexicon.loading import load_lexicon
from phraseme.lexicon.review.importing import open_review
from phraseme.lexicon.review.store import get_decisions_path
from phraseme.pipeline.scoring import DiscoveryResult
from phraseme.webapp import project_jobs
from phraseme.webapp.cached_corpus import (
    CorpusSource,
    SourceFingerprint,
    compute_source_fingerprint,
)
from phraseme.webapp.corpus_loader import start_session
from phraseme.webapp.file_summaries import SummaryCache
from phraseme.webapp.project_files import FileGroup, ProjectFile
from phraseme.webapp.run_record import JobOutcome, RunRecord, compute_fingerprints, load_run_record
from phraseme.webapp.session import ReviewSession
from phraseme.webapp.settings import ProjectSettings, infer_settings, parse_settings
from phraseme.webapp.tasks import TaskStatus, run_in_background
from phraseme.webapp.workflows import GROUP_LABELS, WORKFLOWS, FileInput, Workflow

MISSING_PROJECT_MESSAGE = (
    "There is no project “{}”: it was renamed or deleted. Press “phraseme” to list the projects."
)


class Project:
    """An existing project. After `close`, its directory can be moved.

    Attributes:
        job: The status of the latest job since the server started.
    """

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.groups = {name: FileGroup(directory, name) for name in GROUP_LABELS}
        self.lexicon_path = directory / "lexicon.parquet"
        self.job = TaskStatus()
        self._settings_path = directory / "settings.json"
        self._record_path = directory / "run.json"
        self._inspection = TaskStatus()
        self._session: ReviewSession | None = None
        self._is_closed = False
        self._lock = threading.Lock()  # For starting a task.
        self._session_lock = threading.Lock()

    @property
    def name(self) -> str:
        return self.directory.name

    @property
    def workflow(self) -> Workflow:
        return WORKFLOWS[self.load_settings().workflow]

    @property
    def path_labels(self) -> dict[str, str]:
        """What replaces each of the project's paths in a message."""
        labels = {f"{self.directory}{os.sep}": "", str(self.directory): "this project"}
        for name, group in self.groups.items():
            labels[str(group.directory)] = f"“{GROUP_LABELS[name]}”"
            # A stored lexicon has the relative path.
            labels |= {f"{group.directory}{os.sep}": "", f"{name}{os.sep}": ""}
        return labels

    def load_settings(self) -> ProjectSettings:
        """Return the saved settings, or else those of the lexicon, or else the defaults."""
        try:
            return parse_settings(dict(json.loads(self._settings_path.read_bytes())))
        except FileNotFoundError:
            return self._inferred_settings
        except (ValueError, TypeError, PhrasemeError) as error:
            raise PhrasemeError(
                f"The file settings.json of “{self.name}” is invalid ({error}). Correct it or "
                "delete it."
            ) from error

    def save_settings(self, settings: ProjectSettings) -> None:
        if self._settings_path.exists() and WORKFLOWS[settings.workflow].job != self.workflow.job:
            raise PhrasemeError(f"“{self.name}” was made for another task. Start a new project.")
        write_bytes(self._settings_path, iter([json.dumps(asdict(settings), indent=2).encode()]))

    def get_file_input(self, group_name: str) -> FileInput:
        """Return the workflow's drop zone for `group_name`."""
        for file_input in self.workflow.inputs:
            if file_input.group == group_name:
                return file_input
        raise PhrasemeError(f"This task takes no files as {group_name!r}. Reload the page.")

    def list_files(self, are_removed: bool = False) -> list[ProjectFile]:
        """List the files of the groups that the workflow reads."""
        groups = (self.groups[file_input.group] for file_input in self.workflow.inputs)
        return [file for group in groups for file in group.list_files(are_removed)]

    def list_result_paths(self) -> list[Path]:
        """Return the files that the workflow's job has written."""
        directory = self.directory / project_jobs.RESULTS_DIRECTORY_NAME
        names = project_jobs.RESULT_FILES.get(self.workflow.job, ())
        paths = [directory / name for name in names] or [self.lexicon_path]
        return [path for path in paths if path.is_file()]

    def load_outcome(self) -> JobOutcome:
        record = load_run_record(self._record_path)
        return record.outcome if record else JobOutcome()

    def list_changes(self) -> list[str]:
        """Return a sentence for each change to the input since the result was made."""
        if record := load_run_record(self._record_path):
            return record.list_changes(self.list_files(), self.load_settings())
        return self._list_changes_without_record() if self.lexicon_path.is_file() else []

    def describe_files(self) -> list[dict[str, Any]]:
        """Return the JSON file list. A `summary` is None until a background task has read it."""
        settings, files = self.load_settings(), self.list_files()
        summaries = {file: self._summaries.get_summary(file, settings) for file in files}
        with self._lock:
            is_idle = not (self._inspection.stage or self._inspection.error or self._is_closed)
            if is_idle and None in summaries.values():
                self._inspection = TaskStatus()
                run_in_background(self._inspection, partial(self._summarize_files, files, settings))
        file_warnings = self.load_outcome().file_warnings
        # By name, so that a file keeps its index when it is removed.
        all_files = sorted(files + self.list_files(True), key=lambda file: file.path.name.lower())
        return [
            {
                "group": file.group,
                "name": file.path.name,
                "size": file.size,
                "is_removed": file not in summaries,
                "summary": summaries.get(file),
                "warnings": file_warnings.get(file.key, []) if file in summaries else [],
            }
            for file in all_files
        ]

    def get_session(self) -> ReviewSession:
        """Return the review session, opening it on first use."""
        with self._session_lock:
            self._check_open()
            if self._session is None:
                if not self.lexicon_path.is_file():
                    raise PhrasemeError(
                        f"“{self.name}” has no list yet. Press “phraseme” to open it."
                    )
                # Not the path in the lexicon's metadata, so that the directory can be moved.
                self._session = self._open_session(self.groups["texts"].directory)
            return self._session

    def prepare_change(self) -> None:
        """Raise if a job is reading the project's input. An earlier job's error no longer holds."""
        if self.job.stage:
            raise PhrasemeError(f"“{self.name}” is running. Wait for it, or press “Stop” in it.")
        self.job.error = ""

    def start_job(self) -> None:
        """Run the workflow's job in the background, unless another tab has started it."""
        with self._lock:
            self._check_open()
            if not self.job.stage:
                self.job = TaskStatus()
                run_in_background(self.job, self._run_job)

    def close(self) -> None:
        """Stop the background tasks and close the decisions. Raise if a job is running."""
        with self._lock:
            self.prepare_change()
            self._is_closed = True
        self._inspection.cancel()
        with self._session_lock:
            if self._session:
                self._session.close()

    @cached_property
    def _summaries(self) -> SummaryCache:
        return SummaryCache(self.directory / ".files.json")

    @cached_property
    def _lexicon_metadata(self) -> dict[str, Any]:
        return load_lexicon(self.lexicon_path, apply_decisions=False).about

    @property
    def _inferred_settings(self) -> ProjectSettings:
        has_lexicon = self.lexicon_path.is_file()
        return infer_settings(self._lexicon_metadata) if has_lexicon else ProjectSettings()

    def _list_changes_without_record(self) -> list[str]:
        """Version 0.1.0 wrote no record, so only the times of the files can be compared."""
        result_time = self.lexicon_path.stat().st_mtime_ns
        new_files = [file for file in self.list_files() if file.modified_ns > result_time]
        return [f"{file.path.name} is newer than the list." for file in new_files]

    def _check_open(self) -> None:
        if self._is_closed:
            raise PhrasemeError(MISSING_PROJECT_MESSAGE.format(self.name))

    def _summarize_files(self, files: list[ProjectFile], settings: ProjectSettings) -> None:
        self._summaries.update(files, settings)

    def _run_job(self) -> None:
        settings, files = self.load_settings(), self.list_files()
        summaries = dict(zip(files, self._summaries.update(files, settings), strict=True))
        job = project_jobs.JobInput(self.directory, settings, summaries)
        job.check_files()
        fingerprints = compute_fingerprints(files)
        match WORKFLOWS[settings.workflow].job:
            case "annotate":
                outcome = project_jobs.annotate_documents(job)
            case "check":
                outcome = project_jobs.check_translation(job)
            case "discover":
                outcome = self._replace_lexicon(job)
        RunRecord(fingerprints, asdict(settings), outcome).save(self._record_path)

    def _replace_lexicon(self, job: project_jobs.JobInput) -> JobOutcome:
        fingerprint = compute_source_fingerprint([self.groups["texts"].directory])
        lexicon, corpus, result, outcome = project_jobs.discover_entries(job)
        with self._session_lock:
            if self._session:
                self._session.close()
            self._session = None
            lexicon.write(self.lexicon_path)
            self._session = self._open_session(corpus, fingerprint, result)
        return outcome

    def _open_session(
        self,
        corpus: Corpus | Path,
        fingerprint: SourceFingerprint | None = None,
        result: DiscoveryResult | None = None,
    ) -> ReviewSession:
        lexicon = load_lexicon(self.lexicon_path, apply_decisions=False)
        review = open_review(lexicon, get_decisions_path(self.lexicon_path))
        source = CorpusSource(
            lexicon.about, self.lexicon_path, corpus, None, CorpusReadOptions(), fingerprint
        )
        return start_session(self.name, review, source, result)

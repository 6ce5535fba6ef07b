"""The record of a project's last successful job, by which its result is known to be stale."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from phraseme.formats.output_record import compute_file_checksum
from phraseme.formats.tables import write_bytes
from phraseme.webapp.project_files import ProjectFile
from phraseme.webapp.settings import ProjectSettings

CHECKSUM_CACHE_SIZE = 10_000


class Fingerprint(NamedTuple):
    size: int
    modified_ns: int
    checksum: str


@dataclass(frozen=True)
class JobOutcome:
    """What a job reports. Every message is in the terms of the page.

    Attributes:
        summary: A sentence such as "412 entries from 20,000 words of English."
        file_warnings: By `ProjectFile.key`, what was left out of that file.
    """

    summary: str = ""
    warnings: list[str] = field(default_factory=list)
    file_warnings: dict[str, list[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class RunRecord:
    """The contents of `run.json`. `files` is by `ProjectFile.key`."""

    files: dict[str, Fingerprint]
    settings: dict[str, Any]
    outcome: JobOutcome

    def save(self, path: Path) -> None:
        write_bytes(path, iter([msgspec.json.format(msgspec.json.encode(self))]))

    def list_changes(self, files: Sequence[ProjectFile], settings: ProjectSettings) -> list[str]:
        """Return a sentence for each difference between the recorded input and the current one."""
        changes = []
        for file in files:
            if file.key not in self.files:
                changes.append(f"{file.path.name} was added.")
            elif not _is_unchanged(file, self.files[file.key]):
                changes.append(f"{file.path.name} was replaced.")
        removed_keys = sorted(self.files.keys() - {file.key for file in files})
        changes += [f"{key.partition('/')[2]} was removed." for key in removed_keys]
        # A setting that a later version adds is not in the record.
        if any(value != self.settings.get(name, value) for name, value in asdict(settings).items()):
            changes.append("The settings have changed.")
        return changes


def load_run_record(path: Path) -> RunRecord | None:
    """Return None if there is no readable record, as in a project of version 0.1.0."""
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode(path.read_bytes(), type=RunRecord)
    return None


def compute_fingerprints(files: Sequence[ProjectFile]) -> dict[str, Fingerprint]:
    return {
        file.key: Fingerprint(file.size, file.modified_ns, _compute_checksum(file))
        for file in files
    }


def _is_unchanged(file: ProjectFile, fingerprint: Fingerprint) -> bool:
    """Copying a project, or uploading a file again, changes its time but not its content."""
    return file.size == fingerprint.size and (
        file.modified_ns == fingerprint.modified_ns
        or _compute_checksum(file) == fingerprint.checksum
    )


@lru_cache(CHECKSUM_CACHE_SIZE)
def _compute_checksum(file: ProjectFile) -> str:
    try:
        return compute_file_checksum(file.path)
    except OSError:  # A directory or a broken link, which the user put there.
        return ""

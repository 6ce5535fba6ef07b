"""Listing the files of a corpus: each file once, with a reason for everything left out."""

import os
import stat
import sys
from collections import deque
from collections.abc import Callable, Collection, Hashable, Iterator
from operator import attrgetter
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from phraseme.errors import PhrasemeError
from phraseme.formats.input_report import InputReport, SkipReason
from phraseme.formats.lexicons.registry import is_phraseme_lexicon
from phraseme.formats.output_record import (
    INDEX_LOCK_NAME,
    INDEX_MANIFEST_NAME,
    RECORD_NAME,
    RecordedOutput,
    compute_file_checksum,
    has_output_signature,
    parse_output_record,
    read_output_record,
)
from phraseme.formats.text import STANDARD_INPUT, escape_file_name, get_display_name

HIDDEN_PREFIXES = (".", "~$", "__MACOSX")
# Output records and temporary directories, which are not worth reporting.
INTERNAL_PREFIX = ".phraseme-"
DECISION_STORE_SUFFIXES = tuple(f".review.sqlite{end}" for end in ("", "-wal", "-shm", "-journal"))


class InputFile(NamedTuple):
    """A file to read. `name` is the path as the user typed it, plus the path below that."""

    name: str
    path: Path
    is_member: bool = False  # found in a directory or an archive, as opposed to named explicitly
    output_checksums: frozenset[str] = frozenset()  # what the output record has for its name
    size: int = sys.maxsize  # in bytes, known only for a file of a directory


class Member(NamedTuple):
    """A file of a directory or archive that is neither hidden nor part of an index."""

    relative_path: PurePosixPath
    name: str
    output_checksums: frozenset[str]


def is_own_output(path: Path, output_checksums: Collection[str]) -> bool:
    """Whether phraseme wrote the file. `output_checksums` come from the output record."""
    return (
        path.name.endswith(DECISION_STORE_SUFFIXES)
        or has_output_signature(path)
        or is_phraseme_lexicon(path)
        or (bool(output_checksums) and compute_file_checksum(path) in output_checksums)
    )


def lookup_output_checksums(path: Path) -> frozenset[str]:
    """Return the recorded checksums of a file, following symbolic links."""
    target = path.resolve()
    return read_output_record(target.parent).get(target.name, RecordedOutput()).checksums


def get_file_identity(path: Path, status: os.stat_result | None = None) -> Hashable:
    """Return a key that is equal for all paths, symbolic links and hard links to one file.

    `status` is the result of `path.stat()`, if the caller has it.
    """
    status = status or path.stat()
    # Some network file systems report inode 0 for every file.
    return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()


def _get_standard_output_identity() -> Hashable:
    try:
        status = os.fstat(1)
    except OSError:
        return None
    return status.st_dev, status.st_ino


def select_members(
    parent_name: str,
    relative_paths: Collection[PurePosixPath],
    read_member: Callable[[PurePosixPath], bytes],
    report: InputReport,
) -> list[Member]:
    """Sort the files of a directory or archive, without hidden files and indexes.

    `read_member` returns the content of a file. It is called for output records only.
    """
    index_markers = (INDEX_MANIFEST_NAME, INDEX_LOCK_NAME)
    indexes = {path.parts[:-1] for path in relative_paths if path.name in index_markers}
    records = {
        path.parts[:-1]: parse_output_record(read_member(path))
        for path in relative_paths
        if path.name == RECORD_NAME
    }
    selected: list[tuple[PurePosixPath, RecordedOutput]] = []
    unrecorded = RecordedOutput()
    excluded: dict[tuple[str, ...], SkipReason] = {}
    for path in sorted(relative_paths, key=attrgetter("parts")):
        if exclusion := _find_exclusion(path.parts, indexes):
            excluded.setdefault(*exclusion)
        else:
            selected.append((path, records.get(path.parts[:-1], {}).get(path.name, unrecorded)))
    for parts, reason in excluded.items():
        if not (parts and parts[-1].startswith(INTERNAL_PREFIX)):
            report.skip(_join_name(parent_name, parts), reason)
    # Where there is no source file, the files that `tag` or `convert` put there are the corpus.
    has_source_file = any(
        not (output.checksums or path.name.endswith(DECISION_STORE_SUFFIXES))
        for path, output in selected
    )
    return [
        Member(
            path,
            _join_name(parent_name, path.parts),
            frozenset() if output.is_corpus and not has_source_file else output.checksums,
        )
        for path, output in selected
    ]


def _find_exclusion(
    parts: tuple[str, ...], indexes: Collection[tuple[str, ...]]
) -> tuple[tuple[str, ...], SkipReason] | None:
    """Return the shortest prefix of a path that is an index or is hidden, and which it is."""
    for depth, part in enumerate(parts):
        if parts[:depth] in indexes:
            return parts[:depth], "index"
        if _is_hidden(part):
            return parts[: depth + 1], "hidden"
    return None


def _is_hidden(file_name: str) -> bool:
    return file_name.startswith(HIDDEN_PREFIXES) and file_name != ".."


def _join_name(parent_name: str, parts: tuple[str, ...]) -> str:
    if not parts:
        return parent_name
    prefix = "" if parent_name == "." else f"{parent_name.removesuffix('/')}/"
    return prefix + escape_file_name("/".join(parts))


class FileLister:
    """Expands the paths of one corpus into files, and reports what it leaves out."""

    def __init__(self, report: InputReport, explicit_paths: Collection[Path] = ()) -> None:
        """`explicit_paths` are the arguments known in advance, which must all exist."""
        self._report = report
        self._listed: set[Hashable] = set()
        self._standard_output = _get_standard_output_identity()
        # A file that is both named and found in a directory is read as named, even if it is hidden
        # or an output.
        self._explicit = set(map(self._get_argument_identity, explicit_paths))

    def list_files(self, path: Path) -> list[InputFile]:
        """Return the file itself or the directory's files, except those listed before."""
        name = get_display_name(path)
        if not self._register(self._get_argument_identity(path), name):
            return []
        if path == STANDARD_INPUT or not path.is_dir():
            return [InputFile(name, path)]

        def read_member(relative_path: PurePosixPath) -> bytes:
            try:
                return (path / relative_path).read_bytes()
            except OSError:
                return b""

        relative_paths = list(walk_directory(path, self._report, self._listed))
        members = select_members(name, relative_paths, read_member, self._report)
        paths = [path / member.relative_path for member in members]
        is_link = list(map(os.path.islink, paths))
        files = {}
        # Links come last, so that a file is read under its own name.
        for index in sorted(range(len(paths)), key=is_link.__getitem__):
            (_, name, checksums), file_path = members[index], paths[index]
            if status := self._select(name, file_path):
                checksums = lookup_output_checksums(file_path) if is_link[index] else checksums
                files[index] = InputFile(name, file_path, True, checksums, status.st_size)
        return [files[index] for index in sorted(files)]

    def _select(self, name: str, path: Path) -> os.stat_result | None:
        """Return the status of a directory entry, if it is a regular file and not listed yet."""
        try:
            status = path.stat()
            identity = get_file_identity(path, status)
        except OSError as error:
            if os.path.islink(path):  # noqa: PTH114 - unlike `Path`, it never raises
                self._report.skip(name, "broken link", f"{name} is a broken symbolic link.")
            else:
                self._report.skip(name, "unreadable", f"{name} cannot be read: {error.strerror}.")
            return None
        if not stat.S_ISREG(status.st_mode):
            self._report.skip(name, "special file", f"{name} is a pipe, socket or device.")
        elif identity == self._standard_output:  # as in `phraseme tag texts > texts/tagged.txt`
            self._report.skip(name, "own output")
        elif identity in self._explicit:
            self._report.skip(name, "duplicate")
        elif self._register(identity, name):
            return status
        return None

    def _register(self, identity: Hashable, name: str) -> bool:
        """Mark a file as listed. Report it and return false if it already was."""
        if identity in self._listed:
            self._report.skip(name, "duplicate")
            return False
        self._listed.add(identity)
        return True

    @staticmethod
    def _get_argument_identity(path: Path) -> Hashable:
        name = get_display_name(path)
        try:
            return path if path == STANDARD_INPUT else get_file_identity(path)
        except (FileNotFoundError, NotADirectoryError) as error:
            raise PhrasemeError(f"{name} does not exist. Check the path.") from error
        except (OSError, ValueError) as error:
            raise PhrasemeError(f"{name[:300]} cannot be read: {error!s:.100}.") from error


def walk_directory(
    root: Path, report: InputReport, visited: set[Hashable]
) -> Iterator[PurePosixPath]:
    """Yield the relative path of every entry below `root`, except the directories it enters.

    Symbolic links to directories are followed. Hidden directories are yielded and not entered.
    `visited` has the identities of the directories entered so far, including `root`.
    """
    pending = deque([PurePosixPath()])
    real_root = root.resolve()
    while pending:
        relative_path = pending.popleft()
        directory = root / relative_path
        name = get_display_name(directory)
        try:
            if relative_path.parts:
                if real_root.is_relative_to(directory.resolve()):
                    report.skip(name, "link cycle", f"{name} links to a directory above itself.")
                    continue
                if (identity := get_file_identity(directory)) in visited:
                    report.skip(name, "duplicate")
                    continue
                visited.add(identity)
            entries = sorted(os.scandir(directory), key=attrgetter("name"))
        except OSError as error:
            report.skip(name, "unreadable", f"{name} cannot be read: {error.strerror}.")
            continue
        for entry in entries:
            # Unlike `DirEntry.is_dir`, `isdir` is false for a link that points to itself.
            is_file = entry.is_file(follow_symlinks=False) or not os.path.isdir(entry)  # noqa: PTH112
            if is_file or _is_hidden(entry.name):
                yield relative_path / entry.name
            elif entry.is_symlink():
                # Links come last, so that a directory is read under its own name.
                pending.append(relative_path / entry.name)
            else:
                pending.appendleft(relative_path / entry.name)

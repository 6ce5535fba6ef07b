"""A project's copies of the uploaded files. No operation deletes or overwrites other content."""

import filecmp
import itertools
import re
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from phraseme.errors import PhrasemeError
from phraseme.webapp.workflows import GroupName

MAX_UPLOAD_BYTES = 8 << 30
MAX_FILE_NAME_LENGTH = 100
# Characters that some file system forbids, and the prefixes that hide a file from discovery.
_UNSAFE_CHARACTERS = re.compile(r'[\x00-\x1f<>:"/\\|?*]|^[.~]')

# What to do if an upload would displace a file with other content.
ConflictPolicy = Literal["ask", "replace", "keep_both"]


class ProjectFile(NamedTuple):
    """A file as it was when its group was listed."""

    group: GroupName
    path: Path
    size: int  # In bytes.
    modified_ns: int

    @property
    def key(self) -> str:
        """The path from the project's directory, with a forward slash."""
        return f"{self.group}/{self.path.name}"


def sanitize_file_name(name: str) -> str:
    """Return `name` as one portable path component. Truncation keeps the suffix."""
    name = _UNSAFE_CHARACTERS.sub("_", name.strip()).rstrip(". ")[-MAX_FILE_NAME_LENGTH:]
    if not name:
        raise PhrasemeError("The name is empty. Type a name.")
    return _UNSAFE_CHARACTERS.sub("_", name)  # Truncation may have exposed a leading dot.


@contextmanager
def translate_storage_errors(action: str) -> Iterator[None]:
    """Re-raise an `OSError` as "Cannot `action`", without the path that it names."""
    try:
        yield
    except ConnectionError:
        raise
    except OSError as error:
        raise PhrasemeError(
            f"Cannot {action}: {error.strerror}. Check the free disk space, and that no other "
            "program has the project's files open."
        ) from error


class FileGroup:
    """The files of one drop zone. A removed or replaced file is moved, so it can be restored."""

    def __init__(self, project_directory: Path, name: GroupName) -> None:
        self.name = name
        self.directory = project_directory / name
        suffix = "" if name == "texts" else f"-{name}"
        self._removed_directory = project_directory / f"removed{suffix}"
        self._lock = threading.Lock()

    def list_files(self, are_removed: bool = False) -> list[ProjectFile]:
        """List the files in use, or else the removed ones, by name."""
        with self._lock:
            directory = self._removed_directory if are_removed else self.directory
            statuses = {path: path.lstat() for path in _list_visible_files(directory).values()}
        return [
            ProjectFile(self.name, path, status.st_size, status.st_mtime_ns)
            for path, status in sorted(statuses.items())
        ]

    def add(
        self, name: str, size: int, chunks: Iterable[bytes], policy: ConflictPolicy, is_single: bool
    ) -> list[str]:
        """Store an upload of `size` bytes. If `is_single`, it displaces every other file.

        Returns:
            With the policy "ask", the names of the files that the upload would displace. If there
            are any, it has not been stored.
        """
        if size > MAX_UPLOAD_BYTES:
            limit = MAX_UPLOAD_BYTES >> 30
            raise PhrasemeError(f"{name} exceeds the {limit} GB upload limit. Split it into parts.")
        name = sanitize_file_name(name)
        # Outside `directory`, where a running job could read a partial upload.
        with (
            translate_storage_errors(f"store {name}"),
            tempfile.TemporaryDirectory(dir=self.directory.parent, prefix=".phraseme-") as staging,
        ):
            path = Path(staging, name)
            with path.open("wb") as file:
                file.writelines(chunks)
            with self._lock:
                displaced_paths = self._find_displaced(path, is_single)
                if displaced_paths and policy == "ask":
                    return [displaced.name for displaced in displaced_paths]
                self._insert(path, displaced_paths if is_single or policy == "replace" else [])
        return []

    def remove(self, name: str) -> None:
        """Do nothing if the file is absent, as when another tab has removed it already."""
        with self._lock, translate_storage_errors(f"remove {name}"):
            # An exact lookup: sanitizing `name` again could turn it into another file's name.
            if path := _list_visible_files(self.directory).get(name):
                _move_into(path, self._removed_directory)

    def restore(self, name: str, is_single: bool) -> None:
        """Put a removed file back. The file that had replaced it is removed in its turn."""
        with self._lock, translate_storage_errors(f"restore {name}"):
            if path := _list_visible_files(self._removed_directory).get(name):
                self._insert(path, self._find_displaced(path, is_single))

    def _find_displaced(self, path: Path, is_single: bool) -> list[Path]:
        target = self.directory / path.name
        paths = _list_visible_files(self.directory).values() if is_single else [target]
        return [
            other
            for other in paths
            if other.exists() and not (other == target and _has_same_content(path, other))
        ]

    def _insert(self, path: Path, displaced_paths: list[Path]) -> None:
        moved_paths = [_move_into(other, self._removed_directory) for other in displaced_paths]
        _move_into(path, self.directory)
        # A displaced file was numbered if `path`, which has now left, had its name.
        for displaced, moved in zip(displaced_paths, moved_paths, strict=True):
            if not (unnumbered := moved.with_name(displaced.name)).exists():
                moved.replace(unnumbered)


def _list_visible_files(directory: Path) -> dict[str, Path]:
    return {path.name: path for path in directory.glob("*") if not path.name.startswith(".")}


def _has_same_content(first: Path, second: Path) -> bool:
    filecmp.clear_cache()  # Its key is the size and the time, which a replaced file may share.
    return filecmp.cmp(first, second, shallow=False)


def _move_into(path: Path, directory: Path) -> Path:
    """Move `path`, numbering its name if a file with other content has that name."""
    directory.mkdir(exist_ok=True)
    names = (f"({number}) {path.name}" for number in itertools.count(2))
    target = directory / path.name
    while target.exists() and not _has_same_content(path, target):
        target = directory / next(names)
    return path.replace(target)

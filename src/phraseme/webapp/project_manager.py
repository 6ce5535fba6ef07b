"""Creating, listing, renaming and deleting the projects in a directory."""

import itertools
import shutil
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from phraseme.errors import PhrasemeError
from phraseme.webapp.project_files import sanitize_file_name, translate_storage_errors
from phraseme.webapp.projects import MISSING_PROJECT_MESSAGE, Project
from phraseme.webapp.settings import ProjectSettings


class ProjectManager:
    """A project is a subdirectory of `directory` that has `texts/`.

    A deleted project is moved to `.deleted/`, from where it can be restored or erased.
    """

    def __init__(self, directory: Path) -> None:
        self.directory = directory.absolute()
        self._deleted_directory = self.directory / ".deleted"
        self._projects: dict[str, Project] = {}
        self._lock = threading.RLock()

    def get_project(self, name: str) -> Project:
        with self._lock:
            # An exact lookup: some file systems would also accept another letter case.
            path = _list_project_directories(self.directory).get(name)
            if path is None:
                raise PhrasemeError(MISSING_PROJECT_MESSAGE.format(name))
            return self._projects.setdefault(name, Project(path))

    def create_project(self, name: str, settings: ProjectSettings) -> Project:
        with self._lock, translate_storage_errors(f"create “{name}”"):
            path = self._reserve_path(name)
            (path / "texts").mkdir(parents=True)
            project = self._projects[path.name] = Project(path)
            project.save_settings(settings)
            return project

    def rename_project(self, name: str, new_name: str) -> Project:
        with self._lock:
            if sanitize_file_name(new_name) == name:
                return self.get_project(name)
            path = self._reserve_path(new_name, own_name=name)
            self._move_project(name, path, "rename")
            return self.get_project(path.name)

    def delete_project(self, name: str) -> None:
        with self._lock:
            self._move_project(name, _find_unused_path(self._deleted_directory, name), "delete")

    def restore_project(self, name: str) -> None:
        """Do nothing if there is no such deleted project, as when another tab has restored it."""
        with self._lock, translate_storage_errors(f"restore “{name}”"):
            if path := _list_project_directories(self._deleted_directory).get(name):
                path.rename(_find_unused_path(self.directory, name))

    def erase_project(self, name: str) -> None:
        """Remove a deleted project from the disk. Of a symbolic link, only the link is removed."""
        with self._lock, translate_storage_errors(f"erase “{name}”"):
            if path := _list_project_directories(self._deleted_directory).get(name):
                remove = Path.unlink if path.is_symlink() else shutil.rmtree
                remove(path)

    def list_projects(self) -> list[dict[str, Any]]:
        """Summarize each project, the most recently modified first."""
        with self._lock:
            directories = _list_project_directories(self.directory)
            summaries = [
                _summarize_project(self._projects.setdefault(name, Project(path)))
                for name, path in directories.items()
            ]
        return sorted(summaries, key=lambda summary: -summary["modified"])

    def list_deleted_projects(self) -> list[str]:
        return sorted(_list_project_directories(self._deleted_directory))

    def _reserve_path(self, name: str, own_name: str = "") -> Path:
        name = sanitize_file_name(name)
        if name.casefold() in _list_used_names(self.directory) - {own_name.casefold()}:
            raise PhrasemeError(f"The name “{name}” is already in use. Type another under “Name”.")
        return self.directory / name

    def _move_project(self, name: str, target: Path, verb: str) -> None:
        project = self.get_project(name)
        project.close()
        del self._projects[name]
        with translate_storage_errors(f"{verb} “{name}”"):
            target.parent.mkdir(exist_ok=True)
            project.directory.rename(target)


def _list_project_directories(directory: Path) -> dict[str, Path]:
    paths = (path.parent for path in directory.glob("*/texts/"))
    return {path.name: path for path in paths if not path.name.startswith(".")}


def _list_used_names(directory: Path) -> set[str]:
    """Names are case-insensitive on macOS and Windows, to which a project may be copied."""
    return {path.name.casefold() for path in directory.glob("*")}


def _find_unused_path(directory: Path, name: str) -> Path:
    used_names = _list_used_names(directory)
    names = itertools.chain([name], (f"{name} ({number})" for number in itertools.count(2)))
    return directory / next(name for name in names if name.casefold() not in used_names)


def _summarize_project(project: Project) -> dict[str, Any]:
    """A project with a corrupt file is listed too. Opening it shows the error."""
    paths = [project.groups["texts"].directory, *project.directory.glob("[!.]*")]
    summary: dict[str, Any] = {
        "name": project.name,
        "modified": max(path.lstat().st_mtime for path in paths),
        "is_running": bool(project.job.stage),
        "file_count": len(project.groups["texts"].list_files()),
    }
    with suppress(PhrasemeError):
        summary |= {
            "workflow": project.load_settings().workflow,
            "file_count": len(project.list_files()),
            "has_result": bool(project.list_result_paths()),
            "is_stale": bool(project.list_changes()),
        }
    return summary

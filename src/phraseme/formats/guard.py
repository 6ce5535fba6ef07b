"""The check that keeps an output from replacing an input."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from phraseme.errors import PhrasemeError
from phraseme.formats.input_report import InputReport
from phraseme.formats.lexicons.metadata import SIDECAR_SUFFIX
from phraseme.formats.listing import (
    get_file_identity,
    is_own_output,
    lookup_output_checksums,
    walk_directory,
)
from phraseme.formats.text import get_display_name
from phraseme.options.values import Files, normalize_paths


@dataclass(frozen=True)
class OutputGuard:
    """The files and directories that a run reads, as (parameter name, absolute path) pairs.

    A guard is never serialized, because its paths are private.
    """

    inputs: tuple[tuple[str, Path], ...] = ()

    @classmethod
    def from_arguments(cls, **arguments: object) -> Self:
        """Collect the existing paths among a function's arguments, by parameter name.

        A value may be a path, a collection of paths, a guard, or an object with a `guard`
        attribute, such as a corpus. Other values are ignored, and iterators are not consumed.
        """
        inputs = (pair for role, value in arguments.items() for pair in _iter_inputs(role, value))
        return cls(tuple(dict.fromkeys(inputs)))

    def check(self, output: str | os.PathLike[str], role: str = "output") -> None:
        """Raise `PhrasemeError` unless `output` can be written without destroying an input.

        A file in an input directory may be replaced if phraseme wrote it, since such a file is not
        read. `role` is the name of the parameter that holds `output`.
        """
        path = Path(output)
        if not os.path.isdir(path.absolute().parent):  # noqa: PTH112
            raise PhrasemeError(
                f"The directory {get_display_name(path.parent)} does not exist. Create it first."
            )
        for target in (path, Path(f"{path}{SIDECAR_SUFFIX}")):
            if _is_existing_path(target) and (conflict := self._describe_conflict(target)):
                raise PhrasemeError(
                    f"`{role}` would replace {get_display_name(target)}, which is also an input: "
                    f"{conflict}. Choose another path for `{role}`."
                )

    def contains(self, path: Path) -> bool:
        """Whether `path` is inside an input directory."""
        return any(path.resolve().is_relative_to(root.resolve()) for _, root in self.inputs)

    def _describe_conflict(self, target: Path) -> str | None:
        """Name the input that `target` is or belongs to, if any."""
        identity = get_file_identity(target)
        for role, path in self.inputs:
            if _has_identity(path, identity):
                return f"it was passed as `{role}`"
        directories = [(role, path) for role, path in self.inputs if path.is_dir()]
        # Walking the directories is the slow step, and an earlier output needs none.
        if not (directories and target.is_file()) or _is_replaceable(target):
            return None
        for role, path in directories:
            members = walk_directory(path, InputReport(), {get_file_identity(path)})
            if any(_has_identity(path / member, identity) for member in members):
                return f"it is in the directory passed as `{role}`, and phraseme did not write it"
        return None


def _iter_inputs(role: str, value: object) -> Iterator[tuple[str, Path]]:
    if isinstance(value, OutputGuard):
        yield from value.inputs
    elif isinstance(value, str | os.PathLike):
        if _is_existing_path(value):
            yield role, Path(value).absolute()
    elif isinstance(value, list | tuple | set | frozenset):
        for item in value:
            yield from _iter_inputs(role, item)
    elif isinstance(guard := getattr(value, "guard", None), OutputGuard):
        yield from guard.inputs


def _is_existing_path(value: str | os.PathLike[str]) -> bool:
    # Unlike `Path.exists`, this returns false for a text that is too long to be a path.
    return os.path.exists(value)  # noqa: PTH110


def _has_identity(path: Path, identity: object) -> bool:
    return _is_existing_path(path) and get_file_identity(path) == identity


def _is_replaceable(path: Path) -> bool:
    try:
        return is_own_output(path, lookup_output_checksums(path))
    except OSError:
        return False


def check_outputs(outputs: Mapping[str, Files | None], **inputs: object) -> None:
    """Raise if one of `outputs`, by parameter name, would replace an input or another output."""
    guard, roles = OutputGuard.from_arguments(**inputs), dict[Path, str]()
    for role, paths in outputs.items():
        for path in normalize_paths(paths or ()):
            guard.check(path, role)
            if (other_role := roles.setdefault(Path(path).resolve(), role)) != role:
                raise PhrasemeError(f"`{other_role}` and `{role}` both name {path}. Change one.")

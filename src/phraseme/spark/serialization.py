"""Passing objects between the driver and its tasks, as files in the run's private directory."""

import pkgutil
import uuid
from pathlib import Path
from typing import Any

from numba.core.dispatcher import Dispatcher
from pyspark import cloudpickle

from phraseme.errors import PhrasemeError
from phraseme.languages import (
    LanguagePack,
    install_language_pack,
    lookup_language,
    resolve_language,
    uninstall_language_pack,
)
from phraseme.runtime.spill import WORK_DIRECTORY_VARIABLE, translate_write_errors


class _ReferencePickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles kernels and language packs by name, so that a task uses its process's caches."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Dispatcher):
            function = value.py_func
            return pkgutil.resolve_name, (f"{function.__module__}:{function.__name__}",)
        if isinstance(value, LanguagePack) and value.is_user_pack:
            return _install_user_pack, (value.path,)
        if isinstance(value, LanguagePack) and lookup_language(value.code) is value:
            return _select_built_in_pack, (value.code,)
        return super().reducer_override(value)


def _install_user_pack(directory: Path) -> LanguagePack:
    if not directory.is_dir():
        raise PhrasemeError(
            f"An executor cannot access {directory}. Move `language_pack` to a directory that the "
            "driver and all executors share."
        )
    return install_language_pack(directory)


def _select_built_in_pack(code: str) -> LanguagePack:
    uninstall_language_pack(code)  # An earlier job in this process may have replaced it.
    return resolve_language(code)


def serialize_to_file(value: object, directory: Path) -> Path:
    """Write `value` under a unique name, so that a task that Spark retries overwrites nothing."""
    path = directory / uuid.uuid4().hex
    with translate_write_errors(directory), path.open("wb") as file:
        _ReferencePickler(file).dump(value)
    return path


def deserialize_from_file(path: Path) -> Any:
    """Read a value that `serialize_to_file` wrote."""
    if not path.exists():
        raise PhrasemeError(
            f"An executor cannot access {path.parent}. Set {WORK_DIRECTORY_VARIABLE} to a "
            "directory that the driver and all executors share."
        )
    with path.open("rb") as file:
        return cloudpickle.load(file)

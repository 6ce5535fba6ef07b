"""The on-disk cache of compiled kernels.

Numba's `cache=True` has three defects that this module corrects. It raises at import time if no
directory is writable. It checks only the kernel's own source file, although the machine code also
contains the kernels, intrinsics and constants that it uses from other modules. And two processes
that save different signatures of one kernel at once can overwrite each other's code.
"""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import is_jitted

from phraseme.version import __version__

# Each is called with a kernel's qualified name and signature, and whether the cache has them.
lookup_listeners: list[Callable[[str, Any, bool], None]] = []


class KernelCache(FunctionCache):  # type: ignore[misc]
    """Numba's function cache, with the kernel's dependencies as part of the key."""

    def __init__(self, function: Callable[..., Any], can_allocate: bool) -> None:
        super().__init__(function)
        self._can_allocate = can_allocate

    def _index_key(self, signature: Any, codegen: Any) -> tuple[Any, ...]:
        # Numba calls this on the kernel's first use, when all of its globals are defined.
        dependency_hash = hash_dependencies(self._py_func)
        return (*super()._index_key(signature, codegen), self._can_allocate, dependency_hash)

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        # The base method also imports the whole compiler, which loading does not need.
        if self._can_allocate:
            rtsys.initialize(target_context)
        compile_result = None
        with suppress(OSError):
            compile_result = self._load_overload(signature, target_context)
        name = f"{self._py_func.__module__}:{self._py_func.__name__}"
        for listener in lookup_listeners:
            listener(name, signature, compile_result is not None)
        return compile_result

    def save_overload(self, signature: Any, compile_result: Any) -> None:
        from filelock import FileLock

        # A full disk costs only a compilation in the next process.
        with suppress(OSError), FileLock(Path(self.cache_path, "kernels.lock")):
            super().save_overload(signature, compile_result)


def enable_disk_cache(kernel: Any) -> None:
    """Cache the Numba dispatcher `kernel` on disk, if any cache directory is writable."""
    # Numba raises RuntimeError if none is. With NUMBA_DISABLE_JIT, `kernel` is a plain function.
    if is_jitted(kernel):
        with suppress(RuntimeError):
            kernel._cache = KernelCache(kernel.py_func, kernel.targetoptions["_nrt"])


def hash_dependencies(function: Callable[..., Any]) -> str:
    """Hash the package version and everything that Numba compiles into `function`."""
    digest = hashlib.sha256(__version__.encode())
    pending, visited = [function], {function}
    while pending:
        current = pending.pop()
        digest.update(_hash_source_file(current.__code__.co_filename))
        for name in _iter_referenced_names(current.__code__):
            value = current.__globals__.get(name)
            # A kernel keeps its Python function in `py_func`, and an intrinsic in `_defn`.
            if callee := getattr(value, "py_func", None) or getattr(value, "_defn", None):
                if callee not in visited:
                    visited.add(callee)
                    pending.append(callee)
            elif isinstance(value, np.ndarray):
                digest.update(value.tobytes())
            elif isinstance(value, int | float | str | bytes | tuple | np.generic):
                digest.update(repr(value).encode())
    return digest.hexdigest()


def _iter_referenced_names(code: CodeType) -> Iterator[str]:
    """Yield the global and attribute names in `code` and in the functions nested in it."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _iter_referenced_names(constant)


@cache
def _hash_source_file(filename: str) -> bytes:
    """Return an empty digest for a module in a zip archive, which Numba hashes as a whole."""
    path = Path(filename)
    return hashlib.sha256(path.read_bytes()).digest() if path.is_file() else b""

"""Process-wide settings, which only a process that phraseme owns may change."""

import ctypes
import gc
import importlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# Parameter numbers of glibc's `mallopt`.
M_TRIM_THRESHOLD, M_MMAP_MAX, M_ARENA_MAX = -1, -4, -8
MALLOC_SETTINGS = {M_ARENA_MAX: 1, M_MMAP_MAX: 0, M_TRIM_THRESHOLD: 1 << 30}
GIL_SWITCH_INTERVAL_SECONDS = 0.0002


def tune_process() -> None:
    """Configure the garbage collector, the GIL, Numba and the allocator for batch work."""
    # A run creates many long-lived objects and no cycles, so collection would only cost time.
    gc.disable()
    # Between two compiled passes a thread needs the GIL briefly, and waits this long for it.
    sys.setswitchinterval(GIL_SWITCH_INTERVAL_SECONDS)
    # While it compiles, Numba would colour thousands of messages that it then discards.
    os.environ.setdefault("NUMBA_DISABLE_ERROR_MESSAGE_HIGHLIGHTING", "1")
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        # With one heap that is rarely trimmed, each shard's arrays reuse the previous one's pages.
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
        for parameter, value in MALLOC_SETTINGS.items():
            mallopt(parameter, value)


class _ImportBlocker:
    """A meta path finder that makes pandas and SciPy appear not to be installed."""

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name in ("pandas", "scipy"):
            raise ModuleNotFoundError(name)


@contextmanager
def block_unused_imports() -> Iterator[None]:
    """Hide pandas and SciPy from Arrow and Numba.

    Each probes for them once, for features that no command uses. Importing them would add a sixth
    to the demo's run time.
    """
    blocker = _ImportBlocker()
    sys.meta_path.insert(0, blocker)
    try:
        yield
    finally:
        sys.meta_path.remove(blocker)


def load_engines() -> None:
    """Import Arrow and Numba, with as few other packages as they allow."""
    with block_unused_imports():
        importlib.import_module("pyarrow").array([])
        importlib.import_module("numba")
    # No kernel uses a Numba extension, so the installed packages need not be searched for any.
    vars(importlib.import_module("numba.core.entrypoints"))["_already_initialized"] = True

"""The memory limit, the work directory, and arrays that are spilled to disk to meet the limit."""

import ctypes
import mmap
import os
import re
import tempfile
import threading
import uuid
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from platformdirs import user_cache_path

from phraseme.errors import PhrasemeError
from phraseme.runtime.arrays import Array

DEFAULT_MEMORY = 4 * 10**9
MIN_MEMORY = 8 * 10**8
MEMORY_SIZE_PATTERN = re.compile(
    r"(?P<number>\d{1,15}(?:[.,]\d{1,2})?) ?(?:(?P<prefix>[kmgt])(?P<binary>i?))?[bo]?"
)
WORK_DIRECTORY_VARIABLE = "PHRASEME_WORK"

# Linux only. The second field is the resident set size (RSS), in pages.
STATM_PATH = Path("/proc/self/statm")
# Memory is released when RSS exceeds this fraction of the limit.
RELEASE_THRESHOLD = 0.65

_open_mappings: weakref.WeakSet[mmap.mmap] = weakref.WeakSet()
_open_mappings_lock = threading.Lock()


def parse_memory(size: str | int | None) -> int:
    """Convert a byte count, or a size such as `4GB`, `1.5g` or `900 MiB`, to bytes."""
    if size is None:
        return DEFAULT_MEMORY
    match = MEMORY_SIZE_PATTERN.fullmatch(str(size).strip().lower())
    if not match:
        raise PhrasemeError(f"`memory` cannot be {size!r}. Pass a size, such as 4GB.")
    unit = (1024 if match["binary"] else 1000) ** " kmgt".index(match["prefix"] or " ")
    byte_count = int(float(match["number"].replace(",", ".")) * unit)
    if byte_count < MIN_MEMORY:
        raise PhrasemeError(f"`memory` must be at least {MIN_MEMORY // 10**6}MB, not {size}.")
    return byte_count


def get_work_directory() -> Path:
    """Return the directory for temporary data, and create it if needed.

    It is not the system's temporary directory, which is often a RAM-backed file system.
    """
    configured = os.environ.get(WORK_DIRECTORY_VARIABLE)
    directory = Path(configured or user_cache_path("phraseme")).absolute()
    with translate_write_errors(directory):
        directory.mkdir(0o700, parents=True, exist_ok=True)
    return directory


@contextmanager
def translate_write_errors(
    directory: Path,
    hint: str = f"Free some disk space, or set {WORK_DIRECTORY_VARIABLE} to another directory.",
) -> Iterator[None]:
    """Convert an `OSError` to a `PhrasemeError` that names `directory` and ends with `hint`."""
    try:
        yield
    except OSError as error:
        raise PhrasemeError(
            f"{directory} cannot be written: {error.strerror or error}. {hint}"
        ) from error


class SpillFile:
    """An anonymous temporary file of arrays, which the system deletes when the process ends."""

    def __init__(self) -> None:
        self._directory = get_work_directory()
        self._lock = threading.Lock()
        with translate_write_errors(self._directory):
            self.file = tempfile.TemporaryFile(dir=self._directory)  # noqa: SIM115
        weakref.finalize(self, self.file.close)

    def put(self, array: Array) -> "SpilledArray":
        """Append `array` to the file. Thread-safe."""
        with self._lock, translate_write_errors(self._directory):
            file_size = self.file.seek(0, os.SEEK_END)
            # The offset of a memory map must be a multiple of the allocation granularity.
            padding = -file_size % mmap.ALLOCATIONGRANULARITY
            offset = self.file.seek(file_size + padding)
            self.file.write(np.ascontiguousarray(array).data)
            self.file.flush()
        return SpilledArray(self, offset, array.dtype, array.shape)


@dataclass(frozen=True)
class SpilledArray:
    """The location of an array in a `SpillFile`."""

    spill_file: SpillFile
    offset: int
    dtype: np.dtype[np.generic]
    shape: tuple[int, ...]

    def open(self) -> Array:
        """Memory-map the array.

        Pages that are read stay resident until the array is freed or `release_mapped_pages` runs.
        """
        byte_count = int(np.prod(self.shape)) * self.dtype.itemsize
        if not byte_count:
            return np.empty(self.shape, self.dtype)
        mapping = mmap.mmap(self.spill_file.file.fileno(), byte_count, offset=self.offset)
        with _open_mappings_lock:
            _open_mappings.add(mapping)
        return np.frombuffer(mapping, self.dtype).reshape(self.shape)


@dataclass(frozen=True)
class SharedArray:
    """An array in a named file, which other processes can open."""

    path: Path

    @classmethod
    def put(cls, directory: Path, array: Array) -> "SharedArray":
        """Write `array` to a new file in `directory`."""
        path = directory / f"{uuid.uuid4().hex}.npy"
        with translate_write_errors(directory):
            np.save(path, array)
        return cls(path)

    def open(self) -> Array:
        """Memory-map the array, copy-on-write."""
        return np.asarray(np.load(self.path, mmap_mode="c"))


@dataclass(frozen=True)
class LazyArraySequence(Sequence[Array]):
    """A sequence of `length` arrays, one per shard. Each access calls `load(index)`."""

    load: Callable[[int], Array]
    length: int

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, index: Any) -> Any:
        # The range resolves a negative index, and raises the IndexError that ends iteration.
        return self.load(range(self.length)[index])


def release_mapped_pages() -> None:
    """Evict the resident pages of all spilled arrays. They are read again on the next access."""
    if not hasattr(mmap, "MADV_DONTNEED"):
        return
    with _open_mappings_lock:
        mappings = list(_open_mappings)
    for mapping in mappings:
        mapping.madvise(mmap.MADV_DONTNEED)


def release_memory_if_needed(memory: int) -> None:
    """Release mapped pages and the Arrow and malloc pools if RSS is close to `memory` bytes.

    A no-op without /proc/self/statm.
    """
    if not STATM_PATH.exists():
        return
    resident_bytes = int(STATM_PATH.read_bytes().split()[1]) * mmap.PAGESIZE
    if resident_bytes > memory * RELEASE_THRESHOLD:
        release_mapped_pages()
        pa.default_memory_pool().release_unused()
        # Only glibc has malloc_trim.
        if malloc_trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            malloc_trim(0)

"""The hidden directory beside a lexicon that keeps what is slow to compute from its corpus.

Each entry is a subdirectory with a manifest. The manifest has a key, which is a digest of all that
the content depends on, and a checksum of each file. Anything else is ignored, and computed again.
"""

import hashlib
import json
import shutil
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from filelock import FileLock

import phraseme.version
from phraseme.formats.listing import INTERNAL_PREFIX
from phraseme.languages import LanguagePack
from phraseme.runtime.arrays import Array

MANIFEST_NAME = "manifest.json"
CONTENT_DIRECTORY_NAME = "content"
CHUNK_BYTES = 1 << 20
PACKAGE_DIRECTORY = Path(phraseme.version.__file__).parent


class CacheEntry:
    """One replaceable part of a lexicon's cache.

    Attributes:
        path: The directory of its files, which may be missing, stale or corrupt.
    """

    def __init__(self, lexicon_path: Path, name: str) -> None:
        # The prefix keeps it out of a corpus, if the lexicon is stored among its texts.
        cache_name = f"{INTERNAL_PREFIX}cache-{lexicon_path.name}"
        self._directory = lexicon_path.absolute().with_name(cache_name) / name
        self.path = self._directory / CONTENT_DIRECTORY_NAME

    def read_verified_key(self) -> str | None:
        """Return the stored key, or None unless every file is as it was written."""
        try:
            manifest = json.loads((self._directory / MANIFEST_NAME).read_bytes())
            is_intact = manifest["checksums"] == self._compute_checksums()
            return str(manifest["key"]) if is_intact else None
        except (OSError, ValueError, KeyError, TypeError):
            return None

    @contextmanager
    def replace(self, key: str) -> Iterator[Path]:
        """Yield the empty `path` to fill. The manifest comes last, so a partial entry is invalid.

        Raises:
            OSError: If the directory is read-only or full, or another process is writing it.
        """
        self._directory.parent.mkdir(exist_ok=True)
        (self._directory.parent / ".gitignore").write_text("*\n")
        with FileLock(self._directory.with_suffix(".lock"), timeout=0):
            shutil.rmtree(self._directory, ignore_errors=True)
            self.path.mkdir(parents=True)
            try:
                yield self.path
                manifest = {"key": key, "checksums": self._compute_checksums()}
                (self._directory / MANIFEST_NAME).write_text(json.dumps(manifest))
            except BaseException:
                shutil.rmtree(self._directory, ignore_errors=True)
                raise

    def save_arrays(self, key: str, arrays: Mapping[str, Array]) -> None:
        with self.replace(key) as directory:
            for name, array in arrays.items():
                np.save(directory / f"{name}.npy", array, allow_pickle=False)

    def load_arrays(self, key: str) -> dict[str, Array] | None:
        """Map the arrays into memory, or return None unless they are intact and have `key`."""
        if self.read_verified_key() != key:
            return None
        return {path.stem: np.asarray(np.load(path, "r")) for path in self.path.glob("*.npy")}

    def _compute_checksums(self) -> dict[str, int]:
        return {name: _compute_crc(path) for name, path in _list_files(self.path)}


def compute_key(*parts: object) -> str:
    """Return a digest of `parts`: JSON values, or objects that `str` identifies."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


def describe_installation(language: LanguagePack) -> list[tuple[str, int, int]]:
    """Return the size and time of each code and model file, so that any upgrade changes a key."""
    directories = dict.fromkeys([PACKAGE_DIRECTORY, language.path or PACKAGE_DIRECTORY])
    return [
        (name, (status := path.stat()).st_size, status.st_mtime_ns)
        for directory in directories
        for name, path in _list_files(directory)
        if "__pycache__" not in path.parts
    ]


def _list_files(directory: Path) -> Iterable[tuple[str, Path]]:
    paths = sorted(filter(Path.is_file, directory.rglob("*")))
    return [(path.relative_to(directory).as_posix(), path) for path in paths]


def _compute_crc(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while chunk := file.read(CHUNK_BYTES):
            checksum = zlib.crc32(chunk, checksum)
    return checksum

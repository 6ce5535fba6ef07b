"""The directory that holds a large corpus during a run. An interrupted run leaves it for reuse."""

import hashlib
import shutil
import time
import uuid
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from phraseme.corpus.shard import Shard
from phraseme.corpus.store import ShardReference, StoredShards, ensure_shard_stored
from phraseme.runtime.spill import get_work_directory, translate_write_errors
from phraseme.runtime.workers import Workers

if TYPE_CHECKING:
    from filelock import FileLock

MAX_AGE_SECONDS = 7 * 24 * 3600
SINGLE_USE_PREFIX = "corpus-once-"


class CacheDirectory:
    """A locked directory that is deleted with this object, unless the run was interrupted."""

    def __init__(self, source_keys: Sequence[str] = ()) -> None:
        """A run with the same `source_keys` finds the directory again. Without any, none does."""
        root = get_work_directory()
        _remove_stale_directories(root)
        names = [f"{SINGLE_USE_PREFIX}{uuid.uuid4().hex}"]
        if source_keys:
            digest = hashlib.sha256(ascii(source_keys).encode()).hexdigest()
            names.insert(0, f"corpus-{digest[:16]}")
        for name in names:  # A concurrent run may hold the lock of the first.
            self.path = root / name
            with translate_write_errors(root), suppress(TimeoutError):
                self._lock = _acquire_lock(self.path)
                self.path.mkdir(0o700, exist_ok=True)
                break
        self._finalizer = weakref.finalize(self, _remove_directory, self.path, self._lock)

    @contextmanager
    def persist_on_interrupt(self) -> Iterator[None]:
        """Keep the directory if the block raises `KeyboardInterrupt`."""
        try:
            yield
        except KeyboardInterrupt:
            self._finalizer.detach()
            self._lock.release()
            raise


def _acquire_lock(directory: Path) -> "FileLock":
    from filelock import FileLock  # A small corpus does not pay for this import.

    lock = FileLock(directory.with_suffix(".lock"), timeout=0, thread_local=False)
    lock.acquire()
    return lock


def _remove_directory(directory: Path, lock: "FileLock") -> None:
    shutil.rmtree(directory, ignore_errors=True)
    lock.release()
    if directory.name.startswith(SINGLE_USE_PREFIX):
        directory.with_suffix(".lock").unlink(missing_ok=True)


def _remove_stale_directories(root: Path) -> None:
    for directory in root.glob("corpus-*/"):
        with suppress(OSError):  # Another run holds its lock, or has just removed it.
            age = time.time() - directory.stat().st_mtime
            if directory.name.startswith(SINGLE_USE_PREFIX) or age > MAX_AGE_SECONDS:
                _remove_directory(directory, _acquire_lock(directory))


@contextmanager
def persist_shards_on_interrupt(shards: Sequence[Shard]) -> Iterator[None]:
    """Keep the cache directory of `shards`, if they have one, after a `KeyboardInterrupt`."""
    owner = shards.owner if isinstance(shards, StoredShards) else None
    with owner.persist_on_interrupt() if isinstance(owner, CacheDirectory) else nullcontext():
        yield


def transform_shards(
    shards: Sequence[Shard], transform: Callable[[Shard], Shard], workers: Workers
) -> Sequence[Shard]:
    """Apply `transform` to each shard. The results for a large corpus are stored on disk."""
    if (
        not isinstance(shards, StoredShards)
        or sum(len(shard.text) for shard in shards) <= workers.max_in_memory_characters
    ):
        return list(workers.map(transform, shards))
    cache = CacheDirectory()
    directory = cache.path  # The cache's lock cannot be sent to a Spark task.

    def store_transformed(index: int) -> ShardReference:
        shard = shards[index]
        name = f"shard-{index:05}"
        ensure_shard_stored(directory, name, lambda: transform(shard))
        return ShardReference(name, shard.first_document)

    references = list(workers.map_distributed(store_transformed, range(len(shards))))
    return StoredShards(directory, references, cache)

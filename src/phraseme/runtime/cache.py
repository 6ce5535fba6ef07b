"""Bounded caches for work that is done once per distinct string and reused across texts."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import count
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import numpy as np

from phraseme.runtime.arrays import Array
from phraseme.runtime.packed_strings import (
    PackedStrings,
    StringInterner,
    ensure_capacity,
    join_with_padding,
)

Key = TypeVar("Key")
Value = TypeVar("Value")

MAX_CACHE_ENTRIES = 1 << 19
MAX_CACHE_BYTES = 120_000_000


class FunctionCache(dict[Key, Value]):
    """Memoizes `function`: `cache[key]` is `function(key)`.

    Threads may share it without a lock. At worst, two of them compute the same value.
    """

    def __init__(self, function: Callable[[Key], Value]) -> None:
        self.function = function
        _register_cache(self)

    def __missing__(self, key: Key) -> Value:
        # Clearing a full cache, unlike LRU eviction, needs no bookkeeping on a hit.
        if len(self) >= MAX_CACHE_ENTRIES:
            self.clear()
        value = self[key] = self.function(key)
        return value

    def get_many(self, keys: Iterable[Key]) -> list[Value]:
        return list(map(self.__getitem__, keys))


class PackedStringCache:
    """Memoizes a batch function from byte strings to byte strings, which it returns contiguously.

    Only a cache miss creates a Python object and holds the GIL. A lock serializes the callers,
    because concurrent threads would mostly miss on the same keys.
    """

    def __init__(self, function: Callable[[PackedStrings], PackedStrings]) -> None:
        self.function = function
        self._lock = threading.RLock()
        self.clear()
        _register_cache(self)

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle as an empty cache."""
        return PackedStringCache, (self.function,)

    def clear(self) -> None:
        with self._lock:
            self._interner = StringInterner(1 << 10)
            self._value_count = 0
            self._value_data = join_with_padding([])
            self._value_offsets = np.zeros(1, np.int32)

    def __call__(self, keys: PackedStrings) -> PackedStrings:
        """Return the value of each key. `function` is called at most once, with the new keys."""
        with self._lock:
            ids = self._interner.intern(keys)
            if self._value_count < len(self._interner):
                try:
                    self._append_values(self._interner.get_keys(self._value_count))
                except BaseException:
                    # Otherwise the next call would retry the key that failed.
                    self.clear()
                    raise
            offsets = self._value_offsets
            values = PackedStrings(self._value_data, offsets.take(ids), offsets[1:].take(ids))
            if len(self._value_data) + offsets.nbytes + self._interner.nbytes > MAX_CACHE_BYTES:
                self.clear()
        return values

    def _append_values(self, keys: PackedStrings) -> None:
        """Compute and store the values of the newly interned `keys`."""
        data, _, ends = self.function(keys)
        start = self._value_offsets[self._value_count]
        new_count = self._value_count + keys.size
        self._value_data = ensure_capacity(self._value_data, start + len(data))
        self._value_offsets = ensure_capacity(self._value_offsets, new_count + 1)
        self._value_data[start : start + len(data)] = data
        self._value_offsets[self._value_count + 1 : new_count + 1] = start + ends
        self._value_count = new_count


# Keyed by serial number. It cannot be a WeakSet, because a dict is not hashable.
_live_caches: WeakValueDictionary[int, FunctionCache[Any, Any] | PackedStringCache] = (
    WeakValueDictionary()
)
_serial_numbers = count()


def _register_cache(cache: FunctionCache[Any, Any] | PackedStringCache) -> None:
    _live_caches[next(_serial_numbers)] = cache


def clear_caches() -> None:
    """Empty every cache. After tagging a large corpus, counting needs the memory."""
    for cache in list(_live_caches.values()):
        cache.clear()


def intern_keys(keys: Iterable[Key]) -> tuple[Array, list[Key]]:
    """Return an int32 id for each key, and the distinct keys in order of first appearance."""
    ids: defaultdict[Key, int] = defaultdict(count().__next__)
    return np.fromiter(map(ids.__getitem__, keys), np.int32), list(ids)

"""Many byte strings in one array, and a hash table that interns them without holding the GIL.

Arrow has both, but its per-call overhead is too high for a single sentence, and it does not keep
its hash table between calls.
"""

from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from phraseme.runtime.arrays import HASH_MULTIPLIER, Array, compile_kernel, get_string_buffers
from phraseme.runtime.intrinsics import PREFETCH_DISTANCE, load_int64, prefetch, store_int64

# Kernels access blocks of 8 bytes, at least two per string, so buffers are padded.
PADDING = 16
# The size of the little-endian integer that `PackedStrings.compact` can append to a string.
CODE_SIZE = 4
# HEAD_MASKS[n] selects the first n bytes of two int64 values.
HEAD_MASKS = (np.tri(PADDING + 1, PADDING, -1, np.uint8) * 0xFF).view("<i8")
LOW_32_BITS = 0xFFFFFFFF
# The distance in rows between the stages of the interner's prefetch pipeline.
PREFETCH_STEP = PREFETCH_DISTANCE // 2


class PackedStrings(NamedTuple):
    """String `i` is `data[starts[i]:ends[i]]`. Strings may overlap and be in any order."""

    data: Array  # uint8, with at least PADDING bytes after the last string
    starts: Array  # int32[size]
    ends: Array  # int32[size]

    @classmethod
    def from_texts(cls, texts: Iterable[str]) -> "PackedStrings":
        texts = list(texts)
        offsets = np.fromiter(accumulate(map(len, texts), initial=0), np.int32, len(texts) + 1)
        data = join_with_padding(["".join(texts).encode(errors="surrogatepass")])
        if len(data) - PADDING > offsets[-1]:
            offsets = find_character_offsets(data).take(offsets).astype(np.int32)
        return cls(data, offsets[:-1], offsets[1:])

    @classmethod
    def from_rows(cls, matrix: Array) -> "PackedStrings":
        """Return the bytes of each row of `matrix` as one string."""
        offsets = np.arange(len(matrix) + 1, dtype=np.int32) * (matrix.shape[1] * matrix.itemsize)
        return cls(
            join_with_padding([np.ascontiguousarray(matrix).data]), offsets[:-1], offsets[1:]
        )

    @classmethod
    def from_arrow(cls, values: pa.Array) -> "PackedStrings":
        data, offsets = get_string_buffers(values)
        offsets = offsets.copy()
        return cls(join_with_padding([data.data]), offsets[:-1], offsets[1:])

    @property
    def size(self) -> int:
        """The number of strings."""
        return len(self.starts)

    def take(self, indices: Array) -> "PackedStrings":
        """Select strings without copying their bytes."""
        return PackedStrings(self.data, self.starts.take(indices), self.ends.take(indices))

    def compact(self, codes: Array | None = None) -> "PackedStrings":
        """Return a copy in which the strings are contiguous and in order.

        With `codes`, string `i` is extended by `codes[i]`, which `split_codes` reads back.
        """
        if codes is None:
            data, offsets = self._copy(self.starts, 0)
        else:
            data, offsets = self._copy(codes.astype(np.int32, copy=False), CODE_SIZE)
        return PackedStrings(data, offsets[:-1], offsets[1:])

    def _copy(self, codes: Array, code_size: int) -> tuple[Array, Array]:
        """Concatenate each string and the low bytes of its code. Returns data and offsets."""
        data, starts, ends = self
        offsets = np.empty(len(starts) + 1, np.int32)
        target = np.empty(self.count_bytes() + code_size * len(starts) + PADDING, np.uint8)
        _copy_strings(data, starts, ends, codes, code_size, offsets, target)
        return target, offsets

    def count_bytes(self) -> int:
        """Return the total length of the strings."""
        return sum_lengths(self.starts, self.ends)

    def __add__(self, other: "PackedStrings") -> "PackedStrings":  # type: ignore[override]
        """Return the strings of `self`, followed by those of `other`."""
        shifted = (other.data, other.starts + len(self.data), other.ends + len(self.data))
        return PackedStrings(*map(np.concatenate, zip(self, shifted, strict=True)))

    def concatenate(self) -> Array:
        """Return the bytes of all strings as one uint8 array, without padding."""
        return self.compact().data[:-PADDING]

    def split_codes(self) -> tuple["PackedStrings", list[int]]:
        """Return the strings without the codes that `compact` appended, and those codes."""
        ends = self.ends - CODE_SIZE
        # An unaligned view, whose element `i` is the integer at byte `i`.
        integers = np.ndarray(len(self.data) - CODE_SIZE, "<i4", self.data, strides=(1,))
        return PackedStrings(self.data, self.starts, ends), integers[ends].tolist()

    def to_texts(self) -> list[str]:
        """Decode the strings, lone surrogates included."""
        data, offsets = self._copy(np.zeros(self.size, np.int32), 1)
        *texts, _ = str(data[:-PADDING].data, "utf-8", "surrogatepass").split("\0")
        if len(texts) == self.size:
            return texts
        # Some string contains the terminator.
        slices = (data[start : end - 1] for start, end in pairwise(offsets.tolist()))
        return [str(encoded.data, "utf-8", "surrogatepass") for encoded in slices]

    def to_arrow(self) -> pa.Array:
        data, offsets = self._copy(self.starts, 0)
        buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data[:-PADDING])]
        return pa.Array.from_buffers(pa.string(), self.size, buffers)

    def intern(self) -> tuple[Array, "PackedStrings"]:
        """Return an id for each string, and the distinct strings in order of first appearance."""
        interner = StringInterner(min(self.size, 1 << 15))
        return interner.intern(self), interner.get_keys()


def join_with_padding(values: Iterable[bytes | memoryview]) -> Array:
    """Concatenate `values` and PADDING zero bytes into a writable uint8 array."""
    return np.frombuffer(bytearray().join([*values, bytes(PADDING)]), np.uint8)


NO_STRINGS = PackedStrings(join_with_padding([]), *np.empty((2, 0), np.int32))


def find_character_offsets(data: Array) -> Array:
    """Return the offset of each character in UTF-8 `data`: every byte that is no continuation."""
    return np.flatnonzero(data & 0xC0 != 0x80)


def ensure_capacity(array: Array, capacity: int) -> Array:
    """Return `array` if it has `capacity` rows, or else a larger, zero-padded copy."""
    if capacity <= len(array):
        return array
    resized = np.zeros((max(capacity, 2 * len(array)), *array.shape[1:]), array.dtype)
    resized[: len(array)] = array
    return resized


class StringInterner:
    """Assigns consecutive ids to distinct strings. A growable hash table with linear probing."""

    def __init__(self, capacity: int) -> None:
        # A slot holds `hash << 32 | id + 1`, or 0 if it is empty. The load factor stays under 1/2.
        self._slots = np.zeros(2 << (capacity + 1).bit_length(), np.int64)
        self._key_offsets = np.zeros(len(self._slots) // 2, np.int32)
        self._key_data = np.empty(16 * len(self._slots) + PADDING, np.uint8)
        self._key_count = 0

    def __len__(self) -> int:
        return self._key_count

    def get_keys(self, first_id: int = 0) -> PackedStrings:
        """Return the interned strings in order of id."""
        offsets = self._key_offsets[first_id : self._key_count + 1]
        return PackedStrings(self._key_data, offsets[:-1], offsets[1:])

    @property
    def nbytes(self) -> int:
        return int(self._slots.nbytes + self._key_offsets.nbytes + self._key_data.nbytes)

    def intern(self, strings: PackedStrings, add: bool = True) -> Array:
        """Return the int32 id of each string. Unless `add` is true, a new string gets -1."""
        data, starts, ends = strings
        ids = np.empty(len(starts), np.int32)
        _hash_strings(data, starts, ends, ids)
        row = 0
        while True:
            row, self._key_count = _intern_strings(
                data, starts, ends, row,
                self._slots, self._key_offsets, self._key_data, self._key_count, add, ids,
            )  # fmt: skip
            if row == len(ids):
                return ids
            self._reserve(ends[row] - starts[row])

    def _reserve(self, byte_count: int) -> None:
        """Grow the table so that it can take one more key of `byte_count` bytes."""
        used_bytes = self._key_offsets[len(self)]
        self._key_data = ensure_capacity(self._key_data, used_bytes + byte_count + PADDING)
        if len(self) + 1 == len(self._key_offsets):
            # Rehash: each key is inserted again, and so copied onto itself.
            keys, self._key_count = self.get_keys(), 0
            self._slots = np.zeros(2 * len(self._slots), np.int64)
            self._key_offsets = np.zeros(len(self._slots) // 2, np.int32)
            self.intern(keys)


@compile_kernel
def sum_lengths(starts: Array, ends: Array) -> int:
    """Return `(ends - starts).sum()`, in a fifth of the time that NumPy takes for a short array.

    starts, ends: int32[n]
    """
    total = 0
    for row in range(len(starts)):
        total += ends[row] - starts[row]
    return total


@compile_kernel
def _copy_strings(
    data: Array,
    starts: Array,
    ends: Array,
    codes: Array,
    code_size: int,
    offsets: Array,
    target: Array,
) -> None:
    """Write each string to `target`, followed by the `code_size` low bytes of its code.

    data: uint8[byte_count], padded
    starts, ends, codes: int32[n]
    offsets: int32[n + 1], output
    target: uint8[offsets[n] + PADDING], output
    """
    offset = 0
    for row in range(len(starts)):
        prefetch(data, starts[np.uint64(min(row + PREFETCH_DISTANCE, len(starts) - 1))])
        offsets[row] = offset
        # The next store overwrites what the last block has beyond the string.
        start, length, index = starts[row], ends[row] - starts[row], 0
        while index < length:
            store_int64(target, offset + index, load_int64(data, start + index))
            index += 8
        store_int64(target, offset + length, codes[row])
        offset += length + code_size
    offsets[len(starts)] = offset


@compile_kernel
def _hash_strings(data: Array, starts: Array, ends: Array, hashes: Array) -> None:
    """Compute a 32-bit hash of each string.

    data: uint8[byte_count], padded
    starts, ends: int32[n]
    hashes: int32[n], output
    """
    for row in range(len(hashes)):
        start, length = starts[row], ends[row] - starts[row]
        head = np.uint32(min(length, PADDING))
        state = ((load_int64(data, start) & HEAD_MASKS[head, 0]) + length) * HASH_MULTIPLIER
        block, offset = load_int64(data, start + 8) & HEAD_MASKS[head, 1], PADDING
        state = ((state ^ state >> 29) + block) * HASH_MULTIPLIER
        while offset < length:  # The last block may overlap the previous one.
            block = load_int64(data, start + min(offset, length - 8))
            state = ((state ^ state >> 29) + block) * HASH_MULTIPLIER
            offset += 8
        hashes[row] = state >> 32


@compile_kernel
def _intern_strings(
    data: Array,
    starts: Array,
    ends: Array,
    first_row: int,
    slots: Array,
    key_offsets: Array,
    key_data: Array,
    key_count: int,
    add: bool,
    ids: Array,
) -> tuple[int, int]:
    """Replace the hashes in `ids[first_row:]` by ids.

    Returns the row at which the table became full, or n if all rows are done, and `key_count`.

    data: uint8[byte_count], padded
    starts, ends: int32[n]
    slots: int64[slot_count], a power of two; updated
    key_offsets: int32[slot_count / 2], updated
    key_data: uint8[capacity in bytes], updated
    ids: int32[n], input and output
    """
    last_row, slot_mask = len(ids) - 1, len(slots) - 1
    for row in range(max(first_row, 0), len(ids)):  # The bound removes checks for negative rows.
        # A lookup makes three dependent loads (slot, offset, key bytes). Each is prefetched one
        # step before the next one needs its value.
        prefetch(slots, ids[np.uint64(min(row + 3 * PREFETCH_STEP, last_row))] & slot_mask)
        slot = ids[np.uint64(min(row + 2 * PREFETCH_STEP, last_row))] & slot_mask
        prefetch(key_offsets, slots[slot] & LOW_32_BITS)
        slot = ids[np.uint64(min(row + PREFETCH_STEP, last_row))] & slot_mask
        prefetch(key_data, key_offsets[max(slots[slot] & LOW_32_BITS, 1) - 1])

        start, length, string_hash = starts[row], ends[row] - starts[row], ids[row]
        slot, key_id = string_hash & slot_mask, -1
        while key_id < 0 and slots[np.uint64(slot)]:
            entry = slots[np.uint64(slot)]
            if entry >> 32 == string_hash:
                key_start = key_offsets[np.uint32(entry - 1)]
                difference = key_offsets[np.uint32(entry)] - key_start - length
                head, offset = np.uint32(min(length, PADDING)), PADDING
                for half in range(2):
                    block = load_int64(data, start + 8 * half)
                    block ^= load_int64(key_data, key_start + 8 * half)
                    difference |= block & HEAD_MASKS[head, half]
                while offset < length and not difference:
                    index, offset = min(offset, length - 8), offset + 8
                    block = load_int64(data, start + index)
                    difference = block ^ load_int64(key_data, key_start + index)
                if not difference:
                    key_id = (entry & LOW_32_BITS) - 1
            slot = (slot + 1) & slot_mask
        if add and key_id < 0:
            key_id, key_start, offset = key_count, key_offsets[np.uint64(key_count)], 0
            if key_id + 1 == len(key_offsets) or key_start + length + PADDING > len(key_data):
                return row, key_count
            while offset < length:
                store_int64(key_data, key_start + offset, load_int64(data, start + offset))
                offset += 8
            key_count += 1
            slots[np.uint64(slot)] = np.int64(string_hash) << 32 | key_count
            key_offsets[np.uint64(key_count)] = key_start + length
        ids[row] = key_id
    return len(ids), key_count

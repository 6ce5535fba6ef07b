"""NumPy and Arrow array operations shared by all stages, and the decorator for Numba kernels.

Ragged data is stored as a flat array and `offsets`: group `i` occupies
`offsets[i]:offsets[i + 1]`, so `offsets` has one more element than there are groups.
"""

import math
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from phraseme.runtime.kernel_cache import enable_disk_cache

Array: TypeAlias = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

# The base of every polynomial hash.
HASH_MULTIPLIER = 0x2545F4914F6CDD1D
# `find_indices` filters a `value_set` of more values than this before it builds a hash table.
MAX_UNFILTERED_SET_SIZE = 5_000
# `argsort_strings` sorts this many strings or more in two steps.
MIN_PRESORTED_SIZE = 10_000


def compile_kernel(function: Function, can_allocate: bool = False) -> Function:
    """Compile `function` with Numba. The kernel releases the GIL, so shards can run on threads.

    Without `can_allocate`, the caller must pass in every output and work array. Such a kernel needs
    no reference counting, so it compiles, loads and is called faster.
    """
    kernel = numba.njit(
        nogil=True,
        _nrt=can_allocate,
        forceinline=True,
        no_cfunc_wrapper=True,  # No kernel is passed as an argument, and this saves compile time.
        # Reassociation lets sums vectorize; the other fast-math flags would break NaN tests.
        fastmath={"reassoc", "contract", "nsz"},
        error_model="numpy",
    )(function)
    enable_disk_cache(kernel)
    return cast(Function, kernel)


def compile_allocating_kernel(function: Function) -> Function:
    """Like `compile_kernel`, for a function that creates arrays."""
    return compile_kernel(function, can_allocate=True)


def allocate_aligned(shape: tuple[int, ...], dtype: type) -> Array:
    """Return an empty array that starts at a cache line, so that no vector load straddles two."""
    byte_count = math.prod(shape) * np.dtype(dtype).itemsize
    buffer = pa.allocate_buffer(byte_count)  # Arrow aligns every buffer to 64 bytes.
    return np.ndarray(shape, dtype, buffer)


# Conversions


def to_arrow_strings(values: Iterable[str]) -> pa.Array:
    """Build an Arrow string array. Its type is `string` even if `values` is empty."""
    return pa.array(values, pa.string())


def to_numpy(values: pa.Array | pa.ChunkedArray) -> Array:
    """Return a writable copy. Numba would compile each kernel again for a read-only view."""
    return np.array(values.to_numpy(zero_copy_only=False))


def get_string_buffers(values: pa.Array) -> tuple[Array, Array]:
    """Return views of a `string` array: its bytes, and the int32 offsets into those."""
    _, offset_buffer, data_buffer = values.buffers()
    offsets = np.frombuffer(offset_buffer, np.int32)[values.offset :][: len(values) + 1]
    return np.frombuffer(data_buffer or b"", np.uint8), offsets


def split_utf8(data: bytes, offsets: Array) -> pa.Array:
    """View `data` as one string per pair of adjacent byte `offsets`, without copying it."""
    buffers = [None, pa.py_buffer(offsets.astype(np.int32)), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)


def join_to_bytes(values: pa.Array) -> bytes:
    """Concatenate all strings of `values` into one UTF-8 byte string."""
    return bytes(join_runs(values, np.array([0, len(values)]), "")[0].as_buffer())


# Indexing and interning


def take_unchecked(values: Array, indices: Array) -> Array:
    """Return `values[indices]` without bounds checks and without NumPy's copy of `indices`.

    `values` is one-dimensional. The result has the shape and the memory order of `indices`.
    """
    result = np.empty_like(indices, values.dtype)
    integer_type = f"i{values.itemsize}"  # All dtypes of one size share a compiled kernel.
    _take(values.view(integer_type), indices.ravel("K"), result.ravel("K").view(integer_type))
    return result


@compile_kernel
def _take(values: Array, indices: Array, result: Array) -> None:
    """Gather elements.

    values: T[value_count]
    indices: int[n], each in range(-value_count, value_count)
    result: T[n], output
    """
    for position in range(len(indices)):
        result[position] = values[indices[position]]


def intern_values(values: pa.Array) -> tuple[Array, pa.Array]:
    """Return an id for each value, and the distinct values in order of first appearance."""
    encoded = values.dictionary_encode()
    return to_numpy(encoded.indices), encoded.dictionary


def intern_sorted(values: pa.Array) -> tuple[Array, pa.Array]:
    """Like `intern_values`, but in sorted order, so that ids do not depend on the sharding."""
    ids, distinct_values = intern_values(values)
    order = argsort_strings(distinct_values)
    return invert_permutation(order)[ids], distinct_values.take(order)


def argsort_strings(values: pa.Array) -> Array:
    """Return the permutation that sorts the distinct `values`.

    Arrow sorts twice as fast if the strings are already grouped by their first bytes.
    """
    if len(values) < MIN_PRESORTED_SIZE or values.type != pa.string():
        return to_numpy(pc.sort_indices(values))
    data, offsets = get_string_buffers(values)
    # Element `i` is the integer at byte `i`. That of a short string includes the next string.
    integers = np.ndarray(len(data) - 7, ">u8", data, strides=(1,))
    prefixes = integers[offsets[:-1].clip(max=len(integers) - 1)] >> len(values).bit_length() + 1
    _, order = sort_with_order(prefixes.astype(np.int64))
    return order.take(to_numpy(pc.sort_indices(values.take(order))))


def sort_with_order(keys: Array) -> tuple[Array, Array]:
    """Return the int64 `keys` in ascending order, and the stable permutation that sorts them.

    NumPy sorts values four times as fast as indexes, so row numbers replace the keys' low bits.
    """
    row_mask = (1 << len(keys).bit_length()) - 1
    significant_bits = int(max(keys.max(initial=0), ~keys.min(initial=0))).bit_length()
    order = keys << 63 - significant_bits
    order &= ~row_mask
    order |= np.arange(len(keys))
    order.sort()
    order &= row_mask
    sorted_keys = keys.take(order)
    if (sorted_keys[1:] < sorted_keys[:-1]).any():  # Some keys differ only in the replaced bits.
        order = order.take(np.argsort(sorted_keys, kind="stable"))
        sorted_keys = keys.take(order)
    return sorted_keys, order


def intern_integers(keys: Array) -> tuple[Array, Array]:
    """Like `intern_sorted`, for int64 `keys`. It takes half the time of `np.unique`."""
    sorted_keys, order = sort_with_order(keys)
    offsets, ids = find_run_offsets(sorted_keys), np.empty(len(keys), np.int64)
    ids[order] = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    return ids, sorted_keys.take(offsets[:-1])


def invert_permutation(order: Array) -> Array:
    """Return the int32 array `inverse` for which `inverse[order[i]] == i`."""
    inverse = np.empty(len(order), np.int32)
    inverse[order] = np.arange(len(order), dtype=np.int32)
    return inverse


def find_indices(values: pa.Array, value_set: pa.Array) -> Array:
    """Return the index of each value's first occurrence in `value_set`, or -1."""
    if len(value_set) > max(MAX_UNFILTERED_SET_SIZE, 2 * len(values)):
        # A lookup in a small hash table is many times faster than an insertion into a large one.
        rows = np.flatnonzero(to_numpy(pc.is_in(value_set, value_set=values)))
        indices = pc.index_in(values, value_set=value_set.take(rows)).fill_null(-1)
        return np.append(rows, -1).astype(np.int32).take(to_numpy(indices))
    return to_numpy(pc.index_in(values, value_set=value_set).fill_null(-1))


def scatter_strings(values: pa.Array, indices: Array, length: int, fill: str = "") -> pa.Array:
    """Return `length` strings: `values` at `indices`, and `fill` elsewhere."""
    sources = np.full(length, len(values))
    sources[indices] = np.arange(len(values))
    return pa.concat_arrays([values, to_arrow_strings([fill])]).take(sources)


def get_list_element(lists: pa.Array, index: int, fill: str = "") -> pa.Array:
    """Return element `index` of each list of strings, or `fill` where the list is too short."""
    offsets = to_numpy(lists.offsets)
    positions = offsets[:-1] + index
    is_present = positions < offsets[1:]
    if is_present.all():
        return lists.values.take(positions)
    elements = lists.values.take(positions[is_present])
    return scatter_strings(elements, np.flatnonzero(is_present), len(positions), fill)


# Groups and runs


def compute_offsets(lengths: Array, dtype: type = np.int64) -> Array:
    """Return the offsets of consecutive groups with these `lengths`: 0, then the running sum."""
    offsets: Array = np.zeros(len(lengths) + 1, dtype)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def find_run_offsets(values: Array) -> Array:
    """Return the offsets of the runs of equal adjacent `values`."""
    is_boundary = np.ones(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=is_boundary[1:-1])
    return np.flatnonzero(is_boundary)


def compute_positions_in_runs(offsets: Array) -> Array:
    """Return each element's 0-based position within its run."""
    return np.asarray(np.arange(offsets[-1]) - np.repeat(offsets[:-1], np.diff(offsets)))


def expand_ranges(starts: Array, lengths: Array) -> tuple[Array, Array]:
    """Return the integers of all ranges, concatenated, and each range's offset among them."""
    offsets = compute_offsets(lengths)
    return starts.repeat(lengths) + compute_positions_in_runs(offsets), offsets


def find_argmax_by_group(group_ids: Array, scores: Array) -> Array:
    """Return the index of the first maximum of `scores` in each run of equal `group_ids`."""
    offsets = find_run_offsets(group_ids)
    maxima = np.repeat(np.maximum.reduceat(scores, offsets[:-1]), np.diff(offsets))
    indices = np.flatnonzero(scores == maxima)
    return indices[find_run_offsets(group_ids[indices])[:-1]]


def expand_groups(group_ids: Array, offsets: Array) -> tuple[Array, Array]:
    """Replace each group id by its member indices, `range(offsets[id], offsets[id + 1])`.

    Returns the concatenated member indices, and the offsets of each of `group_ids` among them.
    """
    expanded_offsets = compute_offsets(np.diff(offsets).take(group_ids))
    members = np.empty(expanded_offsets[-1], np.int32)
    _fill_members(group_ids, offsets, members)
    return members, expanded_offsets


@compile_kernel
def _fill_members(group_ids: Array, offsets: Array, members: Array) -> None:
    """Write the member indices of each group in turn.

    group_ids: int[n]
    offsets: int[group_count + 1]
    members: int32[total size of the n groups], output
    """
    member_count = 0
    for group_id in group_ids:
        for member in range(offsets[group_id], offsets[group_id + 1]):
            members[member_count] = member
            member_count += 1


# Strings


def join_columns(*columns: pa.Array | Array | str, separator: str = "") -> pa.Array:
    """Concatenate `columns` row by row. Numbers are cast to strings, and a `str` is broadcast."""
    string_columns = [pc.cast(column, pa.string()) for column in columns]
    return pc.binary_join_element_wise(*string_columns, separator)


def join_runs(values: pa.Array, offsets: Array, separator: str) -> pa.Array:
    """Join the strings of each run with `separator`."""
    return pc.binary_join(pa.ListArray.from_arrays(offsets.astype(np.int32), values), separator)


def match_regex(values: pa.Array, regex: str, ignore_case: bool = False) -> Array:
    """Return whether each string contains a match of `regex`, which has RE2 syntax."""
    return to_numpy(pc.match_substring_regex(values, regex, ignore_case=ignore_case))


def contains_any_char(values: pa.Array, characters: str) -> Array:
    """Return whether each string contains one of the ASCII `characters`.

    Scans the data buffer once, which is much faster than `match_regex`.
    """
    is_query_byte = np.zeros(256, bool)
    is_query_byte[list(characters.encode())] = True
    result = np.zeros(len(values), bool)
    if len(values):
        data, offsets = get_string_buffers(values)
        is_match = is_query_byte.take(data[offsets[0] : offsets[-1]])
        byte_positions = np.flatnonzero(is_match) + offsets[0]
        result[np.searchsorted(offsets, byte_positions, "right") - 1] = True
    return result


def map_distinct(function: Callable[[str], str], values: pa.Array) -> pa.Array:
    """Apply `function` to each string, calling it once per distinct value."""
    ids, distinct_values = intern_values(values)
    return to_arrow_strings(list(map(function, distinct_values.to_pylist()))).take(ids)


def map_where(mask: Array, function: Callable[[str], str], values: pa.Array) -> pa.Array:
    """Apply `function` to the strings where `mask` is true, and keep the others."""
    if not mask.any():
        return values
    replacements = map_distinct(function, values.filter(mask))
    return pc.replace_with_mask(values, pa.array(mask), replacements)


def replace_chars(values: pa.Array, replacements: dict[str, str]) -> pa.Array:
    """Replace single ASCII characters. Fast when few of the strings contain one."""
    table = str.maketrans(replacements)
    mask = contains_any_char(values, "".join(replacements))
    return map_where(mask, lambda text: text.translate(table), values)


def replace_control_chars(values: pa.Array) -> pa.Array:
    """Replace each C0 control character, tabs and line breaks included, with a space."""
    return replace_chars(values, dict.fromkeys(map(chr, range(32)), " "))

"""Splitting lines into columns, in one pass over their bytes."""

import numpy as np
import pyarrow as pa

from phraseme.runtime.arrays import Array, compile_kernel, get_string_buffers, split_utf8


def split_cells(lines: pa.Array, separator: str, column_count: int) -> tuple[list[pa.Array], Array]:
    """Split `lines` at the ASCII character `separator`.

    Returns:
        The first `column_count` columns, with "" where a line is too short, and the number of cells
        in each line.
    """
    data, line_offsets = get_string_buffers(lines)
    line_offsets = line_offsets.copy()
    data.flags.writeable = False
    # Only the pages that the kernel writes are allocated.
    contents = np.empty((column_count + 1, line_offsets[-1] - line_offsets[0]), np.uint8)
    offsets = np.zeros((column_count + 1, len(lines) + 1), np.int32)
    cell_counts = np.empty(len(lines), np.int32)
    _copy_cells(data, line_offsets, ord(separator), contents, offsets, cell_counts)
    columns = [
        split_utf8(content[: ends[-1]].tobytes(), ends)
        for content, ends in zip(contents[:-1], offsets, strict=False)
    ]
    return columns, cell_counts


@compile_kernel
def _copy_cells(
    data: Array,
    line_offsets: Array,
    separator: int,
    contents: Array,
    offsets: Array,
    cell_counts: Array,
) -> None:
    """Append each cell to its column. The last column receives all surplus cells.

    data: uint8[byte]
    line_offsets: int32[line + 1]
    contents: uint8[column + 1, byte], output
    offsets: int32[column + 1, line + 1], zeros; output
    cell_counts: int32[line], output
    """
    last_column = len(contents) - 1
    for line in range(len(cell_counts)):
        position, end = np.int64(line_offsets[line]), line_offsets[line + 1]
        cell_count = 0
        while position <= end:
            column = min(cell_count, last_column)
            size = np.int64(offsets[column, line])
            while position < end and data[np.uint32(position)] != separator:
                contents[column, np.uint32(size)] = data[np.uint32(position)]
                position += 1
                size += 1
            offsets[column, line + 1] = size
            position += 1
            cell_count += 1
        for column in range(cell_count, last_column):
            offsets[column, line + 1] = offsets[column, line]
        cell_counts[line] = cell_count

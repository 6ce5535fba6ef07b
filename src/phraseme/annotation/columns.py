"""A text's annotations as arrays, so that writing millions needs no Python object for each."""

import json
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple, NotRequired, TypedDict

import msgspec
import numpy as np

from phraseme.runtime.arrays import Array, compile_kernel
from phraseme.runtime.packed_strings import PackedStrings

NAME_KEYS = ("expression", "category", "definition", "status")
SCORE_SCALE = 1000
# By code point: Python's whitespace, and the marks of writing direction.
IS_SPACE = np.array([chr(code).isspace() or code in (0x200E, 0x200F) for code in range(0x3002)])
UNDERSCORE, DIGIT_ZERO, DECIMAL_POINT = map(ord, "_0.")
# The JSON text that follows each kind of number.
AFTER_SCORE, AFTER_START, AFTER_END, AFTER_LAST_END = range(4)
JSON_SEPARATORS = [', "spans": [[', ", ", "], [", "]]}, "]
SEPARATOR_DATA, SEPARATOR_STARTS, SEPARATOR_ENDS = PackedStrings.from_texts(JSON_SEPARATORS)
MAX_NUMBER_BYTES = 20  # with its separator
encode_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


class AnnotatedExpression(TypedDict):
    """One match. `spans` has a `[start, end]` in characters for each contiguous part.

    An entry of a termbase also has its `definition`, and the `status` of the term that matched.
    """

    expression: str
    category: str
    definition: NotRequired[str]
    status: NotRequired[str]
    score: float
    spans: list[list[int]]


def encode_name(*values: str) -> str:
    """Return a match's name: the start of its JSON object, up to the value of its score.

    `values` are an expression and its category; for a termbase, also a definition and a status.
    """
    members = map('"{}": {}, '.format, NAME_KEYS, map(encode_json, values))
    return f'{{{"".join(members)}"score": '


def decode_names(names: PackedStrings) -> tuple[Array, list[dict[str, str]]]:
    """Return an id for each result of `encode_name`, and the distinct names, by NAME_KEYS."""
    ids, distinct_names = names.intern()
    objects = ",".join([name + "0}" for name in distinct_names.to_texts()])
    return ids, msgspec.json.decode(f"[{objects}]")


class AnnotationColumns(NamedTuple):
    """The matches of one text, or of consecutive texts."""

    names: PackedStrings  # see `encode_name`
    scores: Array  # (n,) int64, multiplied by SCORE_SCALE
    span_offsets: Array  # (n + 1,) int64: each match's range of rows in `spans`
    spans: Array  # (span_count, 2) int64: start and end, in characters

    def split(self, row_offsets: list[int]) -> Iterator["AnnotationColumns"]:
        """Yield the rows between each pair of adjacent `row_offsets`."""
        data, name_starts, name_ends = self.names
        for start, end in pairwise(row_offsets):
            offsets = self.span_offsets[start : end + 1]
            yield AnnotationColumns(
                PackedStrings(data, name_starts[start:end], name_ends[start:end]),
                self.scores[start:end],
                offsets - offsets[0],
                self.spans[offsets[0] : offsets[-1]],
            )

    def to_dicts(self) -> list[AnnotatedExpression]:
        matches: list[AnnotatedExpression] = msgspec.json.decode(b"[%b]" % self.to_json())
        return matches

    def to_json(self) -> bytes:
        """Return an `AnnotatedExpression` for each match, separated by commas, without brackets."""
        if not len(self.scores):
            return b""
        number_count = len(self.scores) + self.spans.size
        output = np.empty(self.names.count_bytes() + number_count * MAX_NUMBER_BYTES, np.uint8)
        size = _write_json(*self.names, self.scores, self.span_offsets, self.spans, output)
        return output[: size - len(", ")].tobytes()

    def join_expressions(self, text: str) -> str:
        """Return `text` with underscores inside each contiguous match."""
        is_contiguous = np.diff(self.span_offsets) == 1
        return join_spans(text, self.spans[self.span_offsets[:-1][is_contiguous]])


def join_spans(text: str, spans: Array) -> str:
    """Replace each run of whitespace inside one of the sorted `spans` with `_`."""
    code_points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32).copy()
    size = _replace_spaces(code_points, spans, IS_SPACE)
    return code_points[:size].tobytes().decode("utf-32-le", "surrogatepass")


@compile_kernel
def _replace_spaces(
    code_points: Array,  # (length,) uint32, rewritten in place
    spans: Array,  # (span_count, 2) int64
    is_space: Array,  # IS_SPACE
) -> int:
    """Return the new length."""
    size = span = 0
    follows_joiner = False
    for index in range(len(code_points)):
        while span < len(spans) and spans[span, 1] <= index:
            span += 1
        code_point, is_in_span = code_points[index], span < len(spans) and spans[span, 0] <= index
        is_joiner = is_in_span and code_point < len(is_space) and is_space[code_point]
        code_points[size] = UNDERSCORE if is_joiner else code_point
        size, follows_joiner = size + (not (is_joiner and follows_joiner)), is_joiner
    return size


@compile_kernel
def _write_bytes(data: Array, start: int, end: int, output: Array, size: int) -> int:
    """Append `data[start:end]` at `output[size]`, and return the new size. Both are uint8."""
    for index in range(start, end):
        output[np.uint64(size)] = data[np.uint64(index)]
        size += 1
    return size


@compile_kernel
def _write_separator(separator: int, output: Array, size: int) -> int:
    """Append one of JSON_SEPARATORS to the 1-D uint8 `output`, and return the new size."""
    start, end = SEPARATOR_STARTS[separator], SEPARATOR_ENDS[separator]
    return _write_bytes(SEPARATOR_DATA, start, end, output, size)


@compile_kernel
def _write_integer(number: int, output: Array, size: int) -> int:
    """Append a non-negative `number` to the 1-D uint8 `output`, and return the new size."""
    width, quotient = 1, number // 10
    while quotient:
        width, quotient = width + 1, quotient // 10
    for index in range(size + width - 1, size - 1, -1):
        output[index], number = DIGIT_ZERO + number % 10, number // 10
    return size + width


@compile_kernel
def _write_json(
    name_data: Array,  # (byte_count,) uint8
    name_starts: Array,  # (n,) int32
    name_ends: Array,  # (n,) int32
    scores: Array,  # (n,) int64
    span_offsets: Array,  # (n + 1,) int64
    spans: Array,  # (span_count, 2) int64
    output: Array,  # (capacity,) uint8
) -> int:
    """Return the number of bytes written."""
    size = 0
    for row in range(len(scores)):
        size = _write_bytes(name_data, name_starts[row], name_ends[row], output, size)
        # A leading 1 preserves the zeros of 0.005, and is then overwritten by the decimal point.
        point_index = _write_integer(scores[row] // SCORE_SCALE, output, size)
        size = _write_integer(SCORE_SCALE + scores[row] % SCORE_SCALE, output, point_index)
        output[point_index] = DECIMAL_POINT
        size = _write_separator(AFTER_SCORE, output, size)
        for span in range(span_offsets[row], span_offsets[row + 1]):
            size = _write_integer(spans[span, 0], output, size)
            size = _write_separator(AFTER_START, output, size)
            size = _write_integer(spans[span, 1], output, size)
            separator = AFTER_LAST_END if span + 1 == span_offsets[row + 1] else AFTER_END
            size = _write_separator(separator, output, size)
    return size

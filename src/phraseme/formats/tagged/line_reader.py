"""Chunked reading and error handling for the tagged formats."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.errors import PhrasemeError
from phraseme.runtime.arrays import Array, to_arrow_strings

MAX_SENTENCE_CHARACTERS = 200_000_000


@dataclass
class LineReader:
    """Reads an open file in chunks of whole sentences."""

    name: str  # for error messages
    head: str  # the start of the file, already consumed from `stream` to detect the format
    stream: TextIO
    block_size: int  # the approximate number of characters per chunk
    skip_bad: bool = False
    skipped_count: int = 0  # the malformed sentences skipped so far

    def iter_chunks(self, boundary_regex: str = "") -> Iterator[str]:
        """Yield the whole text in chunks, each ending at a line that matches `boundary_regex`."""
        ends_sentence = re.compile(boundary_regex).search
        text = self.head
        while text := text + self.stream.read(self.block_size + 1):
            # The first of these lines is partial, so it cannot be tested for a boundary.
            extra_lines = [self.stream.readline(MAX_SENTENCE_CHARACTERS)]
            extra_length = len(extra_lines[0])
            while line := self.stream.readline(MAX_SENTENCE_CHARACTERS):
                extra_lines.append(line)
                extra_length += len(line)
                if extra_length >= MAX_SENTENCE_CHARACTERS:
                    raise PhrasemeError(
                        f"{self.name} has a sentence of over {MAX_SENTENCE_CHARACTERS:,} "
                        "characters. Add sentence boundaries."
                    )
                if ends_sentence(line):
                    break
            yield "".join([text, *extra_lines])
            text = ""

    def iter_lines(self, boundary_regex: str = "") -> Iterator[tuple[pa.Array, int]]:
        """Yield the lines of each chunk, and the 1-based number of its first line."""
        first_line_number = 1
        for text in self.iter_chunks(boundary_regex):
            if "\r" in text:
                text = text.replace("\r\n", "\n").replace("\r", "\n")
            lines = pc.split_pattern(to_arrow_strings([text.removesuffix("\n")]), "\n").values
            yield lines, first_line_number
            first_line_number += len(lines)

    def select_valid_sentences(
        self, sentence_offsets: Array, is_invalid: Array, line_numbers: Array, problem: str
    ) -> Array:
        """Return the indices of the sentences without an invalid row, or raise unless `skip_bad`.

        `is_invalid` and `line_numbers` have one element per row. At least one row is invalid, and
        `problem` describes the first.
        """
        if not self.skip_bad:
            raise PhrasemeError(
                f"{self.name}:{line_numbers[is_invalid.argmax()]}: {problem}. "
                "Correct the line, or pass `skip_bad=True`."
            )
        has_invalid_row = np.add.reduceat(is_invalid, sentence_offsets[:-1]) > 0
        self.skipped_count += int(has_invalid_row.sum())
        return np.flatnonzero(~has_invalid_row)

"""A regex-based scanner over one line of a pattern file, for the recursive-descent parsers."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from phraseme.matching.patterns.tree import (
    MAX_EXPANDED_TOKENS,
    MAX_NESTING_DEPTH,
    TOO_COMPLEX,
    SourceLocation,
)

WHITESPACE = re.compile(r"\s*")
QUOTED = r'"((?:\\.|[^"\\])*)"'


class PatternScanner:
    """A cursor in `line`. Every method skips leading whitespace."""

    def __init__(self, line: str, source: str) -> None:
        self._line, self._source = line, source
        self._depth = self._token_count = 0
        self._seek(0)

    @property
    def location(self) -> SourceLocation:
        return SourceLocation(self._source, self._line, self._column)

    def match(self, regex: str) -> re.Match[str] | None:
        """Match `regex` at the cursor, without advancing."""
        return re.compile(regex).match(self._line, self._column)

    def accept(self, regex: str) -> re.Match[str] | None:
        """Advance past `regex` if it matches."""
        if match := self.match(regex):
            self._seek(match.end())
        return match

    def require(self, regex: str, description: str) -> re.Match[str]:
        """Advance past `regex`, or raise an error that asks for `description`."""
        if match := self.accept(regex):
            return match
        raise self.location.make_error(f"{description} should come here")

    def count_token(self) -> None:
        """Count one token of the pattern, to reject a huge line before it is all parsed."""
        self._token_count += 1
        if self._token_count > MAX_EXPANDED_TOKENS:
            raise self.location.make_error(TOO_COMPLEX)

    @contextmanager
    def track_depth(self) -> Iterator[None]:
        """Wrap a recursive call, so that deep nesting raises before Python's stack overflows."""
        if self._depth == MAX_NESTING_DEPTH:
            raise self.location.make_error(f"the pattern is nested over {MAX_NESTING_DEPTH} deep")
        self._depth += 1
        yield
        self._depth -= 1

    def _seek(self, column: int) -> None:
        whitespace = WHITESPACE.match(self._line, column)
        self._column = whitespace.end() if whitespace else column


def iter_pattern_lines(text: str, source_name: str) -> Iterator[tuple[str, str]]:
    """Yield each line that is neither blank nor a comment, with its `source_name:line_number`."""
    for line_number, line in enumerate(text.splitlines(), 1):
        if line.strip() and not line.lstrip().startswith("#"):
            yield line, f"{source_name}:{line_number}"

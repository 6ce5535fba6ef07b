"""The rates over time that `by` gave a lexicon, for the page's list and detail pane."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from phraseme.corpus.timeline import parse_times
from phraseme.formats.lexicons.columns import (
    FIRST_SEEN_COLUMN,
    RATE_PREFIX,
    TREND_COLUMN,
    get_string_column,
    is_numeric_type,
)
from phraseme.lexicon.review.identity import get_float_column
from phraseme.runtime.arrays import Array

MAX_SPARKLINE_POINTS = 32
SPARKLINE_HEIGHT = 100


@dataclass(frozen=True)
class TrendDetails:
    """`rates` are per million words, one for each of `periods`."""

    periods: list[str]
    rates: list[float]
    first_seen: str


class TrendView:
    """Rows past the end of `table` are entries that were added in review, and have no rates.

    Attributes:
        periods: The ordered values, earliest first. Empty if the lexicon has no trends.
    """

    def __init__(self, table: pa.Table) -> None:
        names = [
            field.name.removeprefix(RATE_PREFIX)
            for field in table.schema
            if field.name.startswith(RATE_PREFIX) and is_numeric_type(field.type)
        ]
        times = parse_times(names) if TREND_COLUMN in table.column_names else None
        self.periods: list[str] = []
        if times is not None:
            order = np.argsort(times, kind="stable")
            self.periods = [names[index] for index in order[np.isfinite(times[order])]]
        self._table = table
        self._trends = get_float_column(table, TREND_COLUMN if self.periods else "")

    def get_trends(self, row_count: int) -> Array:
        """Return `row_count` values, with 0 for an entry that has no trend."""
        return np.pad(np.nan_to_num(self._trends), (0, row_count - len(self._trends)))

    def summarize_rows(self, rows: Array | list[int]) -> list[tuple[float | None, str]]:
        """Return each row's trend, and the heights of its line, joined by spaces."""
        rows = np.asarray(rows, np.int64)
        summaries: list[tuple[float | None, str]] = [(None, "")] * len(rows)
        indexes = np.flatnonzero(self._has_rates(rows))
        if not len(indexes):
            return summaries
        point_count = min(len(self.periods), MAX_SPARKLINE_POINTS)
        parts = np.array_split(self._get_rates(rows[indexes]), point_count, axis=1)
        rates = np.column_stack([part.mean(axis=1) for part in parts])
        heights = SPARKLINE_HEIGHT * rates / rates.max(axis=1, keepdims=True).clip(1e-9)
        for index, row_heights in zip(indexes, heights.round().astype(int).tolist(), strict=True):
            summaries[index] = float(self._trends[rows[index]]), " ".join(map(str, row_heights))
        return summaries

    def describe_row(self, row: int) -> TrendDetails | None:
        rows = np.array([row])
        if not self._has_rates(rows)[0]:
            return None
        [first_seen] = get_string_column(self._table.slice(row, 1), FIRST_SEEN_COLUMN).to_pylist()
        return TrendDetails(self.periods, self._get_rates(rows)[0].tolist(), first_seen)

    def _has_rates(self, rows: Array) -> Array:
        return np.asarray(np.isfinite(np.append(self._trends, np.nan).take(rows, mode="clip")))

    def _get_rates(self, rows: Array) -> Array:
        table = self._table.select([RATE_PREFIX + period for period in self.periods]).take(rows)
        columns = [get_float_column(table, name) for name in table.column_names]
        return np.asarray(np.nan_to_num(np.column_stack(columns), posinf=0, neginf=0))

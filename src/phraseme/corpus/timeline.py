"""Recognizing subcorpus names that are ordered, such as years, dates and numbered files."""

import re
from collections.abc import Sequence

import numpy as np

from phraseme.runtime.arrays import Array

# The name of the subcorpus whose documents lack the field.
MISSING_VALUE = "none"
NUMBER = re.compile(r"\d{1,15}")
DECIMAL = re.compile(r"-?\d{1,15}(?:\.\d{1,15})?")
YEAR = re.compile(r"(?<!\d)[12]\d{3}(?!\d)")
MONTH_COUNT = 12


def parse_times(names: Sequence[str]) -> Array | None:
    """Return a float64 time for each name, NaN for `MISSING_VALUE`; or None if they have no order.

    Names are ordered if they are numbers, if they differ only in their numbers (`v2.txt`,
    `2019-03`, `2019Q1`), or if each has one year (`1961-Kennedy.txt`).
    """
    is_present = np.array([name != MISSING_VALUE for name in names], bool)
    present_names = [name for name in names if name != MISSING_VALUE]
    for parse in (_parse_decimals, _parse_template_numbers, _parse_years):
        if len(set(values := parse(present_names))) > 1:
            times = np.full(len(names), np.nan)
            times[is_present] = values
            return times
    return None


def _parse_decimals(names: list[str]) -> list[float]:
    return list(map(float, names)) if all(map(DECIMAL.fullmatch, names)) else []


def _parse_years(names: list[str]) -> list[float]:
    years = [YEAR.findall(name) for name in names]
    return [float(year) for (year,) in years] if set(map(len, years)) == {1} else []


def _parse_template_numbers(names: list[str]) -> list[float]:
    """Return the one number that varies, or else each name's rank by all of its numbers."""
    if len({tuple(NUMBER.split(name)) for name in names}) != 1:
        return []
    columns = np.array([list(map(int, NUMBER.findall(name))) for name in names], np.int64).T
    varying_columns = [column for column in columns if np.ptp(column)]
    if len(varying_columns) <= 1:
        return [float(value) for column in varying_columns for value in column]
    keys = _order_date_fields(list(columns))
    if not keys:
        return []
    ranks = np.unique(np.column_stack(keys), axis=0, return_inverse=True)[1]
    return list(map(float, ranks.ravel()))


def _order_date_fields(columns: list[Array]) -> list[Array]:
    """Put the most significant field first. Return [] if day and month cannot be told apart."""
    year_index = next((index for index, column in enumerate(columns) if column.min() >= 1000), 0)
    leading = columns[:year_index]
    if len(leading) == 2:
        leading.sort(key=lambda column: int(column.max()))
        if not leading[0].max() <= MONTH_COUNT < leading[1].max():
            return []
    return [columns[year_index], *leading, *columns[year_index + 1 :]]

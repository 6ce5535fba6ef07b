"""Choose the column of a glossary that holds the terms in the text's language."""

import re
from dataclasses import dataclass
from itertools import compress

import pyarrow as pa
import pyarrow.compute as pc

from phraseme.errors import PhrasemeError
from phraseme.formats.language_names import parse_language_name
from phraseme.formats.lexicons.headers import ColumnRole, classify_header, split_header
from phraseme.formats.tables import format_column
from phraseme.languages import load_language_packs
from phraseme.languages.reference_statistics import load_reference_statistics
from phraseme.runtime.arrays import match_regex, to_arrow_strings

SAMPLE_SIZE = 1000
IDENTIFIER = r"^\pL{0,8}[-_.#]?\d[\d_.\-]*$|^[0-9a-fA-F-]{32,36}$"
MIN_IDENTIFIER_SHARE = 0.8
# A column is in a language if its words' mean Zipf frequency there reaches MIN_MEAN_ZIPF, and
# exceeds that in every other language by MIN_ZIPF_MARGIN. Unknown words count as 0.
MIN_MEAN_ZIPF, MIN_ZIPF_MARGIN = 2.0, 0.6
MAX_LISTED_COLUMNS = 20
# What makes a repeated header unique.
DUPLICATE_SUFFIX = re.compile(r" \(\d+\)$")


@dataclass(frozen=True)
class TermSelection:
    """Which terms to read from a file that may have several columns or languages."""

    language: str | None = None  # the ISO 639-1 code of the text's language
    term_column: str | None = None  # a header, a 1-based column number or a language
    # Without either, take the first of several languages. It suits a use that keeps them all.
    default_to_first_language: bool = False


def find_named_column(headers: list[str], term_column: str) -> int | None:
    """Return the index of the header that `term_column` names by its text or its language."""
    words, language = split_header(term_column), parse_language_name(term_column)
    by_text = [index for index, header in enumerate(headers) if split_header(header) == words]
    by_language = [
        index
        for index, header in enumerate(headers)
        if language and classify_header(header).language == language
    ]
    if by_text or len(by_language) == 1:
        return (by_text or by_language)[0]
    return None


def select_term_column(table: pa.Table, selection: TermSelection, source: str) -> int:
    """Return the index of the column of terms in a table that has a header.

    Raises:
        PhrasemeError: If no column, or more than one, qualifies.
    """
    names: list[str] = table.column_names
    is_computed = {"expression", "lemmas"} <= {*names}
    if (index := _find_requested_column(table, selection, source, is_computed)) is not None:
        return index
    indexes_by_role: dict[ColumnRole, list[int]] = {role: [] for role in ColumnRole}
    for index, name in enumerate(names):
        role = classify_header(DUPLICATE_SUFFIX.sub("", name)).role
        is_named_term = role in (ColumnRole.TERM, ColumnRole.LANGUAGE)
        if role != ColumnRole.ATTRIBUTE and (is_named_term or _has_terms(table[index])):
            indexes_by_role[role].append(index)

    language_indexes = indexes_by_role[ColumnRole.LANGUAGE]
    matches = [
        index
        for index in language_indexes
        if classify_header(names[index]).language == selection.language
        and _sample_values(table[index])
    ]
    if len(matches) > 1:
        raise build_column_error(f"{source} has several columns in {selection.language!r}", names)
    if matches:
        return matches[0]
    if is_computed:
        return names.index("expression")

    defaults = (
        [index for index in indexes_by_role[ColumnRole.TERM] if names[index] == "expression"]
        or indexes_by_role[ColumnRole.TERM]
        or indexes_by_role[ColumnRole.GENERIC_TERM]
        or indexes_by_role[ColumnRole.SOURCE]
        or [*language_indexes, *indexes_by_role[ColumnRole.UNKNOWN]]
    )
    alternatives = [*defaults, *indexes_by_role[ColumnRole.TARGET]]
    if selection.language and len(alternatives) > 1:
        matches = [
            index
            for index in alternatives
            if index not in language_indexes and guess_language(table[index]) == selection.language
        ]
        if len(matches) == 1:
            return matches[0]
    if selection.default_to_first_language and not selection.language:
        defaults = [index for index in defaults if index in language_indexes][:1] or defaults
    if len(defaults) == 1 or len(names) == 1:
        return defaults[0] if defaults else 0
    language = f" in {selection.language!r}" if selection.language else ""
    raise build_column_error(f"{source} has no single column of terms{language}", names)


def select_headerless_column(table: pa.Table, selection: TermSelection, source: str) -> int:
    """Return the first column of words, unless it is in another language than the text."""
    if (index := _find_requested_column(table, selection, source, False)) is not None:
        return index
    indexes = [index for index in range(table.num_columns) if _has_terms(table[index])] or [0]
    if selection.language and len(indexes) > 1:
        languages = (guess_language(table[index]) for index in indexes)
        if next(languages) not in (None, selection.language):
            matches = compress(indexes[1:], (code == selection.language for code in languages))
            return next(matches, indexes[0])
    return indexes[0]


def _find_requested_column(
    table: pa.Table, selection: TermSelection, source: str, is_optional: bool
) -> int | None:
    """Return the index that `term_column` gives, or None if the choice is left to the header."""
    if not (name := selection.term_column):
        return None
    if (index := find_named_column(table.column_names, name)) is not None:
        return index
    # One `term_column` serves every list of a command, including those that need none.
    if is_optional or table.num_columns == 1:
        return None
    if name.isdecimal() and 1 <= int(name) <= table.num_columns:
        return int(name) - 1
    raise build_column_error(f"{source} has no column {name!r}", table.column_names)


def build_column_error(problem: str, names: list[str]) -> PhrasemeError:
    """Return the error that lists the columns, and the argument that chooses among them."""
    choices = ", ".join(repr(name[:40]) for name in names[:MAX_LISTED_COLUMNS])
    return PhrasemeError(f"{problem}. Set `term_column` to one of: {choices}.")


def _sample_values(column: pa.ChunkedArray) -> pa.Array:
    values = format_column(column.slice(0, 10 * SAMPLE_SIZE).combine_chunks())
    return values.filter(pc.not_equal(values, "")).slice(0, SAMPLE_SIZE)


def _has_terms(column: pa.ChunkedArray) -> bool:
    """Tell whether most values are words, as opposed to numbers or identifiers like T-001."""
    if column.type != pa.string() or not (values := _sample_values(column)):
        return False
    has_letters = match_regex(values, r"\pL").mean() >= 0.5
    return bool(has_letters and match_regex(values, IDENTIFIER).mean() < MIN_IDENTIFIER_SHARE)


def guess_language(column: pa.ChunkedArray) -> str | None:
    """Return the language whose reference corpus clearly fits a column's words best, or None.

    A list of terms has few function words, so the language detector for prose does not apply.
    """
    text = " ".join(_sample_values(column).to_pylist()).lower()
    if not (words := to_arrow_strings(re.findall(r"[^\W\d_]{2,}", text))):
        return None
    scores = [(0.0, "")]
    for code, language in load_language_packs().items():
        statistics = load_reference_statistics(language)
        scores.append((float(statistics.form_zipf[statistics.find_rows(words)].mean()), code))
    (second_score, _), (best_score, best_code) = sorted(scores)[-2:]
    is_clear = best_score >= max(MIN_MEAN_ZIPF, second_score + MIN_ZIPF_MARGIN)
    return best_code if is_clear else None

"""Find the columns that hold review decisions, and parse their values."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.errors import PhrasemeError
from phraseme.formats.language_names import normalize_label
from phraseme.formats.lexicons.columns import get_string_column, is_user_column, set_column
from phraseme.formats.lexicons.headers import (
    ColumnRole,
    classify_header,
    parse_labels,
    split_header,
)
from phraseme.runtime.arrays import Array, map_distinct, to_numpy

ACCEPT, REJECT = "accept", "reject"

# Values that are decisions under any header that may hold them.
EXPLICIT_ACCEPT_VALUES = parse_labels(
    "accept, accepted, approve, approved, keep, validated, accepter, accepté, acceptée, approuvé,"
    "validé, validée, garder, akzeptiert, angenommen, freigegeben, behalten, מאושר, אושר"
)
EXPLICIT_REJECT_VALUES = parse_labels(
    "reject, rejected, drop, dropped, refused, declined, not approved, rejeter, rejeté, rejetée,"
    "refusé, refusée, abgelehnt, ablehnen, verworfen, נדחה, נדחתה"
)
CHECK_MARKS = parse_labels("✓, ✔, ✅, v")
ACCEPT_VALUES = (
    EXPLICIT_ACCEPT_VALUES
    | CHECK_MARKS
    | parse_labels("yes, y, true, 1, x, +, ok, oui, o, vrai, ja, j, wahr, sí, sim, да, כן")
)
REJECT_VALUES = EXPLICIT_REJECT_VALUES | parse_labels(
    "no, n, false, 0, -, ✗, ✘, ❌, non, faux, nein, falsch, nee, não, нет, לא"
)
UNDECIDED_VALUES = parse_labels(
    ", ?, skip, skipped, undecided, maybe, pending, unsure, peut-être, vielleicht, אולי"
)
DECISION_BY_VALUE = {
    **dict.fromkeys(ACCEPT_VALUES, ACCEPT),
    **dict.fromkeys(REJECT_VALUES, REJECT),
    **dict.fromkeys(UNDECIDED_VALUES, ""),
}

# Every value under these headers must be a decision.
DECISION_HEADERS = parse_labels(
    "decision, decisions, verdict, keep, accept, accepted, approve, approved, include, garder,"
    "à garder, conserver, à conserver, accepter, accepté, approuvé, validé, retenu, entscheidung,"
    "behalten, akzeptiert, החלטה, לשמור, מאושר"
)
# Under these, yes rejects the entry and no decides nothing.
REJECTION_HEADERS = parse_labels("reject, rejected, rejeter, rejeté, abgelehnt, נדחה")
# These may hold decisions, but also a workflow state or a word class.
STATUS_HEADERS = parse_labels("status, label, class, state, statut, état, estado, סטטוס, מצב")
# Words that do not change the meaning of a header: "Final decision", "Keep? (y/n)".
HEADER_QUALIFIERS = parse_labels(
    "my, final, finale, review, reviewer, term, entry, approval, or, y, n, o, j, yes, no, oui, non,"
    "ja, nein, כן, לא"
)


def _get_header_label(name: str) -> str:
    label = " ".join(word for word in split_header(name) if word not in HEADER_QUALIFIERS)
    return "decision" if label in ("accept reject", "keep drop", "keep reject") else label


def get_distinct_values(table: pa.Table, name: str) -> set[str]:
    """Return the normalized values of a column."""
    return set(map(normalize_label, get_string_column(table, name).unique().to_pylist()))


def is_yes_no_column(values: set[str]) -> bool:
    """Tell whether normalized `values` are all decisions, and not counts or one-letter codes."""
    if not values <= DECISION_BY_VALUE.keys():
        return False
    has_word = any(len(value) > 1 for value in values - UNDECIDED_VALUES)
    return has_word or bool(values & ACCEPT_VALUES and values & REJECT_VALUES)


def _is_ranker_output(table: pa.Table, name: str) -> bool:
    """In a ranked lexicon a boolean `accepted` is the ranker's proposal, not a decision."""
    is_ranked = not {"score", "count"}.isdisjoint(table.column_names)
    return (
        name == "accepted"
        and is_ranked
        and get_distinct_values(table, name)
        <= {*("true", "false", "vrai", "faux", "wahr", "falsch", "")}
    )


def _find_decision_columns(table: pa.Table) -> dict[str, dict[str, str] | None]:
    """Map each column of decisions, by precedence, to the decision that each value means.

    None stands for DECISION_BY_VALUE, with an error for any other value.
    """
    columns: dict[str, dict[str, str] | None] = {}
    status_columns: dict[str, dict[str, str] | None] = {}
    for name in sorted(table.column_names, key=lambda name: name != "decision"):
        label = _get_header_label(name)
        if label in DECISION_HEADERS and not _is_ranker_output(table, name):
            columns[name] = None
        elif label in REJECTION_HEADERS:
            columns[name] = dict.fromkeys(ACCEPT_VALUES | EXPLICIT_REJECT_VALUES, REJECT)
        elif label in STATUS_HEADERS:
            values = get_distinct_values(table, name)
            # Beside other values, "n" may mean noun and "0" may be a grade.
            words = {value for value in values if len(value) > 1} - UNDECIDED_VALUES
            if is_yes_no_column(values):
                status_columns[name] = None
            elif words := words & DECISION_BY_VALUE.keys():
                status_columns[name] = {word: DECISION_BY_VALUE[word] for word in words}
    return columns | status_columns


def list_decision_columns(table: pa.Table) -> list[str]:
    """Return the names of the columns that `get_decisions` reads, by precedence."""
    return list(_find_decision_columns(table))


def find_ignored_yes_no_columns(table: pa.Table) -> list[str]:
    """Return the user's columns of yes and no whose header has no known meaning."""
    return [
        name
        for name in table.column_names
        if is_user_column(name)
        and classify_header(name).role == ColumnRole.UNKNOWN
        and table[name].type == pa.string()
        and is_yes_no_column(get_distinct_values(table, name))
    ]


def get_decisions(table: pa.Table, source: object = "The lexicon") -> pa.Array:
    """Return "accept", "reject" or "" for each row. `decision` overrides the other columns.

    Raises:
        PhrasemeError: For a value that is not a decision, under a header that promises one.
    """
    decisions = pa.repeat("", len(table))
    for name, meanings in _find_decision_columns(table).items():
        parsed = _parse_column(table, name, meanings, source)
        decisions = pc.if_else(pc.equal(decisions, ""), parsed, decisions)
    return decisions


def _parse_column(
    table: pa.Table, name: str, meanings: dict[str, str] | None, source: object
) -> pa.Array:
    cells = get_string_column(table, name)
    is_strict = meanings is None
    if meanings is None:
        # An x alone selects a row, but beside check marks it crosses the row out.
        has_check_marks = CHECK_MARKS & get_distinct_values(table, name)
        meanings = DECISION_BY_VALUE | ({"x": REJECT} if has_check_marks else {})

    def parse_cell(cell: str) -> str:
        value = normalize_label(cell)
        if value in meanings or not is_strict:
            return meanings.get(value, "")
        expression = table["expression"][pc.index(cells, cell).as_py()]
        raise PhrasemeError(
            f"{source} has {cell.strip()!r} under {name!r}, for {expression}. Write yes, no or "
            "nothing, or rename the column if it does not hold decisions."
        )

    return map_distinct(parse_cell, cells)


def find_accepted_rows(table: pa.Table) -> Array:
    """Return the mask of accepted rows, and of undecided ones that the ranker did not reject."""
    decisions, is_proposed = get_decisions(table), np.ones(len(table), bool)
    if "accepted" in table.column_names and table["accepted"].type == pa.bool_():
        is_proposed = to_numpy(table["accepted"].fill_null(True))
    return to_numpy(pc.if_else(pc.equal(decisions, ""), is_proposed, pc.equal(decisions, ACCEPT)))


def drop_rejected(table: pa.Table) -> pa.Table:
    """Return the rows of `find_accepted_rows`, with a normalized column `decision`."""
    table = set_column(table, "decision", get_decisions(table))
    return table.filter(find_accepted_rows(table))


def select_publishable_entries(table: pa.Table, keep_blank: bool = False) -> pa.Table:
    """Return the rows for a termbase or a dictionary, neither of which may be empty.

    `keep_blank` keeps the rows without an expression, which may have terms in other languages.
    """
    table = drop_rejected(table)
    if not keep_blank:
        table = table.filter(pc.not_equal(get_string_column(table, "expression"), ""))
    if not len(table):
        raise PhrasemeError("The lexicon has no entry that is not rejected. Accept some first.")
    return table

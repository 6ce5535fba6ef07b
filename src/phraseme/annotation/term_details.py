"""What a termbase adds to its matches: a definition and a status."""

from collections.abc import Mapping
from dataclasses import dataclass

import pyarrow as pa

from phraseme.formats.lexicons.columns import get_string_column
from phraseme.formats.lexicons.concepts import iter_concepts
from phraseme.formats.lexicons.termbase_columns import find_termbase_columns

DETAIL_NAMES = ("definition", "status")
# A lexicon that has any of these is a termbase. Discovery itself writes `acronym`.
TERMBASE_FIELDS = {"definition", "synonyms", "deprecated", "status"}


@dataclass(frozen=True)
class TermDetails:
    """The details of the patterns of a user's lexicon.

    Attributes:
        patterns: The `expression` and the `cited` term of each pattern.
        values: The values of DETAIL_NAMES by that pair. Empty unless the lexicon is a termbase.
    """

    patterns: pa.Table
    values: Mapping[tuple[str, str], tuple[str, ...]]

    def get_values(self, pattern_row: int) -> tuple[str, ...]:
        """Return the definition and the status, or nothing if the lexicon is no termbase."""
        if not self.values:
            return ()
        expression, cited = (column[pattern_row].as_py() for column in self.patterns.columns)
        return self.values.get((expression, cited), ())


def build_term_details(lexicon_table: pa.Table, patterns: pa.Table) -> TermDetails:
    """`patterns` were built from the entries of `lexicon_table`, with `keep_cited`."""
    fields = find_termbase_columns(lexicon_table, {}).fields
    values: dict[tuple[str, str], tuple[str, ...]] = {}
    if TERMBASE_FIELDS & fields.keys():
        statuses = get_string_column(lexicon_table, fields.get("status", "status")).to_pylist()
        for concept, own_status in zip(iter_concepts(lexicon_table, {}), statuses, strict=True):
            for term in concept.terms:
                # A headword's status may be the user's own word, such as "draft".
                status = (term.text == concept.expression and own_status) or term.status
                values.setdefault((concept.expression, term.text), (concept.definition, status))
    return TermDetails(patterns.select(["expression", "cited"]), values)

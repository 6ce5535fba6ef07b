"""A lexicon's rows as concepts: the terms of each language, with their statuses."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from phraseme.formats.language_names import normalize_label
from phraseme.formats.lexicons.columns import Metadata, get_string_column, is_numeric_type
from phraseme.formats.lexicons.decisions import ACCEPT, ACCEPT_VALUES, get_decisions
from phraseme.formats.lexicons.headers import parse_labels
from phraseme.formats.lexicons.termbase_columns import (
    HEADERS_BY_FIELD,
    SOURCE_TERM_COLUMNS,
    TermbaseColumns,
    find_termbase_columns,
    has_flags,
    split_terms,
)

# The first four are TBX's administrative statuses. A proposed translation was never reviewed.
PREFERRED, ADMITTED, DEPRECATED, SUPERSEDED = "preferred", "admitted", "deprecated", "superseded"
PROPOSED = "proposed"
STATUS_BY_LABEL = {
    label: status
    for status, labels in {
        PREFERRED: "preferred, recommended, standardized, privilégié, recommandé",
        ADMITTED: "admitted, allowed, admis, toléré",
        DEPRECATED: "deprecated, notrecommended, not recommended, forbidden, déconseillé, interdit",
        SUPERSEDED: "superseded, obsolete, désuet",
    }.items()
    for label in parse_labels(labels)
}
PROPOSAL_NOTE = "Proposed by phraseme, not reviewed"
FORM_WITH_COUNT = re.compile(r"(.*) \((\d{1,15})\)")
# A proposal with a lower `translation_confidence` is not exported.
MIN_PROPOSAL_CONFIDENCE = 0.5
CONCEPT_BATCH_SIZE = 10_000


class Term(NamedTuple):
    """One term. `status` is empty if unknown, and only a proposal has a `pair_count`."""

    text: str
    status: str = ""
    is_acronym: bool = False
    pair_count: int = 0
    is_full_form: bool = False

    @property
    def is_forbidden(self) -> bool:
        return self.status in (DEPRECATED, SUPERSEDED)


class Concept(NamedTuple):
    """One row of a lexicon.

    Attributes:
        expression: The headword. It is empty if the concept has terms in other languages only.
        definition: Its definition, or "".
        terms: The headword, acronyms, full forms, synonyms and deprecated terms.
        translations: The terms of each target language, by language tag, the preferred one first.
    """

    expression: str
    definition: str
    terms: list[Term]
    translations: dict[str, list[Term]]

    @property
    def main_translations(self) -> list[Term]:
        return next(iter(self.translations.values()))


def parse_status(text: str) -> str:
    """Return the status that a cell or a TBX value such as "admittedTerm-admn-sts" names, or ""."""
    return STATUS_BY_LABEL.get(re.sub(r"term(?:-admn-sts)?$", "", normalize_label(text)), "")


def parse_form_counts(cell: str) -> list[tuple[str, int]]:
    """Parse `paperasse (3); bureaucratie`. A form that a user typed has the count 0."""
    return [
        (match[1], int(match[2])) if (match := FORM_WITH_COUNT.fullmatch(term)) else (term, 0)
        for term in split_terms(cell)
    ]


def iter_concepts(
    table: pa.Table, about: Metadata, columns: TermbaseColumns | None = None
) -> Iterator[Concept]:
    """Yield the concept of each row. `columns` replaces those that the headers name."""
    columns = columns or find_termbase_columns(table, about)
    flag_headers = {header for header in columns.target_headers if has_flags(table, header)}
    headers = {name: name for name in ("expression", "translations")} | columns.fields
    headers |= {header: header for header in columns.target_headers}
    arrays = {
        name: get_string_column(table, header)
        for name, header in headers.items()
        if header in table.column_names
    }
    arrays["decision"] = get_decisions(table)
    if "translation_confidence" in table.column_names:
        arrays["is_unsure"] = _find_unsure_rows(table["translation_confidence"])
    empty_cells = dict.fromkeys([*HEADERS_BY_FIELD, *headers], "")
    for batch in pa.table(arrays).to_batches(CONCEPT_BATCH_SIZE):
        for row in batch.to_pylist():
            cells = empty_cells | row
            translations = _build_translations(cells, columns, flag_headers)
            yield Concept(
                cells["expression"], cells["definition"], _build_source_terms(cells), translations
            )


def _find_unsure_rows(confidences: pa.ChunkedArray) -> pa.ChunkedArray:
    if not is_numeric_type(confidences.type):
        return pa.chunked_array([pa.repeat(False, len(confidences))])
    return pc.less(confidences, MIN_PROPOSAL_CONFIDENCE)


def _build_source_terms(cells: dict[str, str]) -> list[Term]:
    status = cells["status"] and parse_status(cells["status"])
    status = status or (PREFERRED if cells["decision"] == ACCEPT else "")
    terms = [Term(cells["expression"], status)] if cells["expression"] else []
    if any(other_cells := [cells[name] for name in SOURCE_TERM_COLUMNS]):
        acronyms, full_forms, synonyms, deprecated = map(split_terms, other_cells)
        terms += [
            Term(
                text,
                DEPRECATED if text in deprecated else ADMITTED,
                is_acronym=text in acronyms,
                is_full_form=text in full_forms,
            )
            for text in dict.fromkeys([*acronyms, *full_forms, *synonyms, *deprecated])
            if text != cells["expression"]
        ]
    return terms


def _build_translations(
    cells: dict[str, str], columns: TermbaseColumns, flag_headers: set[str]
) -> dict[str, list[Term]]:
    """Return the approved and forbidden terms; and the best proposal, if none is approved."""
    translations: dict[str, list[Term]] = {}
    for language, headers in columns.targets.items():
        proposals = [] if translations else parse_form_counts(cells["translations"])
        # A correction that was typed over the proposals has no count.
        approved = split_terms(cells[headers.approved]) or [
            form for form, count in proposals if not count
        ]
        if headers.forbidden in flag_headers:
            is_forbidden = normalize_label(cells[headers.forbidden]) in ACCEPT_VALUES
            forbidden = approved if is_forbidden else []
        else:
            forbidden = split_terms(cells[headers.forbidden])
        approved = [text for text in approved if text not in forbidden]
        terms = [Term(text, ADMITTED if rank else PREFERRED) for rank, text in enumerate(approved)]
        if not (terms or cells.get("is_unsure")):
            terms = [
                Term(form, PROPOSED, pair_count=count)
                for form, count in proposals
                if count and form not in forbidden
            ][:1]
        translations[language] = terms + [Term(text, DEPRECATED) for text in forbidden]
    return translations

"""Read a TBX file of 2008 or of version 3, in any dialect, as a row for each concept."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import pyarrow as pa

from phraseme.errors import PhrasemeError
from phraseme.formats.documents.xml_tree import get_local_name
from phraseme.formats.language_names import get_primary_language
from phraseme.formats.lexicons.columns import Metadata, build_table_from_rows, get_parts_of_speech
from phraseme.formats.lexicons.concepts import (
    ADMITTED,
    DEPRECATED,
    PREFERRED,
    PROPOSAL_NOTE,
    PROPOSED,
    SUPERSEDED,
    Concept,
    iter_concepts,
    parse_status,
)
from phraseme.formats.lexicons.signatures import TBX_SOURCE_DESCRIPTION
from phraseme.formats.lexicons.tbx import (
    COLUMN_PREFIX,
    LANGUAGE_TAG_KEY,
    NO_TERM_DETAILS,
    NOTE_LABELS,
    UNKNOWN_TARGET_LANGUAGE,
)
from phraseme.formats.lexicons.tbx_details import (
    ConceptDetails,
    TbxField,
    TermDetails,
    serialize_details,
)
from phraseme.formats.lexicons.term_column import TermSelection, build_column_error
from phraseme.formats.lexicons.termbase_columns import (
    DETAILS_COLUMN,
    join_terms,
    normalize_language_tag,
)
from phraseme.formats.markup import read_tree
from phraseme.formats.text import get_display_name, open_text

LANGUAGE_SECTIONS, TERM_SECTIONS = ("langSet", "langSec"), ("tig", "ntig", "termSec")
GROUPS = ("termGrp", "termNoteGrp", "descripGrp", "adminGrp")
# TBX 3 may name an element after its data category: <basic:definition>.
DESCRIPTION_TYPES = ("definition", "context", "subjectField")
STATUS_TYPES = ("administrativeStatus", "normativeAuthorization", "usageStatus")
STATUS_RANKS = {PREFERRED: 0, "": 1, ADMITTED: 1, PROPOSED: 2, DEPRECATED: 3, SUPERSEDED: 3}
FULL_FORM_FIELD = TbxField("termNote", "termType", "fullForm")
PROPOSAL_PATTERN = re.compile(rf"{PROPOSAL_NOTE} \((\d{{1,15}})\)")


@dataclass
class _TermSection:
    """A term, and those of its fields that no column has taken yet."""

    text: str
    language: str
    status: str
    is_acronym: bool
    pair_count: int
    fields: list[TbxField]

    @property
    def is_full_form(self) -> bool:
        return FULL_FORM_FIELD in self.fields

    @property
    def is_forbidden(self) -> bool:
        return self.status in (DEPRECATED, SUPERSEDED)


@dataclass
class _ConceptEntry:
    details: ConceptDetails
    terms: list[_TermSection]  # by STATUS_RANKS


def read_tbx(path: Path, selection: TermSelection) -> tuple[pa.Table, Metadata, list[str]]:
    """Return a row for each concept, headed by its best term in the selected language."""
    name = get_display_name(path)
    with open_text(path) as file:
        root = read_tree(file.read(), name)
    paragraphs = [
        "".join(paragraph.itertext())
        for description in _iter_descendants(root, "sourceDesc")
        for paragraph in description
    ]
    parser = _EntryParser(is_phraseme_file=TBX_SOURCE_DESCRIPTION in paragraphs)
    entries = list(map(parser.parse_entry, _iter_descendants(root, "termEntry", "conceptEntry")))
    if not parser.language_counts:
        raise PhrasemeError(f"{name} has no terms. Export the termbase again as TBX.")
    tags = list(parser.language_counts)
    source = _select_language(tags, _get_language_tag(root), selection, name)
    source_tags = [tag for tag in tags if _get_language(tag) == source]
    target_tags = [tag for tag in tags if tag not in source_tags]
    about: Metadata = {"language": source} if source != "und" else {}
    if (source_tag := max(source_tags, key=parser.language_counts.__getitem__)) != source:
        about[LANGUAGE_TAG_KEY] = source_tag
    if target_tags and target_tags[0] not in ("und", UNKNOWN_TARGET_LANGUAGE):
        about["target_language"] = target_tags[0]

    columns_by_label = {
        text.removeprefix(COLUMN_PREFIX): text.removeprefix(COLUMN_PREFIX)
        for text in paragraphs
        if text.startswith(COLUMN_PREFIX)
    } | {label: column for column, label in NOTE_LABELS.items()}
    rows = [
        _take_source_cells(entry, source_tags)
        | _get_target_cells(entry, target_tags)
        | _take_concept_cells(entry, source_tags, columns_by_label)
        for entry in entries
    ]
    table = build_table_from_rows([{k: v or None for k, v in row.items()} for row in rows])
    table = pa.table([_fill_nulls(column) for column in table.columns], table.column_names)
    parts_of_speech = get_parts_of_speech(table).to_pylist()
    cells = [
        _serialize_remainder(entry, concept, part if parser.is_phraseme_file else "", about)
        for entry, concept, part in zip(
            entries, iter_concepts(table, about), parts_of_speech, strict=True
        )
    ]
    return table.append_column(DETAILS_COLUMN, pa.array(cells)) if any(cells) else table, about, []


def _fill_nulls(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return column.fill_null("") if column.type == pa.string() else column


def _select_language(tags: list[str], root_tag: str, selection: TermSelection, name: str) -> str:
    """Return the language of `term_column`, of the text, or else of the root element."""
    languages = list(dict.fromkeys(map(_get_language, tags)))
    requested = get_primary_language(selection.term_column or "")
    for language in (requested, selection.language):
        if language in languages:
            return language
    if len(languages) == 1:
        return languages[0]
    if selection.language and "und" in languages:
        return "und"
    if missing := selection.language or selection.term_column:
        raise build_column_error(f"{name} has no terms in the language {missing!r}", languages)
    return _get_language(root_tag) if _get_language(root_tag) in languages else languages[0]


class _EntryParser:
    """Parses entries, and counts the terms of each language tag in order of appearance."""

    def __init__(self, is_phraseme_file: bool) -> None:
        self.is_phraseme_file = is_phraseme_file
        self.language_counts: Counter[str] = Counter()

    def parse_entry(self, element: Element) -> _ConceptEntry:
        details = ConceptDetails(element.get("id", ""), list(self._iter_fields(element)))
        if self.is_phraseme_file and re.fullmatch(r"c\d+", details.id):
            details.id = ""  # A row number.
        terms: list[_TermSection] = []
        for section in _iter_descendants(element, *LANGUAGE_SECTIONS):
            tag = _get_language_tag(section)
            details.languages.setdefault(tag, []).extend(self._iter_fields(section))
            parsed = (self._parse_term(e, tag) for e in _iter_descendants(section, *TERM_SECTIONS))
            terms += [term for term in parsed if term.text]
        self.language_counts.update(term.language for term in terms)
        terms.sort(key=lambda term: (STATUS_RANKS[term.status], term.is_acronym))
        return _ConceptEntry(details, terms)

    def _parse_term(self, element: Element, language: str) -> _TermSection:
        text = next(map(self._get_text, _iter_descendants(element, "term")), "")
        term = _TermSection(" ".join(text.split()), language, "", False, 0, [])
        for field in self._iter_fields(element):
            if field.type in STATUS_TYPES and (status := parse_status(field.text)):
                term.status = status
            elif proposal := PROPOSAL_PATTERN.fullmatch(field.text):
                term.status, term.pair_count = PROPOSED, int(proposal[1])
            else:
                term.fields.append(field)
                if field.type == "termType":
                    term.is_acronym = field.text in ("acronym", "abbreviation", "initialism")
        return term

    def _iter_fields(self, parent: Element) -> Iterator[TbxField]:
        """Yield the fields of one level, with any groups flattened."""
        for element in parent:
            tag, category = get_local_name(element), element.get("type", "")
            if tag in GROUPS:
                yield from self._iter_fields(element)
            elif tag == "transacGrp":
                yield TbxField("note", "", ", ".join(map(self._get_text, element)))
            elif tag not in ("term", *LANGUAGE_SECTIONS, *TERM_SECTIONS):
                if not category and tag != "note":
                    tag, category = "descrip" if tag in DESCRIPTION_TYPES else "termNote", tag
                yield TbxField(tag, category, self._get_text(element), element.get("target", ""))

    def _get_text(self, element: Element) -> str:
        """Other programs wrap long lines, but a line break that phraseme wrote is the user's."""
        text = "".join(element.itertext())
        return (text if self.is_phraseme_file else re.sub(r"[ \t\r\n]+", " ", text)).strip()


def _take_field(category: str, *field_lists: list[TbxField]) -> str:
    """Remove the first field of `category` from the lists, and return its text."""
    for fields in field_lists:
        for field in fields:
            if field.type == category:
                fields.remove(field)
                return field.text
    return ""


def _take_source_cells(entry: _ConceptEntry, source_tags: list[str]) -> dict[str, Any]:
    terms = [term for term in entry.terms if term.language in source_tags]
    if not terms:
        return {"expression": ""}
    headword, *others = terms
    return {
        "expression": headword.text,
        "status": "" if headword.status == PROPOSED else headword.status,
        "acronym": join_terms(term.text for term in others if term.is_acronym),
        "full_form": join_terms(term.text for term in others if term.is_full_form),
        "synonyms": join_terms(
            term.text
            for term in others
            if not (term.is_acronym or term.is_full_form or term.is_forbidden)
        ),
        "deprecated": join_terms(term.text for term in others if term.is_forbidden),
        "example": _take_field("context", headword.fields),
    }


def _get_target_cells(entry: _ConceptEntry, target_tags: list[str]) -> dict[str, Any]:
    """The first target language has `target` and `forbidden`; the others `target_de` and so on."""
    cells: dict[str, Any] = {}
    for tag in dict.fromkeys(term.language for term in entry.terms if term.language in target_tags):
        terms = [term for term in entry.terms if term.language == tag]
        suffix = "" if tag == target_tags[0] else f"_{tag}"
        if not suffix:
            proposals = [term for term in terms if term.status == PROPOSED]
            cells["translations"] = [{"form": t.text, "count": t.pair_count} for t in proposals]
            terms = [term for term in terms if term not in proposals]
        cells[f"target{suffix}"] = join_terms(term.text for term in terms if not term.is_forbidden)
        cells[f"forbidden{suffix}"] = join_terms(term.text for term in terms if term.is_forbidden)
    return cells


def _take_concept_cells(
    entry: _ConceptEntry, source_tags: list[str], columns_by_label: dict[str, str]
) -> dict[str, Any]:
    details = entry.details
    source_fields = [details.languages.get(tag, []) for tag in source_tags]
    source_fields += [term.fields for term in entry.terms if term.language in source_tags]
    cells: dict[str, Any] = {
        "definition": _take_field("definition", details.fields, *source_fields),
        "subject_field": _take_field("subjectField", details.fields),
    }
    notes = []
    while text := _take_field("", details.fields):
        labels = [label for label in columns_by_label if text.startswith(f"{label}: ")]
        label = max(labels, key=len, default="")
        column, value = columns_by_label.get(label), text.removeprefix(f"{label}: ")
        if column == "count" and re.fullmatch(r"\d{1,18}", value):
            cells[column] = int(value)
        elif column and column not in ("count", "note") and not cells.get(column):
            cells[column] = value
        else:
            notes.append(value if column == "note" else text)
    return cells | {"note": "\n".join(notes)}


def _serialize_remainder(
    entry: _ConceptEntry, concept: Concept, default_part_of_speech: str, about: Metadata
) -> str:
    """Return what writing the row, which is `concept`, would not reproduce of `entry`."""
    source_tag = about.get(LANGUAGE_TAG_KEY) or about.get("language", "und")
    details, source = entry.details, about.get("language", "und")
    details.languages = {tag: fields for tag, fields in details.languages.items() if fields}
    for term in entry.terms:
        is_source = _get_language(term.language) == source
        tag = source_tag if is_source else term.language
        column_terms = concept.terms if is_source else concept.translations.get(tag)
        implied_fields = [TbxField("termNote", "termType", "acronym"), FULL_FORM_FIELD] * is_source
        if is_source and term.text == concept.expression:
            implied_fields = [TbxField("termNote", "partOfSpeech", default_part_of_speech)]
        term_details = TermDetails([field for field in term.fields if field not in implied_fields])
        for column_term in column_terms or concept.main_translations:
            if column_term.text == term.text and column_term.status != term.status:
                term_details.statuses = (column_term.status, term.status)
        term_details.language = "" if term.language == tag else term.language
        if term_details != NO_TERM_DETAILS:
            details.terms.setdefault(tag, {}).setdefault(term.text, term_details)
    return serialize_details(details)


def _iter_descendants(element: Element, *names: str) -> Iterator[Element]:
    return (descendant for descendant in element.iter() if get_local_name(descendant) in names)


def _get_language_tag(element: Element) -> str:
    name = element.get("xml:lang") or element.get("lang") or "und"
    return name if name == UNKNOWN_TARGET_LANGUAGE else normalize_language_tag(name)


def _get_language(tag: str) -> str:
    """Return the language without its region: en-GB and en-US are both "en"."""
    return tag if tag == UNKNOWN_TARGET_LANGUAGE else get_primary_language(tag)

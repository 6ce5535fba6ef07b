"""Write TBX-Basic of 2008, the form of TermBase eXchange that CAT tools import."""

import re
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

import pyarrow as pa

from phraseme.formats.lexicons.columns import (
    Metadata,
    get_lexicon_language,
    get_parts_of_speech,
    get_string_column,
    is_user_column,
)
from phraseme.formats.lexicons.concepts import (
    PROPOSAL_NOTE,
    PROPOSED,
    STATUS_BY_LABEL,
    Concept,
    Term,
    iter_concepts,
    parse_status,
)
from phraseme.formats.lexicons.decisions import select_publishable_entries
from phraseme.formats.lexicons.measure_columns import list_measure_columns
from phraseme.formats.lexicons.signatures import TBX_SOURCE_DESCRIPTION
from phraseme.formats.lexicons.tbx_details import (
    NO_DETAILS,
    ConceptDetails,
    TbxField,
    TermDetails,
    parse_details,
)
from phraseme.formats.lexicons.termbase_columns import (
    DETAILS_COLUMN,
    TermbaseColumns,
    find_termbase_columns,
    has_flags,
)
from phraseme.formats.lexicons.xml_columns import XML_BATCH_SIZE, XML_DECLARATION, escape_xml
from phraseme.formats.tables import write_bytes

HEADER = """<!DOCTYPE martif SYSTEM "TBXBasiccoreStructV02.dtd">
<martif type="TBX-Basic" xml:lang="{language}">
<martifHeader>
  <fileDesc><sourceDesc><p>{description}</p>{columns}</sourceDesc></fileDesc>
  <encodingDesc><p type="XCSURI">TBXBasicXCSV02.xcs</p></encodingDesc>
</martifHeader>
<text><body>
"""
# TBX-Basic has no field for these columns or for the user's, so each is a note "Label: value".
# The header lists the user's, which tells them from a note that merely has a colon.
NOTE_LABELS = {"category": "Category", "count": "Occurrences", "note": "Note"}
COLUMN_PREFIX = "Column: "
# Two sections of a concept may not have the same language, even if neither is known.
UNKNOWN_TARGET_LANGUAGE = "und-x-target"
# The key in a lexicon's metadata of its language with the region, such as "en-US".
LANGUAGE_TAG_KEY = "language_tag"
XML_ID = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]*")

# The data categories of TBX-Basic: where each may stand, and the values of those with a picklist.
CONCEPT, LANGUAGE, TERM = ALL_LEVELS = ("concept", "language", "term")
PICKLISTS = {
    "partOfSpeech": ("noun", "verb", "adjective", "adverb", "properNoun", "other"),
    "grammaticalGender": ("masculine", "feminine", "neuter", "other"),
    "termType": ("abbreviation", "acronym", "fullForm", "shortForm", "variant", "phrase"),
    "administrativeStatus": tuple({f"{name}Term-admn-sts" for name in STATUS_BY_LABEL.values()}),
}
LEVELS_BY_FIELD: dict[tuple[str, str], tuple[str, ...]] = {
    ("note", ""): ALL_LEVELS,
    ("descrip", "definition"): (CONCEPT, LANGUAGE),
    ("descrip", "subjectField"): (CONCEPT,),
    ("descrip", "context"): (TERM,),
    **{("termNote", name): (TERM,) for name in (*PICKLISTS, "geographicalUsage", "termLocation")},
    **{("admin", name): ALL_LEVELS for name in ("source", "customerSubset", "projectSubset")},
    **{("xref", name): ALL_LEVELS for name in ("externalCrossReference", "xGraphic")},
}
NO_TERM_DETAILS = TermDetails()


def write_tbx(table: pa.Table, about: Metadata, path: Path) -> list[str]:
    """Write a termbase of the entries that are not rejected. Return warnings."""
    columns = find_termbase_columns(table, about)
    writer = _TermbaseWriter(select_publishable_entries(table, keep_blank=True), about, columns)
    write_bytes(path, writer.iter_chunks())
    if not writer.has_unknown_language:
        return []
    return [
        "The termbase has the language 'und', which translation tools cannot use. Write it with "
        "`phraseme.convert()`, and set `language` and `target_language`."
    ]


class _TermbaseWriter:
    def __init__(self, table: pa.Table, about: Metadata, columns: TermbaseColumns) -> None:
        self._table, self._about, self._columns = table, about, columns
        self._source = str(about.get(LANGUAGE_TAG_KEY) or get_lexicon_language(about))
        self._user_headers = _list_note_columns(table, about, columns)
        labels = [*NOTE_LABELS.values(), *self._user_headers]
        self._note_prefixes = tuple(f"{label}: " for label in labels)
        self.has_unknown_language = self._source == "und"

    def iter_chunks(self) -> Iterator[bytes]:
        table, fields = self._table, self._columns.fields
        paragraphs = (f"<p>{COLUMN_PREFIX}{escape_xml(name)}</p>" for name in self._user_headers)
        header = HEADER.format(
            language=escape_xml(self._source),
            description=TBX_SOURCE_DESCRIPTION,
            columns="".join(paragraphs),
        )
        yield (XML_DECLARATION + header).encode()
        concepts = iter_concepts(table, self._about, self._columns)
        expressions, cells = (
            get_string_column(table, name).to_pylist() for name in ("expression", DETAILS_COLUMN)
        )
        all_details = list(map(parse_details, cells, expressions))
        entries = zip(_assign_ids(all_details), concepts, all_details, strict=True)
        headers = {name: name for name in (*NOTE_LABELS, "example", *self._user_headers)}
        headers["subjectField"] = fields.get("subject_field", "subject_field")
        for start in range(0, len(table), XML_BATCH_SIZE):
            batch = table.slice(start, XML_BATCH_SIZE)
            arrays = {name: get_string_column(batch, header) for name, header in headers.items()}
            rows = pa.table(arrays | {"partOfSpeech": get_parts_of_speech(batch)}).to_pylist()
            texts = (self._format_entry(*next(entries), row) for row in rows)
            yield "".join(texts).encode()
        yield b"</body></text>\n</martif>\n"

    def _format_entry(
        self, entry_id: str, concept: Concept, details: ConceptDetails, cells: dict[str, str]
    ) -> str:
        # The default fields of the headword. A concept from another termbase has its own.
        headword_fields = [TbxField("descrip", "context", cells["example"])]
        if cells["category"] or not details.id:
            headword_fields.append(TbxField("termNote", "partOfSpeech", cells["partOfSpeech"]))
        terms_by_language = {self._source: concept.terms}
        for language, terms in concept.translations.items():
            self.has_unknown_language |= bool(terms) and language == "und"
            tag = UNKNOWN_TARGET_LANGUAGE if language == self._source else language
            terms_by_language[tag] = terms
        sections: dict[str, list[str]] = {}
        for language, terms in terms_by_language.items():
            for term in terms:
                term_details = details.terms.get(language, {}).get(term.text, NO_TERM_DETAILS)
                is_headword = terms is concept.terms and term.text == concept.expression
                markup = _format_term(term, term_details, headword_fields if is_headword else [])
                sections.setdefault(term_details.language or language, []).append(markup)
        parts = [_format_fields([*self._list_fields(concept, cells), *details.fields], CONCEPT)]
        for language, markups in sections.items():
            parts.append(f'\n  <langSet xml:lang="{escape_xml(language)}">')
            parts += [_format_fields(details.languages.get(language, []), LANGUAGE), *markups]
            parts.append("\n  </langSet>")
        return f'<termEntry id="{entry_id}">{"".join(parts)}\n</termEntry>\n' if sections else ""

    def _list_fields(self, concept: Concept, cells: dict[str, str]) -> list[TbxField]:
        """Return the fields of the concept that come from its columns."""
        notes = [
            f"{NOTE_LABELS.get(name, name)}: {cells[name]}"
            for name in ("category", "count", *self._user_headers)
            if cells[name]
        ]
        needs_label = cells["note"].startswith(self._note_prefixes)
        notes.append(f"{NOTE_LABELS['note']}: {cells['note']}" if needs_label else cells["note"])
        return [
            TbxField("descrip", "subjectField", cells["subjectField"]),
            TbxField("descrip", "definition", concept.definition),
            *(TbxField("note", "", note) for note in notes),
        ]


def _list_note_columns(table: pa.Table, about: Metadata, columns: TermbaseColumns) -> list[str]:
    """Return the user's columns that have no TBX field."""
    excluded = {DETAILS_COLUMN, *columns.fields.values(), *list_measure_columns(table, about)}
    excluded |= {header for header in columns.target_headers if not has_flags(table, header)}
    if header := columns.fields.get("status"):
        values = get_string_column(table, header).unique().to_pylist()
        if not all(map(parse_status, filter(None, values))):  # A workflow state, such as "draft".
            excluded.remove(header)
    return [name for name in table.column_names if is_user_column(name) and name not in excluded]


def _assign_ids(all_details: list[ConceptDetails]) -> Iterator[str]:
    """Yield each concept's own id if it is valid and unique, and else a new one."""
    own_ids = {details.id for details in all_details if details is not NO_DETAILS}
    new_ids = (f"c{number}" for number in count(1) if f"c{number}" not in own_ids)
    used_ids = set()
    for details in all_details:
        is_usable = XML_ID.fullmatch(details.id) and details.id not in used_ids
        used_ids.add(details.id)
        yield details.id if is_usable else next(new_ids)


def _format_term(term: Term, details: TermDetails, default_fields: list[TbxField]) -> str:
    status = term.status
    if details.statuses and details.statuses[0] == status:
        status = details.statuses[1]
    own_types = {field.type for field in details.fields}
    fields = [
        field for field in default_fields if field.type == "context" or field.type not in own_types
    ]
    if (term.is_acronym or term.is_full_form) and "termType" not in own_types:
        fields.append(
            TbxField("termNote", "termType", "acronym" if term.is_acronym else "fullForm")
        )
    if status == PROPOSED:
        fields.append(TbxField("note", "", f"{PROPOSAL_NOTE} ({term.pair_count})"))
    elif status:
        fields.append(TbxField("termNote", "administrativeStatus", f"{status}Term-admn-sts"))
    markup = _format_fields([*fields, *details.fields], TERM)
    return f"\n    <tig>\n      <term>{escape_xml(term.text)}</term>{markup}\n    </tig>"


def _format_fields(fields: Iterable[TbxField], level: str) -> str:
    """Return the elements. One that TBX-Basic does not allow at `level` becomes a note."""
    indent = "\n" + "  " * (ALL_LEVELS.index(level) + 1)
    term_notes: list[str] = []  # The DTD has these first.
    others: list[str] = []
    for tag, category, text, target in fields:
        if not (text or target):
            continue
        is_allowed = level in LEVELS_BY_FIELD.get((tag, category), ())
        if not (is_allowed and text in PICKLISTS.get(category, (text,))):
            tag, category, text = "note", "", f"{category or tag}: {text} {target}".strip()
        attributes = f' type="{category}"' if category else ""
        attributes += f' target="{escape_xml(target)}"' if tag == "xref" else ""
        elements = term_notes if tag == "termNote" else others
        elements.append(f"{indent}<{tag}{attributes}>{escape_xml(text)}</{tag}>")
    return "".join(term_notes + others)

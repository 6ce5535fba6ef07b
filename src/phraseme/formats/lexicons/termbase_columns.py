"""Find the columns of a termbase, under the headers that users give them, and parse their lists."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa

from phraseme.formats.language_names import get_primary_language
from phraseme.formats.lexicons.columns import (
    Metadata,
    get_lexicon_language,
    is_numeric_type,
    is_user_column,
)
from phraseme.formats.lexicons.decisions import get_distinct_values, is_yes_no_column
from phraseme.formats.lexicons.headers import (
    ColumnRole,
    classify_header,
    parse_labels,
    split_header,
)

# The columns whose cells are lists of terms in the lexicon's own language.
SOURCE_TERM_COLUMNS = ("acronym", "full_form", "synonyms", "deprecated")
# JSON with what a TBX file says about a concept and no other column holds.
DETAILS_COLUMN = "tbx_details"
HEADERS_BY_FIELD = {
    "definition": parse_labels("definition, definitions, definicion, definizione, הגדרה"),
    "acronym": parse_labels("acronym, acronyms, abbreviation, sigle, acronyme, abréviation"),
    "full_form": parse_labels("full form, expansion, forme complète, vollform"),
    "synonyms": parse_labels("synonyms, synonym, synonymes, synonyme, מילים נרדפות"),
    "deprecated": parse_labels("deprecated, deprecated terms"),
    "status": parse_labels("status, statut, סטטוס"),
    "subject_field": parse_labels("subject field, subject, domain, domaine, fachgebiet, תחום"),
}
FORBIDDEN_HEADER = re.compile(
    r"(?i)(?:forbidden|interdits?|do not use)(?:[ _](?:terms?|targets?|translations?))?"
    r"(?:[ _]\(?(.+?)\)?)?"
)
LANGUAGE_TAG = re.compile(r"(?<![^\W_])[a-z]{2,3}(?:[-_](?:[A-Z][a-z]{3}|[A-Z]{2}|\d{3}))+\b")
# A semicolon inside a term is written as \;
LIST_SEPARATOR = re.compile(r"[;\r\n](?<!\\;)")


class TargetColumns(NamedTuple):
    """The headers of one target language. The table need not have either column yet."""

    approved: str
    forbidden: str


@dataclass(frozen=True)
class TermbaseColumns:
    """The table's own headers for the parts of a termbase.

    Attributes:
        fields: The header for each key of HEADERS_BY_FIELD that the table has.
        targets: The columns of each target language, by language tag. The first is the main
            target language, to which the proposals under `translations` belong.
    """

    fields: dict[str, str]
    targets: dict[str, TargetColumns]

    @property
    def main_target(self) -> TargetColumns:
        return next(iter(self.targets.values()))

    @property
    def target_headers(self) -> list[str]:
        return [header for columns in self.targets.values() for header in columns]

    @property
    def list_headers(self) -> list[str]:
        """The headers of all columns whose cells are lists of terms."""
        return [self.fields.get(name, name) for name in SOURCE_TERM_COLUMNS] + self.target_headers


def split_terms(cell: str) -> list[str]:
    """Return the distinct terms of a cell such as "instance; grappe"."""
    if not cell:
        return []
    terms = [" ".join(item.replace("\\;", ";").split()) for item in LIST_SEPARATOR.split(cell)]
    return list(dict.fromkeys(filter(None, terms)))


def join_terms(terms: Iterable[str]) -> str:
    """Return the cell that `split_terms` parses as `terms`."""
    return "; ".join(term.replace(";", "\\;") for term in dict.fromkeys(terms))


def normalize_language_tag(name: str) -> str:
    """Return a language's tag in the usual spelling: "fr-CA" for "FR_ca", "fr" for "French"."""
    subtags = [
        subtag.title() if len(subtag) == 4 else subtag.upper()
        for subtag in re.findall(r"[-_]([A-Za-z\d]+)", name)
    ]
    return "-".join([get_primary_language(name), *subtags])


def has_flags(table: pa.Table, header: str) -> bool:
    """Tell whether a column such as "Forbidden" says yes or no, instead of listing terms."""
    return header in table.column_names and is_yes_no_column(get_distinct_values(table, header))


def find_termbase_columns(table: pa.Table, about: Metadata) -> TermbaseColumns:
    """Return the headers of `table` that hold definitions, synonyms, translations and the like."""
    headers = [
        field.name
        for field in table.schema
        if (is_user_column(field.name) or field.name in SOURCE_TERM_COLUMNS)
        and not is_numeric_type(field.type)
    ]
    fields: dict[str, str] = {}
    for field, labels in HEADERS_BY_FIELD.items():
        matches = [header for header in headers if " ".join(split_header(header)) in labels]
        if field in SOURCE_TERM_COLUMNS:
            matches = [header for header in matches if not has_flags(table, header)]
        if matches:
            fields[field] = field if field in matches else matches[0]
    return TermbaseColumns(fields, _find_target_columns(headers, about))


def _find_target_columns(headers: list[str], about: Metadata) -> dict[str, TargetColumns]:
    main_language = get_lexicon_language(about, "target_language")
    approved: dict[str, str] = {}
    forbidden: dict[str | None, str] = {}  # None stands for the main target language.
    unnamed = [header for header in headers if classify_header(header).role == ColumnRole.TARGET]
    if unnamed:
        approved[main_language] = "target" if "target" in unnamed else unnamed[0]
    for header in headers:
        if match := FORBIDDEN_HEADER.fullmatch(header):
            if language := match[1] and _parse_language_tag(f"target_{match[1]}"):
                forbidden.setdefault(language, header)
            elif not match[1]:
                forbidden.setdefault(None, header)
        elif (language := _parse_language_tag(header)) and language != about.get("language"):
            approved.setdefault(language, header)
    if not unnamed:
        # "French" is the main target if the lexicon's proposals are French, or if it names none.
        primary = get_primary_language(main_language)
        languages = (
            tag
            for tag, header in approved.items()
            if primary == "und"
            or (primary == get_primary_language(tag) and header != f"target_{tag}")
        )
        main_language = next(languages, main_language)
    main_columns = TargetColumns(
        approved.get(main_language, "target"),
        forbidden.get(None) or forbidden.get(main_language, "forbidden"),
    )
    return {main_language: main_columns} | {
        language: TargetColumns(
            approved.get(language, f"target_{language}"),
            forbidden.get(language, f"forbidden_{language}"),
        )
        for language in (*approved, *forbidden)
        if language and language != main_language
    }


def _parse_language_tag(header: str) -> str | None:
    """Return "fr" for a header such as "French", and "fr-CA" for "Term (fr_CA)"."""
    if tag := LANGUAGE_TAG.search(header):
        code = tag[0].replace("_", "-")
        if classify_header(header.replace(tag[0], code.partition("-")[0])).language:
            return code
    role, language = classify_header(header)
    # A TBX file may have a language whose name is not known here.
    match = re.fullmatch(r"target_([a-z]{2,3}(?:-[A-Za-z\d]+)*)", header)
    is_code = match and (role == ColumnRole.UNKNOWN or language)
    return match[1] if match and is_code else language

"""A self-contained HTML page that lists a lexicon."""

import json
from collections import Counter
from collections.abc import Iterator
from importlib.resources import files
from string import Template

import pyarrow as pa
import pyarrow.compute as pc

from phraseme.formats.lexicons.columns import (
    Metadata,
    get_lexicon_language,
    get_string_column,
    is_right_to_left,
)
from phraseme.formats.lexicons.concepts import (
    PROPOSED,
    Concept,
    Term,
    iter_concepts,
    parse_form_counts,
)
from phraseme.formats.lexicons.decisions import ACCEPT, REJECT, get_decisions
from phraseme.formats.lexicons.highlighting import find_highlight_offsets
from phraseme.formats.lexicons.termbase_columns import find_termbase_columns
from phraseme.formats.lexicons.xml_columns import escape_xml
from phraseme.languages import lookup_language
from phraseme.plurals import format_count

# `document` is left out, because it names the user's files.
REPORT_COLUMNS = ("expression", "category", "count", "score", "example", "note", "variants")


def serialize_report(table: pa.Table, about: Metadata) -> Iterator[bytes]:
    """Yield the page. It embeds the entries as JSON and renders them lazily, to open quickly."""
    decisions = get_decisions(table)
    if "accepted" in table.column_names:
        is_unlikely = pc.equal(get_string_column(table, "accepted"), "false")
        decisions = pc.if_else(pc.and_(is_unlikely, pc.equal(decisions, "")), "unlikely", decisions)
    columns = {
        name: get_string_column(table, name).to_pylist()
        for name in REPORT_COLUMNS
        if name in table.column_names
    }
    columns |= _build_concept_columns(table, about)
    columns["decision"] = decisions.to_pylist()
    if "example" in columns:
        variants = columns.get("variants", [""] * len(table))
        columns["highlight"] = list(
            map(_locate_entry, columns["example"], columns["expression"], variants)
        )
    code = get_lexicon_language(about)
    language_name = language.name if (language := lookup_language(code)) else ""
    template = Template(files(__package__).joinpath("report.html").read_text("utf-8"))
    yield template.substitute(
        title=escape_xml(f"{language_name} multiword expressions".strip().capitalize()),
        summary=_format_summary(columns["decision"], about),
        language=escape_xml(code),
        direction="rtl" if is_right_to_left(table, about) else "ltr",
        # Without a literal <, no text can close the script element.
        entries=json.dumps(columns, ensure_ascii=False).replace("<", "\\u003c"),
    ).encode()


def _locate_entry(example: str, expression: str, variants: str) -> list[int]:
    """Return the highlight's offsets in `example`, in code points."""
    forms = [form for form, _ in parse_form_counts(variants)]
    return find_highlight_offsets(example, [*forms, expression]) if example else []


def _format_summary(decisions: list[str], about: Metadata) -> str:
    summary = format_count(len(decisions), "expression")
    if isinstance(word_count := about.get("words"), int):
        summary += f" from {word_count:,} words"
    counts = Counter(decisions)
    if counts[ACCEPT] or counts[REJECT]:
        summary += f" · {counts[ACCEPT]:,} accepted and {counts[REJECT]:,} rejected in review"
    return summary


def _build_concept_columns(table: pa.Table, about: Metadata) -> dict[str, list[str]]:
    """Return those of `definition`, `synonyms` and `translations` that some entry has."""
    termbase = find_termbase_columns(table, about)
    headers = {"translations", *termbase.fields.values(), *termbase.target_headers}
    if not any(table[name].null_count < len(table) for name in headers & {*table.column_names}):
        return {}
    descriptions = zip(*map(_describe_concept, iter_concepts(table, about, termbase)), strict=True)
    columns = zip(("definition", "synonyms", "translations"), descriptions, strict=True)
    return {name: list(cells) for name, cells in columns if any(cells)}


def _describe_concept(concept: Concept) -> tuple[str, str, str]:
    """Return the texts of the definition, of the other terms and of the translations."""

    def format_terms(terms: list[Term]) -> str:
        return "; ".join(
            term.text
            + " (do not use)" * term.is_forbidden
            + " (proposed, not reviewed)" * (term.status == PROPOSED)
            for term in terms
        )

    groups = {language: terms for language, terms in concept.translations.items() if terms}
    has_labels = len(concept.translations) > 1
    texts = (f"{tag}: " * has_labels + format_terms(terms) for tag, terms in groups.items())
    return concept.definition, format_terms(concept.terms[1:]), " · ".join(texts)

"""Lists every surface form of each entry, for exports to tools that have no lemmatizer."""

import re
from collections.abc import Iterator
from itertools import product
from typing import Any

import pyarrow as pa

from phraseme.errors import PhrasemeError
from phraseme.formats.lexicons.rulers import SurfaceEntry
from phraseme.languages import UNDETERMINED, LanguagePack, format_language_choices, resolve_language
from phraseme.languages.detection import detect_language
from phraseme.languages.normalization import generate_typographic_variants
from phraseme.lexicon.inflection import inflect_expressions

INPUT_COLUMNS = ("expression", "lemmas", "category", "variants", "accepted")
MAX_CLITICS_PER_PREFIX = 2


def generate_surface_entries(
    table: pa.Table, language_code: str | None, in_text: bool
) -> Iterator[SurfaceEntry]:
    """Return the accepted entries of `table`, each with its variants or generated inflections.

    `in_text` adds the forms that running text needs: with an initial capital, and with prefixes.
    """
    rows = table.select([name for name in INPUT_COLUMNS if name in table.column_names]).to_pylist()
    rows = [
        row for row in rows if _clean_cell(row["expression"]) and row.get("accepted") is not False
    ]
    if not rows:
        raise PhrasemeError("The lexicon has no accepted entries to export.")
    expressions = [_clean_cell(row["expression"]) for row in rows]
    variants = [_parse_variants(row.get("variants")) for row in rows]
    unattested = [text for text, forms in zip(expressions, variants, strict=True) if not forms]
    if language_code:
        language = resolve_language(language_code)
    else:
        language = detect_language(" ".join(expressions))
        if unattested and language.code == UNDETERMINED:
            raise PhrasemeError(
                f"To inflect the entries, name their language: {format_language_choices()}, "
                "or `language='und'` for no inflection."
            )
    inflections = dict(zip(unattested, inflect_expressions(unattested, language), strict=True))
    prefixes = _list_prefixes(language)

    def build_entry(row: dict[str, Any], expression: str, attested: list[str]) -> SurfaceEntry:
        base_forms = [expression, *(attested or inflections[expression])]
        forms = [variant for form in base_forms for variant in generate_typographic_variants(form)]
        if in_text:
            lemmas = _clean_cell(row.get("lemmas")) or expression
            forms += [
                prefixed
                for form in forms
                for prefixed in _attach_prefixes(form, lemmas, prefixes, language)
            ]
            forms += [form[0].upper() + form[1:] for form in forms]
        return SurfaceEntry(
            expression, _clean_cell(row.get("category")), list(dict.fromkeys(forms))
        )

    return map(build_entry, rows, expressions, variants)


def _clean_cell(cell: object) -> str:
    """Convert `cell` to text with single spaces."""
    return "" if cell is None else " ".join(str(cell).split())


def _parse_variants(cell: object) -> list[str]:
    """Parse a list of strings or of {form, count} records, or text such as "a (2); b"."""
    items = cell if isinstance(cell, list) else re.sub(r" \(\d+\)", "", str(cell or "")).split(";")
    forms = (_clean_cell(item.get("form") if isinstance(item, dict) else item) for item in items)
    return list(filter(None, forms))


def _list_prefixes(language: LanguagePack) -> list[str]:
    """List the short clitic sequences. The article is omitted, because variants already have it."""
    slots = [["", *slot] for slot in language.prefix_slots if slot != [language.attached_article]]
    sequences = (list(filter(None, clitics)) for clitics in product(*slots))
    return ["".join(clitics) for clitics in sequences if 0 < len(clitics) <= MAX_CLITICS_PER_PREFIX]


def _attach_prefixes(
    form: str, lemmas: str, prefixes: list[str], language: LanguagePack
) -> Iterator[str]:
    # After ב the article is not written, but a stem-initial ה is: בשקל החדש, בהוראת שעה.
    article = language.attached_article
    has_article = form[:1] == article and (lemmas[0] != article or form[1:2] == article)
    for prefix in prefixes:
        drops_article = has_article and re.search(language.impossible_prefixes, prefix + article)
        yield prefix + (form[1:] if drops_article else form)

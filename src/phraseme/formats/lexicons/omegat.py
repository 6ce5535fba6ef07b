"""OmegaT's glossary: lines of source term, target term and comment, in UTF-8, without quoting."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from phraseme.formats.lexicons.columns import (
    Metadata,
    build_table_from_rows,
    get_lexicon_language,
    get_string_column,
)
from phraseme.formats.lexicons.concepts import PROPOSAL_NOTE, PROPOSED, iter_concepts
from phraseme.formats.lexicons.decisions import select_publishable_entries
from phraseme.formats.lexicons.direction import (
    find_reversed_column,
    reverse_direction,
    set_language,
)
from phraseme.formats.lexicons.signatures import OMEGAT_SIGNATURE
from phraseme.formats.lexicons.term_column import TermSelection
from phraseme.formats.lexicons.termbase_columns import (
    find_termbase_columns,
    join_terms,
    split_terms,
)
from phraseme.formats.text import open_text

# OmegaT skips a line that starts with #, and takes the encoding from one that has this marker.
FIRST_LINE = "# Glossary from phraseme ({source}, {target}) -*- coding: utf-8 -*-"
FORBIDDEN_PREFIX, DEPRECATED_NOTE, COMMENT_SEPARATOR = "Do not use: ", "Deprecated term", " | "


def serialize_glossary(table: pa.Table, about: Metadata) -> Iterator[bytes]:
    """Yield a line for each source term and translation of the entries that are not rejected."""
    table = select_publishable_entries(table)
    columns = find_termbase_columns(table, about)
    source, target = get_lexicon_language(about), next(iter(columns.targets))
    yield f"{FIRST_LINE.format(source=source, target=target)}\n".encode()
    notes = get_string_column(table, "note").to_pylist()
    for concept, note in zip(iter_concepts(table, about, columns), notes, strict=True):
        translations = concept.main_translations
        allowed = [term for term in translations if not term.is_forbidden]
        forbidden = join_terms(term.text for term in translations if term.is_forbidden)
        is_proposed = any(term.status == PROPOSED for term in allowed)
        for source_term in concept.terms:
            remarks = (
                PROPOSAL_NOTE * is_proposed,
                DEPRECATED_NOTE * source_term.is_forbidden,
                forbidden and FORBIDDEN_PREFIX + forbidden,
                concept.definition,
                note,
            )
            comment = COMMENT_SEPARATOR.join(filter(None, remarks))
            for text in [term.text for term in allowed] or [""]:
                line = "\t".join(" ".join(c.split()) for c in (source_term.text, text, comment))
                yield f"{' ' * line.startswith('#')}{line}\n".encode()


def read_glossary(path: Path, selection: TermSelection) -> tuple[pa.Table, Metadata, list[str]]:
    """Read the glossary from the side that is in the selected language."""
    with open_text(path) as file:
        table, about = _parse_glossary(file.read())
    if selection.language and (header := find_reversed_column(table, selection, about)):
        return reverse_direction(table, header, about), set_language(about, selection.language), []
    return table, about, []


def _parse_glossary(text: str) -> tuple[pa.Table, Metadata]:
    """Return a row for each source term, with its targets, and its comments as the note."""
    lists_by_term: dict[str, dict[str, list[str]]] = {}
    for line in text.split("\n"):
        if line.startswith("#") or not line.strip():
            continue
        source, target, comment = (cell.strip() for cell in f"{line}\t\t".split("\t")[:3])
        empty_lists: dict[str, list[str]] = {"target": [], "forbidden": [], "note": []}
        lists = lists_by_term.setdefault(source, empty_lists)
        remarks = comment.split(COMMENT_SEPARATOR)
        if target and PROPOSAL_NOTE not in remarks:  # A proposal is not an approved target.
            lists["target"].append(target)
        for remark in remarks:
            if remark.startswith(FORBIDDEN_PREFIX):
                lists["forbidden"] += split_terms(remark.removeprefix(FORBIDDEN_PREFIX))
            elif remark not in ("", PROPOSAL_NOTE):
                lists["note"].append(remark)
    rows: list[dict[str, Any]] = [
        {
            "expression": term,
            "target": join_terms(lists["target"]),
            "forbidden": join_terms(lists["forbidden"]),
            "note": "\n".join(dict.fromkeys(lists["note"])),
        }
        for term, lists in lists_by_term.items()
    ]
    codes = match.groups() if (match := re.match(OMEGAT_SIGNATURE, text)) else ()
    languages = zip(("language", "target_language"), codes, strict=False)
    return build_table_from_rows(rows), {key: code for key, code in languages if code != "und"}

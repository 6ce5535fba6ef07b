"""Load a lexicon from any supported source. Every command and function goes through here."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.corpus.reopening import install_recorded_language_pack
from phraseme.errors import PhrasemeError
from phraseme.formats.language_names import get_primary_language
from phraseme.formats.lexicons.columns import Metadata, get_string_column, set_column
from phraseme.formats.lexicons.concepts import iter_concepts
from phraseme.formats.lexicons.decisions import (
    drop_rejected,
    find_accepted_rows,
    find_ignored_yes_no_columns,
    get_decisions,
    list_decision_columns,
)
from phraseme.formats.lexicons.metadata import CHECKSUMS_KEY, HAS_HEADER_KEY
from phraseme.formats.lexicons.registry import detect_lexicon_format, read_lexicon_file
from phraseme.formats.lexicons.schema import drop_blank_terms
from phraseme.formats.lexicons.termbase_columns import SOURCE_TERM_COLUMNS, find_termbase_columns
from phraseme.formats.text import get_display_name, get_format_suffix
from phraseme.formats.word_lists import INFLECTED_FORMS_TYPE, WordList
from phraseme.lexicon.lexicon import Lexicon
from phraseme.lexicon.review.exporting import apply_stored_decisions
from phraseme.runtime.arrays import to_arrow_strings, to_numpy

LexiconSource: TypeAlias = str | os.PathLike[str] | Lexicon | Iterable[str]


def load_lexicon(
    source: LexiconSource,
    *,
    language: str | None = None,
    term_column: str | None = None,
    apply_decisions: bool = True,
    all_languages: bool = False,
) -> Lexicon:
    """Return the lexicon in a file of any format, in an iterable of expressions, or itself.

    Rejected rows are kept. If the file or its review has decisions, the column `decision` says
    "accept", "reject" or "".

    Args:
        source: A path, a Lexicon, or the expressions.
        language: The language of the text, which selects among a file's columns or languages.
        term_column: The column or language of the terms, where `language` does not decide it.
        apply_decisions: Apply the decisions that `review` stored for the file.
        all_languages: The caller uses every language of a termbase. So the first one is the
            default, and concepts that have no term in it follow, with an empty `expression`.

    Raises:
        PhrasemeError: If the file is invalid, or the column of terms is ambiguous.
    """
    if isinstance(source, Lexicon):
        return source
    if not isinstance(source, str | os.PathLike):
        return Lexicon(pa.table({"expression": to_arrow_strings(list(source))}), {})
    path = Path(source)
    name = get_display_name(path)
    table, about, warnings = read_lexicon_file(
        path,
        language=language,
        term_column=term_column,
        keep_blank_terms=True,
        default_to_first_language=all_languages,
    )
    install_recorded_language_pack(about, path.parent)
    blank_rows = table.filter(pc.equal(get_string_column(table, "expression"), ""))
    # An ARFF file may have features and classes, but no expressions.
    table = (
        table if get_format_suffix(path) == ".arff" else drop_blank_terms(table).combine_chunks()
    )
    if HAS_HEADER_KEY in about and not len(table):
        raise PhrasemeError(f"{name} has no entries.")
    languages = [get_primary_language(code or "und") for code in (about.get("language"), language)]
    if "und" not in languages and languages[0] != languages[1] and not term_column:
        warnings.append(f"The terms of {name} are in {languages[0]!r}, not in {languages[1]!r}.")
    about.pop(HAS_HEADER_KEY, None)
    checksums = about.pop(CHECKSUMS_KEY, {})
    if list_decision_columns(table):
        table = set_column(table, "decision", get_decisions(table, name))
    if not pc.any(pc.not_equal(get_string_column(table, "decision"), "")).as_py():
        warnings += [
            f"The column {column!r} of {name} is not read as decisions. If it holds them, rename "
            "it to 'decision'."
            for column in find_ignored_yes_no_columns(table)
        ]
    lexicon = Lexicon(table, about, file_checksums=checksums)
    if apply_decisions and path.is_file():
        lexicon, conflicts = apply_stored_decisions(lexicon, path)
        warnings += map(str, conflicts)
    if all_languages and len(blank_rows):
        lexicon = replace(lexicon, table=_append_translated_rows(lexicon, blank_rows))
    return replace(lexicon, warnings=tuple(warnings))


def _append_translated_rows(lexicon: Lexicon, blank_rows: pa.Table) -> pa.Table:
    """Return the table, followed by the text cells of the `blank_rows` that have translations."""
    concepts = iter_concepts(blank_rows, lexicon.about)
    rows = blank_rows.filter([any(concept.translations.values()) for concept in concepts])
    names = [field.name for field in lexicon.table.schema if field.type == pa.string()]
    cells = pa.table({name: get_string_column(rows, name) for name in names})
    return pa.concat_tables([lexicon.table, cells], promote_options="default").combine_chunks()


def load_word_list(
    source: LexiconSource,
    *,
    language: str | None = None,
    term_column: str | None = None,
    include_rejected: bool = False,
) -> WordList:
    """Load a lexicon as the forms to look up. The arguments are those of `load_lexicon`.

    `include_rejected` is for exclusion lists, since a user does not want to see a rejected entry
    again either.
    """
    lexicon = load_lexicon(source, language=language, term_column=term_column)
    table = lexicon.table if include_rejected else drop_rejected(lexicon.table)
    word_list = get_word_list(table)
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        if not len(lexicon):
            raise PhrasemeError(f"{get_display_name(path)} has no entries.")
        # With no language to select, a termbase serves in each of its languages.
        if not (language or term_column) and detect_lexicon_format(path) == ".tbx":
            word_list = _list_concept_terms(table, lexicon.about, with_translations=True)
    return replace(word_list, warnings=lexicon.warnings)


def load_labelled_word_lists(
    path: str | os.PathLike[str], language: str | None = None, term_column: str | None = None
) -> tuple[WordList, WordList]:
    """Return the accepted and the rejected entries. In a list with no labels all are accepted."""
    lexicon = load_lexicon(path, language=language, term_column=term_column)
    table = lexicon.table
    if not len(table):
        raise PhrasemeError(f"{get_display_name(Path(path))} has no entries.")
    is_accepted = find_accepted_rows(table)
    is_rejected = ~is_accepted
    if (is_decided := to_numpy(pc.not_equal(get_decisions(table), ""))).any():
        is_accepted, is_rejected = is_accepted & is_decided, is_rejected & is_decided
    accepted = replace(get_word_list(table.filter(is_accepted)), warnings=lexicon.warnings)
    return accepted, get_word_list(table.filter(is_rejected))


def get_word_list(table: pa.Table) -> WordList:
    """Return each expression, followed by its other forms.

    Those are a dictionary's inflected forms, or a termbase's acronyms, synonyms and deprecated
    terms.
    """
    if "variants" in table.column_names and table["variants"].type == INFLECTED_FORMS_TYPE:
        return _add_forms(table, table["variants"].combine_chunks())
    if find_termbase_columns(table, {}).fields.keys() & {*SOURCE_TERM_COLUMNS}:
        return _list_concept_terms(table, {}, with_translations=False)
    expressions = get_string_column(table, "expression").to_pylist()
    return WordList(expressions, expressions)


def _list_concept_terms(table: pa.Table, about: Metadata, with_translations: bool) -> WordList:
    forms: list[str] = []
    headwords: list[str] = []
    for concept in iter_concepts(table, about):
        groups = [concept.terms, *(concept.translations.values() if with_translations else ())]
        texts = [term.text for terms in groups for term in terms]
        forms += texts
        headwords += [concept.expression] * len(texts)
    return WordList(forms, headwords)


def _add_forms(table: pa.Table, form_lists: pa.Array) -> WordList:
    """Return each row's expression and its items of `form_lists`, in row order."""
    expressions, forms = get_string_column(table, "expression"), form_lists.flatten()
    rows = np.append(np.arange(len(table)), to_numpy(pc.list_parent_indices(form_lists)))
    order = np.argsort(rows, kind="stable")
    all_forms = pa.concat_arrays([expressions, forms.fill_null("")]).take(order)
    return WordList(all_forms.to_pylist(), expressions.take(rows[order]).to_pylist())

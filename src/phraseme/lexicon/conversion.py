"""Convert a lexicon: filter it, add columns, and write it as a file or as surface forms."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.errors import PhrasemeError, require_choice
from phraseme.features.formulas import WORD_MEASURES, compute_word_measures
from phraseme.formats.guard import OutputGuard
from phraseme.formats.language_names import get_primary_language
from phraseme.formats.lexicons.columns import Metadata, has_counts, require_counts, set_column
from phraseme.formats.lexicons.decisions import drop_rejected
from phraseme.formats.lexicons.measure_columns import list_measure_columns, record_measure_columns
from phraseme.formats.lexicons.registry import SUFFIX_BY_FORMAT_NAME, is_phraseme_lexicon
from phraseme.formats.lexicons.rulers import (
    RULER_FORMATS,
    get_spacy_output_path,
    serialize_solr_synonyms,
    serialize_spacy_patterns,
)
from phraseme.formats.lexicons.termbase_columns import normalize_language_tag
from phraseme.formats.tables import write_bytes
from phraseme.formats.text import get_display_name
from phraseme.lexicon.dictionary import Dictionary
from phraseme.lexicon.lexicon import Lexicon
from phraseme.lexicon.saving import save_lexicon
from phraseme.lexicon.surface_forms import generate_surface_entries
from phraseme.runtime.arrays import to_numpy

MULTILINGUAL_SUFFIXES = (".tbx", ".utf8", ".xlsx", ".csv", ".tsv", ".jsonl", ".parquet")


def is_multilingual_output(output: Path, to: str | None) -> bool:
    """Tell whether the format of `output` holds a termbase's translations."""
    return to == "omegat" if to else output.suffix.lower() in MULTILINGUAL_SUFFIXES


def transform_lexicon(
    lexicon: Lexicon, min_count: int | None, measures: list[str], dictionary: Dictionary | None
) -> Lexicon:
    """Drop the entries below `min_count`, and add `measures` and the column `known`."""
    table, about = lexicon.table, lexicon.about
    if min_count:
        if not has_counts(table):
            raise PhrasemeError("The lexicon has no numeric counts. Omit `min_count`.")
        table = table.filter(pc.greater_equal(table["count"], min_count))
    if measures:
        table = _add_measures(table, about, measures)
        about = record_measure_columns(about, table, list_measure_columns(table, about) + measures)
    if dictionary:
        table = set_column(table, "known", pa.array(dictionary.lookup_table(table) >= 0))
    return replace(lexicon, table=table, about=about)


def export_lexicon(
    lexicon: Lexicon,
    output: Path,
    to: str | None,
    language: str | None,
    target_language: str | None,
) -> list[str]:
    """Write a lexicon whose terms are in `language`. Return warnings."""
    if to:
        require_choice("to", to, [*SUFFIX_BY_FORMAT_NAME, *RULER_FORMATS])
    if to in RULER_FORMATS:
        _export_surface_forms(lexicon.table, language, to, output, lexicon.guard)
        return []
    if language and not lexicon.about.get("language"):
        lexicon = replace(
            lexicon, about=lexicon.about | {"language": get_primary_language(language)}
        )
    if target_language:
        code = normalize_language_tag(target_language)
        lexicon = replace(lexicon, about=lexicon.about | {"target_language": code})
    return save_lexicon(lexicon, output, to)


def _add_measures(table: pa.Table, about: Metadata, names: list[str]) -> pa.Table:
    """Add a column for each measure that needs only the counts of the entry and its words."""
    for name in names:
        require_choice("measures", name, WORD_MEASURES)
    require_counts(table, about, "`measures`")
    count_lists = table["word_counts"].combine_chunks()
    lengths = to_numpy(pc.list_value_length(count_lists).fill_null(0))
    # Shape (entries, longest entry), padded with -1.
    word_counts = np.full((len(lengths), lengths.max(initial=2)), -1.0)
    is_word = np.arange(word_counts.shape[1]) < lengths[:, None]
    word_counts[is_word] = to_numpy(count_lists.flatten())
    counts = to_numpy(table["count"].fill_null(0)).astype(float) * (lengths > 0)
    values = compute_word_measures(counts, word_counts, about["tokens"])
    for name in names:
        table = set_column(table, name, pa.array(values[name], mask=lengths == 0))
    return table


def _export_surface_forms(
    table: pa.Table, language: str | None, to: str, output: Path, guard: OutputGuard
) -> None:
    """Write the forms of the entries that are not rejected, for "spacy" or "solr"."""
    table = drop_rejected(table)
    if "accepted" in table.column_names:  # A user's decision overrides it, and has been applied.
        table = table.drop_columns("accepted")
    entries = generate_surface_entries(table, language, in_text=to == "spacy")
    path = get_spacy_output_path(output) if to == "spacy" else output
    if is_phraseme_lexicon(path):
        raise PhrasemeError(
            f"{get_display_name(path)} is a lexicon, which `to={to!r}` would replace. Choose "
            "another `output`."
        )
    if path != output:
        output.mkdir(exist_ok=True)
        guard.check(path)
    serialize = serialize_spacy_patterns if to == "spacy" else serialize_solr_synonyms
    write_bytes(path, serialize(entries))

"""Building the entry patterns that `annotate` looks for when it has no lexicon."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.annotation.entry_patterns import build_entry_patterns
from phraseme.annotation.model import MODEL_FILE
from phraseme.languages import LanguagePack
from phraseme.lexicon.shipped_dictionary import DictionarySource
from phraseme.matching.trie import ENTRY_PATTERN_SCHEMA, VERB_LAST
from phraseme.pack_training.entries import (
    UNSCORED,
    DictionaryEntry,
    ListEntry,
    get_verbal_category,
    merge_entries,
    select_headwords,
    tag_list_entries,
    to_pattern_row,
)
from phraseme.runtime.arrays import find_indices, join_columns, to_numpy
from phraseme.tagging.built_in import load_built_in_tagger
from phraseme.tagging.word_types import WordType
from phraseme.tags import CATEGORIES, CONTENT_TAGS

EntryAnalysis: TypeAlias = tuple[ListEntry, list[WordType]]

WIKTIONARY, DELA, WORDNET, TRANSLATION, _ = DictionarySource
# A discovered entry's score bin is the number of these bounds that its score reaches.
SCORE_BOUNDS = (0, 0.02, 0.1, 0.25, 0.5, 0.75, 0.9)
MIN_TRUSTED_SCORE, IDIOM_SCORE = 0.5, 1.0


def compute_grade(entry: ListEntry, sources: int | None = None) -> int:
    """Pack the score bin, the sources and the category, as `feature_extraction` unpacks them.

    Stored annotator models have weights for the three source bits, so their meaning is fixed:
    Wiktionary's translations, DELA and a wordnet. `sources` replaces those of `entry`.
    """
    sources = entry.sources if sources is None else sources
    source_bits = sources & (DELA | WORDNET) | bool(sources & TRANSLATION)
    score_bin = int(np.searchsorted(SCORE_BOUNDS, entry.score, "right"))
    return score_bin + 8 * source_bits + 64 * ("", *CATEGORIES).index(entry.category)


def build_annotator_lexicon(
    candidates: pa.Table | None,
    entries: list[DictionaryEntry],
    language: LanguagePack,
    has_trained_finder: bool = False,
    get_grade: Callable[[ListEntry], int] = compute_grade,
) -> pa.Table:
    """Return the table of BUILT_IN_LEXICON_FILE.

    `candidates` is the table of a lexicon with every candidate of a corpus. `has_trained_finder`
    if the pack's annotator learned from text in which all kinds of expressions are annotated.
    """
    columns = ["expression", "lemmas", "category", "score"]
    discovered = (
        [ListEntry(**row) for row in candidates.select(columns).to_pylist()] if candidates else []
    )
    # The shipped finders were trained without Wiktionary's headwords as evidence.
    has_own_model = language.has_resource(MODEL_FILE)
    graded_entries = [
        entry for entry in entries if not (has_own_model and entry.source & WIKTIONARY)
    ]
    graded = _build_graded_patterns(
        merge_entries(discovered, graded_entries), language, has_trained_finder, get_grade
    )
    return _add_headword_patterns(graded, merge_entries([], entries), language)


def _is_trusted(entry: ListEntry, content_word_count: int, has_trained_finder: bool) -> bool:
    """Return whether a match of `entry` needs only the verifier. Only then is its score kept."""
    score, sources = entry.score, entry.sources
    if not has_trained_finder:
        if content_word_count > 1:
            return bool(sources or score >= 0.75)
        return bool(sources and score >= 0.5)
    if score == UNSCORED:  # It is rare, so few of its matches are by chance.
        return content_word_count > 1 and sources.bit_count() > 1
    if entry.category in ("adverbial", "connective"):
        return bool(content_word_count and sources and score >= 0.9)
    min_score = 0.5 if sources else 0.9
    return content_word_count > 1 and entry.category != "other" and score >= min_score


def _build_graded_patterns(
    entries: list[ListEntry],
    language: LanguagePack,
    has_trained_finder: bool,
    get_grade: Callable[[ListEntry], int],
) -> pa.Table:
    """Return the graded rows, the best scored first."""
    # The fallback model has no finder, and so no use for an entry that is not trusted.
    keeps_untrusted = language.has_resource(MODEL_FILE)
    min_score = SCORE_BOUNDS[1] if keeps_untrusted else MIN_TRUSTED_SCORE
    entries = [entry for entry in entries if entry.sources or entry.score >= min_score]
    analyses = list(zip(entries, tag_list_entries(entries, language), strict=True))
    has_dictionary = any(entry.sources for entry in entries)
    rows = []
    for entry, words in analyses if keeps_untrusted else _drop_inflected_entries(analyses):
        content_word_count = sum(word.upos in CONTENT_TAGS for word in words)
        score = round(max(entry.score, MIN_TRUSTED_SCORE), 2)
        # Without a dictionary, the corpus's accepted expressions are all that there is to find.
        if has_dictionary:
            score *= _is_trusted(entry, content_word_count, has_trained_finder)
        else:
            score *= content_word_count > 0 and entry.score >= MIN_TRUSTED_SCORE
        if score or keeps_untrusted:
            rows.append(to_pattern_row(entry, score, get_grade(entry)))
    rows.sort(key=lambda row: (-(row["grade"] % 8), row["expression"]))
    if not rows:
        return ENTRY_PATTERN_SCHEMA.empty_table()
    tagger = load_built_in_tagger(language)
    return build_entry_patterns(pa.Table.from_pylist(rows), language, tagger)


def _drop_inflected_entries(analyses: list[EntryAnalysis]) -> list[EntryAnalysis]:
    """Drop each discovered entry that has the lemmas of a listed one, whose citation is better."""
    keys = [tuple(word.lemma for word in words) for _, words in analyses]
    listed_keys = {key for key, (entry, _) in zip(keys, analyses, strict=True) if entry.sources}
    return [
        analysis
        for key, analysis in zip(keys, analyses, strict=True)
        if analysis[0].sources or key not in listed_keys
    ]


def _add_headword_patterns(
    graded: pa.Table, entries: list[ListEntry], language: LanguagePack
) -> pa.Table:
    """Make the annotator trust Wiktionary's headwords of two content words or more.

    A pattern that `graded` lacks gets the grade 0, so trained finders are unaffected.
    """
    entries = select_headwords(entries)
    rows = [
        to_pattern_row(entry, IDIOM_SCORE if entry.is_idiom else MIN_TRUSTED_SCORE, 0)
        | {"category": get_verbal_category(entry, words)}
        for entry, words in zip(entries, tag_list_entries(entries, language), strict=True)
        if sum(word.upos in CONTENT_TAGS for word in words) > 1
    ]
    if not rows:
        return graded
    added = build_entry_patterns(
        pa.Table.from_pylist(rows), language, load_built_in_tagger(language)
    )
    # An inverted or shortened idiom is more often a free phrase: "the beans were spilled".
    word_counts = to_numpy(pc.count_substring(added["words"], "\t"))
    is_whole = word_counts >= to_numpy(pc.count_substring(added["expression"], " "))
    added = added.filter(is_whole & (to_numpy(added["verb"]) != VERB_LAST))
    graded_keys, added_keys = (
        join_columns(
            table["words"].combine_chunks(), pc.cast(table["gap"].combine_chunks(), pa.string())
        )
        for table in (graded, added)
    )
    added_scores = np.append(to_numpy(added["score"]), np.float32(0))
    scores = np.maximum(
        to_numpy(graded["score"]), added_scores[find_indices(graded_keys, added_keys)]
    )
    graded = graded.set_column(graded.column_names.index("score"), "score", pa.array(scores))
    return pa.concat_tables([graded, added.filter(find_indices(added_keys, graded_keys) < 0)])

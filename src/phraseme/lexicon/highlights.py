"""The entries that a first screen shows: what is frequent in the corpus and characteristic of it.

By score alone, every corpus opens with the same generic phrasal verbs.
"""

import numpy as np
import pyarrow.compute as pc

from phraseme.formats.lexicons.columns import get_string_column, is_numeric_type
from phraseme.languages import resolve_language
from phraseme.languages.reference_statistics import load_reference_statistics
from phraseme.lexicon.lexicon import Lexicon
from phraseme.runtime.arrays import (
    Array,
    compute_positions_in_runs,
    find_run_offsets,
    intern_values,
    to_numpy,
)

HIGHLIGHT_COUNT = 40
# A word that the reference corpus lacks gets this Zipf frequency.
UNKNOWN_WORD_ZIPF = 3.0
# The weights of log10 of the score and of keyness, relative to that of log10 of the count.
SCORE_WEIGHT, KEYNESS_WEIGHT = 8.0, 1.0
# What an entry's priority loses for each better entry of its category.
REPETITION_PENALTY = 0.5


def select_highlights(lexicon: Lexicon) -> Array:
    """Return `HIGHLIGHT_COUNT` rows: the best few of each category, grouped by category.

    They are the first rows if the lexicon has no others, or is not in the default ranker's order.
    """
    table = lexicon.table
    if len(table) <= HIGHLIGHT_COUNT or not _has_ranker_scores(lexicon):
        return np.arange(min(HIGHLIGHT_COUNT, len(table)))
    priorities = _compute_priorities(lexicon)
    category_ids, _ = intern_values(get_string_column(table, "category"))
    order = np.lexsort((-priorities, category_ids))
    ranks = compute_positions_in_runs(find_run_offsets(category_ids[order]))
    selected = np.argsort(REPETITION_PENALTY * ranks - priorities[order], kind="stable")
    selected = selected[:HIGHLIGHT_COUNT]
    # The category with the best entry comes first.
    best_priorities = priorities[order[selected - ranks[selected]]]
    return np.asarray(order[selected[np.lexsort((selected, -best_priorities))]])


def _has_ranker_scores(lexicon: Lexicon) -> bool:
    """Return False for terms and a trained ranker, which suit the corpus, and for a measure."""
    about, table = lexicon.about, lexicon.table
    settings = about.get("settings") or {}
    is_default = settings.get("method") == "ranker" and "language" in about and about.get("words")
    has_other_order = any(settings.get(name) for name in ("terms", "rank_by", "ranker", "window"))
    has_columns = {"lemmas", "category", "count", "score", "idiomaticity"} <= set(
        table.column_names
    )
    return bool(is_default and has_columns and not has_other_order) and all(
        is_numeric_type(table[name].type) for name in ("count", "score")
    )


def _compute_priorities(lexicon: Lexicon) -> Array:
    """Keyness here is an entry's frequency over the general frequency of its rarest word."""
    table = lexicon.table
    counts, scores = (
        np.nan_to_num(to_numpy(table[name]).astype(float)) for name in ("count", "score")
    )
    statistics = load_reference_statistics(resolve_language(lexicon.about["language"]))
    lemma_lists = pc.split_pattern(get_string_column(table, "lemmas"), " ")
    rows = statistics.find_rows(lemma_lists.flatten())
    word_zipf = np.maximum(statistics.lemma_zipf, statistics.form_zipf)[rows].clip(
        UNKNOWN_WORD_ZIPF
    )
    rarest_zipf = np.minimum.reduceat(word_zipf, to_numpy(lemma_lists.offsets)[:-1])
    log_counts = np.log10(counts.clip(1))
    keyness = log_counts + np.log10(1e9 / lexicon.about["words"]) - rarest_zipf
    return np.asarray(
        log_counts + KEYNESS_WEIGHT * keyness + SCORE_WEIGHT * np.log10(scores.clip(1e-6))
    )

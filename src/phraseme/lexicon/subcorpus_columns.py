"""The columns with each entry's count, rate and keyness in each subcorpus, and its trend."""

import numpy as np
import pyarrow as pa

from phraseme.candidates.count_table import CountTable, CountTableAccumulator
from phraseme.corpus.corpus import ShardView
from phraseme.corpus.subcorpora import GROUP_COUNT, Subcorpora
from phraseme.errors import PhrasemeError
from phraseme.evidence.evidence import Evidence
from phraseme.evidence.keyness import compute_log_ratio
from phraseme.formats.lexicons.columns import FIRST_SEEN_COLUMN, RATE_PREFIX, TREND_COLUMN
from phraseme.lexicon.entries import Headwords, select_entry_variants
from phraseme.lexicon.joined_spellings import find_joined_types
from phraseme.lexicon.trends import PeriodCounts, compute_trends
from phraseme.runtime.arrays import Array, to_arrow_strings
from phraseme.tags import get_tag_ids

MAX_CELL_COUNT = 50_000_000
RATE_DECIMALS = 3


def build_subcorpus_columns(
    evidence: Evidence, headwords: Headwords, entries: Array, subcorpora: Subcorpora
) -> dict[str, Array | pa.Array]:
    """Build `count_NAME`, `per_million_NAME` and `keyness_NAME` for `entries`.

    Keyness is against all other subcorpora. Ordered ones add `trend` and `first_seen`.

    Raises:
        PhrasemeError: The table would have more than `MAX_CELL_COUNT` counts.
    """
    subcorpus_count = len(subcorpora.names)
    if len(entries) * subcorpus_count > MAX_CELL_COUNT:
        raise PhrasemeError(
            f"{len(entries):,} entries in {subcorpus_count:,} subcorpora is too large a table: the "
            f"limit is {MAX_CELL_COUNT:,} cells. Limit the entries with `top`."
        )
    data = _count_by_subcorpus(evidence, headwords, entries, subcorpora)
    counts, sizes = data.counts, np.maximum(data.sizes, 1)
    other_counts = counts.sum(axis=1, keepdims=True) - counts
    keyness = compute_log_ratio(counts, sizes, other_counts, sizes.sum() - sizes).round(2)
    rates = (1e6 * counts / sizes).round(RATE_DECIMALS)
    columns: dict[str, Array | pa.Array] = {}
    if (times := subcorpora.times) is not None:
        # Adding 0.0 turns -0.0 into 0.0.
        columns[TREND_COLUMN] = compute_trends(data, times).round(2) + 0.0
        is_seen = (counts > 0) & np.isfinite(times)
        first_ids = np.where(is_seen.any(axis=1), is_seen.argmax(axis=1), len(times))
        columns[FIRST_SEEN_COLUMN] = to_arrow_strings([*subcorpora.names, ""]).take(first_ids)
    return columns | {
        prefix + name: values[:, column]
        for prefix, values in (("count_", counts), (RATE_PREFIX, rates), ("keyness_", keyness))
        for column, name in enumerate(subcorpora.names)
    }


def _count_by_subcorpus(
    evidence: Evidence, headwords: Headwords, entries: Array, subcorpora: Subcorpora
) -> PeriodCounts:
    """Count each entry in each group of documents, and sum those counts by subcorpus."""
    candidates, width = evidence.candidates, GROUP_COUNT * len(subcorpora.names)
    corpus = candidates.full_corpus
    candidate_rows = headwords.find_entry_rows(entries)
    variants = select_entry_variants(evidence, headwords, entries)
    joined_types, variant_rows = find_joined_types(evidence, variants)
    type_rows = np.full(len(corpus.vocabulary), -1)
    type_rows[joined_types] = candidate_rows[variants.candidates[variant_rows]]
    is_word = ~np.isin(corpus.vocabulary.tags, get_tag_ids("PUNCT", "SYM"))

    def count_shard(view: ShardView) -> tuple[CountTable, Array]:
        matches, columns = candidates.find_matches(view), subcorpora.get_group_ids(view)
        match_rows = candidate_rows[matches.ids]
        # Flat indexes into the table. A row of -1 gives a negative one.
        cells = np.append(
            match_rows * width + columns[matches.starts], type_rows[view.words] * width + columns
        )
        sizes = np.bincount(columns, is_word[view.words], width)
        return CountTable.from_keys(cells[cells >= 0]), sizes

    accumulator, total_sizes = CountTableAccumulator(), np.zeros(width)
    for table, shard_sizes in corpus.map("Counting each subcorpus", count_shard):
        accumulator.add(table)
        total_sizes += shard_sizes
    total, shape = accumulator.merge_all(), (len(entries), len(subcorpora.names))

    def sum_by_subcorpus(values: Array) -> Array:
        return np.bincount(total.keys // GROUP_COUNT, values, shape[0] * shape[1]).reshape(shape)

    return PeriodCounts(
        counts=sum_by_subcorpus(total.counts).astype(np.int64),
        group_sizes=total_sizes.reshape(-1, GROUP_COUNT),
        squared_counts=sum_by_subcorpus(total.counts**2),
        weighted_counts=sum_by_subcorpus(total.counts * total_sizes[total.keys % width]),
    )

"""Filtering, searching and sorting the entries of a lexicon under review."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.formats.lexicons.columns import get_string_column
from phraseme.languages.normalization import normalize_for_search
from phraseme.lexicon.highlights import select_highlights
from phraseme.lexicon.review.entry_cells import EntryCells
from phraseme.lexicon.review.exporting import compute_merged_values
from phraseme.lexicon.review.identity import get_entry_lemmas
from phraseme.lexicon.review.state import (
    ACCEPT,
    MERGED,
    REJECT,
    REMOVED,
    SKIP,
    UNDECIDED,
    ReviewedLexicon,
)
from phraseme.runtime.arrays import (
    Array,
    find_indices,
    intern_values,
    join_columns,
    to_arrow_strings,
    to_numpy,
)
from phraseme.tags import CATEGORIES
from phraseme.webapp.request_bodies import EntryFilters, EntrySort
from phraseme.webapp.search_index import (
    EntrySearchIndex,
    tokenize_search_query,
)
from phraseme.webapp.trends import TrendView

MAX_PATTERN_CHOICES = 100
MAX_NESTED_ENTRIES = 6
MAX_NESTING_WORDS = 20  # The number of subsequences is quadratic in an entry's length.
STATUS_CODES = {
    "undecided": UNDECIDED,
    "accept": ACCEPT,
    "reject": REJECT,
    "skip": SKIP,
    "merged": MERGED,
    "removed": REMOVED,
}
# In a summary, an undecided entry has the same empty status as the decision that reopens it.
_STATUS_NAMES = {code: name for name, code in STATUS_CODES.items()} | {UNDECIDED: ""}


@dataclass(frozen=True)
class EntrySummary:
    """One row of the page's list, with edits and merges applied."""

    key: str
    expression: str
    category: str
    count: int | None
    score: float | None
    status: str
    note: str
    trend: float | None
    sparkline: str  # The heights of its rates over time, joined by spaces.
    translation: str  # The preferred one, or else the best proposal.
    is_translation_approved: bool


class EntryListView:
    """Queries over a `ReviewedLexicon`. Indexes cover the lexicon's rows, which never change.

    Attributes:
        suggested_order: The lexicon's rows as reranked by the decisions, or None before that.
    """

    def __init__(self, review: ReviewedLexicon) -> None:
        self.suggested_order: Array | None = None
        self.trends = TrendView(review.lexicon.table)
        self._review = review
        self._table = review.lexicon.table
        self._expressions = get_string_column(self._table, "expression")
        self._interned_columns = {
            name: intern_values(get_string_column(self._table, name))
            for name in ("category", "pattern")
        }
        self._sort_cache: dict[str, tuple[object, Array]] = {}
        self._merged_counts: dict[tuple[tuple[int, float], ...], float] = {}

    @cached_property
    def cells(self) -> EntryCells:
        return EntryCells(self._review)

    @cached_property
    def search_index(self) -> EntrySearchIndex:
        return EntrySearchIndex(self._table)

    @cached_property
    def categories(self) -> list[str]:
        """The built-in categories, then any others in the lexicon."""
        names = [*CATEGORIES, *self._interned_columns["category"][1].to_pylist()]
        return [name for name in dict.fromkeys(names) if name]

    @cached_property
    def patterns(self) -> list[str]:
        """The most frequent part-of-speech patterns."""
        ids, patterns = self._interned_columns["pattern"]
        top_ids = np.argsort(-np.bincount(ids), kind="stable")[:MAX_PATTERN_CHOICES]
        return [pattern for pattern in patterns.take(top_ids).to_pylist() if pattern]

    @cached_property
    def _initial_order(self) -> Array:
        """The lexicon's highlights, then its other rows in their own order."""
        highlights = select_highlights(self._review.lexicon)
        return np.append(highlights, np.delete(np.arange(len(self._table)), highlights))

    @cached_property
    def _lemmas(self) -> pa.Array:
        return get_entry_lemmas(self._table)

    def find_rows(self, filters: EntryFilters) -> Array:
        """Return the rows that match `filters`, in the order of `filters.sort`."""
        mask, order = self._match_filters(filters), self._get_order(filters.sort)
        words = tokenize_search_query(filters.search)
        if words:
            mask &= self._match_words(words, whole_words=False)
        rows: Array = order[mask[order]]
        if words and filters.sort == "suggested":
            return self._sort_by_relevance(rows, filters.search, words)
        return rows

    def find_exported_rows(self, filters: EntryFilters) -> Array:
        """Like `find_rows`, but a merged entry, which has no row in an export, gives its target."""
        rows = self.find_rows(filters)
        if filters.subset == "merged":
            merges = self._review.get_merges()
            targets = {source: target for target in merges for source in merges[target]}
            rows = np.array(list(dict.fromkeys(targets.get(row, row) for row in rows)), np.int64)
        # The suggested order is a working order, so the export keeps the lexicon's.
        return np.sort(rows) if filters.sort == "suggested" else rows

    def summarize_rows(self, rows: Array | list[int]) -> list[EntrySummary]:
        review, count_overrides = self._review, self._get_count_overrides()
        categories = get_string_column(review.take(rows), "category").to_pylist()
        summaries, trends = [], self.trends.summarize_rows(rows)
        row_list = list(map(int, rows))
        translations = self.cells.list_best_translations(row_list)
        for row, category, (trend, sparkline), (translation, is_approved) in zip(
            row_list, categories, trends, translations, strict=True
        ):
            edits, score = review.get_review(row), review.scores[row]
            count = count_overrides.get(row, review.counts[row])
            summary = EntrySummary(
                key=str(review.keys[row]),
                expression=review.get_headword(row),
                category=edits.new_category or category,
                count=int(count) if np.isfinite(count) else None,
                score=float(score) if np.isfinite(score) else None,
                status=_STATUS_NAMES[int(review.status[row])],
                note=edits.note,
                trend=trend,
                sparkline=sparkline,
                translation=translation,
                is_translation_approved=is_approved,
            )
            summaries.append(summary)
        return summaries

    def find_outer_entries(self, row: int) -> list[EntrySummary]:
        """Return the most frequent entries whose lemmas contain those of `row` contiguously."""
        lemmas = " ".join(self._get_lemma_list(row))
        mask = self.search_index.match_rows(tokenize_search_query(lemmas), whole_words=True)
        rows = np.flatnonzero(mask)
        padded_lemmas = join_columns(" ", self._lemmas.take(rows), " ")
        contains_entry = to_numpy(pc.match_substring(padded_lemmas, f" {lemmas} "))
        is_longer = to_numpy(pc.not_equal(padded_lemmas, f" {lemmas} "))
        return self._summarize_most_frequent(rows[contains_entry & is_longer])

    def find_inner_entries(self, row: int) -> list[EntrySummary]:
        """Return the most frequent entries whose lemmas are a contiguous part of those of `row`."""
        lemmas = self._get_lemma_list(row)
        subsequences = {
            " ".join(lemmas[start:end])
            for start in range(len(lemmas))
            for end in range(start + 2, len(lemmas) + 1)
            if end - start < len(lemmas)
        }
        if not subsequences:
            return []
        is_inner = find_indices(self._lemmas, to_arrow_strings(subsequences)) >= 0
        return self._summarize_most_frequent(np.flatnonzero(is_inner))

    def _get_count_overrides(self) -> dict[int, float]:
        """Return the count of each merge target, with the entries that are merged into it."""
        review, overrides = self._review, {}
        for target, sources in review.get_merges().items():
            rows = [target, *sources]
            key = tuple(zip(rows, np.nan_to_num(review.counts[rows], nan=-1).tolist(), strict=True))
            if key not in self._merged_counts:
                self._merged_counts[key] = compute_merged_values(review, rows).get("count", np.nan)
            overrides[target] = self._merged_counts[key]
        return overrides

    def _get_counts(self) -> Array:
        """Return the count that the list displays for each row."""
        counts, overrides = self._review.counts.copy(), self._get_count_overrides()
        counts[list(overrides)] = list(overrides.values())
        return counts

    def _get_lemma_list(self, row: int) -> list[str]:
        return str(get_entry_lemmas(self._review.take([row]))[0]).split()[:MAX_NESTING_WORDS]

    def _summarize_most_frequent(self, rows: Array) -> list[EntrySummary]:
        order = np.argsort(-self._review.counts[rows], kind="stable")
        return self.summarize_rows(rows[order[:MAX_NESTED_ENTRIES]])

    def _match_filters(self, filters: EntryFilters) -> Array:
        """Return a mask of the rows that match every filter except `search`."""
        review = self._review
        status = "merged" if filters.subset == "merged" else filters.status
        mask: Array = review.status == STATUS_CODES[status] if status else review.status < MERGED
        if filters.subset == "noted":
            noted_rows = [row for row, edits in review.edits.items() if edits.note]
            mask &= np.isin(np.arange(len(review)), noted_rows)
        elif filters.subset == "unlisted":
            mask[: review.lexicon_row_count] = False
        for column, value in (("category", filters.category), ("pattern", filters.pattern)):
            if value:
                mask &= self._match_value(column, value)
        for values, minimum, maximum in (
            (self._get_counts(), filters.min_count, filters.max_count),
            (review.scores, filters.min_score, filters.max_score),
        ):
            if minimum is not None:
                mask &= values >= minimum
            if maximum is not None:
                mask &= values <= maximum
        if filters.known:
            is_known = to_numpy(pc.equal(get_string_column(review.table, "known"), "true"))
            mask &= is_known if filters.known == "known" else ~is_known
        return mask

    def _match_value(self, column: str, value: str) -> Array:
        review = self._review
        ids, distinct_values = self._interned_columns[column]
        unlisted_values = get_string_column(review.table.slice(review.lexicon_row_count), column)
        mask = np.append(
            to_numpy(pc.equal(distinct_values, value))[ids],
            to_numpy(pc.equal(unlisted_values, value)),
        )
        if column == "category":
            for row, edits in review.edits.items():
                if edits.new_category:
                    mask[row] = edits.new_category == value
        return mask

    def _match_words(self, words: list[str], whole_words: bool) -> Array:
        """Search the lexicon's index, then temporary indexes of added entries and of edits."""
        review = self._review
        unlisted_index = EntrySearchIndex(review.table.slice(review.lexicon_row_count))
        mask = np.append(
            self.search_index.match_rows(words, whole_words),
            unlisted_index.match_rows(words, whole_words),
        )
        edited_texts = [
            " ".join([edits.headword, edits.note, *review.get_cells(row).values()])
            for row, edits in review.edits.items()
        ]
        edit_index = EntrySearchIndex(pa.table({"expression": to_arrow_strings(edited_texts)}))
        mask[np.array(list(review.edits), np.int64)] |= edit_index.match_rows(words, whole_words)
        for target, sources in review.get_merges().items():
            mask[target] |= mask[sources].any()
        return mask

    def _sort_by_relevance(self, rows: Array, query: str, words: list[str]) -> Array:
        """Order: the exact expression, added entries, other whole-word matches, substrings."""
        has_whole_words = self._match_words(words, whole_words=True)[rows]
        is_listed = rows < self._review.lexicon_row_count
        listed_rows = rows[has_whole_words & is_listed]
        expressions = pc.utf8_lower(self._expressions.take(listed_rows))
        is_exact = to_numpy(pc.equal(expressions, " ".join(query.lower().split())))
        groups = [
            listed_rows[is_exact],
            rows[has_whole_words & ~is_listed],
            listed_rows[~is_exact],
            rows[~has_whole_words],
        ]
        return np.concatenate(groups)

    def _get_order(self, sort: EntrySort) -> Array:
        """Return every row in the order of `sort`, cached until the sorted values change."""
        review = self._review
        if sort == "suggested":
            order = self._initial_order if self.suggested_order is None else self.suggested_order
            return np.append(order, np.arange(review.lexicon_row_count, len(review)))
        headwords = [(row, edits.headword) for row, edits in review.edits.items() if edits.headword]
        version: object = (len(review), headwords if sort == "expression" else None)
        if sort.endswith("count"):
            unlisted_counts = review.counts[review.lexicon_row_count :].tobytes()
            version = (unlisted_counts, self._get_count_overrides())
        if sort not in self._sort_cache or self._sort_cache[sort][0] != version:
            self._sort_cache[sort] = version, self._compute_order(sort)
        return self._sort_cache[sort][1]

    def _compute_order(self, sort: EntrySort) -> Array:
        review = self._review
        if sort == "expression":
            # Normalizing each distinct word is much faster than normalizing each headword.
            word_lists = pc.split_pattern(review.get_edited_column("expression", "headword"), " ")
            ids, words = intern_values(word_lists.flatten())
            normalized_words = normalize_for_search(words).take(ids)
            normalized_lists = pa.ListArray.from_arrays(word_lists.offsets, normalized_words)
            return to_numpy(pc.sort_indices(pc.binary_join(normalized_lists, " "))).astype(np.int64)
        if sort in ("rising", "falling"):
            trends = self.trends.get_trends(len(review))
            return np.argsort(trends if sort == "falling" else -trends, kind="stable")
        values = self._get_counts() if sort.endswith("count") else review.scores
        return np.argsort(values if sort.startswith("lowest_") else -values, kind="stable")

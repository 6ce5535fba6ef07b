"""One lexicon open in the review page, with a method for each of the page's requests."""

import secrets
import threading
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from phraseme.errors import PhrasemeError
from phraseme.formats.lexicons.columns import is_right_to_left
from phraseme.formats.lexicons.decisions import find_accepted_rows
from phraseme.lexicon.review import actions, importing
from phraseme.lexicon.review.exporting import DECISION_BY_STATUS
from phraseme.lexicon.review.state import ACCEPT, REJECT, REMOVED, ReviewedLexicon
from phraseme.lexicon.review.store import IMPORT_LABEL_PREFIX
from phraseme.runtime.arrays import to_arrow_strings
from phraseme.webapp import request_bodies as bodies
from phraseme.webapp.corpus_state import CorpusLoadState
from phraseme.webapp.downloads import build_download
from phraseme.webapp.entry_details import ConcordancePage, EntryDetailView
from phraseme.webapp.entry_list import STATUS_CODES, EntryListView, EntrySummary
from phraseme.webapp.messages import Notice
from phraseme.webapp.reranking import DecisionReranker
from phraseme.webapp.server import Response

ENTRIES_PER_PAGE = 40

JsonObject = dict[str, Any]


class ReviewSession:
    """Requests arrive on several threads. The caller holds `lock`, except for `rerank_entries`.

    A method that changes the review returns `get_state()`, extended with its own result.
    """

    def __init__(self, name: str, review: ReviewedLexicon) -> None:
        self.name = name
        self.review = review
        self.lock = threading.RLock()
        self.first_page_sent = threading.Event()
        self.load_state = CorpusLoadState()
        self.entry_list = EntryListView(review)
        self._entry_details = EntryDetailView(review, self.entry_list, self.load_state)
        self._rerank_lock = threading.Lock()
        self._id = secrets.token_hex(8)

    def close(self) -> None:
        """Stop loading the corpus, and close the decisions. The caller must not hold `lock`."""
        self.first_page_sent.set()
        self.load_state.status.cancel()
        with self.lock:
            self.review.close()

    def describe_lexicon(self) -> JsonObject:
        lexicon = self.review.lexicon
        return {
            "name": self.name,
            "language": lexicon.about.get("language"),
            "is_right_to_left": is_right_to_left(lexicon.table, lexicon.about),
            "decisions_path": str(self.review.store.path),
            "categories": self.entry_list.categories,
            "patterns": self.entry_list.patterns,
            "has_known_column": "known" in lexicon.table.column_names,
            "has_trends": bool(self.entry_list.trends.periods),
            "conflicts": self._describe_conflicts(),
        }

    def get_state(self) -> JsonObject:
        """Return what the page polls for: the revision, the counts and the corpus's progress."""
        status = self.load_state.status
        return {
            "session_id": self._id,  # It changes when a rerun replaces the lexicon.
            "revision": self.review.revision,
            "counts": {
                name: int(np.count_nonzero(self.review.status == code))
                for name, code in STATUS_CODES.items()
            },
            "corpus": {
                "phase": self.load_state.phase,
                "stage": status.stage,
                "progress": status.progress,
                "error": status.error,
            },
        }

    def get_notices(self) -> list[Notice]:
        return list(self.load_state.status.notices)

    def list_entries(self, body: bodies.EntriesBody) -> JsonObject:
        rows = self.entry_list.find_rows(body.filters)
        # One row more than a page shows whether another page follows.
        new_rows = rows[: len(body.loaded_keys) + ENTRIES_PER_PAGE + 1]
        if body.loaded_keys:
            loaded_rows = self.review.find_rows(to_arrow_strings(body.loaded_keys))
            new_rows = new_rows[~np.isin(new_rows, loaded_rows)]
        entries = self.entry_list.summarize_rows(new_rows[:ENTRIES_PER_PAGE])
        self.first_page_sent.set()
        return {"total": len(rows), "entries": entries, "has_more": len(new_rows) > len(entries)}

    def summarize_entries(self, body: bodies.SummariesBody) -> list[EntrySummary]:
        rows = self.review.find_rows(to_arrow_strings(body.keys))
        return self.entry_list.summarize_rows(rows[rows >= 0])

    def describe_entry(self, body: bodies.EntryBody) -> JsonObject:
        return self._entry_details.describe_entry(self.review.get_row(body.key))

    def get_concordance_page(self, body: bodies.ConcordanceBody) -> ConcordancePage:
        row = self.review.get_row(body.key)
        return self._entry_details.get_concordance_page(row, body.sort, body.offset)

    def set_decision(self, body: bodies.DecideBody) -> JsonObject:
        actions.set_decision(self.review, [self.review.get_row(body.key)], body.decision)
        return self.get_state()

    def set_all_decisions(self, body: bodies.DecideAllBody) -> JsonObject:
        rows = self.entry_list.find_rows(body.filters)
        if len(rows) != body.expected_count:
            raise PhrasemeError(
                f"The list has changed from {body.expected_count:,} entries to {len(rows):,}. "
                "Check it again."
            )
        actions.set_decision(self.review, rows, body.decision)
        return self.get_state()

    def update_entry(self, body: bodies.EditBody) -> JsonObject:
        """Unless `duplicate` in the result is None, nothing has changed: the user must confirm."""
        row = self.review.get_row(body.key)
        if body.headword is not None and not body.is_confirmed:
            other_row = actions.find_duplicate_headword(self.review, row, body.headword)
            if other_row is not None:
                return self.get_state() | {"duplicate": self._summarize_row(other_row)}
        values = {name: value for name, value in vars(body).items() if value is not None}
        actions.update_entry(self.review, row, values)
        return self.get_state() | {"duplicate": None}

    def toggle_translation(self, body: bodies.TranslationBody) -> JsonObject:
        """`form` in the result is None if the entry has no translation at that index."""
        row = self.review.get_row(body.key)
        translations = self._entry_details.list_translations(row)
        if body.index >= len(translations):
            return self.get_state() | {"form": None}
        form = translations[body.index]["form"]
        is_added = actions.toggle_translation(self.review, row, form, body.forbid)
        return self.get_state() | {"form": form, "is_added": is_added}

    def merge_entry(self, body: bodies.MergeBody) -> JsonObject:
        """Unless `question` in the result is None, nothing has changed: the user must confirm."""
        row = self.review.get_row(body.key)
        target_row = self.review.get_row(body.target_key) if body.target_key else None
        question = actions.merge_entry(self.review, row, target_row, body.is_confirmed)
        return self.get_state() | {"question": question}

    def add_entry(self, body: bodies.AddBody) -> JsonObject:
        """`existing` in the result is the entry, as it was, that already has the expression.

        If that is rejected and `body.is_confirmed` is false, nothing changes, and `key` is None.
        """
        expression = actions.validate_expression(body.expression)
        if body.category and body.category not in self.entry_list.categories:
            raise PhrasemeError(f"There is no category {body.category!r}. Reload the page.")
        entry: JsonObject = {"expression": expression, "category": body.category}
        if corpus := self.load_state.corpus:
            tokens = corpus.tag_expression(expression)
            matches = corpus.find_matches(tokens)
            examples = corpus.concordancer.select_examples(matches)
            entry["lemmas"] = " ".join(lemma for _, lemma in tokens)
            entry["count"] = len(matches)
            entry["example"] = examples[0].text if examples else ""
        row = actions.find_existing_entry(self.review, entry)
        existing = None if row is None else self._summarize_row(row)
        needs_confirmation = existing and existing.status == "reject" and not body.is_confirmed
        key = None if needs_confirmation else actions.add_entry(self.review, entry)
        return self.get_state() | {"key": key, "existing": existing}

    def count_added_entries(self, keep_counts: bool = False) -> None:
        """Count the added entries in the loaded corpus; with `keep_counts`, those without a count.

        An entry may have been added before the corpus was loaded, or before the corpus changed.
        """
        review = self.review
        with self.lock:
            rows = [row for row, edits in review.edits.items() if edits.added]
        for row in rows:
            if row < review.lexicon_row_count or (keep_counts and review.counts[row] >= 0):
                continue
            count, example = self._entry_details.count_occurrences(row)
            with self.lock:
                if count != review.counts[row]:
                    review.set_occurrences(row, count, example)

    def undo_action(self) -> JsonObject:
        """`key` in the result is empty unless the action concerned one entry that still exists."""
        label, key = self.review.store.undo()
        changed_count = self.review.refresh()
        is_bulk = changed_count > 1 and not label.startswith("merge")
        is_removed = key and self.review.status[self.review.get_row(key)] == REMOVED
        if is_bulk or is_removed or label.startswith(IMPORT_LABEL_PREFIX):
            key = ""
        return self.get_state() | {"label": label, "key": key}

    def import_file(self, path: Path) -> JsonObject:
        """Import the uploaded copy at `path`, which has the name of the user's file."""
        result = importing.import_file(self.review, path, source=path.name)
        if self.load_state.corpus:
            self.count_added_entries(keep_counts=True)
        conflicts = self._describe_conflicts()
        return self.get_state() | {"changed_count": result.changed_count, "conflicts": conflicts}

    def resolve_conflicts(self, body: bodies.ResolveConflictsBody) -> JsonObject:
        importing.resolve_conflicts(self.review, body.use_file_values)
        return self.get_state()

    def count_exported(self, filters: bodies.EntryFilters) -> JsonObject:
        """Return the size of an export: in a table, and in a format that omits rejected entries."""
        rows, table = self.entry_list.find_exported_rows(filters), self.review.table
        columns = {"decision": to_arrow_strings(DECISION_BY_STATUS).take(self.review.status[rows])}
        if "accepted" in table.column_names:
            columns["accepted"] = table["accepted"].take(rows)
        return {"table": len(rows), "termbase": int(find_accepted_rows(pa.table(columns)).sum())}

    def export_entries(self, body: bodies.ExportBody) -> Response:
        rows = self.entry_list.find_exported_rows(body.filters)
        if not len(rows):
            raise PhrasemeError("There is nothing to export. Accept an entry, or select more.")
        return build_download(self.review, rows, f"{Path(self.name).stem}-reviewed.{body.format}")

    def rerank_entries(self) -> None:
        """Update the suggested order from the decisions, without blocking other requests."""
        with self._rerank_lock:
            status = self.review.status[: self.review.lexicon_row_count].copy()
            rows = np.flatnonzero((status == ACCEPT) | (status == REJECT))
            order = None
            if len(rows):
                scores = self._reranker.compute_scores(rows, status[rows] == ACCEPT)
                order = np.argsort(-scores, kind="stable")
            self.entry_list.suggested_order = order

    @cached_property
    def _reranker(self) -> DecisionReranker:
        return DecisionReranker(self.review.lexicon.table)

    def _summarize_row(self, row: int) -> EntrySummary:
        return self.entry_list.summarize_rows([row])[0]

    def _describe_conflicts(self) -> list[JsonObject]:
        return [conflict._asdict() for conflict in self.review.conflicts]

"""Builds the content of the detail pane from an entry's row and, once it is loaded, the corpus."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from phraseme.errors import PhrasemeError
from phraseme.formats.language_names import get_primary_language
from phraseme.formats.lexicons.concepts import ADMITTED, PREFERRED, parse_form_counts
from phraseme.formats.lexicons.highlighting import highlight_forms
from phraseme.formats.lexicons.termbase_columns import join_terms
from phraseme.lexicon.review.entry_cells import EntryCells
from phraseme.lexicon.review.exporting import compute_merged_values, select_counted_rows
from phraseme.lexicon.review.identity import get_entry_lemmas
from phraseme.lexicon.review.state import ReviewedLexicon
from phraseme.matching.matches import Matches
from phraseme.webapp.concordance import EXAMPLE_COUNT, ConcordanceLine
from phraseme.webapp.corpus_state import CorpusLoadState
from phraseme.webapp.entry_evidence import LoadedEvidence
from phraseme.webapp.entry_list import EntryListView
from phraseme.webapp.entry_matches import merge_matches
from phraseme.webapp.explorer import CorpusExplorer
from phraseme.webapp.parallel_concordance import highlight_pairs
from phraseme.webapp.request_bodies import ConcordanceSort

LINES_PER_PAGE = 20
MATCH_CACHE_SIZE = 8


@dataclass(frozen=True)
class ConcordancePage:
    total: int
    lines: list[ConcordanceLine]


class EntryDetailView:
    """Rows are those of `review`. An entry includes the entries that were merged into it."""

    def __init__(
        self, review: ReviewedLexicon, entry_list: EntryListView, load_state: CorpusLoadState
    ) -> None:
        self._review, self._entry_list, self._load_state = review, entry_list, load_state
        self._find_cached_matches = lru_cache(MATCH_CACHE_SIZE)(self._find_matches)

    @property
    def cells(self) -> EntryCells:
        return self._entry_list.cells

    def list_translations(self, row: int) -> list[dict[str, Any]]:
        """Return the proposals, then the user's other translations, each with its `status`."""
        review = self._review
        rows = [row, *review.get_merges().get(row, [])]
        counts: dict[str, int] = {}
        for cells in map(self.cells.get_values, rows):
            for form, count in parse_form_counts(cells.get("translations", "")):
                counts[form] = counts.get(form, 0) + count
        approved, forbidden = self.cells.get_targets(row)
        statuses = dict.fromkeys(approved, ADMITTED) | dict.fromkeys(approved[:1], PREFERRED)
        statuses |= dict.fromkeys(forbidden, "forbidden")
        return [
            {"form": form, "count": counts.get(form, 0), "status": statuses.get(form, "")}
            for form in dict.fromkeys([*counts, *statuses])
        ]

    def describe_entry(self, row: int) -> dict[str, Any]:
        """Return the JSON object for `row`, without the parts that are not loaded yet."""
        details = self._describe_row(row)
        corpus, evidence = self._load_state.corpus, self._load_state.evidence
        candidate_id = self._get_candidate_id(row, evidence)
        details["is_candidate"] = candidate_id >= 0
        forms = [details["original_expression"], *(item["form"] for item in details["variants"])]
        if pair_index := self._load_state.pair_index:
            details["pairs"] += pair_index.find_pairs(forms)
        details["pairs"] = highlight_pairs(
            details["pairs"],
            forms,
            [translation["form"] for translation in details["translations"]],
            get_primary_language(next(iter(self.cells.columns.targets))),
        )
        if corpus:
            matches = self._get_matches(row)
            examples = details["examples"]
            stored_texts = [line.text for line in examples]
            corpus_examples = corpus.concordancer.select_examples(matches)
            examples += [line for line in corpus_examples if line.text not in stored_texts]
            details["examples"] = examples[:EXAMPLE_COUNT]
            details["dispersion"] = corpus.concordancer.compute_dispersion(matches)
            details["concordance"] = self.get_concordance_page(row, "position", 0)
        if evidence and candidate_id >= 0 and (reasons := evidence.explain_candidate(candidate_id)):
            details["legend"] = evidence.legend
            details["contributions"] = [
                {
                    "family": reason.family,
                    "weight": float(reason.weight),
                    "description": reason.text,
                }
                for reason in reasons
            ]
        return details

    def get_concordance_page(self, row: int, sort: ConcordanceSort, offset: int) -> ConcordancePage:
        concordancer, matches = self._require_corpus().concordancer, self._get_matches(row)
        page = concordancer.sort_matches(matches, sort).take(slice(offset, offset + LINES_PER_PAGE))
        return ConcordancePage(len(matches), concordancer.build_lines(page))

    def count_occurrences(self, row: int) -> tuple[int, str]:
        """Search the corpus for a row that is no candidate. Return its count and best example."""
        matches = self._search_corpus(row)
        examples = self._require_corpus().concordancer.select_examples(matches)
        return len(matches), examples[0].text if examples else ""

    def _describe_row(self, row: int) -> dict[str, Any]:
        """Return the details that need no corpus."""
        review, summarize_rows = self._review, self._entry_list.summarize_rows
        values, edits = review.take([row]).to_pylist()[0], review.get_review(row)
        source_rows = review.get_merges().get(row, [])
        merged_values = compute_merged_values(review, [row, *source_rows])
        variants = merged_values.get("variants", [])

        def get_text(column: str) -> str:
            return str(values.get(column) or "")

        examples = []
        if example := get_text("example"):
            forms = [*(variant["form"] for variant in variants), values["expression"]]
            examples.append(ConcordanceLine(highlight_forms(example, forms), get_text("document")))
        merge_target = None
        if edits.merged_into:
            (merge_target,) = summarize_rows([review.get_row(edits.merged_into)])
        stored_pair = (get_text("aligned_source"), get_text("aligned_target"))
        unlisted_origin = "added" if edits.added else "absent"
        return vars(summarize_rows([row])[0]) | {
            "original_expression": values["expression"],
            "pattern": get_text("pattern"),
            "known": values["known"] if isinstance(values.get("known"), bool) else None,
            "origin": "listed" if row < review.lexicon_row_count else unlisted_origin,
            "variants": variants,
            "trend_details": self._entry_list.trends.describe_row(row),
            "translations": self.list_translations(row),
            "pairs": [stored_pair] if all(stored_pair) else [],
            "fields": self._describe_fields(row),
            "examples": examples,
            "merge_sources": summarize_rows(source_rows),
            "merge_target": merge_target,
            "outer_entries": self._entry_list.find_outer_entries(row),
            "inner_entries": self._entry_list.find_inner_entries(row),
        }

    def _describe_fields(self, row: int) -> list[dict[str, str]]:
        """Return the row's editable cells. The main target language's have a `role`."""
        cells, values = self.cells, self.cells.get_values(row)
        headers = cells.columns.main_target
        values |= dict(zip(headers, map(join_terms, cells.get_targets(row)), strict=True))
        roles = dict(zip(headers, ("target", "forbidden"), strict=True))
        return [
            {"header": header, "value": values.get(header, ""), "role": roles.get(header, "")}
            for header in cells.list_headers()
        ]

    def _require_corpus(self) -> CorpusExplorer:
        if self._load_state.corpus is None:
            raise PhrasemeError("The corpus is not loaded yet.")
        return self._load_state.corpus

    def _get_candidate_id(self, row: int, evidence: LoadedEvidence | None) -> int:
        if evidence and row < self._review.lexicon_row_count:
            return int(evidence.candidate_ids[row])
        return -1

    def _get_matches(self, row: int) -> Matches:
        rows = select_counted_rows(self._review, [row, *self._review.get_merges().get(row, [])])
        return self._find_cached_matches(tuple(rows), self._load_state.evidence is not None)

    def _find_matches(self, rows: tuple[int, ...], has_evidence: bool) -> Matches:
        """Use the matches that discovery counted if there are any, and else search the corpus."""
        evidence = self._load_state.evidence if has_evidence else None
        parts = []
        for row in rows:
            if evidence and (candidate_id := self._get_candidate_id(row, evidence)) >= 0:
                parts.append(evidence.match_index.get_matches(candidate_id))
            else:
                parts.append(self._search_corpus(row))
        return merge_matches(parts)

    def _search_corpus(self, row: int) -> Matches:
        corpus, entry = self._require_corpus(), self._review.take([row])
        alternatives = corpus.tag_expression(str(entry["expression"][0]))
        # The lexicon's lemmas were assigned in context, so they may differ from the tagger's here.
        lemmas = str(get_entry_lemmas(entry)[0]).split()
        if len(lemmas) == len(alternatives):
            for strings, lemma in zip(alternatives, lemmas, strict=True):
                strings.append(lemma)
        return corpus.find_matches(alternatives)

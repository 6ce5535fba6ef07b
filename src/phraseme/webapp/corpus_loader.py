"""Loads a review session's corpus and evidence in the background, through the lexicon's cache."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from phraseme.collocations.counting import CollocationCounts
from phraseme.corpus.corpus import Corpus
from phraseme.corpus.reopening import is_recorded_corpus
from phraseme.errors import PhrasemeError
from phraseme.features.explanation import Reason
from phraseme.lexicon.lexicon import Lexicon
from phraseme.lexicon.review.state import ReviewedLexicon
from phraseme.pipeline.config import DiscoveryConfig
from phraseme.pipeline.scoring import DiscoveryResult
from phraseme.webapp.cache_store import CacheEntry
from phraseme.webapp.cached_corpus import CorpusSource, compute_corpus_key
from phraseme.webapp.entry_evidence import (
    MAX_STORED_EXPLANATIONS,
    build_evidence,
    compute_evidence_key,
    deserialize_evidence,
    rescore_corpus,
    serialize_evidence,
)
from phraseme.webapp.explorer import CorpusExplorer
from phraseme.webapp.messages import Notice, describe_input, describe_warnings
from phraseme.webapp.parallel_concordance import SentencePairIndex
from phraseme.webapp.session import ReviewSession
from phraseme.webapp.tasks import run_in_background

# Reading competes for the CPU, so it waits up to this long for the first page of entries.
FIRST_PAGE_TIMEOUT_SECONDS = 1.0
CORPUS_CHANGED_NOTICE = Notice(
    "The corpus has changed since this lexicon was made. The list has the old counts and scores, "
    "while concordances and evidence come from the current text. Run discovery again to update it."
)
CACHE_FAILED_NOTICE = Notice(
    "The index and the evidence could not be saved beside the lexicon, so they will be computed "
    "again next time. The disk may be full or read-only. Your decisions are not affected."
)


def start_session(
    name: str, review: ReviewedLexicon, source: CorpusSource, result: DiscoveryResult | None = None
) -> ReviewSession:
    """Return a session that is usable at once, while its corpus loads in the background.

    With `result`, the discovery that has just made the lexicon, the corpus is not scored again.
    """
    session = ReviewSession(name, review)
    run_in_background(session.load_state.status, _CorpusLoader(session, source, result).load_all)
    return session


class _CorpusLoader:
    """Fills in `session.load_state`, in the order in which the user needs its parts."""

    def __init__(
        self, session: ReviewSession, source: CorpusSource, result: DiscoveryResult | None
    ) -> None:
        self._session, self._source, self._result = session, source, result
        self._lexicon_path = source.lexicon_path
        self._lexicon, self._state = session.review.lexicon, session.load_state
        self._notices = self._state.status.notices

    def load_all(self) -> None:
        corpus = self._open_corpus()
        explorer = self._state.corpus = CorpusExplorer(corpus)
        if self._lexicon_path and self._source.is_worth_caching(corpus):
            corpus_key = compute_corpus_key(corpus)
            self._try_to_save(lambda: self._source.save_index(corpus))
            self._load_cached_evidence(corpus, corpus_key, self._lexicon_path)
            if corpus.vocabulary.has_universal_tags:
                self._load_cached_collocations(explorer, corpus_key, self._lexicon_path)
        else:
            self._compute_evidence(corpus)

    def _open_corpus(self) -> Corpus:
        lexicon, notices = self._lexicon, self._notices
        notices.extend(describe_warnings(lexicon.warnings))
        if recorded_input := lexicon.about.get("input"):
            notices.extend(describe_input(recorded_input))
        if not self._source.has_index:
            self._session.first_page_sent.wait(FIRST_PAGE_TIMEOUT_SECONDS)
        self._session.entry_list.search_index.match_rows(["a"])  # Build it before the first search.

        corpus = self._source.open_corpus()
        if not recorded_input:
            notices.extend(describe_input(corpus.report.to_dict()))
        if _has_corpus_changed(lexicon, corpus):
            notices.append(CORPUS_CHANGED_NOTICE)
        if lexicon.about.get("settings", {}).get("parallel"):
            try:
                config = DiscoveryConfig.from_metadata(lexicon.about, self._lexicon_path)
                self._state.pair_index = SentencePairIndex(config, lexicon.about)
            except PhrasemeError as error:
                notices.append(Notice(f"Each entry shows one sentence pair only. {error}"))
        return corpus

    def _prepare_search(self) -> None:
        """Load the tagger and the kernels now, and not during the first request."""
        explorer = self._state.corpus
        assert explorer
        explorer.find_matches(explorer.tag_expression("a"))
        self._session.count_added_entries()

    def _compute_evidence(self, corpus: Corpus) -> None:
        self._prepare_search()
        if len(self._lexicon.table):
            result = self._result or rescore_corpus(corpus, self._lexicon, self._lexicon_path)
            self._result = None  # Only the evidence may keep its features in memory.
            self._state.evidence = build_evidence(result, self._lexicon)

    def _load_cached_evidence(self, corpus: Corpus, corpus_key: str, lexicon_path: Path) -> None:
        state, status = self._state, self._state.status

        def explain_unstored(_: int) -> list[Reason]:
            """Score the candidates again. The page asks once more when that is done."""
            if not (status.stage or status.error or status.is_cancelled):
                run_in_background(status, lambda: self._compute_evidence(corpus))
            return []

        entry = CacheEntry(lexicon_path, "evidence")
        try:
            key = compute_evidence_key(corpus_key, self._lexicon, lexicon_path)
        except PhrasemeError:  # The stored settings are invalid, which scoring reports.
            return self._compute_evidence(corpus)
        if arrays := entry.load_arrays(key):
            state.evidence, self._result = deserialize_evidence(arrays, explain_unstored), None
            return self._prepare_search()
        self._compute_evidence(corpus)
        if evidence := state.evidence:
            self._try_to_save(lambda: entry.save_arrays(key, serialize_evidence(evidence)))
            is_complete = len(evidence.candidate_ids) <= MAX_STORED_EXPLANATIONS
            if is_complete and (arrays := entry.load_arrays(key)):  # This frees the features.
                state.evidence = deserialize_evidence(arrays, explain_unstored)
        return None

    def _load_cached_collocations(
        self, explorer: CorpusExplorer, key: str, lexicon_path: Path
    ) -> None:
        entry, finder = CacheEntry(lexicon_path, "collocations"), explorer.finder
        if arrays := entry.load_arrays(key):
            explorer.collocation_counts = CollocationCounts(**arrays)
        else:
            counts = explorer.collocation_counts = finder.count_collocations()
            self._try_to_save(lambda: entry.save_arrays(key, vars(counts)))

    def _try_to_save(self, save: Callable[[], None]) -> None:
        try:
            with suppress(TimeoutError):  # Another server is saving the same entry.
                save()
        except (OSError, PhrasemeError):
            if CACHE_FAILED_NOTICE not in self._notices:
                self._notices.append(CACHE_FAILED_NOTICE)


def _has_corpus_changed(lexicon: Lexicon, corpus: Corpus) -> bool:
    if "corpus_checksum" in lexicon.about:
        return not is_recorded_corpus(lexicon.about, corpus)
    # Lexicons of version 0.1.0 record only the number of words.
    return lexicon.about.get("words") not in (None, corpus.word_count)

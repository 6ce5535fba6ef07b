"""Word sketches and searches in the corpus of a review session."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from phraseme.collocations.counting import CollocationCounts, CollocationFinder
from phraseme.collocations.relations import DIRECTED_RELATIONS
from phraseme.collocations.sketching import Collocates, select_collocates, select_sketch_corpus
from phraseme.corpus.attachment import merge_clitics
from phraseme.corpus.corpus import Corpus
from phraseme.errors import PhrasemeError, require_choice
from phraseme.lexicon.concordance import build_concordance
from phraseme.matching.lookup import find_expression
from phraseme.matching.matches import NO_WORD, Matches
from phraseme.matching.patterns.loading import parse_any_notation
from phraseme.matching.patterns.tree import MAX_PATTERN_SPAN
from phraseme.matching.query import Query
from phraseme.pipeline.absence import tag_expression
from phraseme.tags import TAGS
from phraseme.webapp.concordance import Concordancer
from phraseme.webapp.request_bodies import CollocationQuery, ConcordanceSort

MAX_QUERY_LENGTH = 1000
# Brackets, a gap, a choice, a quoted regex or a tag. Other punctuation may be part of a phrase.
PATTERN_SYNTAX = re.compile(
    rf'[\[\]~]|\(.*\|.*\)|(?<!\S)"\S+"|\b(?:{"|".join(tag for tag in TAGS if tag != "X")})\b'
)


@dataclass(frozen=True)
class SearchResult:
    """`matches` have positions in the corpus of `concordancer`."""

    matches: Matches
    concordancer: Concordancer


def is_pattern(text: str) -> bool:
    """Whether `text` is in the notation of `phraseme.search()`, as opposed to plain words."""
    return bool(PATTERN_SYNTAX.search(text))


class CorpusExplorer:
    """Available once the corpus is read. Its methods may run on several threads.

    Attributes:
        corpus: The corpus as discovery sees it, with its clitics merged.
        concordancer: For positions in `corpus`.
        collocation_counts: The counts for all words, once a large corpus has them. Without them,
            each sketch searches the sentences that have its word.
    """

    def __init__(self, corpus: Corpus) -> None:
        self._segmented_corpus, self.corpus = corpus, merge_clitics(corpus)
        self.concordancer = Concordancer(self.corpus)
        self.collocation_counts: CollocationCounts | None = None
        # Sorting and paging repeat the latest query.
        self._find_cached = lru_cache(1)(self._find_matches)
        self.search = lru_cache(1)(self._search)

    @cached_property
    def finder(self) -> CollocationFinder:
        return CollocationFinder(select_sketch_corpus(self._segmented_corpus, self.corpus))

    def tag_expression(self, expression: str) -> list[list[str]]:
        """Return the lowercase [form, lemma] of each token, by the corpus's tagger."""
        # A Hebrew headword ends in a maqaf if its last word is a prefix.
        tokens = tag_expression(expression.rstrip("־"), self.corpus)
        return [[token.form.lower(), token.lemma.lower()] for token in tokens]

    def find_matches(self, alternatives: list[list[str]]) -> Matches:
        """Return the contiguous matches, given the alternative strings of each token."""
        return find_expression(self.corpus, alternatives)

    def select_collocates(self, word_id: int, top: int) -> Collocates:
        counts = self.collocation_counts or self.finder.count_collocations(word_id)
        return select_collocates(self.finder.words, counts, word_id, top)

    def get_concordancer(self, corpus: Corpus) -> Concordancer:
        """Return the concordancer of the merged or the segmented corpus."""
        return self.concordancer if corpus is self.corpus else self._segmented_concordancer

    @cached_property
    def _segmented_concordancer(self) -> Concordancer:
        return Concordancer(self._segmented_corpus)

    def _search(self, query: str | CollocationQuery, sort: ConcordanceSort) -> SearchResult:
        corpus, matches = self._find_cached(query)
        concordancer = self.get_concordancer(corpus)
        return SearchResult(concordancer.sort_matches(matches, sort), concordancer)

    def _find_matches(self, query: str | CollocationQuery) -> tuple[Corpus, Matches]:
        if isinstance(query, CollocationQuery):
            require_choice("relation", query.relation, DIRECTED_RELATIONS)
            if max(query.word_id, query.collocate_id) >= len(self.finder.words.tags):
                raise PhrasemeError("The corpus has changed. Reload the page.")
            relation = DIRECTED_RELATIONS[query.relation]
            matches = self.finder.find_matches(query.word_id, relation, query.collocate_id)
            return self.finder.corpus, matches
        if is_pattern(query):
            return self._segmented_corpus, _find_pattern(self._segmented_corpus, query)
        return self.corpus, self.find_matches(self.tag_expression(query))


def validate_query(text: str) -> str:
    """Return `text` on one line. Raise if it is empty or too long."""
    text = " ".join(text.encode(errors="replace").decode().split())
    if not 0 < len(text) <= MAX_QUERY_LENGTH:
        raise PhrasemeError(f"Type what to look for, in at most {MAX_QUERY_LENGTH:,} characters.")
    return text


def _find_pattern(corpus: Corpus, text: str) -> Matches:
    # Not `load_patterns`, which would open a file that the text names.
    patterns = parse_any_notation(text).patterns
    if not patterns:
        raise PhrasemeError("The pattern is empty. Try: ADJ NOUN")
    # The matches are not grouped, and grouping by form needs no lemmatizer.
    concordance = build_concordance(corpus, Query(patterns, 1, MAX_PATTERN_SPAN, group_by="form"))
    masks = np.zeros(len(concordance), np.int64)
    for offsets in concordance.offsets.T:
        masks |= (offsets != NO_WORD).astype(np.int64) << offsets.clip(0)
    return Matches(concordance.starts, masks)

"""A query: patterns, and the options that select and group their matches."""

import os
import re
from dataclasses import dataclass, replace

from phraseme.corpus.attachment import merge_clitics
from phraseme.corpus.corpus import Corpus
from phraseme.errors import PhrasemeError, require_choice
from phraseme.matching.patterns.loading import (
    BUILT_IN_PRESETS,
    PRESETS,
    load_built_in_patterns,
    load_dependency_patterns,
    load_patterns,
    load_term_patterns,
)
from phraseme.matching.patterns.tree import MAX_PATTERN_SPAN, Pattern
from phraseme.matching.plain_phrase import expand_plain_phrase, parse_plain_phrase
from phraseme.matching.rules import MAX_DEPENDENCY_GAP, MAX_VERBAL_GAP, exclude_gap_barriers

DEFAULT_MIN_LENGTH, DEFAULT_MAX_LENGTH = 2, 6
MATCH_MODES = ("all", "longest", "shortest")
GROUPINGS = ("lemma", "form", "lemma+tag", "form+tag")
# In `order`, stands for the tokens that have none of the other labels.
OTHER_TOKENS_LABEL = "*"
UNTAGGED_PRESETS = {"ngrams", "words"}


@dataclass(frozen=True)
class Query:
    """What a `Matcher` looks for. docs/reference/patterns.md describes the options."""

    patterns: list[Pattern]
    min_length: int = DEFAULT_MIN_LENGTH
    max_length: int = DEFAULT_MAX_LENGTH
    mode: str = "all"
    overlap: bool = True
    order: tuple[str, ...] = ()
    group_by: str | None = None
    window: int | None = None
    built_in: bool = False  # the patterns are the language pack's, not the user's
    max_gap: int = MAX_PATTERN_SPAN
    finds_terms: bool = False  # the patterns are those of `terms`, so single words match too


class QueryBuilder:
    """Validates a query's options before the corpus is read, and completes it afterwards.

    With `searching`, `patterns` is never a preset's name, and a match may have any length.
    """

    def __init__(
        self,
        searching: bool = False,
        patterns: str | os.PathLike[str] | None = None,
        length: int | str | tuple[int, int] | None = None,
        match: str = "all",
        overlap: bool = True,
        order: str | None = None,
        group_by: str | None = None,
        window: int | None = None,
    ) -> None:
        require_choice("match", match, MATCH_MODES)
        require_choice("group_by", group_by or "lemma", GROUPINGS)
        if window is not None and not 2 <= window <= MAX_PATTERN_SPAN:
            raise PhrasemeError(
                f"`window` must be from 2 to {MAX_PATTERN_SPAN} words, not {window}."
            )
        self.name = ("ngrams" if window else "default") if patterns is None else patterns
        self.searching = searching
        self.parsed_patterns = parsed = load_patterns(self.name, allow_presets=not searching)
        if length is not None:
            lengths = parse_length_range(length)
        elif window:
            lengths = (2, 2)
        elif searching or (parsed and parsed.from_mwetoolkit):
            lengths = (1, MAX_PATTERN_SPAN)
        else:
            lengths = (DEFAULT_MIN_LENGTH, DEFAULT_MAX_LENGTH)
        self.order = tuple(dict.fromkeys(re.findall(r"[^:,\s]+", order or "")))
        labels: set[str] = set()
        if parsed and self.order:
            labels = {OTHER_TOKENS_LABEL}.union(*(pattern.labels for pattern in parsed.patterns))
        if unknown_labels := [label for label in self.order if label not in labels]:
            raise PhrasemeError(
                f"`order` names {unknown_labels[0]!r}, but no pattern has that label."
            )
        self.base_query = Query([], *lengths, match, overlap, self.order, group_by, window)

    def build_search(self, corpus: Corpus) -> tuple[Corpus, Query]:
        """Return the corpus and the query to search with.

        A pattern of plain words matches as in `discover`: across hyphens and attached articles.
        """
        query = self.build_query(corpus)
        is_literal = query.group_by or (
            self.parsed_patterns and self.parsed_patterns.from_mwetoolkit
        )
        phrases = [parse_plain_phrase(pattern, corpus) for pattern in query.patterns]
        if is_literal or not all(phrases):
            return corpus, query
        corpus = merge_clitics(corpus)
        pairs = zip(query.patterns, phrases, strict=True)
        return corpus, replace(
            query, patterns=[expand_plain_phrase(*pair, corpus) for pair in pairs]
        )

    def build_query(self, corpus: Corpus) -> Query:
        """Return the query. Built-in patterns depend on the language and annotation of `corpus`."""
        needs_tags = self.name in (*BUILT_IN_PRESETS, *(PRESETS.keys() - UNTAGGED_PRESETS))
        if needs_tags and not (self.searching or corpus.vocabulary.has_universal_tags):
            raise PhrasemeError(
                "The corpus's tags are missing, or from an unknown tag set. Pass `patterns` that "
                "use its native tags, or `patterns='ngrams'`."
            )
        if self.parsed_patterns:
            return replace(self.base_query, patterns=self.parsed_patterns.patterns)
        patterns = list(map(exclude_gap_barriers, load_built_in_patterns(corpus.language)))
        max_gap = MAX_VERBAL_GAP
        if len(corpus.relation_names) > 1:
            patterns += load_dependency_patterns()
            max_gap = MAX_DEPENDENCY_GAP
        return replace(
            self.base_query,
            patterns=[
                pattern for pattern in patterns if self.name in ("default", pattern.category)
            ],
            built_in=True,
            max_gap=self.base_query.window or max_gap,
        )


def convert_to_term_query(query: Query, corpus: Corpus, keep_patterns: bool) -> Query:
    """Return `query` with the language's term patterns, and with `keep_patterns` its own too.

    It matches every length up to at least the default, because a term's score depends on the
    candidates that it contains and that contain it.
    """
    return replace(
        query,
        patterns=load_term_patterns(corpus.language) + (query.patterns if keep_patterns else []),
        min_length=1,
        max_length=max(query.max_length, DEFAULT_MAX_LENGTH),
        finds_terms=True,
    )


def parse_length_range(length: int | str | tuple[int, int]) -> tuple[int, int]:
    """Return the least and the greatest word count that the option `length` allows."""
    bounds = [int(digits) for digits in re.findall(r"\d{1,9}", str(length))]
    if not (len(bounds) in (1, 2) and 1 <= bounds[0] <= bounds[-1] <= MAX_PATTERN_SPAN):
        raise PhrasemeError(
            f"`length` must be a number or a range such as 2-4, from 1 to {MAX_PATTERN_SPAN}, "
            f"not {length!r}."
        )
    return bounds[0], bounds[-1]

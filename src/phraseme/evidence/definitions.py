"""Sentences that define a candidate: `A checkpoint is a…`, or `…is called a checkpoint`."""

from dataclasses import dataclass

import numpy as np

from phraseme.corpus.corpus import ShardView
from phraseme.corpus.vocabulary import Vocabulary
from phraseme.evidence.evidence import Evidence
from phraseme.evidence.phrase_lookup import find_candidates_at
from phraseme.matching.query import DEFAULT_MAX_LENGTH
from phraseme.runtime.arrays import Array, find_argmax_by_group, match_regex
from phraseme.tags import get_tag_ids

NO_DEFINITION = -1
# A sentence with fewer tokens says too little to define, and one with more is a poor example.
MIN_SENTENCE_LENGTH, MAX_SENTENCE_LENGTH = 7, 70
# The ranks of the two layouts. A sentence that starts with the term reads as its definition.
SUBJECT_RANK, NAMING_RANK = 0, 1


@dataclass(frozen=True)
class Definitions:
    """Arrays with one value per candidate.

    Attributes:
        subject_counts: The sentences in which it is the subject of one of `definition_cues`.
        naming_counts: Its matches that follow one of `naming_cues`.
        positions: The corpus position of its best defining sentence, or `NO_DEFINITION`.
    """

    subject_counts: Array
    naming_counts: Array
    positions: Array


def find_definitions(evidence: Evidence) -> Definitions:
    """Search the corpus for the language's cues. Of equally good sentences, take the first."""
    finder = _DefinitionFinder(evidence)
    shard_results = evidence.corpus.map("Finding definitions", finder.search_shard)
    ids, ranks, positions, sentence_lengths = np.hstack([np.empty((4, 0), int), *shard_results])
    subject_counts, naming_counts = (
        np.bincount(ids[ranks == rank], minlength=len(evidence))
        for rank in (SUBJECT_RANK, NAMING_RANK)
    )
    is_usable = (sentence_lengths >= MIN_SENTENCE_LENGTH) & (
        sentence_lengths <= MAX_SENTENCE_LENGTH
    )
    rows = np.flatnonzero(is_usable)
    rows = rows[np.lexsort((positions[rows], ids[rows]))]
    rows = rows[find_argmax_by_group(ids[rows], -ranks[rows])]
    best_positions = np.full(len(evidence), NO_DEFINITION)
    best_positions[ids[rows]] = positions[rows]
    return Definitions(subject_counts, naming_counts, best_positions)


class _DefinitionFinder:
    """The masks over word types that the search needs, computed once for all shards."""

    def __init__(self, evidence: Evidence) -> None:
        self.candidates = evidence.candidates
        vocabulary, language = evidence.corpus.vocabulary, evidence.corpus.language
        self.definition_cues = _compile_cues(language.definition_cues, vocabulary)
        self.naming_cues = _compile_cues(language.naming_cues, vocabulary)
        self.is_article = _match_forms(vocabulary, language.articles)
        self.is_quote = _match_forms(vocabulary, "[\"'«»]")
        self.is_nominal = np.isin(vocabulary.tags, get_tag_ids("NOUN", "PROPN", "ADJ"))
        self.is_closing_bracket = _match_forms(vocabulary, r"\)")

    def search_shard(self, view: ShardView) -> Array:
        """Return int64 (4, definition_count): candidate, rank, position and sentence length."""
        results = []
        for rank, (ids, starts) in (
            (SUBJECT_RANK, self._find_subjects(view)),
            (NAMING_RANK, self._find_named(view)),
        ):
            ids, starts = ids[ids >= 0], starts[ids >= 0]
            sentences = np.searchsorted(view.sentences, starts, "right") - 1
            lengths = np.diff(view.sentences)[sentences]
            results.append([ids, np.full(len(ids), rank), starts + view.offset, lengths])
        return np.hstack(results)

    def _find_subjects(self, view: ShardView) -> tuple[Array, Array]:
        """Find the candidates that fill a sentence from its start to a cue, but for an article."""
        ends, _ = _find_cues(view, self.definition_cues)
        starts = view.sentences[np.searchsorted(view.sentences, ends, "right") - 1]
        starts = starts + self.is_article[view.words[starts]]
        starts += self.is_quote[view.words.take(starts, mode="clip")]
        # An acronym in brackets may follow the term.
        ends -= 3 * self.is_closing_bracket[view.words.take(ends - 1, mode="clip")]
        ends -= self.is_quote[view.words.take(ends - 1, mode="clip")]
        ids = np.full(len(starts), -1)
        for length in range(1, DEFAULT_MAX_LENGTH + 1):
            rows = np.flatnonzero(ends - starts == length)
            ids[rows] = find_candidates_at(self.candidates, view, starts[rows], length)
        return ids, starts

    def _find_named(self, view: ShardView) -> tuple[Array, Array]:
        """Find the longest candidate after each cue that leaves no noun or adjective behind."""
        _, starts = _find_cues(view, self.naming_cues)
        for is_skipped in (self.is_article, self.is_quote):
            starts += is_skipped[view.words.take(starts, mode="clip")]
        ids = np.full(len(starts), -1)
        for length in range(1, DEFAULT_MAX_LENGTH + 1):
            longer_ids = find_candidates_at(self.candidates, view, starts, length)
            is_complete = ~self.is_nominal[view.words.take(starts + length, mode="clip")]
            ids = np.where((longer_ids >= 0) & is_complete, longer_ids, ids)
        return ids, starts


def _match_forms(vocabulary: Vocabulary, regex: str) -> Array:
    """Return the mask of the word types whose whole lowercase form matches `regex`."""
    return match_regex(vocabulary.lowercase_forms, f"^(?:{regex})$")


def _compile_cues(cues: list[str], vocabulary: Vocabulary) -> list[list[Array]]:
    """Turn each cue, which has a regular expression per word, into masks over the word types."""
    return [[_match_forms(vocabulary, word) for word in cue.split()] for cue in cues]


def _find_cues(view: ShardView, cues: list[list[Array]]) -> tuple[Array, Array]:
    """Return the start and the end of every occurrence of a cue."""
    ranges = [np.empty((2, 0), np.int64)]
    for first_mask, *other_masks in cues:
        starts = np.flatnonzero(first_mask[view.words[: len(view.words) - len(other_masks)]])
        for offset, mask in enumerate(other_masks, 1):
            starts = starts[mask[view.words.take(starts + offset, mode="clip")]]
        ranges.append(np.array([starts, starts + len(other_masks) + 1]))
    starts, ends = np.hstack(ranges)
    return starts, ends

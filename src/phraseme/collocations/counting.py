"""The pass that counts collocations, and the search for the matches of one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from phraseme.candidates.count_table import CountTable, CountTableAccumulator
from phraseme.collocations.dependency_relations import (
    DependencyRelationFinder,
    has_known_dependencies,
)
from phraseme.collocations.pattern_relations import PatternRelationFinder
from phraseme.collocations.relations import (
    CONJUNCT,
    MODIFIER,
    DirectedRelation,
    RelationInstances,
)
from phraseme.collocations.words import WordTable
from phraseme.corpus.corpus import Corpus, ShardView
from phraseme.errors import PhrasemeError
from phraseme.evidence.occurrences import compute_example_penalties, compute_sentence_penalties
from phraseme.matching.automaton import NOMINAL, VERBAL
from phraseme.matching.matches import Matches
from phraseme.matching.patterns.tree import MAX_PATTERN_SPAN
from phraseme.runtime.arrays import Array, sort_with_order, take_unchecked

# A count table's key is `relation << 2 * WORD_BITS | head word << WORD_BITS | dependent word`.
WORD_BITS = 30
# An example's rank is `penalty << PENALTY_SHIFT | position << DISTANCE_BITS | biased distance`.
PENALTY_SHIFT, DISTANCE_BITS = 52, 7
MAX_PENALTY = 1000


@dataclass(frozen=True)
class CollocationCounts:
    """(n,) columns, with a row for each distinct relation, head and dependent.

    Attributes:
        relations: Indexes into `RELATIONS`.
        heads: Word ids. In a coordination, the lower id is the head.
        dependents: Word ids.
        counts: The number of instances.
        example_positions: The corpus position of the head in the best example.
        example_distances: The dependent's position there, minus the head's.
    """

    relations: Array
    heads: Array
    dependents: Array
    counts: Array
    example_positions: Array
    example_distances: Array

    def take(self, rows: Array) -> "CollocationCounts":
        return CollocationCounts(*(column[rows] for column in vars(self).values()))


class CollocationFinder:
    """Uses the dependencies of each parsed sentence, and the language's patterns for the others."""

    def __init__(self, corpus: Corpus) -> None:
        if not corpus.vocabulary.has_universal_tags:
            raise PhrasemeError(
                "A word sketch needs universal part-of-speech tags, which this corpus lacks. "
                "Tag it with `phraseme.tag()`."
            )
        self.corpus, self.words = corpus, WordTable(corpus)
        self._patterns = PatternRelationFinder(corpus)
        is_parsed = has_known_dependencies(corpus)
        self._dependencies = DependencyRelationFinder(corpus) if is_parsed else None

    def count_collocations(self, word_id: int | None = None) -> CollocationCounts:
        """Count the collocations of all words, or only those of `word_id`."""
        type_masks = [] if word_id is None else [self.words.select_types(word_id)]

        def count_shard(view: ShardView) -> CountTable:
            keys, heads, dependents = self._find_instances(view, type_masks)
            if word_id is not None:
                _, head_words, dependent_words = _unpack_keys(keys)
                rows = (head_words == word_id) | (dependent_words == word_id)
                keys, heads, dependents = keys[rows], heads[rows], dependents[rows]
            ranks = self._rank_examples(view, heads, dependents)
            return CountTable.from_examples(*sort_with_order(keys), ranks[:, None])

        accumulator = CountTableAccumulator()
        for table in self.corpus.map("Counting collocations", count_shard):
            accumulator.add(table)
        total = accumulator.merge_all()
        relations, head_words, dependent_words = _unpack_keys(total.keys)
        positions, distances = np.divmod(
            total.values[:, 1] % (1 << PENALTY_SHIFT), 1 << DISTANCE_BITS
        )
        distances = (distances - MAX_PATTERN_SPAN).astype(np.int8)
        counts = total.counts.astype(np.uint32)
        return CollocationCounts(
            relations, head_words, dependent_words, counts, positions, distances
        )

    def find_matches(self, word_id: int, relation: DirectedRelation, collocate_id: int) -> Matches:
        """Return the instances of one collocation in text order, with corpus positions."""
        pair = [int(word_id), int(collocate_id)][:: 1 if relation.word_is_head else -1]
        head_word, dependent_word = sorted(pair) if relation.relation == CONJUNCT else pair
        key = relation.relation << 2 * WORD_BITS | head_word << WORD_BITS | dependent_word
        type_masks = list(map(self.words.select_types, pair))

        def find_in_shard(view: ShardView) -> Matches:
            keys, heads, dependents = self._find_instances(view, type_masks)
            rows = keys == key
            matches = build_pair_matches(heads[rows] + view.offset, dependents[rows] - heads[rows])
            return matches.take(np.lexsort((matches.masks, matches.starts)))

        return Matches.concatenate(list(self.corpus.map("Searching", find_in_shard)))

    @cached_property
    def _type_penalties(self) -> Array:
        return compute_example_penalties(self.corpus.vocabulary)

    def _find_instances(
        self, view: ShardView, type_masks: list[Array]
    ) -> tuple[Array, Array, Array]:
        """Search the sentences that have a word type of each of `type_masks`.

        Returns each instance's key, and the token indexes of its head and its dependent.
        """
        is_selected = np.ones(len(view.sentences) - 1, bool)
        for mask in type_masks:
            tokens = np.flatnonzero(take_unchecked(mask, view.words))
            sentences = np.searchsorted(view.sentences, tokens, "right") - 1
            is_selected &= np.bincount(sentences, minlength=len(is_selected)) > 0
        sentence_ids, parts = np.flatnonzero(is_selected), []
        if self._dependencies and len(sentence_ids):
            instances, sentence_ids = self._dependencies.find_instances(view, sentence_ids)
            parts.append(instances)
        if len(sentence_ids):
            parts.append(self._patterns.find_instances(view, sentence_ids))
        relations, heads, dependents = RelationInstances.concatenate(parts)

        word_ids = self.words.ids_by_type
        head_words = word_ids[VERBAL][view.words[heads]]
        readings = np.where(relations == MODIFIER, NOMINAL, VERBAL)
        dependent_words = word_ids[readings, view.words[dependents]]
        swap = (relations == CONJUNCT) & (head_words > dependent_words)
        head_words[swap], dependent_words[swap] = dependent_words[swap], head_words[swap]
        heads[swap], dependents[swap] = dependents[swap], heads[swap]
        keys = relations << 2 * WORD_BITS | head_words << WORD_BITS | dependent_words
        # A match's token mask must hold both words.
        rows = (heads != dependents) & (np.abs(dependents - heads) < MAX_PATTERN_SPAN)
        return keys[rows], heads[rows], dependents[rows]

    def _rank_examples(self, view: ShardView, heads: Array, dependents: Array) -> Array:
        """The lowest rank has a plain sentence of moderate length, and the two words close."""
        penalties = compute_sentence_penalties(view, self._type_penalties).astype(np.int64)
        distances = dependents - heads
        sentences = np.searchsorted(view.sentences, heads, "right") - 1
        penalties = np.minimum(penalties[sentences] + np.abs(distances), MAX_PENALTY)
        positions = (heads + view.offset) << DISTANCE_BITS | distances + MAX_PATTERN_SPAN
        return np.asarray(penalties << PENALTY_SHIFT | positions)


def build_pair_matches(head_positions: Array, distances: Array) -> Matches:
    """Return two-token matches. A distance is the dependent's position minus the head's."""
    distances = distances.astype(np.int64)
    return Matches(head_positions + np.minimum(distances, 0), 1 << np.abs(distances) | 1)


def _unpack_keys(keys: Array) -> tuple[Array, Array, Array]:
    word_mask = (1 << WORD_BITS) - 1
    return (
        (keys >> 2 * WORD_BITS).astype(np.int8),
        (keys >> WORD_BITS & word_mask).astype(np.int32),
        (keys & word_mask).astype(np.int32),
    )

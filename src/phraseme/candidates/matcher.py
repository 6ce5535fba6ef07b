"""Finding a query's matches in a shard, each with the key of its candidate."""

from dataclasses import replace

import numpy as np

from phraseme.candidates.keys import compute_keys
from phraseme.candidates.lemma_vocabulary import LemmaVocabulary
from phraseme.corpus.corpus import Corpus, ShardView
from phraseme.matching.automaton import compile_patterns
from phraseme.matching.constraints import ConstraintFilter
from phraseme.matching.dependencies import filter_dependency_connected
from phraseme.matching.matches import NO_WORD, Matches, expand_masks, find_lowest_bit
from phraseme.matching.overlaps import select_disjoint_matches
from phraseme.matching.patterns.tree import MAX_PATTERN_SPAN, Pattern, iter_token_nodes
from phraseme.matching.query import OTHER_TOKENS_LABEL, Query
from phraseme.matching.walk import MatchLimits, walk_automaton
from phraseme.runtime.arrays import find_argmax_by_group


class Matcher:
    """Runs a query. Patterns share one automaton, except those whose matches need filtering."""

    def __init__(self, query: Query, corpus: Corpus, lemma_vocabulary: LemmaVocabulary) -> None:
        self.query, self.lemma_vocabulary = query, lemma_vocabulary
        self._codes = np.ascontiguousarray(lemma_vocabulary.codes[lemma_vocabulary.ids_by_type].T)
        self._limits = MatchLimits(
            query.min_length, query.max_length, query.window or MAX_PATTERN_SPAN, query.max_gap
        )
        filters_every_pattern = query.mode != "all" or not query.overlap or bool(query.order)
        shared_group: list[Pattern] = []
        separate_groups: list[list[Pattern]] = []
        for pattern in query.patterns:
            has_constraints = any(token.constraints for token in iter_token_nodes(pattern.node))
            is_anchored = pattern.at_sentence_start or pattern.at_sentence_end
            if filters_every_pattern or has_constraints or is_anchored:
                separate_groups.append([pattern])
            else:
                shared_group.append(pattern)
        has_shared_group = bool(shared_group) or not separate_groups
        self._groups = [shared_group, *separate_groups] if has_shared_group else separate_groups
        self._automata = [
            compile_patterns(group, corpus, query.order, allow_gaps=bool(query.window))
            for group in self._groups
        ]
        self._filters = [ConstraintFilter(automaton, corpus) for automaton in self._automata]
        self._needs_filtering = bool(separate_groups) or self._automata[0].has_edge_gaps

    def __call__(self, view: ShardView) -> Matches:
        """Return the matches in text order. `label_masks` has one column per `query.order`."""
        if self._needs_filtering:
            matches = self._find_filtered_matches(view)
        else:
            batches = walk_automaton(self._automata[0], view, self._codes, self._limits)
            matches = Matches.concatenate(list(batches))
        return filter_dependency_connected(matches, view) if self.query.built_in else matches

    def _find_filtered_matches(self, view: ShardView) -> Matches:
        group_matches = []
        for group, automaton, constraint_filter in zip(
            self._groups, self._automata, self._filters, strict=True
        ):
            batches = []
            for batch in walk_automaton(automaton, view, self._codes, self._limits):
                valid_matches = constraint_filter.apply(_filter_anchored(batch, group, view), view)
                batches.append(self._select_by_mode(valid_matches))
            matches = Matches.concatenate(batches)
            if not self.query.overlap:
                matches = matches.take(select_disjoint_matches(matches))
            group_matches.append(self._reorder_by_labels(matches, view))
        return _deduplicate(Matches.concatenate(group_matches))

    def _select_by_mode(self, matches: Matches) -> Matches:
        """Keep the longest or shortest match at each start, by span and then by token count."""
        if self.query.mode == "all" or not len(matches):
            return matches
        sizes = matches.spans.astype(np.int32) * (MAX_PATTERN_SPAN + 1) + matches.token_counts
        priorities = sizes if self.query.mode == "longest" else -sizes
        return matches.take(find_argmax_by_group(matches.starts, priorities))

    def _reorder_by_labels(self, matches: Matches, view: ShardView) -> Matches:
        """Keep the tokens of the labels in `query.order`, and key each match in that order."""
        order = self.query.order
        label_masks = matches.label_masks[:, : len(order)] & matches.masks[:, None]
        if not order:
            return replace(matches, label_masks=label_masks)
        labelled = np.zeros_like(matches.masks)
        for column in label_masks.T:
            column &= ~labelled
            labelled |= column
        if OTHER_TOKENS_LABEL in order:
            unlabelled, unlabelled_column = (
                matches.masks & ~labelled,
                order.index(OTHER_TOKENS_LABEL),
            )
        else:
            # A match that has none of the labels keeps all its tokens.
            unlabelled, unlabelled_column = matches.masks * (labelled == 0), 0
        label_masks[:, unlabelled_column] |= unlabelled
        offsets, readings = expand_masks(label_masks), matches.flags & 1
        type_ids = view.words[matches.starts[:, None] + offsets]
        lemma_ids = self.lemma_vocabulary.ids_by_type[readings[:, None], type_ids]
        lemma_ids = np.where(offsets == NO_WORD, NO_WORD, lemma_ids)
        keys = compute_keys(lemma_ids, self.lemma_vocabulary.codes, readings)
        return replace(matches, keys=keys, masks=labelled | unlabelled, label_masks=label_masks)


def _filter_anchored(matches: Matches, group: list[Pattern], view: ShardView) -> Matches:
    if any(pattern.at_sentence_start for pattern in group):
        matches = matches.take(np.isin(matches.starts, view.sentences))
    if any(pattern.at_sentence_end for pattern in group):
        matches = matches.take(np.isin(matches.starts + matches.spans, view.sentences))
    return matches


def _deduplicate(matches: Matches) -> Matches:
    """Start each match at its first kept token, and keep one match per token set and reading."""
    shifts = find_lowest_bit(matches.masks)
    matches = replace(
        matches,
        starts=matches.starts + shifts,
        masks=matches.masks >> shifts,
        label_masks=matches.label_masks >> shifts[:, None],
    )
    sort_columns = (matches.flags & 1, matches.masks, matches.starts)
    order = np.lexsort(sort_columns)
    is_first = np.ones(len(order), bool)
    is_first[1:] = np.any([np.diff(column[order]) for column in sort_columns], axis=0)
    return matches.take(order[is_first])

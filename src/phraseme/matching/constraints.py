"""Filtering matches by back-references and dependency heads, which an automaton cannot test."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.corpus.corpus import Corpus, ShardView
from phraseme.matching.automaton import Automaton
from phraseme.matching.matches import Matches, find_lowest_bit
from phraseme.matching.patterns.tree import LabelConstraint
from phraseme.matching.token_classes import MISSING_ATTRIBUTE_MESSAGES, build_relation_regex
from phraseme.runtime.arrays import Array, intern_values, join_columns, match_regex, to_numpy


class ConstraintFilter:
    """Applies the `LabelConstraint`s of an automaton to its matches."""

    def __init__(self, automaton: Automaton, corpus: Corpus) -> None:
        self._layers = automaton.layers
        self._constraints = [layer for layer in self._layers if isinstance(layer, LabelConstraint)]
        # For a constraint on a word type's attribute, the id of each type's value.
        self._value_ids: dict[LabelConstraint, Array] = {}
        for constraint in self._constraints:
            if constraint.attribute not in ("head", "deprel"):
                values = corpus.vocabulary.get_attribute(constraint.attribute)
                values = values if constraint.is_case_sensitive else pc.utf8_lower(values)
                self._value_ids[constraint] = intern_values(values)[0]
            elif len(corpus.relation_names) == 1:
                raise constraint.location.make_error(MISSING_ATTRIBUTE_MESSAGES["deprel"])

    def apply(self, matches: Matches, view: ShardView) -> Matches:
        """Keep the matches in which each constraint holds for every token that carries it.

        A label on several tokens refers to the first.
        """
        for constraint in self._constraints:
            source_masks = matches.label_masks[:, self._layers.index(constraint)].copy()
            target_masks = matches.label_masks[:, self._layers.index(constraint.label)]
            is_valid = (source_masks == 0) | (target_masks != 0) | constraint.is_negated
            rows = np.flatnonzero((source_masks != 0) & (target_masks != 0))
            while len(rows):
                sources = matches.starts[rows] + find_lowest_bit(source_masks[rows])
                targets = matches.starts[rows] + find_lowest_bit(target_masks[rows])
                holds = self._evaluate(constraint, view, sources, targets)
                is_valid[rows] = holds != constraint.is_negated
                source_masks[rows] &= source_masks[rows] - 1
                rows = rows[is_valid[rows] & (source_masks[rows] != 0)]
            matches = matches.take(is_valid)
        return matches

    def _evaluate(
        self, constraint: LabelConstraint, view: ShardView, sources: Array, targets: Array
    ) -> Array:
        """Test each pair of token indexes, ignoring `constraint.is_negated`."""
        if constraint.attribute != "head":
            if constraint in self._value_ids:
                values = self._value_ids[constraint][view.words]
            else:
                values = view.get_relation_ids()
            return np.asarray(values[sources] == values[targets])
        if (relations := view.shard.relations) is None:
            return np.zeros(len(sources), bool)
        heads, names = (relations[column].combine_chunks() for column in ("head", "deprel"))
        pair_ids, pairs = intern_values(join_columns(heads, "\t", names))
        sentence_starts = view.sentences[np.searchsorted(view.sentences, targets, "right") - 1]
        edges = pair_ids[sources].astype(np.int64) << 32 | targets - sentence_starts + 1
        return np.isin(edges, _encode_edges(pairs, constraint.relation))


def _encode_edges(pairs: pa.Array, relation_regex: str) -> Array:
    """Return `pair index << 32 | head number` for each dependency that matches `relation_regex`.

    A pair is a token's `;`-separated heads, a tab, and its `;`-separated relations.
    """
    edges = [
        (pair_index << 32 | int(head), name)
        for pair_index, pair in enumerate(pairs.to_pylist())
        for head, name in zip(*(part.split(";") for part in pair.split("\t")), strict=False)
        if head.isdecimal() and len(head) < 9
    ]
    table = pa.array(edges, pa.struct([("edge", pa.int64()), ("name", pa.string())]))
    regex = build_relation_regex(relation_regex)
    is_selected = match_regex(table.field("name"), regex, ignore_case=True)
    return np.asarray(to_numpy(table.field("edge"))[is_selected])

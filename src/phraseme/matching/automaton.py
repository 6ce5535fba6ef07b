"""Compiling patterns to one automaton over token classes.

Each `TokenNode` of each pattern becomes a position (Glushkov's construction), and a state is a set
of positions, stored as the bits of an integer. The automaton is deterministic except for the role
in which a token is consumed: kept or in a gap, and with which labels.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from phraseme.corpus.corpus import Corpus
from phraseme.errors import PhrasemeError
from phraseme.matching.matches import NO_WORD
from phraseme.matching.patterns.tree import (
    MAX_EXPANDED_TOKENS,
    AlternationNode,
    LabelConstraint,
    Pattern,
    PatternNode,
    RepeatNode,
    SequenceNode,
    TokenNode,
)
from phraseme.matching.token_classes import TokenClasses, build_token_classes
from phraseme.runtime.arrays import Array
from phraseme.tags import CATEGORIES

DEAD, START = 0, 1
# Columns of `Automaton.states`. ACCEPTS is the first of three, one per reading.
ROLE, ALTERNATIVE, ACCEPTS, READINGS = 0, 1, 2, 5
# The readings of a match. The first two also select a word type's lemma id.
NOMINAL, VERBAL, INVERTED = range(3)
# The lowest bit of a role: the token belongs to the match, and not to a gap.
KEPT = 1
# The category index of a pattern that names no category.
UNCATEGORISED = len(CATEGORIES)
MAX_STATES, MAX_LAYERS = 20_000, 30
# A run of n optional tokens costs n² position visits, though it has only n states. A visit costs
# one step, plus one per POSITIONS_PER_STEP positions, because the bit sets grow with the pattern.
MAX_COMPILE_STEPS, POSITIONS_PER_STEP = 3_000_000, 2_000
TOO_COMPLEX = "The patterns are too complex to compile. Shorten their repeats, or use fewer."


@dataclass(frozen=True)
class Automaton:
    """Transition tables for one corpus's vocabulary.

    Attributes:
        classes: The input alphabet.
        transitions: (state_count, class_count) uint16: the next state.
        states: (state_count, 6) int32. Per state: the ROLE of the token that led to it; an
            ALTERNATIVE state that consumes that token in another role; for each reading the
            category index that the state ACCEPTS, or -1; and a bit for each of those READINGS.
        layers: The labels and constraints that have a bit in a role, in order, above KEPT.
        has_edge_gaps: Whether a match can begin or end with a gap.
    """

    classes: TokenClasses
    transitions: Array
    states: Array
    layers: list[str | LabelConstraint]
    has_edge_gaps: bool

    def find_categories(self, type_ids: Array, is_verbal: Array) -> Array:
        """Return the category index under which each row is accepted with no gap, or -1.

        `type_ids` is (n, width), padded with NO_WORD. The patterns must have no labels.
        """
        is_kept = self.states[:, ROLE] & KEPT
        kept_states = np.where(is_kept, np.arange(len(self.states)), self.states[:, ALTERNATIVE])
        kept_states[START] = DEAD
        states = np.full(len(type_ids), START)
        for column in type_ids.T:
            next_states = kept_states[self.transitions[states, self.classes.by_type[column]]]
            states = np.where(column == NO_WORD, states, next_states)
        return np.asarray(self.states[states, ACCEPTS + is_verbal])


class _Fragment(NamedTuple):
    """The positions that can begin and end a subpattern, as bit sets."""

    first: int
    last: int
    is_nullable: bool


class _PositionGraph:
    """The positions of the patterns, each with the bit set of those that can follow it."""

    def __init__(self) -> None:
        self.tokens: list[TokenNode] = []
        self.follow: list[int] = []
        self._step_count = 0

    def add(self, node: PatternNode) -> _Fragment:
        match node:
            case TokenNode():
                if len(self.tokens) == MAX_EXPANDED_TOKENS:
                    raise PhrasemeError(TOO_COMPLEX)
                bit = 1 << len(self.tokens)
                self.tokens.append(node)
                self.follow.append(0)
                return _Fragment(bit, bit, False)
            case SequenceNode(children):
                return self._concatenate([self.add(child) for child in children])
            case AlternationNode(children):
                firsts, lasts, nullables = zip(*map(self.add, children), strict=True)
                return _Fragment(sum(firsts), sum(lasts), any(nullables))
            case RepeatNode(child, min_count, max_count):
                copy_count = max(min_count, 1) if max_count is None else max_count
                copies = [self.add(child) for _ in range(copy_count)]
                if max_count is None:
                    self._connect(copies[-1].last, copies[-1].first)
                optional_copies = [copy._replace(is_nullable=True) for copy in copies[min_count:]]
                return self._concatenate(copies[:min_count] + optional_copies)

    def insert_gaps(self) -> None:
        """Allow a gap of any length between any two tokens."""
        for position, successors in enumerate(self.follow[:]):
            if successors:
                gap = self.add(TokenNode(is_gap=True)).first
                self.follow[position] = self.follow[-1] = successors | gap

    def iter_positions(self, bit_set: int) -> Iterator[int]:
        """Yield the positions in `bit_set`, and count them against MAX_COMPILE_STEPS."""
        self._step_count += bit_set.bit_count() * (1 + len(self.tokens) // POSITIONS_PER_STEP)
        if self._step_count > MAX_COMPILE_STEPS:
            raise PhrasemeError(TOO_COMPLEX)
        while bit_set:
            yield (bit_set & -bit_set).bit_length() - 1
            bit_set &= bit_set - 1

    def _concatenate(self, fragments: list[_Fragment]) -> _Fragment:
        # Right to left, each position is connected once, however many nullable fragments follow.
        suffix = _Fragment(0, 0, True)
        for fragment in reversed(fragments):
            self._connect(fragment.last, suffix.first)
            suffix = _Fragment(
                fragment.first | (suffix.first if fragment.is_nullable else 0),
                suffix.last | (fragment.last if suffix.is_nullable else 0),
                fragment.is_nullable and suffix.is_nullable,
            )
        return suffix

    def _connect(self, sources: int, targets: int) -> None:
        for position in self.iter_positions(sources):
            self.follow[position] |= targets


def compile_patterns(
    patterns: list[Pattern],
    corpus: Corpus,
    labels: tuple[str, ...] = (),
    allow_gaps: bool = False,
) -> Automaton:
    """Build the automaton by subset construction.

    `labels` get the first layers, before those that the patterns' constraints refer to. With
    `allow_gaps`, any tokens may lie between two tokens of a pattern.
    """
    graph = _PositionGraph()
    fragments = [graph.add(pattern.node) for pattern in patterns]
    if allow_gaps:
        graph.insert_gaps()
    classes = build_token_classes(graph.tokens, corpus)
    layers, positions_by_role = _assign_roles(graph.tokens, labels)
    initial_positions = sum(fragment.first for fragment in fragments)
    final_positions = sum(fragment.last for fragment in fragments)
    patterns_by_position = {
        position: pattern
        for pattern, fragment in zip(patterns, fragments, strict=True)
        for position in graph.iter_positions(fragment.last)
    }

    # A state is identified by the positions that can come next and its row of `Automaton.states`,
    # so position sets that behave alike share one state.
    states = [(0, 0, DEAD, -1, -1, -1), (initial_positions, 0, DEAD, -1, -1, -1)]
    state_ids: dict[tuple[int, ...], int] = {}

    def add_states(entered: int) -> int:
        """Add one state per role among the `entered` positions, chained by ALTERNATIVE."""
        state_id = DEAD
        for role, role_positions in positions_by_role.items():
            if not (positions := entered & role_positions):
                continue
            successors, accepted = 0, [-1, -1, -1]
            for position in graph.iter_positions(positions):
                successors |= graph.follow[position]
            for position in graph.iter_positions(positions & final_positions):
                pattern = patterns_by_position[position]
                reading = pattern.is_verbal + pattern.is_inverted
                if accepted[reading] < 0:
                    accepted[reading] = (*CATEGORIES, None).index(pattern.category)
            state = (successors, role, state_id, accepted[0], accepted[1], accepted[2])
            state_id = state_ids.setdefault(state, len(states))
            if state_id == len(states):
                states.append(state)
        if len(states) > MAX_STATES:
            raise PhrasemeError(TOO_COMPLEX)
        return state_id

    state_ids_by_entered: dict[int, int] = {}
    transition_rows: dict[int, list[int]] = {}
    for successors, *_ in states:  # `states` grows during the loop: it is the work list.
        if successors not in transition_rows:
            entered_by_class = [successors & positions for positions in classes.positions]
            for entered in sorted(set(entered_by_class).difference(state_ids_by_entered)):
                state_ids_by_entered[entered] = add_states(entered)
            transition_rows[successors] = [*map(state_ids_by_entered.__getitem__, entered_by_class)]
    gap_positions = sum(bits for role, bits in positions_by_role.items() if not role & KEPT)
    state_table = np.array([state[1:] for state in states])
    readings = (state_table[:, ACCEPTS:] >= 0) @ (1 << np.array([NOMINAL, VERBAL, INVERTED]))
    return Automaton(
        classes,
        np.array([transition_rows[state[0]] for state in states], np.uint16),
        np.column_stack([state_table, readings]).astype(np.int32),
        layers,
        has_edge_gaps=bool(gap_positions & (initial_positions | final_positions)),
    )


def _assign_roles(
    tokens: list[TokenNode], labels: tuple[str, ...]
) -> tuple[list[str | LabelConstraint], dict[int, int]]:
    """Return the layers, and the bit set of positions for each role."""
    constraints = [constraint for token in tokens for constraint in token.constraints]
    referenced_labels = [constraint.label for constraint in constraints]
    all_layers: list[str | LabelConstraint] = [*labels, *constraints, *referenced_labels]
    layers = list(dict.fromkeys(all_layers))
    if len(layers) > MAX_LAYERS:
        raise PhrasemeError(TOO_COMPLEX)
    positions_by_role: dict[int, int] = {}
    for position, token in enumerate(tokens):
        token_layers = (*token.labels, *token.constraints)
        role = sum(2 << index for index, layer in enumerate(layers) if layer in token_layers)
        role |= 0 if token.is_gap else KEPT
        positions_by_role[role] = positions_by_role.get(role, 0) | 1 << position
    return layers, positions_by_role

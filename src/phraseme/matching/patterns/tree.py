"""The syntax tree of a pattern, shared by all notations."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import TypeAlias

import pyarrow as pa

from phraseme.errors import PhrasemeError
from phraseme.runtime.arrays import match_regex, to_arrow_strings

# A match's token mask is one non-negative int64.
MAX_PATTERN_SPAN = 63
MAX_NESTING_DEPTH = 50
# Limits on a tree after its definitions and repeats are expanded.
MAX_EXPANDED_TOKENS, MAX_TREE_DEPTH = 20_000, 100
TOO_COMPLEX = "the pattern is too complex. Shorten it and its repeats, or nest it less"
QUANTIFIER_REGEX = re.compile(r"\{(\d{1,9})\}|\{(\d{0,9}),(\d{0,9})\}")
QUANTIFIER_SHORTHANDS = {"?": "{0,1}", "*": "{0,}", "+": "{1,}"}


@dataclass(frozen=True)
class SourceLocation:
    """A position in a pattern's source text, for error messages."""

    source: str
    line: str = ""
    column: int = 0

    def make_error(self, problem: str) -> PhrasemeError:
        """Return an error that quotes the line, if there is one, with a caret at the column."""
        if not self.line:
            return PhrasemeError(f"{self.source}: {problem}.")
        start = max(self.column - 60, 0)
        excerpt = self.line[start : self.column + 30].replace("\t", " ")
        caret = " " * (self.column - start) + "^"
        return PhrasemeError(f"{self.source}:{self.column + 1}: {problem}.\n  {excerpt}\n  {caret}")


@dataclass(frozen=True)
class Condition:
    """A test that `regex` matches the whole value of a token's `attribute`, in any letter case.

    `attribute` is form, lemma, word (either of those), stem, tag, upos, xpos, pos, feats or deprel.
    """

    attribute: str
    regex: str
    is_negated: bool = False
    location: SourceLocation = field(default=SourceLocation("pattern"), compare=False)

    def __post_init__(self) -> None:
        validate_regex(self.regex, self.location)


@dataclass(frozen=True)
class LabelConstraint:
    """A test against the token labelled `label`: an equal `attribute`, or having it as head."""

    attribute: str
    label: str
    is_negated: bool = False
    relation: str = ".*"  # a regex for the dependency relation, if `attribute` is "head"
    is_case_sensitive: bool = False
    location: SourceLocation = field(default=SourceLocation("pattern"), compare=False)


@dataclass(frozen=True)
class TokenNode:
    """One token that passes all conditions and constraints. A gap is left out of the match."""

    conditions: tuple[Condition, ...] = ()
    is_gap: bool = False
    labels: tuple[str, ...] = ()
    constraints: tuple[LabelConstraint, ...] = ()

    @classmethod
    def from_tests(cls, tests: list[Condition | LabelConstraint]) -> "TokenNode":
        return cls(
            conditions=tuple(test for test in tests if isinstance(test, Condition)),
            constraints=tuple(test for test in tests if isinstance(test, LabelConstraint)),
        )


@dataclass(frozen=True)
class SequenceNode:
    children: tuple["PatternNode", ...]


@dataclass(frozen=True)
class AlternationNode:
    children: tuple["PatternNode", ...]


@dataclass(frozen=True)
class RepeatNode:
    child: "PatternNode"
    min_count: int
    max_count: int | None  # None is unbounded


PatternNode: TypeAlias = TokenNode | SequenceNode | AlternationNode | RepeatNode


@dataclass(frozen=True)
class Pattern:
    """One line of a pattern file."""

    node: PatternNode
    # With None, each candidate gets the category that the built-in patterns give it.
    category: str | None = None
    is_verbal: bool = True
    at_sentence_start: bool = False
    at_sentence_end: bool = False
    is_inverted: bool = False  # the last token is cited first: "decisions were made"
    location: SourceLocation = field(default=SourceLocation("pattern"), compare=False)

    def __post_init__(self) -> None:
        tokens, labels = list(iter_token_nodes(self.node)), self.labels
        if all(token.is_gap for token in tokens):
            raise self.location.make_error(
                "the pattern has only gaps, so a match would keep no word. "
                "To keep any word, write [form=.+]"
            )
        for constraint in (constraint for token in tokens for constraint in token.constraints):
            if constraint.label not in labels:
                raise constraint.location.make_error(f"no word is labelled {constraint.label!r}")

    @property
    def labels(self) -> set[str]:
        return {label for token in iter_token_nodes(self.node) for label in token.labels}


def validate_regex(regex: str, location: SourceLocation) -> None:
    """Raise PhrasemeError at `location` unless RE2 accepts `regex`."""
    try:
        _compile_regex(regex)
    except pa.ArrowInvalid as error:
        raise location.make_error(str(error).lower()) from error
    except UnicodeError as error:
        raise location.make_error("this is not valid text. Type it in UTF-8") from error


@lru_cache(1024)
def _compile_regex(regex: str) -> None:
    match_regex(to_arrow_strings([""]), regex)


def iter_token_nodes(root: PatternNode) -> Iterator[TokenNode]:
    """Yield each token node once, however often a definition refers to it."""
    # Definitions make the tree a DAG. Comparing nodes by value would expand it.
    stack, visited_ids = [root], {id(root)}
    while stack:
        node = stack.pop()
        if isinstance(node, TokenNode):
            yield node
            continue
        for child in [node.child] if isinstance(node, RepeatNode) else node.children:
            if id(child) not in visited_ids:
                visited_ids.add(id(child))
                stack.append(child)


def check_complexity(root: PatternNode, location: SourceLocation) -> PatternNode:
    """Return `root`, or raise if it expands past MAX_EXPANDED_TOKENS or MAX_TREE_DEPTH.

    A few definitions or repeats that refer to each other can expand exponentially.
    """
    stack, token_count = [(root, 1, 1)], 0
    while stack:
        node, copy_count, depth = stack.pop()
        if isinstance(node, TokenNode):
            token_count += copy_count
        elif isinstance(node, RepeatNode):
            repeat_count = max(node.max_count or node.min_count, 1)
            stack.append((node.child, copy_count * repeat_count, depth + 1))
        else:
            stack += [(child, copy_count, depth + 1) for child in node.children]
        if token_count > MAX_EXPANDED_TOKENS or depth > MAX_TREE_DEPTH:
            raise location.make_error(TOO_COMPLEX)
    return root


def apply_quantifier(node: PatternNode, quantifier: str, location: SourceLocation) -> PatternNode:
    """Repeat `node` by `?`, `*`, `+`, `{2}` or `{1,3}`. mwetoolkit's lazy forms mean the same."""
    quantifier = quantifier[:1] + quantifier[1:].removesuffix("?")
    braces = QUANTIFIER_SHORTHANDS.get(quantifier, quantifier.replace(" ", ""))
    if not (bounds := QUANTIFIER_REGEX.fullmatch(braces)):
        raise location.make_error(f"{quantifier!r} is not a repeat such as ?, *, + or {{1,3}}")
    exact, lower, upper = bounds.groups()
    min_count = int(exact or lower or 0)
    max_count = int(exact or upper) if exact or upper else None
    if min_count > (MAX_PATTERN_SPAN if max_count is None else min(max_count, MAX_PATTERN_SPAN)):
        raise location.make_error(
            f"a repeat runs from low to high, within {MAX_PATTERN_SPAN} words"
        )
    if max_count is not None and max_count > MAX_PATTERN_SPAN:
        max_count = None
    return check_complexity(RepeatNode(node, min_count, max_count), location)


def as_gap(node: PatternNode) -> PatternNode:
    return map_token_nodes(node, lambda token: replace(token, is_gap=True))


def add_label(node: PatternNode, label: str) -> PatternNode:
    return map_token_nodes(node, lambda token: replace(token, labels=(*token.labels, label)))


def map_token_nodes(node: PatternNode, function: Callable[[TokenNode], TokenNode]) -> PatternNode:
    """Return a copy of the tree with `function` applied to each token node."""
    if isinstance(node, TokenNode):
        return function(node)
    if isinstance(node, RepeatNode):
        return replace(node, child=map_token_nodes(node.child, function))
    children = tuple(map_token_nodes(child, function) for child in node.children)
    return replace(node, children=children)

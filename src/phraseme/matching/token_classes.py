"""The automaton's alphabet: classes of word types and relations that pass the same conditions."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.corpus.corpus import Corpus, ShardView
from phraseme.corpus.vocabulary import Vocabulary
from phraseme.formats.tagged.blocks import ABSENT
from phraseme.matching.patterns.tree import Condition, TokenNode
from phraseme.matching.rules import GAP_BARRIER_ATTRIBUTE, find_gap_barriers
from phraseme.runtime.arrays import (
    Array,
    find_run_offsets,
    intern_values,
    match_regex,
    take_unchecked,
    to_arrow_strings,
)
from phraseme.runtime.workers import Workers
from phraseme.tagging.word_types import PLACEHOLDER
from phraseme.tags import TAGS

# A regex that only lists literal words.
WORD_LIST_REGEX = re.compile(r"[\w'’|-]{1,200}")
WORD_LIST_BATCH_SIZE = 100  # RE2 rejects a very long regex.
# Added to every position that is not a gap. No notation can write it.
NOT_PLACEHOLDER = Condition("placeholder", "", is_negated=True)
MISSING_ATTRIBUTE_MESSAGES = {
    "feats": "the corpus has no morphological features",
    "xpos": "the corpus has only universal tags",
    "deprel": "the corpus has no dependency relations",
}


@dataclass(frozen=True)
class TokenClasses:
    """A token's class is `by_type[type id]`, plus `by_relation[relation id]` if that is set."""

    by_type: Array  # (type_count,) int32
    by_relation: Array | None  # (relation_count,) int32, if a pattern tests relations
    positions: list[int]  # per class, the bit set of pattern positions that it can fill

    def classify(self, view: ShardView) -> Array:
        """Return the (token_count,) int32 class of each token."""
        classes = take_unchecked(self.by_type, view.words)
        if self.by_relation is not None:
            classes += self.by_relation.take(view.get_relation_ids())
        return classes


def build_token_classes(tokens: list[TokenNode], corpus: Corpus) -> TokenClasses:
    """Evaluate the conditions of the pattern positions `tokens` once per word type and relation."""
    type_conditions, relation_conditions = (
        [
            tuple(test for test in token.conditions if (test.attribute == "deprel") == is_relation)
            for token in tokens
        ]
        for is_relation in (False, True)
    )
    type_conditions = [
        tests if token.is_gap else (*tests, NOT_PLACEHOLDER)
        for token, tests in zip(tokens, type_conditions, strict=True)
    ]
    evaluator = _TypeEvaluator(corpus.vocabulary, set().union(*type_conditions))
    by_type, type_positions = _partition_values(
        type_conditions, len(corpus.vocabulary), evaluator.evaluate, corpus.workers
    )
    if not any(relation_conditions):
        return TokenClasses(by_type, None, type_positions)
    names = corpus.relation_names
    by_relation, relation_positions = _partition_values(
        relation_conditions, len(names), partial(_evaluate_relation, names=names), corpus.workers
    )
    positions = [left & right for left in relation_positions for right in type_positions]
    return TokenClasses(by_type, by_relation * np.int32(len(type_positions)), positions)


def _partition_values(
    conjunctions: list[tuple[Condition, ...]],
    value_count: int,
    evaluate: Callable[[Condition], Array],
    workers: Workers,
) -> tuple[Array, list[int]]:
    """Return each value's class, and per class the bit set of `conjunctions` that it passes."""
    # Values are grouped by their conditions first, so conjunctions run once per group.
    conditions = list(dict.fromkeys(test for tests in conjunctions for test in tests))
    bits = np.zeros((len(conditions) // 8 + 1, value_count), np.uint8)
    for index, passes in enumerate(workers.map(evaluate, conditions)):
        bits[index // 8] |= (passes ^ conditions[index].is_negated) * np.uint8(1 << index % 8)
    group_ids, group_samples = _group_equal_columns(bits)
    unpacked = np.unpackbits(bits[:, group_samples], axis=0, bitorder="little")
    by_condition = dict(zip(conditions, unpacked, strict=False))
    all_true = np.ones(len(group_samples), bool)
    by_conjunction = {
        tests: np.all([all_true, *map(by_condition.__getitem__, tests)], axis=0)
        for tests in dict.fromkeys([(), *conjunctions])
    }
    class_ids, samples = _group_equal_columns(np.packbits([*by_conjunction.values()], axis=0))
    matrix = np.array([by_conjunction[tests][samples] for tests in conjunctions], bool)
    rows = np.packbits(matrix.reshape(-1, len(samples)).T, axis=1, bitorder="little")
    return class_ids.take(group_ids), [int.from_bytes(row.tobytes(), "little") for row in rows]


def _group_equal_columns(bits: Array) -> tuple[Array, Array]:
    """Return a group id per column of a uint8 matrix, and each group's first column index."""
    buffers = [None, pa.py_buffer(np.ascontiguousarray(bits.T))]
    ids, _ = intern_values(pa.Array.from_buffers(pa.binary(len(bits)), bits.shape[1], buffers))
    return ids, find_run_offsets(np.maximum.accumulate(ids))[:-1]


def build_relation_regex(regex: str) -> str:
    """Extend `regex` to subtypes (`obl` matches `obl:tmod`) and to `;`-separated relations."""
    return f"^(?:.*;)?(?:{regex})(?:[:;].*)?$"


def _evaluate_relation(condition: Condition, names: pa.Array) -> Array:
    if len(names) == 1:
        raise condition.location.make_error(MISSING_ATTRIBUTE_MESSAGES["deprel"])
    return match_regex(names, build_relation_regex(condition.regex), ignore_case=True)


def _match_fully(values: pa.Array, regex: str) -> Array:
    return match_regex(values, f"^(?:{regex})$", ignore_case=True)


class _TypeEvaluator:
    """Evaluates conditions on every word type.

    Most conditions list a few words. One scan finds the types that are in any such list, and each
    of those conditions then runs on that subset only.
    """

    def __init__(self, vocabulary: Vocabulary, conditions: set[Condition]) -> None:
        self._vocabulary = vocabulary
        forms, lemmas = vocabulary.forms, vocabulary.lemmas
        self._columns = {"form": [forms], "lemma": [lemmas], "word": [forms, lemmas]}
        columns = [forms, lemmas]
        if any(condition.attribute == "stem" for condition in conditions):
            self._columns["stem"] = [vocabulary.lowercase_stems]
            columns.append(vocabulary.lowercase_stems)
        self._word_lists = {
            condition.regex
            for condition in conditions
            if condition.attribute in self._columns and WORD_LIST_REGEX.fullmatch(condition.regex)
        }
        word_lists, is_listed = sorted(self._word_lists), np.zeros(len(vocabulary), bool)
        for start in range(0, len(word_lists), WORD_LIST_BATCH_SIZE):
            regex = "|".join(word_lists[start : start + WORD_LIST_BATCH_SIZE])
            for values in columns:
                is_listed |= _match_fully(values, regex)
        self._listed_ids = np.flatnonzero(is_listed)

    def evaluate(self, condition: Condition) -> Array:
        """Return (type_count,) bool, ignoring `condition.is_negated`."""
        if condition == NOT_PLACEHOLDER:
            return self._vocabulary.has_note(PLACEHOLDER)
        if condition.attribute == GAP_BARRIER_ATTRIBUTE:
            return find_gap_barriers(self._vocabulary)
        if condition.attribute not in self._columns:
            return _evaluate_tag(condition, self._vocabulary)
        passes = np.zeros(len(self._vocabulary), bool)
        for values in self._columns[condition.attribute]:
            if condition.regex in self._word_lists:
                subset = values.take(self._listed_ids)
                passes[self._listed_ids] |= _match_fully(subset, condition.regex)
            else:
                passes |= _match_fully(values, condition.regex)
        return passes


def _evaluate_tag(condition: Condition, vocabulary: Vocabulary) -> Array:
    """Evaluate a condition on tag, upos, xpos, pos or feats. Raise if the corpus lacks it."""
    attribute, match = condition.attribute, partial(_match_fully, regex=condition.regex)
    is_universal = set(re.split(r"[|()]", condition.regex.upper())) <= {*TAGS, ""}
    if attribute == "upos" or (attribute == "tag" and is_universal):
        passes = np.asarray(match(to_arrow_strings(TAGS))[vocabulary.tags])
        if passes.any() or vocabulary.has_universal_tags:
            return passes

    # A tag that is not universal belongs to the corpus's native tag set.
    column = vocabulary.get_attribute("xpos" if attribute in ("tag", "upos") else attribute)
    ids, values = intern_values(column)
    is_absent = pc.all(pc.equal(values, ABSENT)).as_py()
    if is_absent and attribute in MISSING_ATTRIBUTE_MESSAGES:
        raise condition.location.make_error(MISSING_ATTRIBUTE_MESSAGES[attribute])
    passes = match(values)[ids]
    if attribute != "feats" and not passes.any():
        # Fall back on the other tag set: pos=NOUN works on Penn tags, and pos=NN on CoNLL-U.
        passes = match(to_arrow_strings(TAGS))[vocabulary.tags]
        passes &= is_universal or attribute == "tag"
        if attribute == "pos":
            passes |= match(vocabulary.get_attribute("xpos"))
        if attribute == "tag" and not (passes.any() or is_universal):
            # Capitals that are no tag are an acronym or a letter: "IT support", "vitamin D".
            passes = _match_fully(vocabulary.forms, rf"(?-i)(?:{condition.regex})[s.]?")
        is_valid_tag = is_universal and vocabulary.has_universal_tags
        if attribute in ("tag", "upos") and not (passes.any() or is_valid_tag):
            frequent_tags = values.take(np.argsort(-np.bincount(ids, vocabulary.counts))[:12])
            suggestions = " ".join(TAGS if is_absent else frequent_tags.to_pylist())
            raise condition.location.make_error(
                f"no word has the tag {condition.regex}. Try: {suggestions}"
            )
    return passes

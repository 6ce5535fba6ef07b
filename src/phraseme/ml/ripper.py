"""RIPPER (Cohen, 1995) for numeric features and one positive class.

Each rule is grown on two thirds of the uncovered rows and pruned on the rest, until the description
length exceeds its minimum by a margin. Optimization passes then compare each rule with a revision
and a replacement.
"""

from math import log2
from typing import NamedTuple

import numpy as np

from phraseme.runtime.arrays import Array

OPTIMIZATION_PASS_COUNT = 2
MAX_SURPLUS_BITS = 64
MIN_COVERED_POSITIVES = 2


class ThresholdTest(NamedTuple):
    """`value >= threshold` if `is_lower_bound`, and otherwise `value <= threshold`."""

    column: int
    is_lower_bound: bool
    threshold: float


Rule = tuple[ThresholdTest, ...]


class Ripper:
    """A rule learner for one training set. Sets of rows are boolean masks.

    Args:
        features: float64 (row_count, feature_count), all finite.
        labels: bool (row_count,).
        random: The source of the splits into growing and pruning sets.
    """

    def __init__(self, features: Array, labels: Array, random: np.random.Generator) -> None:
        self._columns = np.ascontiguousarray(features.T)
        self._labels = labels
        self._random = random
        # Each column is sorted once; growing a rule only filters these orders.
        self._sort_orders = np.argsort(self._columns, axis=1, kind="stable")
        self._possible_test_count = sum(2 * len(np.unique(column)) for column in self._columns)
        self._coverage_cache: dict[Rule, Array] = {(): np.ones(len(labels), bool)}

    def fit(self) -> list[Rule]:
        """Learn the rule set. A row is positive if it passes all tests of any rule."""
        rules = self._extend_rule_set([])
        for _ in range(OPTIMIZATION_PASS_COUNT):
            for index in range(len(rules)):
                rules[index] = self._optimize_rule(rules, index)
            rules = self._remove_costly_rules(self._extend_rule_set(rules))
        return [_remove_redundant_tests(rule) for rule in rules]

    def _get_coverage(self, rule: Rule) -> Array:
        if rule not in self._coverage_cache:
            column, is_lower_bound, threshold = rule[-1]
            values = self._columns[column]
            passes = values >= threshold if is_lower_bound else values <= threshold
            self._coverage_cache[rule] = self._get_coverage(rule[:-1]) & passes
        return self._coverage_cache[rule]

    def _compute_union_coverage(self, rules: list[Rule]) -> Array:
        covered = np.zeros(len(self._labels), bool)
        for rule in rules:
            covered |= self._get_coverage(rule)
        return covered

    def _count_classes(self, rows: Array) -> tuple[int, int]:
        """Count the positive and the negative rows of a mask."""
        positive_count = int(np.count_nonzero(rows & self._labels))
        return positive_count, int(np.count_nonzero(rows)) - positive_count

    def _split_rows(self, rows: Array) -> tuple[Array, Array]:
        """Split each class into a growing set (two thirds) and a pruning set (one third)."""
        pruning_set = np.zeros_like(rows)
        for label in (True, False):
            shuffled = self._random.permutation(np.flatnonzero(rows & (self._labels == label)))
            pruning_set[shuffled[::3]] = True
        return rows & ~pruning_set, pruning_set

    def _grow_rule(self, rule: Rule, rows: Array) -> Rule:
        """Append the test with the highest FOIL gain until no negative row is covered."""
        rows, orders = rows & self._get_coverage(rule), list(self._sort_orders)
        while True:
            positive_count, negative_count = self._count_classes(rows)
            if not (positive_count and negative_count):
                return rule
            orders = [order[rows[order]] for order in orders]
            test = self._find_best_test(orders, positive_count)
            if test is None:
                return rule
            rule += (test,)
            rows = rows & self._get_coverage(rule)

    def _find_best_test(self, orders: list[Array], positive_count: int) -> ThresholdTest | None:
        """Maximize FOIL gain. `orders` has the covered rows, sorted by each column in turn."""
        row_count = len(orders[0])
        prior_log_precision = np.log2((positive_count + 1) / (row_count + 1))
        best_test, best_gain, best_positive_count = None, 0.0, 0
        for column, order in enumerate(orders):
            values = self._columns[column, order]
            boundaries = np.flatnonzero(values[1:] > values[:-1])
            if not len(boundaries):
                continue
            positives_below = np.cumsum(self._labels[order])[boundaries]
            for is_lower_bound in (False, True):
                positives = positive_count - positives_below if is_lower_bound else positives_below
                sizes = row_count - boundaries - 1 if is_lower_bound else boundaries + 1
                gains = positives * (np.log2((positives + 1) / (sizes + 1)) - prior_log_precision)
                index = gains.argmax()
                if gains[index] > best_gain:
                    threshold = float(values[boundaries[index] + is_lower_bound])
                    best_test = ThresholdTest(column, is_lower_bound, threshold)
                    best_gain, best_positive_count = gains[index], positives[index]
        return best_test if best_positive_count >= MIN_COVERED_POSITIVES else None

    def _prune_rule(self, rule: Rule, rows: Array, by_accuracy: bool) -> Rule:
        """Keep the best prefix: by the accuracy of the rule set, or else by its own precision."""

        def score_prefix(prefix: Rule) -> float:
            positive_count, negative_count = self._count_classes(rows & self._get_coverage(prefix))
            if by_accuracy:
                return positive_count - negative_count
            return (positive_count + 1) / (positive_count + negative_count + 2)

        prefixes = (rule[:length] for length in range(1, len(rule) + 1))
        return max(prefixes, key=score_prefix, default=())

    def _extend_rule_set(self, rules: list[Rule]) -> list[Rule]:
        """Add rules for the positive rows that `rules` leave uncovered."""
        rules, min_bits = list(rules), self._compute_description_length(rules)
        while True:
            uncovered = ~self._compute_union_coverage(rules)
            if not self._count_classes(uncovered)[0]:
                return rules
            growing_set, pruning_set = self._split_rows(uncovered)
            rule = self._grow_rule((), growing_set)
            rule = self._prune_rule(rule, pruning_set, by_accuracy=False)
            positives, negatives = self._count_classes(uncovered & self._get_coverage(rule))
            bits = self._compute_description_length([*rules, rule])
            if not rule or positives <= negatives or bits > min_bits + MAX_SURPLUS_BITS:
                return rules
            rules.append(rule)
            min_bits = min(min_bits, bits)

    def _optimize_rule(self, rules: list[Rule], index: int) -> Rule:
        """Choose among `rules[index]`, its revision and a replacement by description length."""
        earlier, original, later = rules[:index], rules[index], rules[index + 1 :]
        growing_set, pruning_set = self._split_rows(~self._compute_union_coverage(earlier))
        pruning_set &= ~self._compute_union_coverage(later)
        alternatives = [
            self._prune_rule(self._grow_rule(prefix, growing_set), pruning_set, by_accuracy=True)
            for prefix in (original, ())
        ]

        def compute_cost(rule: Rule) -> float:
            reduced = self._remove_costly_rules([*earlier, rule, *later], first_index=index + 1)
            return self._compute_description_length(reduced)

        return min(filter(None, [original, *alternatives]), key=compute_cost)

    def _remove_costly_rules(self, rules: list[Rule], first_index: int = 0) -> list[Rule]:
        """From the last rule back to `first_index`, drop each that does not save bits."""
        min_bits = self._compute_description_length(rules)
        for index in reversed(range(first_index, len(rules))):
            remaining = rules[:index] + rules[index + 1 :]
            bits = self._compute_description_length(remaining)
            if bits <= min_bits:
                rules, min_bits = remaining, bits
        return rules

    def _compute_description_length(self, rules: list[Rule]) -> float:
        """Count the bits that encode the rules and their errors (Quinlan, 1995)."""
        theory_bits, possible_count = 0.0, self._possible_test_count
        for length in map(len, filter(None, rules)):
            length_bits = log2(length) + (2 * log2(log2(length)) if length > 1 else 0)
            test_bits = _count_subset_bits(possible_count, length, min(length / possible_count, 1))
            # Halved, because many of the possible tests are redundant.
            theory_bits += 0.5 * (length_bits + test_bits)
        covered = self._compute_union_coverage(rules)
        true_positives, false_positives = self._count_classes(covered)
        false_negatives, true_negatives = self._count_classes(~covered)
        positive_share = (true_positives + false_negatives) / len(covered)
        # The covered and the uncovered rows: size, errors, and expected share of all errors.
        groups = [
            (true_positives + false_positives, false_positives, positive_share),
            (false_negatives + true_negatives, false_negatives, 1 - positive_share),
        ]
        larger, smaller = sorted(groups, reverse=True)
        larger_size, larger_errors, error_share = larger
        smaller_size, smaller_errors, _ = smaller
        expected_error_rate = error_share * (false_positives + false_negatives) / larger_size
        observed_error_rate = smaller_errors / max(smaller_size, 1)
        return (
            theory_bits
            + log2(len(covered) + 1)
            + _count_subset_bits(larger_size, larger_errors, expected_error_rate)
            + _count_subset_bits(smaller_size, smaller_errors, observed_error_rate)
        )


def _count_subset_bits(set_size: float, subset_size: float, probability: float) -> float:
    """Count the bits that identify a subset, if each element is in it with `probability`."""
    bits = -subset_size * log2(probability) if probability > 0 else 0
    return bits - ((set_size - subset_size) * log2(1 - probability) if probability < 1 else 0)


def _remove_redundant_tests(rule: Rule) -> Rule:
    """Keep the last test for each column and direction, which is the tightest."""
    return tuple({(test.column, test.is_lower_bound): test for test in rule}.values())

"""Threshold rules over association measures, and their model file."""

import operator
import os
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from phraseme.evidence.evidence import Features
from phraseme.ml.model_files import read_model, write_model
from phraseme.runtime.arrays import Array

FORMAT_VERSION = 1
COMPARISONS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}


class RuleCondition(NamedTuple):
    """A test such as `dice > 0.02`. `comparison` is a key of `COMPARISONS`."""

    measure: str
    comparison: str
    threshold: float

    def __str__(self) -> str:
        return f"{self.measure} {self.comparison} {self.threshold:.6g}"


@dataclass(frozen=True, repr=False)
class Rules:
    """Rules that accept a candidate if it meets every condition of any one rule.

    `train_rules` returns them, and `discover(model=...)` takes them. Their file can be edited.

    Attributes:
        rules: The conditions of each rule.
        precisions: Each rule's precision on the training set, which is its candidates' score.
        about: The training settings, and the cross-validated scores.

    Examples:
        >>> import json
        >>> rule = {"tests": ["t > 5.57", "dice > 0.02"], "precision": 0.68}
        >>> with open("rules.json", "w") as file:
        ...     json.dump({"format": 1, "kind": "rules", "rules": [rule]}, file)
        >>> phraseme.Rules.load("rules.json")
        1. t > 5.57 and dice > 0.02  (precision 0.68)
    """

    rules: list[list[RuleCondition]]
    precisions: list[float]
    about: dict[str, Any]

    @property
    def measures(self) -> list[str]:
        """The distinct measures that the rules test."""
        return list(dict.fromkeys(condition.measure for rule in self.rules for condition in rule))

    def find_first_matching_rule(self, measures: Features, candidate_count: int) -> Array:
        """Apply the rules.

        Args:
            measures: The values of each of `self.measures`, one per candidate.
            candidate_count: The number of candidates.

        Returns:
            For each candidate, the 1-based number of the first rule that accepts it, or 0.
        """
        rule_numbers = np.zeros(candidate_count, np.int64)
        for number, rule in reversed(list(enumerate(self.rules, 1))):
            is_accepted = np.ones(candidate_count, bool)
            for measure, comparison, threshold in rule:
                is_accepted &= COMPARISONS[comparison](measures[measure], threshold)
            rule_numbers[is_accepted] = number
        return rule_numbers

    def __repr__(self) -> str:
        lines = []
        for index, (rule, precision) in enumerate(zip(self.rules, self.precisions, strict=True)):
            conditions = " and ".join(map(str, rule))
            lines.append(f"{index + 1}. {conditions}  (precision {precision:.2f})")
        lines = lines or ["No rule does better than rejecting every candidate."]
        if metrics := self.about.get("cross_validation"):
            lines.append("{rows:,} candidates, {positives:,} of them true.".format(**self.about))
            template = "Held out: precision {precision:.3f}, recall {recall:.3f}, F {f:.3f}."
            lines.append(template.format(**metrics))
        return "\n".join(lines)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the rules as JSON.

        Args:
            path: The output file.

        Raises:
            PhrasemeError: `path` cannot be written.
        """
        rules = [
            # `str(condition)` would round the threshold.
            {"tests": [" ".join(map(str, fields)) for fields in rule], "precision": precision}
            for rule, precision in zip(self.rules, self.precisions, strict=True)
        ]
        write_model(path, "rules", FORMAT_VERSION, {"rules": rules, "about": self.about}, indent=1)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Rules":
        """Read rules that `save` or `train_rules` wrote, or that were written by hand.

        Args:
            path: The JSON file.

        Returns:
            The rules.

        Raises:
            PhrasemeError: The file is missing or corrupt, or is another kind of model.
        """
        with read_model(path, "rules", FORMAT_VERSION) as (record, _):
            conditions = [list(map(_parse_condition, rule["tests"])) for rule in record["rules"]]
            precisions = [float(rule.get("precision", 1)) for rule in record["rules"]]
            about = dict(record.get("about", {}))
            if not isinstance(about.get("patterns"), str | None):
                raise ValueError(f"patterns must be a string, not {about['patterns']!r}")
            if not isinstance(about.get("min_count", 1), int):
                raise ValueError(f"min_count must be an integer, not {about['min_count']!r}")
            rules = cls(conditions, precisions, about)
            repr(rules)  # validates the figures in `about`
            return rules


def _parse_condition(text: str) -> RuleCondition:
    measure, comparison, threshold = text.rsplit(maxsplit=2)
    if comparison not in COMPARISONS:
        raise ValueError(f"{comparison} is not one of {' '.join(COMPARISONS)}")
    return RuleCondition(measure, comparison, float(threshold))

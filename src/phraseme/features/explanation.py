"""One candidate's features as sentences, with what each family added to its score."""

from collections.abc import Mapping
from dataclasses import dataclass

import pyarrow as pa

from phraseme.evidence.evidence import Evidence, Features
from phraseme.features.family import ExplainedCandidate
from phraseme.features.registry import FAMILIES, flatten_features

# A family that changes the odds by less than about 10% is not reported.
MIN_CONTRIBUTION = 0.1


@dataclass(frozen=True)
class Reason:
    """One line of an explanation. The field names are JSON keys in the review page.

    Attributes:
        family: The name of a feature family.
        weight: What the family added to the logit.
        text: The candidate's values, in words.
    """

    family: str
    weight: float
    text: str

    def __str__(self) -> str:
        return f"{self.weight:+.1f}  {self.family.capitalize()}: {self.text}"


def explain_features(
    evidence: Evidence,
    by_family: dict[str, Features],
    expressions: pa.Array,
    candidate: int,
    contributions: Mapping[str, float],
) -> list[Reason]:
    """Describe the families that affected a candidate's score, strongest first.

    Args:
        evidence: The evidence about all candidates.
        by_family: The result of `compute_features`.
        expressions: The citation form of every candidate.
        candidate: The row to explain.
        contributions: What each feature added to the logit, by feature name.
    """
    features = flatten_features(by_family)
    values = {name: float(column[candidate]) for name, column in features.items()}
    reasons = []
    for family in FAMILIES:
        names = by_family.get(family.name, ())
        contribution = float(sum(contributions.get(name, 0) for name in names))
        if abs(contribution) >= MIN_CONTRIBUTION:
            explained = ExplainedCandidate(evidence, expressions, candidate, values, contribution)
            reasons.append(Reason(family.name, contribution, family.explain(explained)))
    return sorted(reasons, key=lambda reason: -abs(reason.weight))

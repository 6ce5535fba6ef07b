"""Classification by rules over association measures, after Zilio and others (2011)."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import pyarrow.compute as pc

from phraseme.corpus.corpus import Corpus
from phraseme.errors import PhrasemeError
from phraseme.evidence.evidence import Evidence, Features
from phraseme.features.association import MEASURES, compute_measures
from phraseme.features.explanation import Reason
from phraseme.methods.measure import MEASURE_GLOSSES
from phraseme.methods.options import ScoringOptions
from phraseme.methods.scorer import (
    CandidateScores,
    DefaultQuery,
    RequiredEvidence,
    Scorer,
    ScoringInput,
)
from phraseme.methods.zilio.rules import COMPARISONS, RuleCondition, Rules
from phraseme.runtime.arrays import Array, find_indices, to_arrow_strings

ZILIO_RULE = Rules([[RuleCondition("t", ">", 5.57), RuleCondition("dice", ">", 0.02)]], [0.676], {})
ZILIO_MIN_COUNT = 10
# The steps that decide a candidate. Rule N, counted from 1, is step REJECTED + N.
STOP_LIST, DICTIONARY, REJECTED = range(3)
STEP_NAMES = ("stop-list", "dictionary", "rejected")


@dataclass(frozen=True, kw_only=True)
class RuleScores(CandidateScores):
    """Rule scores, with the measures tested and the step that decided each candidate."""

    measure_values: Features
    steps: Array


class RuleScorer(Scorer[RuleScores]):
    """Applies learned rules. The score is the precision of the first rule that accepts."""

    legend = (
        "A rule accepts a candidate that meets all of its conditions. "
        "The weight is +1 for a condition that is met, and -1 for one that is not."
    )
    model_type = Rules
    model_kind = "rules"
    model: Rules

    def __init__(self, options: ScoringOptions, model: Rules | None = None) -> None:
        if model is None:
            raise PhrasemeError(
                "`method='rules'` requires `model`. Train one with `phraseme.train_rules()`."
            )
        if unknown := [name for name in model.measures if name not in MEASURES]:
            raise PhrasemeError(
                f"The rules test {unknown[0]}, which is none of {', '.join(MEASURES)}."
            )
        super().__init__(options, model)

    @classmethod
    def is_implied(cls, model: object) -> bool:
        return isinstance(model, Rules)

    def get_default_query(self) -> DefaultQuery:
        return DefaultQuery(patterns=self.model.about.get("patterns"))

    def get_default_min_count(self, corpus: Corpus) -> int | None:
        """The count that the rules were trained with applies only to their own patterns."""
        if self.options.patterns is not None:
            return None
        return int(self.model.about.get("min_count", ZILIO_MIN_COUNT))

    def score(self, inputs: ScoringInput) -> RuleScores:
        measure_values = compute_measures(inputs.evidence, [*self.model.measures, "t"])
        rule_numbers = self.model.find_first_matching_rule(measure_values, len(inputs.evidence))
        steps = self.resolve_steps(inputs, REJECTED + rule_numbers)
        return RuleScores(
            values=np.array([0, *self.model.precisions])[rule_numbers],
            accepted=~np.isin(steps, [STOP_LIST, REJECTED]),
            decision_columns={
                "decided_by": to_arrow_strings([*STEP_NAMES, *self._get_rule_names()]).take(steps)
            },
            measure_values=measure_values,
            steps=steps,
        )

    def resolve_steps(self, inputs: ScoringInput, steps: Array) -> Array:
        """Return the final deciding steps, given those of the rules. Subclasses override this."""
        return steps

    def explain(self, inputs: ScoringInput, scores: RuleScores, index: int) -> list[Reason]:
        reasons = []
        for rule_name, rule in zip(self._get_rule_names(), self.model.rules, strict=True):
            for condition in rule:
                value = float(scores.measure_values[condition.measure][index])
                is_met = COMPARISONS[condition.comparison](value, condition.threshold)
                text = (
                    f"{condition.measure} = {value:.4g} {'meets' if is_met else 'fails'} "
                    f"{condition} ({MEASURE_GLOSSES[condition.measure]})."
                )
                reasons.append(Reason(rule_name, 1.0 if is_met else -1.0, text))
        if scores.steps[index] == STOP_LIST:
            reasons.append(Reason("stop list", -1.0, "a form of address overrides the rules."))
        if scores.steps[index] == DICTIONARY:
            reasons.append(Reason("dictionary", 1.0, "a dictionary entry overrides the rules."))
        return reasons

    def get_settings(self) -> dict[str, Any]:
        return {"rules": str(self.model)}

    def _get_rule_names(self) -> list[str]:
        rule_count = len(self.model.rules)
        return ["rule"] if rule_count == 1 else [f"rule {n}" for n in range(1, rule_count + 1)]


class ZilioScorer(RuleScorer):
    """The paper's method: a stop list, its rule or `model`, then a dictionary. The score is t."""

    required_evidence: ClassVar[RequiredEvidence] = RequiredEvidence(
        dictionary=True, shipped_dictionary=True
    )

    def __init__(self, options: ScoringOptions, model: Rules | None = None) -> None:
        super().__init__(options, model or ZILIO_RULE)

    @classmethod
    def is_implied(cls, model: object) -> bool:
        return False

    def get_default_query(self) -> DefaultQuery:
        return DefaultQuery(patterns="zilio")

    def get_default_min_count(self, corpus: Corpus) -> int:
        return super().get_default_min_count(corpus) or ZILIO_MIN_COUNT

    def score(self, inputs: ScoringInput) -> RuleScores:
        scores = super().score(inputs)
        return replace(scores, values=scores.measure_values["t"])

    def resolve_steps(self, inputs: ScoringInput, steps: Array) -> Array:
        if inputs.known is not None:
            steps = np.where(inputs.known & (steps == REJECTED), DICTIONARY, steps)
        return np.where(_contains_form_of_address(inputs.evidence), STOP_LIST, steps)


def _contains_form_of_address(evidence: Evidence) -> Array:
    """Return, for each candidate, whether one of its words is a title such as "Mr."."""
    corpus = evidence.corpus
    forms = pc.utf8_rtrim(corpus.vocabulary.lowercase_forms, ".")
    is_title = find_indices(forms, to_arrow_strings(corpus.language.forms_of_address)) >= 0
    return np.asarray(evidence.modal_variants.look_up(is_title, False).any(axis=1))

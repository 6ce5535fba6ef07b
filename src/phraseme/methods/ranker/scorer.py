"""The default scorer: the built-in ranker, with an optional reranker that the user trained."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from phraseme.corpus.corpus import Corpus
from phraseme.errors import PhrasemeError
from phraseme.evidence.evidence import Features
from phraseme.features.explanation import Reason, explain_features
from phraseme.features.registry import flatten_features
from phraseme.lexicon.categories import classify_verbal_categories
from phraseme.methods.measure import MeasureScorer
from phraseme.methods.nested_resolution import DEMOTION_FACTOR, resolve_nested_candidates
from phraseme.methods.ranker.builtin import (
    ACCEPTANCE_THRESHOLD,
    build_feature_matrix,
    can_rank,
    load_builtin_ranker,
    predict_ranker_logits,
)
from phraseme.methods.ranker.dictionary_step import (
    apply_dictionary_evidence,
    compute_min_logits,
    explain_dictionary_evidence,
)
from phraseme.methods.ranker.idiomaticity import compute_idiomaticity
from phraseme.methods.ranker.linear_reranker import Ranker
from phraseme.methods.ranker.literalness import apply_translation_evidence
from phraseme.methods.scorer import (
    LOGIT_LEGEND,
    CandidateScores,
    RequiredEvidence,
    Scorer,
    ScoringInput,
)
from phraseme.ml.logistic import sigmoid
from phraseme.parallel.aligned_matches import AlignedMatches
from phraseme.runtime.arrays import Array

# The least accepted score with the shipped dictionary, which leaves out more of the ordinary
# collocations. Without it, or with a user's reranker, that is `ACCEPTANCE_THRESHOLD`.
DICTIONARY_THRESHOLD = 0.6
# Keeps the logit of a probability finite.
MIN_PROBABILITY = 1e-6


@dataclass(frozen=True, kw_only=True)
class RankerScores(CandidateScores):
    """The ranker's scores, with the value after each stage."""

    families: dict[str, Features]
    builtin_logits: Array  # from the built-in forest
    base_logits: Array  # the input of a trained reranker
    logits: Array  # after the reranker
    monolingual_values: Array  # probabilities after nested resolution, before translations
    min_scores: Array  # above 0 for a known idiom


class RankerScorer(Scorer[RankerScores]):
    """Scores candidates with boosted trees over the corpus evidence."""

    required_evidence: ClassVar[RequiredEvidence] = RequiredEvidence(
        neighbours=True,
        ranker_features=True,
        deduplication=True,
        shipped_dictionary=True,
        extra_candidates=True,
        min_word_count=1_000,
        reliable_word_count=20_000,
    )
    legend = LOGIT_LEGEND
    model_type = Ranker
    model_kind = "ranker"
    model: Ranker | None

    def prepare(self, corpus: Corpus) -> Scorer[Any]:
        """Fall back to an association measure if the corpus lacks universal tags."""
        if not can_rank(corpus):
            if self.model:
                raise PhrasemeError(
                    "A trained ranker requires a corpus with universal part-of-speech tags. "
                    "Use `rank_by` instead."
                )
            return MeasureScorer(self.options)
        if self.model:
            self.model.check_language(corpus.language)
        return self

    def score(self, inputs: ScoringInput) -> RankerScores:
        evidence, headwords = inputs.evidence, inputs.headwords
        families = inputs.features
        features = flatten_features(families)
        forest = load_builtin_ranker(evidence.corpus.language)
        builtin_logits = predict_ranker_logits(forest, features, evidence.corpus.workers)
        sources = inputs.dictionary_sources
        idiomaticity = compute_idiomaticity(features, builtin_logits, sources).round(2)
        categories = headwords.categories
        if evidence.candidates.query.built_in:
            categories = classify_verbal_categories(evidence, categories, features, idiomaticity)
        base_logits = builtin_logits
        if sources is not None:
            base_logits = apply_dictionary_evidence(
                evidence.corpus.language, builtin_logits, sources, headwords.categories
            )
        logits = self.model.predict_logits(features, base_logits) if self.model else base_logits

        probabilities = sigmoid(logits)
        # A single word is not a multiword expression.
        probabilities *= (evidence.lengths > 1) & ~headwords.is_single_token
        # These candidates reach `min_count` only through duplicate sentences.
        probabilities[evidence.counts < evidence.candidates.min_count] *= DEMOTION_FACTOR
        min_scores = np.zeros(len(evidence))
        if sources is not None:
            min_logits = compute_min_logits(evidence, sources)
            min_scores = sigmoid(min_logits + logits - base_logits) * ~headwords.is_single_token
        resolution = resolve_nested_candidates(
            np.maximum(probabilities, min_scores),
            evidence.counts,
            evidence.modal_variants.verbal,
            evidence.nesting,
            headwords.entries,
        )
        # Of two readings of the same words, only the one that prevails is the known idiom.
        superseded_by = resolution.superseded_by
        is_misread = (superseded_by >= 0) & (evidence.lengths[superseded_by] == evidence.lengths)
        is_rescued = (min_scores > resolution.scores) & ~is_misread
        values = np.where(is_rescued, min_scores, resolution.scores)
        threshold = ACCEPTANCE_THRESHOLD if sources is None or self.model else DICTIONARY_THRESHOLD
        return RankerScores(
            values=values,
            accepted=values >= threshold,
            threshold=threshold,
            is_probability=True,
            superseded_by=np.where(is_rescued, -1, superseded_by),
            categories=categories,
            features=features,
            columns={"idiomaticity": idiomaticity},
            families=families,
            builtin_logits=builtin_logits,
            base_logits=base_logits,
            logits=logits,
            monolingual_values=values,
            min_scores=min_scores,
        )

    def apply_translations(self, scores: RankerScores, matches: AlignedMatches) -> RankerScores:
        values = apply_translation_evidence(scores.values, matches)
        return replace(scores, values=values, accepted=values >= scores.threshold)

    def explain(self, inputs: ScoringInput, scores: RankerScores, index: int) -> list[Reason]:
        language = inputs.evidence.corpus.language
        forest = load_builtin_ranker(language)
        names = forest.feature_names
        row = build_feature_matrix(scores.features, names, slice(index, index + 1))[0]
        contributions = dict(zip(names, forest.compute_contributions(row), strict=True))
        reasons = explain_features(
            inputs.evidence, scores.families, inputs.headwords.expressions, index, contributions
        )
        if inputs.dictionary_sources is not None:
            weight = float(scores.base_logits[index] - scores.builtin_logits[index])
            if scores.min_scores[index]:
                weight += max(_to_logit(scores.min_scores[index]) - scores.logits[index], 0)
            origin = inputs.evidence.candidates.origins[index]
            if (sources := int(inputs.dictionary_sources[index])) or weight:
                reasons.append(
                    explain_dictionary_evidence(language, sources, origin, float(weight))
                )
        if self.model:
            weight = float(scores.logits[index] - scores.base_logits[index])
            reasons.append(Reason("your model", weight, "the correction learned from your labels."))
        if weight := _to_logit(scores.values[index]) - _to_logit(scores.monolingual_values[index]):
            text = "how literally (word for word) the parallel text translates it."
            reasons.append(Reason("translations", weight, text))
        return reasons

    def get_settings(self) -> dict[str, Any]:
        return {"ranker": self.model.about if self.model else None}


def _to_logit(probability: float) -> float:
    probability = min(max(float(probability), MIN_PROBABILITY), 1 - MIN_PROBABILITY)
    return float(np.log(probability / (1 - probability)))

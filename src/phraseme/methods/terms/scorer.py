"""The term scorer: the built-in term model, with an optional reranker that the user trained."""

from bisect import bisect
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa

from phraseme.corpus.corpus import Corpus
from phraseme.errors import PhrasemeError
from phraseme.evidence.evidence import Evidence, Features
from phraseme.features.explanation import Reason
from phraseme.features.registry import compute_features, flatten_features
from phraseme.matching.query import parse_length_range
from phraseme.methods.options import ScoringOptions
from phraseme.methods.ranker.builtin import (
    ACCEPTANCE_THRESHOLD,
    build_feature_matrix,
    predict_ranker_logits,
)
from phraseme.methods.ranker.linear_reranker import Ranker
from phraseme.methods.scorer import (
    CandidateScores,
    DefaultQuery,
    RequiredEvidence,
    Scorer,
    ScoringInput,
)
from phraseme.methods.terms.acronym_headwords import select_acronym_headwords
from phraseme.methods.terms.capitals import apply_running_text_case
from phraseme.methods.terms.concepts import merge_concepts
from phraseme.methods.terms.cutoff import compute_prominence_logits
from phraseme.methods.terms.explanation import explain_term_features
from phraseme.methods.terms.features import TermEvidence, compute_term_features
from phraseme.methods.terms.model import select_term_model
from phraseme.ml.logistic import sigmoid
from phraseme.runtime.arrays import Array

# A term may occur only once. The default `min_count` grows by 1 at each of these word counts.
MIN_COUNT_STEPS = (500_000, 5_000_000, 20_000_000, 100_000_000)
# A phrase of the shipped dictionary is a unit, but of any subject: "last year". It gains
# DICTIONARY_LOGIT if the mean keyness of its words is at least MIN_DICTIONARY_KEYNESS.
DICTIONARY_LOGIT, MIN_DICTIONARY_KEYNESS = 0.7, 2
# In a reranker's `about`: it reads the term model's features, and not the general ranker's.
TERM_FEATURES_KEY = "term_features"


@dataclass(frozen=True, kw_only=True)
class TermScores(CandidateScores):
    """The term scorer's result, with the value after each stage."""

    families: dict[str, Features]
    dictionary_logits: Array
    prominence_logits: Array
    base_logits: Array  # the model's logits plus those two; the input of a reranker
    logits: Array  # after the reranker


class TermScorer(Scorer[TermScores]):
    """Ranks words and noun phrases as terms of the corpus's subject."""

    required_evidence: ClassVar[RequiredEvidence] = RequiredEvidence(
        neighbours=True,
        context_vectors=True,
        deduplication=True,
        shipped_dictionary=True,
        min_word_count=1_000,
        reliable_word_count=5_000,
    )
    legend = (
        "Each weight is a contribution to the logit (log odds) of being a term: "
        "+0.7 doubles the odds, and -0.7 halves them."
    )
    model_type = Ranker
    model_kind = "ranker"
    ranks_terms = True
    model: Ranker | None

    def __init__(self, options: ScoringOptions, model: Ranker | None = None) -> None:
        if options.rank_by or options.window:
            raise PhrasemeError(
                "`terms` has its own ranking, of adjacent words. Omit `rank_by` and `window`."
            )
        super().__init__(options, model)

    @classmethod
    def is_implied(cls, model: object) -> bool:
        return isinstance(model, Ranker) and bool(model.about.get("terms"))

    def get_default_query(self) -> DefaultQuery:
        return DefaultQuery(finds_terms=True)

    def get_default_min_count(self, corpus: Corpus) -> int:
        return 1 + bisect(MIN_COUNT_STEPS, corpus.word_count)

    def prepare(self, corpus: Corpus) -> Scorer[Any]:
        if not corpus.vocabulary.has_universal_tags:
            raise PhrasemeError(
                "`terms` requires a corpus with universal part-of-speech tags. "
                "Use `rank_by` instead."
            )
        if self.model:
            self.model.check_language(corpus.language)
        return self

    def score(self, inputs: ScoringInput) -> TermScores:
        evidence = inputs.evidence
        term_evidence = TermEvidence.gather(evidence, inputs.reference)
        families = compute_term_features(evidence, term_evidence)
        features = flatten_features(families)
        headwords, acronym_types = merge_concepts(evidence, inputs.headwords, term_evidence)
        headwords = apply_running_text_case(evidence, headwords)
        min_length, _ = parse_length_range(self.options.length or 1)
        headwords, term_columns = select_acronym_headwords(
            evidence, headwords, acronym_types, lists_single_words=min_length == 1
        )
        entry_counts = np.bincount(headwords.entries, evidence.counts)[headwords.entries]
        forest = select_term_model(features)
        model_logits = predict_ranker_logits(forest, features, evidence.corpus.workers)
        dictionary_logits = _compute_dictionary_logits(inputs, features)
        word_count = evidence.corpus.word_count
        prominence_logits = compute_prominence_logits(model_logits, entry_counts, word_count)
        base_logits = model_logits + dictionary_logits + prominence_logits
        logits = self._apply_reranker(evidence, features, base_logits)

        # An entry has the score of its best spelling, or of its acronym.
        probabilities = sigmoid(logits)
        np.maximum.at(probabilities, headwords.entries, probabilities.copy())
        columns: dict[str, Array | pa.Array] = {}
        if term_evidence.keyness:
            columns["keyness"] = term_evidence.keyness.expression_keyness.round(2)
        return TermScores(
            values=probabilities,
            accepted=probabilities >= ACCEPTANCE_THRESHOLD,
            is_probability=True,
            headwords=headwords,
            features=features,
            columns=columns | term_columns,
            families=families,
            dictionary_logits=dictionary_logits,
            prominence_logits=prominence_logits,
            base_logits=base_logits,
            logits=logits,
        )

    def _apply_reranker(self, evidence: Evidence, features: Features, logits: Array) -> Array:
        if not self.model:
            return logits
        if self.model.about.get(TERM_FEATURES_KEY):
            return self.model.predict_logits(features, logits)
        # It was trained without `terms`, or by phraseme 0.1.0, so it has seen no single word.
        reranked = self.model.predict_logits(flatten_features(compute_features(evidence)), logits)
        return np.where(evidence.lengths > 1, reranked, logits)

    def explain(self, inputs: ScoringInput, scores: TermScores, index: int) -> list[Reason]:
        assert scores.headwords
        members = np.flatnonzero(scores.headwords.entries == index)
        best = int(members[scores.logits[members].argmax()]) if len(members) else index
        forest = select_term_model(scores.features)
        names = forest.feature_names
        row = build_feature_matrix(scores.features, names, slice(best, best + 1))[0]
        contributions = dict(zip(names, forest.compute_contributions(row), strict=True))
        reasons = explain_term_features(inputs.evidence, scores.families, best, contributions)
        text = (
            f"its count in a corpus of {inputs.evidence.corpus.word_count:,} words. The larger the "
            "corpus, the more a rare term needs in order to be listed."
        )
        reasons.append(Reason("prominence", float(scores.prominence_logits[best]), text))
        if weight := float(scores.dictionary_logits[best]):
            reasons.append(Reason("dictionary", weight, "the shipped dictionary lists it."))
        if best != index:
            text = f"these weights are those of its variant “{scores.headwords.expressions[best]}”."
            reasons.append(Reason("concept", 0.0, text))
        if self.model:
            weight = float(scores.logits[best] - scores.base_logits[best])
            reasons.append(Reason("your model", weight, "the correction learned from your labels."))
        return reasons

    def get_settings(self) -> dict[str, Any]:
        return {"terms": True, "ranker": self.model.about if self.model else None}


def _compute_dictionary_logits(inputs: ScoringInput, features: Features) -> Array:
    if inputs.dictionary_sources is None:
        return np.zeros(len(inputs.evidence))
    is_known_phrase = (inputs.dictionary_sources > 0) & (inputs.evidence.lengths > 1)
    is_key = features["mean_keyness"] >= MIN_DICTIONARY_KEYNESS
    return np.asarray(DICTIONARY_LOGIT * (is_known_phrase & is_key))

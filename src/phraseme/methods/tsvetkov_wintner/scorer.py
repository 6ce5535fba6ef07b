"""Classification by the Bayesian network of Tsvetkov and Wintner."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa

from phraseme.corpus.corpus import Corpus
from phraseme.features.explanation import Reason
from phraseme.methods.nested_resolution import resolve_nested_candidates
from phraseme.methods.ranker.builtin import ACCEPTANCE_THRESHOLD
from phraseme.methods.scorer import (
    LOGIT_LEGEND,
    CandidateScores,
    DefaultQuery,
    RequiredEvidence,
    Scorer,
    ScoringInput,
)
from phraseme.methods.tsvetkov_wintner.classifier import Network, load_builtin_network
from phraseme.methods.tsvetkov_wintner.feature_set import BayesianFeatureSet
from phraseme.methods.tsvetkov_wintner.nodes import NODES
from phraseme.methods.tsvetkov_wintner.observations import MIN_OBSERVED_COUNT
from phraseme.methods.tsvetkov_wintner.structure import read_structure
from phraseme.runtime.arrays import Array

METHOD_NAME = "tsvetkov-wintner"


@dataclass(frozen=True, kw_only=True)
class NetworkScores(CandidateScores):
    """Posterior probabilities, with the network and the features that produced them."""

    network: Network
    feature_set: BayesianFeatureSet


class NetworkScorer(Scorer[NetworkScores]):
    """Scores word bigrams with `model`, a network trained on `parallel`, or the built-in one."""

    required_evidence: ClassVar[RequiredEvidence] = RequiredEvidence(
        neighbours=True, deduplication=True, merged_clitics=True, bilingual=True
    )
    legend = LOGIT_LEGEND
    model_type = Network
    model_kind = "network"
    model: Network | None

    @classmethod
    def is_implied(cls, model: object) -> bool:
        return isinstance(model, Network)

    def get_default_query(self) -> DefaultQuery:
        return DefaultQuery(patterns="words", length=2)

    def get_default_min_count(self, corpus: Corpus) -> int:
        return MIN_OBSERVED_COUNT

    def score(self, inputs: ScoringInput) -> NetworkScores:
        evidence, feature_set = inputs.evidence, BayesianFeatureSet.compute(inputs)
        network = self.model or _get_default_network(feature_set)
        values, superseded_by = network.predict_probabilities(feature_set.observations), None
        if evidence.candidates.query.max_length != 2:  # A bigram is never nested in a bigram.
            resolution = resolve_nested_candidates(
                values,
                evidence.counts,
                evidence.modal_variants.verbal,
                evidence.nesting,
                inputs.headwords.entries,
            )
            values, superseded_by = resolution.scores, resolution.superseded_by
        return NetworkScores(
            values=values,
            accepted=values >= ACCEPTANCE_THRESHOLD,
            is_probability=True,
            superseded_by=superseded_by,
            network=network,
            feature_set=feature_set,
        )

    def explain(self, inputs: ScoringInput, scores: NetworkScores, index: int) -> list[Reason]:
        observation = scores.feature_set.observations.take(np.array([index]))
        (_, _, prior), *contributions = scores.network.compute_contributions(observation)
        reasons = [Reason("prior", prior, "the logit before any feature is observed.")]
        for node, state, weight in contributions:
            state_text = state or "unobserved, so marginalized (summed out)"
            reasons.append(Reason(node, weight if state else 0, f"{NODES[node][1]}: {state_text}."))
        return reasons

    def build_evidence_columns(self, scores: NetworkScores, indexes: Array) -> dict[str, pa.Array]:
        states = scores.feature_set.get_node_states(scores.network.nodes, indexes)
        return {f"node_{node}": column for node, column in states.items()}

    def get_settings(self) -> dict[str, Any]:
        return {"method": METHOD_NAME}


def _get_default_network(feature_set: BayesianFeatureSet) -> Network:
    """Train a network if there is parallel text, or else load the language's built-in one."""
    if not feature_set.inputs.bilingual.matches:
        return load_builtin_network(feature_set.inputs.evidence.corpus.language)
    sample = feature_set.draw_training_sample()
    observations = feature_set.observations.take(sample.rows)
    return Network.fit(observations, sample.positive, read_structure("paper"), "network")

"""The candidates of one corpus, described by the features of Tsvetkov and Wintner."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from phraseme.lexicon.translations import build_translation_columns
from phraseme.methods.scorer import ScoringInput
from phraseme.methods.tsvetkov_wintner.bilingual import compute_bilingual_features
from phraseme.methods.tsvetkov_wintner.labels import (
    LABEL_THRESHOLD,
    LABEL_TYPES,
    TrainingSample,
    assign_label_types,
    draw_training_sample,
)
from phraseme.methods.tsvetkov_wintner.names import remove_copied_names
from phraseme.methods.tsvetkov_wintner.nodes import Discretizer
from phraseme.methods.tsvetkov_wintner.observations import Observations, compute_observations
from phraseme.parallel.aligned_matches import AlignedMatches
from phraseme.runtime.arrays import Array, to_arrow_strings
from phraseme.runtime.progress import report_progress


@dataclass(frozen=True)
class BayesianFeatureSet:
    """Monolingual and bilingual observations, one row per candidate of `inputs`."""

    inputs: ScoringInput
    observations: Observations

    @classmethod
    def compute(cls, inputs: ScoringInput) -> "BayesianFeatureSet":
        """Compute the features. Those whose bilingual resources are absent stay unobserved."""
        report_progress("Computing features")
        evidence, bilingual = inputs.evidence, inputs.bilingual
        if bilingual.dictionary:
            dictionary = remove_copied_names(bilingual.dictionary, evidence)
            matches = bilingual.matches and replace(bilingual.matches, dictionary=dictionary)
            bilingual = replace(bilingual, matches=matches, dictionary=dictionary)
            inputs = replace(inputs, bilingual=bilingual)
        observations = compute_observations(evidence)
        values = observations.values | compute_bilingual_features(
            evidence,
            observations.pmi,
            bilingual.dictionary,
            bilingual.matches,
            bilingual.other_corpus,
        )
        return cls(inputs, replace(observations, values=values))

    def draw_training_sample(self, threshold: float = LABEL_THRESHOLD) -> TrainingSample:
        """Label candidates by their alignments and their PMI relative to `threshold`."""
        label_types = assign_label_types(self._matches, self.observations, threshold)
        is_single_token = self.inputs.headwords.is_single_token
        return draw_training_sample(np.where(is_single_token, -1, label_types))

    def get_node_states(self, discretizer: Discretizer, indexes: Array) -> dict[str, pa.Array]:
        """Return each node's state names for the candidates at `indexes`; "" if unobserved."""
        columns = {}
        for node, state_ids in discretizer(self.observations.take(indexes)).items():
            state_names = [*discretizer.get_states(node), ""]
            columns[node] = to_arrow_strings(state_names).take(state_ids % len(state_names))
        return columns

    def build_example_table(self, sample: TrainingSample, discretizer: Discretizer) -> pa.Table:
        """Return the training set with its features and translations, by label type and PMI."""
        indexes, headwords = sample.rows, self.inputs.headwords
        pmi = self.observations.pmi[indexes].round(3)
        columns = {
            "expression": headwords.expressions.take(indexes),
            "mwe": sample.positive,
            "kind": to_arrow_strings(LABEL_TYPES).take(sample.label_types),
            "count": self.inputs.evidence.candidates.counts[indexes],
            "count_in_pairs": self._matches.sum_by_candidate()[indexes],
            "pmi_bits": pmi,
            **self.get_node_states(discretizer, indexes),
            **build_translation_columns(self._matches, headwords, indexes),
        }
        return pa.table(columns).take(np.lexsort((-pmi, sample.label_types)))

    @property
    def _matches(self) -> AlignedMatches:
        assert self.inputs.bilingual.matches, "Labels require parallel text."
        return self.inputs.bilingual.matches

"""The network's nodes, and the fitted mapping from observations to their discrete states."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from phraseme.methods.tsvetkov_wintner.observations import UNOBSERVED, Observations
from phraseme.runtime.arrays import Array
from phraseme.tags import TAGS

CLASS_NODE = "mwe"
BOOLEAN_STATES = ["no", "yes"]
END_WORD_STATES = ["neither", "last", "first", "both"]
# Each node's states, and its description in explanations. The states of `pos` are fitted.
NODES = {
    CLASS_NODE: (BOOLEAN_STATES, "it is an expression"),
    "pos": ([], "its part-of-speech tags"),
    "caps": (END_WORD_STATES, "the capitalized words"),
    "hyphen": (BOOLEAN_STATES, "it is also written with a hyphen"),
    "fossil": (END_WORD_STATES, "the words that occur nowhere else"),
    "frozen": (END_WORD_STATES, "the words that never inflect in it"),
    "hist": (BOOLEAN_STATES, "its inflected forms are distributed like an expression's"),
    "pmi": (["low", "high"], "the association of its words"),
    "trans": (BOOLEAN_STATES, "a literal translation is attested"),
    "context": (BOOLEAN_STATES, "the words after it are distributed like an expression's"),
    "synonyms": (BOOLEAN_STATES, "its words are far more associated than their synonyms are"),
    "tags": (BOOLEAN_STATES, "its translation has the same tags"),
}
# A pair of tags is a state of `pos` if it has this share of the examples, and this count.
MIN_TAG_PAIR_SHARE, MIN_TAG_PAIR_COUNT = 0.005, 5
TAG_PAIRS = [f"{first}_{last}" for first in TAGS for last in TAGS]

# For each node, the index of each candidate's state, or UNOBSERVED.
NodeValues = dict[str, Array]


@dataclass(frozen=True)
class Discretizer:
    """Maps observations to states. The field names are keys in the model file.

    Attributes:
        pmi_threshold: The PMI above which the node `pmi` is "high".
        frequent_tags: The states of `pos`, apart from "other".
        averages: For `hist` and `context`, the mean histogram of the negative and of the positive
            examples. A candidate's state is the class of the nearer one.
    """

    pmi_threshold: float
    frequent_tags: list[str]
    averages: dict[str, list[list[float]]]

    @classmethod
    def fit(cls, observations: Observations, labels: Array) -> "Discretizer":
        """Fit to training examples and their boolean `labels`."""
        min_count = max(MIN_TAG_PAIR_SHARE * len(observations), MIN_TAG_PAIR_COUNT)
        frequent_pairs = np.flatnonzero(np.bincount(observations.tag_pairs) >= min_count)
        class_rows = [np.flatnonzero(labels == label) for label in (0, 1)]
        averages = {
            node: [histograms.take(rows).compute_mean().tolist() for rows in class_rows]
            for node, histograms in observations.histograms.items()
        }
        threshold = find_best_threshold(observations.pmi, labels)
        return cls(threshold, [TAG_PAIRS[index] for index in frequent_pairs], averages)

    @classmethod
    def restore(cls, pmi_threshold: float, frequent_tags: Any, averages: Any) -> "Discretizer":
        """Validate and convert the values of a model file."""
        for tag_pair in frequent_tags:
            if tag_pair not in TAG_PAIRS:
                raise ValueError(f"{tag_pair!r} is not a pair of UPOS tags")
        histograms = {
            node: [list(map(float, averages[node][label])) for label in (0, 1)]
            for node in ("hist", "context")
        }
        return cls(float(pmi_threshold), list(frequent_tags), histograms)

    def get_states(self, node: str) -> list[str]:
        return [*self.frequent_tags, "other"] if node == "pos" else NODES[node][0]

    def __call__(self, observations: Observations) -> NodeValues:
        """Discretize every feature node. A rare candidate has only `pos` and `pmi`."""
        values = dict(observations.values)
        for node, histograms in observations.histograms.items():
            negative_distances, positive_distances = (
                histograms.compute_distances(np.array(mean)) for mean in self.averages[node]
            )
            values[node] = positive_distances < negative_distances
        values = {
            node: np.where(observations.is_frequent, values.get(node, UNOBSERVED), UNOBSERVED)
            for node in NODES
            if node != CLASS_NODE
        }
        other_state = len(self.frequent_tags)
        tag_states = np.full(len(TAG_PAIRS), other_state)
        tag_states[list(map(TAG_PAIRS.index, self.frequent_tags))] = np.arange(other_state)
        values["pos"] = tag_states[observations.tag_pairs]
        values["pmi"] = (observations.pmi > self.pmi_threshold).astype(np.int64)
        return values


def find_best_threshold(values: Array, labels: Array) -> float:
    """Find the threshold on `values` with the highest information gain about `labels`."""

    def compute_total_entropy(positive_counts: Array, sizes: Array) -> Array:
        class_counts = (positive_counts, sizes - positive_counts)
        terms = (counts * np.log(np.maximum(counts, 1) / sizes) for counts in class_counts)
        return np.asarray(-sum(terms))

    order = np.argsort(values, kind="stable")
    values = values[order]
    positives_below, sizes_below = np.cumsum(labels[order])[:-1], np.arange(1, len(order))
    entropies = compute_total_entropy(positives_below, sizes_below)
    entropies += compute_total_entropy(labels.sum() - positives_below, len(order) - sizes_below)
    index = np.where(np.diff(values) > 0, entropies, np.inf).argmin()
    return float(values[index : index + 2].mean())

"""The trained classifier: its fitting, its cross-validation and its model file."""

import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from phraseme.errors import PhrasemeError
from phraseme.formats.tables import check_suffix, write_bytes
from phraseme.languages import LanguagePack
from phraseme.methods.tsvetkov_wintner.export import (
    IMAGE_SUFFIXES,
    XMLBIF_SUFFIXES,
    draw_network,
    serialize_xmlbif,
)
from phraseme.methods.tsvetkov_wintner.models import BayesNet, Svm
from phraseme.methods.tsvetkov_wintner.nodes import CLASS_NODE, NODES, Discretizer
from phraseme.methods.tsvetkov_wintner.observations import UNOBSERVED, Observations
from phraseme.methods.tsvetkov_wintner.structure import Parents, fit_k2_structure
from phraseme.ml.logistic import sigmoid
from phraseme.ml.model_files import read_model, write_model
from phraseme.ml.validation import assign_stratified_folds, compute_binary_metrics
from phraseme.runtime.arrays import Array

FORMAT_VERSION = 1
CLASSIFIERS = ("network", "k2", "svm", "pmi")
NETWORK_FILE = "network.json"
MAX_DISPLAYED_WEIGHTS = 10


@dataclass(frozen=True, repr=False)
class Network:
    """A classifier after Tsvetkov and Wintner (2014).

    `train_network` returns one, and `discover(model=...)` takes it.

    Attributes:
        nodes: Maps a candidate's observations to a discrete state of each node.
        model: The Bayesian network, or the linear SVM, over those states.
        about: The training settings, and the cross-validated scores.

    Examples:
        >>> from importlib.resources import files
        >>> network = phraseme.Network.load(files("phraseme") / "languages/en/network.json")
        >>> network.model.parents["pmi"]
        ['mwe', 'fossil']
        >>> network.export("network.bifxml")
    """

    nodes: Discretizer
    model: BayesNet | Svm
    about: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def fit(
        cls, observations: Observations, labels: Array, structure: Parents, classifier: str
    ) -> "Network":
        """Fit the discretizer and the model.

        Args:
            observations: The training examples.
            labels: Whether each example is an expression.
            structure: Each node's parents. "k2" and "svm" use its nodes but not its arcs.
            classifier: One of `CLASSIFIERS`.

        Returns:
            The classifier, with an empty `about`.
        """
        nodes = Discretizer.fit(observations, labels)
        values = nodes(observations) | {CLASS_NODE: labels.astype(np.int64)}
        if classifier == "pmi":
            structure = {CLASS_NODE: [], "pmi": [CLASS_NODE]}
        state_counts = {node: len(nodes.get_states(node)) for node in structure}
        if classifier == "svm":
            return cls(nodes, Svm.fit(values, state_counts))
        if classifier == "k2":
            structure = fit_k2_structure(values, state_counts)
        return cls(nodes, BayesNet.fit(structure, values, state_counts))

    def predict_probabilities(self, observations: Observations) -> Array:
        """Return the probability that each row of `observations` is an expression."""
        return sigmoid(self.model.predict_logits(self.nodes(observations)))

    def compute_contributions(
        self, observation: Observations
    ) -> list[tuple[str, str | None, float]]:
        """Split one candidate's logit by revealing its nodes one at a time.

        Args:
            observation: A single row.

        Returns:
            (node, state, change of the logit) for each node. The class node comes first, with the
            prior logit. The state is None for it, and for an unobserved node.
        """
        features, values = self.model.features, self.nodes(observation)
        revealed_counts = np.arange(len(features) + 1)
        partial_values = {
            node: np.where(revealed_counts > index, values[node], UNOBSERVED)
            for index, node in enumerate(features)
        }
        changes = np.diff(self.model.predict_logits(partial_values), prepend=0).tolist()
        states = [
            None if values[node][0] == UNOBSERVED else self.nodes.get_states(node)[values[node][0]]
            for node in features
        ]
        return list(zip([CLASS_NODE, *features], [None, *states], changes, strict=True))

    def __repr__(self) -> str:
        if isinstance(self.model, BayesNet):
            arcs = self.model.parents.items()
            lines = [f"{node} <- {' '.join(parents)}" for node, parents in arcs if parents]
        else:
            weights = [
                (weight, f"{node} = {state}")
                for node, node_weights in self.model.weights.items()
                for state, weight in zip(self.nodes.get_states(node), node_weights, strict=True)
            ]
            weights.sort(key=lambda pair: -abs(pair[0]))
            lines = [f"{weight:+.2f}  {name}" for weight, name in weights[:MAX_DISPLAYED_WEIGHTS]]
        lines.append(f"PMI is high above {self.nodes.pmi_threshold:.2f}.")
        if "examples" in self.about:
            lines.append("{examples:,} examples, {positives:,} positive.".format(**self.about))
        if metrics := self.about.get("cross_validation"):
            lines.append("Held out: accuracy {accuracy:.3f}, F {f:.3f}.".format(**metrics))
        return "\n".join(lines)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the classifier as JSON.

        Args:
            path: The output file.

        Raises:
            PhrasemeError: `path` cannot be written.
        """
        record = {"about": self.about, "nodes": asdict(self.nodes), "model": asdict(self.model)}
        write_model(path, "network", FORMAT_VERSION, record)

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write the graph for another program, or as an image.

        Args:
            path: An XMLBIF file (.xml, .bifxml) or an image (.png, .svg, .pdf).

        Raises:
            PhrasemeError: The model is an SVM, the suffix is unknown, or an image is requested
                without the extra `plot`.
        """
        if not isinstance(self.model, BayesNet):
            raise PhrasemeError("An SVM has no graph to export. Train with another `classifier`.")
        if check_suffix(Path(path), XMLBIF_SUFFIXES + IMAGE_SUFFIXES) in XMLBIF_SUFFIXES:
            write_bytes(Path(path), iter([serialize_xmlbif(self.model, self.nodes)]))
        else:
            draw_network(self.model, Path(path))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Network":
        """Read a classifier that `save` or `train_network` wrote.

        Args:
            path: The JSON file.

        Returns:
            The classifier.

        Raises:
            PhrasemeError: The file is missing or corrupt, or is another kind of model.
        """
        with read_model(path, "network", FORMAT_VERSION) as (record, _):
            nodes, parameters = Discretizer.restore(**record["nodes"]), record["model"]
            model: BayesNet | Svm
            if "tables" in parameters:
                model = BayesNet(parameters["parents"], _to_arrays(parameters["tables"]))
            else:
                model = Svm(_to_arrays(parameters["weights"]), float(parameters["bias"]))
            model.check({node: len(nodes.get_states(node)) for node in NODES})
            network = cls(nodes, model, dict(record["about"]))
            repr(network)  # validates the figures in `about`
            return network


def _to_arrays(lists: dict[str, Any]) -> dict[str, Array]:
    return {node: np.array(values, float) for node, values in lists.items()}


def load_builtin_network(language: LanguagePack) -> Network:
    """Load the network of a language pack, or raise `PhrasemeError` if it has none."""
    if path := language.find_resource(NETWORK_FILE):
        return Network.load(path)
    raise PhrasemeError(f"No network ships for {language.name}. Pass `parallel` or `model`.")


def evaluate_by_cross_validation(
    observations: Observations, labels: Array, structure: Parents, classifier: str, folds: int
) -> dict[str, float]:
    """Return the held-out accuracy and F. The discretizer is fitted inside each fold too."""
    fold_ids = assign_stratified_folds(labels, folds)
    predictions = np.zeros(len(labels), bool)
    for fold in range(min(folds, len(labels))):
        test_rows, training_rows = (
            np.flatnonzero(fold_ids == fold),
            np.flatnonzero(fold_ids != fold),
        )
        training_set = observations.take(training_rows), labels[training_rows]
        network = Network.fit(*training_set, structure, classifier)
        predictions[test_rows] = network.predict_probabilities(observations.take(test_rows)) >= 0.5
    metrics = compute_binary_metrics(predictions, labels)
    return {"accuracy": metrics.accuracy, "f": metrics.f}

"""Two models over the discrete nodes. Their field names are keys in the model file."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from phraseme.errors import require_extra
from phraseme.methods.tsvetkov_wintner.nodes import CLASS_NODE, NodeValues
from phraseme.methods.tsvetkov_wintner.structure import PSEUDOCOUNT, Parents, count_joint_states
from phraseme.runtime.arrays import Array


@dataclass(frozen=True)
class BayesNet:
    """A Bayesian network. Each conditional table has an axis per parent, then one for the node."""

    parents: Parents
    tables: dict[str, Array]

    @classmethod
    def fit(cls, parents: Parents, values: NodeValues, state_counts: dict[str, int]) -> "BayesNet":
        """Estimate the conditional probability tables, with additive smoothing."""
        tables = {}
        for node, node_parents in parents.items():
            counts = count_joint_states(values, state_counts, [*node_parents, node]) + PSEUDOCOUNT
            tables[node] = counts / counts.sum(axis=-1, keepdims=True)
        return cls(parents, tables)

    def check(self, state_counts: dict[str, int]) -> None:
        """Raise `ValueError` unless each node has a probability table that fits its parents."""
        if self.tables.keys() != self.parents.keys() or CLASS_NODE not in self.parents:
            raise ValueError("its tables do not match its nodes")
        for node, parents in self.parents.items():
            table, shape = self.tables[node], tuple(state_counts[name] for name in (*parents, node))
            fits_parents = table.shape == shape and self.parents.keys() >= set(parents)
            if not (fits_parents and (table > 0).all() and np.allclose(table.sum(axis=-1), 1)):
                raise ValueError(f"the table of {node} is invalid")

    @property
    def features(self) -> list[str]:
        return [node for node in self.parents if node != CLASS_NODE]

    @cached_property
    def joint_distribution(self) -> Array:
        """An axis per feature, then one for the class. It has well under a million cells."""
        axes = {node: axis for axis, node in enumerate([*self.features, CLASS_NODE])}
        operands: list[Array | list[int]] = []
        for node, table in self.tables.items():
            operands += [table, [axes[name] for name in (*self.parents[node], node)]]
        return np.asarray(np.einsum(*operands, list(axes.values())))

    def predict_logits(self, values: NodeValues) -> Array:
        """Compute the posterior log odds of the class. Unobserved nodes are marginalized out."""
        states = np.array([values[node] for node in self.features])
        unobserved_masks = (1 << np.arange(len(states))) @ (states < 0)
        logits = np.empty(len(unobserved_masks))
        for mask in np.unique(unobserved_masks):
            rows = np.flatnonzero(unobserved_masks == mask)
            is_unobserved = states[:, rows[0]] < 0
            marginal = self.joint_distribution.sum(axis=tuple(np.flatnonzero(is_unobserved)))
            logit_table = np.log(marginal[..., 1] / marginal[..., 0])
            logits[rows] = logit_table[tuple(states[~is_unobserved][:, rows])]
        return logits


@dataclass(frozen=True)
class Svm:
    """A linear SVM, as Weka's is by default, over the one-hot encoded states of each node."""

    weights: dict[str, Array]
    bias: float

    @classmethod
    def fit(cls, values: NodeValues, state_counts: dict[str, int]) -> "Svm":
        """Train with scikit-learn. An unobserved node is encoded as all zeros."""
        widths = {node: count for node, count in state_counts.items() if node != CLASS_NODE}
        one_hot = [values[node][:, None] == np.arange(width) for node, width in widths.items()]
        estimator = require_extra("sklearn.svm", "svm").LinearSVC(random_state=0)
        estimator.fit(np.hstack(one_hot).astype(float), values[CLASS_NODE])
        weights = np.split(estimator.coef_[0], np.cumsum(list(widths.values()))[:-1])
        return cls(dict(zip(widths, weights, strict=True)), float(estimator.intercept_[0]))

    def check(self, state_counts: dict[str, int]) -> None:
        """Raise `ValueError` unless each state of each feature has a finite weight."""
        if not self.weights or CLASS_NODE in self.weights:
            raise ValueError("its weights do not match the feature nodes")
        for node, weights in self.weights.items():
            if weights.shape != (state_counts[node],) or not np.isfinite(weights + self.bias).all():
                raise ValueError(f"the weights of {node} are invalid")

    @property
    def features(self) -> list[str]:
        return list(self.weights)

    def predict_logits(self, values: NodeValues) -> Array:
        """Compute the decision function, which has the sign of a logit but not its scale."""
        terms = (np.append(weights, 0)[values[node]] for node, weights in self.weights.items())
        return np.asarray(self.bias + sum(terms))

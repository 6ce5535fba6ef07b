"""A network's arcs: read from a structure file, or learned by K2."""

import os
import re
from graphlib import CycleError, TopologicalSorter
from math import lgamma
from pathlib import Path

import numpy as np

from phraseme.errors import PhrasemeError
from phraseme.formats.text import open_text
from phraseme.methods.tsvetkov_wintner.nodes import CLASS_NODE, NODES, NodeValues
from phraseme.runtime.arrays import Array

STRUCTURES = {path.stem: path for path in (Path(__file__).parent / "structures").glob("*.txt")}
# Added to every count, as in Weka.
PSEUDOCOUNT = 0.5
MAX_K2_PARENT_COUNT = 3

# Each node's parents.
Parents = dict[str, list[str]]


def read_structure(name_or_path: str | os.PathLike[str]) -> Parents:
    """Read one of `STRUCTURES`, or a file of lines such as `pos -> hist frozen`.

    Raises:
        PhrasemeError: A line is invalid, the class node has no arc, or the graph has a cycle.
    """
    is_built_in = isinstance(name_or_path, str) and name_or_path in STRUCTURES
    path = STRUCTURES[str(name_or_path)] if is_built_in else Path(name_or_path)
    parents: dict[str, set[str]] = {CLASS_NODE: set()}
    with open_text(path) as lines:
        for number, line in enumerate(lines, 1):
            sources, targets = _parse_arcs(line, f"{path}:{number}")
            for node in sources + targets:
                parents.setdefault(node, set()).update(sources if node in targets else ())
    if not parents[CLASS_NODE] and not any(CLASS_NODE in nodes for nodes in parents.values()):
        raise PhrasemeError(
            f"{path} connects no feature to {CLASS_NODE}. Add a line such as: {CLASS_NODE} -> pmi"
        )
    try:
        TopologicalSorter(parents).prepare()
    except CycleError as error:
        raise PhrasemeError(f"{path} has a cycle: {' -> '.join(error.args[1])}.") from error
    # In the order of NODES, so that the model does not depend on the order of the lines.
    nodes = [node for node in NODES if node in parents]
    return {node: [parent for parent in nodes if parent in parents[node]] for node in nodes}


def _parse_arcs(line: str, location: str) -> tuple[list[str], list[str]]:
    """Return the nodes before and after the arrow. A blank line or a comment has none."""
    text = line.partition("#")[0].lower().replace("→", "->")
    node_lists = [re.findall(r"[^\s,;]+", part) for part in text.split("->")]
    if node_lists == [[]]:
        return [], []
    if len(node_lists) != 2 or not all(node_lists):
        raise PhrasemeError(f"{location}: expected arcs such as: pos -> hist frozen")
    sources, targets = node_lists
    for node in sources + targets:
        if node not in NODES:
            raise PhrasemeError(f"{location}: unknown node {node!r}. Use {', '.join(NODES)}.")
    return sources, targets


def count_joint_states(values: NodeValues, state_counts: dict[str, int], nodes: list[str]) -> Array:
    """Build the contingency table of `nodes`, skipping rows in which one of them is unobserved."""
    states = np.array([values[node] for node in nodes])
    shape = [state_counts[node] for node in nodes]
    cells = np.ravel_multi_index(tuple(states[:, (states >= 0).all(axis=0)]), shape)
    return np.bincount(cells, minlength=int(np.prod(shape))).reshape(shape)


def fit_k2_structure(values: NodeValues, state_counts: dict[str, int]) -> Parents:
    """Run K2 from a naive Bayes structure, visiting the nodes in the order of `state_counts`."""
    # Here "unobserved" is one more state, which the modulo makes the last.
    state_counts = {
        node: count + bool((values[node] < 0).any()) for node, count in state_counts.items()
    }
    values = {node: values[node] % count for node, count in state_counts.items()}
    log_gamma = np.vectorize(lgamma)

    def compute_bayesian_score(node: str, node_parents: list[str]) -> float:
        counts = count_joint_states(values, state_counts, [*node_parents, node])
        row_prior = PSEUDOCOUNT * state_counts[node]
        cell_terms = log_gamma(counts + PSEUDOCOUNT) - lgamma(PSEUDOCOUNT)
        row_terms = log_gamma(counts.sum(axis=-1) + row_prior) - lgamma(row_prior)
        return float(cell_terms.sum() - row_terms.sum())

    parents: Parents = {CLASS_NODE: []}
    for node in list(state_counts)[1:]:
        current = [CLASS_NODE]
        while len(current) < MAX_K2_PARENT_COUNT:
            options = [current, *([*current, other] for other in parents if other not in current)]
            best_index = np.argmax([compute_bayesian_score(node, option) for option in options])
            if best_index == 0:
                break
            current = options[best_index]
        parents[node] = current
    return parents

"""Inference for a gradient-boosted forest in LightGBM's text format.

LightGBM trains the model but does not run it: importing it takes longer than the whole demo, and
it needs SciPy and an OpenMP runtime that many machines lack.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from phraseme.runtime.arrays import Array, compile_kernel, compute_offsets

CATEGORICAL_FLAG = 1  # a bit of LightGBM's `decision_type`
# A bin and a leaf index each take one byte, so that one SIMD instruction serves many rows.
MAX_BINS = MAX_LEAVES = 256
BATCH_SIZE = 2048


@dataclass(frozen=True)
class Forest:
    """All trees in one set of arrays. Node ids number every split first, and then every leaf.

    Attributes:
        feature_names: The columns of the feature matrix.
        roots: (tree_count,) node id of each tree's root.
        split_offsets: (tree_count + 1,) first split of each tree, then the number of splits.
        split_features: (split_count,) column that each split tests.
        bin_edges: float32 (feature_count, MAX_BINS) sorted thresholds, padded with infinity. A
            value's bin is the number of edges that it exceeds; category `c` has bin `c + 1`.
            The categories above those that the splits name share one bin.
        max_left_bins: uint8 (split_count,) highest bin that goes to the left child.
        category_offsets: (split_count + 1,) each split's range in `category_bins`.
        category_bins: uint8 further bins that go to the left child of a categorical split.
        children: (split_count, 2) node ids of the left and the right child.
        node_values: float64 (node_count,) logit of each node.
    """

    feature_names: list[str]
    roots: Array
    split_offsets: Array
    split_features: Array
    bin_edges: Array
    max_left_bins: Array
    category_offsets: Array
    category_bins: Array
    children: Array
    node_values: Array

    def predict_logits(self, features: Array) -> Array:
        """Predict from a float32 (row_count, feature_count) matrix that has no NaN."""
        logits = np.zeros(len(features))
        leaf_buffer = np.empty((2 * MAX_LEAVES, min(len(features), BATCH_SIZE)), np.uint8)
        leaf_buffer[:MAX_LEAVES] = np.arange(MAX_LEAVES)[:, None]
        for start in range(0, len(features), BATCH_SIZE):
            _add_leaf_values(
                self._discretize(features[start : start + BATCH_SIZE]),
                self.split_offsets,
                self.split_features,
                self.max_left_bins,
                self.category_offsets,
                self.category_bins,
                self.children,
                self.node_values,
                leaf_buffer,
                logits[start:],
            )
        return logits

    def compute_contributions(self, row: Array) -> Array:
        """Attribute one row's logit to its features, along its decision path in each tree."""
        contributions = np.zeros(len(self.feature_names))
        row_bins = self._discretize(row[None])[:, 0]
        split_count = self.split_offsets[-1]
        nodes, left_keys = self.roots, self._left_category_keys
        while len(nodes := nodes[nodes < split_count]):
            bins = row_bins[self.split_features[nodes]]
            keys = nodes * MAX_BINS + bins
            is_left_category = left_keys[left_keys.searchsorted(keys)] == keys
            goes_right = (bins > self.max_left_bins[nodes]) & ~is_left_category
            children = self.children[nodes, goes_right.astype(int)]
            changes = self.node_values[children] - self.node_values[nodes]
            np.add.at(contributions, self.split_features[nodes], changes)
            nodes = children
        return contributions

    @cached_property
    def _left_category_keys(self) -> Array:
        """The sorted `split * MAX_BINS + bin` of each left category, and then a sentinel."""
        splits = np.repeat(np.arange(self.split_offsets[-1]), np.diff(self.category_offsets))
        return np.append(splits * MAX_BINS + self.category_bins, np.iinfo(np.int64).max)

    def _discretize(self, features: Array) -> Array:
        """Return the uint8 bins of `features`, transposed to (feature_count, row_count)."""
        bins = np.zeros(features.shape[::-1], np.uint8)
        _find_bins(np.ascontiguousarray(features.T), self.bin_edges, bins)
        return bins


def parse_forest(text: str) -> Forest:
    """Parse the output of LightGBM's `Booster.model_to_string`.

    Raises:
        ValueError: A feature has too many thresholds, or a tree too many leaves, for one byte.
    """
    header, *trees = (
        dict(line.partition("=")[::2] for line in block.splitlines())
        for block in text.partition("\nend of trees")[0].split("\nTree=")
    )
    leaf_counts = _parse_field(trees, "num_leaves")
    if leaf_counts.max() > MAX_LEAVES:
        raise ValueError(f"a tree has {leaf_counts.max()} leaves; the limit is {MAX_LEAVES}")
    split_offsets = compute_offsets(leaf_counts - 1)
    first_splits, split_count = split_offsets[:-1], split_offsets[-1]
    first_leaves = split_count + compute_offsets(leaf_counts)[:-1]

    tree_ids = np.repeat(np.arange(len(trees)), leaf_counts - 1)
    children = np.empty((split_count, 2), np.int64)
    for column, field in enumerate(("left_child", "right_child")):
        # LightGBM writes leaf `i` as the negative number `~i`.
        child = _parse_field(trees, field)
        leaf_ids, split_ids = first_leaves[tree_ids] + ~child, first_splits[tree_ids] + child
        children[:, column] = np.where(child < 0, leaf_ids, split_ids)

    feature_names = header["feature_names"].split()
    split_features = _parse_field(trees, "split_feature")
    category_counts, categories = _parse_categories(trees)
    max_categories = np.where(
        category_counts > 0, np.append(categories, -1)[np.cumsum(category_counts) - 1], -1
    )
    bin_edges, max_left_bins = _build_bin_edges(
        _parse_thresholds(trees), split_features, max_categories, len(feature_names)
    )
    values = [_parse_field(trees, field, float) for field in ("internal_value", "leaf_value")]
    return Forest(
        feature_names=feature_names,
        roots=np.where(leaf_counts > 1, first_splits, first_leaves),
        split_offsets=split_offsets,
        split_features=split_features,
        bin_edges=bin_edges,
        max_left_bins=max_left_bins,
        category_offsets=compute_offsets(category_counts),
        category_bins=(categories + 1).astype(np.uint8),
        children=children,
        node_values=np.concatenate(values),
    )


def _parse_field(trees: list[dict[str, str]], field: str, dtype: type = int) -> Array:
    """Concatenate the numbers of one field over all trees."""
    text = " ".join(tree[field] for tree in trees if tree.get(field))
    return np.fromstring(text, dtype, sep=" ")


def _parse_categories(trees: list[dict[str, str]]) -> tuple[Array, Array]:
    """Return how many categories go left at each split, and those categories, concatenated."""
    is_categorical = _parse_field(trees, "decision_type") & CATEGORICAL_FLAG
    # Each categorical split stores a bit set, in a variable number of 32-bit words.
    word_counts = np.concatenate(
        [np.diff(np.array(tree.get("cat_boundaries", "0").split(), int)) for tree in trees]
    )
    bit_sets = np.zeros((len(word_counts), MAX_BINS // 32), "<u4")
    is_stored = np.arange(bit_sets.shape[1]) < word_counts[:, None]
    bit_sets[is_stored] = _parse_field(trees, "cat_threshold")
    rows, categories = np.unpackbits(bit_sets.view(np.uint8), axis=1, bitorder="little").nonzero()
    splits = np.flatnonzero(is_categorical)[rows]
    return np.bincount(splits, minlength=len(is_categorical)), categories


def _parse_thresholds(trees: list[dict[str, str]]) -> Array:
    """Round each threshold down to float32, which splits float32 features identically."""
    exact = np.clip(_parse_field(trees, "threshold", float), -1e38, 1e38)
    rounded = exact.astype(np.float32)
    return np.where(rounded > exact, np.nextafter(rounded, -np.inf), rounded)


def _build_bin_edges(
    thresholds: Array, split_features: Array, max_categories: Array, feature_count: int
) -> tuple[Array, Array]:
    """Return `Forest.bin_edges` and `Forest.max_left_bins`, from arrays with a row per split."""
    bin_edges = np.full((feature_count, MAX_BINS), np.inf, np.float32)
    max_left_bins = np.zeros(len(thresholds), np.uint8)
    order = np.argsort(split_features, kind="stable")
    boundaries = np.bincount(split_features, minlength=feature_count).cumsum()[:-1]
    for feature, splits in enumerate(np.split(order, boundaries)):
        if (max_category := max_categories[splits].max(initial=-1)) >= 0:
            edges = np.arange(-1, max_category + 1, dtype=np.float32)
        else:
            edges, max_left_bins[splits] = np.unique(thresholds[splits], return_inverse=True)
        if len(edges) >= MAX_BINS:
            raise ValueError(f"a feature has {len(edges)} thresholds; the limit is {MAX_BINS - 1}")
        bin_edges[feature, : len(edges)] = edges
    return bin_edges, max_left_bins


@compile_kernel
def _find_bins(values: Array, bin_edges: Array, bins: Array) -> None:
    """Count the edges that each value exceeds.

    Args:
        values: float32 (feature_count, row_count).
        bin_edges: float32 (feature_count, MAX_BINS), sorted along each row.
        bins: uint8 (feature_count, row_count), zeroed output.
    """
    for feature in range(len(values)):
        feature_values, feature_bins = values[feature], bins[feature]
        # With a few dozen edges, a SIMD comparison with each is faster than a binary search.
        for edge in bin_edges[feature]:
            if edge == np.inf:
                break
            for row in range(len(feature_bins)):
                feature_bins[row] += np.uint8(edge < feature_values[row])


@compile_kernel
def _add_leaf_values(
    bins: Array,
    split_offsets: Array,
    split_features: Array,
    max_left_bins: Array,
    category_offsets: Array,
    category_bins: Array,
    children: Array,
    node_values: Array,
    leaf_buffer: Array,
    logits: Array,
) -> None:
    """Add every tree's prediction to `logits`.

    Each split is evaluated for every row, bottom-up, which needs no branch and no random access.

    Args:
        bins: uint8 (feature_count, row_count).
        split_offsets: int64 (tree_count + 1,).
        split_features: int64 (split_count,).
        max_left_bins: uint8 (split_count,).
        category_offsets: int64 (split_count + 1,).
        category_bins: uint8 (category_offsets[-1],).
        children: int64 (split_count, 2).
        node_values: float64 (node_count,).
        leaf_buffer: uint8 (2 * MAX_LEAVES, >= row_count), workspace. Slot `i` is the current
            tree's leaf `i`, and slot `MAX_LEAVES + i` its split `i`. A slot holds the leaf that
            each row reaches from that node. The caller fills the slots of the leaves.
        logits: float64 (>= row_count,), updated in place.
    """
    row_count, split_count = bins.shape[1], split_offsets[-1]
    for tree in range(len(split_offsets) - 1):
        first_split, end_split = split_offsets[tree], split_offsets[tree + 1]
        first_leaf = split_count + first_split + tree
        split_base = first_split - MAX_LEAVES
        for split in range(end_split - 1, first_split - 1, -1):
            left, right = children[split, 0], children[split, 1]
            left_slot = np.uint64(left - (first_leaf if left >= split_count else split_base))
            right_slot = np.uint64(right - (first_leaf if right >= split_count else split_base))
            slot, feature = np.uint64(split - split_base), np.uint64(split_features[split])
            max_left_bin = max_left_bins[split]
            for row in range(row_count):
                left_leaf, right_leaf = leaf_buffer[left_slot, row], leaf_buffer[right_slot, row]
                goes_right = bins[feature, row] > max_left_bin
                leaf_buffer[slot, row] = right_leaf if goes_right else left_leaf
            for index in range(category_offsets[split], category_offsets[split + 1]):
                category_bin = category_bins[index]
                for row in range(row_count):
                    left_leaf, leaf = leaf_buffer[left_slot, row], leaf_buffer[slot, row]
                    goes_left = bins[feature, row] == category_bin
                    leaf_buffer[slot, row] = left_leaf if goes_left else leaf
        root_slot = MAX_LEAVES if end_split > first_split else 0
        for row in range(row_count):
            logits[row] += node_values[np.uint64(first_leaf + leaf_buffer[root_slot, row])]

"""The tagger's network: a five-token window and the two previous labels feed one hidden layer.

The first layer is precomputed for each distinct form, so a token costs seven vector additions and
one dot product for each label that its form allows. Decoding is greedy, from left to right.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from phraseme.runtime.arrays import Array, allocate_aligned, compile_kernel
from phraseme.runtime.intrinsics import (
    PREFETCH_DISTANCE,
    allocate_on_stack,
    count_trailing_zeros,
    prefetch,
)
from phraseme.tags import TAGS

# These are constants, so that the compiler can unroll the loops over them.
EMBEDDING_SIZE = 32
HIDDEN_SIZE = 64
WINDOW_RADIUS = 2
WINDOW_SIZE = 2 * WINDOW_RADIUS + 1

# A label is a tag id or MULTIWORD_LABEL. That one marks a token that stands for several words,
# such as French "du" when it is "de le".
MULTIWORD_LABEL = len(TAGS)
LABEL_COUNT = MULTIWORD_LABEL + 1
# The previous label at the start of a sentence.
NO_LABEL = LABEL_COUNT

# Reserved rows of the embedding table.
UNKNOWN_FEATURE, BOUNDARY_FEATURE = 0, 1


@dataclass(frozen=True)
class WindowMLP:
    """Weights scaled so that the first layer fits int16, which halves a token's memory reads."""

    embeddings: Array  # int8[feature_count, EMBEDDING_SIZE]
    window_weights: Array  # float32[EMBEDDING_SIZE, WINDOW_SIZE * HIDDEN_SIZE]
    history_weights: Array  # int16[2, LABEL_COUNT + 1, HIDDEN_SIZE]; row 0 is the previous label
    output_weights: Array  # float32[LABEL_COUNT, HIDDEN_SIZE]
    output_bias: Array  # float32[LABEL_COUNT]

    def predict_labels(
        self, feature_ids: Array, allowed_labels: Array, form_ids: Array, sentence_offsets: Array
    ) -> Array:
        """Return the uint8 label of each token in `form_ids`.

        `feature_ids` has a row per form, and `allowed_labels` a bit mask per form.
        """
        window_weights, history_weights, output_weights = self._aligned_weights
        form_count = len(feature_ids)
        vectors = np.empty((form_count + 1, EMBEDDING_SIZE), np.float32)
        projections = allocate_aligned(((form_count + 1) * WINDOW_SIZE, HIDDEN_SIZE), np.int16)
        feature_ids = append_boundary_form(feature_ids)
        _project_forms(feature_ids, self.embeddings, window_weights, vectors, projections)
        labels = np.empty(len(form_ids), np.uint8)
        _decode_labels(
            projections,
            history_weights,
            output_weights,
            self.output_bias,
            allowed_labels,
            form_ids,
            sentence_offsets,
            labels,
        )
        return labels

    @cached_property
    def _aligned_weights(self) -> list[Array]:
        """The window weights by position, the history weights and the output weights."""
        by_position = self.window_weights.reshape(EMBEDDING_SIZE, WINDOW_SIZE, -1).swapaxes(0, 1)
        copies = []
        for weights in (by_position, self.history_weights, self.output_weights):
            copies.append(allocate_aligned(weights.shape, weights.dtype.type))
            copies[-1][:] = weights
        return copies


def append_boundary_form(feature_ids: Array) -> Array:
    """Add a last row: the pseudo-form that pads a window beyond a sentence boundary."""
    rows = np.empty((len(feature_ids) + 1, feature_ids.shape[1]), np.int32)
    rows[:-1], rows[-1], rows[-1, -1] = feature_ids, UNKNOWN_FEATURE, BOUNDARY_FEATURE
    return rows


@compile_kernel
def _project_forms(
    feature_ids: Array, embeddings: Array, weights: Array, vectors: Array, projections: Array
) -> None:
    """Compute each form's contribution to the hidden layer, for each window position.

    This is not a BLAS product, whose rounding would depend on which forms share the shard.

    feature_ids: int32[form_count, FEATURES_PER_FORM]
    embeddings: int8[feature_count, EMBEDDING_SIZE]
    weights: float32[WINDOW_SIZE, EMBEDDING_SIZE, HIDDEN_SIZE]
    vectors: float32[form_count, EMBEDDING_SIZE], temporary
    projections: int16[form_count * WINDOW_SIZE, HIDDEN_SIZE], output
    """
    vector = allocate_on_stack(EMBEDDING_SIZE, np.int32)
    for form in range(len(feature_ids)):
        for dimension in range(EMBEDDING_SIZE):
            vector[dimension] = 0
        form_ahead = np.uint64(min(form + 2, len(feature_ids) - 1))
        for template in range(feature_ids.shape[1]):
            prefetch(embeddings, feature_ids[form_ahead, template] * EMBEDDING_SIZE)
            for dimension in range(EMBEDDING_SIZE):
                vector[dimension] += embeddings[np.uint32(feature_ids[form, template]), dimension]
        for dimension in range(EMBEDDING_SIZE):
            vectors[form, dimension] = vector[dimension]

    sums = allocate_on_stack(HIDDEN_SIZE, np.float32)
    # The weights of one position fit the L1 cache, and those of all positions do not.
    for position in range(len(weights)):
        for form in range(len(vectors)):
            for unit in range(HIDDEN_SIZE):
                sums[unit] = 0
            for dimension in range(EMBEDDING_SIZE):
                for unit in range(HIDDEN_SIZE):
                    sums[unit] += vectors[form, dimension] * weights[position, dimension, unit]
            for unit in range(HIDDEN_SIZE):
                projections[np.uint64(form * WINDOW_SIZE + position), unit] = np.int32(sums[unit])


@compile_kernel
def _decode_labels(
    projections: Array,
    history_weights: Array,
    output_weights: Array,
    output_bias: Array,
    allowed_labels: Array,
    form_ids: Array,
    sentence_offsets: Array,
    labels: Array,
) -> None:
    """Choose each token's best allowed label. A token with only one skips the network.

    projections: int16[(form_count + 1) * WINDOW_SIZE, HIDDEN_SIZE]; the boundary form is last
    history_weights: int16[2, LABEL_COUNT + 1, HIDDEN_SIZE]
    output_weights: float32[LABEL_COUNT, HIDDEN_SIZE]
    output_bias: float32[LABEL_COUNT]
    allowed_labels: int32[form_count], nonzero bit masks
    form_ids: int32[token_count]
    sentence_offsets: int32[sentence_count + 1]
    labels: uint8[token_count], output
    """
    hidden = allocate_on_stack(HIDDEN_SIZE, np.int16)
    rows = allocate_on_stack(WINDOW_SIZE, np.uint64)
    boundary = len(allowed_labels)
    for sentence in range(len(sentence_offsets) - 1):
        start, end = sentence_offsets[sentence], sentence_offsets[sentence + 1]
        previous_label = second_previous_label = NO_LABEL
        for token in range(start, end):
            form_ahead = form_ids[np.uint64(min(token + PREFETCH_DISTANCE, len(form_ids) - 1))]
            # One prefetch per 64-byte cache line.
            for unit in range(0, WINDOW_SIZE * HIDDEN_SIZE, HIDDEN_SIZE // 2):
                prefetch(projections, form_ahead * WINDOW_SIZE * HIDDEN_SIZE + unit)
            label_mask = allowed_labels[np.uint32(form_ids[np.uint64(token)])]
            best_label = count_trailing_zeros(label_mask)
            if label_mask != 1 << best_label:
                for position in range(WINDOW_SIZE):
                    index = token + position - WINDOW_RADIUS
                    form = form_ids[np.uint64(index)] if start <= index < end else boundary
                    rows[position] = form * WINDOW_SIZE + position
                for unit in range(HIDDEN_SIZE):
                    total = (
                        history_weights[0, np.uint64(previous_label), unit]
                        + history_weights[1, np.uint64(second_previous_label), unit]
                    )
                    for position in range(WINDOW_SIZE):
                        total += projections[rows[position], unit]
                    # The cast lets the compiler add 16 units per instruction.
                    hidden[unit] = max(np.int16(total), np.int16(0))
                best_logit = np.float32(-1e30)
                while label_mask:
                    label = count_trailing_zeros(label_mask)
                    logit = output_bias[np.uint64(label)]
                    for unit in range(HIDDEN_SIZE):
                        logit += np.float32(hidden[unit]) * output_weights[np.uint64(label), unit]
                    if logit > best_logit:
                        best_label, best_logit = label, logit
                    label_mask &= label_mask - 1
            labels[np.uint64(token)] = best_label
            second_previous_label, previous_label = previous_label, best_label

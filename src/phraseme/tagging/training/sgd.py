"""Fits the tagger's network by stochastic gradient descent."""

import numpy as np

from phraseme.runtime.arrays import Array, compile_allocating_kernel
from phraseme.runtime.progress import report_progress
from phraseme.tagging.network import (
    BOUNDARY_FEATURE,
    EMBEDDING_SIZE,
    HIDDEN_SIZE,
    LABEL_COUNT,
    NO_LABEL,
    UNKNOWN_FEATURE,
    WINDOW_RADIUS,
    WINDOW_SIZE,
    WindowMLP,
    append_boundary_form,
)

EPOCH_COUNT = 16
LEARNING_RATE = 0.02
FEATURE_DROPOUT = 0.25
HIDDEN_DROPOUT = 0.1
# Dropout masks are drawn for about this many examples at a time. Updates are per example.
BATCH_SIZE = 20_000
# An example is skipped if the gold label already has a probability within this of 1.
MIN_ERROR = 0.003
# Hidden activations stay far below 128, so they fit int16 at this fixed-point scale.
QUANTIZATION_SCALE = 256


def fit_network(
    feature_ids: Array,
    word_dropout: Array,
    form_ids: Array,
    labels: Array,
    sentence_offsets: Array,
    epoch_count: int = EPOCH_COUNT,
) -> WindowMLP:
    """Train on the tokens `form_ids` and their gold `labels`, and quantize the weights.

    For each form, `feature_ids` has a row, and `word_dropout` the probability of dropping its
    whole-word feature.
    """
    generator = np.random.default_rng(0)

    def initialize_weights(deviation: float, *shape: int) -> Array:
        return generator.normal(0, deviation, shape).astype(np.float32)

    embeddings = initialize_weights(
        0.02, max(feature_ids.max(), BOUNDARY_FEATURE) + 1, EMBEDDING_SIZE
    )
    embeddings[UNKNOWN_FEATURE] = 0
    window_weights = initialize_weights(0.1, WINDOW_SIZE, EMBEDDING_SIZE, HIDDEN_SIZE)
    history_weights = initialize_weights(0.02, 2, LABEL_COUNT + 1, HIDDEN_SIZE)
    output_weights = initialize_weights(0.1, LABEL_COUNT, HIDDEN_SIZE)
    output_bias = np.zeros(LABEL_COUNT, np.float32)
    weights = (embeddings, window_weights, history_weights, output_weights, output_bias)

    sentences = np.repeat(np.arange(len(sentence_offsets) - 1), np.diff(sentence_offsets))[:, None]
    positions = np.arange(len(form_ids))[:, None] + np.arange(-WINDOW_RADIUS, WINDOW_RADIUS + 1)
    is_inside = (positions >= sentence_offsets[sentences]) & (
        positions < sentence_offsets[sentences + 1]
    )
    window_forms = np.where(is_inside, form_ids.take(positions, mode="clip"), len(feature_ids))
    window_labels = np.where(is_inside, labels.take(positions, mode="clip"), NO_LABEL)
    feature_ids, word_dropout = append_boundary_form(feature_ids), np.append(word_dropout, 0)

    for epoch in range(epoch_count):
        learning_rate = np.float32(LEARNING_RATE * (1 - epoch / epoch_count) ** 1.5)
        order = generator.permutation(len(form_ids))
        for batch in np.array_split(order, len(order) // BATCH_SIZE + 1):
            report_progress("Training", epoch / epoch_count)
            inputs = feature_ids[window_forms[batch]]
            inputs[generator.random(inputs.shape, np.float32) < FEATURE_DROPOUT] = UNKNOWN_FEATURE
            drops_word = generator.random(inputs.shape[:2]) < word_dropout[window_forms[batch]]
            inputs[drops_word, 0] = UNKNOWN_FEATURE
            hidden_masks = generator.random((len(batch), HIDDEN_SIZE)) >= HIDDEN_DROPOUT
            _update_weights(
                inputs,
                window_labels[batch],
                hidden_masks.astype(np.float32),
                learning_rate,
                *weights,
            )

    # Fold the quantization steps and the dropout rates into the float weights.
    embedding_step = np.abs(embeddings).max() / 127
    window_scale = np.float32(embedding_step * (1 - FEATURE_DROPOUT) * QUANTIZATION_SCALE)
    return WindowMLP(
        embeddings=np.round(embeddings / embedding_step).astype(np.int8),
        window_weights=np.hstack(list(window_weights)) * window_scale,
        history_weights=np.round(history_weights * QUANTIZATION_SCALE).astype(np.int16),
        output_weights=output_weights * np.float32((1 - HIDDEN_DROPOUT) / QUANTIZATION_SCALE),
        output_bias=output_bias,
    )


@compile_allocating_kernel
def _update_weights(
    inputs: Array,
    window_labels: Array,
    hidden_masks: Array,
    learning_rate: np.float32,
    embeddings: Array,
    window_weights: Array,
    history_weights: Array,
    output_weights: Array,
    output_bias: Array,
) -> None:
    """Take one gradient step on the cross-entropy of each example, in place.

    inputs: int32[example_count, WINDOW_SIZE, FEATURES_PER_FORM], feature ids
    window_labels: int64[example_count, WINDOW_SIZE]
    hidden_masks: float32[example_count, HIDDEN_SIZE], 0 for a dropped unit and otherwise 1
    embeddings: float32[feature_count, EMBEDDING_SIZE]
    window_weights: float32[WINDOW_SIZE, EMBEDDING_SIZE, HIDDEN_SIZE]
    history_weights: float32[2, LABEL_COUNT + 1, HIDDEN_SIZE]
    output_weights: float32[LABEL_COUNT, HIDDEN_SIZE]
    output_bias: float32[LABEL_COUNT]
    """
    vectors = np.empty((WINDOW_SIZE, EMBEDDING_SIZE), np.float32)
    hidden = np.empty(HIDDEN_SIZE, np.float32)
    logits = np.empty(LABEL_COUNT, np.float32)
    # Both gradients are already multiplied by the learning rate.
    hidden_gradient = np.empty(HIDDEN_SIZE, np.float32)
    vector_gradient = np.empty(EMBEDDING_SIZE, np.float32)
    for example in range(len(inputs)):
        gold_label = window_labels[example, WINDOW_RADIUS]
        previous_label = window_labels[example, WINDOW_RADIUS - 1]
        second_previous_label = window_labels[example, WINDOW_RADIUS - 2]

        # Forward pass
        vectors[:] = 0
        for unit in range(HIDDEN_SIZE):
            hidden[unit] = (
                history_weights[0, previous_label, unit]
                + history_weights[1, second_previous_label, unit]
            )
        for position in range(WINDOW_SIZE):
            for feature_id in inputs[example, position]:
                for dimension in range(EMBEDDING_SIZE):
                    vectors[position, dimension] += embeddings[feature_id, dimension]
            for dimension in range(EMBEDDING_SIZE):
                value = vectors[position, dimension]
                for unit in range(HIDDEN_SIZE):
                    hidden[unit] += value * window_weights[position, dimension, unit]
        for unit in range(HIDDEN_SIZE):
            hidden[unit] = max(hidden[unit], np.float32(0)) * hidden_masks[example, unit]
        for label in range(LABEL_COUNT):
            logit = output_bias[label]
            for unit in range(HIDDEN_SIZE):
                logit += hidden[unit] * output_weights[label, unit]
            logits[label] = logit

        errors = np.exp(logits - logits.max())
        errors /= errors.sum()
        errors[gold_label] -= 1
        if errors[gold_label] > -MIN_ERROR:
            continue  # This holds for most tokens, and saves their backward pass.

        # Backward pass
        hidden_gradient[:] = 0
        for label in range(LABEL_COUNT):
            error = errors[label] * learning_rate
            output_bias[label] -= error
            for unit in range(HIDDEN_SIZE):
                hidden_gradient[unit] += error * output_weights[label, unit]
                output_weights[label, unit] -= error * hidden[unit]
        for unit in range(HIDDEN_SIZE):
            hidden_gradient[unit] *= hidden[unit] > 0
            history_weights[0, previous_label, unit] -= hidden_gradient[unit]
            history_weights[1, second_previous_label, unit] -= hidden_gradient[unit]
        for position in range(WINDOW_SIZE):
            for dimension in range(EMBEDDING_SIZE):
                value, total = vectors[position, dimension], np.float32(0)
                for unit in range(HIDDEN_SIZE):
                    total += hidden_gradient[unit] * window_weights[position, dimension, unit]
                    window_weights[position, dimension, unit] -= value * hidden_gradient[unit]
                vector_gradient[dimension] = total
            for feature_id in inputs[example, position]:
                if feature_id != UNKNOWN_FEATURE:
                    for dimension in range(EMBEDDING_SIZE):
                        embeddings[feature_id, dimension] -= vector_gradient[dimension]

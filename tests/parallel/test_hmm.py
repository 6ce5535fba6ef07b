"""The HMM's forward-backward pass, against an enumeration of all alignments."""

from itertools import product

import numpy as np
import pytest

from phraseme.parallel.hmm import MAX_JUMP, NULL_PROBABILITY, _run_forward_backward


def enumerate_posteriors(emissions, null_emissions, jumps):
    step_count, state_count = emissions.shape
    distances = np.arange(state_count) - np.arange(state_count)[:, None]
    near = np.where(abs(distances) <= MAX_JUMP, jumps[(distances + MAX_JUMP) % len(jumps)], 0)
    transitions = near + jumps[-1] / max(state_count - MAX_JUMP, MAX_JUMP)
    transitions *= (1 - NULL_PROBABILITY) / transitions.sum(axis=1, keepdims=True)
    posteriors, total = np.zeros(emissions.shape), 0
    for start, *links in product(range(state_count), *[[None, *range(state_count)]] * step_count):
        probability, state = 0.5 / state_count + 0.5 * (start == 0), start
        for step, link in enumerate(links):
            if link is None:
                probability *= null_emissions[step]
            else:
                probability, state = (
                    probability * transitions[state, link] * emissions[step, link],
                    link,
                )
        total += probability
        for step, link in enumerate(links):
            if link is not None:
                posteriors[step, link] += probability
    return posteriors / total


@pytest.mark.parametrize("shape", [(1, 1), (4, 3), (3, 11)])
def test_posteriors_equal_those_of_enumeration(shape):
    generator, size = np.random.default_rng(0), max(shape)
    grid = generator.random((size, size), np.float32)
    null_emissions = generator.random(size, np.float32) / 10
    jumps = generator.random(2 * MAX_JUMP + 2, np.float32)
    expected = enumerate_posteriors(grid[: shape[0], : shape[1]], null_emissions, jumps)
    scratch, jump_counts = np.zeros((2 * size + 6, size + 2 * MAX_JUMP), np.float32), 0 * jumps
    _run_forward_backward(grid, null_emissions, *shape, jumps, jump_counts, scratch)
    assert grid[: shape[0], : shape[1]] == pytest.approx(expected, abs=1e-5)
    assert jump_counts.sum() == pytest.approx(expected.sum(), abs=1e-4)

"""The forest's predictions, against LightGBM's."""

import lightgbm
import numpy as np
import pytest

from phraseme.ml.forest import parse_forest


@pytest.fixture(scope="module")
def features():
    random = np.random.default_rng(0)
    matrix = random.normal(size=(3000, 5)).astype(np.float32)
    matrix[:, 0] = random.integers(0, 90, len(matrix))
    return matrix


@pytest.fixture(scope="module")
def booster(features):
    labels = (features[:, 0] % 3 == 0) ^ (features[:, 1] * features[:, 2] > 0.2)
    dataset = lightgbm.Dataset(features, labels, categorical_feature=[0])
    settings = {"objective": "binary", "verbose": -1, "min_data_per_group": 5, "num_threads": 1}
    return lightgbm.train(settings, dataset, 30)


def test_logits_equal_lightgbm(booster, features):
    forest = parse_forest(booster.model_to_string())
    assert len(forest.category_bins) > 0
    expected = booster.predict(features, raw_score=True)
    assert forest.predict_logits(features) == pytest.approx(expected, abs=1e-9)


def test_unseen_categories_equal_lightgbm(booster, features):
    unseen = features[:200].copy()
    unseen[:, 0] = np.arange(len(unseen))
    expected = booster.predict(unseen, raw_score=True)
    assert parse_forest(booster.model_to_string()).predict_logits(unseen) == pytest.approx(expected)


def test_contributions_sum_to_the_logit(booster, features):
    forest = parse_forest(booster.model_to_string())
    prior = forest.node_values[forest.roots].sum()
    for row, logit in zip(
        features[:20], booster.predict(features[:20], raw_score=True), strict=True
    ):
        assert prior + forest.compute_contributions(row).sum() == pytest.approx(logit)

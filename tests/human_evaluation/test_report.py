"""The metrics of a study, against published results and independent implementations."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from nltk.metrics.agreement import AnnotationTask
from scipy.stats import beta
from sklearn.metrics import accuracy_score, cohen_kappa_score, precision_recall_fscore_support

import phraseme
from phraseme.human_evaluation import agreement, estimates
from phraseme.human_evaluation.estimates import Stratum, estimate_metrics
from support.studies import create_study, make_candidates

VOTES = arrays(int, st.tuples(st.integers(1, 25), st.integers(2, 5)), elements=st.integers(0, 1))


def split_item_numbers(study):
    """Return the numbers of the accepted items, and those of the rejected ones."""
    keys = list(enumerate(study.read_keys(), 1))
    return [[number for number, key in keys if key.accepted == value] for value in (True, False)]


def test_zilio_recall_is_036_when_the_strata_are_weighted(tmp_path):
    study = create_study(tmp_path / "study", make_candidates(1885, 17528 - 1885), size=200)
    accepted, rejected = split_item_numbers(study)
    positives = accepted[:87] + rejected[:19]
    study.record_judgements("A", {number: number in positives for number in accepted + rejected})
    report = phraseme.report_study(study.path)
    for basis, expected in (("weighted", [0.87, 0.36, 0.5]), ("unweighted", [0.87, 0.82, 0.84])):
        actual = [report.figure(name, basis).value for name in ("precision", "recall", "f")]
        assert [round(value, 2) for value in actual] == expected
    assert report.figure("recall").high < report.figure("recall", "unweighted").low
    assert "0.356" in str(report) and "0.821" in str(report)


def test_tsvetkov_wintner_counts_give_their_metrics(tmp_path):
    study = create_study(tmp_path / "study", make_candidates(150, 900), size=200, rank_matched=True)
    # The judges are unanimous on 141 items, of which 112 are as predicted, as are 30 of the rest.
    is_correct = [True] * 112 + [False] * 29 + [True] * 30 + [False] * 29
    labels = {
        number: key.accepted == is_correct[number - 1]
        for number, key in enumerate(study.read_keys(), 1)
    }
    study.record_judgements("A", labels)
    study.record_judgements("B", labels)
    study.record_judgements("C", {number: labels[number] != (number > 141) for number in labels})
    report = phraseme.report_study(study.path)
    assert report.figure("unanimous", "all judges").value == pytest.approx(0.705)
    assert report.figure("accuracy", "unweighted").value == pytest.approx(0.71)
    assert report.figure("accuracy_unanimous", "unweighted").value == pytest.approx(112 / 141)
    assert report.figure("cohen_kappa", "A, B").value == 1
    assert "weighted" not in report.table["basis"].to_pylist()


@given(VOTES)
def test_agreement_matches_nltk_and_scikit_learn(votes):
    assume(0 < votes[:, :2].mean() < 1)
    task = AnnotationTask([(judge, item, vote) for (item, judge), vote in np.ndenumerate(votes)])
    assert agreement.compute_pairwise_agreement(votes) == pytest.approx(task.avg_Ao())
    # NLTK calls Fleiss's kappa of 1971 multi-pi.
    assert agreement.compute_fleiss_kappa(votes) == pytest.approx(task.pi())
    expected = cohen_kappa_score(*votes.T[:2])
    assert agreement.compute_cohen_kappa(votes[:, :2]) == pytest.approx(expected)


def test_kappa_is_undefined_when_all_votes_are_equal():
    assert agreement.compute_fleiss_kappa(np.ones((4, 3), int)) is None
    assert agreement.compute_cohen_kappa(np.zeros((4, 2), int)) is None


def test_weighted_metrics_match_scikit_learn(tmp_path):
    study = create_study(tmp_path / "study", make_candidates(70, 900), size=60)
    predictions = np.array([key.accepted for key in study.read_keys()])
    votes = np.random.default_rng(1).random((60, 3)) < np.where(predictions, 0.7, 0.2)[:, None]
    for judge, judge_votes in zip("ABC", votes.T.tolist(), strict=True):
        study.record_judgements(judge, dict(enumerate(judge_votes, 1)))
    labels, is_unanimous = votes.sum(axis=1) > 1, votes.sum(axis=1) % 3 == 0
    weights = np.where(predictions, 70, 900)
    precision, recall, f_score, _ = precision_recall_fscore_support(
        labels, predictions, average="binary", sample_weight=weights
    )
    expected = {
        "precision": precision,
        "recall": recall,
        "f": f_score,
        "accuracy": accuracy_score(labels, predictions, sample_weight=weights),
        "accuracy_unanimous": accuracy_score(
            labels, predictions, sample_weight=weights * is_unanimous
        ),
    }
    report = phraseme.report_study(study.path)
    assert {name: report.figure(name).value for name in expected} == pytest.approx(expected)


def test_precision_interval_is_the_jeffreys_interval():
    metrics = estimate_metrics(Stratum(10**7, 100, 87), Stratum(10**8, 100, 19), weighted=True)
    expected = beta.ppf([0.025, 0.975], 87.5, 13.5)
    assert metrics["precision"][1:] == pytest.approx(expected, abs=0.002)


@pytest.mark.parametrize(
    ("rejected_size", "true_positives", "false_negatives"), [(20_000, 1700, 400), (150, 75, 30)]
)
def test_interval_coverage_is_95_percent(
    rejected_size, true_positives, false_negatives, monkeypatch
):
    monkeypatch.setattr(estimates, "POSTERIOR_DRAW_COUNT", 1000)
    generator, accepted_size, trial_count = np.random.default_rng(0), min(rejected_size, 2000), 400
    correct_count = true_positives + rejected_size - false_negatives
    true_values = {
        "precision": true_positives / accepted_size,
        "recall": true_positives / (true_positives + false_negatives),
        "f": 2 * true_positives / (accepted_size + true_positives + false_negatives),
        "accuracy": correct_count / (accepted_size + rejected_size),
    }

    def sample_stratum(size, positive_count):
        return Stratum(
            size, 100, generator.hypergeometric(positive_count, size - positive_count, 100)
        )

    hit_counts = Counter()
    for _ in range(trial_count):
        accepted = sample_stratum(accepted_size, true_positives)
        rejected = sample_stratum(rejected_size, false_negatives)
        for name, (_, low, high) in estimate_metrics(accepted, rejected, weighted=True).items():
            hit_counts[name] += low <= true_values[name] <= high
    assert all(0.92 <= hit_counts[name] / trial_count <= 0.995 for name in true_values), hit_counts


def test_recall_is_uncertain_without_a_sampled_false_negative():
    metrics = estimate_metrics(Stratum(1000, 100, 80), Stratum(100_000, 100, 0), weighted=True)
    value, low, high = metrics["recall"]
    assert value == high == 1 and low < 0.3


def test_fully_judged_lexicon_has_zero_width_intervals():
    metrics = estimate_metrics(Stratum(10, 10, 6), Stratum(10, 10, 2), weighted=True)
    assert metrics["recall"] == (0.75, 0.75, 0.75)


def test_recall_is_omitted_without_positives():
    metrics = estimate_metrics(Stratum(50, 5, 0), Stratum(50, 5, 0), weighted=True)
    assert "recall" not in metrics and metrics["precision"].value == metrics["f"].value == 0


def test_tied_and_unjudged_items_are_excluded_and_counted(tmp_path):
    study = create_study(tmp_path / "study")
    accepted, rejected = split_item_numbers(study)
    study.record_judgements("A", dict.fromkeys(accepted[:4], True))
    assert "need a judgement in each stratum" in str(phraseme.report_study(study.path))
    study.record_judgements("B", {accepted[0]: False, accepted[1]: True, rejected[0]: False})
    report = phraseme.report_study(study.path)
    assert "3 of 3 from the 30 accepted" in str(report)
    assert "tied: 1" in str(report) and "not yet judged: 15" in str(report)
    assert report.items["decision"][accepted[0] - 1].as_py() == ""
    assert phraseme.report_study(study.path, "b").figure("precision").value == 0.5

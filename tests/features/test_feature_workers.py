"""Under a low memory limit, the features of many candidates are computed on one thread."""

from unittest.mock import MagicMock

import pytest

from phraseme.features.registry import select_feature_workers
from phraseme.runtime.workers import Workers


@pytest.mark.parametrize(
    ("memory", "candidate_count", "expected_jobs"),
    [("800MB", 317_000, 1), ("800MB", 50_000, 2), ("4GB", 540_000, 2)],
)
def test_thread_count_depends_on_the_memory_per_candidate(memory, candidate_count, expected_jobs):
    evidence = MagicMock()
    evidence.__len__.return_value = candidate_count
    evidence.corpus.workers = Workers(2, memory)
    workers = select_feature_workers(evidence)
    assert (workers.jobs, workers.memory) == (expected_jobs, evidence.corpus.workers.memory)

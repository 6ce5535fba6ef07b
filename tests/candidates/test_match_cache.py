"""A cached shard gives the same matches as a new search, in memory and on disk."""

from dataclasses import replace
from unittest.mock import Mock

import pytest

import phraseme
from phraseme.candidates import match_cache
from phraseme.pipeline.config import DiscoveryConfig
from phraseme.pipeline.plan import build_plan
from phraseme.pipeline.scoring import find_candidates

TEXTS = ["They cut red tape.", "We gave the red tape up.", "She gave it up."]


@pytest.mark.parametrize(
    ("memory_fraction", "disk_fraction", "is_stored"), [(1, 1, True), (0, 1, True), (0, 0, False)]
)
def test_cached_matches_equal_searched_matches(
    monkeypatch, memory_fraction, disk_fraction, is_stored
):
    monkeypatch.setattr(match_cache, "MEMORY_FRACTION", memory_fraction)
    monkeypatch.setattr(match_cache, "MIN_SPILLED_BYTES", 0)
    monkeypatch.setattr(match_cache, "DISK_FRACTION", disk_fraction)
    plan = build_plan(phraseme.index(TEXTS, language="en"), DiscoveryConfig())
    candidates = find_candidates(plan.corpus, plan.query, min_count=1)
    view = candidates.corpus.get_shard_view(0)
    matcher = Mock(wraps=candidates.matcher)
    candidates = replace(candidates, matcher=matcher)
    actual = candidates.find_matches(view)
    assert matcher.call_count == (not is_stored)

    # The first call has emptied the cache.
    expected = candidates.find_matches(view)
    assert matcher.call_count == 1 + (not is_stored)
    assert expected.has_gap.any()
    for name in ("starts", "masks", "ids", "flags"):
        assert getattr(actual, name).tolist() == getattr(expected, name).tolist()
        assert getattr(actual, name).dtype == getattr(expected, name).dtype


@pytest.mark.parametrize(("memory", "is_spilled"), [("2GB", True), ("4GB", False)])
def test_a_low_memory_limit_spills_the_matches(monkeypatch, memory, is_spilled):
    monkeypatch.setattr(match_cache, "MIN_SPILLED_BYTES", 0)
    monkeypatch.setattr(match_cache, "SpillFile", spill_file := Mock())
    plan = build_plan(TEXTS, DiscoveryConfig(language="en", memory=memory))
    find_candidates(plan.corpus, plan.query, min_count=1)
    assert spill_file.called == is_spilled

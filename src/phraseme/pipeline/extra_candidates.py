"""The candidates that the default ranker gets besides the matches of its patterns."""

from phraseme.candidates.counting import Candidates
from phraseme.candidates.sequence_matcher import MAX_SEQUENCE_LENGTH
from phraseme.candidates.sequences import add_sequence_candidates
from phraseme.pipeline.dictionary_lookup import should_use_shipped_dictionary
from phraseme.pipeline.known_idioms import add_dictionary_candidates
from phraseme.pipeline.plan import DiscoveryPlan


def add_extra_candidates(candidates: Candidates, plan: DiscoveryPlan) -> Candidates:
    """Add the sequences that no pattern matches, then the known idioms, if `plan` allows it."""
    if not has_extra_candidates(plan):
        return candidates
    lengths = get_extra_lengths(plan)
    candidates = add_sequence_candidates(candidates, lengths)
    if should_use_shipped_dictionary(plan):
        candidates = add_dictionary_candidates(candidates, lengths, plan.config.min_count)
    return candidates


def has_extra_candidates(plan: DiscoveryPlan) -> bool:
    """Return whether the scorer takes them, and no option says what to match or how."""
    config, scorer = plan.config, plan.scorer
    has_default_query = config.patterns in (None, "default") and plan.query.built_in
    has_default_query &= config.match == "all" and config.overlap
    has_default_query &= not (config.window or config.order or config.group_by)
    return has_default_query and scorer.required_evidence.extra_candidates


def get_extra_lengths(plan: DiscoveryPlan) -> range:
    """Return the numbers of words that they may have: `length`, or else 2 to 10."""
    max_length = MAX_SEQUENCE_LENGTH if plan.config.length is None else plan.query.max_length
    return range(plan.query.min_length, max_length + 1)

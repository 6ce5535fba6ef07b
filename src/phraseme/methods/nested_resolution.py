"""Resolution of candidates that match the same tokens, once every candidate has a score."""

from dataclasses import dataclass

import numpy as np

from phraseme.evidence.nesting import Nesting
from phraseme.matching.matches import NO_WORD
from phraseme.runtime.arrays import Array, find_argmax_by_group
from phraseme.runtime.pairs import pack_pairs

# A nested candidate is a fragment if outer_count >= FRAGMENT_SHARE * (inner_count + 1). Adding 1
# keeps two matches out of two from being proof.
FRAGMENT_SHARE = 0.75
# The outer candidate also needs this share of the inner's odds: in a small corpus, "red tape" may
# occur only in "cut red tape".
MIN_OUTER_ODDS_RATIO = 0.1
# A verbal candidate is a misreading if nominal_count >= NOMINAL_SHARE * (verbal_count + 1).
NOMINAL_SHARE = 0.85
# A candidate sets its entry's score unless the entry's own candidate is this much more frequent.
MAX_COUNT_RATIO = 5
# Outer candidates from this score up can jointly supersede an inner one.
MIN_COVERING_SCORE = 0.5
# The score of a superseded candidate is multiplied by this.
DEMOTION_FACTOR = 0.2


@dataclass(frozen=True)
class NestedResolution:
    """The adjusted `scores`, and for each candidate the one that supersedes it, or -1."""

    scores: Array
    superseded_by: Array


def resolve_nested_candidates(
    scores: Array, counts: Array, verbal: Array, nesting: Nesting, entries: Array
) -> NestedResolution:
    """Demote fragments, needless extensions and misreadings, and promote what supersedes them.

    Args:
        scores: (candidate_count,) probabilities.
        counts: (candidate_count,) numbers of matches.
        verbal: (candidate_count,) 1 for a verbal candidate, and otherwise 0.
        nesting: The nested and the ambiguous pairs.
        entries: (candidate_count,) the candidate that heads each one's entry. An entry gets its
            candidates' best score and total count.
    """
    entry_scores = scores.copy()
    np.maximum.at(entry_scores, entries, scores * (counts * MAX_COUNT_RATIO >= counts[entries]))
    scores, counts = entry_scores, np.bincount(entries, counts)[entries]
    odds = scores / np.maximum(1 - scores, 1e-9)

    inner, outer = nesting.inner, nesting.outer
    outer_is_entry = entries[outer] == outer
    is_coextensive = counts[outer] >= FRAGMENT_SHARE * (counts[inner] + 1)
    is_coextensive &= (entries[inner] != entries[outer]) & outer_is_entry
    # Dictionaries list either "take part" or "take part in", so the more probable one is kept.
    adds_valency = (verbal[inner] == 1) & nesting.adds_preposition
    min_odds_ratios = np.where(adds_valency, 1, MIN_OUTER_ODDS_RATIO)
    prefers_outer = is_coextensive & (odds[outer] >= odds[inner] * min_odds_ratios)
    prefers_inner = is_coextensive & ~prefers_outer

    # Several outer entries together may account for nearly all of the inner's matches.
    can_cover = (scores[outer] >= MIN_COVERING_SCORE) & outer_is_entry
    can_cover &= ~adds_valency & ~prefers_inner
    covered_counts = _count_covered_matches(nesting, counts, can_cover)
    is_covered = can_cover & (covered_counts >= FRAGMENT_SHARE * (counts + 1))[inner]
    is_covered &= odds[outer] >= MIN_OUTER_ODDS_RATIO * odds[inner]
    is_fragment = prefers_outer | is_covered

    # "Developing country" and "develop country" are two readings of the same tokens.
    first, second = nesting.ambiguous_pairs
    as_verb, as_noun = np.where(verbal[first] == 1, [first, second], [second, first])
    # A verb that is hardly ever conjugated is not a verb: "chewing gum", "pay gap".
    is_misread = counts[as_noun] >= NOMINAL_SHARE * (counts[as_verb] + 1)
    is_misread &= nesting.ends_in_noun[as_noun]
    prefers_noun = is_misread | (scores[as_noun] > scores[as_verb])

    superseded = np.concatenate(
        [inner[is_fragment], outer[prefers_inner], np.where(prefers_noun, as_verb, as_noun)]
    )
    superseding = np.concatenate(
        [outer[is_fragment], inner[prefers_inner], np.where(prefers_noun, as_noun, as_verb)]
    )
    order = np.argsort(superseded, kind="stable")
    best_pairs = order[find_argmax_by_group(superseded[order], scores[superseding[order]])]
    superseded_by = np.full(len(scores), -1)
    superseded_by[superseded[best_pairs]] = superseding[best_pairs]

    # The evidence for "sine qua" is evidence for "sine qua non": raise it to the geometric mean.
    promoted = scores.copy()
    for targets, sources in (
        (as_noun[is_misread], as_verb[is_misread]),
        (outer[prefers_outer], inner[prefers_outer]),
    ):
        np.maximum.at(promoted, targets, np.sqrt(scores[targets] * scores[sources]))
    final_scores = np.where(superseded_by >= 0, scores * DEMOTION_FACTOR, promoted)
    return NestedResolution(final_scores, superseded_by)


def _count_covered_matches(nesting: Nesting, counts: Array, pair_mask: Array) -> Array:
    """For each candidate, a lower bound on its matches inside the outers of `pair_mask`.

    Outers that continue with different words on the same side share no match, so their counts add.
    """
    inner, outer = nesting.inner, nesting.outer
    covered_counts = np.zeros(len(counts))
    for adjacent_lemmas in nesting.adjacent_lemmas:
        pairs = np.flatnonzero(pair_mask & (adjacent_lemmas != NO_WORD))
        continuations = pack_pairs(inner[pairs], adjacent_lemmas[pairs])
        order = np.argsort(continuations)
        pairs = pairs[order]
        pairs = pairs[find_argmax_by_group(continuations[order], counts[outer[pairs]])]
        side_counts = np.bincount(inner[pairs], counts[outer[pairs]], len(counts))
        covered_counts = np.maximum(covered_counts, side_counts)
    return covered_counts

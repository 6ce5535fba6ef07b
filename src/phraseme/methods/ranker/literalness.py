"""Translation literalness: evidence from a bitext, which adjusts the ranker's scores."""

import json
from pathlib import Path

import numpy as np

from phraseme.evidence.evidence import Features
from phraseme.matching.matches import NO_WORD
from phraseme.parallel.aligned_matches import AlignedMatches
from phraseme.parallel.phrase_extraction import extract_target_phrases
from phraseme.runtime.arrays import Array
from phraseme.runtime.pairs import pack_pairs, unpack_pairs
from phraseme.tags import CONTENT_TAGS, get_tag_ids

WEIGHTS_FILE = Path(__file__).with_name("literalness.json")
# A candidate's mean is shrunk toward the overall mean, as if by this many average matches.
PRIOR_MATCH_COUNT = 2


def compute_literalness_features(aligned: AlignedMatches) -> Features:
    """Compute features with one value per match."""
    source, target = aligned.alignment.source, aligned.alignment.target
    content_tags = get_tag_ids(*CONTENT_TAGS, "ADV")
    is_source_content = aligned.look_up(np.isin(source.tags, content_tags), False)
    target_positions = extract_target_phrases(aligned)
    is_target_content = np.append(np.isin(target.tags, content_tags), False)[target_positions]
    source_counts, target_counts = is_source_content.sum(axis=1), is_target_content.sum(axis=1)
    typicality = _compute_translation_typicality(aligned)
    return {
        "one_word": (target_positions != NO_WORD).sum(axis=1) == 1,
        "fewer_content_words": (target_counts > 0) & (target_counts < source_counts),
        "untranslated": target_positions[:, 0] == NO_WORD,
        "keeps_tags": aligned.keeps_tags,
        "word_for_word": aligned.look_up(aligned.is_literal, True).all(axis=1),
        "usual_translations": typicality.sum(axis=1) / (aligned.positions != NO_WORD).sum(axis=1),
        "least_usual_translation": np.where(is_source_content, typicality, 1).min(axis=1),
    }


def _compute_translation_typicality(aligned: AlignedMatches) -> Array:
    """For each token of each match, sqrt(P(its translation | its lemma)) outside the candidate."""
    source, target = aligned.alignment.source, aligned.alignment.target
    match_rows, sources, targets = aligned.links
    candidates = aligned.matches.ids[match_rows]

    def count_outside_candidate(keys: Array, all_keys: Array) -> Array:
        distinct_keys, total_counts = np.unique(all_keys, return_counts=True)
        key_ids = np.searchsorted(distinct_keys, keys)
        _, groups, inside_counts = np.unique(
            pack_pairs(candidates, key_ids), return_inverse=True, return_counts=True
        )
        return np.asarray(np.maximum(total_counts[key_ids] - inside_counts[groups], 0))

    all_sources, all_targets = unpack_pairs(aligned.alignment.grown_links)
    pair_counts = count_outside_candidate(
        pack_pairs(source.lemmas[sources], target.lemmas[targets]),
        pack_pairs(source.lemmas[all_sources], target.lemmas[all_targets]),
    )
    lemma_counts = count_outside_candidate(source.lemmas[sources], source.lemmas[all_sources])
    typicality = np.zeros(aligned.positions.shape)
    columns = (aligned.positions[match_rows] == sources[:, None]).argmax(axis=1)
    np.maximum.at(typicality, (match_rows, columns), np.sqrt(pair_counts / (lemma_counts + 1)))
    return typicality


def compute_mean_deviations(
    aligned: AlignedMatches, features: Features, means: dict[str, float]
) -> Array:
    """Return (candidate_count, len(means)) deviations; zeros for a candidate without a match."""
    sums = [aligned.sum_by_candidate(features[name] - mean) for name, mean in means.items()]
    match_counts = aligned.sum_by_candidate() + PRIOR_MATCH_COUNT
    return np.asarray(np.array(sums).T / match_counts[:, None])


def apply_translation_evidence(scores: Array, aligned: AlignedMatches) -> Array:
    """Multiply the odds of each probability in `scores` by a log-linear factor."""
    model = json.loads(WEIGHTS_FILE.read_bytes())
    features = compute_literalness_features(aligned)
    factors = np.exp(compute_mean_deviations(aligned, features, model["means"]) @ model["weights"])
    return np.asarray(scores * factors / (1 - scores + scores * factors))

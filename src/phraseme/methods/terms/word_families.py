"""Features of the words that share a word's stem or ending, or that combine with it.

Most terms occur once or twice, so their relatives in the corpus are much of the evidence:
"ventricular" for "ventricle", "-itis" for a disease, "Turbine" for "Windturbine".
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.evidence.evidence import Evidence, Features
from phraseme.evidence.keyness import Keyness
from phraseme.methods.terms.word_features import MISSING, WordSummarizer
from phraseme.runtime.arrays import Array, find_indices, intern_values, match_regex, to_numpy

# In letters.
STEM_LENGTH, ENDING_LENGTH = 5, 3
# The lengths of the parts of a closed compound that are looked up, and the least that must remain.
PART_LENGTHS, MIN_REMAINDER_LENGTH = range(4, 13), 3
# An ending's mean keyness is smoothed with this many words of average keyness.
ENDING_PRIOR_COUNT = 2


def compute_word_family_features(
    evidence: Evidence, words: WordSummarizer, keyness: Keyness | None
) -> Features:
    """Measure how key and how productive the relatives of the candidate's words are."""
    lemma_vocabulary = evidence.candidates.lemma_vocabulary
    lemmas, counts = lemma_vocabulary.lemmas, np.maximum(lemma_vocabulary.counts, 1)
    is_long_word = match_regex(lemmas, rf"^\pL{{{STEM_LENGTH},}}$")
    ending_ids = intern_values(pc.utf8_slice_codeunits(lemmas, -ENDING_LENGTH))[0]
    ending_shares = np.bincount(ending_ids, is_long_word)[ending_ids] / max(is_long_word.sum(), 1)
    is_phrase, end_lemmas = evidence.lengths > 1, words.select_lemmas()

    ratios = stem_ratios = ending_ratios = first_parts = last_parts = np.full(len(counts), MISSING)
    if keyness:
        ratios = keyness.lemma_keyness
        stem_ids = intern_values(pc.utf8_slice_codeunits(lemmas, 0, STEM_LENGTH))[0]
        expected_counts = np.bincount(stem_ids, counts / 2**ratios)
        stem_ratios = np.log2(np.bincount(stem_ids, counts) / expected_counts)[stem_ids]
        deviations = ratios - ratios.mean()
        ending_ratios = _compute_leave_one_out_means(
            ending_ids, deviations, is_long_word, ENDING_PRIOR_COUNT
        )
        first_parts, last_parts = _score_compound_parts(lemmas, ratios * np.log2(counts + 1))
    features = {
        **words.summarize("stem_keyness", stem_ratios),
        **words.select("ending_keyness", ending_ratios),
        **words.select("ending_share", ending_shares),
        **words.select("first_part_keyness", first_parts),
        **words.select("last_part_keyness", last_parts),
    }
    for end, other_end in (("head", "modifier"), ("modifier", "head")):
        ids = end_lemmas[end]
        features[f"{end}_productivity"] = np.bincount(ids, is_phrase)[ids] / counts[ids]
        partner_ratios = _compute_leave_one_out_means(
            ids, ratios[end_lemmas[other_end]], is_phrase, 1
        )
        features[f"{end}_partner_keyness"] = partner_ratios if keyness else ratios[ids]
    return features


def _compute_leave_one_out_means(
    group_ids: Array, values: Array, mask: Array, prior_count: int
) -> Array:
    """Average the masked `values` of the other rows of each group, and `prior_count` zeros."""
    totals = np.bincount(group_ids, values * mask)[group_ids] - values * mask
    return np.asarray(totals / (np.bincount(group_ids, mask)[group_ids] - mask + prior_count))


def _score_compound_parts(lemmas: pa.Array, scores: Array) -> tuple[Array, Array]:
    """Return the best of `scores` among the lemmas that start each lemma, and that end it."""
    letter_counts, scores = to_numpy(pc.utf8_length(lemmas)), np.append(scores, MISSING)
    best_scores = np.full((2, len(lemmas)), MISSING)
    for length in PART_LENGTHS:
        rows = np.flatnonzero(letter_counts >= length + MIN_REMAINDER_LENGTH)
        part_rows = np.append(np.flatnonzero(letter_counts == length), -1)
        compounds, parts = lemmas.take(rows), lemmas.take(part_rows[:-1])
        for side_scores, bounds in zip(best_scores, [(0, length), (-length,)], strict=True):
            indexes = find_indices(pc.utf8_slice_codeunits(compounds, *bounds), parts)
            side_scores[rows] = np.maximum(side_scores[rows], scores[part_rows[indexes]])
    return best_scores[0], best_scores[1]

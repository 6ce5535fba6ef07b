"""Trains a segmenter on a treebank, with features from raw text and a word list."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from phraseme.errors import require_extra
from phraseme.formats.tagged.sentences import FORM, UPOS, ConlluRow, TreebankSentence
from phraseme.languages.normalization import normalize_token
from phraseme.runtime.arrays import (
    Array,
    compute_offsets,
    find_indices,
    intern_sorted,
    intern_values,
    to_arrow_strings,
)
from phraseme.runtime.cache import intern_keys
from phraseme.tagging.affixes import (
    AffixInventory,
    Segmentations,
    compute_segmentation_features,
    format_segmentation_keys,
)
from phraseme.tagging.lemmatizer import WordListEntry
from phraseme.tagging.segmenter import (
    AMBIGUITY_THRESHOLD,
    CONTEXT_FEATURES,
    LOGIT_GAP,
    SECOND_BEST,
    SegmenterModel,
    compute_context_features,
    summarize_tokens,
    to_feature_matrix,
)
from phraseme.tagging.spans import StringFeatureTable, TextSpans

FOLD_COUNT = 6
EM_ITERATION_COUNT = 4
# The bits of a profile's `listed_id` column. "possessed" is an inflection code: a suffixed form.
WORD_LIST_BITS = {"NOUN": 1, "VERB": 2, "ADJ": 4, "PROPN": 8, "possessed": 16}
OTHER_TAG_BIT = 32

COMMON_PARAMETERS = {
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
    "num_threads": 2,
    "min_data_per_group": 15,
    "cat_smooth": 10,
    "lambda_l2": 3,
}
SEGMENTATION_PARAMETERS = {
    "objective": "cross_entropy",
    "learning_rate": 0.15,
    "max_depth": 5,
    "feature_fraction": 0.3,
    "min_data_in_leaf": 10,
    "num_iterations": 150,
}
CONTEXT_PARAMETERS = {
    "objective": "binary",
    "learning_rate": 0.1,
    "max_depth": 3,
    "num_iterations": 25,
}


class _FoldData(NamedTuple):
    """One fold's examples. Each array has one row per segmentation in the whole treebank."""

    feature_matrix: Array  # computed from the treebank counts of the other folds
    gold_counts: Array  # how often the segmentation is correct in this fold
    token_counts: Array  # how often its token occurs in this fold; 0 if it has no alternative


def get_gold_segmentation(
    words: list[ConlluRow], affixes: AffixInventory
) -> tuple[int, int] | None:
    """Return the prefix id and suffix id of a token's `words`, or None if `affixes` lacks them."""
    forms = [normalize_token(word[FORM]) for word in words]
    suffix_id = 0
    if len(forms) > 1 and words[-1][UPOS] == "PRON" and forms[-1] in affixes.suffixes:
        suffix_id = affixes.suffixes.index(forms.pop())
    clitics = forms[:-1]
    if clitics not in affixes.prefix_clitics:
        return None
    return affixes.prefix_clitics.index(clitics), suffix_id


def train_segmenter(
    treebank: list[TreebankSentence],
    affixes: AffixInventory,
    raw_counts: Mapping[str, int],
    word_list: Iterable[WordListEntry],
) -> SegmenterModel:
    """`raw_counts` has token frequencies from unlabelled text. If empty, `treebank` is counted."""
    require_extra("lightgbm", "train")
    sentences = [list(sentence.iter_tokens()) for sentence in treebank]
    sentence_offsets = compute_offsets(np.array(list(map(len, sentences))))
    token_forms = [normalize_token(token[FORM]) for sentence in sentences for token, _ in sentence]
    # int[token_count, 2]: the prefix id and suffix id, or -1
    gold = np.array(
        [
            get_gold_segmentation(words, affixes) or (-1, -1)
            for sentence in sentences
            for _, words in sentence
        ]
    )
    form_ids, distinct_forms = intern_keys(token_forms)
    forms = TextSpans.from_texts(distinct_forms)
    segmentations = affixes.enumerate_segmentations(forms)
    row_forms = segmentations.token_indices

    # Each token's row in `segmentations`, or -1 if its gold segmentation is not among them.
    shape = (len(distinct_forms), len(affixes.prefixes), len(affixes.suffixes))
    row_table = np.full(shape, -1, np.int32)
    row_table[row_forms, segmentations.prefix_ids, segmentations.suffix_ids] = np.arange(
        len(row_forms)
    )
    gold_rows = np.where(gold[:, 0] >= 0, row_table[form_ids, gold[:, 0], gold[:, 1]], -1)
    has_gold = gold_rows >= 0

    prefix_counts = np.bincount(gold[has_gold, 0], minlength=len(affixes.prefixes)) + 0.5
    profiles = _build_profiles(
        raw_counts or Counter(token_forms), word_list, affixes, prefix_counts / prefix_counts.sum()
    )

    # A fold's features use only the other folds' counts, so that it resembles unseen text.
    token_folds = np.arange(len(form_ids)) * FOLD_COUNT // len(form_ids)
    has_alternatives = np.bincount(row_forms)[row_forms] > 1
    folds = []
    for fold in range(FOLD_COUNT):
        counts = _count_segmentations(segmentations, gold_rows[(token_folds != fold) & has_gold])
        features = compute_segmentation_features(segmentations, affixes, profiles, counts)
        gold_counts = np.bincount(
            gold_rows[(token_folds == fold) & has_gold], minlength=len(row_forms)
        )
        token_counts = np.bincount(row_forms, gold_counts)[row_forms] * has_alternatives
        folds.append(_FoldData(to_feature_matrix(features), gold_counts, token_counts))

    # The context forest is trained on out-of-fold predictions of the segmentation forest.
    context_examples = []
    for fold, fold_data in enumerate(folds):
        forest = _fit_segmentation_forest(folds[:fold] + folds[fold + 1 :], list(features))
        logits = forest.predict(fold_data.feature_matrix, raw_score=True)
        summaries = summarize_tokens(forms, segmentations, features, logits)
        token_summaries = summaries[form_ids]
        is_best_correct = (token_summaries[:, :2] == gold).all(axis=1)
        is_second_correct = (token_summaries[:, SECOND_BEST : SECOND_BEST + 2] == gold).all(axis=1)
        logit_gaps = token_summaries[:, LOGIT_GAP]
        positions = np.flatnonzero(
            (token_folds == fold)
            & (logit_gaps < AMBIGUITY_THRESHOLD)
            & (is_best_correct | is_second_correct)
        )
        rows = compute_context_features(summaries, form_ids, sentence_offsets, positions)
        context_examples.append((rows, is_best_correct[positions], logit_gaps[positions]))
    rows, labels, logit_gaps = map(np.concatenate, zip(*context_examples, strict=True))
    context_forest = _fit_forest(
        rows, list(CONTEXT_FEATURES), CONTEXT_PARAMETERS, label=labels, init_score=logit_gaps
    )
    return SegmenterModel(
        profiles=profiles,
        treebank_counts=_count_segmentations(segmentations, gold_rows[has_gold]),
        segmentation_forest=_fit_segmentation_forest(folds, list(features)).model_to_string(),
        context_forest=context_forest.model_to_string(),
    )


def _fit_forest(
    rows: Array, feature_names: list[str], parameters: Mapping[str, Any], **targets: Array
) -> Any:
    """Train a LightGBM booster. `targets` are keyword arguments of `lightgbm.Dataset`."""
    lightgbm = require_extra("lightgbm", "train")
    categorical = [name for name in feature_names if name.endswith("_id")]
    dataset = lightgbm.Dataset(
        rows, feature_name=feature_names, categorical_feature=categorical, **targets
    )
    return lightgbm.train({**COMMON_PARAMETERS, **parameters}, dataset)


def _fit_segmentation_forest(folds: list[_FoldData], feature_names: list[str]) -> Any:
    """Predict the fraction of a token's occurrences for which each segmentation is correct."""
    examples = [[array[fold.token_counts > 0] for array in fold] for fold in folds]
    rows, gold_counts, token_counts = map(np.concatenate, zip(*examples, strict=True))
    labels, weights = gold_counts / token_counts, np.sqrt(token_counts)
    return _fit_forest(rows, feature_names, SEGMENTATION_PARAMETERS, label=labels, weight=weights)


def _count_segmentations(segmentations: Segmentations, rows: Array) -> StringFeatureTable:
    """Count the segmentation keys and the stems of `rows`, saturating at 255."""
    keys = format_segmentation_keys(segmentations).take(rows)
    stems = segmentations.stems.take(rows).to_arrow()
    ids, distinct_keys = intern_values(pa.concat_arrays([keys, stems]))
    counts = np.minimum(np.bincount(ids), 255).astype(np.uint8)
    return StringFeatureTable(distinct_keys, counts[:, None])


def _build_profiles(
    raw_counts: Mapping[str, int],
    word_list: Iterable[WordListEntry],
    affixes: AffixInventory,
    prefix_probabilities: Array,
) -> StringFeatureTable:
    """Compute `affixes.profile_columns` for every possible stem and every word list form."""
    form_bits: dict[str, int] = {}
    for entry in word_list:
        word_class = "possessed" if entry.inflection == "possessed" else entry.tag
        bit = WORD_LIST_BITS.get(word_class, OTHER_TAG_BIT)
        form_bits[entry.form] = form_bits.get(entry.form, 0) | bit
    segmentations = affixes.enumerate_segmentations(TextSpans.from_texts(list(raw_counts)))
    stems = segmentations.stems.to_arrow()
    word_list_forms = to_arrow_strings(list(map(affixes.normalize_final_letters, form_bits)))
    _, keys = intern_sorted(pa.concat_arrays([stems, word_list_forms]))
    key_count = len(keys)
    word_list_bits = np.zeros(key_count, np.int64)
    np.bitwise_or.at(
        word_list_bits,
        find_indices(word_list_forms, keys),
        np.array(list(form_bits.values()), np.int64),
    )

    all_stem_ids = find_indices(stems, keys)
    has_suffix = segmentations.suffix_ids != 0
    stem_suffix_pairs = np.unique(
        all_stem_ids[has_suffix].astype(np.int64) << 8 | segmentations.suffix_ids[has_suffix]
    )
    distinct_suffix_counts = np.bincount(stem_suffix_pairs >> 8, minlength=key_count)

    # The remaining columns use only the segmentations without a suffix.
    token_indices = segmentations.token_indices[~has_suffix]
    stem_ids, prefix_ids = all_stem_ids[~has_suffix], segmentations.prefix_ids[~has_suffix]
    counts = np.array(list(raw_counts.values()))[token_indices]
    total_counts = np.bincount(stem_ids, counts, key_count)

    # Expectation-maximization divides each token's count among its possible stems.
    estimated_counts = total_counts
    for _ in range(EM_ITERATION_COUNT):
        weights = prefix_probabilities[prefix_ids] * estimated_counts[stem_ids]
        shares = counts * weights / np.bincount(token_indices, weights)[token_indices]
        estimated_counts = np.bincount(stem_ids, shares, key_count)

    def count_with_prefix(prefix: str) -> Array:
        has_prefix = prefix_ids == affixes.prefixes.index(prefix)
        return _to_log_scale(np.bincount(stem_ids, counts * has_prefix, key_count))

    columns = [
        count_with_prefix(""),
        _to_log_scale(estimated_counts),
        _to_log_scale(total_counts),
        np.bincount(stem_ids, minlength=key_count),
        distinct_suffix_counts,
        word_list_bits,
        *map(count_with_prefix, affixes.clitics),
    ]
    # The only evidence for a string that occurs once is the token being segmented.
    is_attested = (total_counts > 1) | (distinct_suffix_counts > 1) | (word_list_bits > 0)
    rows = np.column_stack(columns)[is_attested].astype(np.uint8)
    return StringFeatureTable(keys.filter(is_attested), rows)


def _to_log_scale(counts: Array) -> Array:
    """Return 8 * log2(1 + count), rounded to an even number and saturating at 255."""
    return np.asarray(np.minimum(2 * np.round(4 * np.log2(1 + counts)), 255))

"""Splits prefixes and suffixes off tokens, for languages that attach clitics without a mark.

One forest ranks the segmentations of each distinct token. Where the best two have similar logits,
a second forest chooses between them from the neighbouring tokens.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from phraseme.languages.normalization import ATTACHMENT_MARK, normalize_tokens
from phraseme.ml.forest import parse_forest
from phraseme.runtime.arrays import Array
from phraseme.runtime.cache import PackedStringCache
from phraseme.runtime.packed_strings import PackedStrings
from phraseme.tagging.affixes import (
    AffixInventory,
    Segmentations,
    compute_segmentation_features,
    encode_letters,
)
from phraseme.tagging.spans import StringFeatureTable, StringHashIndex, TextSpans
from phraseme.tagging.tokens import FormChoicePairs, TokenizedText, format_piece, group_form_choices

# The columns of a token's summary: five for its best segmentation, the same five from SECOND_BEST
# on, the difference between their logits, and the token's last letter.
PREFIX_ID, SUFFIX_ID, LAST_CLITIC_ID, HAS_SUFFIX, WORD_LIST_TAGS = range(5)
SECOND_BEST = 5
LOGIT_GAP = 10
LAST_LETTER = 11
SUMMARY_WIDTH = 12

# The context features are columns of three concatenated summaries: the token's, the previous
# token's and the next token's. Trained segmenters store these names, and rely on their order.
WINDOW_OFFSETS = np.array([0, -1, 1])
PREVIOUS, NEXT = SUMMARY_WIDTH, 2 * SUMMARY_WIDTH
CONTEXT_FEATURES = {
    "lead": LOGIT_GAP,
    **{
        f"{source}_{name}": first_column + column
        for source, first_column in (
            ("best", 0),
            ("second", SECOND_BEST),
            ("before", PREVIOUS),
            ("after", NEXT),
        )
        for name, column in (
            ("prefix_id", LAST_CLITIC_ID),
            ("suffix", HAS_SUFFIX),
            ("listed_id", WORD_LIST_TAGS),
        )
    },
    "before_id": PREVIOUS + LAST_LETTER,
    "after_id": NEXT + LAST_LETTER,
}
CONTEXT_COLUMNS = np.array(list(CONTEXT_FEATURES.values()))

# The context decides for a token whose logit gap is below this.
AMBIGUITY_THRESHOLD = 3.0
# A logit difference that no feature can outweigh.
DECISIVE_LOGIT = 100.0
# No glossary splits a listed word whose logit gap is at least this.
UNAMBIGUOUS_LOGIT_GAP = 13.0

# Returns token indexes, and the segmentation code to use for each in place of the predicted one.
SegmentationOverride: TypeAlias = Callable[[TokenizedText], tuple[Array, Array]]


@dataclass(frozen=True)
class SegmenterModel:
    profiles: StringFeatureTable  # see `affixes.PROFILE_COLUMNS`
    treebank_counts: StringFeatureTable  # of segmentation keys and of stems
    segmentation_forest: str  # in LightGBM's text format
    context_forest: str


def summarize_tokens(
    tokens: TextSpans, segmentations: Segmentations, features: dict[str, Array], logits: Array
) -> Array:
    """Return float32[token_count, SUMMARY_WIDTH], given each segmentation's features and logit."""
    first_rows = segmentations.first_rows
    order = np.lexsort((-logits, segmentations.token_indices))
    has_alternatives = np.bincount(segmentations.token_indices) > 1
    best, second_best = order[first_rows], order[first_rows + has_alternatives]
    columns = np.array(
        [
            segmentations.prefix_ids,
            segmentations.suffix_ids,
            features["last_prefix_id"],
            segmentations.suffix_ids > 0,
            features["stem_listed_id"],
        ]
    ).T
    summaries = np.empty((len(first_rows), SUMMARY_WIDTH), np.float32)
    summaries[:, :SECOND_BEST] = columns[best]
    summaries[:, SECOND_BEST:LOGIT_GAP] = columns[second_best]
    logit_gaps = logits[best] - logits[second_best]
    summaries[:, LOGIT_GAP] = np.where(has_alternatives, logit_gaps, DECISIVE_LOGIT)
    summaries[:, LAST_LETTER] = encode_letters(tokens.text)[tokens.ends - 1]
    return summaries


def compute_context_features(
    summaries: Array, form_ids: Array, sentence_offsets: Array, positions: Array
) -> Array:
    """Return the CONTEXT_FEATURES of the tokens at `positions`, as 0 beyond a sentence boundary."""
    is_boundary = np.zeros(len(form_ids) + 1, bool)
    is_boundary[sentence_offsets] = True
    windows = summaries.take(
        form_ids.take(positions[:, None] + WINDOW_OFFSETS, mode="clip"), axis=0
    )
    windows[is_boundary[positions], 1] = 0
    windows[is_boundary[positions + 1], 2] = 0
    return np.asarray(windows.reshape(-1, 3 * SUMMARY_WIDTH).take(CONTEXT_COLUMNS, axis=1))


def to_feature_matrix(features: dict[str, Array]) -> Array:
    """Stack feature columns as a C-contiguous float32[row_count, feature_count]."""
    return np.ascontiguousarray(np.array(list(features.values()), np.float32).T)


class Segmenter:
    """Applies a `SegmenterModel`. A segmentation whose stem is in `protected_forms` always wins."""

    def __init__(
        self, model: SegmenterModel, affixes: AffixInventory, protected_forms: list[str]
    ) -> None:
        self.model = model
        self.affixes = affixes
        self._protected_stems = None
        if protected_forms:
            stems = list(map(affixes.normalize_final_letters, protected_forms))
            self._protected_stems = StringHashIndex(stems)
        self._segmentation_forest = parse_forest(model.segmentation_forest)
        self._context_forest = parse_forest(model.context_forest)
        self._summary_cache = PackedStringCache(self._summarize_forms)
        self._piece_cache = PackedStringCache(self._split_tokens)
        self._prefix_pieces = [
            "".join(format_piece(clitic + ATTACHMENT_MARK) for clitic in clitics)
            for clitics in affixes.prefix_clitics
        ]

    def __call__(
        self, tokens: TokenizedText, override: SegmentationOverride | None = None
    ) -> TokenizedText:
        """Split each token into pieces, all of which have the span of the whole token."""
        pairs, codes = self._predict_pairs(tokens)
        if override:
            indexes, new_codes = override(tokens)
            # Each token whose code changes gets a pair of its own.
            is_changed = codes[pairs.ids[indexes]] != new_codes
            indexes, new_codes = indexes[is_changed], new_codes[is_changed]
            pairs.ids[indexes] = len(codes) + np.arange(len(indexes))
            codes = np.append(codes, new_codes)
            pairs = pairs._replace(form_ids=np.append(pairs.form_ids, tokens.ids[indexes]))
        cache_keys = pairs.build_cache_keys(tokens.forms, codes)
        return tokens.split_tokens(pairs.ids, self._piece_cache(cache_keys))

    def predict_codes(self, tokens: TokenizedText) -> Array:
        """Return each token's segmentation code: `prefix_id * suffix_count + suffix_id`."""
        pairs, codes = self._predict_pairs(tokens)
        return np.asarray(codes[pairs.ids], int)

    def find_unambiguous_words(self, forms: PackedStrings) -> Array:
        """Return whether each form is in the word list, and clearly has no affix."""
        summaries = self._get_summaries(forms)
        is_listed = (summaries[:, PREFIX_ID] == 0) & (summaries[:, WORD_LIST_TAGS] > 0)
        return np.asarray(is_listed & (summaries[:, LOGIT_GAP] >= UNAMBIGUOUS_LOGIT_GAP))

    def _get_summaries(self, forms: PackedStrings) -> Array:
        return self._summary_cache(forms).concatenate().view(np.float32).reshape(-1, SUMMARY_WIDTH)

    def _predict_pairs(self, tokens: TokenizedText) -> tuple[FormChoicePairs, Array]:
        """Return the distinct pairs of a form and a segmentation, and the code of each."""
        form_ids, forms = tokens.ids, tokens.forms
        summaries = self._get_summaries(forms)
        uses_second_best = np.zeros(len(form_ids), np.uint8)
        (positions,) = (summaries[:, LOGIT_GAP] < AMBIGUITY_THRESHOLD).take(form_ids).nonzero()
        if len(positions):
            rows = compute_context_features(summaries, form_ids, tokens.sentence_offsets, positions)
            # The context forest predicts a correction to the logit gap, which is column 0.
            uses_second_best[positions] = self._context_forest.predict_logits(rows) + rows[:, 0] < 0

        pairs = group_form_choices(form_ids, uses_second_best, forms.size, 2)
        alternatives = summaries[:, :LOGIT_GAP].reshape(-1, 2, SECOND_BEST)
        selected = alternatives[pairs.form_ids, pairs.choices]
        codes = selected[:, PREFIX_ID] * len(self.affixes.suffixes) + selected[:, SUFFIX_ID]
        return pairs, codes

    def _summarize_forms(self, forms: PackedStrings) -> PackedStrings:
        """Return each form's summary row as bytes."""
        tokens = TextSpans.from_texts(normalize_tokens(forms.to_texts()))
        segmentations = self.affixes.enumerate_segmentations(tokens)
        features = compute_segmentation_features(
            segmentations, self.affixes, self.model.profiles, self.model.treebank_counts
        )
        token_indices = segmentations.token_indices
        has_alternatives = np.bincount(token_indices)[token_indices] > 1
        logits = np.zeros(len(token_indices))
        rows = to_feature_matrix(features)[has_alternatives]
        logits[has_alternatives] = self._segmentation_forest.predict_logits(rows)
        if self._protected_stems:
            is_protected = self._protected_stems.find(segmentations.stems.compute_hashes()) >= 0
            # Of two protected stems, the longer one wins.
            logits += DECISIVE_LOGIT * is_protected * features["length"]
        summaries = summarize_tokens(tokens, segmentations, features, logits)
        return PackedStrings.from_rows(summaries)

    def _split_tokens(self, cache_keys: PackedStrings) -> PackedStrings:
        tokens, codes = cache_keys.split_codes()
        pieces = map(self._split_token, normalize_tokens(tokens.to_texts()), codes)
        return PackedStrings.from_texts(pieces)

    def _split_token(self, token: str, code: int) -> str:
        """Return a token's pieces, with ATTACHMENT_MARK on the side where an affix is attached."""
        prefix_id, suffix_id = divmod(code, len(self.affixes.suffixes))
        prefix_pieces = self._prefix_pieces[prefix_id]
        rest = token[len(self.affixes.prefixes[prefix_id]) :]
        if suffix := self.affixes.suffixes[suffix_id]:
            stem = rest[: -len(suffix)] + ATTACHMENT_MARK
            return prefix_pieces + format_piece(stem) + format_piece(ATTACHMENT_MARK + suffix)
        return prefix_pieces + format_piece(rest)

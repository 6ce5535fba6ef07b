"""The candidate segmentations of a token into prefixes, a stem and a suffix, and their features.

Trained segmenters store the feature names and rely on their order, so neither may change.
"""

import re
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
import pyarrow as pa

from phraseme.languages import LanguagePack
from phraseme.languages.normalization import normalize_final_letters
from phraseme.runtime.arrays import Array, join_columns
from phraseme.runtime.cache import FunctionCache
from phraseme.tagging.spans import StringFeatureTable, StringHashIndex, TextSpans

# The first columns of a string's profile, which comes from raw text and word lists. The first
# three are token frequencies, stored as 8 * log2(1 + count).
PROFILE_COLUMNS = [
    "alone",  # as a whole token
    "stem",  # as a stem, estimated by expectation-maximization
    "prefixed",  # after any prefix or none
    "prefixes",  # the number of distinct prefixes
    "suffixes",  # the number of distinct suffixes
    "listed_id",  # a bit mask of its tags in the word list
]
# Each of these also yields a feature NAME_behind: its distance from the token's maximum.
RELATIVE_FEATURES = (
    *("stem_seen", "rest_stem", "rest_alone"),
    *("rest_prefixes", "stem_prefixes", "stem_stem"),
)
LETTER_ID_COUNT = 64


@dataclass(frozen=True)
class Segmentations:
    """One row per candidate segmentation, grouped by token. A token's first row has no affix."""

    token_indices: Array
    prefix_ids: Array  # indices into `AffixInventory.prefixes`; 0 is the empty prefix
    suffix_ids: Array  # indices into `AffixInventory.suffixes`; 0 is the empty suffix
    stems: TextSpans  # with normalized final letters
    token_ends: Array  # offsets into `stems.text`
    first_rows: Array  # for each token


class AffixInventory:
    """The prefix sequences and the suffixes that a language pack allows."""

    def __init__(self, language: LanguagePack) -> None:
        self._language = language
        combinations = product(*(["", *slot] for slot in language.prefix_slots))
        clitics_by_prefix = {
            "".join(combination): list(filter(None, combination)) for combination in combinations
        }
        # A prefix is a sequence of clitics, at most one from each slot.
        self.prefix_clitics = [
            clitics
            for prefix, clitics in clitics_by_prefix.items()
            if not re.search(language.impossible_prefixes, prefix)
        ]
        self.prefixes = list(map("".join, self.prefix_clitics))
        self.suffixes = ["", *language.suffixes]
        self.clitics = [clitic for slot in language.prefix_slots for clitic in slot]
        # For each prefix, the 1-based index of its last clitic.
        self.last_clitic_ids = np.array(
            [
                self.clitics.index(sequence[-1]) + 1 if sequence else 0
                for sequence in self.prefix_clitics
            ]
        )
        # A profile ends with the string's frequency after each single clitic.
        self.profile_columns = [*PROFILE_COLUMNS, *(f"with_{n}" for n in range(len(self.clitics)))]
        # For each profile feature: its name, the part of the token it describes, and its column.
        self.profile_features = [
            (f"{part}_{name}", part_index, column)
            for column, name in enumerate(self.profile_columns)
            for part_index, part in enumerate(("stem", "rest", "whole"))
            if part != "whole" or name in PROFILE_COLUMNS
        ]
        self._prefix_index = StringHashIndex(self.prefixes)
        self._suffix_index = StringHashIndex(self.suffixes)
        self._prefix_lengths = np.arange(max(map(len, self.prefixes)) + 1)
        self._suffix_lengths = np.arange(max(map(len, self.suffixes)) + 1)
        self._total_lengths = np.add.outer(self._prefix_lengths, self._suffix_lengths)
        # The two ends of the keys that `format_segmentation_keys` builds.
        key_starts = [f"{prefix_id} " for prefix_id in range(len(self.prefixes))]
        key_ends = [f" {suffix_id}" for suffix_id in range(len(self.suffixes))]
        self._key_start_hashes = TextSpans.from_texts(key_starts).compute_hashes()
        self._key_ends = TextSpans.from_texts(key_ends)

    def normalize_final_letters(self, text: str) -> str:
        """Stems are compared in this form, because a suffix changes a stem's final letter."""
        return normalize_final_letters(text, self._language)

    def enumerate_segmentations(self, tokens: TextSpans) -> Segmentations:
        """List every split of each token into a known prefix, a stem and a known suffix."""
        text, starts, ends = tokens.text, tokens.starts[:, None], tokens.ends[:, None]
        prefix_ends = np.minimum(starts + self._prefix_lengths, ends)
        suffix_starts = np.maximum(ends - self._suffix_lengths, starts)
        prefixes = TextSpans(text, starts.repeat(len(self._prefix_lengths)), prefix_ends)
        suffixes = TextSpans(text, suffix_starts, ends.repeat(len(self._suffix_lengths)))
        # Indexed by token and affix length; -1 where the substring is not an affix.
        prefix_ids = self._prefix_index.find(prefixes.compute_hashes()).reshape(prefix_ends.shape)
        suffix_ids = self._suffix_index.find(suffixes.compute_hashes()).reshape(suffix_starts.shape)

        has_known_affixes = (prefix_ids[:, :, None] | suffix_ids[:, None]) >= 0
        has_stem = (ends - starts)[:, None] > self._total_lengths
        token_indices, prefix_lengths, suffix_lengths = (has_known_affixes & has_stem).nonzero()
        token_ends = tokens.ends[token_indices]
        return Segmentations(
            token_indices=token_indices,
            prefix_ids=prefix_ids[token_indices, prefix_lengths],
            suffix_ids=suffix_ids[token_indices, suffix_lengths],
            stems=TextSpans(
                self.normalize_final_letters(text),
                tokens.starts[token_indices] + prefix_lengths,
                token_ends - suffix_lengths,
            ),
            token_ends=token_ends,
            first_rows=(prefix_lengths + suffix_lengths == 0).nonzero()[0],
        )

    def hash_segmentation_keys(self, segmentations: Segmentations) -> Array:
        """Return the hashes of `format_segmentation_keys`, without building the strings."""
        hashes = segmentations.stems.compute_hashes(
            self._key_start_hashes[segmentations.prefix_ids]
        )
        return self._key_ends.take(segmentations.suffix_ids).compute_hashes(hashes)


@cache
def get_affix_inventory(language: LanguagePack) -> AffixInventory:
    return AffixInventory(language)


def format_segmentation_keys(segmentations: Segmentations) -> pa.Array:
    """Return "PREFIX_ID STEM SUFFIX_ID" for each segmentation."""
    stems = segmentations.stems.to_arrow()
    return join_columns(segmentations.prefix_ids, stems, segmentations.suffix_ids, separator=" ")


def compute_segmentation_features(
    segmentations: Segmentations,
    affixes: AffixInventory,
    profiles: StringFeatureTable,
    treebank_counts: StringFeatureTable,
) -> dict[str, Array]:
    """Return each feature's value for each segmentation. A name that ends in `_id` is categorical.

    `treebank_counts` has the frequencies of the treebank's segmentation keys and of its stems.
    """
    text, starts, ends = segmentations.stems
    first_rows, token_indices = segmentations.first_rows, segmentations.token_indices
    # Three strings per row: the stem; the "rest", which is stem and suffix; and the stem without
    # its last letter, because a stem often gains one before a suffix: סמכויות, סמכויותי־ו.
    part_ends = np.array([ends, segmentations.token_ends, ends - 1])
    hashes = TextSpans(text, np.array([starts] * 3), part_ends).compute_hashes()
    part_profiles = profiles.look_up(hashes).reshape(3, len(starts), len(affixes.profile_columns))
    stem, rest, trimmed = part_profiles.transpose(0, 2, 1).astype(np.int16, order="C")
    whole = rest[: len(PROFILE_COLUMNS)].take(first_rows[token_indices], axis=1)

    key_hashes, stem_hashes = affixes.hash_segmentation_keys(segmentations), hashes[: len(starts)]
    counts = treebank_counts.look_up(np.concatenate((key_hashes, stem_hashes)))
    key_counts, stem_counts = counts.reshape(2, -1).astype(np.int16)
    first, second, last, penultimate = _get_span_letter_ids(
        segmentations.stems, np.array([0, 1, -1, -2])
    )
    features = {
        "prefix_id": segmentations.prefix_ids,
        "last_prefix_id": affixes.last_clitic_ids[segmentations.prefix_ids],
        "suffix_id": segmentations.suffix_ids,
        "length": ends - starts,
        "first_id": first,
        "second_id": second,
        "last_id": last,
        "penultimate_id": penultimate,
        "trimmed_prefixed": trimmed[PROFILE_COLUMNS.index("prefixed")],
        "trimmed_listed_id": trimmed[PROFILE_COLUMNS.index("listed_id")],
        "cut_seen": key_counts,
        "other_cuts_seen": np.add.reduceat(key_counts, first_rows)[token_indices] - key_counts,
        "stem_seen": stem_counts,
    }
    parts = (stem, rest, whole)
    features |= {name: parts[part][column] for name, part, column in affixes.profile_features}
    features["rest_gain"] = features["rest_alone"] - features["whole_alone"]
    features["stem_gain"] = features["stem_prefixed"] - features["rest_prefixed"]
    features["stem_gain_alone"] = features["stem_alone"] - features["rest_alone"]
    features["spread_gain"] = features["rest_prefixes"] - features["whole_prefixes"]

    values = np.array([features[name] for name in RELATIVE_FEATURES])
    deficits = np.maximum.reduceat(values, first_rows, axis=1).take(token_indices, axis=1) - values
    return features | {
        f"{name}_behind": deficits[row] for row, name in enumerate(RELATIVE_FEATURES)
    }


def _compute_letter_id(code_point: int) -> int:
    """Return distinct ids for the letters of one non-ASCII alphabet, 1 for a digit, or else 0."""
    character = chr(code_point)
    if character.isalpha() and code_point > 127:
        return code_point % (LETTER_ID_COUNT - 2) + 2
    return int(character.isdigit())


_LETTER_IDS = FunctionCache(_compute_letter_id)


def encode_letters(text: str) -> Array:
    """Return the uint8 letter id of each character of `text`."""
    return np.frombuffer(text.translate(_LETTER_IDS).encode(), np.uint8)


def get_letter_ids(texts: pa.Array, start: int, end: int | None) -> Array:
    """Return the id of each string's letter `text[start:end]`, or 0 if that slice is empty."""
    return encode_letters("".join(text[start:end] or " " for text in texts.to_pylist()))


def _get_span_letter_ids(spans: TextSpans, indices: Array) -> Array:
    """Return uint8[index_count, span_count]: each span's letter id at each index, or 0.

    A negative index counts from the end of the span.
    """
    letter_ids = encode_letters(spans.text)
    positions = np.where(indices[:, None] < 0, spans.ends, spans.starts) + indices[:, None]
    is_inside = (positions >= spans.starts) & (positions < spans.ends)
    return np.asarray(letter_ids.take(positions, mode="clip") * is_inside)

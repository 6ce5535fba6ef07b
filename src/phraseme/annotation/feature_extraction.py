"""Hashed conjunctions of the attributes of a match: its tokens, context, gap and sources.

Stored models hash the attribute names into their weights, so the names cannot change.
"""

import re

import numpy as np

from phraseme.annotation.candidates import BUILT_IN, CLASS_PATTERN, TRAINED
from phraseme.matching.matches import Matches, compute_span
from phraseme.matching.token_features import (
    CLASS,
    FORM,
    FREQUENCY,
    LEMMA,
    TAG,
    TOKEN_ATTRIBUTES,
    EncodedTokens,
    hash_string,
)
from phraseme.runtime.arrays import HASH_MULTIPLIER, Array, compile_kernel
from phraseme.runtime.intrinsics import prefetch
from phraseme.tags import get_tag_ids

HASH_BITS, MAX_TEMPLATE_SIZE = 20, 3
ADP, CCONJ, NOUN, VERB = get_tag_ids("ADP", "CCONJ", "NOUN", "VERB")
# The tokens that a template can refer to. `head` is the last token if only that end is a verb, and
# otherwise the first; `other` is the opposite end. The topics are the nearest nouns and verbs.
TOKEN_POSITIONS = (
    *("first", "last", "before", "after", "gap", "gap_end", "head", "other"),
    *(f"topic{number}" for number in range(1, 7)),
)
FIRST_TOPIC, TOPICS_PER_SIDE, TOPIC_WINDOW = TOKEN_POSITIONS.index("topic1"), 3, 15
# "seen" refers to the source TRAINED, "listed" to BUILT_IN, and "pattern" to CLASS_PATTERN.
MATCH_ATTRIBUTES = (
    *("none", "size", "gap", "gapped", "ends", "tags", "classes", "lemmas", "forms", "rarest"),
    *("gap_tags", "gap_set", "gap_clause", "seen", "known", "seen_precision", "seen_count"),
    *("listed", "listed_score", "listed_in", "listed_as", "pattern", "pattern_precision", "source"),
)
MATCH_ATTRIBUTE_COUNT = len(MATCH_ATTRIBUTES)
# The bit fields of a learned grade: a precision bin, a count bin, a flag for no match in the
# training data, and a bit that makes every grade non-zero.
PRECISION_BITS, COUNT_SHIFT, COUNT_BITS, UNMATCHED_BIT, PRESENT_BIT = 7, 3, 24, 32, 64
# The bit fields of a built-in grade: a score bin, the lists that have the entry, and its category.
SCORE_BITS, LIST_BITS, CATEGORY_SHIFT = 7, 56, 6


class FeatureHasher:
    """Maps each match to one weight index per feature template.

    A template lists MATCH_ATTRIBUTES, and token attributes such as "after.tag".
    """

    def __init__(self, templates: list[str]) -> None:
        conjunctions = [template.split() for template in templates]
        token_attributes = sorted({name for names in conjunctions for name in names if "." in name})
        selectors = [
            (TOKEN_POSITIONS.index(position), TOKEN_ATTRIBUTES.index(attribute))
            for position, attribute in (name.split(".") for name in token_attributes)
        ]
        self._selectors = np.array(selectors, np.uint8).reshape(-1, 2)
        self._topic_window = TOPIC_WINDOW if (self._selectors[:, 0] >= FIRST_TOPIC).any() else 0
        self._attribute_names = [*MATCH_ATTRIBUTES, *token_attributes]
        padded = ([*names, "none", "none"][:MAX_TEMPLATE_SIZE] for names in conjunctions)
        columns = [list(map(self._attribute_names.index, names)) for names in padded]
        self._columns = np.array(columns, np.uint8)
        # Without the digits, a topic word has the same weight at every distance.
        self._seeds = np.array([hash_string(re.sub(r"\d", "", name)) for name in templates])

    def transform(self, tokens: EncodedTokens, matches: Matches, grades: Array) -> Array:
        """Return (n, template_count) uint32 weight indexes for `matches`, in text order."""
        features = np.empty((len(matches), len(self._seeds)), np.uint32)
        self._extract(tokens, matches, grades, np.zeros(1 << HASH_BITS, np.float32), features)
        return features

    def sum_weights(
        self, tokens: EncodedTokens, matches: Matches, grades: Array, weights: Array
    ) -> Array:
        """Return the sum of the `weights` in each row of `transform`, without storing the rows."""
        features = np.empty((1, len(self._seeds)), np.uint32)
        return self._extract(tokens, matches, grades, weights, features)

    def _extract(
        self,
        tokens: EncodedTokens,
        matches: Matches,
        grades: Array,
        weights: Array,
        features: Array,
    ) -> Array:
        sums = np.empty(len(matches))
        _extract_features(
            *(tokens.attributes, tokens.type_ids, tokens.sentence_offsets),
            *(matches.starts, matches.masks, grades),
            self._topic_window,
            *(self._selectors, self._columns, self._seeds, weights),
            np.empty(len(TOKEN_POSITIONS), np.int64),
            np.empty(len(self._attribute_names), np.int64),
            *(features, sums),
        )
        return sums


@compile_kernel
def _extract_features(
    attributes: Array,  # (type_count + 1, attribute_count) int64
    type_ids: Array,  # (token_count,) int32
    sentence_offsets: Array,  # (sentence_count + 1,) int32
    starts: Array,  # (n,) int64
    masks: Array,  # (n,) int64
    grades: Array,  # (n, USER + 1) int32
    topic_window: int,  # 0 if no selector refers to a topic
    selectors: Array,  # (k, 2) uint8: indexes into TOKEN_POSITIONS and TOKEN_ATTRIBUTES
    columns: Array,  # (template_count, MAX_TEMPLATE_SIZE) uint8: indexes into `values`
    seeds: Array,  # (template_count,) int64
    weights: Array,  # (2 ** HASH_BITS,) float32
    position_types: Array,  # (len(TOKEN_POSITIONS),) int64, work array
    values: Array,  # (MATCH_ATTRIBUTE_COUNT + k,) int64, work array: the attributes of a match
    features: Array,  # (n, template_count) uint32, output; with one row, a work array
    sums: Array,  # (n,) float64, output
) -> None:
    no_token, sentence = len(attributes) - 1, 0
    for row in range(len(starts)):
        start, mask = starts[row], masks[row]
        end = start + compute_span(mask)
        while sentence_offsets[sentence + 1] <= start:
            sentence += 1
        sentence_start, sentence_end = sentence_offsets[sentence], sentence_offsets[sentence + 1]
        size = gap = tags = classes = lemmas = forms = gap_tags = gap_tag_set = 0
        gap_first, gap_last, min_frequency = no_token, no_token, 99
        for index in range(start, end):
            type_id = type_ids[np.uint64(index)]
            if mask >> index - start & 1:
                tags = tags * HASH_MULTIPLIER + attributes[type_id, TAG] + 1
                classes = classes * HASH_MULTIPLIER + attributes[type_id, CLASS]
                lemmas = lemmas * HASH_MULTIPLIER + attributes[type_id, LEMMA]
                forms = forms * HASH_MULTIPLIER + attributes[type_id, FORM]
                size, min_frequency = size + 1, min(min_frequency, attributes[type_id, FREQUENCY])
            else:
                gap_tags = gap_tags * HASH_MULTIPLIER + attributes[type_id, TAG] + 1
                gap_tag_set |= 1 << attributes[type_id, TAG]
                gap_first, gap_last, gap = gap_first if gap else type_id, type_id, gap + 1

        first, last = np.int64(type_ids[start]), np.int64(type_ids[end - 1])
        trained, built_in = np.int64(grades[row, TRAINED]), np.int64(grades[row, BUILT_IN])
        pattern, is_trained = np.int64(grades[row, CLASS_PATTERN]), np.int64(trained > 0)
        end_tags = attributes[first, TAG] << 5 | attributes[last, TAG]
        clause_tags = gap_tag_set & (1 << VERB | 1 << CCONJ | 1 << ADP)
        match_values = (
            np.int64(0), size, gap, min(gap, 1), end_tags, tags, classes, lemmas, forms,
            min_frequency, gap_tags, gap_tag_set, clause_tags,
            trained, is_trained, trained & PRECISION_BITS, trained & COUNT_BITS,
            built_in, built_in & SCORE_BITS, built_in & LIST_BITS, built_in >> CATEGORY_SHIFT,
            pattern, pattern & (PRECISION_BITS | UNMATCHED_BIT),
            2 * is_trained + np.int64(built_in > 0),
        )  # fmt: skip
        for column in range(MATCH_ATTRIBUTE_COUNT):
            values[column] = match_values[column]

        is_inverted = attributes[last, TAG] == VERB and attributes[first, TAG] != VERB
        position_types[0], position_types[1] = first, last
        position_types[2] = type_ids[start - 1] if start > sentence_start else no_token
        position_types[3] = type_ids[end] if end < sentence_end else no_token
        position_types[4], position_types[5] = gap_first, gap_last
        position_types[6], position_types[7] = (last, first) if is_inverted else (first, last)
        window_start = max(sentence_start, start - topic_window)
        window_end = min(sentence_end, end + topic_window)
        for side in range(2 if topic_window else 0):
            index, step = (end, 1) if side else (start - 1, -1)
            for topic in range(TOPICS_PER_SIDE):
                position = FIRST_TOPIC + side * TOPICS_PER_SIDE + topic
                position_types[position] = no_token
                while position_types[position] == no_token and window_start <= index < window_end:
                    tag = attributes[type_ids[index], TAG]
                    if (tag == NOUN) | (tag == VERB):
                        position_types[position] = type_ids[index]
                    index += step
        for selector in range(len(selectors)):
            selected_type = np.uint64(position_types[selectors[selector, 0]])
            value = attributes[selected_type, selectors[selector, 1]]
            values[np.uint64(MATCH_ATTRIBUTE_COUNT + selector)] = value

        feature_row, total = np.uint64(min(row, len(features) - 1)), 0.0
        for template in range(len(seeds)):
            key = seeds[template]
            for part in range(MAX_TEMPLATE_SIZE):
                key = (key + values[columns[template, part]]) * HASH_MULTIPLIER
            features[feature_row, template] = feature = key >> 64 - HASH_BITS & (1 << HASH_BITS) - 1
            prefetch(weights, feature)
        for template in range(len(seeds)):
            total += weights[features[feature_row, template]]
        sums[row] = total

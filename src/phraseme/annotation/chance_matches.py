"""Rules that reject a match of a known idiom whose words only happen to meet.

The verifier learned from expressions that occur in its training text. Most entries of a dictionary
are far rarer than those, so a greater share of their matches is by chance.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.languages import LanguagePack
from phraseme.matching.matches import Matches, find_lowest_bit
from phraseme.matching.token_features import FORM, LEMMA, TAG, EncodedTokens, hash_string
from phraseme.runtime.arrays import Array, intern_values
from phraseme.tags import CATEGORIES, TAG_IDS, TAGS, VERBAL_CATEGORIES

ADP, AUX, NOUN, PRON, PUNCT, VERB = (
    TAG_IDS[tag] for tag in ("ADP", "AUX", "NOUN", "PRON", "PUNCT", "VERB")
)
COMPOUND, OTHER = map(CATEGORIES.index, ("compound", "other"))
IS_VERBAL_CATEGORY = np.array([category in VERBAL_CATEGORIES for category in CATEGORIES])
IS_MODIFIER_TAG = np.array([tag in ("ADJ", "DET", "NOUN", "NUM") for tag in TAGS])
IS_CLAUSAL_TAG = np.array([tag in ("ADV", "PRON", "VERB") for tag in TAGS])
IS_NOUN_TAG = np.array([tag in ("NOUN", "PROPN") for tag in TAGS])
IS_ADVERB_TAG = np.array([tag in ("ADV", "PART") for tag in TAGS])


class ChanceMatchRules:
    """The rules for `patterns`, a table of ENTRY_PATTERN_SCHEMA with the ids `categories`."""

    def __init__(self, patterns: pa.Table, categories: Array, language: LanguagePack) -> None:
        self._categories = categories
        last_words = pc.replace_substring_regex(patterns["words"].combine_chunks(), ".*\t", "")
        word_ids, words = intern_values(last_words)
        self._last_codes = np.array(list(map(hash_string, words.to_pylist())), np.int64)[word_ids]
        self._genitive_code = hash_string(language.genitive_preposition)
        self._slot_codes = np.array(list(map(hash_string, language.slots)), np.int64)

    def find_chance_matches(self, tokens: EncodedTokens, matches: Matches) -> Array:
        """Return (n,) bool: whether a rule rejects each match. `matches.ids` are pattern rows."""
        categories, ends = (
            self._categories[matches.ids],
            matches.starts + np.frexp(matches.masks)[1],
        )
        first_tags, last_tags, next_tags = _look_up(tokens, TAG, matches.starts, ends - 1, ends)
        last_forms, next_forms = _look_up(tokens, FORM, ends - 1, ends)
        is_verbal, is_compound = IS_VERBAL_CATEGORY[categories], categories == COMPOUND
        ends_fixed_phrase = (last_tags == NOUN) & ~is_verbal & ~is_compound

        # The next word continues the last phrase: "in the red folder", "on the level of a plain".
        is_continued = IS_MODIFIER_TAG[last_tags] & IS_NOUN_TAG[next_tags] & ~is_compound
        is_continued |= ends_fixed_phrase & (next_forms == self._genitive_code)
        # A formula must end its clause, and so must an auxiliary: "I take it to", "let it be said".
        is_formula = (categories == OTHER) | (first_tags == PRON) & ~is_verbal
        is_formula = is_formula & IS_CLAUSAL_TAG[last_tags] | (last_tags == AUX)
        is_continued |= is_formula & (next_tags != PUNCT)
        is_continued &= tokens.sentence_offsets[tokens.sentence_offsets.searchsorted(ends)] != ends

        # An adverbial does not inflect ("in the bags"), and the verb "set up" is not that noun.
        is_inflected = ends_fixed_phrase & (last_forms != self._last_codes[matches.ids])
        is_phrasal_verb = is_compound & (first_tags == VERB) & (last_tags == ADP)
        has_invalid_gap = _has_invalid_gap(tokens, matches, self._slot_codes)
        return np.asarray(is_continued | is_inflected | is_phrasal_verb | has_invalid_gap)


def _has_invalid_gap(tokens: EncodedTokens, matches: Matches, slot_codes: Array) -> Array:
    """Test for any gap but an object or an adverb that directly follows the verb.

    Others change the idiom's own phrases: "have a kind heart", "make his way", "get to it in time".
    """
    gap_offsets = find_lowest_bit(~matches.masks)
    rest = matches.masks >> gap_offsets
    gap_lengths = find_lowest_bit(rest) * matches.has_gap
    tail = rest >> gap_lengths
    gap_starts = matches.starts + gap_offsets
    tail_starts = gap_starts + gap_lengths
    verb_tags, gap_tags, gap_end_tags, tail_tags = _look_up(
        tokens, TAG, gap_starts - 1, gap_starts, tail_starts - 1, tail_starts
    )
    is_invalid = (
        (tail & tail + 1 > 0) | (verb_tags != VERB) & (verb_tags != AUX) | (gap_tags == ADP)
    )
    [gap_end_lemmas] = _look_up(tokens, LEMMA, tail_starts - 1)
    is_object_pronoun = (gap_end_tags == PRON) & ~np.isin(gap_end_lemmas, slot_codes)
    is_invalid |= (tail_tags == NOUN) & ~IS_ADVERB_TAG[gap_end_tags] & ~is_object_pronoun
    return np.asarray(is_invalid & matches.has_gap)


def _look_up(tokens: EncodedTokens, attribute: int, *indexes: Array) -> Array:
    """Return a row of `attribute` for each array of token `indexes`, which are clipped."""
    return np.asarray(tokens.attributes[tokens.type_ids.take(indexes, mode="clip"), attribute])

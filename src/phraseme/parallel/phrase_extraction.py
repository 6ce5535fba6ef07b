"""Extraction of the target phrase that translates each match of a candidate.

The functions work on a window per match: `WINDOW_SIZE` target tokens from its first linked token.
A mask has the shape (match_count, WINDOW_SIZE).
"""

import numpy as np

from phraseme.evidence.evidence import take_per_row
from phraseme.matching.matches import NO_WORD
from phraseme.parallel.aligned_matches import AlignedMatches
from phraseme.runtime.arrays import Array, find_indices, to_arrow_strings
from phraseme.tags import CATEGORIES, get_tag_ids

WINDOW_SIZE = 9
FUNCTION_WORD_TAGS = ("ADP", "DET", "PART", "CCONJ", "SCONJ", "PRON", "AUX")
NOMINAL_TAGS = ("NOUN", "PROPN", "ADJ")
# These categories may be translated by function words alone.
GRAMMATICAL_CATEGORIES = [CATEGORIES.index(name) for name in ("connective", "adverbial", "other")]


def extract_target_phrases(aligned: AlignedMatches) -> Array:
    """Return (match_count, WINDOW_SIZE) target positions, padded with `NO_WORD`.

    A row is empty if the match has no link, or if its links do not form a phrase.
    """
    target, match_count = aligned.alignment.target, len(aligned.matches)
    rows, _, linked_positions = aligned.links
    firsts, lasts = np.full(match_count, len(target.words)), np.zeros(match_count, np.int64)
    np.minimum.at(firsts, rows, linked_positions)
    np.maximum.at(lasts, rows, linked_positions)
    positions = np.minimum(firsts[:, None] + np.arange(WINDOW_SIZE), len(target.words) - 1)
    fits_window = (lasts - firsts < WINDOW_SIZE)[rows]
    is_linked = np.zeros(positions.shape, bool)
    is_linked[rows[fits_window], (linked_positions - firsts[rows])[fits_window]] = True

    tags = target.tags[positions]
    is_linked &= ~_has_tag(tags, "PUNCT")
    in_phrase = _trim_function_words(aligned, positions, _select_segments(aligned, tags, is_linked))
    order = np.argsort(~in_phrase, axis=1, kind="stable")
    return np.take_along_axis(np.where(in_phrase, positions, NO_WORD), order, axis=1)


def _has_tag(tags: Array, *names: str) -> Array:
    return np.isin(tags, get_tag_ids(*names))


def _mask_between(starts: Array, ends: Array) -> Array:
    """Mask each row from its first true value in `starts` to its last in `ends`."""
    is_before_end = ends[:, ::-1].cumsum(axis=1)[:, ::-1] > 0
    return np.asarray((starts.cumsum(axis=1) > 0) & is_before_end)


def _select_segments(aligned: AlignedMatches, tags: Array, is_linked: Array) -> Array:
    """Split the window at unlinked words, and keep the segments that have a content word.

    Unlinked prepositions and determiners inside a segment are added, as in "point de vue".
    """
    variants, candidates = aligned.evidence.modal_variants, aligned.matches.ids
    is_filler = _has_tag(tags, "ADP", "DET")
    is_content = is_linked & ~_has_tag(tags, *FUNCTION_WORD_TAGS)
    segment_ids = (~is_linked & ~is_filler & ~_has_tag(tags, "ADV")).cumsum(axis=1)
    in_phrase, segment_counts = np.zeros(is_linked.shape, bool), np.zeros(len(is_linked), np.int64)
    for segment_id in range(WINDOW_SIZE):
        in_segment = is_linked & (segment_ids == segment_id)
        has_content = (in_segment & is_content).any(axis=1)
        in_span = _mask_between(in_segment, in_segment)
        is_contiguous = (in_segment | is_filler | ~in_span).all(axis=1, keepdims=True)
        in_phrase |= (in_segment | (is_filler & in_span & is_contiguous)) & has_content[:, None]
        segment_counts += has_content
    # Only a verbal expression may be discontinuous: "mettre la loi en œuvre".
    in_phrase &= ((segment_counts == 1) | (variants.verbal[candidates] == 1))[:, None]
    is_grammatical = np.isin(variants.categories[candidates], GRAMMATICAL_CATEGORIES)
    uses_function_words = (segment_counts == 0) & is_grammatical
    return np.where(uses_function_words[:, None], is_linked & (segment_ids == 0), in_phrase)


def _trim_function_words(aligned: AlignedMatches, positions: Array, in_phrase: Array) -> Array:
    """Drop articles, prepositions and auxiliaries at the edges that belong to the sentence."""
    evidence, target, candidates = aligned.evidence, aligned.alignment.target, aligned.matches.ids
    tags, variants = target.tags[positions], evidence.modal_variants
    first_tags = evidence.tags[candidates, :1]
    last_tags = take_per_row(evidence.tags, evidence.lengths - 1)[candidates, None]
    is_function_word = _has_tag(tags, *FUNCTION_WORD_TAGS)
    is_verb = in_phrase & _has_tag(tags, "VERB") & (variants.verbal[candidates, None] == 1)
    has_verb = is_verb.any(axis=1, keepdims=True)

    reflexives = to_arrow_strings(target.corpus.language.reflexives)
    type_is_reflexive = find_indices(target.corpus.vocabulary.lowercase_forms, reflexives) >= 0
    can_start = np.where(
        has_verb,
        is_verb | type_is_reflexive[target.words[positions]],
        ~is_function_word | ~_has_tag(first_tags, *NOMINAL_TAGS),
    )
    can_end = ~is_function_word | (~_has_tag(tags, "DET") & ~_has_tag(last_tags, *NOMINAL_TAGS))
    # A verb keeps one preposition, but not one that is linked to a particle: "fall out" has none.
    is_preposition = in_phrase & _has_tag(tags, "ADP")
    is_single_verb = (in_phrase & ~is_function_word).sum(axis=1) == 1
    has_particle = variants.categories[candidates] == CATEGORIES.index("verb-particle")
    is_governed = ~np.roll(is_preposition, 1, axis=1) & ~(is_single_verb & has_particle)[:, None]
    can_end = np.where(is_preposition & has_verb, is_governed, can_end)
    return np.asarray(in_phrase & _mask_between(in_phrase & can_start, in_phrase & can_end))

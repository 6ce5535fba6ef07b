"""The word orders of a verbal entry in running text, where they differ from its citation form."""

import re
from collections.abc import Iterator
from itertools import takewhile

import numpy as np

from phraseme.languages import LanguagePack
from phraseme.matching.matches import Matches, compute_span
from phraseme.matching.token_features import LEMMA, TAG, EncodedTokens
from phraseme.matching.trie import ANY_TAGS, MAX_ENTRY_SPAN, VERB_FIRST, VERB_LAST
from phraseme.matching.verb_final import find_final_verb, iter_verb_final_orders
from phraseme.runtime.arrays import Array, compile_kernel
from phraseme.tagging.particles import VERB_TAGS, find_particle_indexes
from phraseme.tagging.word_types import WordType
from phraseme.tags import NON_VERBAL_CATEGORIES, VERBAL_CATEGORIES, get_tag_ids

CCONJ, SCONJ, VERB = get_tag_ids("CCONJ", "SCONJ", "VERB")


def iter_word_orders(
    words: list[WordType], category: str, language: LanguagePack
) -> Iterator[tuple[list[str], int]]:
    """Yield each other order of the entry `words`, with its constraint on the verb's position."""
    if category in NON_VERBAL_CATEGORIES:
        return
    forms = [word.form for word in words]
    verb_index = find_final_verb(words, language, category in VERBAL_CATEGORIES)
    if verb_index >= 0:
        yield from _iter_clause_orders(forms, verb_index)
        if verb_index == 2 and words[0].lemma == language.indefinite_article:
            # "eine Entscheidung treffen" also takes other articles, or none.
            yield from _iter_clause_orders([words[1].lemma, *forms[2:]], 1)
    elif words[0].upos in VERB_TAGS:
        yield from _iter_clitic_orders(words, language)


def _iter_clitic_orders(
    words: list[WordType], language: LanguagePack
) -> Iterator[tuple[list[str], int]]:
    """The pronouns of "darse cuenta" and "farcela" precede a finite verb: "se dio cuenta"."""
    pronouns = {*language.reflexives, *language.verb_clitics}
    clitics = [
        word.form
        for word in takewhile(lambda word: word.form in pronouns and word.upos == "PRON", words[1:])
    ]
    if not clitics:
        return
    verb, rest = words[0].lemma, [word.form for word in words[1 + len(clitics) :]]
    yield [verb, *clitics, *rest], VERB_FIRST
    yield [*clitics, verb, *rest], ANY_TAGS
    if re.fullmatch(language.proclitics, elided := f"{clitics[-1][0]}'"):  # "ce l'ho fatta"
        yield [*clitics[:-1], elided, verb, *rest], ANY_TAGS


def _iter_clause_orders(forms: list[str], verb_index: int) -> Iterator[tuple[list[str], int]]:
    for order in iter_verb_final_orders(len(forms), verb_index):
        constraint = {order[0]: VERB_FIRST, order[-1]: VERB_LAST}.get(verb_index, ANY_TAGS)
        yield [forms[index] for index in order], constraint


def is_within_clause(matches: Matches, tokens: EncodedTokens) -> Array:
    """Return (n,) bool: whether a match is contiguous, or verbal and within one clause."""
    result = np.empty(len(matches), bool)
    _check_clauses(matches.starts, matches.masks, tokens.attributes, tokens.type_ids, result)
    return result


def close_inner_gaps(matches: Matches, tokens: EncodedTokens) -> Matches:
    """Move the words after a match's first to its end, if the same lemmas stand together there.

    The trie takes the nearest token: the first "zu" of "stellt zum Beispiel Geld zur Verfügung".
    """
    masks = matches.masks.copy()
    _close_gaps(matches.starts, masks, tokens.attributes, tokens.type_ids)
    return Matches(matches.starts, masks, matches.ids)


def add_separated_particles(matches: Matches, mask: Array, tokens: EncodedTokens) -> Matches:
    """Extend each match in `mask` to the particle of its verb, which its entry's lemma includes.

    The rows keep their order, which is no longer text order if a particle precedes its verb.
    """
    starts, masks = matches.starts.copy(), matches.masks.copy()
    particle_indexes = find_particle_indexes(tokens.types.to_arrow(), tokens.type_ids)
    _add_particles(mask.nonzero()[0], particle_indexes, starts, masks)
    return Matches(starts, masks, matches.ids)


@compile_kernel
def _check_clauses(
    starts: Array,  # (n,) int64
    masks: Array,  # (n,) int64
    attributes: Array,  # (type_count + 1, attribute_count) int64
    type_ids: Array,  # (token_count,) int32
    is_within: Array,  # (n,) bool, output
) -> None:
    for row in range(len(starts)):
        has_verb = has_gap = has_boundary = False
        for offset in range(compute_span(masks[row])):
            tag = attributes[type_ids[starts[row] + offset], TAG]
            if masks[row] >> offset & 1:
                has_verb |= tag == VERB
            else:
                has_gap = True
                has_boundary |= (tag == VERB) | (tag == CCONJ) | (tag == SCONJ)
        is_within[row] = (has_verb or not has_gap) and not has_boundary


@compile_kernel
def _close_gaps(
    starts: Array,  # (n,) int64
    masks: Array,  # (n,) int64, updated
    attributes: Array,  # (type_count + 1, attribute_count) int64
    type_ids: Array,  # (token_count,) int32
) -> None:
    for row in range(len(starts)):
        start, target_offset = starts[row], compute_span(masks[row]) - 1
        closed_mask, has_same_lemmas = 1, True
        for offset in range(target_offset, 0, -1):
            if masks[row] >> offset & 1:
                lemma = attributes[type_ids[start + offset], LEMMA]
                has_same_lemmas &= attributes[type_ids[start + target_offset], LEMMA] == lemma
                closed_mask |= 1 << target_offset
                target_offset -= 1
        if has_same_lemmas:
            masks[row] = closed_mask


@compile_kernel
def _add_particles(
    rows: Array,  # (k,) int64
    particle_indexes: Array,  # (token_count,) int64: the particle of each token, or -1
    starts: Array,  # (n,) int64, updated
    masks: Array,  # (n,) int64, updated
) -> None:
    for row in rows:
        particle, span = -1, compute_span(masks[row])
        for offset in range(span):
            if masks[row] >> offset & 1:
                particle = max(particle, particle_indexes[starts[row] + offset])
        first, last = min(starts[row], particle), max(starts[row] + span - 1, particle)
        if particle >= 0 and last - first < MAX_ENTRY_SPAN:
            masks[row] = masks[row] << starts[row] - first | 1 << particle - first
            starts[row] = first

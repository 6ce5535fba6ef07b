"""Acronyms that the corpus defines: `tip speed ratio (TSR)`, or `TSR (tip speed ratio)`."""

from collections import Counter

import numpy as np

from phraseme.corpus.corpus import ShardView
from phraseme.evidence.evidence import Evidence
from phraseme.evidence.phrase_lookup import find_candidates_at
from phraseme.languages import LanguagePack
from phraseme.languages.normalization import normalize_to_letters
from phraseme.matching.query import DEFAULT_MAX_LENGTH
from phraseme.runtime.arrays import Array, find_indices, match_regex, to_arrow_strings
from phraseme.runtime.pairs import pack_pairs

ACRONYM_REGEX = r"^(?:\p{Lu}[\p{Lu}&.]*\p{Ll}?\p{Lu}+[.s]?|\p{Hebrew}+\"\p{Hebrew})$"
NO_ACRONYM = -1
# Two letters are found in too many single words to show that they abbreviate one.
MIN_SINGLE_WORD_LETTER_COUNT = 3
OPENING_BRACKET, CLOSING_BRACKET = 0, 1


def find_acronyms(evidence: Evidence) -> Array:
    """Return the word type of each candidate's acronym, or `NO_ACRONYM`."""
    vocabulary, language = evidence.corpus.vocabulary, evidence.corpus.language
    acronyms = np.full(len(evidence), NO_ACRONYM)
    pair_counts = _count_bracketed_pairs(evidence)
    # In order of frequency, so that the most frequent valid acronym is assigned last.
    for candidate, acronym_type in sorted(pair_counts, key=lambda pair: (pair_counts[pair], pair)):
        is_content = evidence.is_content[candidate]
        if not is_content[0]:
            continue
        word_types = evidence.modal_variants.words[candidate, : evidence.lengths[candidate]]
        words = vocabulary.lowercase_stems.take(word_types).to_pylist()
        if _is_abbreviation(vocabulary.forms[acronym_type].as_py(), words, is_content, language):
            acronyms[candidate] = acronym_type
    # In "sales tax system (STS)", a final part may also have the letters.
    rows = np.flatnonzero(acronyms != NO_ACRONYM)
    last_lemmas = evidence.lemmas[rows, evidence.lengths[rows] - 1]
    _, group_ids = np.unique(pack_pairs(acronyms[rows], last_lemmas), return_inverse=True)
    content_counts = evidence.is_content[rows].sum(axis=1)
    max_content_counts = np.zeros(len(rows), np.int64)
    np.maximum.at(max_content_counts, group_ids, content_counts)
    acronyms[rows[content_counts < max_content_counts[group_ids]]] = NO_ACRONYM
    return acronyms


def _count_bracketed_pairs(evidence: Evidence) -> Counter[tuple[int, int]]:
    """Count each (candidate, word type) that occurs as `candidate (ABC)` or `ABC (candidate)`."""
    candidates, vocabulary = evidence.candidates, evidence.corpus.vocabulary
    is_acronym = match_regex(vocabulary.forms, ACRONYM_REGEX)
    bracket_ids = find_indices(vocabulary.forms, to_arrow_strings("()"))

    def search_shard(view: ShardView) -> list[tuple[int, int]]:
        opening_positions = np.flatnonzero(bracket_ids[view.words] == OPENING_BRACKET)

        def get_word_types(offsets: Array) -> Array:
            return view.words.take(opening_positions[:, None] + offsets, mode="clip")

        pairs: list[tuple[int, int]] = []
        for length in range(1, DEFAULT_MAX_LENGTH + 1):
            # Offsets from the opening bracket, in each of the two layouts.
            for acronym_offset, start, closing_offset in ((1, -length, 2), (-1, 1, length + 1)):
                acronyms, closers = get_word_types(np.array([acronym_offset, closing_offset])).T
                ids = find_candidates_at(candidates, view, opening_positions + start, length)
                is_valid = (ids >= 0) & is_acronym[acronyms]
                is_valid &= bracket_ids[closers] == CLOSING_BRACKET
                pairs += zip(ids[is_valid].tolist(), acronyms[is_valid].tolist(), strict=True)
        return pairs

    shard_pairs = evidence.corpus.map("Finding acronyms", search_shard)
    return Counter(pair for pairs in shard_pairs for pair in pairs)


def _is_abbreviation(
    acronym: str, words: list[str], is_content: Array, language: LanguagePack
) -> bool:
    """Test whether `acronym` has the initial of each content word, in order.

    It may also have a function word's initial, and later letters of any word, in order:
    "deoxyribonucleic acid (DNA)".
    """
    letters = normalize_to_letters(acronym.removesuffix("s"), language)
    words = [normalize_to_letters(word, language) for word in words]
    if len(words) == 1 and not MIN_SINGLE_WORD_LETTER_COUNT <= len(letters) <= len(words[0]) / 2:
        return False
    matched_counts = {0}  # how many of `letters` the words so far can account for
    for word, is_required in zip(words, is_content, strict=False):
        extended = {count + 1 for count in matched_counts if letters[count : count + 1] == word[:1]}
        for letter in word[1:]:
            extended |= {count + 1 for count in extended if letters[count : count + 1] == letter}
        matched_counts = extended if is_required else extended | matched_counts
    return len(letters) in matched_counts

"""The tokenization rules that look beyond one chunk. They move the boundaries between chunks."""

import re
from collections.abc import Iterator

import numpy as np

from phraseme.languages import LanguagePack
from phraseme.tagging.chunks import NON_TERMINATING_SPACE
from phraseme.tagging.placeholders import SPACED_PLACEHOLDER

CONTEXT_BYTE_COUNT = 40
_match_letter_stop = re.compile(rb"(?<=[ \x1f\xa0][A-Z])\.(?![\w.,;:-])").match
_match_spaced_placeholder = re.compile(SPACED_PLACEHOLDER.encode()).match
_match_next_words = re.compile(r"[ \x1f]+(\w+)(\.?)[^\w\n]{0,3}(\w?)").match


def iter_placeholder_spans(text: bytes) -> Iterator[tuple[int, int]]:
    """Yield the byte span of each placeholder in which a space must not end the chunk."""
    if b"`" not in text and b"{" not in text:
        return
    # NumPy finds the first characters ten times as fast as the regular expression would.
    data, end = np.frombuffer(text, np.uint8), 0
    for start in np.flatnonzero((data == ord("`")) | (data == ord("{"))).tolist():
        if start >= end and (match := _match_spaced_placeholder(text, start)):
            end = match.end()
            yield start, end


def iter_final_stop_offsets(text: bytes, language: LanguagePack) -> Iterator[int]:
    """Yield the offset of each full stop after a single capital that is not an initial."""
    # Unlike a regular expression, NumPy scans without the GIL. Few stops follow a capital.
    data = np.frombuffer(text, np.uint8)
    [stops] = (data == ord(".")).nonzero()
    for offset in stops[data.take(stops - 1) <= ord("Z")].tolist():
        if not _match_letter_stop(text, offset):
            continue
        before = text[max(offset - CONTEXT_BYTE_COUNT, 0) : offset].decode(errors="ignore")
        after = text[offset + 1 : offset + CONTEXT_BYTE_COUNT].decode(errors="ignore")
        *previous_words, letter = before.rpartition("\n")[2].split()
        if previous_words and _is_final_letter(previous_words[-1], letter, after, language):
            yield offset


def _is_final_letter(previous_word: str, letter: str, after: str, language: LanguagePack) -> bool:
    """Distinguish "vitamin D. Doctors" and "in C. It is" from "by J. Smith" and "J. Le Goff"."""
    if re.split(r"\W", previous_word.lower())[-1] in language.letter_labels:
        return True
    if letter in language.abbreviations or previous_word.endswith("."):
        return False
    if not (match := _match_next_words(after)):
        return not (after.lstrip(" ")[:1].isprintable() or after[0] == NON_TERMINATING_SPACE)
    next_word, stop, third_word_start = match.groups()
    is_function_word = next_word.istitle() and next_word.lower() in language.sentence_openers
    return is_function_word and not stop and not third_word_start.isupper()

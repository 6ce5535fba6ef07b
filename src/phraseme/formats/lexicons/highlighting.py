"""Locates an entry in its example sentence, for pages that have no corpus.

Only letters and digits are compared, without case or diacritics. So `תל אביב` matches `תל-אביב`,
and `take-off` matches `takeoff`.
"""

import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache, partial
from itertools import accumulate, pairwise
from operator import contains

import regex

from phraseme.formats.lexicons.columns import GAP

MAX_GAP_LETTERS, MAX_GAP_WORDS = 60, 4
MAX_CLITIC_LETTERS = 4
MIN_STEM_LETTERS = 3
WORD_CACHE_SIZE = 1 << 16
WORD_PATTERN = regex.compile(r"[\pL\pN][\pL\pN\pM]*")
WORD_CHARACTER = regex.compile(r"[\pL\pN\pM]")
# The letters of Hebrew proclitics, which are written without a space before their host.
CLITIC_LETTERS = "ובכלמשה"
LETTER_SUBSTITUTES = str.maketrans("ךםןףץ", "כמנפצ") | {ord("œ"): "oe"}

Span = tuple[int, int]  # Character offsets in the sentence.


def highlight_forms(sentence: str, forms: Iterable[str]) -> list[str]:
    """Split `sentence` into segments. Those at odd indexes are the parts of one of `forms`."""
    offsets = [0, *find_highlight_offsets(sentence, forms), len(sentence)]
    return [sentence[start:end] for start, end in pairwise(offsets)]


def find_highlight_offsets(sentence: str, forms: Iterable[str]) -> list[int]:
    """Return the start and end of each part of the longest match among `forms`, in one list.

    If no form occurs as it is, its words may be inflected and have other words between them.
    """
    forms = list(forms)
    if offsets := _find_verbatim_form(sentence, forms):
        return offsets
    text = _NormalizedSentence(sentence)
    for find_spans in (
        text.find_form,
        partial(text.find_words, text.find_by_stem),
        partial(text.find_words, text.find_by_initial),
    ):
        if matches := list(filter(None, map(find_spans, forms))):
            longest = max(matches, key=lambda spans: sum(end - start for start, end in spans))
            return [offset for span in longest for offset in span]
    return []


def _find_verbatim_form(sentence: str, forms: list[str]) -> list[int]:
    """A fast path: most examples have a form exactly as it is written, as whole words."""
    sentence = sentence.replace("’", "'")  # as in a variant
    for form in sorted(forms, key=len, reverse=True):
        start = sentence.find(form)
        end = start + len(form)
        if start >= 0 and form[:1].isalnum() and form[-1:].isalnum():
            neighbours = sentence[max(start - 1, 0) : start] + sentence[end : end + 1]
            if not WORD_CHARACTER.search(neighbours):
                return [start, end]
    return []


@lru_cache(WORD_CACHE_SIZE)
def _normalize_text(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", text).casefold()
    return "".join(filter(str.isalnum, decomposed)).translate(LETTER_SUBSTITUTES)


@lru_cache(WORD_CACHE_SIZE)
def _list_hosts(word: str) -> tuple[str, ...]:
    """Return `word`, then what remains after each of its possible clitics."""
    clitic_count = min(len(word) - len(word.lstrip(CLITIC_LETTERS)), MAX_CLITIC_LETTERS)
    return tuple(word[length:] for length in range(clitic_count + 1))


def _has_same_stem(first: str, second: str) -> bool:
    """Whether two normalized words agree in most of the shorter one."""
    stem_length = max(MIN_STEM_LETTERS, min(len(first), len(second)) - 1)
    return bool(first) and first[:stem_length] == second[:stem_length]


class _NormalizedSentence:
    """A sentence's normalized words, and their concatenation."""

    def __init__(self, sentence: str) -> None:
        matches = list(WORD_PATTERN.finditer(sentence))
        self._spans = [match.span() for match in matches]
        self._words = [_normalize_text(match[0]) for match in matches]
        self._letters = "".join(self._words)
        self._word_offsets = [0, *accumulate(map(len, self._words))]

    def find_form(self, form: str) -> list[Span]:
        """Return a span for each part of `form` between its gaps, or none."""
        parts = list(filter(None, map(_normalize_text, form.split(GAP))))
        # A Hebrew headword ends in a maqaf if its last word is a clitic.
        may_end_in_word = form.endswith("־")
        for first_range in self._iter_ranges(parts[0], 0, may_end_in_word) if parts else ():
            ranges = [first_range]
            for part in parts[1:]:
                previous_end = ranges[-1][1]
                next_range = next(self._iter_ranges(part, previous_end, may_end_in_word), None)
                if next_range is None or next_range[0] - previous_end > MAX_GAP_LETTERS:
                    break
                ranges.append(next_range)
            else:
                indexes = [(self._find_word(a), self._find_word(b - 1)) for a, b in ranges]
                return self._convert_to_spans(indexes)
        return []

    @cached_property
    def _hosts_by_initial(self) -> dict[str, list[tuple[int, str]]]:
        """Each host of each word, with the word's index."""
        hosts: dict[str, list[tuple[int, str]]] = {}
        for index, word in enumerate(self._words):
            for host in _list_hosts(word):
                hosts.setdefault(host[:1], []).append((index, host))
        return hosts

    def find_by_stem(self, query: str) -> set[int]:
        """Return the indexes of the words that have the stem of `query`, apart from any clitics."""
        return {
            index
            for query_host in _list_hosts(query)
            for index, host in self._hosts_by_initial.get(query_host[:1], ())
            if _has_same_stem(query_host, host)
        }

    def find_by_initial(self, query: str) -> set[int]:
        """A last resort, for irregular forms (`held back`) and contractions (`cannot now`)."""
        indexes = {index for index, word in enumerate(self._words) if word.endswith(query)}
        return indexes.union(index for index, _ in self._hosts_by_initial.get(query[:1], ()))

    def find_words(self, find_indexes: Callable[[str], set[int]], form: str) -> list[Span]:
        """Return the shortest match of the words of `form`, or none. One must match by its stem."""
        queries = list(map(_normalize_text, WORD_PATTERN.findall(form)))
        # Each path has the indexes of the words that match the queries so far.
        paths: list[list[int]] = [[]]
        for query in queries:
            indexes = sorted(find_indexes(query))
            paths_by_end = {
                index: [*path, index]
                for path in paths
                for index in indexes
                if not path or 0 < index - path[-1] <= MAX_GAP_WORDS + 1
            }
            if not (paths := list(paths_by_end.values())):
                return []
        stem_matches = list(map(self.find_by_stem, queries))
        paths = [path for path in paths if any(map(contains, stem_matches, path))]
        shortest = min(paths, key=lambda path: path[-1] - path[0], default=[])
        return self._convert_to_spans([(index, index) for index in shortest])

    def _find_word(self, letter_index: int) -> int:
        return bisect_right(self._word_offsets, letter_index) - 1

    def _iter_ranges(self, part: str, start: int, may_end_in_word: bool) -> Iterator[Span]:
        """Yield each range of letters from `start` on that equals `part`, at word boundaries."""
        while (start := self._letters.find(part, start)) >= 0:
            end = start + len(part)
            prefix = self._letters[self._word_offsets[self._find_word(start)] : start]
            is_word_end = self._word_offsets[self._find_word(end)] == end
            is_word_start = len(prefix) <= MAX_CLITIC_LETTERS and not prefix.strip(CLITIC_LETTERS)
            if is_word_start and (is_word_end or may_end_in_word):
                yield start, end
            start += 1

    def _convert_to_spans(self, word_ranges: list[tuple[int, int]]) -> list[Span]:
        """Convert inclusive ranges of word indexes, and join those that are adjacent."""
        spans: list[Span] = []
        previous_last = -2
        for first, last in word_ranges:
            start = spans.pop()[0] if first <= previous_last + 1 else self._spans[first][0]
            spans.append((start, self._spans[last][1]))
            previous_last = last
        return spans

"""Finding a term among the words of a segment, in any inflection."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from phraseme.checking.words import Word, WordAnalyzer

# "Mode de calque" is also used in "mode du nouveau calque".
MAX_INSERTED_WORDS = 3
# Between a finite verb and the rest of its expression, in German or Dutch.
MAX_MIDDLE_FIELD_WORDS = 12
# In these languages a term is often written as part of a word: Ebene in Hintergrundebene.
COMPOUNDING_LANGUAGES = frozenset(
    ("af", "ar", "da", "de", "et", "fi", "hu", "is", "nb", "nl", "nn", "no", "sv")
)
MIN_COMPOUND_PART_LENGTH = 4


class WordSpan(NamedTuple):
    """The indexes of a match's first and last word."""

    first: int
    last: int

    def contains(self, other: "WordSpan") -> bool:
        return self.first <= other.first and other.last <= self.last

    def get_offsets(self, words: Sequence[Word]) -> tuple[int, int]:
        return words[self.first].start, words[self.last].end


def is_acronym(text: str) -> bool:
    return len(text) > 1 and text.isupper()


def is_term_at(
    words: Sequence[Word], index: int, term: Sequence[Word], analyzer: WordAnalyzer
) -> bool:
    """Tell whether all words of `term` follow one another from `words[index]` on."""
    if index + len(term) > len(words):
        return False
    if len(term) == 1 and is_acronym(term[0].text):  # IT is not "it".
        return words[index].text.removesuffix("s") == term[0].text
    return all(
        analyzer.is_form_of(word, term_word)
        and not (offset and word.follows_break and not term_word.follows_break)
        for offset, (word, term_word) in enumerate(
            zip(words[index : index + len(term)], term, strict=True)
        )
    )


def iter_exact_spans(
    words: Sequence[Word], term: Sequence[Word], analyzer: WordAnalyzer
) -> Iterator[WordSpan]:
    """Yield the contiguous matches of `term`."""
    for index in range(len(words) if term else 0):
        if is_term_at(words, index, term, analyzer):
            yield WordSpan(index, index + len(term) - 1)


def iter_loose_spans(
    words: Sequence[Word], term: Sequence[Word], analyzer: WordAnalyzer
) -> Iterator[WordSpan]:
    """Yield the matches of the content words of `term`, in order, with few words between them.

    Articles and prepositions are skipped, because they vary with the sentence. A verb that is
    cited last may also come first: "stellt Bücher zur Verfügung".
    """
    yield from _iter_ordered_spans(words, term, analyzer, MAX_INSERTED_WORDS)
    if (verb_index := analyzer.find_final_verb(term)) > 0:
        verb_first = [term[verb_index], *term[:verb_index], *term[verb_index + 1 :]]
        yield from _iter_ordered_spans(words, verb_first, analyzer, MAX_MIDDLE_FIELD_WORDS)


def _iter_ordered_spans(
    words: Sequence[Word], term: Sequence[Word], analyzer: WordAnalyzer, max_inserted_count: int
) -> Iterator[WordSpan]:
    content_words = [word for word in term if not word.is_function_word] or list(term)
    allows_compounds = analyzer.code in COMPOUNDING_LANGUAGES

    def is_match(word: Word, term_word: Word) -> bool:
        if analyzer.is_form_of(word, term_word):
            return True
        is_long = len(term_word.form) >= MIN_COMPOUND_PART_LENGTH
        return allows_compounds and is_long and term_word.form in word.form

    for first, word in enumerate(words if term else ()):
        if not is_match(word, content_words[0]):
            continue
        last = first
        for previous, term_word in pairwise(content_words):
            own_gap = term.index(term_word) - term.index(previous) - 1
            # Two characters of a script without spaces are no term if others separate them.
            max_gap = own_gap + max_inserted_count * (previous.end != term_word.start)
            window = range(last + 1, min(len(words), last + 2 + max_gap))
            if (last := next((i for i in window if is_match(words[i], term_word)), -1)) < 0:
                break
        else:
            yield WordSpan(first, last)

"""Recognizing that a word is not used as the glossary's term: it is a verb, or part of an idiom."""

from collections.abc import Iterator, Sequence

import numpy as np

from phraseme.checking.term_search import WordSpan
from phraseme.checking.words import Word
from phraseme.languages import LanguagePack
from phraseme.lexicon.shipped_dictionary import (
    DictionarySource,
    has_shipped_dictionary,
    lookup_sources,
)
from phraseme.runtime.arrays import to_arrow_strings

MAX_EXPRESSION_LENGTH = 3
# The other sources also list free combinations, such as "background color".
EXPRESSION_SOURCES = DictionarySource.WIKTIONARY | DictionarySource.IDIOM


def is_verb_homograph(
    words: Sequence[Word], span: WordSpan, term: list[Word], approved: dict[str, list[Word]]
) -> bool:
    """Tell whether `span` is a verb, as in "it links them", and the term a noun: link, lien."""
    word, next_tags = words[span.first], [word.tag for word in words[span.last + 1 :][:1]]
    if word.tag != "VERB" or len(term) > 1:
        return False
    # "Painting" may be the term in "when painting", but not in "painting the mask".
    if word.form == term[0].form and word.form.endswith("ing") and next_tags != ["DET"]:
        return False
    return all(words and words[0].tag in ("NOUN", "PROPN", "ADJ") for words in approved.values())


def list_enclosing_phrases(words: Sequence[Word], span: WordSpan) -> list[str]:
    """Return the short, unbroken word sequences that contain `span` and at least one more word."""

    def iter_phrases() -> Iterator[str]:
        for start in range(max(span.last + 1 - MAX_EXPRESSION_LENGTH, 0), span.first + 1):
            for end in range(span.last + 1, min(start + MAX_EXPRESSION_LENGTH, len(words)) + 1):
                *leading, last = phrase = words[start:end]
                is_longer = len(phrase) > span.last + 1 - span.first
                if is_longer and not any(word.follows_break for word in phrase[1:]):
                    prefix = " ".join(word.text.lower() for word in leading)
                    yield from (f"{prefix} {lemma}" for lemma in sorted(last.lemmas))

    return list(iter_phrases())


def select_fixed_expressions(phrases: set[str], language: LanguagePack | None) -> set[str]:
    """Return those of `phrases` that the shipped dictionary lists, such as "in addition"."""
    if not (phrases and language and has_shipped_dictionary(language)):
        return set()
    texts = list(phrases)
    sources = lookup_sources(language, to_arrow_strings(texts))
    return {texts[index] for index in np.flatnonzero(sources & EXPRESSION_SOURCES)}

"""Splitting segments into words, and deciding whether two words are forms of one another."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import islice, takewhile
from operator import eq
from typing import NamedTuple

import numpy as np
import regex

from phraseme.languages import LanguagePack
from phraseme.matching.verb_final import find_final_verb
from phraseme.runtime.arrays import Array
from phraseme.runtime.packed_strings import find_character_offsets
from phraseme.tagging.built_in import get_lemmatizer, load_built_in_tagger
from phraseme.tagging.particles import link_particles
from phraseme.tagging.word_types import WordType, parse_word_type

# In a script without spaces each character is a word, so a term matches as a substring.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}\xad]--[{UNSPACED}]]"
PLACEHOLDER = (
    r"</?\w[^<>]{0,200}>|\{[^{}\s]{0,80}\}|%(?:\(\w+\)|\d\$)?[\d.]*l{0,2}[a-z]|https?://\S+"
)
# A word, and all that precedes it. _ and & mark the access key of a menu item: Ca_lque.
GAP_AND_WORD = regex.compile(
    rf"(?V1)((?:{PLACEHOLDER}|[^{LETTER}{UNSPACED}])*+)"
    rf"({LETTER}+(?:[_&]{LETTER}+)*(?:\+\+|#)?|[{UNSPACED}]|\Z)"
)
# Diacritics, soft hyphens and access key marks.
IGNORED_CHARACTER = re.compile(r"[\u0300-\u036f\u0591-\u05c7\u064b-\u0652\xad_&]")
# What may stand between two words of a term.
WORD_SEPARATOR = regex.compile(r"[\s_&\p{Pd}'’/\p{Cf}]*")
FUNCTION_TAGS = frozenset(("ADP", "DET", "CCONJ", "SCONJ", "PRON", "PART", "PUNCT"))
TAGGING_BATCH_SIZE = 5000
# Without a lemmatizer, two words are forms of one another if only their endings differ.
MIN_STEM_LENGTH, MAX_ENDING_LENGTH = 3, 3
AGGLUTINATIVE_LANGUAGES = frozenset(("et", "eu", "fi", "hu", "ka", "kk", "ko", "ta", "tr", "az"))
MAX_AGGLUTINATED_ENDING_LENGTH = 9


@dataclass(slots=True)
class Word:
    """A word of a segment or of a term.

    Attributes:
        text: The word as written.
        form: The word without case, diacritics and access key marks.
        lemmas: `form`, and its lemmas if the language has a tagger.
        tag: Its UPOS tag, or "".
        start: Its offset in the segment.
        follows_break: Whether punctuation or a placeholder precedes it.
    """

    text: str
    form: str
    lemmas: frozenset[str]
    tag: str
    start: int
    follows_break: bool

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_function_word(self) -> bool:
        return self.tag in FUNCTION_TAGS


@lru_cache(1 << 16)
def normalize_word(text: str) -> str:
    """Return `text` case-folded, and without diacritics or the marks of an access key."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("œ", "oe"))
    return unicodedata.normalize("NFC", IGNORED_CHARACTER.sub("", letters))


@lru_cache(1 << 12)
def _is_break(gap: str) -> bool:
    return not WORD_SEPARATOR.fullmatch(gap)


class _TokenCover(NamedTuple):
    """The tokens of a text. Those in `range(starts[i], ends[i])` cover its character `i`."""

    word_types: tuple[str, ...]
    starts: Sequence[int]
    ends: Sequence[int]


class WordAnalyzer:
    """Finds the words of one language: by lemma if `pack` has a tagger, and else by stem."""

    def __init__(self, code: str, pack: LanguagePack | None = None) -> None:
        self.code = code
        self.pack = pack if pack and pack.has_tagger else None
        self._get_analysis = cache(self._analyze_word)
        self._lemmatize = get_lemmatizer(self.pack) if self.pack else None

    def iter_word_lists(self, texts: Iterable[str]) -> Iterator[list[Word]]:
        """Yield the words of each text."""
        texts = iter(texts)
        while batch := list(islice(texts, TAGGING_BATCH_SIZE)):
            cover = self._tag_text("".join(text.replace("\n", " ") + "\n" for text in batch))
            offset = 0
            for text in batch:
                yield self._split_text(text, offset, cover)
                offset += len(text) + 1

    def get_index_keys(self, word: Word) -> frozenset[str]:
        """Return keys of which any two words that `is_form_of` accepts share one."""
        return word.lemmas if self.pack else frozenset([word.form[: MIN_STEM_LENGTH - 1]])

    def is_form_of(self, word: Word, term_word: Word) -> bool:
        """Tell whether `word` is `term_word`, in any inflection."""
        if not word.lemmas.isdisjoint(term_word.lemmas):
            return True
        if self.pack or not term_word.form.isalpha():
            return False
        stem_length = sum(takewhile(bool, map(eq, word.form, term_word.form)))
        # A longer word may lose a longer ending: rosso, rossi; цветовой, цветовая.
        max_lost_length = min(MAX_ENDING_LENGTH, (len(term_word.form) - 1) // 3)
        is_agglutinative = self.code in AGGLUTINATIVE_LANGUAGES
        max_length = MAX_AGGLUTINATED_ENDING_LENGTH if is_agglutinative else MAX_ENDING_LENGTH
        return (
            stem_length >= MIN_STEM_LENGTH - (self.code == "ko")
            and len(term_word.form) - stem_length <= max_lost_length
            and len(word.form) - stem_length <= max_length
        )

    def find_final_verb(self, term: Sequence[Word]) -> int:
        """Return the index of the verb of a `term` that is cited with its verb last, or -1."""
        words = [WordType(word.text, word.text, word.tag) for word in term]
        return find_final_verb(words, self.pack, is_verbal=False) if self.pack else -1

    def _tag_text(self, text: str) -> _TokenCover:
        if not self.pack:
            return _TokenCover((), bytes(len(text)), bytes(len(text)))
        data = text.encode(errors="replace")
        tagged = link_particles(load_built_in_tagger(self.pack)(data), self.pack)
        character_starts = find_character_offsets(np.frombuffer(data, np.uint8))

        def count_up_to_each_character(byte_offsets: Array) -> Sequence[int]:
            counts = np.bincount(byte_offsets, minlength=len(data)).cumsum()
            return counts.take(character_starts).data

        word_types = tagged.types.to_pylist()
        return _TokenCover(
            tuple(map(word_types.__getitem__, tagged.type_ids.tolist())),
            count_up_to_each_character(tagged.starts + tagged.lengths),
            count_up_to_each_character(tagged.starts),
        )

    def _split_text(self, text: str, offset: int, cover: _TokenCover) -> list[Word]:
        """Return the words of `text`, which starts at `offset` in the text of `cover`."""
        word_types, token_starts, token_ends = cover
        words, end = [], 0
        for gap, written in GAP_AND_WORD.findall(text):
            if written:
                start = end + len(gap)
                end = start + len(written)
                last = offset + end - 1
                form, lemmas, tag = self._get_analysis(
                    written, word_types[token_starts[last] : token_ends[last]]
                )
                words.append(Word(written, form, lemmas, tag, start, _is_break(gap)))
        return words

    def _analyze_word(
        self, text: str, word_types: tuple[str, ...]
    ) -> tuple[str, frozenset[str], str]:
        """Return `Word.form`, `lemmas` and `tag`. A word with clitics has several `word_types`."""
        form = normalize_word(text)
        if not (self.pack and self._lemmatize):
            return form, frozenset([form]), ""
        tokens = list(map(parse_word_type, word_types))
        tokens = [token for token in tokens if token.upos not in FUNCTION_TAGS] or tokens[:1]
        lowercase = text.lower().replace("_", "").replace("&", "")
        # The tagger's lemma is wrong where its tag is, and the token may be a hyphenated compound.
        lemmas = [lowercase, self._lemmatize(lowercase, "NOUN")]
        if "ADJ" not in self.pack.uninflected_tags:  # "Flower" is no form of "flow".
            lemmas.append(self._lemmatize(lowercase, "ADJ"))
        lemmas += [text for token in tokens for text in (token.form, token.lemma)]
        return form, frozenset(map(normalize_word, lemmas)), tokens[0].upos if tokens else ""

"""What a declension table tells about each word type: its role, number, gender and nominatives."""

import re
from enum import IntEnum
from functools import cache
from typing import NamedTuple

import numpy as np

from phraseme.corpus.corpus import Corpus
from phraseme.languages import LanguagePack
from phraseme.languages.normalization import normalize_spelling
from phraseme.runtime.arrays import Array
from phraseme.runtime.cache import FunctionCache
from phraseme.tagging.built_in import get_lemmatizer
from phraseme.tagging.declension import (
    PLURAL,
    SINGULAR,
    UNKNOWN_DECLENSION,
    DeclensionTable,
    load_declension_table,
)
from phraseme.tagging.lemmatizer import IDENTITY_EDIT, apply_edit
from phraseme.tags import TAG_IDS, TAGS

# An unknown word of a name that is this long is taken for a closed compound of common nouns.
MIN_COMPOUND_LENGTH = 12
# The bits of a set of grammatical numbers.
SINGULAR_BIT, PLURAL_BIT = 1, 2
ANY_NUMBER = SINGULAR_BIT | PLURAL_BIT
# The keys of `Declension.edits`. A word whose cell is the first keeps its form.
CELLS = ("", SINGULAR, PLURAL, "Masc", "Fem", "Neut", "Com")
UNCHANGED_CELL, SINGULAR_CELL, PLURAL_CELL, MASCULINE_CELL = range(4)


class Role(IntEnum):
    """What a word can be in an agreement group."""

    OTHER = 0
    MODIFIER = 1  # an adjective, a participle, or an adverb before one
    NOUN = 2
    NAME = 3
    CONJUNCTION = 4


class WordAnalysis(NamedTuple):
    """The last field is `Declension.edits`, and the others are integers."""

    role: int
    numbers: int  # SINGULAR_BIT, PLURAL_BIT or both
    gender_cell: int  # an index into CELLS
    is_nominative: bool  # whether a noun is spelled as it is cited
    is_proper: bool
    has_singular: bool
    edits: dict[str, str]


class WordAnalyzer:
    """Analyzes each distinct form and tag once."""

    def __init__(self, language: LanguagePack, table: DeclensionTable) -> None:
        self.language, self.table, self._lemmatizer = language, table, get_lemmatizer(language)
        self._analyses = FunctionCache(self._analyze_word)

    def analyze_types(self, corpus: Corpus, type_ids: Array) -> list[WordAnalysis]:
        forms = corpus.vocabulary.forms.take(type_ids).to_pylist()
        tag_ids = corpus.vocabulary.tags[type_ids].tolist()
        return self._analyses.get_many(zip(forms, tag_ids, strict=True))

    def inflect_word(self, word: str, edit: str) -> str:
        """Apply `edit` to `word`, and return the result in the dictionary's spelling."""
        if edit != IDENTITY_EDIT:
            edited = apply_edit(normalize_spelling(word, self.language), edit)
            word = edited[:1].upper() + edited[1:] if word[0].isupper() else edited
        spelling = self.table.spellings.get(word.lower())
        if spelling and (word.islower() or word.istitle()):
            return spelling if word.islower() else spelling.capitalize()
        return word

    def _is_known(self, lowercase_form: str, tag: str) -> bool:
        lemmas = self._lemmatizer.treebank_lemmas
        return tag in self._lemmatizer.get_paradigm(lowercase_form) or any(
            f"{form}\t{tag}" in lemmas for form in (lowercase_form, lowercase_form.capitalize())
        )

    def _classify_proper_noun(self, form: str) -> str:
        """Return the tag by which a word of a name declines: "Vereinigten" is an adjective."""
        if self._is_known(form, "ADJ") and self._lemmatizer(form, "ADJ") != form:
            return "ADJ"
        if (
            "PROPN" in self._lemmatizer.get_paradigm(form)
            and not self.language.head_final_compounds
        ):
            return "PROPN"
        if re.search(f"(?:{self.language.adjective_endings})$", form):
            return "ADJ"
        if self._is_known(form, "NOUN"):
            return "NOUN"
        is_compound = self.language.head_final_compounds and len(form) >= MIN_COMPOUND_LENGTH
        return "NOUN" if is_compound else "PROPN"

    def _analyze_word(self, form_and_tag: tuple[str, int]) -> WordAnalysis:
        word, tag = form_and_tag[0], TAGS[form_and_tag[1]]
        form, is_proper = normalize_spelling(word.lower(), self.language), tag == "PROPN"
        if is_proper:
            tag = self._classify_proper_noun(form)
        tag = "ADJ" if tag == "VERB" else tag
        role = {"ADJ": Role.MODIFIER, "ADV": Role.MODIFIER, "CCONJ": Role.CONJUNCTION}.get(tag)
        if tag in ("NOUN", "PROPN", "X"):
            role = Role.NAME if is_proper else Role.NOUN
        declension, last_part = UNKNOWN_DECLENSION, word.rpartition("-")[2]
        # An acronym or an identifier does not decline.
        if last_part.isalpha() and last_part[1:].islower():
            declension = self.table.get_declension(form, tag)
        edits = declension.edits
        if tag == "NOUN" and self._lemmatizer.capitalizes_nouns:
            # A word that ends in no known noun is a loan, which the table would cut: "Volume".
            head = form.rpartition("-")[2]
            edits = edits if self._is_known(head, tag) or self._lemmatizer.find_head(head) else {}
        if is_proper and tag == "ADJ" and "PROPN" in self._lemmatizer.get_paradigm(form):
            surname = self.table.get_declension(form, "PROPN")  # "Толстой", and not "толстый"
            if surname.gender and SINGULAR in surname.edits:
                edits = edits | {surname.gender: surname.edits[SINGULAR]}
        numbers = SINGULAR_BIT * (SINGULAR in declension.numbers)
        numbers += PLURAL_BIT * (PLURAL in declension.numbers)
        gender = (
            declension.gender if edits or role == Role.MODIFIER else self.language.default_gender
        )
        gender_cell = CELLS.index(gender) if gender in CELLS else UNCHANGED_CELL
        number = SINGULAR if numbers & SINGULAR_BIT else PLURAL
        is_nominative = edits.get(number, IDENTITY_EDIT) == IDENTITY_EDIT and role != Role.MODIFIER
        return WordAnalysis(
            role or Role.OTHER,
            numbers,
            gender_cell,
            is_nominative,
            is_proper,
            SINGULAR in edits,
            edits,
        )


@cache
def get_word_analyzer(language: LanguagePack) -> WordAnalyzer | None:
    """Return None if the pack has no declension table."""
    table = load_declension_table(language)
    return WordAnalyzer(language, table) if table else None


def find_plural_types(corpus: Corpus, analyzer: WordAnalyzer, words: Array | None) -> Array:
    """For each word type, whether it is a common noun whose every reading is plural.

    Only the type ids in `words` are tested, unless it is None.
    """
    type_ids = np.flatnonzero(corpus.vocabulary.tags == TAG_IDS["NOUN"])
    type_ids = type_ids if words is None else type_ids[np.isin(type_ids, words)]
    is_plural = np.zeros(len(corpus.vocabulary), bool)
    analyses = analyzer.analyze_types(corpus, type_ids)
    is_plural[type_ids] = [analysis.numbers == PLURAL_BIT for analysis in analyses]
    return is_plural

"""Classify the header of a glossary's column, in the languages that users write them in."""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from phraseme.formats.language_names import normalize_label, parse_language_name


def parse_labels(text: str) -> frozenset[str]:
    """Return the normalized items of a comma-separated list."""
    return frozenset(map(normalize_label, text.split(",")))


TERM_WORDS = parse_labels(
    "expression, expressions, term, terms, terme, termes, headword, headwords, mwe, mwes, ngram,"
    "vedette, begriff, begriffe, fachbegriff, benennung, terminus, ausdruck, stichwort, término,"
    "términos, expresión, termine, termini, espressione, termo, термин, ביטוי, ביטויים, מונח,"
    "מונחים, המונח, הביטוי"
)
# These may also head entry numbers or example sentences, so TERM_WORDS take precedence.
GENERIC_TERM_WORDS = parse_labels(
    "entry, entries, phrase, phrases, word, words, keyword, keywords, idiom, idioms, stopword,"
    "stopwords, entrée, locution, mot, mots, wort, eintrag, palabra, מילה, מילים, ערך"
)
SOURCE_WORDS = parse_labels("source, src, original, quelle, ausgangssprache, origen, מקור, המקור")
TARGET_WORDS = parse_labels(
    "target, tgt, translation, translations, equivalent, cible, traduction, ziel, zielsprache,"
    "übersetzung, destino, traducción, יעד, היעד, תרגום"
)
# Words that do not change what a header of terms means: "Preferred term", "US English".
QUALIFIER_WORDS = parse_labels(
    "preferred, main, glossary, stop, text, in, auf, us, uk, gb, british, american, canadian,"
    "canada, france, european, brazilian, swiss, simplified, traditional"
)
ATTRIBUTE_WORDS = parse_labels(
    "id, no, nr, n, num, number, ref, code, key, definition, definitions, description, meaning,"
    "note, notes, comment, comments, context, example, examples, usage, domain, subject, type,"
    "category, pos, gender, count, frequency, freq, score, rank, date, author, synonym, synonyms,"
    "abbreviation, acronym, variants, forbidden, deprecated, related, lemmas, pattern, language,"
    "status, decision, keep, delete, dnt, numéro, commentaire, commentaires, remarque, contexte,"
    "exemple, domaine, catégorie, fréquence, langue, statut, nummer, bedeutung, kommentar,"
    "anmerkung, kontext, beispiel, fachgebiet, sprache, מספר, מס, מזהה, הגדרה, הערה, הערות,"
    "דוגמה, תחום, קטגוריה, שפה, סטטוס, החלטה"
)
ATTRIBUTE_PHRASES = parse_labels("do not translate, part of speech, case sensitive")
# "Terme en français", "מונח באנגלית", "englischer Begriff", "expression française"
INFLECTED_LANGUAGE_NAME = re.compile(r"(?:en |ב)?(.{4,}?)(?:e[rs]?|s)?")


class ColumnRole(Enum):
    """What a header says about its column."""

    TERM = auto()
    GENERIC_TERM = auto()
    SOURCE = auto()
    TARGET = auto()
    LANGUAGE = auto()  # terms in a named language
    ATTRIBUTE = auto()  # anything but terms
    UNKNOWN = auto()


class Header(NamedTuple):
    role: ColumnRole
    language: str | None = None


def split_header(header: str) -> list[str]:
    """Return the normalized words of a header, without punctuation."""
    return re.findall(r"[^\W_]+", normalize_label(header))


@lru_cache(4096)
def classify_header(header: str) -> Header:
    """Return the role of the column under `header`, such as "Term (fr-CA)" or "Term ID"."""
    words = split_header(header)
    if header == "#" or " ".join(words) in ATTRIBUTE_PHRASES:
        return Header(ColumnRole.ATTRIBUTE)
    roles = {
        ColumnRole.TARGET: TARGET_WORDS,
        ColumnRole.SOURCE: SOURCE_WORDS,
        ColumnRole.TERM: TERM_WORDS,
        ColumnRole.GENERIC_TERM: GENERIC_TERM_WORDS,
    }
    role = next((role for role, names in roles.items() if names.intersection(words)), None)
    known_words = QUALIFIER_WORDS.union(ATTRIBUTE_WORDS, *roles.values())
    other_words = [word for word in words if word not in known_words]
    language = _parse_language(" ".join(other_words)) or parse_language_name(header)
    if ATTRIBUTE_WORDS.intersection(words):
        return Header(ColumnRole.ATTRIBUTE if language or not other_words else ColumnRole.UNKNOWN)
    # "English (United States)"
    language = language or parse_language_name(header.partition("(")[0])
    if language:
        return Header(ColumnRole.LANGUAGE, language)
    return Header(role if role and not other_words else ColumnRole.UNKNOWN)


def _parse_language(label: str) -> str | None:
    if language := parse_language_name(label):
        return language
    match = INFLECTED_LANGUAGE_NAME.fullmatch(label)
    stems = [match[1], label.removeprefix("en ").removesuffix("e")] if match else []
    return next(filter(None, map(parse_language_name, stems)), None)

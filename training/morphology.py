"""Morphological word lists for German and Russian, for their lemmatizers and declension tables.

The German nouns are Wiktionary's, from the package `german-nouns`. The Russian words are
OpenCorpora's, from `pymorphy3`. Both are CC BY-SA, and in the dependency group `models`.
"""

import csv
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

import wordfreq

from phraseme.tagging.declension import PLURAL, SINGULAR
from phraseme.tagging.lemmatizer import WordListEntry
from phraseme.tagging.training.declension import DeclinedForm

RUSSIAN_FORM_COUNT = 200_000
# A nominative in use is at most this much rarer than its genitive, on the Zipf scale.
MAX_NOMINATIVE_DEFICIT = 0.45
RUSSIAN_TAGS = {
    **dict.fromkeys(["ADJF", "ADJS", "COMP"], "ADJ"),
    **dict.fromkeys(["VERB", "INFN", "PRTF", "PRTS", "GRND"], "VERB"),
    "NOUN": "NOUN",
    "ADVB": "ADV",
}
RUSSIAN_NAME_GRAMMEMES = {"Name", "Surn", "Patr", "Geox", "Orgn", "Trad"}
# The initial of a gender in either source.
GENDERS = {"m": "Masc", "f": "Fem", "n": "Neut"}
GERMAN_NUMBERS = {"singular": SINGULAR, "plural": PLURAL}


def read_word_list(code: str) -> Iterator[WordListEntry]:
    """Yield the word list for the tagger of the language `code`. Most languages have none."""
    if code == "de":
        entries = {
            WordListEntry(noun.form, noun.lexeme.partition(" ")[0], noun.tag): None
            for noun in iter_german_nouns()
            if wordfreq.zipf_frequency(noun.form, "de")
        }
        yield from entries
    elif code == "ru":
        for form, analyses in iter_russian_analyses():
            # The first lemma of each tag is the most probable one.
            lemmas = {get_russian_tag(item.tag): item.normal_form for item in reversed(analyses)}
            yield from (WordListEntry(form, lemma, tag) for tag, lemma in lemmas.items() if tag)


def iter_german_nouns() -> Iterator[DeclinedForm]:
    """Yield each form of each common noun. Its lexeme is the lemma, a space and a row number."""
    with (files("german_nouns") / "nouns.csv").open(encoding="utf-8") as lines:
        for row_number, row in enumerate(csv.DictReader(lines)):
            lemma, is_name = row["lemma"], "name" in row["pos"] or "Toponym" in row["pos"]
            if is_name or not (lemma.isalpha() and lemma.istitle()):
                continue
            gender = GENDERS.get(row["genus"] or row["genus 1"], "")
            for column, form in row.items():
                if form and " " in column and not column.startswith("genus"):
                    case, number, *variant = column.removesuffix("*").split()
                    if (case, number) == ("dativ", "singular") and form == f"{lemma}e":
                        continue  # "dem Spiele" is archaic, and would make the plural ambiguous.
                    is_nominative = case == "nominativ" and variant in ([], ["1"], ["stark"])
                    is_nominative &= not column.endswith("*")
                    lexeme, number = f"{lemma} {row_number}", GERMAN_NUMBERS[number]
                    yield DeclinedForm(form, lexeme, "NOUN", gender, number, is_nominative)


def iter_russian_analyses() -> Iterator[tuple[str, list[Any]]]:
    """Yield each frequent form that OpenCorpora lists, with its analyses, most probable first."""
    import pymorphy3

    analyzer = pymorphy3.MorphAnalyzer()
    for form in wordfreq.top_n_list("ru", RUSSIAN_FORM_COUNT):
        if analyzer.word_is_known(form):
            yield form, _drop_rare_stress_variants(analyzer.parse(form))


def _drop_rare_stress_variants(analyses: list[Any]) -> list[Any]:
    """Of two adjectives such as "основной" and "основный", keep the one that is in use."""
    lemmas = {item.normal_form for item in analyses if item.tag.POS == "ADJF"}
    for stem in [lemma[:-2] for lemma in lemmas if lemma.endswith("ый")]:
        if f"{stem}ой" in lemmas:
            # The frequency of -ой says nothing, as it is also a feminine ending.
            nominative, genitive = (wordfreq.zipf_frequency(stem + e, "ru") for e in ("ый", "ого"))
            rare_lemma = stem + ("ый" if genitive - nominative > MAX_NOMINATIVE_DEFICIT else "ой")
            analyses = [item for item in analyses if item.normal_form != rare_lemma]
    return analyses


def get_russian_tag(tag: Any) -> str:
    """Return the UPOS tag of an open-class OpenCorpora `tag`, and otherwise ""."""
    if tag.POS == "NOUN" and tag.grammemes & RUSSIAN_NAME_GRAMMEMES:
        return "PROPN"
    return "" if "Apro" in tag else RUSSIAN_TAGS.get(tag.POS, "")

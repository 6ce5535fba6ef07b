"""Build the shipped declension tables: python -m training.declension [LANGUAGE ...]"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from typing import Any

import wordfreq

from phraseme.formats.tagged.sentences import (
    DEPREL,
    FEATS,
    FORM,
    LEMMA,
    UPOS,
    ConlluRow,
    read_sentences,
)
from phraseme.languages import PACKS_DIRECTORY, resolve_language
from phraseme.tagging.declension import DECLENSION_FILE, PLURAL, SINGULAR
from phraseme.tagging.training.declension import DeclinedForm, train_declension_table
from training.morphology import GENDERS, get_russian_tag, iter_german_nouns, iter_russian_analyses
from training.resources import DATA_DIRECTORY

# The strong nominative endings, which an adjective has without an article.
GERMAN_NOMINATIVE_ENDINGS = {"Masc": "er", "Fem": "e", "Neut": "es", "": "e"}
GERMAN_ENDING = re.compile("e[mnrs]?$")
# Breaks the ties between the readings of a rare form: "Емельян" is no genitive plural.
NOMINATIVE_FACTOR = 1.5
# OpenCorpora's marks for colloquial, archaic and misspelled forms.
RUSSIAN_NONSTANDARD_GRAMMEMES = {"Infr", "Arch", "Erro", "Dist", "Slng", "Litr", "V-be", "V-bi"}


def read_treebank_words(code: str) -> list[ConlluRow]:
    """Return the words of the train and dev files of the language `code`."""
    paths = sorted((DATA_DIRECTORY / "treebanks").glob(f"{code}_*.conllu.xz"))
    sentences = (
        item for path in paths if "-test" not in path.name for item in read_sentences(path)
    )
    return [word for sentence in sentences for word in sentence.get_words()]


def get_gender(word: ConlluRow) -> str:
    """Return the word's gender, or the first of several, or ""."""
    return match[1] if (match := re.search(r"\bGender=(\w+)", word[FEATS])) else ""


def iter_german_forms() -> Iterator[DeclinedForm]:
    """Yield Wiktionary's nouns, and the paradigms of the treebank's adjectives."""
    words = read_treebank_words("de")
    counts = Counter((word[LEMMA], get_gender(word)) for word in words if word[UPOS] == "NOUN")
    for noun in iter_german_nouns():
        lemma = noun.lexeme.partition(" ")[0]
        frequency = wordfreq.zipf_frequency(lemma, "de")
        # A noun without a gender has no singular, and "Daten" is seldom the plural of "Datum".
        weight = 1 + frequency + counts[lemma, noun.gender] if noun.gender else len(words)
        yield noun._replace(weight=weight)

    stems: Counter[str] = Counter()
    for word in words:
        form, is_inflected = word[FORM].lower(), word[FORM].lower() != word[LEMMA].lower()
        if word[UPOS] == "PROPN" and not is_inflected and (gender := get_gender(word)):
            yield DeclinedForm(form, form, "PROPN", gender, SINGULAR, True)
        elif word[UPOS] == "ADJ" and is_inflected and GERMAN_ENDING.search(form):
            stems[GERMAN_ENDING.sub("", form)] += 1
        elif word[UPOS] == "ADJ" and not (
            form.endswith(("e", "en", "es")) and "Case" in word[FEATS]
        ):
            # It has no ending, as in "Berliner Mauer" and "gut gemeint".
            for number in (SINGULAR, PLURAL):
                yield DeclinedForm(form, f"{form} uninflected", "ADJ", "", number, True, 0.5)
    for stem, count in stems.items():
        for gender, ending in GERMAN_NOMINATIVE_ENDINGS.items():
            number = SINGULAR if gender else PLURAL
            yield DeclinedForm(stem + ending, stem, "ADJ", gender, number, True, 0)
        for ending in ("e", "em", "en", "er", "es"):
            for number in [SINGULAR] if ending in ("em", "es") else [SINGULAR, PLURAL]:
                yield DeclinedForm(stem + ending, stem, "ADJ", "", number, False, count / 4)


def iter_dutch_forms() -> Iterator[DeclinedForm]:
    """Yield the treebanks' words. An adjective loses its -e before a neuter singular."""
    for word in read_treebank_words("nl"):
        form, tag, lemma = word[FORM].lower(), word[UPOS], word[LEMMA].lower()
        if tag in ("NOUN", "PROPN"):
            # The lemma of a plural may lack a linking letter, so nouns keep their attested number.
            number = PLURAL if "Number=Plur" in word[FEATS] else SINGULAR
            yield DeclinedForm(form, form, tag, get_gender(word), number, True)
        elif (tag == "ADJ" and "_" not in lemma) or (tag, word[DEPREL]) == ("VERB", "amod"):
            neuter = form  # Ordinals and superlatives keep their ending.
            if tag == "VERB" or "Degree=Cmp" in word[FEATS]:
                neuter = form.removesuffix("e")
            elif form.endswith("e") and "Degree=Pos" in word[FEATS]:
                neuter = lemma
            lexeme = f"{form} {neuter}"
            yield DeclinedForm(neuter, lexeme, "ADJ", "Neut", SINGULAR, True, 0)
            for number in (SINGULAR, PLURAL):
                yield DeclinedForm(form, lexeme, "ADJ", "", number)


def iter_russian_forms() -> Iterator[DeclinedForm]:
    """Yield the frequent forms, weighted by the probability of each reading, and nominatives."""
    seen_lexemes: set[tuple[str, int]] = set()
    for _, analyses in iter_russian_analyses():
        for analysis in analyses:
            _, _, paradigm_id, _ = analysis.methods_stack[0]
            lexeme = (analysis.normal_form, paradigm_id)
            yield _convert_russian_analysis(analysis, lexeme, analysis.score)
            if analysis.tag.case and lexeme not in seen_lexemes:
                seen_lexemes.add(lexeme)
                for other in analysis.lexeme:
                    if (form := _convert_russian_analysis(other, lexeme, 0)).is_nominative:
                        yield form


def _convert_russian_analysis(
    analysis: Any, lexeme: tuple[str, int], weight: float
) -> DeclinedForm:
    tag = analysis.tag
    if not (tag.case and tag.POS in ("NOUN", "ADJF", "PRTF")):
        return DeclinedForm(analysis.word, "", "X", weight=weight)
    upos = get_russian_tag(tag) if tag.POS == "NOUN" else "ADJ"
    gender = GENDERS[tag.gender[0]] if tag.gender else ""
    number = SINGULAR if tag.number == "sing" else PLURAL
    is_nominative = tag.case == "nomn" and not tag.grammemes & RUSSIAN_NONSTANDARD_GRAMMEMES
    # One paradigm has both genders of a surname, and both degrees of an adjective.
    name = f"{lexeme} {gender if 'Surn' in tag else ''} {'Supr' in tag}"
    weight *= NOMINATIVE_FACTOR if is_nominative and number == SINGULAR else 1
    return DeclinedForm(analysis.word, name, upos, gender, number, is_nominative, weight)


FORM_SOURCES = {"de": iter_german_forms, "nl": iter_dutch_forms, "ru": iter_russian_forms}


def main() -> None:
    """Write the table of each language on the command line, or of all three."""
    for code in sys.argv[1:] or FORM_SOURCES:
        table = train_declension_table(FORM_SOURCES[code](), resolve_language(code))
        table.save(PACKS_DIRECTORY / code / DECLENSION_FILE)
        print(code, {tag: len(suffixes) for tag, suffixes in table.suffixes.items()})


if __name__ == "__main__":
    main()

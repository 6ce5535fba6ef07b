"""The parts of a hyphenated word, which match as separate words, and acronyms, which keep case."""

import re

from phraseme.languages import LanguagePack
from phraseme.tagging.lemmatizer import Lemmatizer

INNER_HYPHEN = re.compile(r"(?<=[\w'])-(?=\w)")


def split_hyphenated_word(word: str, language: LanguagePack) -> list[str]:
    """Split as if the hyphens were spaces: "main-d'œuvre" has the parts main, d' and œuvre."""
    if "-" not in word:
        return [word]
    parts = []
    for part in INNER_HYPHEN.split(word):
        proclitic = re.match(rf"(?i:{language.proclitics})(?=\w)", part)
        parts += [proclitic[0], part[proclitic.end() :]] if proclitic else [part]
    return parts


def lemmatize_parts(
    parts: list[str], tag: str, language: LanguagePack, lemmatizer: Lemmatizer
) -> list[str]:
    """Return the lemma of each lowercase part of a word whose tag is `tag`."""
    nominal_tags = [name for name in ("NOUN", "ADJ") if name not in language.uninflected_tags]
    lemmas = []
    for index, part in enumerate(parts):
        is_last = index == len(parts) - 1
        paradigm = lemmatizer.get_paradigm(part)
        tags = [tag, *nominal_tags] if is_last and tag == "VERB" else nominal_tags
        part_tag = next((name for name in tags if name in paradigm), None)
        if part_tag is None and is_last and tag == "NOUN":
            part_tag = tag
        is_invariable = part_tag is None or part in language.function_words
        lemmas.append(part if is_invariable else lemmatizer(part, str(part_tag), paradigm).lower())
    return lemmas


def get_acronym(word: str) -> str | None:
    """Return `word` without any plural ending if it is in capitals, and otherwise None."""
    stem = word.removesuffix("s") if len(word) > 2 else word
    return stem if stem.isupper() else None

"""Read the multiword entries of the published dictionaries."""

import lzma
import os
import re
from collections.abc import Iterator
from pathlib import Path

from phraseme.lexicon.shipped_dictionary import DictionarySource
from phraseme.pack_training.entries import DictionaryEntry
from training.resources import DATA_DIRECTORY

WIKTIONARY, DELA, WORDNET, TRANSLATION, IDIOM = DictionarySource
# Debian's wordnet-base.
WORDNET_DIRECTORY = Path(os.environ.get("PHRASEME_DEBIAN_ROOT", "/"), "usr/share/wordnet")
# A file, the column of its entries, and their source. Column 2 is always the part of speech.
TABLES = {
    "en": [
        ("en-fr.wiktionary", 0, TRANSLATION),
        ("en-he.wiktionary", 0, TRANSLATION),
        ("dela-en", 1, DELA),
    ],
    "fr": [
        ("en-fr.wiktionary", 1, TRANSLATION),
        ("dela-fr", 1, DELA),
        ("en-fr.omwwikt", 1, WORDNET),
    ],
    "he": [
        ("en-he.wiktionary", 1, TRANSLATION),
        ("en-he.omwwikt", 1, TRANSLATION),
        ("en-he.omw", 1, WORDNET),
    ],
}
SPACED_ELISION = re.compile(r"(?<=[dln])' ")
ENTRY_REGEX = re.compile(r"[\w'’ \-]*\w[ '’\-]+\w[\w'’ \-]*")


def read_dictionary_entries(language: str) -> list[DictionaryEntry]:
    """Return the entries that have several words, and no punctuation but `'` and `-`."""
    entries = _iter_entries(language)
    return [entry for entry in entries if ENTRY_REGEX.fullmatch(entry.expression)]


def _iter_entries(language: str) -> Iterator[DictionaryEntry]:
    for expression, labels, origins in iter_dictionary_rows(f"mwe-{language}.tsv"):
        source = WIKTIONARY if "wikt" in origins.split(",") else TRANSLATION
        if "wordnet" in origins:
            source = WORDNET if origins == "wordnet" else source | WORDNET
        if language == "it":  # The wordnets write "parola d' ordine".
            expression = SPACED_ELISION.sub("'", expression)
        if labels != "root":  # A Hebrew root is written with spaces between its letters.
            # An entry that is also a name, such as "white house", counts as a common word.
            label = min(labels.split(","), key=lambda label: label == "name")
            yield DictionaryEntry(expression, label, source | IDIOM * (label == "proverb"))
    for name, column, source in TABLES.get(language, []):
        for cells in iter_dictionary_rows(f"{name}.tsv"):
            yield DictionaryEntry(cells[column], cells[2], source)
    if language == "en":
        for (expression,) in iter_dictionary_rows("idioms-en.txt"):
            yield DictionaryEntry(expression, "", WIKTIONARY | IDIOM)
        for label in ("noun", "verb", "adj", "adv"):
            for line in (WORDNET_DIRECTORY / f"data.{label}").read_text("utf-8").splitlines():
                if not line.startswith(" "):  # The licence is indented.
                    yield from _parse_synset(line, label)


def _parse_synset(line: str, label: str) -> Iterator[DictionaryEntry]:
    """Yield a synset's lemmas. Field 3 is their count in hexadecimal, and each has a sense id."""
    fields = line.split()
    for lemma in fields[4 : 4 + 2 * int(fields[3], 16) : 2]:
        yield DictionaryEntry(lemma.partition("(")[0].replace("_", " "), label, WORDNET)


def iter_dictionary_rows(filename: str) -> Iterator[list[str]]:
    """Yield the cells of each row of the dictionary `filename`."""
    path = DATA_DIRECTORY / "dictionaries" / f"{filename}.xz"
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        yield from (line.rstrip("\n").split("\t") for line in lines)

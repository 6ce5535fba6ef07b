"""Build the lists of English, French and Hebrew: python -m training.lists [LANGUAGE...]

Each language gets three files: the dictionary that `discover` looks candidates up in, the entry
patterns of the idioms that it adds, and the entry patterns that `annotate` looks for.
"""

import re
import sys
from dataclasses import replace

import phraseme
from phraseme.annotation.built_in_lexicon import BUILT_IN_LEXICON_FILE
from phraseme.languages import PACKS_DIRECTORY, LanguagePack, resolve_language
from phraseme.lexicon.shipped_dictionary import DICTIONARY_FILE, IDIOM_PATTERNS_FILE
from phraseme.pack_training.annotator_lexicon import build_annotator_lexicon, compute_grade
from phraseme.pack_training.dictionary import build_dictionary, build_idiom_patterns
from phraseme.pack_training.entries import ListEntry, merge_entries, write_table
from training.dictionaries import DELA, TABLES, TRANSLATION, WORDNET, read_dictionary_entries
from training.headwords import classify_headwords
from training.resources import list_corpus_files

# The licence of the meetings is unstated, and the other corpora are too small to add entries.
CORPUS_PREFIXES = {"en": ("europarl", "state-of-the-union"), "fr": ("europarl",), "he": ("",)}
OPEN_POSSESSIVE = re.compile(r"\bsome(?:one|body)'s")
OPEN_OBJECT = re.compile(r" some(?:one|body|thing)\b(?!')")
# Hebrew's annotated text has only names and 60 idioms.
TRAINED_FINDER_LANGUAGES = ("en", "fr")


def add_cited_forms(entries: list[ListEntry]) -> list[ListEntry]:
    """Also list each English entry as `discover` cites it: "lose one's way", "take for granted"."""
    results = []
    for entry in entries:
        with_slot = OPEN_POSSESSIVE.sub("one's", entry.expression)
        forms = {entry.expression, with_slot, OPEN_OBJECT.sub("", with_slot)}
        results += [replace(entry, expression=form) for form in forms]
    return results


def compute_english_grade(entry: ListEntry) -> int:
    """In the English annotator, the wordnet bit stands for every source but DELA."""
    sources = entry.sources & (DELA | WORDNET | TRANSLATION)
    has_wordnet_bit = bool(sources and not sources & DELA)
    return compute_grade(entry, sources & ~WORDNET.value | WORDNET * has_wordnet_bit)


def write_dictionary(language: LanguagePack) -> None:
    """Write the two files that `discover` reads."""
    entries = merge_entries([], read_dictionary_entries(language.code))
    classify_headwords(entries, language)
    directory = PACKS_DIRECTORY / language.code
    write_table(build_dictionary(add_cited_forms(entries)), directory / DICTIONARY_FILE)
    write_table(build_idiom_patterns(entries, language), directory / IDIOM_PATTERNS_FILE)


def write_annotator_lexicon(language: LanguagePack, lexicon: phraseme.Lexicon) -> None:
    """Write the file that `annotate` reads. `lexicon` lists every candidate of a corpus."""
    patterns = build_annotator_lexicon(
        lexicon.table,
        read_dictionary_entries(language.code),
        language,
        language.code in TRAINED_FINDER_LANGUAGES,
        compute_english_grade if language.code == "en" else compute_grade,
    )
    write_table(patterns, PACKS_DIRECTORY / language.code / BUILT_IN_LEXICON_FILE)


def main() -> None:
    """Build the lists of the languages on the command line, or of all that have dictionaries."""
    for code in sys.argv[1:] or TABLES:
        language = resolve_language(code)
        write_dictionary(language)
        files = list_corpus_files(code)
        files = [path for path in files if path.name.startswith(CORPUS_PREFIXES[code])]
        lexicon = phraseme.discover(files, code, all=True, corpus_only=True)
        write_annotator_lexicon(language, lexicon)


if __name__ == "__main__":
    main()

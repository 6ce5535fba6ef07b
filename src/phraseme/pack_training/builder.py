"""The steps that build a language pack. Each later one uses the files of those before it."""

import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from phraseme.annotation.built_in_lexicon import BUILT_IN_LEXICON_FILE
from phraseme.errors import PhrasemeError
from phraseme.formats.input_report import EmptyCorpusError
from phraseme.formats.sources import Sources
from phraseme.formats.tagged.sentences import FEATS, UPOS, TreebankSentence
from phraseme.formats.text import get_display_name
from phraseme.languages import (
    CONFIG_FILE,
    PACKS_DIRECTORY,
    TAGGER_FILE,
    LanguagePack,
    install_language_pack,
    uninstall_language_pack,
)
from phraseme.languages.reference_statistics import REFERENCE_STATISTICS_FILE
from phraseme.lexicon.shipped_dictionary import DICTIONARY_FILE, IDIOM_PATTERNS_FILE
from phraseme.pack_training.annotator_lexicon import build_annotator_lexicon
from phraseme.pack_training.dictionary import build_dictionary, build_idiom_patterns
from phraseme.pack_training.entries import (
    DictionaryEntry,
    HeadwordClass,
    ListEntry,
    merge_entries,
    write_table,
)
from phraseme.pack_training.manifest import format_manifest
from phraseme.pack_training.statistics import (
    MAX_ENCODED_LEMMAS,
    MAX_INPUT_WORDS,
    WordEncoder,
    sort_by_frequency,
    write_reference_statistics,
)
from phraseme.pack_training.tagger import train_pack_tagger
from phraseme.pipeline.config import DiscoveryConfig
from phraseme.pipeline.discovery import discover_lexicon
from phraseme.tagging.lemmatizer import WordListEntry
from phraseme.tagging.training.declension import write_declension_table

# The files of a pack that a person writes. Training never replaces one.
EDITABLE_SUFFIXES = (".toml", ".txt")
# With only a nominative and a genitive, as in Swedish, the attested form is the better citation.
MIN_CASE_COUNT = 3
# A rarer case survives only in fixed phrases.
MIN_CASE_SHARE = 0.01
CASE_PATTERN = re.compile(r"\bCase=(\w+)")


@dataclass(frozen=True)
class PackSources:
    """What a pack is built from.

    Attributes:
        sentences: The treebank.
        corpus: Raw text, whose expressions `annotate` will look for.
        frequencies: The relative frequency of each lowercase word in general text.
        word_list: Forms with their lemmas and tags; or only lemmas, each as its own form.
        dictionary: Multiword expressions.
        encode_words: The source of word vectors, if there is one.
        vector_count: The number of lemmas that get a vector.
        classify_headwords: Sets the `headword_class` of the dictionary's entries.
        learns_declension: False to keep the declension table that the pack has.
    """

    sentences: list[TreebankSentence]
    corpus: Sources
    frequencies: Mapping[str, float]
    word_list: list[WordListEntry] = field(default_factory=list)
    dictionary: list[DictionaryEntry] = field(default_factory=list)
    encode_words: WordEncoder | None = None
    vector_count: int = MAX_ENCODED_LEMMAS
    classify_headwords: Callable[[list[ListEntry], LanguagePack], None] | None = None
    learns_declension: bool = True

    def merge_dictionary_entries(self, language: LanguagePack) -> list[ListEntry]:
        """Return one classified entry for each expression of `dictionary`."""
        entries = merge_entries([], self.dictionary)
        if self.classify_headwords:
            self.classify_headwords(entries, language)
        return entries


def write_tagger(language: LanguagePack, directory: Path, sources: PackSources) -> None:
    """Write the tagger, and the declension table of a language with cases."""
    forms = [form for form in sort_by_frequency(sources.frequencies) if form.isalpha()]
    model = train_pack_tagger(
        sources.sentences, language, sources.word_list, forms[:MAX_INPUT_WORDS]
    )
    model.save(directory / TAGGER_FILE)
    if sources.learns_declension and _count_noun_cases(sources.sentences) >= MIN_CASE_COUNT:
        write_declension_table(sources.sentences, language, directory)


def _count_noun_cases(sentences: list[TreebankSentence]) -> int:
    nouns = (word for item in sentences for word in item.get_words() if word[UPOS] == "NOUN")
    counts = Counter(case for word in nouns for case in CASE_PATTERN.findall(word[FEATS]))
    return sum(count >= MIN_CASE_SHARE * counts.total() for count in counts.values())


def write_statistics(language: LanguagePack, directory: Path, sources: PackSources) -> None:
    """Write the general frequencies and the word vectors."""
    path = directory / REFERENCE_STATISTICS_FILE
    write_reference_statistics(
        path, language, sources.frequencies, sources.encode_words, sources.vector_count
    )


def write_dictionary(language: LanguagePack, directory: Path, sources: PackSources) -> None:
    """Write the two files of the dictionary, if `sources` has one."""
    if entries := sources.merge_dictionary_entries(language):
        write_table(build_dictionary(entries), directory / DICTIONARY_FILE)
        write_table(build_idiom_patterns(entries, language), directory / IDIOM_PATTERNS_FILE)


def write_expressions(language: LanguagePack, directory: Path, sources: PackSources) -> None:
    """Write the expressions that `annotate` looks for: the dictionary's, and the corpus's."""
    config = DiscoveryConfig(language=language.code, all=True, corpus_only=True)
    try:
        candidates = discover_lexicon(sources.corpus, config).table
    except EmptyCorpusError:
        candidates = None
    free_phrases = {
        entry.expression
        for entry in sources.merge_dictionary_entries(language)
        if entry.headword_class == HeadwordClass.FREE
    }
    entries = [entry for entry in sources.dictionary if entry.expression not in free_phrases]
    table = build_annotator_lexicon(candidates, entries, language)
    write_table(table, directory / BUILT_IN_LEXICON_FILE)


STEPS = {
    "tagger": write_tagger,
    "statistics": write_statistics,
    "dictionary": write_dictionary,
    "expressions": write_expressions,
}


def check_pack_directory(directory: Path) -> None:
    """Raise unless `directory` is new, empty or a language pack."""
    name = get_display_name(directory)
    if directory.is_file():
        raise PhrasemeError(f"`output` {name} is a file. Pass a directory for the pack.")
    if directory.is_dir() and any(directory.iterdir()) and not (directory / CONFIG_FILE).is_file():
        raise PhrasemeError(
            f"`output` {name} has files, and is not a language pack. Pass a new directory."
        )


def build_language_pack(
    directory: Path, code: str, sources: PackSources, steps: tuple[str, ...] = tuple(STEPS)
) -> None:
    """Create or update the pack in `directory`. If a step fails, `directory` is unchanged."""
    with tempfile.TemporaryDirectory(prefix=".phraseme-", dir=directory.resolve().parent) as parent:
        staging_directory = Path(parent, code)
        _prepare_staging_directory(staging_directory, directory, sources)
        try:
            for step in steps:
                STEPS[step](install_language_pack(staging_directory), staging_directory, sources)
        finally:
            uninstall_language_pack(code)
        directory.mkdir(exist_ok=True)
        for path in staging_directory.glob("[!.]*"):
            if not (path.suffix in EDITABLE_SUFFIXES and (directory / path.name).exists()):
                shutil.move(path, directory / path.name)


def _prepare_staging_directory(
    staging_directory: Path, directory: Path, sources: PackSources
) -> None:
    """Copy the pack in `directory`. A new one starts from any shipped settings."""
    code = staging_directory.name
    staging_directory.mkdir()
    if (directory / CONFIG_FILE).is_file():
        paths = [path for path in directory.iterdir() if path.is_file()]
    else:
        shipped_paths = (PACKS_DIRECTORY / code).glob("*")
        paths = [path for path in shipped_paths if path.suffix in EDITABLE_SUFFIXES]
    for path in paths:
        shutil.copyfile(path, staging_directory / path.name)
    manifest_path = staging_directory / CONFIG_FILE
    if not manifest_path.exists():
        manifest_path.write_text(format_manifest(sources.sentences, code), "utf-8")
    elif not (directory / CONFIG_FILE).is_file():
        manifest_path.write_text(f'code = "{code}"\n{manifest_path.read_text("utf-8")}', "utf-8")

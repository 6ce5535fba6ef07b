"""The expressions of a pack's dictionaries, merged with those discovered in a corpus."""

from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from phraseme.annotation.categories import infer_category
from phraseme.annotation.entry_patterns import tag_entries
from phraseme.languages import LanguagePack
from phraseme.languages.normalization import normalize_for_lookup
from phraseme.lexicon.shipped_dictionary import MOSTLY_LITERAL_BIT, DictionarySource
from phraseme.runtime.arrays import to_arrow_strings
from phraseme.tagging.built_in import load_built_in_tagger
from phraseme.tagging.word_types import WordType
from phraseme.tags import VERBAL_CATEGORIES

# The categories that the dictionaries' parts of speech imply.
CATEGORIES_BY_LABEL = {
    **dict.fromkeys(["N", "n", "noun"], "compound"),
    **dict.fromkeys(["ADV", "adv", "r", "prep_phrase"], "adverbial"),
    **dict.fromkeys(["PREP", "CONJS", "prep", "conj"], "connective"),
}
UNSCORED = -1.0
# Names, numerals and the like have Wiktionary pages too, but are not idioms.
NON_IDIOM_LABELS = {"name", "num", "article", "det", "determiner"}


class HeadwordClass(IntEnum):
    """What a match of a headword's words in running text is worth."""

    ENTRY = 0  # One match is enough to list it: "kick the bucket".
    LITERAL = 1  # Most matches are literal or by chance: "in the bag".
    FREE = 2  # It is no expression: "I need a taxi".


class DictionaryEntry(NamedTuple):
    """An entry as one dictionary writes it. `part_of_speech` is that dictionary's label."""

    expression: str
    part_of_speech: str
    source: DictionarySource


@dataclass
class ListEntry:
    """An expression with what discovery and all the dictionaries say about it."""

    expression: str
    lemmas: str = ""
    category: str = ""
    score: float = UNSCORED
    sources: int = 0
    label: str = ""  # the first part of speech that Wiktionary gives
    headword_class: HeadwordClass = HeadwordClass.ENTRY

    @property
    def stored_sources(self) -> int:
        """`sources`, with MOSTLY_LITERAL_BIT unless one match is enough to list the entry."""
        return int(self.sources) | MOSTLY_LITERAL_BIT * (self.headword_class != HeadwordClass.ENTRY)

    @property
    def is_idiom(self) -> bool:
        """Whether it is a listed idiom, or a Wiktionary headword that heads a clause."""
        return bool(self.sources & DictionarySource.IDIOM) or self.label in ("verb", "phrase")


def merge_entries(
    discovered: list[ListEntry], dictionary_entries: list[DictionaryEntry]
) -> list[ListEntry]:
    """Return one entry for each normalized expression, in the spelling that comes first."""
    expressions = [entry.expression for entry in discovered]
    expressions += [entry.expression for entry in dictionary_entries]
    keys = normalize_for_lookup(to_arrow_strings(expressions)).to_pylist()
    merged: dict[str, ListEntry] = {}
    for key, entry in zip(keys, discovered, strict=False):
        merged.setdefault(key, entry)
    for key, (expression, label, source) in zip(
        keys[len(discovered) :], dictionary_entries, strict=True
    ):
        entry = merged.setdefault(key, ListEntry(expression))
        if entry.score == UNSCORED and " " not in entry.expression:
            entry.expression = expression  # "bread and butter" also matches "bread-and-butter".
        entry.sources |= source
        entry.category = entry.category or CATEGORIES_BY_LABEL.get(label, "")
        if source & DictionarySource.WIKTIONARY:
            entry.label = entry.label or label
    return list(merged.values())


def get_verbal_category(entry: ListEntry, words: list[WordType]) -> str:
    """Return the category of an entry that Wiktionary calls a verb, or else its own."""
    return infer_entry_category(words, is_verbal=True) if entry.label == "verb" else entry.category


def infer_entry_category(words: list[WordType], is_verbal: bool) -> str:
    """Infer from the tags, which are unreliable for the first word of a citation form."""
    tags = [word.upos for word in words]
    if is_verbal and tags[0] != "PRON":
        tags[0] = "VERB"
    category = infer_category([f"_\t_\t{tag}" for tag in tags])
    if is_verbal == (category in VERBAL_CATEGORIES) and category != "name":
        return category
    return "idiom" if is_verbal else "other"


def select_headwords(entries: list[ListEntry]) -> list[ListEntry]:
    """Return Wiktionary's headwords that have a space and are not names, in alphabetical order."""
    headwords = [
        entry
        for entry in entries
        if entry.sources & DictionarySource.WIKTIONARY
        and entry.label not in NON_IDIOM_LABELS
        and " " in entry.expression
    ]
    return sorted(headwords, key=lambda entry: entry.expression)


def tag_list_entries(entries: list[ListEntry], language: LanguagePack) -> list[list[WordType]]:
    """Return the normalized words of each entry."""
    citations = [entry.expression for entry in entries]
    return list(tag_entries(citations, load_built_in_tagger(language))) if entries else []


def to_pattern_row(entry: ListEntry, score: float, grade: int) -> dict[str, Any]:
    """Return a row of the input of `build_entry_patterns`."""
    return {
        **dict.fromkeys(["expression", "cited"], entry.expression),
        **dict.fromkeys(["grade", "gapped_grade"], int(grade)),
        "lemmas": entry.lemmas,
        "category": entry.category,
        "score": score,
    }


def write_table(table: pa.Table, path: Path) -> None:
    """Write `table` as Parquet. Sorted text is smallest with a prefix encoding."""
    text_columns = sorted({"form", "words", "expression"} & set(table.column_names))
    pq.write_table(
        table,
        path,
        compression="zstd",
        compression_level=19,
        use_dictionary=[name for name in table.column_names if name not in text_columns],
        column_encoding=dict.fromkeys(text_columns, "DELTA_BYTE_ARRAY"),
    )

"""Building the two files of a pack's dictionary, which `discover` reads."""

import re
from typing import Any

import pyarrow as pa

from phraseme.annotation.entry_patterns import build_entry_patterns
from phraseme.languages import LanguagePack
from phraseme.languages.normalization import normalize_for_lookup
from phraseme.matching.trie import ENTRY_PATTERN_SCHEMA, VERB_FIRST
from phraseme.pack_training.entries import (
    HeadwordClass,
    ListEntry,
    get_verbal_category,
    infer_entry_category,
    select_headwords,
    tag_list_entries,
    to_pattern_row,
)
from phraseme.runtime.arrays import to_arrow_strings
from phraseme.tagging.built_in import load_built_in_tagger


def build_dictionary(entries: list[ListEntry]) -> pa.Table:
    """Return the table of DICTIONARY_FILE."""
    keys = normalize_for_lookup(to_arrow_strings(entry.expression for entry in entries)).to_pylist()
    sources: dict[str, int] = {}
    for key, mask in sorted(zip(keys, (entry.stored_sources for entry in entries), strict=True)):
        if " " in key:
            sources[key] = sources.get(key, 0) | mask
    return pa.table(
        {
            "form": to_arrow_strings(sources).cast(pa.string()),
            "sources": pa.array(sources.values(), pa.uint8()),
        }
    )


def build_idiom_patterns(entries: list[ListEntry], language: LanguagePack) -> pa.Table:
    """Return the table of IDIOM_PATTERNS_FILE: Wiktionary's headwords, in their cited order.

    Only a compound also matches by its lemmas: "in and out" is no use of "ins and outs".
    """
    entries = [entry for entry in entries if entry.headword_class != HeadwordClass.FREE]
    if not (entries := select_headwords(entries)):
        return ENTRY_PATTERN_SCHEMA.empty_table()
    tagger, analyses = load_built_in_tagger(language), tag_list_entries(entries, language)
    rows = [
        to_pattern_row(entry, 1.0, entry.stored_sources)
        | {"category": get_verbal_category(entry, words)}
        for entry, words in zip(entries, analyses, strict=True)
    ]
    patterns: dict[str, list[dict[str, Any]]] = {}
    for row in build_entry_patterns(pa.Table.from_pylist(rows), language, tagger).to_pylist():
        patterns.setdefault(row["expression"], []).append(row)
    selected = []
    for entry, words in zip(entries, analyses, strict=True):
        if len(words) < 2 or entry.expression not in patterns:
            continue
        # "The End" and "and how" are nearly always parts of a free phrase.
        is_open = words[0].upos == "CCONJ" and len(words) < 4
        if is_open or (len(words) == 2 and re.fullmatch(language.articles, words[0].form)):
            continue
        cited, *others = patterns[entry.expression]
        category = cited["category"] or infer_entry_category(words, cited["verb"] == VERB_FIRST)
        if category == "connective" and words[-1].upos in ("NOUN", "PROPN"):
            category = "adverbial"  # Wiktionary calls "at loggerheads" a preposition.
        # The lemmas of "Great Lakes" would match any great lake.
        is_plural = any(word.upos == "NOUN" and len(word.form) > len(word.lemma) for word in words)
        # Without the tag of a verb, "snow in April" would match "snow in".
        requires_verb = category == "verb-particle" and cited["verb"] == VERB_FIRST
        for row in (cited, *([] if requires_verb else others)):
            is_inflected = category == "compound" and row["words"].count("\t") == len(words) - 1
            is_inflected &= not is_plural
            if row["words"] == cited["words"] or is_inflected:
                selected.append(row | {"category": category})
    return pa.Table.from_pylist(selected, ENTRY_PATTERN_SCHEMA)

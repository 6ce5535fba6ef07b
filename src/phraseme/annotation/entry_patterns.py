"""Expanding lexicon entries to the token sequences that match them: inflected, gapped, inverted."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from phraseme.annotation.entry_spellings import split_entry_words
from phraseme.annotation.word_orders import iter_word_orders
from phraseme.formats.lexicons.columns import INNER_SPACE
from phraseme.languages import LanguagePack
from phraseme.matching.modifiers import list_modifier_lemmas
from phraseme.matching.rules import MAX_VERBAL_GAP
from phraseme.matching.token_features import TokenFeatureEncoder, get_token_encoder
from phraseme.matching.trie import (
    ANY_TAGS,
    ENTRY_PATTERN_SCHEMA,
    MAX_ENTRY_SPAN,
    NO_INFLECTED_VERB,
    VERB_FIRST,
    VERB_LAST,
)
from phraseme.runtime.arrays import compute_offsets
from phraseme.runtime.cache import FunctionCache
from phraseme.tagging.built_in import BuiltInTagger, get_lemmatizer
from phraseme.tagging.glossary_segmentation import get_unsplit_first_words
from phraseme.tagging.lemmatizer import Lemmatizer
from phraseme.tagging.segmenter import SegmentationOverride
from phraseme.tagging.word_types import WordType, parse_word_type
from phraseme.tags import NON_VERBAL_CATEGORIES, VERBAL_CATEGORIES

NOUN_TAGS = ("NOUN", "PROPN")
# Where two entries have a pattern with the same words, the lower rank wins.
FROZEN, CITED, INFLECTED, RESTRUCTURED = range(-1, 3)


class EntryPattern(NamedTuple):
    """A rank and the first three columns of ENTRY_PATTERN_SCHEMA."""

    words: list[str]
    rank: int
    gap: int = 0
    verb: int = ANY_TAGS


def build_entry_patterns(
    entries: pa.Table,
    language: LanguagePack,
    tagger: BuiltInTagger | None,
    gap: int | None = None,
    keep_cited: bool = False,
    by_parts: bool = False,
) -> pa.Table:
    """Return a table of ENTRY_PATTERN_SCHEMA, and with `keep_cited` the column `cited` too.

    `entries` has that schema's columns from `expression` on, `cited` (the string to match) and
    `lemmas`. A `gap` applies to every entry, in its cited word order only. With `by_parts`, the
    patterns are for a `LexiconTrie` with that option.
    """
    encoder = get_token_encoder(language)
    citations, headwords, categories, lemma_strings = (
        entries[name].to_pylist() for name in ("cited", "expression", "category", "lemmas")
    )
    normalized_words = FunctionCache[str, str](
        lambda word: encoder.normalize(word.replace(INNER_SPACE, " "))
    )

    def split_words(text: str) -> list[str]:
        return normalized_words.get_many(filter(None, text.split(" ")))

    if tagger:
        analyses = tag_entries(citations, tagger)
    else:
        analyses = ([WordType(form, form, "X") for form in split_words(text)] for text in citations)
    # The segmenter may take the first letter of an entry for a prefix: ל|מידת מכונה.
    unsplit_analyses = []
    if by_parts and tagger and tagger.segmenter:
        unsplit_analyses = list(tag_entries(citations, tagger, get_unsplit_first_words))
    rows, lemmatizer = [], get_lemmatizer(language) if tagger else None
    for entry_index, (citation, words, category, lemma_string) in enumerate(
        zip(citations, analyses, categories, lemma_strings, strict=True)
    ):
        if not 0 < len(words) <= MAX_ENTRY_SPAN:
            continue
        words = _restore_slots(words, citation, encoder)
        unsplit_words = words
        if by_parts:
            words = split_entry_words(words, citation, headwords[entry_index], encoder)
        patterns = list(_generate_patterns(words, category, language, lemmatizer, by_parts))
        if unsplit_analyses and unsplit_analyses[entry_index] != unsplit_words:
            other_words = split_entry_words(
                unsplit_analyses[entry_index], citation, headwords[entry_index], encoder
            )
            patterns.append(EntryPattern([word.form for word in other_words], INFLECTED))
        lemmas = split_words(lemma_string)
        if len(lemmas) == len(words):
            # A word with parts or capitals keeps the lemma from `split_entry_words`.
            lemmas = [
                lemma if word == unsplit_word else word.lemma
                for lemma, word, unsplit_word in zip(lemmas, words, unsplit_words, strict=True)
            ]
            cited = [pattern for pattern in patterns if pattern.rank <= CITED]
            patterns += [pattern._replace(words=lemmas, rank=INFLECTED) for pattern in cited]
        if tagger:
            patterns += [
                EntryPattern(forms, RESTRUCTURED, MAX_VERBAL_GAP, verb)
                for forms, verb in iter_word_orders(words, category, language)
            ]
        if gap is not None:
            in_order = [pattern for pattern in patterns if pattern.rank < RESTRUCTURED]
            patterns = [pattern._replace(gap=gap, verb=ANY_TAGS) for pattern in in_order]
        ranks = {
            ("\t".join(pattern.words), pattern.gap, pattern.verb): pattern.rank
            for pattern in reversed(patterns)
        }
        rows += [(*columns, entry_index, rank) for columns, rank in ranks.items()]
    # Within a rank, a pattern that requires a verb precedes that of a noun: "take off".
    rows.sort(key=lambda row: (row[-1], row[2] != VERB_FIRST))
    texts, gaps, verbs, entry_indexes, _ = zip(*rows, strict=True) if rows else [()] * 5
    table = entries.take(pa.array(entry_indexes, pa.int64()))
    columns = {"words": texts, "gap": gaps, "verb": verbs}
    entry_columns = {name: table[name] for name in ENTRY_PATTERN_SCHEMA.names[len(columns) :]}
    patterns_table = pa.table(columns | entry_columns, ENTRY_PATTERN_SCHEMA)
    return patterns_table.append_column("cited", table["cited"]) if keep_cited else patterns_table


def tag_entries(
    citations: list[str], tagger: BuiltInTagger, override: SegmentationOverride | None = None
) -> Iterator[list[WordType]]:
    """Yield each citation's normalized words, after replacing placeholders such as "sth"."""
    language, encoder = tagger.language, get_token_encoder(tagger.language)
    lines = [" ".join(citation.replace("’", "'").split()) for citation in citations]
    for placeholder, replacement in language.placeholders:
        regex = re.compile(placeholder, re.IGNORECASE)
        lines = [regex.sub(replacement, line) for line in lines]
    encoded_lines = [f"{line}\n".encode(errors="replace") for line in lines]
    text = tagger(b"".join(encoded_lines), override)
    tokens = encoder.encode(text)
    types = [
        WordType(*encoder.get_match_strings(word_type)[:2], parse_word_type(word_type).upos)
        for word_type in tokens.types.to_texts()
    ]
    words = list(map(types.__getitem__, tokens.type_ids.tolist()))
    line_offsets = compute_offsets(np.array(list(map(len, encoded_lines))))
    word_offsets = np.searchsorted(text.starts[tokens.text_indexes], line_offsets)
    return (words[start:end] for start, end in pairwise(word_offsets.tolist()))


def _restore_slots(
    words: list[WordType], citation: str, encoder: TokenFeatureEncoder
) -> list[WordType]:
    """Make a slot of each word that replaced a placeholder, so "on one's own" matches "on her own".

    A pronoun that `citation` itself has stays as it is: "in my opinion".
    """
    return [
        word._replace(form=word.lemma)
        if encoder.slots.get(word.form) == word.lemma
        and not re.search(rf"(?i)\b{re.escape(word.form)}", citation.replace("’", "'"))
        else word
        for word in words
    ]


def _generate_patterns(
    words: list[WordType],
    category: str,
    language: LanguagePack,
    lemmatizer: Lemmatizer | None,
    by_parts: bool,
) -> Iterator[EntryPattern]:
    """`lemmatizer` is None if `words` have no tags."""
    verb_index = _find_verb(words, category, language, lemmatizer)
    slots = get_token_encoder(language).slots.values() if verb_index >= 0 else ()
    # A cited word is usually a lemma, and so matches its inflections. "Carte bleue" also needs
    # the pattern "carte bleu".
    cited = [word.lemma if word.lemma in slots else word.form for word in words]
    lemmatized = [
        word.lemma if word.upos in (*NOUN_TAGS, "ADJ", "DET") and index != verb_index else form
        for index, (word, form) in enumerate(zip(words, cited, strict=True))
    ]
    first = words[0]
    if verb_index < 0:
        verb = NO_INFLECTED_VERB if lemmatizer and category in NON_VERBAL_CATEGORIES else ANY_TAGS
        # "According to" has priority over an inflection of "accord to".
        is_frozen = first.upos == "VERB" and first.form != first.lemma
        yield EntryPattern(cited, FROZEN if is_frozen else CITED, verb=verb)
        if category not in ("adverbial", "connective") and first.upos != "ADP":
            yield EntryPattern(lemmatized, INFLECTED, verb=verb)
            if first.upos in ("ADJ", "VERB") and words[1:]:
                normalize = get_token_encoder(language).normalize
                for lemma in list_modifier_lemmas(first.form, language):
                    yield EntryPattern([normalize(lemma), *lemmatized[1:]], RESTRUCTURED)
        if by_parts:
            return
        if any("-" in form[1:-1] for form in cited):
            yield EntryPattern(re.split(r"\t|\b-\b", "\t".join(cited)), RESTRUCTURED)
        elif 1 < len(cited) < 5 and not language.attached_article:
            yield EntryPattern(["-".join(cited)], RESTRUCTURED)
        return
    verb = VERB_FIRST if verb_index == 0 and first.upos != "X" else ANY_TAGS
    yield EntryPattern(cited, CITED, MAX_VERBAL_GAP, verb)
    yield EntryPattern(lemmatized, INFLECTED, MAX_VERBAL_GAP, verb)
    # Taggers miss verbs, so a contiguous match need not be tagged as one.
    yield EntryPattern(cited, INFLECTED)
    if verb_index or words[-1].upos != "NOUN" or not 1 < len(words) < 4:
        return
    if len(words) == 2 or words[1].upos == "DET" or cited[1] == language.object_marker:
        # A verb and its object: "the decision was made", "make decisions".
        yield EntryPattern([lemmatized[-1], cited[0]], RESTRUCTURED, MAX_VERBAL_GAP, VERB_LAST)
        if category == "light-verb" or words[1].lemma == language.indefinite_article:
            yield EntryPattern([cited[0], lemmatized[-1]], RESTRUCTURED, MAX_VERBAL_GAP, verb)


def _find_verb(
    words: list[WordType], category: str, language: LanguagePack, lemmatizer: Lemmatizer | None
) -> int:
    """Return the index of a verbal entry's verb, or -1 if the entry is not verbal."""
    if category in NON_VERBAL_CATEGORIES or len(words) < 2:
        return -1
    if not lemmatizer:
        return 0 if category in VERBAL_CATEGORIES else -1
    index = int(words[0].form in language.reflexives)
    form, lemma, tag = words[index]
    if category in VERBAL_CATEGORIES or (tag in ("VERB", "AUX") and form == lemma):
        return index
    # Without context, "back up" is tagged as an adverb. "Water supply" must not become a verb.
    next_word = words[min(index + 1, len(words) - 1)]
    is_nominal = next_word.upos in (*NOUN_TAGS, "ADJ", "VERB", "CCONJ", "PART")
    if is_nominal or next_word.form == language.genitive_preposition:
        return -1
    can_be_verb = "VERB" in lemmatizer.get_paradigm(form) and lemmatizer(form, "VERB") == form
    return index if can_be_verb else -1

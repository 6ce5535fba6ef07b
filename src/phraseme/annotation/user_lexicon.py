"""Loading a user's lexicon, and compiling it to tries."""

import logging
import os
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.annotation.entry_patterns import build_entry_patterns
from phraseme.annotation.entry_spellings import InnerSentenceEnds, split_acronym
from phraseme.annotation.term_details import TermDetails, build_term_details
from phraseme.errors import PhrasemeError
from phraseme.formats.lexicons.columns import get_string_column, is_numeric_type, set_column
from phraseme.formats.lexicons.decisions import REJECT, drop_rejected, get_decisions
from phraseme.formats.lexicons.metadata import SIDECAR_SUFFIX
from phraseme.formats.lexicons.termbase_columns import SOURCE_TERM_COLUMNS, find_termbase_columns
from phraseme.languages import LanguagePack
from phraseme.lexicon.lexicon import Lexicon
from phraseme.lexicon.loading import LexiconSource, get_word_list, load_lexicon
from phraseme.lexicon.review.store import DECISIONS_SUFFIX
from phraseme.matching.trie import MAX_ENTRY_SPAN, LexiconTrie
from phraseme.runtime.arrays import Array, find_indices, to_arrow_strings, to_numpy
from phraseme.tagging.built_in import BuiltInTagger
from phraseme.tagging.glossary_segmentation import GlossarySegmentation

logger = logging.getLogger("phraseme")


@dataclass(frozen=True)
class RejectedEntries:
    """The entries with the decision "reject", which the model must not find either."""

    trie: LexiconTrie
    lowercase_expressions: frozenset[str]

    def contains(self, expressions: list[str]) -> Array:
        """Return (n,) bool: whether each citation form is that of a rejected entry."""
        return np.array([text.lower() in self.lowercase_expressions for text in expressions], bool)


@dataclass(frozen=True)
class CompiledLexicon:
    trie: LexiconTrie
    rejected: RejectedEntries | None
    details: TermDetails
    inner_sentence_ends: InnerSentenceEnds
    segmentation: GlossarySegmentation | None


def load_user_lexicon(
    source: LexiconSource, language_code: str | None, term_column: str | None
) -> Lexicon:
    """Load `source` and log its warnings, unless it is a `Lexicon` that was loaded before."""
    lexicon = load_lexicon(source, language=language_code, term_column=term_column)
    if isinstance(source, str | os.PathLike) and not len(lexicon):
        raise PhrasemeError(f"{os.fspath(source)} has no entries.")
    for warning in () if isinstance(source, Lexicon) else lexicon.warnings:
        logger.warning("%s", warning)
    return lexicon


def list_lexicon_files(source: LexiconSource | None) -> list[str]:
    """Return the paths that loading `source` may read: the lexicon, its metadata, its decisions."""
    if not isinstance(source, str | os.PathLike):
        return []
    suffixes = ("", SIDECAR_SUFFIX, DECISIONS_SUFFIX, f"{DECISIONS_SUFFIX}-wal")
    return [os.fspath(source) + suffix for suffix in suffixes]


def find_rejected_rows(table: pa.Table) -> Array:
    """Return (n,) bool: whether a person rejected each entry."""
    return to_numpy(pc.equal(get_decisions(table), REJECT))


def compile_lexicon(
    table: pa.Table,
    language: LanguagePack,
    tagger: BuiltInTagger | None,
    gap: int | None,
    include_rejected: bool,
) -> CompiledLexicon:
    """Compile the accepted entries and, with `include_rejected`, the rejected ones separately."""

    def build_trie(entries: pa.Table) -> tuple[LexiconTrie, pa.Table]:
        patterns = build_entry_patterns(
            entries, language, tagger, gap, keep_cited=True, by_parts=True
        )
        return LexiconTrie(patterns, any_gap=gap is not None, by_parts=True), patterns

    entries = build_entry_table(accepted := drop_rejected(table))
    is_too_long = to_numpy(pc.count_substring(entries["expression"], " ")) >= MAX_ENTRY_SPAN
    if skipped_count := int(is_too_long.sum()):
        logger.warning("Skipped %s entries of over %s words.", skipped_count, MAX_ENTRY_SPAN)
    rejected = None
    if include_rejected and (is_rejected := find_rejected_rows(table)).any():
        rejected_entries = build_entry_table(table.filter(is_rejected))
        expressions = frozenset(map(str.lower, rejected_entries["expression"].to_pylist()))
        rejected = RejectedEntries(build_trie(rejected_entries)[0], expressions)
    trie, patterns = build_trie(entries)
    citations, segmentation = entries["cited"].to_pylist(), None
    if tagger and tagger.segmenter and citations:
        segmentation = GlossarySegmentation(citations, tagger.tokenizer, tagger.segmenter, language)
    details = build_term_details(accepted, patterns)
    return CompiledLexicon(trie, rejected, details, InnerSentenceEnds(citations), segmentation)


def build_entry_table(table: pa.Table) -> pa.Table:
    """Return the input of `build_entry_patterns`, by descending score. Scores are scaled to 0-1."""
    scores = np.ones(len(table))
    if "score" in table.column_names and is_numeric_type(table["score"].type):
        scores = np.nan_to_num(to_numpy(table["score"]).astype(float), nan=1).clip(0)
        scores /= scores.max(initial=1)
    texts = {name: get_string_column(table, name) for name in ("expression", "category", "lemmas")}
    grades = np.zeros(len(table), np.int32)
    numbers = {"score": scores, "grade": grades, "gapped_grade": grades}
    entries = pa.table({**texts, "cited": texts["expression"], **numbers})
    # A word list may give an entry further forms, each of which needs a row.
    words = get_word_list(table)
    pairs = [pair for pair in zip(words.forms, words.headwords, strict=True) if pair[0] != pair[1]]
    pairs += [
        (part, headword)
        for form, headword in zip(words.forms, words.headwords, strict=True)
        if form.endswith((")", "]"))
        for part in split_acronym(form)
    ]
    if pairs:
        forms, headwords = map(to_arrow_strings, zip(*pairs, strict=True))
        variants = entries.take(find_indices(headwords, texts["expression"]))
        variants = variants.set_column(entries.column_names.index("cited"), "cited", forms)
        if find_termbase_columns(table, {}).fields.keys() & {*SOURCE_TERM_COLUMNS}:
            # The headword's lemmas would make its own inflections matches of a synonym.
            variants = set_column(variants, "lemmas", pa.repeat("", len(variants)))
        entries = pa.concat_tables([entries, variants])
    return entries.take(np.argsort(-to_numpy(entries["score"]), kind="stable"))

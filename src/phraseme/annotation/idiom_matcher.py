"""Finding and verifying the uses of known idioms in the shards of a corpus."""

from copy import copy
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.annotation.candidates import USER
from phraseme.annotation.chance_matches import ChanceMatchRules
from phraseme.annotation.model import load_built_in_verifier
from phraseme.annotation.verifier import verify_matches
from phraseme.annotation.window_filter import WindowFilter, get_match_forms, list_pattern_words
from phraseme.candidates.lemma_vocabulary import LemmaVocabulary
from phraseme.corpus.corpus import Corpus, ShardView
from phraseme.languages.normalization import normalize_spelling_array
from phraseme.matching.matches import Matches
from phraseme.matching.token_features import EncodedTokens, get_token_encoder, hash_string
from phraseme.matching.trie import LexiconTrie
from phraseme.runtime.arrays import (
    Array,
    find_indices,
    intern_values,
    join_columns,
    take_unchecked,
    to_arrow_strings,
)
from phraseme.runtime.key_set import KeySet
from phraseme.runtime.packed_strings import NO_STRINGS
from phraseme.tagging.word_types import ARTICLE
from phraseme.tags import CATEGORIES, VERBAL_CATEGORIES, get_tag_ids

# The verifier's least probability for a match without a gap, and for one with a gap. Among the
# many idioms of a dictionary, most matches with a gap are by chance.
MIN_CONTIGUOUS_PROBABILITY, MIN_GAPPED_PROBABILITY = 0.4, 0.8
# The form and lemma of every word type that no idiom contains.
OTHER_WORD = "0"
# Types with these tags are always encoded, because they fill slots or end gaps.
CLOSED_TAGS = ("DET", "PRON", "PUNCT")


class IdiomMatcher:
    """A `MatchSource` for the entries of `patterns`, a table of ENTRY_PATTERN_SCHEMA.

    Attributes:
        keys: The hash of each entry's expression. An entry's id is its index.
        expressions: Each entry's expression.
        entry_ids: The entry of each row of `patterns`.
    """

    def __init__(
        self, patterns: pa.Table, corpus: Corpus, lemma_vocabulary: LemmaVocabulary
    ) -> None:
        self._verifier = load_built_in_verifier(corpus.language)
        self._language = corpus.language
        self._type_ids, self._attributes = _encode_vocabulary(corpus, patterns)
        self._filter = WindowFilter(patterns, corpus, lemma_vocabulary)
        self._set_patterns(patterns, np.ones(len(patterns), bool))

    def _set_patterns(self, patterns: pa.Table, is_selected: Array) -> None:
        self._patterns, self._is_selected = patterns, is_selected
        self._trie = LexiconTrie(patterns)
        row_expressions = patterns["expression"].combine_chunks()
        expressions = row_expressions.filter(is_selected).unique()
        keys = np.array(list(map(hash_string, expressions.to_pylist())), np.int64)
        order = np.argsort(keys)
        self.keys, self.expressions = KeySet(keys[order]), expressions.take(order)
        self.entry_ids = find_indices(row_expressions, self.expressions)
        categories = find_indices(
            patterns["category"].combine_chunks(), to_arrow_strings(CATEGORIES)
        )
        is_verbal = np.isin(categories, list(map(CATEGORIES.index, VERBAL_CATEGORIES)))
        self._flags = (2 * categories + is_verbal).astype(np.int8)
        self._rules = ChanceMatchRules(patterns, categories, self._language)

    def select(self, entry_mask: Array) -> "IdiomMatcher":
        """Return a matcher that finds the same matches, but only for `entry_mask`."""
        is_selected = np.append(entry_mask, False)[self.entry_ids]
        # An entry with the same words as a selected one must still take its share of the matches.
        words = self._patterns["words"].combine_chunks()
        keep = find_indices(words, words.filter(is_selected)) >= 0
        matcher = copy(self)
        matcher._set_patterns(self._patterns.filter(keep), is_selected[keep])
        return matcher

    def bind(self, corpus: Corpus, lemma_vocabulary: LemmaVocabulary) -> "IdiomMatcher":
        """Return the matcher for another corpus."""
        matcher = copy(self)
        matcher._type_ids, matcher._attributes = _encode_vocabulary(corpus, self._patterns)
        matcher._filter = WindowFilter(self._patterns, corpus, lemma_vocabulary)
        return matcher

    def __call__(self, view: ShardView) -> Matches:
        """Return the verified matches in text order."""
        matches, is_verified = self.find_matches(view)
        return self.assign_keys(matches.take(is_verified))

    def assign_keys(self, matches: Matches) -> Matches:
        """Convert rows of `find_matches` to the result of a `MatchSource`."""
        return Matches(
            starts=matches.starts.astype(np.int32),
            masks=matches.masks,
            keys=self.keys.keys[self.entry_ids[matches.ids]],
            flags=self._flags[matches.ids],
        )

    def find_matches(self, view: ShardView) -> tuple[Matches, Array]:
        """Return every match, with pattern rows as `ids`, and whether each is verified."""
        type_ids = take_unchecked(self._type_ids, view.words)
        tokens = EncodedTokens(
            NO_STRINGS, self._attributes, type_ids, view.sentences, type_ids[:0], type_ids
        )
        indexes, run_offsets = self._filter.select_tokens(view)
        windows = replace(
            tokens, type_ids=take_unchecked(type_ids, indexes), sentence_offsets=run_offsets
        )
        matches = self._trie.find(windows)
        matches = replace(matches, starts=indexes[matches.starts])
        matches = matches.take(self._is_selected[matches.ids])
        # An entry may match at one token by both forms and lemmas, or with several gaps.
        order = np.lexsort((matches.ids, matches.masks))
        occurrences = matches.starts << 32 | self.entry_ids[matches.ids]
        matches = matches.take(order[np.unique(occurrences[order], return_index=True)[1]])

        grades = np.zeros((len(matches), USER + 1), np.int32)
        probabilities = verify_matches(self._verifier, tokens, matches, grades)
        thresholds = np.where(matches.has_gap, MIN_GAPPED_PROBABILITY, MIN_CONTIGUOUS_PROBABILITY)
        is_verified = probabilities >= thresholds
        is_verified &= ~self._rules.find_chance_matches(tokens, matches)
        return matches, is_verified


def _encode_vocabulary(corpus: Corpus, patterns: pa.Table) -> tuple[Array, Array]:
    """Return an int32 row for each word type, and the `EncodedTokens.attributes` that it indexes.

    Encoding takes a Python call for each row, so the types outside `patterns` share one per tag.
    """
    vocabulary = corpus.vocabulary
    words = list_pattern_words(patterns)
    lemmas = normalize_spelling_array(pc.utf8_lower(vocabulary.lemmas), corpus.language)
    is_used = np.isin(vocabulary.tags, get_tag_ids(*CLOSED_TAGS))
    is_used |= find_indices(get_match_forms(corpus), words) >= 0
    is_used |= find_indices(lemmas, words) >= 0
    stems = vocabulary.get_attribute("stem")
    forms = pc.if_else(vocabulary.has_note(ARTICLE), stems, vocabulary.forms)
    types = join_columns(
        pc.if_else(is_used, forms, OTHER_WORD),
        pc.if_else(is_used, vocabulary.lemmas, OTHER_WORD),
        vocabulary.get_attribute("upos"),
        separator="\t",
    )
    type_ids, distinct_types = intern_values(types)
    return type_ids, get_token_encoder(corpus.language).encode_types(distinct_types.to_pylist())

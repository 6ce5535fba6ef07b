"""Finding grammatical relations with the patterns of a language pack."""

from copy import copy

import numpy as np
import pyarrow as pa

from phraseme.collocations.relations import RELATIONS, RelationInstances
from phraseme.corpus.corpus import Corpus, ShardView
from phraseme.corpus.vocabulary import Vocabulary
from phraseme.languages import LanguagePack
from phraseme.matching.automaton import compile_patterns
from phraseme.matching.matches import find_lowest_bit
from phraseme.matching.patterns.loading import read_patterns
from phraseme.matching.patterns.tree import Pattern, iter_token_nodes
from phraseme.matching.walk import walk_automaton
from phraseme.runtime.arrays import Array, expand_groups, find_run_offsets, to_arrow_strings
from phraseme.tags import TAG_IDS

RELATIONS_FILE = "relations.txt"
HEAD_LABEL = "head"
# The form, lemma and tag of the token that patterns see before and after each sentence.
BOUNDARY_FIELDS = (".", ".", "PUNCT")


def load_relation_patterns(language: LanguagePack) -> list[Pattern]:
    """Read the patterns of `language`. Raise PhrasemeError for one that defines no relation."""
    patterns = read_patterns(language.get_resource(RELATIONS_FILE)).patterns
    for pattern in patterns:
        labels, tokens = pattern.labels, list(iter_token_nodes(pattern.node))
        if not {HEAD_LABEL} < labels <= {HEAD_LABEL, *RELATIONS}:
            raise pattern.location.make_error(
                f"a relation needs the label {HEAD_LABEL}, and one of {', '.join(RELATIONS)}"
            )
        attributes = {condition.attribute for token in tokens for condition in token.conditions}
        is_anchored = pattern.at_sentence_start or pattern.at_sentence_end
        if is_anchored or "deprel" in attributes or any(token.constraints for token in tokens):
            raise pattern.location.make_error(
                "a relation cannot use <s>, </s>, dependencies or references to labels"
            )
    return patterns


class PatternRelationFinder:
    """One automaton for all relations, whose labels tell the head and the dependent.

    Each sentence is padded with a full stop on both sides. So a pattern can require that the
    next token is not a noun, and still match at the end of a heading.
    """

    def __init__(self, corpus: Corpus) -> None:
        self._boundary_type = len(corpus.vocabulary)
        padded_corpus = copy(corpus)
        padded_corpus.vocabulary = _append_boundary_type(corpus.vocabulary)
        patterns = load_relation_patterns(corpus.language)
        self._automaton = compile_patterns(patterns, padded_corpus, (*RELATIONS, HEAD_LABEL))
        self._unused_codes = np.zeros((self._boundary_type + 1, 2), np.int64)

    def find_instances(self, view: ShardView, sentence_ids: Array) -> RelationInstances:
        """Return the distinct instances in the sentences of `view` that have `sentence_ids`."""
        padded_view, tokens = self._pad_sentences(view, sentence_ids)
        parts = []
        for matches in walk_automaton(self._automaton, padded_view, self._unused_codes):
            head_masks = matches.label_masks[:, len(RELATIONS)]
            for relation in range(len(RELATIONS)):
                masks = matches.label_masks[:, relation]
                rows = np.flatnonzero((masks != 0) & (head_masks != 0))
                heads = tokens[matches.starts[rows] + find_lowest_bit(head_masks[rows])]
                dependents = tokens[matches.starts[rows] + find_lowest_bit(masks[rows])]
                parts.append(RelationInstances(np.full(len(rows), relation), heads, dependents))
        return _deduplicate(RelationInstances.concatenate(parts))

    def _pad_sentences(self, view: ShardView, sentence_ids: Array) -> tuple[ShardView, Array]:
        """Return the padded view, and each of its tokens' index in `view`, or -1 for padding."""
        members, offsets = expand_groups(sentence_ids, view.sentences)
        padded_offsets = (offsets + 2 * np.arange(len(offsets))).astype(np.int32)
        is_token = np.ones(padded_offsets[-1], bool)
        is_token[padded_offsets[:-1]] = is_token[padded_offsets[1:] - 1] = False
        tokens = np.full(len(is_token), -1, np.int64)
        type_ids = np.full(len(is_token), self._boundary_type, np.int32)
        tokens[is_token], type_ids[is_token] = members, view.words[members]
        return ShardView(type_ids, padded_offsets, 0, view.shard, view.corpus), tokens


def _append_boundary_type(vocabulary: Vocabulary) -> Vocabulary:
    form, lemma, tag = BOUNDARY_FIELDS
    return Vocabulary(
        forms=pa.concat_arrays([vocabulary.forms, to_arrow_strings([form])]),
        lemmas=pa.concat_arrays([vocabulary.lemmas, to_arrow_strings([lemma])]),
        tags=np.append(vocabulary.tags, np.int8(TAG_IDS[tag])),
        counts=np.append(vocabulary.counts, 0),
        fields=pa.concat_arrays(
            [vocabulary.fields, pa.array([BOUNDARY_FIELDS], vocabulary.fields.type)]
        ),
    )


def _deduplicate(instances: RelationInstances) -> RelationInstances:
    """Keep one row of those that several patterns found, and none that is on padding."""
    relations, heads, dependents = instances
    keys = (relations << 60 | heads << 30 | dependents)[(heads >= 0) & (dependents >= 0)]
    keys.sort()
    keys = keys[find_run_offsets(keys)[:-1]]
    return RelationInstances(keys >> 60, keys >> 30 & (1 << 30) - 1, keys & (1 << 30) - 1)

"""Finding one expression in a corpus, whether or not it was a candidate."""

import re
from collections.abc import Sequence

import numpy as np

from phraseme.corpus.corpus import Corpus
from phraseme.matching.matches import Matches
from phraseme.matching.patterns.tree import MAX_PATTERN_SPAN, Condition, TokenNode
from phraseme.matching.token_classes import build_token_classes
from phraseme.runtime.arrays import Array, take_unchecked


def find_expression(corpus: Corpus, alternatives: Sequence[Sequence[str]]) -> Matches:
    """Return the contiguous matches of an expression, with corpus positions as `starts`.

    `alternatives[i]` lists the strings that token `i` may have as its form, its lemma or its stem
    without an attached article, in any letter case. A match stays within one sentence.
    """
    length = len(alternatives)
    if not 0 < length <= MAX_PATTERN_SPAN:
        return Matches(np.empty(0, np.int64), np.empty(0, np.int64))
    type_masks = _compute_type_masks(corpus, alternatives)
    # Only the rarest token is looked for everywhere. The others are tested at its positions.
    anchor_index, *other_indexes = np.argsort(type_masks @ corpus.vocabulary.counts).tolist()

    def find_in_shard(shard_index: int) -> Array:
        shard, mapping = corpus.shards[shard_index], corpus.mappings[shard_index]
        anchor_ids = shard.type_ids[anchor_index:][: max(len(shard.type_ids) - length + 1, 0)]
        starts = np.flatnonzero(take_unchecked(type_masks[anchor_index][mapping], anchor_ids))
        for index in other_indexes:
            starts = starts[type_masks[index][mapping[shard.type_ids[starts + index]]]]
        if length > 1:
            sentence_offsets = shard.sentence_offsets
            next_sentences = np.searchsorted(sentence_offsets, starts.astype(np.int32), "right")
            starts = starts[starts + length <= sentence_offsets[next_sentences]]
        return np.asarray(starts + corpus.offsets[shard_index])

    parts = corpus.workers.map_distributed(find_in_shard, range(len(corpus.shards)))
    starts = np.concatenate([np.empty(0, np.int64), *parts])
    return Matches(starts, np.full(len(starts), (1 << length) - 1, np.int64))


def _compute_type_masks(corpus: Corpus, alternatives: Sequence[Sequence[str]]) -> Array:
    """Return (token_count, type_count) bool: the word types that each token may have."""
    attributes = ("word", "stem") if corpus.language.attached_article else ("word",)
    nodes = [
        TokenNode((Condition(attribute, "|".join(map(re.escape, strings))),))
        for strings in alternatives
        for attribute in attributes
    ]
    classes = build_token_classes(nodes, corpus)
    node_masks = np.array(
        [[positions >> node & 1 for positions in classes.positions] for node in range(len(nodes))],
        bool,
    )
    class_masks = node_masks.reshape(len(alternatives), len(attributes), -1).any(axis=1)
    return np.take(class_masks, classes.by_type, axis=1)

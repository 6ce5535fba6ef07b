"""Counting words and pairs in token lists.

A pair is two words with only connector words between them. Its key is its tokens joined by the
delimiter, so `new york` and the single token `new_york` share a count, as they do in gensim.
"""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.integrations.gensim.count_store import CountStore, KeyCounts, encode_keys
from phraseme.integrations.gensim.scoring import PhrasesError
from phraseme.runtime.arrays import (
    expand_ranges,
    find_indices,
    intern_values,
)

logger = logging.getLogger(__name__)

BATCH_TOKEN_COUNT = 100_000
# Below this many tokens, a Python loop is faster than the fixed cost of the Arrow calls.
MIN_VECTORIZED_TOKEN_COUNT = 15_000


class SentenceBatch(NamedTuple):
    tokens: list[str]
    sentence_offsets: list[int]


def create_sentence_error(value: object) -> PhrasesError:
    return PhrasesError(
        f"A sentence must be a list of strings, not {value!r:.60}. "
        "Split each text into tokens first, as with text.split()."
    )


def count_sentences(
    sentences: Iterable[Iterable[str]],
    delimiter: str,
    connectors: frozenset[str],
    max_size: int,
    progress_per: int,
) -> tuple[CountStore, int]:
    """Return the counts of words and pairs, and the number of tokens."""
    counts, token_count = CountStore(max_size), 0
    for batch in _iter_batches(sentences, progress_per):
        if delimiter in _concatenate_tokens(batch.tokens) or len(delimiter) > 1:
            counts.is_ambiguous = True
        token_count += len(batch.tokens)
        if token_count < MIN_VECTORIZED_TOKEN_COUNT:
            counts.dictionary.update(_count_with_loop(batch, delimiter, connectors))
        elif batch.tokens:
            counts.add_table(_count_vectorized(batch, delimiter, connectors))
    return counts, token_count


def _iter_batches(sentences: Iterable[Iterable[str]], progress_per: int) -> Iterator[SentenceBatch]:
    tokens: list[str] = []
    offsets = [0]
    for sentence_count, sentence in enumerate(sentences, 1):
        if type(sentence) is not list and (
            isinstance(sentence, str) or not isinstance(sentence, Iterable)
        ):
            raise create_sentence_error(sentence)
        tokens.extend(sentence)
        offsets.append(len(tokens))
        if sentence_count % progress_per == 0:
            logger.info("Read %d sentences", sentence_count)
        if len(tokens) >= BATCH_TOKEN_COUNT:
            yield SentenceBatch(tokens, offsets)
            tokens, offsets = [], [0]
    yield SentenceBatch(tokens, offsets)


def _concatenate_tokens(tokens: list[str]) -> str:
    try:
        return "".join(tokens)
    except TypeError as error:
        invalid_token = next(token for token in tokens if not isinstance(token, str))
        message = f"Tokens must be strings, not {invalid_token!r:.60}. Convert them."
        raise PhrasesError(message) from error


def _count_with_loop(
    batch: SentenceBatch, delimiter: str, connectors: frozenset[str]
) -> Counter[str]:
    keys = []
    for start, end in pairwise(batch.sentence_offsets):
        prefix = None  # the previous word, and the connector words after it
        for token in batch.tokens[start:end]:
            if token not in connectors:
                keys.append(token)
                if prefix is not None:
                    keys.append(f"{prefix}{delimiter}{token}")
                prefix = token
            elif prefix is not None:
                prefix = f"{prefix}{delimiter}{token}"
    return Counter(keys)


def _count_vectorized(
    batch: SentenceBatch, delimiter: str, connectors: frozenset[str]
) -> KeyCounts:
    """Return the same counts as `_count_with_loop`, though a key may have several rows."""
    type_ids, word_types = intern_values(encode_keys(batch.tokens))
    separator = encode_keys([delimiter])[0]
    is_word = find_indices(word_types, encode_keys(list(connectors))) < 0
    word_positions = np.flatnonzero(is_word[type_ids])
    sentence_lengths = np.diff(batch.sentence_offsets)
    sentence_ids = np.repeat(np.arange(len(sentence_lengths)), sentence_lengths)[word_positions]
    is_pair = sentence_ids[:-1] == sentence_ids[1:]
    starts, lengths = word_positions[:-1][is_pair], np.diff(word_positions)[is_pair] + 1

    # Adjacent words are counted as integers, so that each distinct pair's key is built once.
    left_positions = starts[lengths == 2]
    pair_codes = type_ids[left_positions].astype(np.int64) << 32 | type_ids[left_positions + 1]
    distinct_codes, pair_counts = np.unique(pair_codes, return_counts=True)
    adjacent_keys = pc.binary_join_element_wise(
        word_types.take(distinct_codes >> 32),
        word_types.take(distinct_codes & 0xFFFFFFFF),
        separator,
    )

    starts, lengths = starts[lengths > 2], lengths[lengths > 2]
    positions, offsets = expand_ranges(starts, lengths)
    token_lists = pa.LargeListArray.from_arrays(offsets, word_types.take(type_ids[positions]))
    connected_keys = pc.binary_join(token_lists, separator)

    word_counts = np.bincount(type_ids)[is_word]
    return KeyCounts(
        pa.concat_arrays([word_types.filter(is_word), adjacent_keys, connected_keys]),
        np.concatenate([word_counts, pair_counts, np.ones(len(lengths), np.int64)]),
    )

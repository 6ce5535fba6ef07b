"""Separating duplicate sentences, so that boilerplate counts as evidence only once."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from phraseme.corpus.corpus import Corpus, ShardView
from phraseme.corpus.shard import Shard
from phraseme.runtime.arrays import (
    HASH_MULTIPLIER,
    Array,
    compile_kernel,
    compute_offsets,
    find_run_offsets,
    sort_with_order,
    to_numpy,
)
from phraseme.runtime.spill import LazyArraySequence, SharedArray
from phraseme.runtime.workers import Workers

SENTENCES_PER_PARTITION = 250_000
MAX_PARTITION_COUNT = 64
TOKENS_PER_DISTRIBUTED_PARTITION = 500_000_000
PROGRESS_STAGE = "Finding duplicate sentences"


class SentenceSubset(Corpus):
    """Some of the sentences of `parent`, with the same type ids. Positions count only those."""

    def __init__(
        self, parent: Corpus, sentence_masks: Sequence[Array], token_counts: Array
    ) -> None:
        """Both arguments are per shard: the selected sentences, and their total token count."""
        vars(self).update(vars(parent))
        self.parent = parent
        self.sentence_masks = sentence_masks
        self.offsets = compute_offsets(token_counts)

    def get_shard_view(self, shard_index: int) -> ShardView:
        shard, sentence_mask = self.shards[shard_index], self.sentence_masks[shard_index]
        sentence_lengths = np.diff(shard.sentence_offsets)
        sentence_offsets = compute_offsets(sentence_lengths[sentence_mask], np.int32)
        words = np.empty(sentence_offsets[-1], np.int32)
        starts, offsets = _find_selected_runs(shard, sentence_mask)
        _map_runs(shard.type_ids, self.mappings[shard_index], starts, offsets, words)
        if shard.relations is not None:
            token_mask = np.repeat(sentence_mask, sentence_lengths)
            shard = replace(shard, relations=shard.relations.filter(token_mask))
        return ShardView(words, sentence_offsets, int(self.offsets[shard_index]), shard, self)

    def to_shard_positions(self, shard_index: int, positions: Array) -> Array:
        subset_positions = super().to_shard_positions(shard_index, positions)
        shard, sentence_mask = self.shards[shard_index], self.sentence_masks[shard_index]
        starts, offsets = _find_selected_runs(shard, sentence_mask)
        runs = offsets[1:].astype(np.int64).searchsorted(subset_positions, "right")
        return np.asarray(subset_positions + (starts - offsets[:-1]).take(runs))


def _find_selected_runs(shard: Shard, sentence_mask: Array) -> tuple[Array, Array]:
    """Return where each run of selected sentences starts in the shard, and the runs' offsets."""
    boundaries = np.flatnonzero(np.diff(sentence_mask, prepend=False, append=False))
    starts, ends = shard.sentence_offsets.take(boundaries).reshape(-1, 2).T
    return starts.copy(), compute_offsets(ends - starts, np.int32)


def split_duplicate_sentences(corpus: Corpus) -> tuple[Corpus, Corpus | None]:
    """Return the first occurrence of each sentence, and the later ones if there are any.

    Sentences that differ only in their numbers, such as page headers, are duplicates.
    """
    vocabulary = corpus.vocabulary
    type_hashes = np.random.PCG64(1).random_raw(len(vocabulary)).view(np.int64)
    type_hashes[to_numpy(pc.utf8_is_digit(vocabulary.forms))] = 1

    def hash_shard(view: ShardView) -> Array:
        hashes = np.zeros(len(view.sentences) - 1, np.int64)
        _hash_sentences(view.words, view.sentences, type_hashes, hashes)
        return hashes

    def sum_type_counts(shard_counts: Iterator[Any]) -> Array:
        totals = np.zeros(len(type_hashes), np.int64)
        for type_ids, counts in shard_counts:
            totals[type_ids] += counts
        return totals

    masks: Sequence[Array]
    if directory := corpus.workers.shared_directory:
        masks, token_counts = _find_first_occurrences_distributed(corpus, hash_shard, directory)
    else:
        shard_hashes = list(corpus.map(PROGRESS_STAGE, hash_shard))
        masks = _find_first_occurrences(shard_hashes, corpus.workers)
        del shard_hashes
        token_counts = np.array(list(map(_count_selected_tokens, corpus.shards, masks)))
    if token_counts.sum() == len(corpus):
        return corpus, None

    unique = SentenceSubset(corpus, masks, token_counts)
    inverted_masks = LazyArraySequence(lambda shard_index: ~masks[shard_index], len(masks))
    duplicates = SentenceSubset(corpus, inverted_masks, np.diff(corpus.offsets) - token_counts)
    partial_counts = duplicates.fold(
        PROGRESS_STAGE, lambda view: np.unique_counts(view.words), sum_type_counts
    )
    duplicate_counts = reduce(np.add, partial_counts)
    duplicates.vocabulary = replace(vocabulary, counts=duplicate_counts)
    unique.vocabulary = replace(vocabulary, counts=vocabulary.counts - duplicate_counts)
    return unique, duplicates


def _count_selected_tokens(shard: Shard, sentence_mask: Array) -> int:
    _, offsets = _find_selected_runs(shard, sentence_mask)
    return int(offsets[-1])


def _find_first_occurrences(hash_arrays: list[Array], workers: Workers) -> list[Array]:
    """Return masks of the hashes that occur neither earlier in their array nor in a previous one.

    Sorting all hashes at once would take too much memory, so they are partitioned.
    """
    masks = [np.zeros(len(hashes), bool) for hashes in hash_arrays]
    sentence_count = sum(map(len, hash_arrays))
    partition_count = min(sentence_count // SENTENCES_PER_PARTITION + 1, MAX_PARTITION_COUNT)

    def assign_partitions(hashes: Array) -> Array:
        return ((hashes >> 32) % partition_count).astype(np.uint8)

    partition_arrays = list(workers.map(assign_partitions, hash_arrays))

    def fill_masks(partition: int) -> None:
        row_arrays = [np.flatnonzero(partitions == partition) for partitions in partition_arrays]
        hashes = np.concatenate(list(map(np.take, hash_arrays, row_arrays)))
        sorted_hashes, order = sort_with_order(hashes)
        is_first = np.zeros(len(hashes), bool)
        is_first[order.take(find_run_offsets(sorted_hashes)[:-1])] = True
        boundaries = np.cumsum(list(map(len, row_arrays)))[:-1]
        for mask, rows, flags in zip(
            masks, row_arrays, np.split(is_first, boundaries), strict=True
        ):
            mask[rows] = flags

    list(workers.map(fill_masks, range(partition_count)))
    return masks


class _PartitionedHashes(NamedTuple):
    """The sentence hashes of one task's consecutive shards, stably sorted by partition."""

    hashes: SharedArray
    partition_offsets: Array
    order: SharedArray  # the index of each hash's sentence within the task

    def load_partition(self, partition: int) -> Array:
        start, end = self.partition_offsets[partition : partition + 2]
        return self.hashes.open()[start:end]


def _find_first_occurrences_distributed(
    corpus: Corpus, hash_shard: Callable[[ShardView], Array], directory: Path
) -> tuple[Sequence[Array], Array]:
    """Return each shard's mask of first occurrences and its selected token count, on Spark.

    This is a shuffle through `directory`, in three jobs: hash and partition the sentences, find
    the first occurrences in each partition, and restore the order of the shards.
    """
    workers = corpus.workers
    partition_count = len(corpus) // TOKENS_PER_DISTRIBUTED_PARTITION + 2

    def partition_hashes(shard_hashes: Iterator[Array]) -> _PartitionedHashes:
        hashes = np.concatenate(list(shard_hashes))
        partitions = (hashes >> 32) % partition_count
        order = np.argsort(partitions, kind="stable")
        offsets = compute_offsets(np.bincount(partitions, minlength=partition_count))
        return _PartitionedHashes(
            SharedArray.put(directory, hashes[order]), offsets, SharedArray.put(directory, order)
        )

    tasks = list(
        workers.map_reduce(
            lambda shard_index: hash_shard(corpus.get_shard_view(shard_index)),
            range(len(corpus.shards)),
            partition_hashes,
        )
    )

    def deduplicate_partition(partition: int) -> list[SharedArray]:
        hash_arrays = [task.load_partition(partition) for task in tasks]
        masks = _find_first_occurrences(hash_arrays, workers)
        return [SharedArray.put(directory, mask) for mask in masks]

    partition_masks = list(workers.map_distributed(deduplicate_partition, range(partition_count)))
    # Both are offsets in the sequence of all sentences.
    task_offsets = compute_offsets(np.array([task.partition_offsets[-1] for task in tasks]))
    shard_offsets = compute_offsets(
        np.array([len(shard.sentence_offsets) - 1 for shard in corpus.shards])
    )

    def collect_shard_masks(task_index: int) -> list[tuple[SharedArray, int]]:
        order = tasks[task_index].order.open()
        task_mask = np.empty(len(order), bool)
        task_mask[order] = np.concatenate([masks[task_index].open() for masks in partition_masks])
        task_range = task_offsets[task_index : task_index + 2]
        results = []
        for shard_index in range(*np.searchsorted(shard_offsets, task_range)):
            start, end = shard_offsets[shard_index : shard_index + 2] - task_range[0]
            mask = task_mask[start:end]
            token_count = _count_selected_tokens(corpus.shards[shard_index], mask)
            results.append((SharedArray.put(directory, mask), token_count))
        return results

    results = chain.from_iterable(workers.map_distributed(collect_shard_masks, range(len(tasks))))
    mask_files, token_counts = zip(*results, strict=True)
    masks = LazyArraySequence(lambda shard_index: mask_files[shard_index].open(), len(mask_files))
    return masks, np.array(token_counts)


@compile_kernel
def _hash_sentences(
    type_ids: Array, sentence_offsets: Array, type_hashes: Array, hashes: Array
) -> None:
    """Compute a polynomial hash of each sentence's word types.

    Args:
        type_ids: int32[token_count].
        sentence_offsets: int32[sentence_count + 1].
        type_hashes: int64[type_count].
        hashes: int64[sentence_count], output.
    """
    for sentence in range(len(hashes)):
        state = 0
        for token in range(sentence_offsets[sentence], sentence_offsets[sentence + 1]):
            state = state * HASH_MULTIPLIER + type_hashes[np.uint32(type_ids[np.uint64(token)])]
        hashes[sentence] = state


@compile_kernel
def _map_runs(
    type_ids: Array,  # (token_count,) the shard's own type ids
    mapping: Array,  # (type_count,) int32: the corpus's id of each
    starts: Array,  # (run_count,) int32: each run's index in `type_ids`
    offsets: Array,  # (run_count + 1,) int32: its index in `words`
    words: Array,  # (offsets[-1],) int32, output
) -> None:
    for run in range(len(starts)):
        source, target = np.uint64(starts[run]), np.uint64(offsets[run])
        for index in range(np.uint64(offsets[run + 1] - offsets[run])):
            words[target + index] = mapping[np.uint32(type_ids[source + index])]

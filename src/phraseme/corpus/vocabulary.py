"""A corpus's word types: each distinct combination of form, lemma, tag and other fields."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from math import ceil
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.corpus.shard import Shard
from phraseme.errors import PhrasemeError
from phraseme.formats.tagged.blocks import ABSENT
from phraseme.runtime.arrays import (
    Array,
    argsort_strings,
    find_indices,
    get_list_element,
    intern_sorted,
    intern_values,
    invert_permutation,
    to_arrow_strings,
    to_numpy,
)
from phraseme.runtime.packed_strings import PackedStrings, StringInterner, ensure_capacity
from phraseme.runtime.spill import LazyArraySequence, SharedArray
from phraseme.runtime.workers import Workers
from phraseme.tagging.word_types import ARTICLE, WORD_TYPE_FIELDS
from phraseme.tags import TAGS

# The peak memory of a discovery, measured on a small corpus with 1.3 million word types.
BASE_BYTES, BYTES_PER_TYPE = 400_000_000, 600

TypeCounts = tuple[pa.Array, Array]  # word types, and the number of tokens of each


@dataclass(frozen=True)
class Vocabulary:
    """Columns with one row per word type, sorted by type. A type id is a row index.

    Attributes:
        tags: Indexes into `TAGS`.
        counts: The number of tokens of each type.
        fields: Each type's list of `WORD_TYPE_FIELDS`.
    """

    forms: pa.Array
    lemmas: pa.Array
    tags: Array
    counts: Array
    fields: pa.Array

    def __len__(self) -> int:
        return len(self.tags)

    def get_attribute(self, name: str) -> pa.Array:
        """Return one of `WORD_TYPE_FIELDS`. `pos` is the native tag if there is one, else UPOS."""
        values = get_list_element(self.fields, WORD_TYPE_FIELDS.index(name), ABSENT)
        if name == "pos":
            return pc.if_else(pc.equal(values, ABSENT), self.get_attribute("upos"), values)
        return values

    def has_note(self, note: str) -> Array:
        """Return a mask of the types whose `note` field is `note`."""
        note_ids, notes = self._interned_notes
        return np.asarray(find_indices(notes, to_arrow_strings([note])) == 0).take(note_ids)

    @cached_property
    def _interned_notes(self) -> tuple[Array, pa.Array]:
        return intern_values(self.get_attribute("note"))

    @cached_property
    def has_universal_tags(self) -> bool:
        """Whether most tokens have a UPOS tag other than X."""
        return bool(self.counts[self.tags == TAGS.index("X")].sum() < self.counts.sum() / 2)

    @cached_property
    def lowercase_forms(self) -> pa.Array:
        return pc.utf8_lower(self.forms)

    @cached_property
    def lowercase_stems(self) -> pa.Array:
        """The lowercase forms, without any merged article."""
        if not (has_article := self.has_note(ARTICLE)).any():
            return self.lowercase_forms
        stems = pc.utf8_lower(self.get_attribute("stem"))
        return pc.if_else(has_article, stems, self.lowercase_forms)

    @cached_property
    def interned_lowercase_forms(self) -> tuple[Array, pa.Array]:
        """The id of each type's lowercase form, and the distinct lowercase forms."""
        return intern_sorted(self.lowercase_forms)

    @cached_property
    def is_mostly_lowercase(self) -> Array:
        """For each type, whether its form is more frequent in lowercase than with capitals."""
        form_ids, _ = self.interned_lowercase_forms
        signs = np.where(to_numpy(pc.equal(self.forms, self.lowercase_forms)), 1, -1)
        return np.asarray(np.bincount(form_ids, signs * self.counts) > 0)[form_ids]

    def count_lowercase_forms(self, query_forms: pa.Array) -> Array:
        """Count the tokens of each lowercase form, in any letter case and with any tag."""
        form_ids, forms = self.interned_lowercase_forms
        # The extra last bin is zero, and is what index -1 selects for an unknown form.
        totals = np.bincount(form_ids, self.counts, len(forms) + 1)
        return totals[find_indices(query_forms, forms)]


class _MergedTypes(NamedTuple):
    types: pa.Array  # sorted
    counts: Array
    mappings: Sequence[Array]  # for each input, the merged id of each of its types


def merge_vocabularies(
    shards: Sequence[Shard], workers: Workers
) -> tuple[Vocabulary, Sequence[Array]]:
    """Return the corpus's vocabulary, and each shard's mapping from its type ids to those."""
    if workers.shared_directory:
        types, counts, mappings = _merge_distributed(shards, workers, workers.shared_directory)
    else:
        check_size = partial(_check_memory, workers, len(shards))
        types, counts, mappings = _merge_type_counts(workers.map(_count_types, shards), check_size)
    fields = pc.split_pattern(types, "\t")
    forms, lemmas, tags = (pc.list_element(fields, index) for index in range(3))
    tag_ids = find_indices(tags, to_arrow_strings(TAGS)).astype(np.int8)
    return Vocabulary(forms, lemmas, tag_ids, counts, fields), mappings


def _count_types(shard: Shard) -> TypeCounts:
    # The types are copied, so that the result does not keep a stored shard mapped.
    return pa.concat_arrays([shard.types]), np.bincount(shard.type_ids, None, len(shard.types))


def _check_memory(workers: Workers, shard_count: int, merged_count: int, type_count: int) -> None:
    """Raise if the types of the first `merged_count` shards exceed a limit that the user set."""
    if workers.is_memory_explicit and BASE_BYTES + BYTES_PER_TYPE * type_count > workers.memory:
        # Later shards add fewer new types than earlier ones, so this is an upper bound.
        required_bytes = BASE_BYTES + BYTES_PER_TYPE * type_count * shard_count / merged_count
        raise PhrasemeError(
            f"`memory` is too low for a corpus with {type_count:,} distinct words or more. "
            f"Set `memory='{ceil(required_bytes / 10**9)}GB'`."
        )


def _merge_type_counts(
    inputs: Iterator[TypeCounts], check_size: Callable[[int, int], None] | None = None
) -> _MergedTypes:
    """`check_size` is called with the numbers of inputs and of types that are merged so far."""
    interner = StringInterner(1 << 10)
    counts = np.zeros(0, np.int64)
    mappings = []
    for input_types, input_counts in inputs:
        mapping = interner.intern(PackedStrings.from_arrow(input_types))
        counts = ensure_capacity(counts, len(interner))
        counts[mapping] += input_counts
        mappings.append(mapping)
        if check_size:
            check_size(len(mappings), len(interner))
    types = interner.get_keys().to_arrow()
    del interner  # Frees its hash table before the sort.
    order = argsort_strings(types)
    sorted_ids = invert_permutation(order)
    for mapping in mappings:
        mapping[:] = sorted_ids.take(mapping)
    return _MergedTypes(types.take(order), counts[order], mappings)


def _merge_distributed(shards: Sequence[Shard], workers: Workers, directory: Path) -> _MergedTypes:
    """Merge in two levels: each task its shards, then the driver the tasks' results.

    The mappings of both levels stay in `directory`, and are composed on access.
    """

    def merge_in_task(inputs: Iterator[TypeCounts]) -> tuple[TypeCounts, list[SharedArray]]:
        types, counts, mappings = _merge_type_counts(inputs)
        return (types, counts), [SharedArray.put(directory, mapping) for mapping in mappings]

    shard_mappings: list[tuple[int, SharedArray]] = []  # with the index of the shard's task

    def iter_task_counts() -> Iterator[TypeCounts]:
        results = workers.map_reduce(
            lambda shard_index: _count_types(shards[shard_index]), range(len(shards)), merge_in_task
        )
        for task_index, (type_counts, mappings) in enumerate(results):
            shard_mappings.extend((task_index, mapping) for mapping in mappings)
            yield type_counts

    merged = _merge_type_counts(iter_task_counts())
    task_mappings = [SharedArray.put(directory, mapping) for mapping in merged.mappings]

    def load_mapping(shard_index: int) -> Array:
        task_index, mapping = shard_mappings[shard_index]
        return task_mappings[task_index].open().take(mapping.open())

    return merged._replace(mappings=LazyArraySequence(load_mapping, len(shard_mappings)))

"""Splitting a corpus into subcorpora by file, by directory or by a metadata field."""

import os
import re
from dataclasses import dataclass
from os.path import commonprefix

import numpy as np
import pyarrow as pa

from phraseme.corpus.corpus import Corpus, ShardView
from phraseme.corpus.timeline import MISSING_VALUE, parse_times
from phraseme.errors import PhrasemeError
from phraseme.formats.sheets import normalize_header
from phraseme.runtime.arrays import (
    Array,
    compute_offsets,
    intern_sorted,
    invert_permutation,
    to_arrow_strings,
    to_numpy,
)

MAX_SUBCORPUS_COUNT = 2_000
# The documents of a subcorpus are pooled into this many groups, which bounds the count tables.
GROUP_COUNT = 64
PATH_FIELDS = ("file", "folder")


@dataclass(frozen=True)
class Subcorpora:
    """A partition of a corpus's documents.

    Attributes:
        names: The names of the subcorpora, by time or else sorted. An id is an index into them.
        times: The result of `parse_times` for `names`.
        document_group_ids: For each shard, the group of each row of its `documents`:
            `GROUP_COUNT * subcorpus id`, plus a number below GROUP_COUNT.
    """

    names: list[str]
    times: Array | None
    document_group_ids: list[Array]

    def get_group_ids(self, view: ShardView) -> Array:
        """Return the group id of each token of a shard."""
        shard = view.shard
        shard_index = int(np.searchsorted(view.corpus.offsets, view.offset, "right")) - 1
        first_tokens = np.searchsorted(shard.starts, to_numpy(shard.documents["start"]))
        token_counts = np.diff(first_tokens, append=len(shard.starts))
        return np.repeat(self.document_group_ids[shard_index], token_counts)


def split_into_subcorpora(corpus: Corpus, field: str) -> Subcorpora:
    """Partition by `field`. Metadata called "file" or "folder" takes precedence over the path."""
    tables = [shard.documents for shard in corpus.shards]
    documents, field_name = pa.concat_tables(tables), normalize_header(field)
    values, metadata_fields = _read_metadata_values(documents, field_name)
    if field_name not in metadata_fields:
        if field_name not in PATH_FIELDS:
            choices = ", ".join([*PATH_FIELDS, *metadata_fields])[:300]
            raise PhrasemeError(f"`by` cannot be {field!r}. This corpus has: {choices}.")
        values = _get_path_values(documents["name"].to_pylist(), field_name == "folder")
    ids, names = intern_sorted(to_arrow_strings(values))
    if not 2 <= len(names) <= MAX_SUBCORPUS_COUNT:
        raise PhrasemeError(
            f"`by={field!r}` has {len(names):,} values in this corpus, and needs 2 to "
            f"{MAX_SUBCORPUS_COUNT:,}. Choose another field."
        )
    if (times := parse_times(names.to_pylist())) is not None:
        order = np.argsort(times, kind="stable")
        ids, names, times = invert_permutation(order)[ids], names.take(order), times[order]
    shard_boundaries = compute_offsets(np.array(list(map(len, tables))))[1:-1]
    group_ids = _assign_groups(documents, ids, shard_boundaries)
    return Subcorpora(names.to_pylist(), times, np.split(group_ids, shard_boundaries))


def _assign_groups(documents: pa.Table, subcorpus_ids: Array, shard_boundaries: Array) -> Array:
    """Distribute the documents of each subcorpus over its groups, in rotation."""
    numbers, records = to_numpy(documents["document"]), documents["metadata"]
    is_new = np.ones(len(documents), bool)
    for row in shard_boundaries.tolist():  # A document may continue in the next shard.
        has_new_metadata = records[row].as_py() not in ("", records[row - 1].as_py())
        is_new[row] = numbers[row] != numbers[row - 1] or has_new_metadata
    order = np.argsort(subcorpus_ids, kind="stable")
    document_ranks = np.cumsum(is_new[order])[invert_permutation(order)]
    return np.asarray(subcorpus_ids * GROUP_COUNT + document_ranks % GROUP_COUNT, np.int32)


def _read_metadata_values(documents: pa.Table, field_name: str) -> tuple[list[str], list[str]]:
    """Return each row's value for `field_name`, and the names of all metadata fields."""
    names, records = documents["name"].to_pylist(), documents["metadata"].to_pylist()
    values: list[str] = []
    field_names: dict[str, None] = {}
    for row, (name, record) in enumerate(zip(names, records, strict=True)):
        if not record and row and name == names[row - 1]:
            values.append(values[-1])  # The document began in an earlier shard.
            continue
        pairs = re.findall(r"(?m)^(.+?) ?= ?(.*)$", record)
        metadata = {normalize_header(key): value.strip() for key, value in pairs}
        field_names |= dict.fromkeys(metadata)
        # A spreadsheet may save the year 2001 as 2001.0.
        values.append(re.sub(r"^(\d+)[.,]00?$", r"\1", metadata.get(field_name) or MISSING_VALUE))
    return values, list(field_names)


def _get_path_values(document_names: list[str], is_directory: bool) -> list[str]:
    """Return each document's file or directory, without the directories that all of them share."""
    paths = [re.sub(r":\d+$", "", name).replace(os.sep, "/") for name in document_names]
    if is_directory:
        paths = [path.rpartition("/")[0] or "." for path in paths]
    prefix_length = commonprefix(paths).rfind("/") + 1  # noqa: RUF071
    return [path[prefix_length:] for path in paths]

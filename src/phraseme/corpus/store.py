"""Storing shards on disk: one directory each, with the text and memory-mappable Arrow files."""

import mmap
import os
import re
import shutil
import tempfile
import zlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from io import FileIO
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.corpus.shard import Shard
from phraseme.errors import PhrasemeError
from phraseme.runtime.spill import translate_write_errors

TEXT_FILE_NAME = "text.txt"
CHECKSUM_FILE_NAME = "text.crc32"
# The stored column names are part of the index format.
TOKEN_COLUMN_DTYPES = {"words": np.int32, "starts": np.int32, "lengths": np.uint16}
SHARD_DIRECTORY_PATTERN = re.compile(r"shard-(?:[0-9a-f]{5,32}|draft-\w+)")
MAPPED_FILES_PER_SHARD = 6
READ_OPTIONS = pa.ipc.IpcReadOptions(use_threads=False)
CORRUPTION_ERRORS = (OSError, ValueError, KeyError, TypeError, IndexError, pa.ArrowException)


class ShardReference(NamedTuple):
    """A stored shard. It numbers its documents from 0, so that it is reusable at any position."""

    name: str
    first_document: int


class ShardLayout(NamedTuple):
    """Where a shard's arrays are in its Arrow files. Finding them costs more than mapping them."""

    tokens: list[slice]  # the bytes of each of TOKEN_COLUMN_DTYPES
    sentences: slice
    has_relations: bool

    @classmethod
    def read(cls, directory: Path) -> "ShardLayout":
        tokens = _locate_columns(directory / "words.arrow", TOKEN_COLUMN_DTYPES)
        [sentences] = _locate_columns(directory / "sentences.arrow", {"sentences": np.int32})
        return cls(tokens, sentences, (directory / "relations.arrow").exists())


@dataclass(frozen=True)
class StoredShards(Sequence[Shard]):
    """Shards that are memory-mapped on access, and unmapped when no longer referenced.

    `owner` is the object, if any, that deletes `directory` when it is garbage-collected.
    `text_checksums` has each shard's `checksum.compute_text_checksum`, if those are known.
    """

    directory: Path
    references: list[ShardReference]
    owner: object = field(default=None, compare=False)
    text_checksums: Sequence[tuple[int, int]] = field(default=(), compare=False)
    pinned_shards: dict[int, Shard] = field(default_factory=dict, compare=False)
    layouts: dict[str, ShardLayout] = field(default_factory=dict, compare=False)

    def cache_shards(self) -> None:
        """Keep shards mapped for many small reads, using up to half of the open-file limit."""
        max_open_files = os.sysconf("SC_OPEN_MAX") if hasattr(os, "sysconf") else 1024
        for index in range(min(len(self), max_open_files // 2 // MAPPED_FILES_PER_SHARD)):
            self.pinned_shards[index] = self[index]

    def __len__(self) -> int:
        return len(self.references)

    def __getitem__(self, index: Any) -> Any:
        if index in self.pinned_shards:
            return self.pinned_shards[index]
        name, first_document = self.references[index]
        try:
            directory = self.directory / name
            if name not in self.layouts:
                self.layouts[name] = ShardLayout.read(directory)
            return load_shard(directory, self.layouts[name], first_document)
        except OSError as error:
            raise PhrasemeError(
                f"{self.directory} changed while it was in use ({error.strerror}). Open it again."
            ) from error

    def __reduce__(self) -> tuple[object, ...]:
        """Another process gets neither the mappings nor ownership of the directory."""
        return StoredShards, (self.directory, self.references)


def ensure_shard_stored(directory: Path, name: str, build: Callable[[], Shard | None]) -> bool:
    """Build and save a shard, unless a valid one has that name. Return false if it is empty."""
    try:
        check_shard(directory / name)
        return True
    except CORRUPTION_ERRORS:
        shutil.rmtree(directory / name, ignore_errors=True)
    shard = build()
    if shard is None:
        return False
    advice = "Free some disk space and run it again: finished shards are reused."
    with (
        translate_write_errors(directory, advice),
        tempfile.TemporaryDirectory(prefix="shard-draft-", dir=directory) as temporary_directory,
    ):
        temporary_path = Path(temporary_directory, name)
        _save_shard(shard, temporary_path)
        try:
            temporary_path.rename(directory / name)
        except OSError:
            if not (directory / name).is_dir():  # Another task may have stored the same text.
                raise
    return True


def remove_shards(directory: Path, retained_names: Collection[str]) -> None:
    """Delete every shard directory that is not in `retained_names`."""
    for entry in directory.iterdir():
        if SHARD_DIRECTORY_PATTERN.fullmatch(entry.name) and entry.name not in retained_names:
            shutil.rmtree(entry, ignore_errors=True)


def load_shard(directory: Path, layout: ShardLayout, first_document: int = 0) -> Shard:
    """Map a stored shard into memory, without validating it."""
    prefix = f"{directory}{os.sep}"  # Joining paths would take a tenth of the time.
    token_data = memoryview(_map_file(prefix + "words.arrow"))
    type_ids, starts, lengths = (
        np.frombuffer(token_data[span], dtype)
        for span, dtype in zip(layout.tokens, TOKEN_COLUMN_DTYPES.values(), strict=True)
    )
    sentence_data = memoryview(_map_file(prefix + "sentences.arrow"))
    [types] = _map_table(prefix + "types.arrow")["types"].chunks
    return Shard(
        text=load_text(directory),
        types=types,
        type_ids=type_ids,
        starts=starts,
        lengths=lengths,
        sentence_offsets=np.frombuffer(sentence_data[layout.sentences], np.int32),
        documents=_shift_documents(_map_table(prefix + "documents.arrow"), first_document),
        relations=_map_table(prefix + "relations.arrow") if layout.has_relations else None,
    )


def load_text(directory: Path) -> bytes:
    """Map the text of a stored shard into memory."""
    return cast(bytes, _map_file(f"{directory}{os.sep}{TEXT_FILE_NAME}"))


def check_shard(directory: Path, has_checksum: bool = True) -> None:
    """Raise one of `CORRUPTION_ERRORS` unless the shard is intact.

    Compiled passes do no bounds checks, so every stored offset and id is validated here. Shards of
    a format 1 index are checked with `has_checksum=False`.
    """
    text_name = f"{directory.name}/{TEXT_FILE_NAME}"
    if has_checksum:
        expected = (directory / CHECKSUM_FILE_NAME).read_bytes().strip()
        if _compute_checksum((directory / TEXT_FILE_NAME).read_bytes()) != expected:
            raise ValueError(f"{text_name} has changed since it was written")
    shard = load_shard(directory, ShardLayout.read(directory))
    for table in (shard.types, shard.documents, shard.relations):
        if table is not None:
            table.validate(full=True)
    if shard.starts[-1] + shard.lengths[-1] > len(shard.text):
        raise ValueError(f"{text_name} is truncated")
    offsets = shard.sentence_offsets
    if not (
        0 <= shard.type_ids.min() <= shard.type_ids.max() < len(shard.types)
        and (offsets[0], offsets[-1]) == (0, len(shard.type_ids))
        and np.all(np.diff(offsets) > 0)
        and 0 <= shard.starts.min() <= shard.starts.max() == shard.starts[-1]
        and (shard.relations is None or len(shard.relations) == len(shard.type_ids))
    ):
        raise ValueError(f"the files of {directory.name} are inconsistent")


def write_text_checksum(directory: Path, text: bytes) -> None:
    """Store the checksum by which `check_shard` detects an edit to the shard's text."""
    (directory / CHECKSUM_FILE_NAME).write_bytes(_compute_checksum(text) + b"\n")


def _compute_checksum(text: bytes) -> bytes:
    return b"%08x" % zlib.crc32(text)


def _shift_documents(documents: pa.Table, shift: int) -> pa.Table:
    if not shift:
        return documents
    return documents.set_column(0, "document", pc.add(documents["document"], shift))


def _save_shard(shard: Shard, directory: Path) -> None:
    directory.mkdir()
    (directory / TEXT_FILE_NAME).write_bytes(shard.text)
    write_text_checksum(directory, shard.text)
    token_arrays = (shard.type_ids, shard.starts, shard.lengths)
    token_columns = {
        name: array.astype(dtype, copy=False)
        for (name, dtype), array in zip(TOKEN_COLUMN_DTYPES.items(), token_arrays, strict=True)
    }
    tables = {
        "words": pa.table(token_columns),
        "types": pa.table({"types": shard.types}),
        "sentences": pa.table({"sentences": shard.sentence_offsets.astype(np.int32)}),
        "documents": _shift_documents(shard.documents, -shard.first_document),
        "relations": shard.relations,
    }
    for name, table in tables.items():
        if table is not None:
            with (
                (directory / f"{name}.arrow").open("wb") as file,
                pa.ipc.new_file(file, table.schema) as writer,
            ):
                writer.write_table(table)


def _map_file(path: Path | str) -> mmap.mmap:
    # Copy-on-write makes the arrays writable. Numba would compile each kernel again for read-only
    # arrays.
    with FileIO(path) as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)


def _map_table(path: str) -> pa.Table:
    return pa.ipc.open_file(pa.py_buffer(_map_file(path)), options=READ_OPTIONS).read_all()


def _locate_columns(path: Path, dtypes: dict[str, Any]) -> list[slice]:
    """Return the byte range of each numeric column of an Arrow file."""
    buffer = pa.py_buffer(_map_file(path))
    table = pa.ipc.open_file(buffer, options=READ_OPTIONS).read_all()
    spans = []
    for name, dtype in dtypes.items():
        [column] = table[name].chunks
        start = column.buffers()[1].address - buffer.address
        spans.append(slice(start, start + len(column) * np.dtype(dtype).itemsize))
        if not 0 <= start <= spans[-1].stop <= buffer.size:
            raise ValueError(f"the column {name!r} is not within {path.name}")
    return spans

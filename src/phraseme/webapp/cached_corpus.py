"""Keeping an index of a lexicon's corpus, for as long as its source files are unchanged."""

import os
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import pyarrow as pa

from phraseme.corpus.corpus import Corpus
from phraseme.corpus.index import is_index
from phraseme.corpus.indexing import build_index
from phraseme.corpus.options import CorpusReadOptions
from phraseme.corpus.reopening import locate_sources, reopen_corpus
from phraseme.errors import PhrasemeError
from phraseme.formats.input_report import InputReport
from phraseme.formats.listing import FileLister, InputFile, is_own_output
from phraseme.formats.output_record import compute_file_checksum
from phraseme.formats.sources import Sources, get_source_paths
from phraseme.languages import LanguagePack
from phraseme.runtime.arrays import join_columns, join_to_bytes
from phraseme.runtime.progress import report_progress
from phraseme.webapp.cache_store import CacheEntry, compute_key, describe_installation

# A corpus below both sizes is read and scored in seconds, so nothing is cached for it.
MIN_CACHED_TOKEN_COUNT = 500_000
MIN_CACHED_SOURCE_BYTES = 5_000_000
# These options do not affect the result.
RESOURCE_OPTIONS = ("jobs", "memory", "shard_size")


@dataclass(frozen=True)
class SourceFingerprint:
    """The names and the content of a corpus's files. Take it before the files are read."""

    digest: str
    byte_count: int


def compute_source_fingerprint(paths: list[Path]) -> SourceFingerprint | None:
    """Return None unless each of `paths` is a readable file or directory, and not an index."""
    try:
        if not paths or any(
            is_index(path) or not (path.is_file() or path.is_dir()) for path in paths
        ):
            return None
        files = [(path, file) for path in paths for file in _list_source_files(path)]
        # A directory's own name is left out, so that it can be renamed.
        records = [
            (file.path.name, os.path.relpath(file.path, path), compute_file_checksum(file.path))
            for path, file in files
        ]
        return SourceFingerprint(compute_key(records), sum(f.path.stat().st_size for _, f in files))
    except (OSError, PhrasemeError):
        return None  # Reading the corpus reports the error.


def _list_source_files(path: Path) -> list[InputFile]:
    """A lexicon and its decisions may be stored among the texts, and change during a review."""
    files = FileLister(InputReport(), [path]).list_files(path)
    return [f for f in files if not (f.is_member and is_own_output(f.path, f.output_checksums))]


def compute_corpus_key(corpus: Corpus) -> str:
    """Return a digest of the text, its tags and its dependencies, however `corpus` was opened."""
    vocabulary = corpus.vocabulary
    buffers = [join_to_bytes(join_columns(vocabulary.fields.flatten(), "\t")), vocabulary.counts]
    sentence_count, relation_checksum = 0, 0
    for shard in corpus.shards:
        sentence_count += len(shard.sentence_offsets) - 1
        for column in () if shard.relations is None else shard.relations.columns:
            values = join_columns(column.combine_chunks().cast(pa.string()), "\t")
            relation_checksum = zlib.crc32(join_to_bytes(values), relation_checksum)
    checksums = [*(zlib.crc32(bytes(buffer)) for buffer in buffers), relation_checksum]
    installation = describe_installation(corpus.language)
    return compute_key(corpus.checksum, checksums, sentence_count, installation)


def describe_input_files(values: Iterable[object], directory: Path | None) -> list[object]:
    """Return the fingerprint of each of `values` that is a path, or a sequence of paths."""
    descriptions: list[object] = []
    for value in values:
        if isinstance(value, list | tuple):
            descriptions += describe_input_files(value, directory)
        elif isinstance(value, str | os.PathLike):
            [path] = locate_sources([os.fspath(value)], directory)
            if is_index(path):
                descriptions.append(sorted(entry.name for entry in path.iterdir()))
            else:
                descriptions.append(compute_source_fingerprint([path]))
    return descriptions


class CorpusSource:
    """Opens the corpus of a lexicon, from its cached index if that is valid.

    `source`, `language` and the non-default `options` override the lexicon's `metadata`. If
    `source` is a `Corpus` that was just read from files, `fingerprint` is that of the files.
    """

    def __init__(
        self,
        metadata: Mapping[str, Any],
        lexicon_path: Path | None,
        source: Sources | Corpus | None,
        language: str | None,
        options: CorpusReadOptions,
        fingerprint: SourceFingerprint | None = None,
    ) -> None:
        self.lexicon_path = lexicon_path
        self._metadata, self._language, self._options = metadata, language, options
        self._source, self._fingerprint = source, fingerprint
        self._directory = lexicon_path.parent if lexicon_path else None
        self._entry = CacheEntry(lexicon_path, "index") if lexicon_path else None
        self._unsaved_key: str | None = None

    @property
    def has_index(self) -> bool:
        return self._entry is not None and self._entry.path.is_dir()

    def open_corpus(self) -> Corpus:
        source = self._source
        if self._entry and not isinstance(source, Corpus):
            if source is None:
                paths = locate_sources(self._metadata.get("corpus") or [], self._directory)
            else:
                # An iterator can be read only once.
                source = self._options.resolve_sources(source)
                paths = get_source_paths(source) if isinstance(source, list) else []
            if corpus := self._open_index(self._entry, paths):
                return corpus
        corpus = self._open_source(source)
        if self._fingerprint:
            self._unsaved_key = self._compute_key(corpus.language)
        return corpus

    def is_worth_caching(self, corpus: Corpus) -> bool:
        byte_count = self._fingerprint.byte_count if self._fingerprint else 0
        return len(corpus) >= MIN_CACHED_TOKEN_COUNT or byte_count >= MIN_CACHED_SOURCE_BYTES

    def save_index(self, corpus: Corpus) -> None:
        """Store the result of `open_corpus`, unless it came from an index."""
        if self._entry and self._unsaved_key:
            report_progress("Saving the index")
            options = CorpusReadOptions(jobs=corpus.workers.jobs)
            with self._entry.replace(self._unsaved_key) as directory:
                build_index(corpus, directory, None, options, add=False)
            self._unsaved_key = None

    def _open_index(self, entry: CacheEntry, paths: list[Path]) -> Corpus | None:
        """Take the fingerprint of `paths`. Return the index if it is intact and has their key."""

        def try_open() -> Corpus | None:
            try:
                return self._open_source(entry.path) if paths and self.has_index else None
            except PhrasemeError:
                return None

        def read_checksums() -> str | None:
            self._fingerprint = compute_source_fingerprint(paths)
            return entry.read_verified_key()

        # Opening validates every offset, so it is safe before the checksums are known.
        corpus, stored_key = self._options.workers.run_concurrently(try_open, read_checksums)
        if corpus and self._fingerprint and stored_key == self._compute_key(corpus.language):
            return corpus
        return None

    def _open_source(self, source: Sources | Corpus | None) -> Corpus:
        return reopen_corpus(self._metadata, self._directory, source, self._language, self._options)

    def _compute_key(self, language: LanguagePack) -> str:
        recorded = self._metadata.get("reading") or self._metadata.get("settings") or {}
        names = [
            field.name for field in fields(self._options) if field.name not in RESOURCE_OPTIONS
        ]
        overrides = {name: getattr(self._options, name) for name in names}
        models = [
            values.get(name)
            for values in (recorded, overrides)
            for name in ("tagger", "corrections")
        ]
        return compute_key(
            self._fingerprint,
            [self._language, self._metadata.get("language"), recorded, overrides],
            describe_input_files(models, self._directory),
            describe_installation(language),
        )

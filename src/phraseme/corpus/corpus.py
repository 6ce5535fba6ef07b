"""A corpus as a sequence of shards, with the passes and lookups over them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from phraseme.corpus.checksum import compute_corpus_checksum
from phraseme.corpus.contractions import infer_detokenization_rules
from phraseme.corpus.provenance import Provenance
from phraseme.corpus.shard import Shard
from phraseme.corpus.vocabulary import merge_vocabularies
from phraseme.formats.guard import OutputGuard
from phraseme.formats.input_report import InputReport
from phraseme.formats.tagged.blocks import ABSENT
from phraseme.languages import LanguagePack
from phraseme.runtime.arrays import (
    Array,
    compute_offsets,
    find_indices,
    intern_values,
    invert_permutation,
    replace_control_chars,
    sort_with_order,
    take_unchecked,
    to_arrow_strings,
    to_numpy,
)
from phraseme.runtime.progress import report_progress
from phraseme.runtime.workers import Total, Workers
from phraseme.tagging.corrections import Corrections
from phraseme.tagging.protocol import Tagger
from phraseme.tags import get_tag_ids

Result = TypeVar("Result")

# A lexicon's metadata lists at most this many read files, and as many skipped ones.
MAX_DESCRIBED_FILE_COUNT = 1000


@dataclass(frozen=True)
class ShardView:
    """A shard as a pass receives it.

    Attributes:
        words: The type id of each token, in the corpus's vocabulary.
        sentences: The index in `words` of each sentence's first token, then `len(words)`.
        offset: The corpus position of the first token.
    """

    words: Array
    sentences: Array
    offset: int
    shard: Shard
    corpus: "Corpus"

    def get_relation_ids(self) -> Array:
        """Return each token's dependency relation, as an index into `corpus.relation_names`."""
        if self.shard.relations is None:
            return np.zeros(len(self.words), np.int32)
        relations = self.shard.relations["deprel"].combine_chunks()
        relation_ids = find_indices(relations.dictionary, self.corpus.relation_names)
        return relation_ids.take(to_numpy(relations.indices))


class Corpus:
    """Tagged text, which `phraseme.index()` returns and every function accepts in place of text.

    A corpus records how it was made. Passing it with another language, tagger or read option
    raises `PhrasemeError`. A position is the index of a token in the whole corpus.

    Attributes:
        language: The language pack. Its `code` is such as "en".
        origin: The paths that it was read from, as they were passed.
        report: The files that were read, and the reason for each skipped file.
        provenance: Its tagger, corrections and read options.

    Examples:
        >>> corpus = phraseme.index(["We cut red tape.", "They gave up."], language="en")
        >>> corpus
        <Corpus: 7 words of English>
        >>> len(corpus), corpus.warnings
        (9, [])
        >>> len(phraseme.search("red tape", corpus))
        1
    """

    def __init__(
        self,
        language: LanguagePack,
        shards: Sequence[Shard],
        workers: Workers,
        origin: Sequence[str] = (),
        *,
        provenance: Provenance | None = None,
        report: InputReport | None = None,
        guard: OutputGuard | None = None,
    ) -> None:
        self.language = language
        self.shards = shards
        self.workers = workers
        self.origin = list(origin)
        self.provenance = provenance or Provenance()
        self.report = report or InputReport()
        self.guard = guard or OutputGuard()
        self.vocabulary, self.mappings = merge_vocabularies(shards, workers)
        self.offsets = compute_offsets(np.array([len(shard.type_ids) for shard in shards]))

    def with_shards(self, shards: Sequence[Shard]) -> "Corpus":
        """Return a corpus with the same origin and provenance, and other shards."""
        return Corpus(
            self.language,
            shards,
            self.workers,
            self.origin,
            provenance=self.provenance,
            report=self.report,
            guard=self.guard,
        )

    def __len__(self) -> int:
        """The number of tokens, including punctuation."""
        return int(self.offsets[-1])

    def __repr__(self) -> str:
        return f"<Corpus: {self.word_count:,} words of {self.language.name}>"

    @property
    def word_count(self) -> int:
        """The number of tokens other than punctuation and symbols."""
        is_word = ~np.isin(self.vocabulary.tags, get_tag_ids("PUNCT", "SYM"))
        return int(self.vocabulary.counts[is_word].sum())

    @property
    def warnings(self) -> list[str]:
        """Messages about skipped files and suspicious input."""
        return self.report.warnings

    @cached_property
    def checksum(self) -> str:
        """A checksum of the text, independent of shard size, thread count and engine."""
        return compute_corpus_checksum(self.shards, self.workers)

    @cached_property
    def tagger(self) -> Tagger | None:
        """The tagger that made the corpus. None for tagged input in a language without one."""
        return self.provenance.select_tagger(self.language)

    @property
    def corrections(self) -> Corrections | None:
        """The corrections that were applied to the tagger's output."""
        return self.provenance.correction_table

    @property
    def tagger_spec(self) -> str | None:
        """The value of `tagger` that loads this corpus's tagger. None for the built-in one."""
        return self.provenance.tagger.spec if self.provenance.tagger else None

    @property
    def corrections_path(self) -> Path | None:
        """The value of `corrections` that loads this corpus's corrections."""
        return Path(self.provenance.corrections.spec) if self.provenance.corrections else None

    def describe(self) -> dict[str, Any]:
        """Return the provenance and the input report as JSON values, for a result's metadata."""
        return {
            "corpus": self.origin,
            "corpus_checksum": self.checksum,
            "reading": self.provenance.describe(),
            "input": self.report.to_dict(MAX_DESCRIBED_FILE_COUNT),
        }

    @cached_property
    def relation_names(self) -> pa.Array:
        """The distinct dependency relations. The first stands for a missing relation."""
        tables = (shard.relations for shard in self.shards if shard.relations is not None)
        names = [table["deprel"].combine_chunks().dictionary.unique() for table in tables]
        return pa.concat_arrays([to_arrow_strings([ABSENT]), *names]).unique()

    @cached_property
    def detokenization_rules(self) -> list[list[str]]:
        """Pairs of regular expression and replacement, from space-joined words to written text."""
        return self.language.spelling or infer_detokenization_rules(self.shards)

    def get_shard_view(self, shard_index: int) -> ShardView:
        """Return a shard with its tokens mapped to the corpus's type ids."""
        shard = self.shards[shard_index]
        type_ids = take_unchecked(self.mappings[shard_index], shard.type_ids)
        offset = int(self.offsets[shard_index])
        return ShardView(type_ids, shard.sentence_offsets, offset, shard, self)

    def map(self, stage: str, function: Callable[[ShardView], Result]) -> Iterator[Result]:
        """Apply `function` to each non-empty shard, in order. `stage` labels the progress bar."""
        results = self.workers.map_distributed(
            lambda shard_index: function(self.get_shard_view(shard_index)), self._nonempty_shards
        )
        return self._track_progress(stage, results)

    def fold(
        self,
        stage: str,
        function: Callable[[ShardView], Result],
        combine: Callable[[Iterator[Result]], Total],
    ) -> Iterator[Total]:
        """Run a pass with additive results. Threads yield one total, and Spark one per task."""
        report_progress(stage, 0)
        return self.workers.map_reduce(
            lambda shard_index: function(self.get_shard_view(shard_index)),
            self._nonempty_shards,
            lambda results: combine(self._track_progress(stage, results)),
        )

    @property
    def _nonempty_shards(self) -> list[int]:
        return list(np.flatnonzero(np.diff(self.offsets)).tolist())

    def _track_progress(self, stage: str, results: Iterator[Result]) -> Iterator[Result]:
        shard_count = len(self._nonempty_shards)
        for completed_count, result in enumerate(results, 1):
            report_progress(stage, completed_count / shard_count)
            yield result

    def get_type_ids(self, positions: Array, offsets: Array | None = None) -> Array:
        """Return the type id at each position, or at each offset from it.

        `offsets` has a row for each position, and stays within its sentence. An offset of -1 is
        padding, and is copied to the result.
        """
        all_offsets = np.zeros((len(positions), 1), np.int8) if offsets is None else offsets
        type_ids = np.empty(all_offsets.shape, np.int32)

        def read_type_ids(shard_index: int, shard_positions: Array, rows: Array) -> Array:
            tokens = shard_positions.astype(np.int32)[:, None] + all_offsets.take(rows, axis=0)
            shard_type_ids = take_unchecked(self.shards[shard_index].type_ids, tokens)
            return take_unchecked(self.mappings[shard_index], shard_type_ids)

        for rows, row_type_ids in self._map_positions(positions, read_type_ids):
            type_ids[rows] = row_type_ids
        np.copyto(type_ids, all_offsets, where=all_offsets < 0)
        return type_ids[:, 0] if offsets is None else type_ids

    def get_sentence_texts(self, positions: Array) -> pa.Array:
        """Return the text of the sentence around each position, on one line."""

        def read_sentences(shard: Shard, shard_positions: Array, _: Array) -> pa.Array:
            first, last = shard.get_context_range(shard_positions)
            # Many positions share a sentence, so each distinct range is sliced once.
            range_ids, ranges = intern_values(pa.array(first.astype(np.int64) << 32 | last))
            first, last = np.divmod(to_numpy(ranges), 1 << 32)
            texts = shard.slice_text(shard.starts[first], shard.get_end_offsets(last))
            return replace_control_chars(texts).take(range_ids)

        return self.gather_strings(positions, read_sentences)

    def get_document_names(self, positions: Array) -> pa.Array:
        """Return the name of the document that contains each position."""

        def read_names(shard: Shard, shard_positions: Array, _: Array) -> pa.Array:
            document_starts = to_numpy(shard.documents["start"])
            rows = np.searchsorted(document_starts, shard.starts[shard_positions], "right") - 1
            return shard.documents["name"].combine_chunks().take(rows)

        return self.gather_strings(positions, read_names)

    def gather_strings(
        self, positions: Array, read: Callable[[Shard, Array, Array], pa.Array]
    ) -> pa.Array:
        """Return a string for each position.

        `read` receives a shard, the positions relative to it, and their indexes in `positions`.
        """

        def read_shard(shard_index: int, shard_positions: Array, rows: Array) -> pa.Array:
            return read(self.shards[shard_index], shard_positions, rows)

        chunks, chunk_rows = [to_arrow_strings([])], [np.empty(0, np.int64)]
        for rows, strings in self._map_positions(positions, read_shard):
            chunks.append(strings)
            chunk_rows.append(rows)
        return pa.concat_arrays(chunks).take(invert_permutation(np.concatenate(chunk_rows)))

    def _map_positions(
        self, positions: Array, read: Callable[[int, Array, Array], Result]
    ) -> Iterator[tuple[Array, Result]]:
        """Yield, for each shard, the indexes of its `positions` and the result of `read`."""

        def read_partition(partition: tuple[int, Array]) -> tuple[Array, Result]:
            shard_index, rows = partition
            shard_positions = self.to_shard_positions(shard_index, positions[rows])
            return rows, read(shard_index, shard_positions, rows)

        return self.workers.map_distributed(read_partition, self._partition_positions(positions))

    def group_by_shard(self, positions: Array) -> Iterator[tuple[int, Array, Array]]:
        """Yield a shard's index, the indexes of its `positions`, and those relative to it."""
        for shard_index, rows in self._partition_positions(positions):
            yield shard_index, rows, self.to_shard_positions(shard_index, positions[rows])

    def to_shard_positions(self, shard_index: int, positions: Array) -> Array:
        """Convert corpus positions to token indexes in their shard."""
        return np.asarray(positions - self.offsets[shard_index])

    def _partition_positions(self, positions: Array) -> Iterator[tuple[int, Array]]:
        sorted_positions, order = sort_with_order(positions.astype(np.int64, copy=False))
        boundaries = sorted_positions.searchsorted(self.offsets)
        for shard_index in np.flatnonzero(np.diff(boundaries)).tolist():
            yield shard_index, order[boundaries[shard_index] : boundaries[shard_index + 1]]

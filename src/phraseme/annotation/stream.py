"""Annotating files, an index or a DataFrame, one batch at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.annotation.annotation import Annotation
from phraseme.annotation.annotator import AnnotatedBatch, Annotator
from phraseme.annotation.arguments import AnnotatorArguments, SparkDataFrame
from phraseme.annotation.cache import get_annotator
from phraseme.annotation.chunks import DocumentChunk
from phraseme.annotation.columns import decode_names
from phraseme.annotation.inputs import AnnotationInput
from phraseme.annotation.pretokenized import tag_pretokenized
from phraseme.corpus.corpus import Corpus
from phraseme.corpus.export import convert_shard_to_block
from phraseme.corpus.language_filter import LanguageCounts, LanguageTally, find_foreign_paragraphs
from phraseme.corpus.main_language import (
    SAMPLE_SIZE,
    TextSample,
    peek_text_sample,
    require_main_language,
)
from phraseme.corpus.reading import find_index, open_corpus, open_index
from phraseme.corpus.shard import Shard, build_shard
from phraseme.formats.input_report import InputReport
from phraseme.formats.sources import Passage
from phraseme.formats.tagged.blocks import Block
from phraseme.formats.tagged.expressions import ExpressionTable
from phraseme.languages import LanguagePack, has_user_packs
from phraseme.languages.detection import detect_language
from phraseme.languages.foreign_text import SpansByText
from phraseme.runtime.arrays import (
    Array,
    expand_ranges,
    join_columns,
    map_distinct,
    to_arrow_strings,
    to_numpy,
)
from phraseme.runtime.workers import Workers
from phraseme.tagging.loading import is_external_tagger

Result = TypeVar("Result")

# The approximate time in which a new process loads an annotator, and each entry of its lexicon.
START_SECONDS, SECONDS_PER_ENTRY = 0.8, 40e-6


class RawBatch(NamedTuple):
    """Raw passages, their texts with masked line wraps, and the foreign paragraphs in those."""

    passages: list[Passage]
    texts: list[str]
    foreign_spans: SpansByText


InputBatch: TypeAlias = list[Passage] | Shard
PreparedBatch: TypeAlias = RawBatch | InputBatch
# From a match's category and UPOS tags to its label in a file.
LabelFunction: TypeAlias = Callable[[str, tuple[str, ...]], str]


@dataclass(frozen=True)
class AnnotationStream:
    """An annotator and its unread input. Only one of the `iter_` methods can be called.

    Foreign paragraphs have no matches, and are counted in `tally`. Without one, none is foreign.
    """

    annotator: Annotator
    batches: Iterable[InputBatch]
    workers: Workers
    tally: LanguageTally | None = None

    def iter_chunks(self) -> Iterator[DocumentChunk]:
        """Yield the original text with character spans."""
        annotate = partial(_annotate_to_chunks, self.annotator)
        return chain.from_iterable(self._map_batches(annotate))

    def iter_blocks(self, get_label: LabelFunction) -> Iterator[Block]:
        """Yield tagged sentences with token annotations. Tagged input keeps its comments."""
        annotate = partial(_annotate_to_block, self.annotator, get_label)
        sentence_count = 0
        for block, is_tagged_input in self._map_batches(annotate):
            if not is_tagged_input:
                block = _set_sentence_ids(block, sentence_count + 1)
            sentence_count += len(block.comments)
            if len(block):
                yield block

    def _map_batches(self, annotate: Callable[[PreparedBatch], Result]) -> Iterator[Result]:
        workers, tally = self.workers, self.tally
        annotate_batch = partial(_annotate_batch, self.annotator, annotate, tally is not None)
        # A child process would lack the user's language packs, and the mapped files of an index.
        if has_user_packs() or isinstance(self.batches, Sequence):
            results = workers.map_distributed(annotate_batch, self.batches)
        else:
            start_seconds = START_SECONDS + SECONDS_PER_ENTRY * len(self.annotator.lexicon or ())
            results = workers.map_gil_bound(annotate_batch, self.batches, start_seconds)
        for result, counts in results:
            if tally and counts:
                tally.add(counts)
            yield result
        if tally:
            tally.finish()


def open_stream(source: AnnotationInput) -> AnnotationStream:
    """Read enough of the input to select the annotator."""
    sources, language, options = source.sources, source.language, source.read_options
    if isinstance(sources, Corpus):
        corpus = open_corpus(sources, language, options)
    elif index_path := find_index(sources):
        corpus = open_index(index_path, language, options)
    else:
        return _open_file_stream(source, sources)
    source.report.extend(corpus.report)
    # The lexicon's entries must be tokenized and lemmatized as the corpus was.
    arguments = source.arguments.copy()
    arguments["tagger"] = None if is_external_tagger(corpus.tagger_spec) else corpus.tagger_spec
    arguments["corrections"] = corpus.corrections_path
    annotator = get_annotator(corpus.language.code, lambda: corpus.language, arguments)
    return AnnotationStream(annotator, corpus.shards, options.workers)


def _open_file_stream(source: AnnotationInput, sources: Iterable[Path | str]) -> AnnotationStream:
    # Wrapped lines and empty documents are kept, so that spans are offsets in the original.
    options = replace(source.read_options, lines=True, keep_empty=True, language=source.language)
    batches = options.iter_batches(sources, source.report)
    sample = peek_text_sample(batches, 1 if source.language else SAMPLE_SIZE)
    is_detected = False

    def detect_main_language() -> LanguagePack:
        nonlocal is_detected
        is_detected = sample.is_raw
        return require_main_language(sample) if sample.is_raw else detect_language(sample.text)

    annotator = get_annotator(source.language, detect_main_language, source.arguments)
    tally = LanguageTally(annotator.language, is_detected, source.report)
    is_single_line = isinstance(sources, list) and len(sources) == 1 and _is_single_line(sources[0])
    return AnnotationStream(
        annotator, sample.batches, options.workers, None if is_single_line else tally
    )


def _is_single_line(source: object) -> bool:
    """Whether `source` is one line of text. A caller who passes it expects it to be annotated."""
    return isinstance(source, str) and len(source.strip().splitlines()) < 2


def annotate_string(
    text: str, language: str | None, arguments: AnnotatorArguments
) -> tuple[Annotation, list[str]]:
    """Return the annotation of one text, and any warning about its foreign paragraphs."""
    annotator = get_annotator(language, lambda: require_main_language(TextSample(text)), arguments)
    if _is_single_line(text):
        return annotator(text), []
    tally = LanguageTally(annotator.language, False, InputReport())
    [annotation] = _annotate_strings(annotator, [text], tally)
    tally.finish()
    return annotation, tally.report.warnings


def _annotate_strings(
    annotator: Annotator, texts: list[str], tally: LanguageTally | None = None
) -> list[Annotation]:
    passages = [Passage(index, f"text {index + 1}", text) for index, text in enumerate(texts)]
    batch, counts = _prepare_raw_batch(annotator, passages, is_filtered=True)
    if tally and counts:
        tally.add(counts)
    chunks = _annotate_to_chunks(annotator, batch) if texts else []
    return [chunk.annotation for chunk in chunks]


def annotate_dataframe(
    frame: object, language: str | None, text_column: str | None, arguments: AnnotatorArguments
) -> SparkDataFrame:
    """Return a Spark DataFrame with the added column `expressions`."""
    from phraseme.spark import dataframes

    column = dataframes.select_text_column(frame, text_column)

    def detect_main_language() -> LanguagePack:
        return require_main_language(TextSample(dataframes.sample_dataframe_text(frame, column)))

    annotate = partial(_annotate_strings, get_annotator(language, detect_main_language, arguments))
    result: SparkDataFrame = dataframes.add_annotation_column(frame, column, annotate)
    return result


def _annotate_batch(
    annotator: Annotator,
    annotate: Callable[[PreparedBatch], Result],
    is_filtered: bool,
    batch: InputBatch,
) -> tuple[Result, LanguageCounts | None]:
    if isinstance(batch, Shard) or not batch[0].is_raw:
        return annotate(batch), None
    raw_batch, counts = _prepare_raw_batch(annotator, list(batch), is_filtered)
    return annotate(raw_batch), counts


def _prepare_raw_batch(
    annotator: Annotator, passages: list[Passage], is_filtered: bool
) -> tuple[RawBatch, LanguageCounts | None]:
    texts = [annotator.mask_wraps(passage.text) for passage in passages]
    if not is_filtered:
        return RawBatch(passages, texts, {}), None
    sections = {passage.section for passage in passages}
    masked_sections = {section: annotator.mask_wraps(section) for section in sections}
    masked = [
        passage
        if text is passage.text and not passage.section
        else replace(passage, text=text, section=masked_sections[passage.section])
        for passage, text in zip(passages, texts, strict=True)
    ]
    spans, counts = find_foreign_paragraphs(masked, annotator.language)
    return RawBatch(passages, texts, spans), counts


def _annotate_to_chunks(annotator: Annotator, batch: PreparedBatch) -> list[DocumentChunk]:
    if isinstance(batch, Shard):
        annotated = annotator.annotate_tagged(batch)
        return _split_shard(batch, annotated, annotator.compute_byte_spans(annotated))
    if isinstance(batch, RawBatch):
        all_columns, offsets = annotator.annotate_to_columns(batch.texts, batch.foreign_spans)
        return [
            DocumentChunk(passage.document, passage.name, passage.metadata, passage.text, columns)
            for passage, columns in zip(batch.passages, all_columns.split(offsets), strict=True)
        ]
    shard = build_shard(batch, None)
    annotated, ranges = _annotate_pretokenized(annotator, _concatenate_blocks(batch))
    spans = np.column_stack([shard.starts[ranges[:, 0]], shard.get_end_offsets(ranges[:, 1])])
    return _split_shard(shard, annotated, spans)


def _annotate_to_block(
    annotator: Annotator, get_label: LabelFunction, batch: PreparedBatch
) -> tuple[Block, bool]:
    """Return the annotated block, and whether it came from a tagged file."""
    is_tagged_input = False
    if isinstance(batch, Shard):
        annotated = annotator.annotate_tagged(batch)
        block, ranges = convert_shard_to_block(batch, 1), annotated.runs.ranges
    elif isinstance(batch, RawBatch):
        annotated, _ = annotator.annotate_texts(batch.texts, batch.foreign_spans)
        shard = Shard(**vars(annotated.text), documents=pa.table({}))
        block, ranges = convert_shard_to_block(shard, 1), annotated.runs.ranges
    else:
        block, is_tagged_input = _concatenate_blocks(batch), True
        annotated, ranges = _annotate_pretokenized(annotator, block)
    expressions = _build_expression_table(block, annotated, ranges)
    if not annotator.detector.options.overlaps:
        # Two disjoint matches of segmented tokens may cover the same tokens of the file.
        expressions = expressions.drop_duplicates()

    def get_row_label(row: str) -> str:
        tags, _, category = row.partition("\n")
        return get_label(category, tuple(tags.split("\t")))

    tags = expressions.join_words(block["upos"].filter(block.is_word), "\t")
    labels = map_distinct(get_row_label, join_columns(tags, "\n", expressions.labels))
    return block.with_expressions(replace(expressions, labels=labels)), is_tagged_input


def _build_expression_table(
    block: Block, annotated: AnnotatedBatch, ranges: Array
) -> ExpressionTable:
    """Label each match by its category. `ranges` are its runs, as word indexes in `block`."""
    result, run_lengths = annotated.scored_matches, ranges[:, 1] - ranges[:, 0] + 1
    word_indexes, run_offsets = expand_ranges(ranges[:, 0], run_lengths)
    offsets = run_offsets[annotated.runs.offsets]
    sentences = np.searchsorted(block.word_offsets, word_indexes[offsets[:-1]], "right") - 1
    name_ids, names = decode_names(result.names)
    categories = to_arrow_strings([name["category"] for name in names]).take(name_ids)
    return ExpressionTable(categories, sentences, word_indexes, offsets).drop_repeated_words()


def _annotate_pretokenized(annotator: Annotator, block: Block) -> tuple[AnnotatedBatch, Array]:
    """Return the result, and its runs as (run_count, 2) token indexes in `block`."""
    tagger = None if annotator.given_tags else annotator.tagger
    text, input_indexes = tag_pretokenized(block, tagger, annotator.segmentation)
    annotated = annotator.annotate_tagged(text)
    return annotated, input_indexes[annotated.runs.ranges]


def _concatenate_blocks(batch: list[Passage]) -> Block:
    return Block.concatenate([passage.block for passage in batch if passage.block is not None])


def _split_shard(shard: Shard, annotated: AnnotatedBatch, byte_spans: Array) -> list[DocumentChunk]:
    starts = to_numpy(shard.documents["start"]).astype(np.int64)
    byte_ranges = pairwise([*starts.tolist(), len(shard.text)])
    texts = (shard.text[start:end].decode() for start, end in byte_ranges)
    all_columns, offsets = annotated.to_columns(byte_spans.astype(np.int64), shard.text, starts)
    results = all_columns.split(offsets)
    return [
        DocumentChunk(row["document"], row["name"], row["metadata"], text, columns)
        for row, text, columns in zip(shard.documents.to_pylist(), texts, results, strict=True)
    ]


def _set_sentence_ids(block: Block, first_id: int) -> Block:
    """Replace each sentence's `sent_id` by `source_sent_id`.

    PARSEME's validator derives a `sent_id` from it, and rejects a sentence that then has two.
    """
    ids = np.arange(len(block.comments)) + first_id
    other_comments = pc.replace_substring_regex(block.comments, r"^[^\n]*\n", "")
    id_comments = join_columns("# source_sent_id = . . ", ids, "\n")
    return replace(block, comments=join_columns(id_comments, other_comments))

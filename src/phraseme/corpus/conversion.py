"""Streaming any input as tagged blocks, which every tagged format can write."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from phraseme.corpus.export import convert_shard_to_block
from phraseme.corpus.language_filter import LanguageCounts, LanguageTally, find_foreign_paragraphs
from phraseme.corpus.options import CorpusReadOptions
from phraseme.corpus.reading import (
    PreparedInput,
    create_guard,
    find_index,
    open_index,
    prepare_input,
)
from phraseme.corpus.shard import Shard
from phraseme.errors import PhrasemeError
from phraseme.formats.guard import OutputGuard
from phraseme.formats.input_report import InputReport, describe_foreign_text
from phraseme.formats.output_record import record_corpus_output
from phraseme.formats.sources import Passage, Sources
from phraseme.formats.tables import write_bytes, write_output
from phraseme.formats.tagged.blocks import Block
from phraseme.formats.tagged.registry import TAGGED_FORMATS, get_format, lookup_format
from phraseme.languages.detection import describe_detection_failure
from phraseme.options.values import File
from phraseme.runtime.workers import MAX_SHARD_SIZE, Workers

# Columns of strings take ten times the memory of their text, so batches are smaller than shards.
MAX_BATCH_SIZE = MAX_SHARD_SIZE // 4


def select_corpus_format(path: Path | None, to: str | None, default: str | None = None) -> str:
    """Return the tagged format that `to` names, or else the extension of `path`, or `default`."""
    if to:
        return get_format(to)
    if format_name := (path and lookup_format(path.suffix)) or default:
        return format_name
    raise PhrasemeError(
        f"{path} does not name a format. Set `to` to one of {', '.join(TAGGED_FORMATS)}."
    )


def iter_tagged_blocks(
    sources: Iterable[Path | str],
    language: str | None,
    options: CorpusReadOptions,
    report: InputReport,
    retag: bool = False,
) -> Iterator[Block]:
    """Tag raw text, and pass tagged text through with all its columns and comments.

    With `retag`, tagged files get new lemmas and tags. `report` is filled in as the blocks are
    consumed.
    """
    if options.shard_size > MAX_BATCH_SIZE:
        options = replace(options, shard_size=MAX_BATCH_SIZE)
    parts: Iterable[Shard | Block]
    if index_path := find_index(sources):
        corpus = open_index(index_path, language, options)
        report.extend(corpus.report)
        parts, corrections = corpus.shards, None
    else:
        prepared = prepare_input(sources, language, options, report)
        parts = _tag_batches(prepared, options.workers, report, retag)
        corrections = prepared.corrections

    def convert_to_block(numbered_part: tuple[Shard | Block, int]) -> Block:
        part, first_sentence = numbered_part
        block = convert_shard_to_block(part, first_sentence) if isinstance(part, Shard) else part
        return corrections.apply(block) if corrections else block

    return options.workers.map(convert_to_block, _add_sentence_numbers(parts))


def _tag_batches(
    prepared: PreparedInput, workers: Workers, report: InputReport, retag: bool
) -> Iterator[Shard | Block]:
    """Tag the whole input. A conversion loses no text, so foreign paragraphs get only a notice."""

    def tag_batch(batch: list[Passage]) -> list[Shard | Block]:
        blocks = [passage.block for passage in batch if passage.block is not None]
        if not blocks:
            shard = prepared.tag_batch(batch)
            return [shard] if shard else []
        if not retag:
            return [*blocks]
        if not prepared.tagger:
            raise PhrasemeError(describe_detection_failure())
        return list(map(prepared.tagger.retag, blocks))

    def tag_and_count(batch: list[Passage]) -> tuple[list[Shard | Block], LanguageCounts]:
        return tag_batch(batch), find_foreign_paragraphs(batch, prepared.language).counts

    tally = LanguageTally(prepared.language, prepared.is_detected, InputReport())
    for parts, counts in workers.map(tag_and_count, prepared.batches):
        tally.add(counts)
        yield from parts
    tally.finish()
    if foreign := tally.report.foreign:
        description = describe_foreign_text(foreign)
        report.notices.append(f"Tagged {description}, as {prepared.language.name}.")


def _add_sentence_numbers(parts: Iterable[Shard | Block]) -> Iterator[tuple[Shard | Block, int]]:
    """Pair each part with the 1-based number of its first sentence."""
    first_sentence = 1
    for part in parts:
        yield part, first_sentence
        first_sentence += len(part.sentence_offsets) - 1


def serialize_blocks(blocks: Iterator[Block], path: Path | None, to: str | None) -> Iterator[bytes]:
    """Serialize in the format of `to` or `path`; by default CoNLL-U, or CUPT if MWEs are marked."""
    first = next(blocks, None)
    if first is None:
        raise PhrasemeError("There are no words in the input. Pass some plain text.")
    format_name = select_corpus_format(path, to, "cupt" if "mwe" in first.columns else "conllu")
    return TAGGED_FORMATS[format_name].write(chain([first], blocks))


def write_tagged_corpus(path: Path, chunks: Iterator[bytes], guard: OutputGuard) -> None:
    """Write a tagged copy of the inputs of `guard`. A directory of such files is a corpus."""
    write_bytes(path, chunks)
    if not guard.contains(path):
        record_corpus_output(path)


def convert_corpus(
    source: Path,
    output: Path,
    to: str | None,
    language: str | None,
    options: CorpusReadOptions,
    guard: OutputGuard,
) -> list[str]:
    """Write `source` in the tagged format of `to` or `output`. Return the input's warnings."""
    serialize, report = TAGGED_FORMATS[select_corpus_format(output, to)].write, InputReport()
    blocks = iter_tagged_blocks([source], language, options, report)
    write_tagged_corpus(output, serialize(blocks), guard)
    return report.warnings


def tag_sources(
    text: Sources,
    language: str | None,
    options: CorpusReadOptions,
    output: File | BinaryIO | None,
    to: str | None,
) -> tuple[str | None, list[str]]:
    """Tag `text` into `output`. Return the result if `output` is None, and the input's warnings."""
    sources, report = options.resolve_sources(text, prefer_text=True), InputReport()
    path = Path(output) if isinstance(output, str | os.PathLike) else None
    guard = create_guard(sources, options)
    if path:
        guard.check(path)
    blocks = iter_tagged_blocks(sources, language, options, report, retag=True)
    if not path:
        return write_output(serialize_blocks(blocks, None, to), output), report.warnings
    write_tagged_corpus(path, serialize_blocks(blocks, path, to), guard)
    return None, report.warnings

"""The first pass: read, tokenize and tag a corpus, or open one that is already tagged."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TypeVar

from phraseme.corpus.cache_directory import (
    CacheDirectory,
    persist_shards_on_interrupt,
    transform_shards,
)
from phraseme.corpus.cache_keys import compute_shard_name, compute_tagging_key
from phraseme.corpus.checksum import compute_text_checksum
from phraseme.corpus.corpus import Corpus
from phraseme.corpus.index import is_index, load_index
from phraseme.corpus.language_filter import LanguageCounts, LanguageTally, remove_foreign_paragraphs
from phraseme.corpus.main_language import (
    SAMPLE_SIZE,
    MainLanguageError,
    find_taggable_language,
    peek_text_sample,
    require_main_language,
)
from phraseme.corpus.options import CorpusReadOptions
from phraseme.corpus.shard import Shard, apply_corrections, build_shard
from phraseme.corpus.store import ShardReference, StoredShards, ensure_shard_stored, load_text
from phraseme.errors import PhrasemeError
from phraseme.formats.guard import OutputGuard
from phraseme.formats.input_report import EmptyCorpusError, InputReport, describe_foreign_text
from phraseme.formats.sources import Passage, ResolvedSource, Sources, get_source_paths, is_url
from phraseme.formats.text import STANDARD_INPUT, get_display_name
from phraseme.languages import LanguagePack, require_language, resolve_language
from phraseme.languages.detection import describe_detection_failure, detect_language
from phraseme.runtime.cache import clear_caches
from phraseme.runtime.workers import pop_all
from phraseme.tagging.built_in import BuiltInTagger
from phraseme.tagging.corrections import Corrections
from phraseme.tagging.protocol import Tagger

Result = TypeVar("Result")


@dataclass(frozen=True)
class PreparedInput:
    """Batches that are ready to be tagged. `tagger` is None for a language without one.

    `is_detected` if no argument set the language.
    """

    language: LanguagePack
    tagger: Tagger | None
    corrections: Corrections | None
    batches: Iterator[list[Passage]]
    is_detected: bool = False

    def tag_batch(self, batch: list[Passage]) -> Shard | None:
        """Tag a batch, without corrections. Return None if it has no tokens."""
        is_raw = batch[0].is_raw
        if is_raw and not self.tagger:
            raise PhrasemeError(f"{batch[0].name} is raw text. {describe_detection_failure()}")
        if self.tagger is None or isinstance(self.tagger, BuiltInTagger):
            shard = build_shard(batch, self.tagger)
            return shard if len(shard.type_ids) else None
        if is_raw:
            blocks = self.tagger.parse([passage.text for passage in batch])
            parsed = zip(batch, blocks, strict=True)
            batch = [replace(passage, block=block) for passage, block in parsed if len(block)]
        return build_shard(batch, None) if batch else None

    def build_corrected_shard(self, batch: list[Passage]) -> Shard | None:
        """Tag a batch and apply the corrections. Return None if it has no tokens."""
        shard = self.tag_batch(batch)
        return apply_corrections(shard, self.corrections) if shard and self.corrections else shard


def open_corpus(
    source: Sources | Corpus, language: str | None, options: CorpusReadOptions
) -> Corpus:
    """Return the corpus for paths, texts, an index or a `Corpus`.

    Raises:
        PhrasemeError: If `source` is already tagged, and `language` or `options` conflict with it.
    """
    if isinstance(source, Corpus):
        return _apply_options(source, "the corpus", language, options)
    return read_corpus(options.resolve_sources(source), language, options)


def read_corpus(
    sources: Iterable[Path | str], language: str | None, options: CorpusReadOptions
) -> Corpus:
    """Read and tag resolved sources, in memory or in a cache directory, or open an index."""
    if index_path := find_index(sources):
        return open_index(index_path, language, options)
    paths = get_source_paths(sources)
    urls = list(map(str, filter(is_url, sources))) if isinstance(sources, list) else []
    # Standard input cannot be read again, so a run on it cannot be resumed.
    source_keys = [] if STANDARD_INPUT in paths else [str(path.resolve()) for path in paths] + urls

    def read(language: str | None) -> Corpus:
        report = InputReport()
        prepared = prepare_input(sources, language, options, report)
        shards = _tag_input(prepared, options, source_keys, report)
        with persist_shards_on_interrupt(shards):
            check_not_empty(shards, report)
            names = ["-" if path == STANDARD_INPUT else get_display_name(path) for path in paths]
            return Corpus(
                prepared.language,
                shards,
                options.workers,
                names + urls,
                provenance=options.provenance,
                report=report,
                guard=create_guard(paths, options),
            )

    return read_in_main_language(read, sources, language)


def read_in_main_language(
    read: Callable[[str | None], Result], sources: Iterable[object], language: str | None
) -> Result:
    """Call `read(language)`, and again if the start of `sources` was not in their main language."""
    try:
        return read(language)
    except MainLanguageError as error:
        is_repeatable = isinstance(sources, list) and not any(
            path == STANDARD_INPUT or path.is_fifo() for path in get_source_paths(sources)
        )
        if not (is_repeatable and find_taggable_language(error.code)):
            raise
        language = error.code
    return read(language)


def create_guard(corpus: object, options: CorpusReadOptions) -> OutputGuard:
    """Return the guard for everything that reading `corpus` with `options` opens."""
    return OutputGuard.from_arguments(
        corpus=corpus, tagger=options.tagger, corrections=options.corrections
    )


def find_index(sources: Iterable[object]) -> Path | None:
    """Return the path of the index among resolved sources, which must be the only source."""
    path = next(filter(is_index, get_source_paths(sources)), None)
    if path and len(list(sources)) > 1:
        name = get_display_name(path)
        raise PhrasemeError(f"{name} is an index, which is already tagged. Pass it by itself.")
    return path


def open_index(path: Path, language: str | None, options: CorpusReadOptions) -> Corpus:
    """Open an index as a corpus. Raise if `language` or `options` conflict with it."""
    stored, name = load_index(path), get_display_name(path)
    corpus = Corpus(
        stored.language,
        stored.shards,
        options.workers,
        [name],
        provenance=stored.provenance,
        report=stored.report,
        guard=create_guard(path, options),
    )
    if stored.checksum:
        corpus.checksum = stored.checksum
    return _apply_options(corpus, f"the index {name}", language, options)


def _apply_options(
    corpus: Corpus, subject: str, language: str | None, options: CorpusReadOptions
) -> Corpus:
    """Check the arguments against a tagged corpus. Corrections apply to one that has none."""
    recorded, requested = corpus.provenance, options.provenance
    check_language(language, corpus.language, subject)
    recorded.check_resource("tagger", requested.tagger, subject)
    recorded.check_read_options(options.recorded_options, subject)
    if recorded.corrections or not requested.correction_table:
        recorded.check_resource("corrections", requested.corrections, subject)
        return corpus
    correct_shard = partial(apply_corrections, corrections=requested.correction_table)
    corrected = corpus.with_shards(transform_shards(corpus.shards, correct_shard, corpus.workers))
    corrected.provenance = replace(recorded, corrections=requested.corrections)
    corrected.guard = create_guard(corpus, options)
    return corrected


def check_language(requested: str | None, actual: LanguagePack, subject: str) -> None:
    """Raise if the argument `language` names another language than that of `subject`."""
    if requested and resolve_language(requested).code != actual.code:
        raise PhrasemeError(
            f"`language` is {requested!r}, but the language of {subject} is {actual.name} "
            f"({actual.code!r}). Omit `language`."
        )


def prepare_input(
    sources: Iterable[ResolvedSource],
    language: str | None,
    options: CorpusReadOptions,
    report: InputReport,
    input_names: Sequence[str] = (),
) -> PreparedInput:
    """Read enough of `sources` to select the language and the tagger.

    `input_names` name the input in an error, if `sources` does not hold the paths as typed.
    """
    provenance = options.provenance
    corrections = provenance.correction_table
    is_detected = not (language or provenance.custom_tagger)
    batches = options.with_language(language).iter_batches(sources, report)
    sample = peek_text_sample(batches, SAMPLE_SIZE if is_detected else 1)
    if not sample.text:
        names = input_names or list(map(get_display_name, get_source_paths(sources)))
        raise EmptyCorpusError.from_report(", ".join(names[:3]) or "the input", report)
    is_raw = sample.is_raw
    if provenance.custom_tagger:
        pack = provenance.custom_tagger.language
        check_language(language, pack, f"the tagger {options.tagger}")
    elif language:
        pack = require_language(language) if is_raw else resolve_language(language)
    else:
        pack = require_main_language(sample) if is_raw else detect_language(sample.text)
    tagger = provenance.select_tagger(pack)
    return PreparedInput(pack, tagger, corrections, sample.batches, is_detected and is_raw)


def _tag_input(
    prepared: PreparedInput, options: CorpusReadOptions, source_keys: list[str], report: InputReport
) -> Sequence[Shard]:
    """Tag all batches. The shards stay in memory if the text is small enough."""
    workers = options.workers
    consumed: deque[list[Passage]] = deque()
    size = 0
    while size <= workers.max_in_memory_characters and (batch := next(prepared.batches, None)):
        consumed.append(batch)
        size += sum(passage.size for passage in batch)
    prepared = replace(prepared, batches=chain(pop_all(consumed), prepared.batches))
    if size <= workers.max_in_memory_characters:
        return _map_filtered_batches(workers.map, prepared.build_corrected_shard, prepared, report)
    cache = CacheDirectory(source_keys)
    with cache.persist_on_interrupt():
        return replace(store_shards(prepared, options, cache.path, report), owner=cache)


def store_shards(
    prepared: PreparedInput, options: CorpusReadOptions, directory: Path, report: InputReport
) -> StoredShards:
    """Tag and store the batches whose shards are not in `directory` yet."""
    tagging_key = compute_tagging_key(prepared.language, options.provenance)
    # An open reader cannot be sent to a Spark task.
    build = replace(prepared, batches=iter(())).build_corrected_shard

    def store_batch(batch: list[Passage]) -> tuple[ShardReference, tuple[int, int]] | None:
        name = compute_shard_name(tagging_key, batch)
        if not ensure_shard_stored(directory, name, partial(build, batch)):
            return None
        # Later, the text of a large corpus would have to be read from the disk again.
        checksum = compute_text_checksum(load_text(directory / name))
        return ShardReference(name, batch[0].document), checksum

    results = _map_filtered_batches(options.workers.map_distributed, store_batch, prepared, report)
    clear_caches()
    references = [reference for reference, _ in results]
    return StoredShards(directory, references, text_checksums=[checksum for _, checksum in results])


def _map_filtered_batches(
    map_batches: Callable[..., Iterator[tuple[Result | None, LanguageCounts]]],
    function: Callable[[list[Passage]], Result | None],
    prepared: PreparedInput,
    report: InputReport,
) -> list[Result]:
    """Apply `function` to each batch without its foreign paragraphs, which go into `report`."""
    language, results = prepared.language, []

    def filter_and_apply(batch: list[Passage]) -> tuple[Result | None, LanguageCounts]:
        passages, counts = remove_foreign_paragraphs(batch, language)
        return function(passages) if passages else None, counts

    tally = LanguageTally(language, prepared.is_detected, report)
    for result, counts in map_batches(filter_and_apply, prepared.batches):
        tally.add(counts)
        if result is not None:
            results.append(result)
    tally.finish()
    return results


def check_not_empty(shards: Sequence[object], report: InputReport) -> None:
    """Raise if tagging produced no shard."""
    if shards:
        return
    if report.foreign:
        raise PhrasemeError(
            f"No text is in the corpus's language: found {describe_foreign_text(report.foreign)}. "
            "Change `language`, or pass a `tagger` for that language."
        )
    raise PhrasemeError("There are no words in the input. Pass some plain text.")

"""Building an index, and adding to one."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from phraseme.corpus.cache_keys import compute_content_name
from phraseme.corpus.corpus import Corpus
from phraseme.corpus.fingerprints import (
    compute_fingerprint,
    find_indexed_files,
    get_fingerprints,
    infer_fingerprints,
)
from phraseme.corpus.index import (
    FileFingerprint,
    StoredIndex,
    is_index,
    load_index,
    lock_index,
    write_manifest,
)
from phraseme.corpus.options import CorpusReadOptions
from phraseme.corpus.provenance import Provenance
from phraseme.corpus.reading import (
    check_language,
    check_not_empty,
    create_guard,
    find_index,
    open_corpus,
    open_index,
    prepare_input,
    read_in_main_language,
    store_shards,
)
from phraseme.corpus.shard import Shard
from phraseme.corpus.store import (
    ShardReference,
    StoredShards,
    ensure_shard_stored,
    write_text_checksum,
)
from phraseme.errors import PhrasemeError
from phraseme.formats.input_report import EmptyCorpusError, InputReport
from phraseme.formats.listing import InputFile
from phraseme.formats.sources import ResolvedSource, Sources, get_source_paths, list_inputs
from phraseme.formats.text import get_display_name
from phraseme.runtime.spill import translate_write_errors


class _Target(NamedTuple):
    """The index being written. `existing` is its content if text is being added to it."""

    directory: Path
    name: str
    existing: StoredIndex | None
    fingerprints: list[FileFingerprint]


def build_index(
    source: Sources | Corpus,
    output: Path,
    language: str | None,
    options: CorpusReadOptions,
    add: bool,
) -> Corpus:
    """Store `source` as the index `output`, or with `add` append it to that index."""
    sources = source if isinstance(source, Corpus) else options.resolve_sources(source)
    directory, name = output.absolute(), get_display_name(output)
    guard = create_guard(sources, options)
    guard.check(output)
    if options.corrections and Path(options.corrections).is_fifo():
        raise PhrasemeError("`corrections` is a pipe, which an index cannot copy. Pass a file.")
    if add and not is_index(directory):
        raise PhrasemeError(f"{name} is not an index. Omit `add`.")
    with lock_index(directory):
        existing = load_index(output) if add else None
        target = _Target(directory, name, existing, get_fingerprints(existing) if existing else [])
        if existing:
            check_language(language, existing.language, f"the index {name}")
        if isinstance(sources, Corpus):
            fingerprints = infer_fingerprints(sources.shards, directory)
            added = _copy_corpus(open_corpus(sources, language, options), fingerprints, target)
        elif index_path := find_index(sources):
            fingerprints = get_fingerprints(load_index(index_path))
            added = _copy_corpus(open_index(index_path, language, options), fingerprints, target)
        else:
            tag_sources = partial(_tag_sources, sources, options=options, target=target)
            added = read_in_main_language(tag_sources, sources, language)
        check_not_empty(added.shards, added.report)
        merged = _append(existing, added, target) if existing else added
        corpus = Corpus(
            merged.language,
            merged.shards,
            options.workers,
            [name],
            provenance=merged.provenance,
            report=merged.report,
            guard=create_guard([guard, output], options),
        )
        corpus.provenance = write_manifest(corpus, merged.shards, merged.fingerprints)
    # These concern this run only, so they are not stored.
    corpus.report.skipped += [
        file for file in added.report.skipped if file.reason == "already indexed"
    ]
    return corpus


def _tag_sources(
    sources: Iterable[Path | str], language: str | None, options: CorpusReadOptions, target: _Target
) -> StoredIndex:
    """Read and tag the sources that the index does not contain yet."""
    if target.existing:
        language = target.existing.language.code
        options = _apply_recorded_tagging(options, target.existing.provenance, target.name)
    report = InputReport()
    fingerprints: list[FileFingerprint] = []

    def iter_fingerprinted() -> Iterator[ResolvedSource]:
        for source in list_inputs(sources, report):
            if isinstance(source, InputFile) and (
                fingerprint := compute_fingerprint(source.name, source.path, target.directory)
            ):
                fingerprints.append(fingerprint)
            yield source

    inputs: Iterable[ResolvedSource] = iter_fingerprinted()
    if isinstance(sources, list):
        inputs = list(inputs)
        indexed_names = find_indexed_files(target.fingerprints, fingerprints)
        for name in sorted(indexed_names):
            report.skip(name, "already indexed")
        inputs = [
            source
            for source in inputs
            if not (isinstance(source, InputFile) and source.name in indexed_names)
        ]
    input_names = list(map(get_display_name, get_source_paths(sources)))
    try:
        prepared = prepare_input(inputs, language, options, report, input_names)
    except EmptyCorpusError as error:
        if any(file.reason == "already indexed" for file in report.skipped):
            raise _create_nothing_added_error(target, report) from error
        raise
    shards = store_shards(prepared, options, target.directory, report)
    # An archive is fingerprinted as a whole, but the report lists its members.
    read_paths = {path for name in report.files for path in (Path(name), *Path(name).parents)}
    fingerprints = [file for file in fingerprints if Path(file.name) in read_paths]
    return StoredIndex(prepared.language, shards, options.provenance, report, fingerprints)


def _apply_recorded_tagging(
    options: CorpusReadOptions, recorded: Provenance, index_name: str
) -> CorpusReadOptions:
    """Added text is tagged as the rest of the index was, if that is known."""
    if not recorded.is_recorded:
        return options
    recorded.check_resource("tagger", options.provenance.tagger, f"the index {index_name}")
    recorded.check_resource(
        "corrections", options.provenance.corrections, f"the index {index_name}"
    )
    return replace(
        options,
        tagger=recorded.tagger.spec if recorded.tagger else None,
        corrections=recorded.corrections.spec if recorded.corrections else None,
    )


def _copy_corpus(
    corpus: Corpus, fingerprints: list[FileFingerprint], target: _Target
) -> StoredIndex:
    """Store the shards of a corpus that is already tagged."""
    if existing := target.existing:
        _check_compatible(existing, corpus, target.name)
        if duplicates := find_indexed_files(target.fingerprints, fingerprints):
            raise PhrasemeError(
                f"{target.name} already has {min(duplicates)}. Add the source files instead."
            )

    def copy_shard(shard: Shard) -> ShardReference:
        name = compute_content_name(shard)
        ensure_shard_stored(target.directory, name, lambda: shard)
        return ShardReference(name, shard.first_document)

    shards = StoredShards(target.directory, list(corpus.workers.map(copy_shard, corpus.shards)))
    report = _merge_reports(InputReport(), corpus.report)
    return StoredIndex(corpus.language, shards, corpus.provenance, report, fingerprints)


def _check_compatible(existing: StoredIndex, added: Corpus, index_name: str) -> None:
    def get_tagging_key(provenance: Provenance) -> list[str | None]:
        resources = (provenance.tagger, provenance.corrections)
        return [
            (resource.checksum or resource.name) if resource else None for resource in resources
        ]

    is_comparable = existing.provenance.is_recorded and added.provenance.is_recorded
    if existing.language.code != added.language.code or (
        is_comparable and get_tagging_key(existing.provenance) != get_tagging_key(added.provenance)
    ):
        raise PhrasemeError(
            f"`corpus` differs from the index {index_name} in its language, tagger or "
            "corrections. Add the source files instead."
        )


def _append(existing: StoredIndex, added: StoredIndex, target: _Target) -> StoredIndex:
    """Return the content of `existing` followed by that of `added`."""
    old_references, new_references = existing.shards.references, added.shards.references
    if {shard.name for shard in new_references} <= {shard.name for shard in old_references}:
        raise _create_nothing_added_error(target, added.report)
    if not existing.checksum:  # Upgrade from format 1.
        with translate_write_errors(target.directory):
            for reference, shard in zip(old_references, existing.shards, strict=True):
                write_text_checksum(target.directory / reference.name, shard.text)
    document_count = existing.shards[-1].documents["document"][-1].as_py() + 1
    references = old_references + [
        ShardReference(name, document_count + first_document)
        for name, first_document in new_references
    ]
    provenance = replace(
        existing.provenance,
        read_options=existing.provenance.read_options + added.provenance.read_options,
        is_recorded=existing.provenance.is_recorded and added.provenance.is_recorded,
    )
    return StoredIndex(
        existing.language,
        StoredShards(target.directory, references),
        provenance,
        _merge_reports(existing.report, added.report),
        target.fingerprints + added.fingerprints,
    )


def _merge_reports(old: InputReport, new: InputReport) -> InputReport:
    """A file that both runs saw has the outcome of the newer run, unless the older one read it."""
    new_paths = set(map(os.path.abspath, [*new.files, *(file.name for file in new.skipped)]))
    skipped = [file for file in old.skipped if os.path.abspath(file.name) not in new_paths]  # noqa: PTH100
    skipped += [file for file in new.skipped if file.reason != "already indexed"]
    return InputReport(
        old.files + new.files, skipped, old.notices + new.notices, old.foreign + new.foreign
    )


def _create_nothing_added_error(target: _Target, report: InputReport) -> PhrasemeError:
    failures = [file.message for file in report.skipped if file.reason == "unreadable"]
    return PhrasemeError(
        " ".join([f"{target.name} already has this text. Nothing was added.", *failures[:3]])
    )

"""Finding and opening the corpus that a lexicon's metadata describes."""

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from phraseme.corpus.corpus import Corpus
from phraseme.corpus.options import CorpusReadOptions
from phraseme.corpus.provenance import (
    BUILT_IN_TAGGER_NAME,
    RECORDED_READ_OPTIONS,
    UNRECORDED_TAGGER_NAME,
)
from phraseme.corpus.reading import find_index, open_corpus, read_corpus
from phraseme.errors import PhrasemeError
from phraseme.formats.sources import Sources
from phraseme.formats.text import DEMO_DIRECTORY, DEMO_PREFIX
from phraseme.languages import CONFIG_FILE, install_language_pack, resolve_language


def locate_sources(names: list[str], lexicon_directory: Path | None = None) -> list[Path]:
    """Return the paths of a corpus that was recorded as `names`.

    Relative paths were typed in a working directory that is not recorded. The lexicon's directory
    and the directories above it are tried, then the current one. If none has every file, `names`
    are returned unchanged.
    """
    paths = [
        DEMO_DIRECTORY / Path(name).name if name.startswith(DEMO_PREFIX) else Path(name)
        for name in names
    ]
    directory = (lexicon_directory or Path()).resolve()
    for base in (directory, *directory.parents):
        if all(os.path.exists(base / path) for path in paths):  # noqa: PTH110
            # Relative paths stay relative, since they become the names of documents.
            is_relative = base.drive == Path.cwd().drive
            prefix = Path(os.path.relpath(base)) if is_relative else base
            return [prefix / path for path in paths]
    return paths


def install_recorded_language_pack(metadata: Mapping[str, Any], lexicon_directory: Path) -> None:
    """Install the pack that made a lexicon, unless it is gone or another one has been passed."""
    settings, code = metadata.get("settings"), metadata.get("language")
    name = settings.get("language_pack") if isinstance(settings, Mapping) else None
    if isinstance(name, str) and isinstance(code, str) and not resolve_language(code).is_user_pack:
        [directory] = locate_sources([name], lexicon_directory)
        if (directory / CONFIG_FILE).is_file():
            install_language_pack(directory)


def reopen_corpus(
    metadata: Mapping[str, Any],
    lexicon_directory: Path | None,
    source: Sources | Corpus | None,
    language: str | None,
    options: CorpusReadOptions,
) -> Corpus:
    """Open a lexicon's corpus with the tagger, corrections and read options in its `metadata`.

    `source`, `language` and the non-default `options` override what is recorded. An index or a
    `Corpus` keeps its own provenance.
    """
    if source is None:
        source = locate_sources(metadata.get("corpus") or [], lexicon_directory)
        advice = "For concordances and evidence, pass its path as `corpus`."
        if not source:
            raise PhrasemeError(f"This lexicon does not name its corpus. {advice}")
        if missing := next((path for path in source if not path.exists()), None):
            raise PhrasemeError(f"The corpus is no longer at {missing}. {advice}")
    language = language or metadata.get("language")
    # Lexicons of earlier versions have the tagger and the corrections among their settings.
    recorded = metadata.get("reading") or metadata.get("settings") or {}

    def fill_options(*names: str) -> CorpusReadOptions:
        values = {}
        for name in names:
            value = recorded.get(name)
            if getattr(options, name) or value in (BUILT_IN_TAGGER_NAME, UNRECORDED_TAGGER_NAME):
                continue
            if value and name in ("tagger", "corrections"):
                [path] = locate_sources([value], lexicon_directory)
                value = path if path.exists() else value
            if value:
                values[name] = value
        return replace(options, **values)

    if not isinstance(source, Corpus):
        sources = options.resolve_sources(source)
        if not find_index(sources):
            all_options = fill_options("tagger", "corrections", *RECORDED_READ_OPTIONS)
            return read_corpus(sources, language, all_options)
        source = read_corpus(sources, language, options)
    has_corrections = source.provenance.corrections is not None
    return open_corpus(
        source, language, options if has_corrections else fill_options("corrections")
    )


def is_recorded_corpus(metadata: Mapping[str, Any], corpus: Corpus) -> bool:
    """Whether `corpus` has the text that `metadata` describes. True if it records no checksum."""
    return metadata.get("corpus_checksum") in (None, corpus.checksum)


def redact_absolute_paths(metadata: Mapping[str, Any]) -> dict[str, Any]:
    """Return `metadata` with each absolute path shortened to its last components."""
    strings = _iter_strings(metadata)
    paths = {Path(string) for string in strings if os.path.isabs(string)}  # noqa: PTH117
    # Only the outermost directories are removed, so the files of a corpus keep distinct names.
    parents = {path.parent for path in paths if paths.isdisjoint(path.parents)}
    serialized = json.dumps(metadata)
    for parent in sorted(parents, key=lambda path: -len(path.parts)):
        if parent.name:
            serialized = serialized.replace(json.dumps(f"{parent}{os.sep}")[1:-1], "")
    return dict(json.loads(serialized))


def _iter_strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _iter_strings(item)

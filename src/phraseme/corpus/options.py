"""The options for reading and tagging a corpus."""

from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from phraseme.corpus.provenance import RECORDED_READ_OPTIONS, Provenance, TaggingResource
from phraseme.formats.files import FileReadOptions
from phraseme.formats.input_report import InputReport
from phraseme.formats.sources import (
    Passage,
    ResolvedSource,
    Source,
    Sources,
    read_batches,
    resolve_sources,
)
from phraseme.runtime.workers import Workers


@dataclass(frozen=True)
class CorpusReadOptions(FileReadOptions):
    """The file options, plus how to tag and with what resources. A subclass runs on Spark.

    Attributes:
        tagger: A model file, "spacy:MODEL" or "stanza:LANG". By default the language's own.
        corrections: A table of form, lemma and tag that overrides the tagger.
        jobs: The number of threads.
        memory: The memory limit, such as "2GB".
        shard_size: Characters per shard. 0 derives it from `memory`.
    """

    tagger: Source | None = None
    corrections: Source | None = None
    jobs: int | None = None
    memory: str | int | None = None
    shard_size: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "shard_size", self.shard_size or self.workers.shard_size)
        object.__setattr__(self, "job_count", Workers(self.jobs, self.memory).jobs)
        super().__post_init__()

    @cached_property
    def workers(self) -> Workers:
        """The workers that run this corpus's passes."""
        return Workers(self.jobs, self.memory)

    @property
    def recorded_options(self) -> dict[str, Any]:
        """The non-default options that determine which text is read from a file."""
        return {name: value for name in RECORDED_READ_OPTIONS if (value := getattr(self, name))}

    @cached_property
    def provenance(self) -> Provenance:
        """The provenance of a corpus that is read with these options."""
        return Provenance(
            TaggingResource.from_argument(self.tagger) if self.tagger else None,
            TaggingResource.from_argument(self.corrections) if self.corrections else None,
            (self.recorded_options,),
        )

    def with_language(self, language: str | None) -> Self:
        """Return a copy that shares `workers`, whose temporary files must outlive the copy."""
        options = copy(self)
        object.__setattr__(options, "language", language)
        object.__setattr__(options, "workers", self.workers)  # It may not be cached yet.
        return options

    def resolve_sources(self, sources: Sources, prefer_text: bool = False) -> Iterable[Path | str]:
        """Distinguish paths from texts, as `formats.sources.resolve_sources` does."""
        return resolve_sources(sources, prefer_text)

    def iter_batches(
        self, sources: Iterable[ResolvedSource], report: InputReport | None = None
    ) -> Iterator[list[Passage]]:
        """Read resolved sources. `report` is filled in as the batches are consumed."""
        return read_batches(sources, self, report)

"""The resolved input of one `annotate` call."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self, cast

from phraseme.annotation.arguments import AnnotateArguments, SparkDataFrame
from phraseme.annotation.user_lexicon import list_lexicon_files
from phraseme.corpus.corpus import Corpus
from phraseme.corpus.options import CorpusReadOptions
from phraseme.formats.guard import OutputGuard
from phraseme.formats.input_report import InputReport
from phraseme.formats.sources import Sources
from phraseme.options.shared import ReadingOptions
from phraseme.spark.engine import select_engine

# Larger batches leave a thread idle at the end, and their arrays do not fit the CPU cache.
DEFAULT_BATCH_CHARACTERS = 2_000_000


@dataclass(frozen=True)
class AnnotationInput:
    """Sources that are not read yet, and the arguments. `report` is filled in as they are read."""

    sources: Iterable[Path | str] | Corpus
    language: str | None
    arguments: AnnotateArguments
    read_options: CorpusReadOptions
    report: InputReport = field(default_factory=InputReport)

    @classmethod
    def resolve(
        cls,
        text: Sources | Corpus | SparkDataFrame,
        language: str | None,
        arguments: AnnotateArguments,
    ) -> Self:
        """Select the engine, and distinguish paths from texts."""
        reading = ReadingOptions.from_arguments(arguments).to_arguments()
        reading.setdefault("shard_size", DEFAULT_BATCH_CHARACTERS)
        options = select_engine(CorpusReadOptions(**reading), text, arguments.get("engine"))
        if isinstance(text, Corpus):
            return cls(text, language, arguments, options)
        sources = options.resolve_sources(cast(Sources, text), prefer_text=True)
        return cls(sources, language, arguments, options)

    @property
    def guard(self) -> OutputGuard:
        """The guard for every file that the call reads."""
        return OutputGuard.from_arguments(
            text=self.sources,
            lexicon=list_lexicon_files(self.arguments.get("lexicon")),
            model=self.arguments.get("model"),
            tagger=self.read_options.tagger,
            corrections=self.read_options.corrections,
        )

"""A run on parallel text alone, whose source side is the corpus."""

from dataclasses import replace
from pathlib import Path

from phraseme.corpus.corpus import Corpus
from phraseme.errors import PhrasemeError
from phraseme.formats.files import FileReadOptions
from phraseme.formats.segments.registry import BITEXT_FORMAT, is_bitext
from phraseme.formats.sources import Sources, get_source_paths, is_spark_dataframe, resolve_sources
from phraseme.languages import UNDETERMINED
from phraseme.parallel.alignment import Alignment
from phraseme.parallel.resources import BilingualResources
from phraseme.pipeline.config import DiscoveryConfig
from phraseme.runtime.workers import Workers


def move_bitext_to_parallel(
    source: Sources | Corpus | None, config: DiscoveryConfig
) -> tuple[Sources | Corpus | None, DiscoveryConfig]:
    """If `source` is files of sentence pairs, return no corpus, and those files as `parallel`."""
    is_on_spark = config.engine == "spark" or is_spark_dataframe(source)
    is_declared_corpus = (
        config.parallel or config.text_column or config.format not in (None, BITEXT_FORMAT)
    )
    if source is None or isinstance(source, Corpus) or is_on_spark or is_declared_corpus:
        return source, config
    sources = resolve_sources(source)
    if not isinstance(sources, list):
        return sources, config  # Resolving has consumed the start of an iterator.
    paths = get_source_paths(sources)
    if len(paths) == len(sources) > 0 and (config.format or is_bitext(paths, config.encoding)):
        return None, replace(config, parallel=tuple(map(str, paths)), format=BITEXT_FORMAT)
    return (sources if paths else source), config


def create_side_options(config: DiscoveryConfig) -> FileReadOptions:
    """Return the reading options that also apply to parallel text."""
    job_count = Workers(config.jobs, config.memory).jobs
    return FileReadOptions(
        encoding=config.encoding,
        lines=config.lines,
        keep_code=config.keep_code,
        job_count=job_count,
    )


def select_source_side(
    resources: BilingualResources, config: DiscoveryConfig
) -> tuple[Sources | Corpus, DiscoveryConfig]:
    """Return the source side of `config.parallel`, and the configuration that reads it."""
    if resources.bitext is None:
        raise PhrasemeError("Pass a `corpus`, or parallel text as `parallel`.")
    if isinstance(parallel := config.parallel, Alignment):
        return resources.align(None, parallel.source.corpus.workers).source.corpus, config
    language, is_swapped = resources.get_source_side()
    if language.code != UNDETERMINED:
        config = replace(config, language=language.code)
    paths = [Path(path) for path in parallel]
    if config.format != BITEXT_FORMAT and resources.bitext.layout != "pairs":
        uses_lines = config.lines or resources.bitext.layout == "lines"
        return paths[is_swapped], replace(config, lines=uses_lines)
    return paths, replace(config, format=BITEXT_FORMAT)

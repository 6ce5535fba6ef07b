"""The first stage of a run: validate the configuration, and load everything that it names."""

from dataclasses import dataclass, replace
from typing import Any

from phraseme.corpus.attachment import merge_clitics
from phraseme.corpus.cache_directory import persist_shards_on_interrupt
from phraseme.corpus.corpus import Corpus
from phraseme.corpus.options import CorpusReadOptions
from phraseme.corpus.reading import open_corpus
from phraseme.corpus.subcorpora import Subcorpora, split_into_subcorpora
from phraseme.errors import PhrasemeError
from phraseme.features.association import MEASURES, parse_measure_name
from phraseme.formats.sources import Sources
from phraseme.lexicon.dictionary import Dictionary
from phraseme.matching.patterns.tree import MAX_PATTERN_SPAN
from phraseme.matching.query import UNTAGGED_PRESETS, Query, QueryBuilder, convert_to_term_query
from phraseme.methods.registry import create_scorer
from phraseme.methods.scorer import DefaultQuery, Scorer
from phraseme.options.declaration import OptionSet
from phraseme.options.shared import MatchingOptions, ReadingOptions
from phraseme.parallel.options import BilingualOptions
from phraseme.parallel.resources import BilingualResources
from phraseme.pipeline.config import DiscoveryConfig
from phraseme.pipeline.filters import EntryFilter
from phraseme.pipeline.source_side import create_side_options, select_source_side
from phraseme.spark.engine import select_engine
from phraseme.tags import TERM_CATEGORIES


@dataclass(frozen=True)
class DiscoveryPlan:
    """A run whose inputs are loaded and valid, before any candidate is counted."""

    config: DiscoveryConfig  # with the scorer's default query and canonical measure names
    scorer: Scorer[Any]
    corpus: Corpus
    query: Query
    listed_lengths: range  # An entry of another length is only evidence about the others.
    min_count: int | None  # None derives it from the size of the corpus.
    reference: Corpus | None
    dictionary: Dictionary | None
    bilingual_resources: BilingualResources
    other_corpus: Corpus | None
    entry_filter: EntryFilter
    subcorpora: Subcorpora | None

    @property
    def warnings(self) -> tuple[str, ...]:
        """The warnings from reading the inputs, and from aligning them once that is done."""
        inputs = (
            *(self.corpus, self.reference, self.other_corpus),
            *(self.dictionary, self.entry_filter, self.bilingual_resources),
        )
        texts = (text for source in inputs if source is not None for text in source.warnings)
        return tuple(dict.fromkeys(texts))  # The corpus may also be a side of the parallel text.


def build_plan(source: Sources | Corpus | None, config: DiscoveryConfig) -> DiscoveryPlan:
    """Open the corpus in `source`, or else the source side of the parallel text.

    Whatever can be checked without the corpus is checked first.
    """
    _check_unstored_inputs(config)
    scorer = create_scorer(config)
    default_query = scorer.get_default_query()
    config = _resolve_measures(_apply_default_query(config, default_query))
    matching = select_arguments(config, MatchingOptions)
    query_builder = QueryBuilder(patterns=config.patterns, **matching)
    if not scorer.required_evidence.bilingual:
        _check_bilingual_options(config)
    bilingual_resources = BilingualResources(config, config.language, create_side_options(config))
    if source is None:
        source, config = select_source_side(bilingual_resources, config)

    corpus = open_configured_corpus(source, config)
    with persist_shards_on_interrupt(corpus.shards):
        query = query_builder.build_query(corpus)
        scorer, language = scorer.prepare(corpus), corpus.language.code
        if scorer.required_evidence.merged_clitics and query_builder.name in UNTAGGED_PRESETS:
            query = replace(query, built_in=True)
        listed_lengths = range(MAX_PATTERN_SPAN + 1)
        if default_query.finds_terms and config.patterns is None:
            if config.length is not None:
                listed_lengths = range(query.min_length, query.max_length + 1)
            keep_patterns = not set(config.category) <= set(TERM_CATEGORIES)
            query = convert_to_term_query(query, corpus, keep_patterns)
        dictionary = None
        if config.dictionary:
            dictionary = Dictionary.read(
                config.dictionary, language=language, term_column=config.term_column
            )
        return DiscoveryPlan(
            config=config,
            scorer=scorer,
            corpus=corpus,
            query=query,
            listed_lengths=listed_lengths,
            min_count=config.min_count or scorer.get_default_min_count(corpus),
            dictionary=dictionary,
            entry_filter=EntryFilter.load(config, language),
            subcorpora=split_into_subcorpora(corpus, config.by) if config.by else None,
            reference=_open_reference(config, corpus),
            bilingual_resources=bilingual_resources,
            other_corpus=_open_other_corpus(config, corpus),
        )


def open_configured_corpus(source: Sources | Corpus, config: DiscoveryConfig) -> Corpus:
    """Open `source` with the language and the reading options of `config`."""
    return open_corpus(source, config.language, create_read_options(source, config))


def create_read_options(source: object, config: DiscoveryConfig) -> CorpusReadOptions:
    """Return the reading options of `config`, for the engine that `source` is read on."""
    options = CorpusReadOptions(**select_arguments(config, ReadingOptions))
    return select_engine(options, source, config.engine)


def select_arguments(config: DiscoveryConfig, option_set: type[OptionSet]) -> dict[str, Any]:
    """Return the options of `option_set` that `config` changes from their defaults."""
    names = option_set.get_options()
    return {name: value for name, value in config.to_arguments().items() if name in names}


def _check_unstored_inputs(config: DiscoveryConfig) -> None:
    arguments = config.to_arguments()
    for name in config.unstored_inputs:
        if name not in arguments:
            raise PhrasemeError(
                f"The lexicon was made with a `{name}` whose file it does not name. Pass `{name}`."
            )


def _apply_default_query(config: DiscoveryConfig, default: DefaultQuery) -> DiscoveryConfig:
    if config.patterns is not None:
        return config
    return replace(config, patterns=default.patterns, length=config.length or default.length)


def _resolve_measures(config: DiscoveryConfig) -> DiscoveryConfig:
    """Validate the measure names, and expand `evidence` to every measure."""
    measures = tuple(parse_measure_name(name, "measures") for name in config.measures)
    return replace(
        config,
        measures=tuple(MEASURES) if config.evidence else measures,
        rank_by=config.rank_by and parse_measure_name(config.rank_by, "rank_by"),
    )


def _check_bilingual_options(config: DiscoveryConfig) -> None:
    """Raise if an option would be ignored by a scorer that uses no bilingual evidence."""
    names = list(select_arguments(config, BilingualOptions))
    if "other_corpus" in names:
        raise PhrasemeError("`other_corpus` applies only to `method='tsvetkov-wintner'`.")
    if names and not config.parallel:
        raise PhrasemeError(f"`{names[0]}` requires `parallel`, or `method='tsvetkov-wintner'`.")


def _open_reference(config: DiscoveryConfig, corpus: Corpus) -> Corpus | None:
    if config.reference is None:
        return None
    # Keyness compares lemmas, so the reference is tagged as the corpus was.
    options = CorpusReadOptions(
        tagger=corpus.tagger_spec,
        corrections=corpus.corrections_path,
        jobs=config.jobs,
        memory=config.memory,
    )
    options = select_engine(options, config.reference, config.engine)
    is_tagged = isinstance(config.reference, Corpus)
    reference = open_corpus(config.reference, None if is_tagged else corpus.language.code, options)
    if reference.language.code != corpus.language.code:
        raise PhrasemeError(
            f"`reference` is in {reference.language.name}. It must be in {corpus.language.name}."
        )
    return reference


def _open_other_corpus(config: DiscoveryConfig, corpus: Corpus) -> Corpus | None:
    if config.other_corpus is None:
        return None
    options = CorpusReadOptions(jobs=corpus.workers.jobs)
    return merge_clitics(open_corpus(config.other_corpus, config.target_language, options))

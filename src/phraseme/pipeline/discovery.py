"""The pipeline's entry points. Each plans a run, scores its candidates, and builds a result."""

from dataclasses import replace

from phraseme.candidates.counting import Origin
from phraseme.corpus.cache_directory import persist_shards_on_interrupt
from phraseme.corpus.corpus import Corpus
from phraseme.errors import PhrasemeError
from phraseme.formats.guard import OutputGuard
from phraseme.formats.sources import Sources
from phraseme.lexicon.lexicon import Lexicon
from phraseme.methods.registry import create_scorer
from phraseme.parallel.options import BilingualOptions
from phraseme.pipeline.config import DiscoveryConfig, OutputOptions
from phraseme.pipeline.lexicon_builder import build_lexicon
from phraseme.pipeline.plan import build_plan
from phraseme.pipeline.scoring import DiscoveryResult, score_candidates
from phraseme.pipeline.source_side import move_bitext_to_parallel
from phraseme.tags import TAG_IDS


def discover_lexicon(source: Sources | Corpus | None, config: DiscoveryConfig) -> Lexicon:
    """Run the whole pipeline. Warnings are returned on the lexicon, and not logged."""
    return discover_with_evidence(source, config)[0]


def discover_with_evidence(
    source: Sources | Corpus | None, config: DiscoveryConfig
) -> tuple[Lexicon, DiscoveryResult]:
    """Return the result of `discover_lexicon`, and the scored candidates behind it."""
    plan = build_plan(*move_bitext_to_parallel(source, config))
    with persist_shards_on_interrupt(plan.corpus.shards):
        result = score_candidates(plan)
        _check_corpus_size(result)
        lexicon = build_lexicon(result)
    guard = OutputGuard.from_arguments(corpus=plan.corpus, **config.get_inputs())
    return replace(lexicon, guard=guard), result


def run_discovery(source: Sources | Corpus, config: DiscoveryConfig) -> DiscoveryResult:
    """Score every candidate as `discover_lexicon` does, for callers that need the evidence.

    The filters and translations of a lexicon are skipped, so the files behind them are not read,
    unless the scorer requires them.
    """
    required = create_scorer(config).required_evidence
    config = config.reset(OutputOptions)
    if not required.bilingual:
        config = config.reset(BilingualOptions)
    if not required.dictionary:
        config = replace(config, dictionary=())
    plan = build_plan(source, config)
    with persist_shards_on_interrupt(plan.corpus.shards):
        return score_candidates(plan)


def _check_corpus_size(result: DiscoveryResult) -> None:
    """Raise if the corpus is too small for the scorer, unless it has a known idiom to list."""
    plan = result.plan
    word_count, minimum = plan.corpus.word_count, plan.scorer.required_evidence.min_word_count
    is_too_small = word_count < minimum and not (plan.config.all or plan.config.min_count)
    if is_too_small and not _has_known_idiom(result):
        raise PhrasemeError(
            f"The corpus is too small to score: it has {word_count:,} words. Pass at least "
            f"{minimum:,}, or list its candidates with `all=True` and `min_count=1`."
        )


def _has_known_idiom(result: DiscoveryResult) -> bool:
    accepted, evidence = result.rank_entries(include_rejected=False), result.evidence
    # Almost any sentence has a known pair of words without a noun, such as "as well".
    is_idiom = (evidence.lengths > 2) | (evidence.tags[:, :2] == TAG_IDS["NOUN"]).any(axis=1)
    return Origin.DICTIONARY in evidence.candidates.origins[accepted[is_idiom[accepted]]]

"""The second stage of a run: count the candidates, gather their evidence, and score them."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.candidates.counting import Candidates, compute_default_min_count, count_candidates
from phraseme.corpus.attachment import merge_clitics
from phraseme.corpus.corpus import Corpus
from phraseme.corpus.deduplication import split_duplicate_sentences
from phraseme.evidence.evidence import Evidence, gather_evidence
from phraseme.features.explanation import Reason
from phraseme.features.family import FeatureFamily
from phraseme.features.registry import (
    BUILTIN_FAMILIES,
    FAMILIES,
    compute_features,
    select_feature_workers,
)
from phraseme.lexicon.entries import Headwords, build_entry_columns, make_headwords
from phraseme.lexicon.filters import EntryForms
from phraseme.matching.query import Query
from phraseme.methods.measure import MeasureScorer
from phraseme.methods.ranker.builtin import can_rank
from phraseme.methods.scorer import CandidateScores, ScoringInput
from phraseme.parallel.aligned_matches import AlignedMatches
from phraseme.parallel.resources import BilingualEvidence
from phraseme.pipeline.dictionary_lookup import check_new_option, look_up_headwords
from phraseme.pipeline.extra_candidates import add_extra_candidates
from phraseme.pipeline.known_idioms import apply_dictionary_headwords
from phraseme.pipeline.plan import DiscoveryPlan
from phraseme.runtime.arrays import Array, to_numpy
from phraseme.tags import CATEGORIES

# Below this many distinct words, duplicate sentences also count towards the default `min_count`.
MIN_DEDUPLICATED_WORD_COUNT = 1_000
# The sample of parallel text is selected to cover this many of the best candidates.
MAX_TRANSLATED_CANDIDATES = 15_000


@dataclass(frozen=True)
class DiscoveryResult:
    """The scored candidates of a run, from which a lexicon or an explanation is built."""

    plan: DiscoveryPlan
    inputs: ScoringInput
    scores: CandidateScores
    headwords: Headwords  # with the scorer's categories
    aligned_matches: AlignedMatches | None
    scorer_output: CandidateScores  # `scores`, before `rank_by` replaced their values

    @property
    def evidence(self) -> Evidence:
        """The evidence of every candidate."""
        return self.inputs.evidence

    def explain(self, index: int) -> list[Reason]:
        """Return the scorer's evidence for and against the candidate at `index`."""
        return self.plan.scorer.explain(self.inputs, self.scorer_output, index)

    def rank_entries(self, include_rejected: bool) -> Array:
        """Return the candidate index of each entry of a requested category, best first."""
        evidence, headwords, scores = self.evidence, self.headwords, self.scores
        indexes = headwords.entry_candidates
        if categories := self.plan.config.category:
            category_ids = [CATEGORIES.index(category) for category in categories]
            indexes = indexes[np.isin(headwords.categories[indexes], category_ids)]
        indexes = indexes[np.isin(evidence.lengths[indexes], self.plan.listed_lengths)]
        accepted = np.ones(len(evidence), bool) if scores.accepted is None else scores.accepted
        if not include_rejected:
            indexes = indexes[accepted[indexes]]
        sort_keys = {
            "rejected": ~accepted[indexes] & (scores.measure is None),
            "score": -scores.values[indexes],
            "count": -evidence.counts[indexes],
            "expression": headwords.expressions.take(indexes),
            "verbal": evidence.modal_variants.verbal[indexes],
        }
        order = pc.sort_indices(pa.table(sort_keys), [(name, "ascending") for name in sort_keys])
        return np.asarray(indexes[to_numpy(order)])


def score_candidates(plan: DiscoveryPlan) -> DiscoveryResult:
    """Run the corpus passes of `plan` and its scorer, then look up translations."""
    inputs = gather_scoring_input(plan)
    scorer_output = scores = plan.scorer.score(inputs)
    if plan.config.rank_by and scores.measure is None:
        # The scorer still decides what is accepted, and the measure sets the order.
        order = MeasureScorer(plan.config).score(inputs)
        scores = replace(scores, values=order.values, measure=order.measure, is_probability=False)
    headwords = scores.headwords or inputs.headwords
    if scores.categories is not None:
        headwords = replace(headwords, categories=scores.categories)
    matches = inputs.bilingual.matches
    result = DiscoveryResult(plan, inputs, scores, headwords, matches, scorer_output)
    return _add_translations(result) if plan.config.parallel and not matches else result


def gather_scoring_input(plan: DiscoveryPlan) -> ScoringInput:
    """Count the candidates, and gather the evidence that the scorer and the columns require."""
    config, required = plan.config, plan.scorer.required_evidence
    check_new_option(plan)
    deduplicate = required.deduplication and not config.keep_repeats
    candidates = find_candidates(plan.corpus, plan.query, plan.min_count, deduplicate)
    candidates = add_extra_candidates(candidates, plan)
    families = _select_feature_families(plan)
    passes = {name for family in families for name in family.required_passes}
    evidence = gather_evidence(
        candidates,
        neighbours=required.neighbours or "neighbours" in passes,
        context_vectors=required.context_vectors or "context_vectors" in passes,
    )

    def make_and_look_up_headwords() -> tuple[Headwords, Array | None, Array | None]:
        headwords = apply_dictionary_headwords(make_headwords(evidence), candidates)
        return headwords, *look_up_headwords(headwords, plan)

    # The headwords use one core, and the features do not depend on them.
    features, headword_results = select_feature_workers(evidence).run_concurrently(
        lambda: compute_features(evidence, families), make_and_look_up_headwords
    )
    headwords, known, dictionary_sources = headword_results
    bilingual = BilingualEvidence()
    if required.bilingual:
        bilingual = plan.bilingual_resources.gather_evidence(evidence, plan.other_corpus)
    return ScoringInput(
        evidence, headwords, known, plan.reference, bilingual, dictionary_sources, features
    )


def _select_feature_families(plan: DiscoveryPlan) -> tuple[FeatureFamily, ...]:
    """Return the ranker's families that the run reads. A user's model may read any of them."""
    if plan.config.evidence and can_rank(plan.corpus):
        return FAMILIES
    if plan.scorer.required_evidence.ranker_features:
        return FAMILIES if plan.scorer.model else BUILTIN_FAMILIES
    return ()


def find_candidates(
    corpus: Corpus, query: Query, min_count: int | None, deduplicate: bool = True
) -> Candidates:
    """Count the matches of `query`, and return the candidates that reach `min_count`.

    Built-in patterns run after clitics are merged into their host token. With `deduplicate`,
    duplicate sentences are counted separately, so that boilerplate is evidence only once.
    """
    corpus = merge_clitics(corpus) if query.built_in else corpus
    distinct, duplicates = split_duplicate_sentences(corpus) if deduplicate else (corpus, None)
    if distinct.word_count < MIN_DEDUPLICATED_WORD_COUNT:
        min_count = min_count or compute_default_min_count(distinct.word_count)
    return count_candidates(distinct, query, min_count, duplicates)


def _add_translations(result: DiscoveryResult) -> DiscoveryResult:
    """Align a sample of the parallel text that covers the best entries."""
    plan, config = result.plan, result.plan.config
    ranking = result.rank_entries(include_rejected=True)
    if config.containing:
        entries = pa.table(build_entry_columns(result.evidence, result.headwords, ranking))
        ranking = ranking[EntryForms(entries).match_substring(config.containing)]
    # Translations reorder the entries, so the sample covers more than `top` of them.
    limit = 2 * config.top if config.top else MAX_TRANSLATED_CANDIDATES
    matches = plan.bilingual_resources.find_matches(result.evidence, ranking[:limit])
    scorer_output = plan.scorer.apply_translations(result.scorer_output, matches)
    scores = result.scores if config.rank_by else scorer_output
    return replace(result, scores=scores, scorer_output=scorer_output, aligned_matches=matches)

"""The last stage of a run: the table of entries, its metadata and its warnings."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from phraseme.corpus.corpus import Corpus
from phraseme.evidence.evidence import Features, gather_evidence
from phraseme.features.association import compute_measures
from phraseme.features.registry import flatten_features
from phraseme.formats.lexicons.measure_columns import record_measure_columns
from phraseme.lexicon.entries import build_count_lists, build_entry_columns
from phraseme.lexicon.joined_spellings import add_joined_counts
from phraseme.lexicon.lexicon import Lexicon
from phraseme.lexicon.subcorpus_columns import build_subcorpus_columns
from phraseme.lexicon.translations import build_translation_columns
from phraseme.methods.ranker.builtin import can_rank
from phraseme.pipeline.scoring import DiscoveryResult
from phraseme.runtime.arrays import Array
from phraseme.runtime.progress import report_progress
from phraseme.version import __version__

BASE_COLUMNS = [
    *("expression", "lemmas", "pattern", "category"),
    *("count", "score", "variants", "example", "document"),
]
PROBABILITY_DECIMALS = 4


def build_lexicon(result: DiscoveryResult) -> Lexicon:
    """Return the entries that the configuration selects, best first."""
    report_progress("Building entries")
    indexes, base_entries = select_entries(result)
    table = add_score_columns(result, indexes, base_entries)
    about = record_measure_columns(_build_metadata(result), table, table.column_names)
    return Lexicon(table, about, _collect_warnings(result, len(table)))


def select_entries(result: DiscoveryResult) -> tuple[Array, pa.Table]:
    """Apply the filters and `top`. Return the entries' candidate indexes and base columns."""
    config, entry_filter = result.plan.config, result.plan.entry_filter
    indexes = result.rank_entries(include_rejected=config.all)
    if config.new and result.inputs.known is not None:
        indexes = indexes[~result.inputs.known[indexes]]
    if not entry_filter:
        return indexes[: config.top], build_base_entries(result, indexes[: config.top])
    entries = build_base_entries(result, indexes)
    is_dropped = np.any(list(entry_filter.find_dropped(entries).values()), axis=0)
    rows = np.flatnonzero(~is_dropped)[: config.top]
    return indexes[rows], entries.take(rows)


def build_base_entries(result: DiscoveryResult, indexes: Array) -> pa.Table:
    """Return the columns that every lexicon has, for the candidates at `indexes`."""
    columns = build_entry_columns(result.evidence, result.headwords, indexes)
    values = result.scores.values[indexes]
    columns["score"] = (
        values.round(PROBABILITY_DECIMALS) if result.scores.is_probability else values
    )
    return pa.table({name: columns[name] for name in BASE_COLUMNS})


def add_score_columns(result: DiscoveryResult, indexes: Array, entries: pa.Table) -> pa.Table:
    """Append the columns of the scorer and of the options to the base `entries`."""
    plan, scores = result.plan, result.scores
    columns: dict[str, Any] = dict(zip(entries.column_names, entries.columns, strict=True))
    if result.aligned_matches:
        columns |= build_translation_columns(result.aligned_matches, result.headwords, indexes)
    candidate_columns = {
        **scores.columns,
        "accepted": scores.accepted if plan.config.all else None,
        **scores.decision_columns,
        "known": result.inputs.known,
        **_compute_measure_columns(result),
    }
    for name, values in candidate_columns.items():
        if values is not None:
            columns[name] = values.take(indexes)
    if plan.config.evidence:
        columns |= plan.scorer.build_evidence_columns(result.scorer_output, indexes)
    table = pa.table(columns)
    if plan.subcorpora:
        counts = build_subcorpus_columns(
            result.evidence, result.headwords, indexes, plan.subcorpora
        )
        for name, values in counts.items():
            table = table.append_column(name, pa.array(values))
    return table.combine_chunks()


def _compute_measure_columns(result: DiscoveryResult) -> dict[str, Any]:
    """Return the columns of `measures` and `evidence`, with one value per candidate."""
    config, evidence = result.plan.config, result.evidence
    if not config.measures:
        return {}
    features: Features = {}
    if config.evidence and can_rank(evidence.corpus):
        features = result.scores.features or flatten_features(result.inputs.features)
    if evidence.candidates.duplicates:  # The measures must agree with the column `count`.
        evidence = gather_evidence(evidence.candidates.with_duplicates(), neighbours=False)
    evidence = add_joined_counts(evidence)
    columns = compute_measures(evidence, list(config.measures))
    columns |= {name: values for name, values in features.items() if name not in columns}
    columns.pop("count", None)
    return {"word_counts": build_count_lists(evidence.word_counts), **columns}


def _build_metadata(result: DiscoveryResult) -> dict[str, Any]:
    """Return the lexicon's `about`: what was read, and with which settings."""
    plan, candidates = result.plan, result.evidence.candidates
    config = replace(
        plan.config,
        min_count=candidates.min_count,
        reference=_get_source_paths(plan.reference),
        other_corpus=_get_source_paths(plan.other_corpus),
    )
    settings = {
        **config.to_settings(),
        # An index or a `Corpus` was read and tagged with options that this run did not pass.
        **plan.corpus.provenance.describe(),
        "is_default_min_count": plan.min_count is None,
        "rules": None,
        "ranker": None,
        **plan.scorer.get_settings(),
    }
    about = {
        "phraseme": __version__,
        **plan.corpus.describe(),
        "language": plan.corpus.language.code,
        "words": plan.corpus.word_count,
        "tokens": candidates.token_count,
        "candidates": len(result.headwords.entry_candidates),
        "by_form": (plan.query.group_by or "").startswith("form"),
        "settings": settings,
    }
    if result.aligned_matches:
        about["target_language"] = result.aligned_matches.alignment.target.corpus.language.code
    return about


def _get_source_paths(corpus: Corpus | None) -> Any:
    """Return the paths that `corpus` was read from. Without any, it is stored as an object."""
    return corpus if corpus is None or not corpus.origin else [*map(Path, corpus.origin)]


def _collect_warnings(result: DiscoveryResult, entry_count: int) -> tuple[str, ...]:
    plan, warnings = result.plan, list(result.plan.warnings)
    word_count = plan.corpus.word_count
    if not entry_count:
        warnings.append("No expression is left. Pass `all=True`, lower `min_count`, or add text.")
    elif word_count < plan.scorer.required_evidence.reliable_word_count:
        warnings.append(f"With only {word_count:,} words the ranking is rough. More text helps.")
    return tuple(warnings)

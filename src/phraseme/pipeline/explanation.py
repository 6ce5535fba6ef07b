"""Why an expression has its score, or why a lexicon does not list it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from phraseme.corpus.corpus import Corpus
from phraseme.corpus.reopening import is_recorded_corpus, reopen_corpus
from phraseme.errors import PhrasemeError
from phraseme.features.explanation import Reason
from phraseme.formats.sources import Sources
from phraseme.languages.normalization import normalize_for_lookup
from phraseme.lexicon.citation_forms import format_variants
from phraseme.lexicon.lexicon import Lexicon
from phraseme.lexicon.loading import load_lexicon
from phraseme.matching.query import DEFAULT_MAX_LENGTH
from phraseme.options.shared import ReadingOptions
from phraseme.options.values import File
from phraseme.pipeline.absence import (
    describe_absence,
    describe_tag_losses,
    format_occurrences,
    tag_expression,
)
from phraseme.pipeline.config import DiscoveryConfig
from phraseme.pipeline.lexicon_builder import add_score_columns, build_base_entries, select_entries
from phraseme.pipeline.plan import DiscoveryPlan, build_plan, create_read_options
from phraseme.pipeline.scoring import DiscoveryResult, score_candidates
from phraseme.pipeline.source_side import move_bitext_to_parallel
from phraseme.runtime.arrays import Array, find_indices, to_arrow_strings
from phraseme.tagging.word_types import WordType

MAX_VARIANTS, MAX_EXAMPLES = 8, 3


@dataclass(frozen=True, repr=False)
class Explanation:
    """The result of `phraseme.explain()`. Printing it gives the report of the command.

    Attributes:
        expression: The citation form, or the query if it is no candidate.
        accepted: Whether the scorer accepts the expression.
        summary: Its rank, count and score, or the reason why it is not listed.
        entry: Its row of the lexicon, or None if it is no candidate.
        reasons: The evidence, each item with a `family`, a `weight` and a `text`.
        examples: Sentences with its most frequent variants.
        legend: What the weights mean.
        warnings: The warnings from reading the corpus.

    Examples:
        >>> explanation = phraseme.explain("purple zeppelin", "The red tape grew.", "en")
        >>> explanation.accepted, explanation.summary
        (False, 'Not listed: the word “purple” never occurs in the corpus.')
    """

    expression: str
    accepted: bool
    summary: str
    entry: dict[str, Any] | None = None
    reasons: list[Reason] = field(default_factory=list)
    examples: list[str] = field(default_factory=list)
    legend: str = ""
    warnings: tuple[str, ...] = ()

    def __repr__(self) -> str:
        if not self.entry:
            return f"{self.expression}\n{self.summary}"
        entry = self.entry
        forms = [f"{variant['form']} ({variant['count']:,})" for variant in entry["variants"]]
        if len(forms) > MAX_VARIANTS:
            forms[MAX_VARIANTS:] = [f"and {len(forms) - MAX_VARIANTS} more"]
        sections = {
            "For": [str(reason) for reason in self.reasons if reason.weight > 0],
            "Against": [str(reason) for reason in self.reasons if reason.weight < 0],
            "No effect": [str(reason) for reason in self.reasons if reason.weight == 0],
            "Weights": [self.legend] if self.legend and self.reasons else [],
            "Variants": ["; ".join(forms)],
            "Examples": self.examples,
        }
        lines = [f"{self.expression}  ({entry['category']}, {entry['pattern']})", self.summary]
        for title, items in sections.items():
            if items:
                lines += ["", title, *(f"  {item}" for item in items)]
        return "\n".join(lines)


def explain_expression(
    expression: str, source: Sources | Corpus | None, config: DiscoveryConfig
) -> Explanation:
    """Run the pipeline with `config`, and report what becomes of `expression`."""
    plan = build_plan(*move_bitext_to_parallel(source, config))
    words = tag_expression(expression, plan.corpus)
    if config.length is None and plan.config.length is not None:
        plan = _extend_max_length(plan, len(words))
    result = score_candidates(plan)
    index = _find_entry(result, expression, words)
    if index is None:
        summary = f"Not listed: {describe_absence(result, words)}"
        return Explanation(expression, False, summary, warnings=plan.warnings)
    indexes = np.array([index])
    base_entry = build_base_entries(result, indexes)
    entry = add_score_columns(result, indexes, base_entry).to_pylist()[0]
    is_accepted = result.scores.accepted is None or bool(result.scores.accepted[index])
    return Explanation(
        expression=entry["expression"],
        accepted=is_accepted,
        summary=_summarize(result, index, base_entry, is_accepted),
        entry=entry,
        reasons=result.explain(index),
        examples=_select_examples(result, index),
        legend=plan.scorer.legend,
        warnings=plan.warnings,
    )


def explain_lexicon_entry(
    expression: str,
    lexicon: File | Lexicon,
    source: Sources | Corpus | None,
    overrides: DiscoveryConfig,
) -> Explanation:
    """Explain with the settings of `lexicon`, and with its corpus unless `source` is given."""
    path = None if isinstance(lexicon, Lexicon) else lexicon
    about = load_lexicon(lexicon, apply_decisions=False).about
    if "settings" not in about:
        raise PhrasemeError(
            "`lexicon` has no stored settings. Pass a lexicon that `phraseme.discover()` made."
        )
    options = create_read_options(source, overrides)
    directory = Path(path).parent if path else None
    corpus = reopen_corpus(about, directory, source, overrides.language, options)
    # The opened corpus carries its own reading options.
    config = DiscoveryConfig.from_metadata(about, path).reset(ReadingOptions)
    explanation = explain_expression(
        expression, corpus, replace(config, **overrides.to_arguments())
    )
    if is_recorded_corpus(about, corpus):
        return explanation
    warning = "The corpus differs from the one that `lexicon` was made from, so scores may differ."
    return replace(explanation, warnings=(*explanation.warnings, warning))


def _extend_max_length(plan: DiscoveryPlan, word_count: int) -> DiscoveryPlan:
    """Extend a scorer's default length, such as bigrams only, to cover a longer expression."""
    if word_count <= plan.query.max_length:
        return plan
    # One more word shows whether the expression is a fragment of a longer one.
    max_length = min(word_count + 1, DEFAULT_MAX_LENGTH)
    return replace(plan, query=replace(plan.query, max_length=max_length))


def _find_entry(result: DiscoveryResult, expression: str, words: list[WordType]) -> int | None:
    """Look up by citation form, then by variant, then by lemmas. Of several, return the best."""
    evidence, headwords = result.evidence, result.headwords
    every_index = np.arange(len(evidence))

    def iter_lookups() -> Iterator[tuple[str, pa.Array, Array]]:
        yield expression, headwords.expressions, every_index
        variant_forms = format_variants(evidence.variants, evidence.corpus, cite=False)
        yield expression, variant_forms, evidence.variants.candidates
        yield expression, headwords.lemmas, every_index
        yield " ".join(word.lemma for word in words), headwords.lemmas, every_index

    for query, forms, candidate_indexes in iter_lookups():
        normalized_query = normalize_for_lookup(to_arrow_strings([query]))
        is_match = find_indices(normalize_for_lookup(forms), normalized_query) == 0
        if len(entries := headwords.entries[candidate_indexes[is_match]]):
            return int(entries[result.scores.values[entries].argmax()])
    return None


def _summarize(result: DiscoveryResult, index: int, entry: pa.Table, is_accepted: bool) -> str:
    """Give the entry's count and score, and its rank or what keeps it out of the lexicon."""
    scores = result.scores
    occurrences = format_occurrences(entry["count"][0].as_py())
    summary = f"It occurs {occurrences} and scores {scores.values[index]:.2f}"
    if not is_accepted:
        threshold = f"below the threshold of {scores.threshold}"
        summary += f", {threshold}" if scores.is_probability else ", and the method rejects it"
    listed_indexes, _ = select_entries(result)
    if len(rows := np.flatnonzero(listed_indexes == index)):
        summary = f"Listed at rank {rows[0] + 1:,}. {summary}."
    else:
        summary = f"Not listed. {summary}. {_describe_omission(result, index, entry, is_accepted)}"
    if scores.superseded_by is not None and (other := scores.superseded_by[index]) >= 0:
        extra_length = result.evidence.lengths[other] - result.evidence.lengths[index]
        relations = {1: "is a fragment of", -1: "adds little to", 0: "is a rarer analysis of"}
        other_expression = result.headwords.expressions[other]
        summary += f" It {relations[int(np.sign(extra_length))]} “{other_expression}”."
    if result.plan.query.finds_terms and not is_accepted:
        summary += describe_tag_losses(result, index)
    return summary


def _describe_omission(
    result: DiscoveryResult, index: int, entry: pa.Table, is_accepted: bool
) -> str:
    """Name the first option that keeps the candidate at `index` out of the lexicon."""
    config = result.plan.config
    if config.category and (category := entry["category"][0].as_py()) not in config.category:
        return f"Its category, {category}, is not in `category` ({', '.join(config.category)})."
    if (length := result.evidence.lengths[index]) not in result.plan.listed_lengths:
        return f"Its number of words, {length}, is outside `length={config.length!r}`."
    if config.new and result.inputs.known is not None and result.inputs.known[index]:
        return "A dictionary lists it, so it is dropped by `new`."
    for name, is_dropped in result.plan.entry_filter.find_dropped(entry).items():
        if is_dropped[0]:
            return f"It is dropped by `{name}`."
    if not (is_accepted or config.all):
        return "Pass `all=True` to list it."
    return f"It ranks below `top={config.top}`."


def _select_examples(result: DiscoveryResult, index: int) -> list[str]:
    """Return a sentence for each of the entry's most frequent variants."""
    variants = result.evidence.variants
    rows = np.flatnonzero(result.headwords.entries[variants.candidates] == index)
    rows = rows[np.argsort(-variants.counts[rows], kind="stable")[:MAX_EXAMPLES]]
    positions, definition_positions = (
        variants.example_positions[rows],
        result.headwords.definition_positions,
    )
    if definition_positions is not None and definition_positions[index] >= 0:
        positions = np.append(definition_positions[index], positions)[:MAX_EXAMPLES]
    sentences = result.evidence.corpus.get_sentence_texts(positions)
    return list(dict.fromkeys(sentences.to_pylist()))

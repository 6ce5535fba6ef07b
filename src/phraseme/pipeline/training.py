"""Training a scorer's model on the candidates that the pipeline finds."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.corpus.corpus import Corpus
from phraseme.errors import PhrasemeError, require_choice
from phraseme.formats.lexicons.columns import get_class_column_names, get_feature_column_names
from phraseme.formats.lexicons.registry import is_lexicon_file
from phraseme.formats.sources import Sources, get_source_paths, resolve_sources
from phraseme.formats.text import STANDARD_INPUT
from phraseme.lexicon.dictionary import Dictionary
from phraseme.lexicon.entries import Headwords
from phraseme.lexicon.loading import load_labelled_word_lists, load_lexicon
from phraseme.methods.ranker.linear_reranker import (
    NEGATIVE_LABEL,
    POSITIVE_LABEL,
    UNLABELLED,
    Ranker,
    fit_ranker,
)
from phraseme.methods.ranker.scorer import RankerScorer
from phraseme.methods.terms.scorer import TERM_FEATURES_KEY, TermScorer
from phraseme.methods.tsvetkov_wintner.classifier import Network, evaluate_by_cross_validation
from phraseme.methods.tsvetkov_wintner.feature_set import BayesianFeatureSet
from phraseme.methods.tsvetkov_wintner.scorer import METHOD_NAME
from phraseme.methods.tsvetkov_wintner.structure import Parents
from phraseme.methods.zilio.induction import fit_rules
from phraseme.methods.zilio.rules import Rules
from phraseme.pipeline.config import DiscoveryConfig
from phraseme.pipeline.discovery import discover_lexicon
from phraseme.pipeline.plan import build_plan
from phraseme.pipeline.scoring import gather_scoring_input
from phraseme.runtime.arrays import Array, to_numpy
from phraseme.runtime.workers import Workers

Warnings: TypeAlias = tuple[str, ...]

# Zilio and others drop MLE, which is proportional to the count.
DEFAULT_RULE_MEASURES = ("pmi", "t", "dice", "ll")


def train_ranker_model(
    source: Sources | Corpus, config: DiscoveryConfig, gold: list[str]
) -> tuple[Ranker, Warnings]:
    """Fit a reranker of the candidates of `config` to the labels in the files `gold`."""
    plan = build_plan(source, config)
    if not isinstance(scorer := plan.scorer, RankerScorer | TermScorer):
        raise PhrasemeError(
            "The ranker requires universal part-of-speech tags. Try `phraseme.train_rules()`."
        )
    language = plan.corpus.language.code
    dictionaries = _load_labels(gold, language, config.term_column)
    inputs = gather_scoring_input(plan)
    scores, indexes = scorer.score(inputs), inputs.headwords.entry_candidates
    features = {name: values[indexes] for name, values in scores.features.items()}
    labels = _assign_labels(inputs.headwords, dictionaries)[indexes]
    ranker = fit_ranker(features, scores.base_logits[indexes], labels)
    about = {"language": language, "terms": scorer.ranks_terms, "gold": gold}
    if scorer.ranks_terms:
        about[TERM_FEATURES_KEY] = True
    warnings = plan.warnings + dictionaries[POSITIVE_LABEL].warnings
    return replace(ranker, about=ranker.about | about), warnings


def _load_labels(gold: list[str], language: str, term_column: str | None) -> dict[int, Dictionary]:
    pairs = (load_labelled_word_lists(path, language, term_column) for path in gold)
    accepted, rejected = zip(*pairs, strict=True)
    return {
        POSITIVE_LABEL: Dictionary.from_word_lists(accepted),
        NEGATIVE_LABEL: Dictionary.from_word_lists(rejected),
    }


def _assign_labels(headwords: Headwords, dictionaries: dict[int, Dictionary]) -> Array:
    labels = np.full(len(headwords.expressions), UNLABELLED)
    for label, dictionary in dictionaries.items():
        labels[dictionary.lookup(headwords.expressions, headwords.lemmas) >= 0] = label
    return labels


def train_rule_model(
    source: Sources | Corpus, config: DiscoveryConfig, gold: list[str], folds: int, smote: bool
) -> tuple[Rules, Warnings]:
    """Learn rules from a corpus or a file of candidates."""
    source = source if isinstance(source, Corpus) else resolve_sources(source)
    about: dict[str, object] = {"gold": gold}
    warnings: Warnings = ()
    if (table := _read_candidates(source)) is not None:
        measures, language = _select_measures(table, config.measures), config.language
    elif gold:
        measures = list(config.measures or DEFAULT_RULE_MEASURES)
        about |= {"patterns": config.patterns and os.fspath(config.patterns)}
        about |= {"min_count": config.min_count}
        config = replace(config, measures=tuple(measures), rank_by="count")
        lexicon = discover_lexicon(source, config)
        table, language, warnings = lexicon.table, lexicon.about["language"], lexicon.warnings
    else:
        raise PhrasemeError("Rules require labels. Pass a list of true expressions as `gold`.")
    if gold:
        dictionary = Dictionary.read(gold, language=language, term_column=config.term_column)
        labels, warnings = dictionary.lookup_table(table) >= 0, warnings + dictionary.warnings
    else:
        table, labels = _split_class_column(table)
    # mwetoolkit appends the name of its corpus to each measure.
    values = {name.removesuffix("_corpus"): to_numpy(table[name]) for name in measures}
    rules = fit_rules(values, labels, folds, smote, Workers(config.jobs))
    return replace(rules, about=rules.about | about), warnings


def _read_candidates(source: Iterable[Path | str] | Corpus) -> pa.Table | None:
    """Return the table of `source` if it is one file of candidates, and not a corpus."""
    paths = [] if isinstance(source, Corpus) else get_source_paths(source)
    if len(paths) != 1 or paths[0] == STANDARD_INPUT or not paths[0].is_file():
        return None
    return load_lexicon(paths[0]).table if is_lexicon_file(paths[0]) else None


def _select_measures(table: pa.Table, requested: tuple[str, ...]) -> list[str]:
    available = get_feature_column_names(table)
    for name in requested:
        require_choice("measures", name, [*available, "count"])
    defaults = [name for name in available if name.partition("_")[0] not in ("mle", "score")]
    if not (requested or defaults):
        raise PhrasemeError(
            "The file of candidates has no measures. Write it with `phraseme.discover()` and "
            "`measures='t,dice'`."
        )
    return list(requested or defaults)


def _split_class_column(table: pa.Table) -> tuple[pa.Table, Array]:
    """Return the rows that have a class, and their labels."""
    if not (class_names := get_class_column_names(table)):
        raise PhrasemeError("The candidates have no True or False class. Pass a list as `gold`.")
    table = table.filter(pc.is_valid(table[class_names[-1]]))
    return table, to_numpy(table[class_names[-1]])


def build_feature_set(
    source: Sources | Corpus, config: DiscoveryConfig
) -> tuple[BayesianFeatureSet, Warnings]:
    """Compute the features of Tsvetkov and Wintner for the candidates of `config`."""
    plan = build_plan(source, replace(config, method=METHOD_NAME))
    return BayesianFeatureSet.compute(gather_scoring_input(plan)), plan.warnings


def train_network_model(
    feature_set: BayesianFeatureSet,
    classifier: str,
    structure: Parents,
    label_threshold: float,
    folds: int,
) -> tuple[Network, pa.Table]:
    """Label candidates by their alignments and fit `classifier`. Also return the training set."""
    sample = feature_set.draw_training_sample(label_threshold)
    training = (feature_set.observations.take(sample.rows), sample.positive, structure, classifier)
    network = Network.fit(*training)
    network.about.update(
        language=feature_set.inputs.evidence.corpus.language.code,
        classifier=classifier,
        label_threshold=label_threshold,
        examples=len(sample.rows),
        positives=int(sample.positive.sum()),
        cross_validation=evaluate_by_cross_validation(*training, folds) if folds else None,
    )
    return network, feature_set.build_example_table(sample, network.nodes)

"""Training an annotator model from CUPT files."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from phraseme.annotation.annotator import load_offset_tagger
from phraseme.annotation.built_in_lexicon import load_built_in_trie
from phraseme.annotation.candidates import (
    CandidateFinder,
    project_to_input_tokens,
    resolve_overlaps,
)
from phraseme.annotation.classifier import (
    MatchClassifier,
    fit_weights,
    load_feature_templates,
)
from phraseme.annotation.examples import (
    TrainingData,
    build_class_patterns,
    build_learned_entries,
    build_training_data,
    find_default_labels,
)
from phraseme.annotation.feature_extraction import FeatureHasher
from phraseme.annotation.model import AnnotatorModel, build_sources
from phraseme.corpus.main_language import peek_text_sample
from phraseme.corpus.reading import check_language
from phraseme.errors import PhrasemeError
from phraseme.formats.files import FileReadOptions
from phraseme.formats.input_report import InputReport
from phraseme.formats.sources import read_batches
from phraseme.formats.tagged.blocks import Block
from phraseme.languages import LanguagePack, resolve_language
from phraseme.languages.detection import detect_language
from phraseme.matching.matches import Matches
from phraseme.matching.trie import LexiconTrie
from phraseme.ml.logistic import sigmoid
from phraseme.options.values import File
from phraseme.runtime.arrays import Array
from phraseme.runtime.progress import report_progress

# The folds for learning entries and patterns, and for cross-validating the classifier.
SOURCE_FOLD_COUNT, CLASSIFIER_FOLD_COUNT = 10, 5
MIN_PATTERN_PRECISION = 0.03
THRESHOLDS = np.arange(0.1, 0.71, 0.05).round(2)
# The topic templates are used only if they raise the cross-validated F-measure by more than this.
MIN_TOPIC_GAIN = 0.01
# A file of enough sentences, nearly all of them annotated, was filtered for annotated sentences.
MIN_FILTERED_SHARE, MIN_FILTERED_SENTENCES = 0.98, 200


@dataclass(frozen=True)
class CrossValidationSet:
    """The candidate matches of the training data, each found by sources from the other folds.

    Unseen expressions are therefore as frequent in training as they will be in new text.
    """

    data: TrainingData
    candidates: Matches
    grades: Array  # (n, USER + 1) int32
    folds: Array  # (n,) int64
    labels: Array  # (n,) bool
    oversampling: float  # the rate of expressions here, divided by that in running text
    min_pattern_precision: float  # of the class patterns that found the candidates
    uses_weak_entries: bool

    @property
    def bias(self) -> float:
        """The logit offset that corrects for `oversampling`."""
        return -float(np.log(self.oversampling))

    def compute_f_measure(self, logits: Array, threshold: float) -> float:
        """Return the F-measure after overlap resolution, as estimated for running text."""
        scores = sigmoid(logits)
        is_accepted = scores >= threshold
        accepted = self.candidates.take(is_accepted)
        predicted = accepted.take(resolve_overlaps(accepted, scores[is_accepted]))
        keys = np.unique(project_to_input_tokens(predicted, self.data.input_indexes))
        true_positives = np.isin(keys, self.data.gold_keys).sum()
        predicted_count = true_positives + self.oversampling * (len(keys) - true_positives)
        return float(2 * true_positives / (predicted_count + len(self.data.gold_keys)))

    def tune_threshold(self, logits: Array) -> tuple[float, float]:
        """Return the best F-measure and its threshold, chosen by a moving average against noise."""
        measures = np.array([self.compute_f_measure(logits, threshold) for threshold in THRESHOLDS])
        best = np.convolve(np.pad(measures, 1, "edge"), np.ones(3), "valid").argmax()
        return float(measures[best]), float(THRESHOLDS[best])

    def predict_held_out_logits(self, templates: list[str]) -> Array:
        """Return each candidate's logit from a classifier that was not trained on its fold."""
        features = self.extract_features(templates)
        logits = np.zeros(len(features))
        for fold in range(CLASSIFIER_FOLD_COUNT):
            report_progress("Cross-validating", fold / CLASSIFIER_FOLD_COUNT)
            is_held_out = self.folds % CLASSIFIER_FOLD_COUNT == fold
            weights = fit_weights(features[~is_held_out], self.labels[~is_held_out])
            logits[is_held_out] = weights.take(features[is_held_out]).sum(axis=1, dtype=float)
        return logits + self.bias

    def extract_features(self, templates: list[str]) -> Array:
        return FeatureHasher(templates).transform(self.data.tokens, self.candidates, self.grades)


def read_training_files(paths: list[Path], report: InputReport | None = None) -> tuple[str, Block]:
    """Return a text sample for language detection, and all sentences of the CUPT files."""
    sample, batches, _ = peek_text_sample(read_batches(paths, FileReadOptions(), report))
    blocks = []
    for passage in (passage for batch in batches for passage in batch):
        if passage.block is None:
            raise PhrasemeError(f"{passage.name} is raw text. Pass a CUPT file.")
        blocks.append(passage.block)
    if not any(len(block.get_expressions()) for block in blocks):
        raise PhrasemeError(
            "No expression is annotated in these files. Pass CUPT files with an 11th column."
        )
    return sample, Block.concatenate(blocks)


def train_from_files(
    paths: list[Path],
    language_code: str | None,
    tagger_spec: File | None,
    given_tags: bool,
    report: InputReport,
) -> AnnotatorModel:
    """Train on CUPT files. Their own tags are used with `given_tags`, or if there is no tagger."""
    sample, block = read_training_files(paths, report)
    if tagger := load_offset_tagger(tagger_spec, None):
        language = tagger.language
        check_language(language_code, language, f"the tagger {tagger_spec}")
    else:
        language = resolve_language(language_code) if language_code else detect_language(sample)
    tagger = None if given_tags else tagger or load_offset_tagger(None, language)
    dataset = build_cross_validation_set(build_training_data(block, language, tagger), language)
    return fit_annotator_model(dataset, language, given_tags=tagger is None)


def build_cross_validation_set(
    data: TrainingData,
    language: LanguagePack,
    min_pattern_precision: float = MIN_PATTERN_PRECISION,
    uses_weak_entries: bool = True,
) -> CrossValidationSet:
    built_in = load_built_in_trie(language, include_ungraded=False, include_weak=uses_weak_entries)
    # A fold is two runs of consecutive sentences, because a document repeats its expressions.
    sentence_lengths = np.diff(data.tokens.sentence_offsets)
    runs = np.arange(len(sentence_lengths)) * 2 * SOURCE_FOLD_COUNT // len(sentence_lengths)
    token_folds = np.repeat(runs % SOURCE_FOLD_COUNT, sentence_lengths)
    fold_matches, fold_grades = [], []
    for fold in range(SOURCE_FOLD_COUNT):
        report_progress("Finding candidates", fold / SOURCE_FOLD_COUNT)
        entries = build_learned_entries(data, token_folds != fold)
        patterns = build_class_patterns(data, token_folds != fold, min_pattern_precision)
        sources = build_sources(entries, built_in, patterns)
        matches, grades = CandidateFinder(sources).find(data.tokens)
        is_held_out = token_folds[matches.starts] == fold
        fold_matches.append(matches.take(is_held_out))
        fold_grades.append(grades[is_held_out])
    candidates = Matches.concatenate(fold_matches)
    order = np.argsort(candidates.starts, kind="stable")
    candidates = candidates.take(order)
    return CrossValidationSet(
        data=data,
        candidates=candidates,
        grades=np.concatenate(fold_grades)[order],
        folds=token_folds[candidates.starts],
        labels=data.get_labels(candidates),
        oversampling=_estimate_oversampling(data.block),
        min_pattern_precision=min_pattern_precision,
        uses_weak_entries=uses_weak_entries,
    )


def _estimate_oversampling(block: Block) -> float:
    """Estimate how much the removal of unannotated sentences has raised the rate of expressions.

    For Poisson counts, a sentence with any expression has rate / (1 - e^-rate) on average.
    """
    annotations, sentence_count = block.get_annotations(), len(block.sentence_offsets) - 1
    is_filtered = len(annotations) >= MIN_FILTERED_SHARE * sentence_count
    if not is_filtered or sentence_count < MIN_FILTERED_SENTENCES:
        return 1.0
    mean_count = sum(map(len, annotations.values())) / len(annotations)
    rates = np.geomspace(0.1, 10, 200)
    rate = np.interp(mean_count, rates / -np.expm1(-rates), rates)
    return float(1 / -np.expm1(-rate))


def build_verifier_examples(data: TrainingData, hasher: FeatureHasher) -> tuple[Array, Array]:
    """Return the features and the label of every match of an entry that is annotated anywhere."""
    sources = [LexiconTrie(build_learned_entries(data, np.ones(len(data.input_indexes), bool)))]
    matches, grades = CandidateFinder(sources).find(data.tokens)
    return hasher.transform(data.tokens, matches, grades), data.get_labels(matches)


def fit_annotator_model(
    dataset: CrossValidationSet,
    language: LanguagePack,
    given_tags: bool,
    allowed_finder_templates: Collection[str] | None = None,
) -> AnnotatorModel:
    """Select the templates and the threshold by cross-validation, then train on all the data."""
    groups, data = load_feature_templates(), dataset.data

    def select_finder_templates(topic_templates: list[str]) -> list[str]:
        templates = [*groups["use"], *topic_templates, *groups["entry"]]
        return [name for name in templates if name in (allowed_finder_templates or templates)]

    without_topics, with_topics = (
        dataset.tune_threshold(dataset.predict_held_out_logits(select_finder_templates(templates)))
        for templates in ([], groups["topic"])
    )
    use_topics = with_topics[0] > without_topics[0] + MIN_TOPIC_GAIN
    f_measure, threshold = with_topics if use_topics else without_topics
    topic_templates = groups["topic"] if use_topics else []
    verifier_templates = groups["use"] + topic_templates
    finder_templates = select_finder_templates(topic_templates)
    finder_weights = fit_weights(dataset.extract_features(finder_templates), dataset.labels)
    verifier_examples = build_verifier_examples(data, FeatureHasher(verifier_templates))
    all_tokens = np.ones(len(data.input_indexes), bool)
    return AnnotatorModel(
        language=language,
        given_tags=given_tags,
        entries=build_learned_entries(data, all_tokens),
        patterns=build_class_patterns(data, all_tokens, dataset.min_pattern_precision),
        finder=MatchClassifier(finder_templates, finder_weights, dataset.bias),
        verifier=MatchClassifier(verifier_templates, fit_weights(*verifier_examples)),
        threshold=threshold,
        about={"f": round(f_measure, 4), "labels": find_default_labels(data.gold_matches)},
        uses_weak_entries=dataset.uses_weak_entries,
    )

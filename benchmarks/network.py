"""The experiments of Tsvetkov and Wintner (2014): python -m benchmarks.network [LANGUAGE ...]

WordNet is read from $WORDNET, which defaults to the directory of Debian's wordnet-base.
"""

import lzma
import os
import sys
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from phraseme.languages.normalization import normalize_for_lookup
from phraseme.lexicon.entries import format_tag_patterns
from phraseme.lexicon.loading import load_word_list
from phraseme.methods.tsvetkov_wintner.classifier import (
    CLASSIFIERS,
    Network,
    evaluate_by_cross_validation,
)
from phraseme.methods.tsvetkov_wintner.nodes import CLASS_NODE
from phraseme.methods.tsvetkov_wintner.observations import Observations
from phraseme.methods.tsvetkov_wintner.structure import Parents, read_structure
from phraseme.pipeline.config import DiscoveryConfig
from phraseme.pipeline.training import build_feature_set
from phraseme.runtime.arrays import Array, find_indices, to_arrow_strings
from training.networks import LABEL_THRESHOLDS, PAIR_COUNTS
from training.parallel import build_bilingual_arguments, index_monolingual_corpus
from training.resources import DATA_DIRECTORY, get_dictionary_labels

WORDNET_DIRECTORY = Path(os.environ.get("WORDNET", "/usr/share/wordnet"))
HEBREW_LABELS_PATH = Path(__file__).with_name("hebrew-network-top.tsv")
PAPER_STRUCTURE = read_structure("paper")
FOLD_COUNT = 10


class TrainingSet(NamedTuple):
    observations: Observations
    labels: Array


def format_metrics(predicted: Array, gold: Array) -> str:
    true_positive_count = (predicted & gold).sum()
    precision = true_positive_count / max(predicted.sum(), 1)
    recall = true_positive_count / max(gold.sum(), 1)
    f1 = 2 * true_positive_count / max(predicted.sum() + gold.sum(), 1)
    return f"P {precision:.3f} R {recall:.3f} F {f1:.3f}"


class NetworkExperiment:
    """The bigrams of one language's corpus, with their features and dictionary labels."""

    def __init__(self, language_code: str, bilingual_arguments: dict[str, Any]) -> None:
        corpus = index_monolingual_corpus(language_code)
        self.label_threshold = LABEL_THRESHOLDS[language_code]
        self.feature_set, _ = build_feature_set(corpus, DiscoveryConfig(**bilingual_arguments))
        evidence, headwords = self.feature_set.inputs.evidence, self.feature_set.inputs.headwords
        rows = headwords.entry_candidates
        self.observations = self.feature_set.observations.take(rows)
        self.counts = evidence.counts[rows]
        self.expressions = headwords.expressions.take(rows)
        self.lemmas = headwords.lemmas.take(rows)
        self.is_listed, self.is_test = get_dictionary_labels(language_code, headwords, rows)
        words = evidence.modal_variants.words[rows]
        self.tag_patterns = np.array(format_tag_patterns(evidence.corpus, words, None))

    def draw_training_set(self, threshold: float | None = None) -> TrainingSet:
        sample = self.feature_set.draw_training_sample(threshold or self.label_threshold)
        return TrainingSet(self.feature_set.observations.take(sample.rows), sample.positive)

    def classify_bigrams(self, network: Network) -> Array:
        return network.predict_probabilities(self.observations) >= 0.5

    def compare_label_thresholds(self) -> None:
        """Print the network's F on the dictionaries' training rows, for each label threshold."""
        for threshold in range(2, 13):
            training_set = self.draw_training_set(threshold)
            accepted = self.classify_bigrams(Network.fit(*training_set, PAPER_STRUCTURE, "network"))
            metrics = format_metrics(accepted[~self.is_test], self.is_listed[~self.is_test])
            print(f"  {threshold} bits: {len(training_set.labels):6,} examples, {metrics}")

    def evaluate_classifier(self, title: str, structure: Parents, classifier: str) -> Network:
        """Print the cross-validated metrics, and those on the dictionaries' test rows."""
        training_set = self.draw_training_set()
        metrics = evaluate_by_cross_validation(*training_set, structure, classifier, FOLD_COUNT)
        network = Network.fit(*training_set, structure, classifier)
        accepted = self.classify_bigrams(network)
        print(
            f"  {title:18} accuracy {metrics['accuracy']:.3f} F {metrics['f']:.3f}; test rows",
            format_metrics(accepted[self.is_test], self.is_listed[self.is_test]),
            f"; accepts {accepted.mean():.3f}",
            flush=True,
        )
        return network

    def compare_classifiers(self) -> dict[str, Network]:
        labels = self.draw_training_set().labels
        print(
            f"  {len(self.counts):,} bigrams, {len(labels):,} examples, {labels.sum():,} positive"
        )
        return {name: self.evaluate_classifier(name, PAPER_STRUCTURE, name) for name in CLASSIFIERS}

    def run_ablation(self) -> None:
        """Remove each of the paper's nodes in turn, then add each of its proposed nodes."""
        for removed in (node for node in PAPER_STRUCTURE if node != CLASS_NODE):
            structure = {
                node: [parent for parent in parents if parent != removed]
                for node, parents in PAPER_STRUCTURE.items()
                if node != removed
            }
            self.evaluate_classifier(f"without {removed}", structure, "network")
        for added in ("synonyms", "tags"):
            structure = PAPER_STRUCTURE | {added: read_structure("extended")[added]}
            self.evaluate_classifier(f"with {added}", structure, "network")

    def report_recall(self, title: str, gold_forms: list[str], accepted: Array) -> None:
        """Print the recall of the candidates in `gold_forms`, and the most missed patterns."""
        gold_keys = normalize_for_lookup(to_arrow_strings(gold_forms))
        is_gold = np.zeros(len(accepted), bool)
        for texts in (self.expressions, self.lemmas):
            is_gold |= find_indices(normalize_for_lookup(texts), gold_keys) >= 0
        print(f"  {title}: recall {accepted[is_gold].mean():.3f} of {is_gold.sum():,}")
        is_missed = is_gold & ~accepted
        for pattern, missed_count in Counter(self.tag_patterns[is_missed]).most_common(6):
            has_pattern = self.tag_patterns == pattern
            rows = np.flatnonzero(is_missed & has_pattern)
            examples = self.expressions.take(rows[np.argsort(-self.counts[rows])[:4]]).to_pylist()
            gold_count = (is_gold & has_pattern).sum()
            print(f"    missed {missed_count:,} of {gold_count:,} {pattern}: {', '.join(examples)}")

    def report_hebrew_results(self, networks: dict[str, Network]) -> None:
        """Print the metrics on noun-noun test rows, and the labels of the top 100 bigrams."""
        is_selected = (self.tag_patterns == "NOUN NOUN") & self.is_test
        gold = self.is_listed[is_selected]
        for name, network in networks.items():
            accepted = self.classify_bigrams(network)[is_selected]
            print(f"  noun-noun, {name}:", format_metrics(accepted, gold))
        print(f"  ({len(gold):,} test rows, {gold.sum()} of them listed)")
        probabilities = networks["network"].predict_probabilities(self.observations)
        top_rows = np.lexsort((-self.counts, -probabilities))[:100]
        expressions = self.expressions.take(top_rows).to_pylist()
        lines = HEBREW_LABELS_PATH.read_text("utf-8").splitlines()
        labels = dict(line.split("\t") for line in lines if not line.startswith("#"))
        print("  top 100:", Counter(labels.get(text, "unlabelled") for text in expressions))
        print("  unlabelled:", " | ".join(text for text in expressions if text not in labels))


def read_dela_bigrams(language_code: str) -> list[str]:
    path = DATA_DIRECTORY / "dictionaries" / f"dela-{language_code}.tsv.xz"
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        return [form for line in lines if (form := line.partition("\t")[0]).count(" ") == 1]


def run_experiments(language_code: str, experiment: NetworkExperiment) -> None:
    print(language_code, flush=True)
    experiment.compare_label_thresholds()
    networks = experiment.compare_classifiers()
    print(networks["k2"], networks["svm"], sep="\n")
    experiment.run_ablation()
    accepted = experiment.classify_bigrams(networks["network"])
    if language_code == "he":
        experiment.report_hebrew_results(networks)
    else:
        experiment.report_recall("DELA", read_dela_bigrams(language_code), accepted)
    if language_code == "en":
        forms = [form for form in load_word_list(WORDNET_DIRECTORY).forms if form.count(" ") == 1]
        experiment.report_recall("WordNet", forms, accepted)


def main(language_codes: list[str]) -> None:
    for code in language_codes:
        arguments = build_bilingual_arguments(code, size=PAIR_COUNTS[code])
        run_experiments(code, NetworkExperiment(code, arguments))


if __name__ == "__main__":
    main(sys.argv[1:] or list(PAIR_COUNTS))

"""Classify a dictionary's headwords by what a match of their words in running text is worth.

Wiktionary also has phrasebook sentences, and idioms whose words mostly meet literally. The labels
cover training rows of English and French. Trees generalize them to the other headwords of any
language, from features that name no word.
"""

import csv
from functools import cache
from typing import NamedTuple

import lightgbm
import numpy as np

from phraseme.languages import LanguagePack, resolve_language
from phraseme.languages.reference_statistics import load_reference_statistics
from phraseme.lexicon.shipped_dictionary import DictionarySource
from phraseme.pack_training.entries import (
    HeadwordClass,
    ListEntry,
    merge_entries,
    select_headwords,
    tag_list_entries,
)
from phraseme.runtime.arrays import Array, compute_offsets, to_arrow_strings
from phraseme.tagging.word_types import WordType
from phraseme.tags import CONTENT_TAGS, TAG_IDS, TAGS
from training.dictionaries import read_dictionary_entries
from training.resources import REPOSITORY_ROOT

LABELS_PATH = REPOSITORY_ROOT / "training" / "labels" / "headwords.tsv"
LABELLED_LANGUAGES = ("en", "fr")
# Wiktionary's parts of speech, with the synonyms that its extracts use.
PARTS_OF_SPEECH = ("noun", "verb", "adj", "adv", "prep prep_phrase", "conj", "pron", "phrase")
PARTS_OF_SPEECH += ("proverb", "interj intj")
# A Zipf frequency is the log10 of a count per 10 ** 9 words.
ZIPF_CORPUS_EXPONENT = 9
TREE_COUNT = 150
TREE_PARAMETERS = {"objective": "multiclass", "num_leaves": 10, "learning_rate": 0.05}
TREE_PARAMETERS |= {"feature_fraction": 0.5, "deterministic": True, "num_threads": 1, "verbose": -1}
# The least probabilities of FREE, and of FREE or LITERAL, for an unlabelled headword.
MIN_FREE_PROBABILITY, MIN_LITERAL_PROBABILITY = 0.45, 0.55


class Headword(NamedTuple):
    """A headword's tagged words, its part of speech and its `DictionarySource` mask."""

    words: list[WordType]
    part_of_speech: str
    sources: int

    @property
    def is_plain_compound(self) -> bool:
        """Whether it is a noun made of content words. The labels have few, nearly all ENTRY."""
        is_content = (word.upos in CONTENT_TAGS for word in self.words)
        return self.part_of_speech == "noun" and all(is_content)


def read_headword_labels(code: str) -> dict[str, HeadwordClass]:
    """Return the labelled headwords of a language, of which there may be none."""
    with LABELS_PATH.open(encoding="utf-8", newline="") as lines:
        rows = [row for row in csv.DictReader(lines, delimiter="\t") if row["language"] == code]
    return {row["expression"]: HeadwordClass[row["class"].upper()] for row in rows}


def compute_headword_features(headwords: list[Headword], language: LanguagePack) -> Array:
    """Return a row for each headword: its words' frequencies and tags, and its listings."""
    statistics = load_reference_statistics(language)
    forms = to_arrow_strings(word.form for headword in headwords for word in headword.words)
    zipf = np.maximum(statistics.form_zipf, statistics.lemma_zipf)[statistics.find_rows(forms)]
    offsets = compute_offsets(np.array([len(headword.words) for headword in headwords]))
    rows = []
    for headword, frequencies in zip(headwords, np.split(zipf, offsets[1:-1]), strict=True):
        tags = [word.upos for word in headword.words]
        chance_zipf = (frequencies - ZIPF_CORPUS_EXPONENT).sum() + ZIPF_CORPUS_EXPONENT
        rows.append(
            [
                *(len(tags), sum(tag in CONTENT_TAGS for tag in tags), chance_zipf),
                *(frequencies.min(), frequencies.max(), frequencies[0], frequencies[-1]),
                *(tags.count(tag) for tag in TAGS),
                *(np.arange(len(TAGS)) == TAG_IDS[tags[0]]),
                *(np.arange(len(TAGS)) == TAG_IDS[tags[-1]]),
                *(headword.part_of_speech in names.split() for names in PARTS_OF_SPEECH),
                *(bool(headword.sources & source) for source in DictionarySource),
            ]
        )
    return np.array(rows, np.float64)


def fit_headword_trees(features: Array, classes: Array) -> lightgbm.Booster:
    """Fit trees that predict the probability of each `HeadwordClass`."""
    parameters = TREE_PARAMETERS | {"num_class": len(HeadwordClass)}
    return lightgbm.train(parameters, lightgbm.Dataset(features, classes), TREE_COUNT)


def predict_headword_classes(trees: lightgbm.Booster, features: Array) -> Array:
    """Return the `HeadwordClass` of each row of `features`."""
    _, literal, free = np.asarray(trees.predict(features, num_threads=1)).T
    return np.select(
        [free >= MIN_FREE_PROBABILITY, free + literal >= MIN_LITERAL_PROBABILITY],
        [HeadwordClass.FREE, HeadwordClass.LITERAL],
        HeadwordClass.ENTRY,
    )


def classify_headwords(entries: list[ListEntry], language: LanguagePack) -> None:
    """Set the `headword_class` of Wiktionary's entries to their label, or else to a prediction."""
    entries, labels = select_headwords(entries), read_headword_labels(language.code)
    if not entries:
        return
    headwords = _to_headwords(entries, language)
    features = compute_headword_features(headwords, language)
    predictions = predict_headword_classes(_fit_headword_classifier(), features)
    for entry, headword, prediction in zip(entries, headwords, predictions, strict=True):
        default = HeadwordClass.ENTRY if headword.is_plain_compound else HeadwordClass(prediction)
        entry.headword_class = labels.get(entry.expression, default)


@cache
def _fit_headword_classifier() -> lightgbm.Booster:
    features, classes = [], []
    for code in LABELLED_LANGUAGES:
        language, labels = resolve_language(code), read_headword_labels(code)
        entries = select_headwords(merge_entries([], read_dictionary_entries(code)))
        entries = [entry for entry in entries if entry.expression in labels]
        features.append(compute_headword_features(_to_headwords(entries, language), language))
        classes += [labels[entry.expression] for entry in entries]
    return fit_headword_trees(np.vstack(features), np.array(classes))


def _to_headwords(entries: list[ListEntry], language: LanguagePack) -> list[Headword]:
    return [
        Headword(words, entry.label, entry.sources)
        for entry, words in zip(entries, tag_list_entries(entries, language), strict=True)
    ]

"""Train the shipped annotator models: python -m training.annotators [--keep-verifiers]

Discovery verifies idioms with these models, so new verifiers change its results.
"""

import argparse
import ast
import csv
import lzma
from dataclasses import replace

import numpy as np

from phraseme.annotation.classifier import MatchClassifier, fit_weights, load_feature_templates
from phraseme.annotation.examples import TrainingData, build_training_data
from phraseme.annotation.feature_extraction import HASH_BITS, FeatureHasher
from phraseme.annotation.model import MODEL_FILE, AnnotatorModel, load_built_in_verifier
from phraseme.annotation.training import (
    build_cross_validation_set,
    build_verifier_examples,
    fit_annotator_model,
    read_training_files,
)
from phraseme.formats.tagged.blocks import Block
from phraseme.formats.tagged.expressions import MweAnnotations
from phraseme.formats.tagged.sentences import DEPREL, FORM, HEAD, ID, UPOS, read_sentences
from phraseme.languages import PACKS_DIRECTORY, UNDETERMINED, LanguagePack, resolve_language
from phraseme.matching.trie import ENTRY_PATTERN_SCHEMA
from phraseme.runtime.arrays import match_regex, to_arrow_strings
from phraseme.tagging.built_in import load_built_in_tagger
from training.resources import DATA_DIRECTORY, get_treebank_path

# A data set and its splits. STREUSLE's dev split shares sentences with PARSEME's test split.
ANNOTATED_SETS = {"en": ("en-streusle", ["train"]), "fr": ("fr-sequoia", ["train", "dev"])}
HEBREW_TREEBANKS = ("he_iahltknesset-ud-train", "he_iahltknesset-ud-dev", "he_iahltwiki-ud-dev")
# The Hebrew sources are interleaved in runs of this many sentences, so every fold has each source.
INTERLEAVED_RUN_LENGTH = 20
# The categories that the data's labels imply. For any other label, the tags decide.
CATEGORIES_BY_LABEL = {
    **{"VPC": "verb-particle", "IAV": "verb-preposition", "LVC": "light-verb", "VID": "idiom"},
    **{"IRV": "other", "AUX": "other", "DET": "other", "PRON": "other", "ADJ": "other"},
    **{"PP": "adverbial", "ADV": "adverbial", "P": "connective", "name": "name"},
}
# In STREUSLE's reviews of shops, "Joe's" is a name. Elsewhere "Europe's" is not.
POSSESSIVE_NAME_PATTERN = r"CAPITALISED\t(PART|'s)$"
REJECTING_BIAS = -50
# A shipped finder runs on whole corpora, and its time grows with its candidates and its templates.
# These settings reduce both without lowering the cross-validated F. Hebrew's finder is not pruned,
# because it would tell literal from figurative uses less well.
PRUNED_LANGUAGES = ("en", "fr")
MIN_PATTERN_PRECISION = 0.2
# The result of a backward elimination by the sum of three languages' held-out log losses.
FINDER_TEMPLATES = (
    *("gap_clause", "last.tag gap.tag", "last.tag gap.lemma", "last.tag gap_end.lemma"),
    *("ends after.tag gapped", "ends after.lemma", "last.lemma after.tag gapped"),
    *("first.lemma gap_tags", "lemmas after.tag", "seen gapped", "seen_precision known"),
    *("seen_count known ends", "listed_score known", "listed_in known", "listed known"),
    *("listed_as gapped", "pattern source", "source classes", "source size gapped", "source gap"),
    *("head.lemma other.tag", "first.lemma classes known", "last.lemma classes known"),
    *("source rarest", "first.class before.class", "last.class after.class"),
    *("first.shape before.shape", "classes before.class after.class"),
)


def read_hebrew_idiom_rows(split: str) -> list[dict[str, str]]:
    """Return the rows of one split of the Hebrew idiom data."""
    path = DATA_DIRECTORY / "annotated" / "he-idioms" / f"{split}.csv.xz"
    with lzma.open(path, "rt", encoding="utf-8-sig", newline="") as lines:
        return list(csv.DictReader(lines))


def read_hebrew_idioms(split: str) -> Block:
    """Return the sentences of `split`, with the figurative uses annotated."""
    rows = read_hebrew_idiom_rows(split)
    sentences = [ast.literal_eval(row["tokens"]) for row in rows]
    forms = to_arrow_strings([token for tokens in sentences for token in tokens])
    annotations: MweAnnotations = {
        index: [("VID", list(range(int(row["start_token"]) + 1, int(row["end_token"]) + 1)))]
        for index, row in enumerate(rows)
        if row["label_str"] == "Figurative"
    }
    lengths = np.array(list(map(len, sentences)))
    return Block.from_words(lengths, form=forms).with_annotations(annotations)


def read_hebrew_names() -> Block:
    """Return the treebanks' tokens, with the proper nouns that a dependency joins as names."""
    forms: list[str] = []
    lengths: list[int] = []
    annotations: MweAnnotations = {}
    paths = map(get_treebank_path, HEBREW_TREEBANKS)
    for sentence in (sentence for path in paths for sentence in read_sentences(path)):
        tokens = list(sentence.iter_tokens())
        token_numbers = {
            word[ID]: number for number, (_, words) in enumerate(tokens, 1) for word in words
        }
        proper_nouns = {word[ID]: word for word in sentence.get_words() if word[UPOS] == "PROPN"}
        names: dict[str, set[int]] = {}
        for word in proper_nouns.values():
            if word[HEAD] in proper_nouns and word[DEPREL].startswith(("flat", "compound")):
                name = names.setdefault(word[HEAD], {token_numbers[word[HEAD]]})
                name.add(token_numbers[word[ID]])
        annotations[len(lengths)] = [
            ("name", sorted(numbers)) for numbers in names.values() if len(numbers) > 1
        ]
        forms += [token[FORM] for token, _ in tokens]
        lengths.append(len(tokens))
    block = Block.from_words(np.array(lengths), form=to_arrow_strings(forms))
    return block.with_annotations(annotations)


def read_annotated_text(code: str) -> Block:
    """Return the annotated training sentences of a language."""
    if code in ANNOTATED_SETS:
        name, splits = ANNOTATED_SETS[code]
        paths = [DATA_DIRECTORY / "annotated" / name / f"{split}.cupt.xz" for split in splits]
        return read_training_files(paths)[1]
    block = Block.concatenate(
        [read_hebrew_names(), read_hebrew_idioms("train"), read_hebrew_idioms("validation")]
    )
    runs = np.arange(len(block.comments)) // INTERLEAVED_RUN_LENGTH
    return block.take(np.argsort(runs % INTERLEAVED_RUN_LENGTH, kind="stable"))


def load_training_data(code: str) -> TrainingData:
    """Return a language's examples with phraseme's categories, without those of one word."""
    block, language = read_annotated_text(code), resolve_language(code)
    annotations = {
        index: [(label, numbers) for label, numbers in expressions if len(numbers) > 1]
        for index, expressions in block.get_annotations().items()
    }
    block = block.with_annotations(annotations)
    data = build_training_data(block, language, load_built_in_tagger(language))
    gold_matches = []
    for match in data.gold_matches:
        label = match.label.removeprefix("V.").partition(".")[0]
        category = CATEGORIES_BY_LABEL.get(label, match.inferred_category)
        gold_matches.append(match._replace(label=category))
    return replace(data, gold_matches=gold_matches)


def fit_shipped_model(data: TrainingData, language: LanguagePack) -> AnnotatorModel:
    """Train as a user would, but with a pruned finder for PRUNED_LANGUAGES."""
    if language.code not in PRUNED_LANGUAGES:
        return fit_annotator_model(build_cross_validation_set(data, language), language, False)
    examples = build_cross_validation_set(
        data, language, MIN_PATTERN_PRECISION, uses_weak_entries=False
    )
    return fit_annotator_model(examples, language, False, FINDER_TEMPLATES)


def fit_universal_verifier(data_sets: list[TrainingData]) -> MatchClassifier:
    """Fit a verifier that reads no lemma, and so applies to any language."""
    templates = [name for name in load_feature_templates()["use"] if "lemma" not in name]
    examples = [build_verifier_examples(data, FeatureHasher(templates)) for data in data_sets]
    features, labels = map(np.concatenate, zip(*examples, strict=True))
    return MatchClassifier(templates, fit_weights(features, labels))


def save_fallback_model(verifier: MatchClassifier) -> None:
    """Write the model for other languages: its finder accepts nothing."""
    language, no_patterns = resolve_language(UNDETERMINED), ENTRY_PATTERN_SCHEMA.empty_table()
    finder = MatchClassifier(["none"], np.zeros(1 << HASH_BITS, np.float32), REJECTING_BIAS)
    model = AnnotatorModel(language, False, no_patterns, no_patterns, finder, verifier, 0.5)
    model.save(PACKS_DIRECTORY / language.code / MODEL_FILE)


def main() -> None:
    """Train and write every model."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--keep-verifiers", action="store_true")
    keep_verifiers = parser.parse_args().keep_verifiers
    data_sets = {code: load_training_data(code) for code in (*ANNOTATED_SETS, "he")}
    universal_verifier = fit_universal_verifier([data_sets[code] for code in ANNOTATED_SETS])
    for code, data in data_sets.items():
        language = resolve_language(code)
        model = fit_shipped_model(data, language)
        print(code, model)
        # Half of the Hebrew idioms' uses are literal, far more than in running text.
        verifier = model.verifier if code in ANNOTATED_SETS else universal_verifier
        is_possessive = match_regex(model.patterns["words"], POSSESSIVE_NAME_PATTERN)
        model = replace(
            model,
            patterns=model.patterns.filter(~is_possessive),
            verifier=load_built_in_verifier(language) if keep_verifiers else verifier,
            trusts_built_in_lexicon=True,
            about={},
        )
        model.save(PACKS_DIRECTORY / language.code / MODEL_FILE)
    if not keep_verifiers:
        save_fallback_model(universal_verifier)


if __name__ == "__main__":
    main()

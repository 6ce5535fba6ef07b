"""The candidates of a sample corpus, with the features that a ranker is trained on."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

import phraseme
from phraseme.corpus.corpus import Corpus
from phraseme.features.registry import flatten_features
from phraseme.languages import UNDETERMINED, resolve_language
from phraseme.lexicon.shipped_dictionary import lookup_sources
from phraseme.methods.ranker.builtin import build_feature_matrix
from phraseme.pipeline.config import DiscoveryConfig
from phraseme.pipeline.plan import build_plan
from phraseme.pipeline.scoring import gather_scoring_input
from phraseme.runtime.arrays import Array
from training.resources import load_scoring_tool
from training.samples import iter_training_corpora

TEST_FOLD, TRAINING_FOLDS = 0, (1, 2, 3)
# These teach the multilingual ranker a large corpus that has no reference statistics.
PACKLESS_GENRES = ("novels", "state-of-the-union", "en-biology", "wikipedia", "wikipedia-svlm")


@dataclass(frozen=True)
class Examples:
    """One sample's candidates. Every array has a row per candidate."""

    language: str
    name: str
    feature_names: list[str]
    features: Array  # float32 (candidate_count, feature_count)
    expressions: Array
    lemmas: Array
    keys: Array  # the normalized expression, which identifies it across samples
    folds: Array
    is_trainable: Array  # an entry that is neither a test row nor an essential expression
    sources: Array  # the `DictionarySource` mask, which supplies weak labels and is no feature
    categories: Array
    counts: Array
    verbal: Array
    is_entry: Array
    has_pack: bool = True  # False if the text was ranked as that of an unknown language


def remove_language(corpus: Corpus) -> Corpus:
    """Return the same tagged tokens as a corpus of an undetermined language."""
    return Corpus(resolve_language(UNDETERMINED), corpus.shards, corpus.workers, corpus.origin)


def iter_examples(language: str) -> Iterator[Examples]:
    """Yield the examples of each sample. Some are then read again without a pack."""
    reference = load_scoring_tool().load_reference(language)
    for name, sources in iter_training_corpora(language):
        corpus = phraseme.index(sources, language=language)
        yield extract_examples(corpus, language, name, reference)
        if name.endswith("-100k") or name in PACKLESS_GENRES:
            yield extract_examples(remove_language(corpus), language, name, reference)


def extract_examples(
    corpus: Corpus, language: str, name: str, reference: dict[str, str]
) -> Examples:
    """Run the passes of a discovery on `corpus`. `reference` only assigns the folds."""
    tool = load_scoring_tool()
    inputs = gather_scoring_input(build_plan(corpus, DiscoveryConfig(corpus_only=True)))
    evidence, headwords = inputs.evidence, inputs.headwords
    features = flatten_features(inputs.features)
    expressions, lemmas = headwords.expressions.to_pylist(), headwords.lemmas.to_pylist()
    keys, folds = list(map(tool.normalize, expressions)), []
    for key, key_lemmas in zip(keys, lemmas, strict=True):
        entry, is_test = tool.label({"expression": key, "lemmas": key_lemmas}, reference)
        # The other three remainders of the scoring tool's split are the training folds.
        folds.append(zlib.crc32(" ".join(tool.stems(entry or key)).encode()) % 4)
        assert is_test == (folds[-1] == TEST_FOLD)
    is_entry = np.isin(np.arange(len(evidence)), headwords.entry_candidates)
    essential_rows = tool.read_rows(tool.REFERENCE / "essentials.tsv")
    essential_keys = {tool.normalize(row["expression"]) for row in essential_rows}
    is_essential = np.array([key in essential_keys for key in keys])
    return Examples(
        language=language,
        name=name,
        feature_names=list(features),
        features=build_feature_matrix(features, list(features), slice(None)),
        expressions=np.array(expressions, object),
        lemmas=np.array(lemmas, object),
        keys=np.array(keys, object),
        folds=np.array(folds),
        is_trainable=is_entry & (np.array(folds) != TEST_FOLD) & ~is_essential,
        sources=lookup_sources(resolve_language(language), headwords.expressions, headwords.lemmas),
        categories=headwords.categories,
        counts=evidence.counts,
        verbal=evidence.modal_variants.verbal,
        is_entry=is_entry,
        has_pack=corpus.language.code != UNDETERMINED,
    )

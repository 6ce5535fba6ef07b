"""The built-in ranker: a gradient-boosted forest over the features, shipped with each language."""

import gzip
from functools import cache

import numpy as np

from phraseme.corpus.corpus import Corpus
from phraseme.evidence.evidence import Features
from phraseme.languages import LanguagePack
from phraseme.ml.forest import Forest, parse_forest
from phraseme.runtime.arrays import Array
from phraseme.runtime.progress import report_progress
from phraseme.runtime.spill import release_mapped_pages
from phraseme.runtime.workers import Workers

RANKER_FILE = "ranker.txt.gz"
ACCEPTANCE_THRESHOLD = 0.5
BATCH_SIZE = 8192
# Spilled features are memory-mapped, and their pages are released after this many columns.
COLUMNS_PER_RELEASE = 32


def can_rank(corpus: Corpus) -> bool:
    """Test whether there is a ranker for the corpus's language and tagset."""
    has_model = corpus.language.find_resource(RANKER_FILE) is not None
    return has_model and corpus.vocabulary.has_universal_tags


@cache
def load_builtin_ranker(language: LanguagePack) -> Forest:
    """Load the language's own ranker, or else the language-neutral one."""
    return parse_forest(gzip.decompress(language.get_resource(RANKER_FILE).read_bytes()).decode())


def build_feature_matrix(features: Features, names: list[str], rows: slice) -> Array:
    """Return the named features of `rows` as a column-major float32 matrix."""
    columns = np.empty((len(names), len(features[names[0]][rows])), np.float32)
    for index, name in enumerate(names):
        columns[index] = features[name][rows]
        if index % COLUMNS_PER_RELEASE == 0:
            release_mapped_pages()
    return columns.T


def predict_ranker_logits(forest: Forest, features: Features, workers: Workers) -> Array:
    """Predict the logit that each candidate is an expression."""

    def predict_batch(start: int) -> Array:
        rows = slice(start, start + BATCH_SIZE)
        return forest.predict_logits(build_feature_matrix(features, forest.feature_names, rows))

    report_progress("Ranking")
    starts = range(0, max(len(features[forest.feature_names[0]]), 1), BATCH_SIZE)
    return np.concatenate(list(workers.map(predict_batch, starts)))

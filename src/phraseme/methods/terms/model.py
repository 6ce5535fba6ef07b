"""The built-in term models: boosted trees that all languages share."""

import gzip
from functools import cache
from pathlib import Path

from phraseme.evidence.evidence import Features
from phraseme.methods.terms.word_features import MISSING
from phraseme.ml.forest import Forest, parse_forest

MODEL_PATH = Path(__file__).with_name("model.txt.gz")
# For a language without word vectors. It also works without reference frequencies.
FALLBACK_MODEL_PATH = Path(__file__).with_name("fallback_model.txt.gz")


def select_term_model(features: Features) -> Forest:
    """Return the model that suits the `features` that could be computed."""
    has_vectors = (features["mean_centrality"] != MISSING).any()
    return _load_model(MODEL_PATH if has_vectors else FALLBACK_MODEL_PATH)


@cache
def _load_model(path: Path) -> Forest:
    return parse_forest(gzip.decompress(path.read_bytes()).decode())

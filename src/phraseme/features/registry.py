"""The list of feature families, and the computation of all of them."""

from collections.abc import Sequence

import numpy as np

from phraseme.evidence.evidence import Evidence, Features
from phraseme.features import (
    association,
    capitalization,
    context,
    dispersion,
    fixedness,
    formulaicity,
    nesting,
    reference_corpus,
    semantic,
    shape,
    slot_substitution,
    spelling,
    subsequences,
    synonyms,
    word_profiles,
)
from phraseme.features.family import FeatureFamily
from phraseme.runtime.arrays import Array
from phraseme.runtime.progress import report_progress
from phraseme.runtime.spill import SpillFile
from phraseme.runtime.workers import Workers

BYTES_PER_CANDIDATE = 1000
# Features are spilled to disk when they would take more than this share of the memory limit.
MAX_MEMORY_SHARE = 1 / 8
# Beyond this share, the temporary arrays of several threads would exceed the limit.
MAX_CONCURRENT_SHARE = 1 / 3

# The built-in ranker reads these. The slowest come first, so that the threads finish together.
BUILTIN_FAMILIES = (
    slot_substitution.FAMILY,
    fixedness.FAMILY,
    association.FAMILY,
    context.LEFT_FAMILY,
    context.RIGHT_FAMILY,
    word_profiles.FAMILY,
    synonyms.FAMILY,
    reference_corpus.FAMILY,
    spelling.FAMILY,
    nesting.FAMILY,
    shape.FAMILY,
    capitalization.FAMILY,
    dispersion.FAMILY,
    formulaicity.FAMILY,
)
# The others need costly passes, so they are computed only for `evidence=True` and a saved ranker.
FAMILIES = (*BUILTIN_FAMILIES, semantic.FAMILY, subsequences.FAMILY)


def is_categorical(feature_name: str) -> bool:
    """Test whether a feature's values are ids, which have no order."""
    return feature_name.endswith(("_tag", "_id"))


def select_feature_workers(evidence: Evidence) -> Workers:
    """Return the workers for tasks that each cover all candidates: one, if memory is short."""
    workers = evidence.corpus.workers
    is_short = len(evidence) * BYTES_PER_CANDIDATE > workers.memory * MAX_CONCURRENT_SHARE
    return Workers(1, workers.memory) if is_short else workers


def compute_features(
    evidence: Evidence, families: Sequence[FeatureFamily] = FAMILIES
) -> dict[str, Features]:
    """Compute each of `families`, and return its features under its name."""
    workers = select_feature_workers(evidence)
    should_spill = len(evidence) * BYTES_PER_CANDIDATE > workers.memory * MAX_MEMORY_SHARE

    def compute_family(family: FeatureFamily) -> Features:
        features = family.compute(evidence)
        names = list(features)
        matrix: Array = np.empty((len(names), len(evidence)), family.dtype)
        for row, name in enumerate(names):
            matrix[row] = features.pop(name)  # frees each array as soon as it is copied
        if should_spill:
            matrix = SpillFile().put(matrix).open()
        return dict(zip(names, matrix, strict=True))

    # The passes use the threads themselves, so they run before the families are distributed.
    for family in families:
        evidence.run_passes(family.required_passes)
    report_progress("Computing features")
    results = workers.map(compute_family, families)
    by_family = {family.name: result for family, result in zip(families, results, strict=True)}
    all_features = flatten_features(by_family)
    for family in families:
        if family.derive:
            by_family[family.name] |= family.derive(all_features)
    return by_family


def flatten_features(by_family: dict[str, Features]) -> Features:
    """Merge the result of `compute_features` into one mapping."""
    return {name: values for features in by_family.values() for name, values in features.items()}

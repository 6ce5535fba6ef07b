"""The features of the term model, grouped into the families that an explanation reports."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from phraseme.corpus.corpus import Corpus
from phraseme.evidence.acronyms import NO_ACRONYM, find_acronyms
from phraseme.evidence.definitions import Definitions, find_definitions
from phraseme.evidence.evidence import Evidence, Features
from phraseme.evidence.keyness import Keyness, measure_keyness
from phraseme.methods.terms import phrase_features, word_features
from phraseme.methods.terms.word_families import compute_word_family_features
from phraseme.runtime.arrays import Array
from phraseme.runtime.progress import report_progress


@dataclass(frozen=True)
class TermEvidence:
    """The results of the corpus passes that only terms need.

    Attributes:
        keyness: None if there is no reference corpus and the language has no statistics.
        acronym_types: The word type of each candidate's acronym, or `NO_ACRONYM`.
        definitions: Each candidate's defining sentences.
    """

    keyness: Keyness | None
    acronym_types: Array
    definitions: Definitions

    @classmethod
    def gather(cls, evidence: Evidence, reference: Corpus | None) -> Self:
        """Run the passes."""
        keyness = measure_keyness(evidence, reference)
        return cls(keyness, find_acronyms(evidence), find_definitions(evidence))


def compute_term_features(evidence: Evidence, term_evidence: TermEvidence) -> dict[str, Features]:
    """Return float32 features under the name of their family."""
    words, keyness = word_features.WordSummarizer(evidence), term_evidence.keyness
    definitions = term_evidence.definitions
    families: dict[str, Callable[[], Features]] = {
        "keyness": lambda: word_features.compute_keyness_features(evidence, words, keyness),
        "topic": lambda: word_features.compute_topic_features(evidence, words, keyness),
        "word family": lambda: compute_word_family_features(evidence, words, keyness),
        "spelling": lambda: word_features.compute_word_form_features(evidence, words),
        "frequency": lambda: phrase_features.compute_frequency_features(evidence, words),
        "shape": lambda: phrase_features.compute_shape_features(evidence, words),
        "neighbours": lambda: phrase_features.compute_neighbour_features(evidence, words),
        "cohesion": lambda: phrase_features.compute_cohesion_features(evidence, words),
        "definitions": lambda: {
            "has_acronym": term_evidence.acronym_types != NO_ACRONYM,
            "definition_count": definitions.subject_counts,
            "naming_count": definitions.naming_counts,
        },
    }
    report_progress("Computing features")
    return {
        family: {name: np.asarray(values, np.float32) for name, values in compute().items()}
        for family, compute in families.items()
    }

"""The declaration of a feature family."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from phraseme.evidence.evidence import Evidence, Features, PassName


@dataclass(frozen=True)
class ExplainedCandidate:
    """What a family's explanation may refer to.

    Attributes:
        evidence: The evidence about all candidates.
        expressions: The citation form of every candidate.
        index: This candidate's row.
        values: This candidate's value of each feature.
        contribution: What this family added to the candidate's logit.
    """

    evidence: Evidence
    expressions: pa.Array
    index: int
    values: Mapping[str, float]
    contribution: float

    @property
    def end_words(self) -> tuple[str, str]:
        """The lemmas of the first and the last end word, in quotation marks."""
        evidence = self.evidence
        lemmas, ids = evidence.candidates.lemma_vocabulary.lemmas, evidence.key_lemmas[self.index]
        first, last = (ids[indexes[self.index]] for indexes in evidence.end_word_indexes.values())
        return f"“{lemmas[first]}”", f"“{lemmas[last]}”"


@dataclass(frozen=True)
class FeatureFamily:
    """Features that are computed together, and explained as one reason.

    Attributes:
        name: The label in explanations.
        compute: Returns each feature's values. It runs on a thread, beside the other families.
        explain: Describes one candidate's values in a sentence.
        required_passes: The optional corpus passes that `compute` reads.
        dtype: The type in which the values are stored.
        derive: Returns further features of this family, from the features of all families.
    """

    name: str
    compute: Callable[[Evidence], Features]
    explain: Callable[[ExplainedCandidate], str]
    required_passes: tuple[PassName, ...] = ()
    dtype: type = np.float32
    derive: Callable[[Features], Features] | None = None

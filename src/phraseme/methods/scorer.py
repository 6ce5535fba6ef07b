"""The interface between the discovery pipeline and a scoring method."""

from abc import abstractmethod
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, TypeVar

import pyarrow as pa

from phraseme.corpus.corpus import Corpus
from phraseme.evidence.evidence import Evidence, Features
from phraseme.features.explanation import Reason
from phraseme.lexicon.entries import Headwords
from phraseme.options.values import File
from phraseme.parallel.aligned_matches import AlignedMatches
from phraseme.parallel.resources import BilingualEvidence
from phraseme.runtime.arrays import Array

if TYPE_CHECKING:
    from phraseme.methods.options import ScoringOptions

LOGIT_LEGEND = (
    "Each weight is a contribution to the logit (log odds) of being an expression: "
    "+0.7 doubles the odds, and -0.7 halves them."
)


@dataclass(frozen=True)
class DefaultQuery:
    """What a scorer searches for when the caller passes no `patterns`."""

    patterns: File | None = None  # None selects the language's built-in patterns.
    length: int | None = None
    finds_terms: bool = False  # The language's term patterns replace its built-in ones.


@dataclass(frozen=True)
class RequiredEvidence:
    """What the pipeline must gather for a scorer, beyond counts and variants."""

    neighbours: bool = False  # the distributions of the words to the left and right
    context_vectors: bool = False  # the sums of the sentences that each candidate occurs in
    ranker_features: bool = False  # every pass that `ScoringInput.features` need
    deduplication: bool = False  # Duplicate sentences are evidence once, unless `keep_repeats`.
    merged_clitics: bool = False  # Untagged n-grams see clitics merged, as built-in patterns do.
    dictionary: bool = False  # `ScoringInput.known` affects the scores.
    shipped_dictionary: bool = False  # It is looked up, unless `corpus_only`.
    extra_candidates: bool = False  # The default query also finds candidates without a pattern.
    bilingual: bool = False  # `ScoringInput.bilingual` affects the scores.
    min_word_count: int = 0  # A smaller corpus is an error, unless `all` or `min_count` is given.
    reliable_word_count: int = 0  # A smaller corpus gets a warning.


@dataclass(frozen=True)
class ScoringInput:
    """The candidates of one corpus, with the evidence that the scorer required."""

    evidence: Evidence
    headwords: Headwords
    known: Array | None  # bool per candidate: whether `dictionary` or the shipped one lists it
    reference: Corpus | None
    bilingual: BilingualEvidence
    dictionary_sources: Array | None  # a `DictionarySource` mask per candidate, if looked up
    features: dict[str, Features]  # by family: those that the ranker or the columns read


@dataclass(frozen=True, kw_only=True)
class CandidateScores:
    """A scorer's result. Every array has one element per candidate.

    A scorer subclasses this to keep the intermediate values that its `explain` needs.
    """

    values: Array
    accepted: Array | None = None  # None if the scorer ranks without classifying
    is_probability: bool = False
    threshold: float = 0.5  # the least probability that is accepted
    measure: str | None = None  # the association measure in `values`, if it alone sets the order
    superseded_by: Array | None = None  # the candidate that displaced each one, or -1
    categories: Array | None = None  # replaces the categories that the patterns assigned
    headwords: Headwords | None = None  # replaces `ScoringInput.headwords`
    features: Features = field(default_factory=dict)  # the ranker's features, if computed
    columns: dict[str, Array | pa.Array] = field(default_factory=dict)  # before `accepted`
    decision_columns: dict[str, Array | pa.Array] = field(default_factory=dict)  # after it


Scores = TypeVar("Scores", bound=CandidateScores)


class Scorer(Protocol[Scores]):
    """A method of scoring candidates.

    To add one, subclass this protocol, implement `score` and `explain`, and add a line to
    `registry.SCORERS`. The other members have defaults.
    """

    required_evidence: ClassVar[RequiredEvidence] = RequiredEvidence()
    legend: ClassVar[str] = ""  # tells a non-specialist what the weights of `explain` mean
    model_type: ClassVar[type[Any] | None] = None  # the class of `model`, which has `load(path)`
    model_kind: ClassVar[str | None] = None  # the `kind` in that model's file
    ranks_terms: ClassVar[bool] = False  # whether `terms` and `reference` apply

    options: "ScoringOptions"
    model: Any

    def __init__(self, options: "ScoringOptions", model: Any = None) -> None:
        self.options, self.model = options, model

    @classmethod
    def is_implied(cls, model: object) -> bool:
        """Return whether passing `model` selects this scorer when `method` is the default."""
        return False

    def get_default_query(self) -> DefaultQuery:
        """Return the query to run when the caller passes no `patterns`."""
        return DefaultQuery()

    def get_default_min_count(self, corpus: Corpus) -> int | None:
        """Return the default of `min_count`. None derives it from the size of the corpus."""
        return None

    def prepare(self, corpus: Corpus) -> "Scorer[Any]":
        """Return the scorer to run on `corpus`: this one or a fallback. Raise if neither suits."""
        return self

    @abstractmethod
    def score(self, inputs: ScoringInput) -> Scores:
        """Score every candidate."""

    @abstractmethod
    def explain(self, inputs: ScoringInput, scores: Scores, index: int) -> list[Reason]:
        """Return the evidence for and against the candidate at `index`."""

    def apply_translations(self, scores: Scores, matches: AlignedMatches) -> Scores:
        """Return `scores` updated with the translations found for the best candidates."""
        return scores

    def build_evidence_columns(self, scores: Scores, indexes: Array) -> dict[str, pa.Array]:
        """Return the scorer's own columns for `evidence=True`, for the candidates at `indexes`."""
        return {}

    def get_settings(self) -> dict[str, Any]:
        """Return what the scorer adds to, or overrides in, the lexicon's stored settings."""
        return {}

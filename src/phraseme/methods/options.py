"""The options that select and configure a scorer. Like all declarations, these import quickly."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from phraseme.methods.registry import DEFAULT_METHOD, SCORERS
from phraseme.options.declaration import declare_option
from phraseme.options.shared import MatchingOptions
from phraseme.options.values import File, normalize_paths

if TYPE_CHECKING:
    from phraseme.corpus.corpus import Corpus
    from phraseme.formats.sources import Sources
    from phraseme.methods.ranker.linear_reranker import Ranker
    from phraseme.methods.tsvetkov_wintner.classifier import Network
    from phraseme.methods.zilio.rules import Rules

MEASURE_NAMES = (
    "count, mle, pmi, npmi, t, dice, logdice, ll, ll_mwetoolkit, chi2, deltap, deltap_back, cvalue "
    "or dispersion"
)


@dataclass(frozen=True, kw_only=True)
class ScoringOptions(MatchingOptions):
    """Which candidates to count, and how to score them."""

    section = "scoring candidates"

    min_count: int | None = declare_option(
        None,
        "The minimum number of occurrences. Default: by the method and the size of the corpus.",
        "N",
        parse=int,
        is_positive=True,
    )
    patterns: File | None = declare_option(
        None,
        "A pattern, a file of patterns, a category, or a preset: zilio, zilio-bigrams, universal, "
        "ngrams or words. Default: the method's own.",
        "FILE|NAME",
        is_input=True,
    )
    method: str = declare_option(
        DEFAULT_METHOD,
        f"The scorer: {', '.join(SCORERS)}. Default: {DEFAULT_METHOD}, or the one that `model`, "
        "`terms` or `rank_by` implies.",
        "NAME",
        parse=str.lower,
        choices=tuple(SCORERS),
    )
    model: "File | Ranker | Rules | Network | None" = declare_option(
        None,
        "A model from `phraseme.train_ranker()`, `phraseme.train_rules()` or "
        "`phraseme.train_network()`.",
        "MODEL",
        parse=Path,
        is_input=True,
    )
    terms: bool = declare_option(
        False, "Find the terms of the corpus's subject: single words, phrases and acronyms."
    )
    reference: "Sources | Corpus | None" = declare_option(
        None,
        "The reference corpus for keyness; implies `terms`. Default: built-in word frequencies.",
        "CORPUS",
        parse=Path,
        is_input=True,
    )
    rank_by: str | None = declare_option(
        None, f"Rank by an association measure: {MEASURE_NAMES}.", "MEASURE"
    )
    dictionary: tuple[str, ...] = declare_option(
        (),
        "Dictionary files. The column known says whether they list each entry. Default: the "
        "shipped dictionary.",
        "FILE",
        to_list=normalize_paths,
        is_input=True,
    )
    corpus_only: bool = declare_option(
        False, "Use no shipped dictionary, for candidates or scores: rank by corpus evidence alone."
    )
    keep_repeats: bool = declare_option(
        False, "Count each copy of a duplicate sentence as independent evidence."
    )

    @property
    def requests_terms(self) -> bool:
        """Whether `terms` is set, or implied by `reference`."""
        return self.terms or self.reference is not None

"""Looking the candidates up in the user's dictionary and in the shipped one."""

from phraseme.errors import PhrasemeError
from phraseme.lexicon.entries import Headwords
from phraseme.lexicon.shipped_dictionary import has_shipped_dictionary, lookup_sources
from phraseme.pipeline.plan import DiscoveryPlan
from phraseme.runtime.arrays import Array


def should_use_shipped_dictionary(plan: DiscoveryPlan) -> bool:
    """Return whether the language has one, and the scorer or `new` may and does consult it."""
    is_required = plan.scorer.required_evidence.shipped_dictionary or plan.config.new
    is_available = has_shipped_dictionary(plan.corpus.language) and not plan.config.corpus_only
    return is_required and is_available


def check_new_option(plan: DiscoveryPlan) -> None:
    """Raise if `new` is set, and there is no dictionary to compare with."""
    if plan.config.new and not (plan.dictionary or should_use_shipped_dictionary(plan)):
        reason = f"none ships for {plan.corpus.language.name}"
        if plan.config.corpus_only:
            reason = "`corpus_only` excludes the shipped one"
        raise PhrasemeError(f"`new` requires a dictionary, and {reason}. Pass `dictionary`.")


def look_up_headwords(
    headwords: Headwords, plan: DiscoveryPlan
) -> tuple[Array | None, Array | None]:
    """Return the fields `known` and `dictionary_sources` of `ScoringInput`."""
    known = sources = None
    if should_use_shipped_dictionary(plan):
        sources = lookup_sources(plan.corpus.language, headwords.expressions, headwords.lemmas)
        known = sources > 0
    if plan.dictionary:
        known = plan.dictionary.lookup(headwords.expressions, headwords.lemmas) >= 0
    return known, sources

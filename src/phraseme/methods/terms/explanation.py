"""A term's features as sentences, with what each family added to its score."""

from collections.abc import Mapping

from phraseme.evidence.evidence import Evidence, Features
from phraseme.features.explanation import MIN_CONTRIBUTION, Reason
from phraseme.features.registry import flatten_features
from phraseme.methods.terms.word_features import MISSING
from phraseme.tags import TAGS


def explain_term_features(
    evidence: Evidence,
    families: dict[str, Features],
    index: int,
    contributions: Mapping[str, float],
) -> list[Reason]:
    """Describe the families that affected the score of the candidate `index`, strongest first."""
    values = {name: float(column[index]) for name, column in flatten_features(families).items()}
    texts = _describe_families(evidence, index, values)
    reasons = [
        Reason(family, float(sum(contributions[name] for name in features)), texts[family])
        for family, features in families.items()
    ]
    reasons = [reason for reason in reasons if abs(reason.weight) >= MIN_CONTRIBUTION]
    return sorted(reasons, key=lambda reason: -abs(reason.weight))


def _describe_families(evidence: Evidence, index: int, values: dict[str, float]) -> dict[str, str]:
    length = evidence.lengths[index]
    subject, head = ("it is", "it") if length == 1 else ("its words are", "its head word")
    tags = " ".join(TAGS[tag] for tag in evidence.tags[index, :length])
    ratio = 2 ** values["mean_keyness"]
    compound_share = values["head_side_noun"]
    texts = {
        "keyness": f"{subject} {ratio:,.{1 if ratio < 10 else 0}f} times as frequent here as in "
        "general language.",
        "topic": f"in similarity of meaning to the corpus's key words, {subject} "
        f"{values['mean_centrality']:+.1f} standard deviations from the average word.",
        "word family": "how typical of this corpus the words are that share a stem or an ending "
        "with it, or that combine with its words.",
        "spelling": f"{head} has {values['head_letter_count']:.0f} letters, is capitalized in "
        f"{values['head_capital_share']:.0%} of its occurrences, and is a common noun in "
        f"{values['head_noun_share']:.0%}.",
        "frequency": f"it has {2 ** values['log_rate']:,.0f} occurrences per million, in "
        f"{min(values['part_dispersion'], 1):.0%} as many parts of the corpus as random ones would "
        "be. Terms cluster.",
        "shape": f"its part-of-speech pattern is {tags}, and {values['inflected_share']:.0%} of "
        "its matches are inflected.",
        "neighbours": f"a determiner precedes {values['left_determiner']:.0%} of its matches, and "
        f"{compound_share:.0%} modify another noun.",
        "cohesion": f"{min(values['nested_share'], 1):.0%} of its matches are in one longer "
        "candidate.",
        "definitions": "sentences that define or name it: "
        f"{values['definition_count'] + values['naming_count']:.0f}."
        + " An acronym abbreviates it."
        * bool(values["has_acronym"]),
    }
    if length > 1:
        texts["cohesion"] += f" The PMI of its parts is {values['phrase_split_pmi']:.1f}."
    if values["mean_keyness"] == MISSING:
        texts["keyness"] = "the language has no built-in frequencies. Pass `reference`."
    if values["mean_centrality"] == MISSING:
        texts["topic"] = "the language has no built-in word vectors."
    return texts

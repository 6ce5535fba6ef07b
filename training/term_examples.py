"""The feature tables and labels from which the term model is trained."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from phraseme.features.registry import flatten_features
from phraseme.lexicon.citation_forms import format_variants
from phraseme.methods.terms.features import TermEvidence, compute_term_features
from phraseme.pipeline.config import DiscoveryConfig
from phraseme.pipeline.plan import build_plan
from phraseme.pipeline.scoring import gather_scoring_input
from phraseme.runtime.arrays import Array
from training.resources import REPOSITORY_ROOT
from training.term_corpora import TEXTBOOK_DIRECTORY, load_domain_lines, read_lines, take_excerpt

LABEL_FILE = REPOSITORY_ROOT / "training" / "labels" / "terms.tsv"
LABEL_TARGETS = {"term": 1.0, "borderline": 0.6, "no": 0.0}
# The word count of each sample of a domain, from the smallest. Each contains the one before.
SAMPLE_SIZES = {"small": 5_000, "medium": 55_000, "full": 10**9}
EXCERPT_START_SHARE = 0.6


@dataclass(frozen=True)
class TermExamples:
    """The candidates of one sample of a domain. Arrays have a row per candidate.

    Attributes:
        feature_names: The columns of `matrix`.
        matrix: The float32 features.
        expressions: The citation forms.
        is_verb: Whether each candidate is a verb.
        is_listed: Whether the textbook's glossary or index has it. False outside textbooks.
    """

    domain: str
    sample: str
    feature_names: list[str]
    matrix: Array
    expressions: list[str]
    is_verb: Array
    is_listed: Array

    def get_targets(self) -> Array:
        """Return each candidate's model-labelled target, or NaN.

        A label does not apply to a smaller sample than the one that it was drawn from: frequent
        candidates were drawn more often, and a smaller sample would not show that they are.
        """
        samples = list(SAMPLE_SIZES)
        targets = {
            (row["expression"].lower(), row["reading"] == "verb"): LABEL_TARGETS[row["label"]]
            for row in _load_labels()
            if row["domain"] == self.domain
            and samples.index(row["sample"]) <= samples.index(self.sample)
        }
        keys = zip(map(str.lower, self.expressions), self.is_verb.tolist(), strict=True)
        return np.array([targets.get(key, np.nan) for key in keys])


@cache
def _load_labels() -> list[dict[str, str]]:
    with LABEL_FILE.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def load_textbook_terms(domain: str, source: str | None = None) -> set[str]:
    """Return a textbook's lowercase terms: those of its "glossary", its "index", or both."""
    path = TEXTBOOK_DIRECTORY / f"{domain}.terms.tsv.xz"
    rows = (line.split("\t") for line in (read_lines(path) if path.exists() else []))
    # "gross domestic product (GDP)" is listed as "gross domestic product".
    return {
        re.sub(r" \(.*\)", "", term).lower()
        for term, term_source in rows
        # The indexes also list people, places and organizations, which are not terms.
        if source in (None, term_source) and (term_source == "glossary" or term.islower())
    }


def iter_term_examples(domain: str) -> Iterator[TermExamples]:
    """Compute the features of each sample of `domain`."""
    lines = load_domain_lines(domain)
    medium_lines = take_excerpt(lines, SAMPLE_SIZES["medium"], EXCERPT_START_SHARE)
    small_lines = take_excerpt(medium_lines, SAMPLE_SIZES["small"], EXCERPT_START_SHARE)
    yield _compute_examples(domain, "small", small_lines)
    yield _compute_examples(domain, "medium", medium_lines)
    if len(lines) > 1.5 * len(medium_lines):
        yield _compute_examples(domain, "full", lines)


def _compute_examples(domain: str, sample: str, lines: list[str]) -> TermExamples:
    config = DiscoveryConfig(language=domain[:2], terms=True, jobs=1)
    inputs = gather_scoring_input(build_plan(iter(["\n\n".join(lines)]), config))
    evidence, rows = inputs.evidence, inputs.headwords.entry_candidates
    features = flatten_features(
        compute_term_features(evidence, TermEvidence.gather(evidence, None))
    )
    listed_terms = load_textbook_terms(domain)
    forms = format_variants(evidence.variants, evidence.corpus, cite=False).to_pylist()
    is_listed = np.zeros(len(evidence), bool)
    is_listed[evidence.variants.candidates[[form.lower() in listed_terms for form in forms]]] = True
    is_verb = evidence.modal_variants.verbal == 1
    return TermExamples(
        domain=domain,
        sample=sample,
        feature_names=list(features),
        matrix=np.column_stack([values[rows] for values in features.values()]),
        expressions=inputs.headwords.expressions.take(rows).to_pylist(),
        is_verb=is_verb[rows],
        is_listed=(is_listed & ~is_verb)[rows],
    )

"""Ranking by one association measure."""

from typing import Any

import numpy as np

from phraseme.features.association import compute_measures, parse_measure_name
from phraseme.features.explanation import Reason
from phraseme.lexicon.joined_spellings import add_joined_counts
from phraseme.methods.options import ScoringOptions
from phraseme.methods.scorer import CandidateScores, Scorer, ScoringInput

DEFAULT_MEASURE = "ll"
MEASURE_GLOSSES = {
    "count": "frequency: the number of occurrences",
    "mle": "relative frequency: occurrences per token",
    "pmi": "pointwise mutual information: how far the words co-occur beyond chance",
    "npmi": "normalized pointwise mutual information: PMI scaled from -1 to 1",
    "t": "t-score: the confidence that the words co-occur beyond chance",
    "dice": "Dice coefficient: the share of the words' occurrences that are together",
    "logdice": "logDice: the Dice coefficient on a logarithmic scale, at most 14",
    "ll": "log-likelihood ratio: the evidence against the words being independent",
    "ll_mwetoolkit": "log-likelihood ratio, by mwetoolkit's formula",
    "chi2": "chi-square: the evidence against the words being independent",
    "deltap": "Delta P: how well the first part predicts the second",
    "deltap_back": "backward Delta P: how well the second part predicts the first",
    "cvalue": "C-value: frequency, discounted for occurrences inside longer candidates",
    "dispersion": "dispersion: how evenly the occurrences are distributed over the corpus",
}


class MeasureScorer(Scorer[CandidateScores]):
    """Ranks every candidate by `rank_by`, and rejects none."""

    legend = "The weight is the value of the association measure that orders the lexicon."

    def __init__(self, options: ScoringOptions, model: None = None) -> None:
        super().__init__(options)
        self.measure = parse_measure_name(options.rank_by or DEFAULT_MEASURE, "rank_by")

    def score(self, inputs: ScoringInput) -> CandidateScores:
        evidence = add_joined_counts(inputs.evidence)
        if self.measure == "count":
            values = np.bincount(inputs.headwords.entries, evidence.counts, len(evidence))
        else:
            values = compute_measures(evidence, [self.measure])[self.measure]
        return CandidateScores(values=values, measure=self.measure)

    def explain(self, inputs: ScoringInput, scores: CandidateScores, index: int) -> list[Reason]:
        value = float(scores.values[index])
        text = f"{self.measure} = {value:.4g} ({MEASURE_GLOSSES[self.measure]})."
        return [Reason("association", value, text)]

    def get_settings(self) -> dict[str, Any]:
        return {"rank_by": self.measure}

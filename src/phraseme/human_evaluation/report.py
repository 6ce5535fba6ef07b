"""The report of a study: metrics, inter-annotator agreement and the votes on each item."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pyarrow as pa

from phraseme.evaluation.report import format_text_table
from phraseme.human_evaluation.agreement import (
    MISSING,
    NO,
    YES,
    compute_cohen_kappa,
    compute_fleiss_kappa,
    compute_majority,
    compute_pairwise_agreement,
    is_complete,
    is_unanimous,
)
from phraseme.human_evaluation.estimates import Estimate, Stratum, estimate_metrics
from phraseme.human_evaluation.sampling import AnswerKey, StudyItem
from phraseme.runtime.arrays import Array

VOTE_LABELS = {YES: "yes", NO: "no", MISSING: ""}
METRICS_SCHEMA = pa.schema(
    {"figure": pa.string(), "basis": pa.string(), "items": pa.int64()}
    | dict.fromkeys(Estimate._fields, pa.float64())
)

# A row of METRICS_SCHEMA. Agreement coefficients omit `low` and `high`.
_MetricRow = tuple[object, ...]


@dataclass(frozen=True, repr=False)
class StudyReport:
    """The result of `report_study`. Printing it shows the metrics and the notes.

    Attributes:
        table: One row per metric, with `figure`, `basis`, `items`, `value`, `low` and `high`.
        items: One row per item, with its answer key, each judge's vote and the majority.
        notes: Sentences on the sample's size and on the items that were excluded.
    """

    table: pa.Table
    items: pa.Table
    notes: list[str]

    def figure(self, name: str, basis: str = "weighted") -> Estimate:
        """Return one row of `table`, as in `figure("fleiss_kappa", "all judges")`.

        Raises:
            KeyError: If `table` has no row with this `name` and `basis`.
        """
        rows = {(row["figure"], row["basis"]): row for row in self.table.to_pylist()}
        return Estimate(*(rows[name, basis][field] for field in Estimate._fields))

    def __repr__(self) -> str:
        return "\n".join([format_text_table(self.table), "", *self.notes])


def build_study_report(
    items: Sequence[StudyItem],
    keys: Sequence[AnswerKey],
    judgements: Mapping[str, Mapping[int, bool]],
    metadata: Mapping[str, Any],
) -> StudyReport:
    """Score the lexicon against the majority of `judgements`, indexed by judge and item number."""
    judges, item_numbers = list(judgements), range(1, len(items) + 1)
    votes = np.array(
        [[judgements[judge].get(number, MISSING) for judge in judges] for number in item_numbers],
        int,
    )
    majority, unanimous_mask = compute_majority(votes), is_unanimous(votes)
    is_accepted = np.array([key.accepted for key in keys])
    population_sizes = [metadata["accepted"], metadata["rejected"]]
    if metadata["matched_by"]:  # Matched ranks cannot exceed the size of the smaller stratum.
        population_sizes = [min(population_sizes)] * 2

    def build_strata(is_included: Array, is_excluded: Array) -> list[Stratum]:
        masks = (is_included, is_included & (majority == YES), is_excluded)
        return [
            Stratum(size, *(int((in_stratum & mask).sum()) for mask in masks))
            for size, in_stratum in zip(population_sizes, (is_accepted, ~is_accepted), strict=True)
        ]

    majority_strata = build_strata(majority != MISSING, np.zeros(len(items), bool))
    unanimous_strata = build_strata(unanimous_mask, is_complete(votes) & ~unanimous_mask)
    rows: list[_MetricRow] = []
    for basis in ["unweighted"] if metadata["matched_by"] else ["weighted", "unweighted"]:
        rows += _iter_metric_rows(majority_strata, unanimous_strata, basis, len(judges))
    rows += _iter_agreement_rows(votes, judges)
    records = [dict(zip(METRICS_SCHEMA.names, row, strict=False)) for row in rows]

    item_columns = {
        "item": list(item_numbers),
        "expression": [item.expression for item in items],
        "example": [item.example for item in items],
        "accepted": [key.accepted for key in keys],
        "rank": [key.rank for key in keys],
        "decision": [VOTE_LABELS[vote] for vote in majority],
    }
    for judge, judge_votes in zip(judges, votes.T, strict=True):
        item_columns[f"judge {judge}"] = [VOTE_LABELS[vote] for vote in judge_votes]
    notes = list(_iter_notes(majority_strata, votes, judges, metadata))
    return StudyReport(pa.Table.from_pylist(records, METRICS_SCHEMA), pa.table(item_columns), notes)


def _iter_metric_rows(
    majority_strata: list[Stratum], unanimous_strata: list[Stratum], basis: str, judge_count: int
) -> Iterator[_MetricRow]:
    accepted, rejected = majority_strata
    for name, estimate in estimate_metrics(accepted, rejected, basis == "weighted").items():
        item_count = accepted.judged_count + (0 if name == "precision" else rejected.judged_count)
        yield name, basis, item_count, *estimate
    accepted, rejected = unanimous_strata
    if judge_count > 1 and (estimates := estimate_metrics(accepted, rejected, basis == "weighted")):
        item_count = accepted.judged_count + rejected.judged_count
        yield "accuracy_unanimous", basis, item_count, *estimates["accuracy"]


def _iter_agreement_rows(votes: Array, judges: list[str]) -> Iterator[_MetricRow]:
    complete_votes = votes[is_complete(votes)]
    if len(judges) > 1 and len(complete_votes):
        coefficients = {
            "unanimous": is_unanimous(complete_votes).mean(),
            "pairwise_agreement": compute_pairwise_agreement(complete_votes),
            "fleiss_kappa": compute_fleiss_kappa(complete_votes),
        }
        for name, value in coefficients.items():
            yield name, "all judges", len(complete_votes), value
    for first, second in combinations(range(len(judges)), 2):
        pair_votes = votes[:, [first, second]]
        pair_votes = pair_votes[is_complete(pair_votes)]
        if len(pair_votes):
            basis = f"{judges[first]}, {judges[second]}"
            yield "cohen_kappa", basis, len(pair_votes), compute_cohen_kappa(pair_votes)


def _iter_notes(
    strata: list[Stratum], votes: Array, judges: list[str], metadata: Mapping[str, Any]
) -> Iterator[str]:
    vote_counts = zip(judges, (votes != MISSING).sum(axis=0), strict=True)
    progress = ", ".join(f"{judge} judged {count}" for judge, count in vote_counts)
    yield f"Of {len(votes)} items, {progress}."
    for name, stratum in zip(("accepted", "rejected"), strata, strict=True):
        positives = f"{stratum.positive_count} of {stratum.judged_count}"
        yield f"Expressions: {positives} from the {metadata[name]:,} {name}."
    unjudged_count = int((votes == MISSING).all(axis=1).sum())
    if tie_count := int((compute_majority(votes) == MISSING).sum()) - unjudged_count:
        yield f"Excluded as tied: {tie_count}. One more judge would break the ties."
    if unjudged_count:
        yield f"Excluded as not yet judged: {unjudged_count}."
    if not all(stratum.judged_count for stratum in strata):
        yield "Precision, recall and accuracy need a judgement in each stratum."
    elif metadata["matched_by"]:
        yield (
            f"Ranks were matched within the first {strata[0].population_size:,} of each stratum by "
            f"{metadata['matched_by']}, so the sample cannot be weighted to the whole lexicon."
        )
    else:
        yield "Weighted metrics describe the lexicon, and unweighted ones only the sample."
    yield "Low and high bound a 95% interval."

"""Score a ranked lexicon against a gold list."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from phraseme.errors import PhrasemeError, require_choice
from phraseme.evaluation.report import escape_plot_label, format_text_table, open_plot
from phraseme.formats.lexicons.columns import get_string_column, is_numeric_type
from phraseme.formats.lexicons.decisions import find_accepted_rows
from phraseme.lexicon.dictionary import Dictionary
from phraseme.runtime.arrays import Array, intern_values

OVERALL = "all"
MAX_PLOTTED_PATTERNS = 6


@dataclass(frozen=True, repr=False)
class Evaluation:
    """The scores of a lexicon, as `evaluate` returns them.

    Attributes:
        table: A row for the whole lexicon, then one for each pattern, most hits first.
        curves: For each row's pattern, the recall and the precision at each hit.
    """

    table: pa.Table
    curves: dict[str, tuple[Array, Array]]

    @property
    def overall(self) -> dict[str, float]:
        """The scores of the whole lexicon, by name."""
        return dict(self.table.slice(0, 1).drop_columns("pattern").to_pylist()[0])

    def plot(self, path: str | Path) -> None:
        """Draw precision against recall, as .png, .svg or .pdf. Requires the extra `plot`."""
        with open_plot(Path(path)) as axes:
            for name, curve in list(self.curves.items())[: MAX_PLOTTED_PATTERNS + 1]:
                color, width = ("black", 2.2) if name == OVERALL else (None, 1.2)
                axes.plot(*curve, label=escape_plot_label(name), color=color, linewidth=width)
            axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, None), ylim=(0, 1.02))
            axes.legend(frameon=False)

    def __repr__(self) -> str:
        return format_text_table(self.table)


def evaluate_lexicon(
    table: pa.Table,
    gold: Dictionary,
    ranks: list[int],
    rank_by: str | None = None,
    among_candidates: bool = False,
) -> Evaluation:
    """Score the rows of `table`, which come best first unless `rank_by` names a column.

    Recall is over the gold multiword entries, or with `among_candidates` over the hits.
    """
    if not len(table):
        raise PhrasemeError("The lexicon has no entries to score.")
    if rank_by:
        numeric_names = [field.name for field in table.schema if is_numeric_type(field.type)]
        require_choice("rank_by", rank_by, numeric_names)
        table = table.sort_by([(rank_by, "descending")])
    entry_ids = gold.lookup_table(table)
    is_hit = entry_ids >= 0
    if not gold.exact:  # Only the first row for a gold entry counts.
        is_hit &= np.isin(np.arange(len(table)), np.unique(entry_ids, return_index=True)[1])
    is_accepted = find_accepted_rows(table)
    gold_count = len(np.union1d(gold.get_multiword_entry_ids(), entry_ids[is_hit]))

    score_rows, curves = [], {}
    for name, rows in _group_by_pattern(table, is_hit).items():
        hits, accepted = is_hit[rows], is_accepted[rows]
        hit_count, accepted_count = int(hits.sum()), int(accepted.sum())
        correct_count = int((hits & accepted).sum())
        expected_count = hit_count if among_candidates else gold_count
        hit_numbers = np.arange(1, hit_count + 1)
        precisions = hit_numbers / (np.flatnonzero(hits) + 1)
        curves[name] = hit_numbers / max(expected_count, 1), precisions
        score_rows.append(
            {
                "pattern": name,
                "rows": len(rows),
                "accepted": accepted_count,
                "hits": correct_count,
                "precision": correct_count / max(accepted_count, 1),
                "recall": correct_count / max(expected_count, 1),
                "f": 2 * correct_count / max(accepted_count + expected_count, 1),
                "average_precision": float(precisions.mean()) if hit_count else 0.0,
                **{f"p@{k}": float(hits[:k].mean()) if len(rows) >= k else None for k in ranks},
            }
        )
    return Evaluation(pa.Table.from_pylist(score_rows), curves)


def _group_by_pattern(table: pa.Table, is_hit: Array) -> dict[str, Array]:
    """Return all the rows, then those of each pattern, by descending hits and size."""
    groups = {OVERALL: np.arange(len(table))}
    if "pattern" in table.column_names:
        pattern_ids, patterns = intern_values(get_string_column(table, "pattern"))
        sizes = np.bincount(pattern_ids)
        rows_by_pattern = np.split(np.argsort(pattern_ids, kind="stable"), np.cumsum(sizes)[:-1])
        for pattern_id in np.lexsort((-sizes, -np.bincount(pattern_ids, is_hit))):
            groups[patterns[pattern_id].as_py()] = rows_by_pattern[pattern_id]
    return groups

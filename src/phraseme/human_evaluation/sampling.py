"""Stratified sampling of accepted and rejected candidates, shuffled to hide each item's stratum."""

import hashlib
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.errors import PhrasemeError
from phraseme.formats.lexicons.columns import (
    get_feature_column_names,
    get_lexicon_language,
    is_right_to_left,
)
from phraseme.lexicon.lexicon import Lexicon
from phraseme.runtime.arrays import Array, to_numpy

MAX_SUGGESTED_COLUMNS = 8
_DISCOVERY_ADVICE = "Run `phraseme.discover()` with `all=True`, and without `top` or `rank_by`."


class StudyItem(NamedTuple):
    """The part of a sampled entry that a judge may see."""

    expression: str
    example: str
    forms: str = ""  # The variants, one per line, to highlight in `example`.


class AnswerKey(NamedTuple):
    """The part of a sampled entry that is hidden from the judges."""

    accepted: bool
    rank: int  # The row in the lexicon, counted from 1.


class StudySample(NamedTuple):
    """In `metadata`, "accepted" and "rejected" are the sizes of the strata in the lexicon."""

    items: list[StudyItem]
    keys: list[AnswerKey]
    metadata: dict[str, Any]


def draw_sample(lexicon: Lexicon, size: int, seed: int, matched_by: str | None) -> StudySample:
    """Draw `size / 2` entries from each stratum, or as many as the smaller stratum has.

    With `matched_by`, both strata are sorted by that column and sampled at the same ranks, as
    Tsvetkov and Wintner do with PMI.
    """
    if size < 2 or size % 2:
        raise PhrasemeError(f"`size` must be even and at least 2, not {size}.")
    if seed < 0:
        raise PhrasemeError(f"`seed` must be at least 0, not {seed}.")
    strata, generator = _split_strata(lexicon), np.random.default_rng(seed)
    min_stratum_size = min(map(len, strata))
    draw_count = min(size // 2, min_stratum_size)
    if matched_by:
        values = _get_numeric_column(lexicon.table, matched_by)
        ranks = generator.choice(min_stratum_size, draw_count, replace=False)
        samples = [rows[np.argsort(-values[rows], kind="stable")][ranks] for rows in strata]
    else:
        samples = [generator.choice(rows, draw_count, replace=False) for rows in strata]
    rows = np.concatenate(samples).tolist()
    entries = dict(zip(rows, lexicon.table.take(rows).to_pylist(), strict=True))
    # A seeded permutation would put the accepted items at the same indexes in every study.
    rows.sort(key=lambda row: _hash_values(seed, row, entries[row]["expression"]))
    metadata = {
        "accepted": len(strata[0]),
        "rejected": len(strata[1]),
        "seed": seed,
        "matched_by": matched_by,
        "lexicon": lexicon.about,
        "language": get_lexicon_language(lexicon.about),
        "right_to_left": is_right_to_left(lexicon.table, lexicon.about),
    }
    items = [_build_item(entries[row]) for row in rows]
    keys = [AnswerKey(entries[row]["accepted"], row + 1) for row in rows]
    return StudySample(items, keys, metadata)


def _build_item(entry: dict[str, Any]) -> StudyItem:
    variants = entry.get("variants") or []
    forms = [variant["form"] for variant in variants if isinstance(variant, dict)]
    return StudyItem(entry["expression"], str(entry.get("example") or ""), "\n".join(forms))


def _hash_values(*values: object) -> bytes:
    return hashlib.sha256(" ".join(map(str, values)).encode()).digest()


def _split_strata(lexicon: Lexicon) -> list[Array]:
    """Return the rows of the accepted candidates, and those of the rejected ones."""
    if "accepted" not in lexicon.table.column_names:
        raise PhrasemeError(f"The lexicon has no column 'accepted'. {_DISCOVERY_ADVICE}")
    column = lexicon.table["accepted"]
    if not pa.types.is_boolean(column.type) or column.null_count:
        raise PhrasemeError("The lexicon's column 'accepted' must be true or false in every row.")
    if lexicon.about.get("settings", {}).get("top") == len(lexicon):
        raise PhrasemeError(
            f"The lexicon was truncated to {len(lexicon):,} entries, which would overstate recall. "
            + _DISCOVERY_ADVICE
        )
    is_accepted = column.to_numpy()
    if is_accepted.all():
        raise PhrasemeError(f"The lexicon has no rejected candidate. {_DISCOVERY_ADVICE}")
    if not is_accepted.any():
        raise PhrasemeError("The lexicon has no accepted candidate. Use a larger corpus.")
    return [np.flatnonzero(is_accepted), np.flatnonzero(~is_accepted)]


def _get_numeric_column(table: pa.Table, name: str) -> Array:
    """Return the column `name` as float64, with nulls as negative infinity."""
    names = [*get_feature_column_names(table), *{"count"} & {*table.column_names}]
    if name not in names:
        choices = ", ".join(names[:MAX_SUGGESTED_COLUMNS])
        alternative = f", or set `rank_matched` to one of: {choices}" if names else ""
        raise PhrasemeError(
            f"The lexicon has no numeric column {name!r} to match ranks by. "
            f"Run `phraseme.discover()` with `all=True` and `measures='pmi'`{alternative}."
        )
    return to_numpy(pc.cast(table[name], pa.float64()).fill_null(-np.inf).combine_chunks())

"""Generate synthetic English of any length, whose vocabulary and n-grams keep growing.

Europarl is repeated. In each copy, a quarter of the tokens outside the 300 most frequent words are
resampled from a power law over an unbounded vocabulary: Europarl's words by rank, followed by
pseudowords. The number of word types therefore grows as the length to the power of two thirds.
"""

import lzma
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.runtime.arrays import (
    Array,
    intern_values,
    join_columns,
    join_runs,
    join_to_bytes,
    match_regex,
    to_arrow_strings,
    to_numpy,
)
from training.resources import list_europarl_files

FIXED_WORD_COUNT = 300
REPLACEMENT_PROBABILITY = 0.25
PARETO_SHAPE = 0.5
MAX_RANK = 1e15
SYLLABLES_PER_WORD = 4
RIMES = ("a", "e", "i", "o", "u", "an", "er")
SYLLABLES = to_arrow_strings([onset + rime for onset in "bcdfglmnprstvz" for rime in RIMES])


class InternedText(NamedTuple):
    """A text split at spaces, in which each token is an index into `word_types`."""

    type_ids: Array
    word_types: pa.Array
    ids_by_rank: Array  # the lowercase alphabetic types, most frequent first
    line_offsets: Array


def intern_text(path: Path) -> InternedText:
    """Read and split the xz file at `path`."""
    text = to_arrow_strings([lzma.decompress(path.read_bytes()).decode()])
    tokens_by_line = pc.split_pattern(pc.split_pattern(text, "\n").values, " ")
    type_ids, word_types = intern_values(tokens_by_line.values)
    ids_by_rank = np.argsort(-np.bincount(type_ids), kind="stable")
    ids_by_rank = ids_by_rank[match_regex(word_types, "^[a-z]+$")[ids_by_rank]]
    return InternedText(type_ids, word_types, ids_by_rank, to_numpy(tokens_by_line.offsets))


def build_pseudowords(ranks: Array) -> pa.Array:
    """Write each rank as a number whose digits are syllables."""
    base = len(SYLLABLES)
    return join_columns(
        *(SYLLABLES.take(ranks // base**power % base) for power in range(SYLLABLES_PER_WORD))
    )


def resample_text(text: InternedText, rng: np.random.Generator) -> bytes:
    """Return a copy of `text` in which some tokens are replaced."""
    type_count, type_ids = len(text.word_types), text.type_ids.copy()
    is_replaceable = np.isin(np.arange(type_count), text.ids_by_rank[FIXED_WORD_COUNT:])
    is_selected = rng.random(len(type_ids)) < REPLACEMENT_PROBABILITY
    positions = np.flatnonzero(is_replaceable[type_ids] & is_selected)
    pareto_samples = FIXED_WORD_COUNT * rng.random(len(positions)) ** (-1 / PARETO_SHAPE)
    ranks = np.minimum(pareto_samples, MAX_RANK).astype(int)
    is_pseudoword = ranks >= len(text.ids_by_rank)
    pseudoword_ids = type_count + np.cumsum(is_pseudoword) - 1
    type_ids[positions] = np.where(
        is_pseudoword, pseudoword_ids, text.ids_by_rank.take(ranks, mode="clip")
    )
    word_types = pa.concat_arrays([text.word_types, build_pseudowords(ranks[is_pseudoword])])
    lines = join_runs(word_types.take(type_ids), text.line_offsets, " ")
    return join_to_bytes(join_columns(lines, "\n"))


def generate_corpus(output_directory: Path, min_word_count: int) -> list[Path]:
    """Write files of about three million words each, until they total `min_word_count`."""
    texts = cycle(map(intern_text, list_europarl_files("en")))
    rng = np.random.default_rng(0)
    paths: list[Path] = []
    word_count = 0
    while word_count < min_word_count:
        text = next(texts)
        path = output_directory / f"{len(paths):04}.txt"
        path.write_bytes(resample_text(text, rng))
        paths.append(path)
        word_count += len(text.type_ids)
    return paths

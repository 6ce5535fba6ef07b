"""Aligning the sentences of document pairs: a pass on lengths, then passes on words too."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np

from phraseme.parallel.sentences import lexical
from phraseme.parallel.sentences.band import Band, build_band, find_anchors, split_large_rectangles
from phraseme.parallel.sentences.decoding import BeadPath, decode_beads
from phraseme.parallel.sentences.encoding import EncodedSentences, encode_sentences
from phraseme.parallel.sentences.lattice import (
    MAX_BEADS_PER_ROW,
    LexicalScores,
    SurfaceFeatures,
    prune_lattice,
)
from phraseme.parallel.sentences.lexical import MAX_GROUP_SIZE, TranslationTable
from phraseme.runtime.arrays import Array, compute_offsets
from phraseme.runtime.workers import Workers

# The weights of all features are rounded maximum-likelihood estimates, from the development article
# of Text+Berg and from bitexts with merged, deleted and inserted sentences.
# The score of each bead shape, which also holds with the languages exchanged.
SHAPE_PRIORS = {
    (1, 1): 0.7,
    (1, 0): -2.8,
    (3, 0): -1.8,  # Unpaired sentences come in runs.
    (2, 1): -1.6,
    (2, 2): -3.7,
    (3, 1): -3.7,
    (3, 2): -5.0,
    (4, 1): -4.0,
    (3, 3): -6.5,
    (5, 1): -4.3,
}
LENGTH_PASS_SHAPES = 7
# Text without a final mark, such as a caption or a page header, often lacks a counterpart.
HEADING_OMISSION_SCORE = 1.3
LEXICAL_WEIGHT = 0.3
# A table from few beads adds little to a true pair's score, so an omission must cost more. The
# penalty is halved at this many beads, which is also the weight of the initial length ratio.
OMISSION_PENALTY, PRIOR_BEAD_COUNT = 0.7, 20
LEXICAL_PASS_COUNT = 3
MIN_TRAINING_POSTERIOR = 0.5
# A document with at most this many cells is searched in full by the length pass.
MAX_FULL_CELL_COUNT, MAX_LENGTH_CELL_COUNT = 1_000_000, 20_000_000
# The lexical passes share this many cells, within these margins around the previous path.
LEXICAL_CELL_COUNT, MIN_MARGIN, MAX_MARGIN = 2_000_000, 8, 100

Tables = tuple[TranslationTable, TranslationTable]


def align_documents(
    documents: Sequence[tuple[Sequence[str], Sequence[str]]], job_count: int = 1
) -> list[BeadPath]:
    """Align each pair of source and target sentence lists. All pairs share one word table."""
    source, target = encode_sentences(
        *(list(chain.from_iterable(pair[side] for pair in documents)) for side in (0, 1))
    )
    sizes = np.array([list(map(len, pair)) for pair in documents]).reshape(-1, 2)
    starts = np.cumsum(sizes, axis=0) - sizes
    initial_ratio = _estimate_ratio(source.lengths, target.lengths)
    workers = Workers(job_count)
    aligner = _Aligner(source, target, initial_ratio, OMISSION_PENALTY, workers)
    alignments = list(map(aligner.align_by_length, starts, sizes))
    margin = np.clip(LEXICAL_CELL_COUNT // (sizes.sum() + 1), MIN_MARGIN, MAX_MARGIN)
    for _ in range(LEXICAL_PASS_COUNT):
        beads = _collect_confident_beads(alignments, starts)
        tables = workers.run_concurrently(
            partial(lexical.train_table, source, target, beads),
            partial(lexical.train_table, target, source, beads[:, [2, 3, 0, 1]]),
        )
        source_length = np.diff(compute_offsets(source.lengths)[beads[:, :2]]).sum()
        target_length = np.diff(compute_offsets(target.lengths)[beads[:, 2:]]).sum()
        prior_share = PRIOR_BEAD_COUNT / (PRIOR_BEAD_COUNT + len(beads))
        ratio = (source_length + 1) / (target_length + 1)
        ratio += prior_share * (initial_ratio - ratio)
        aligner = _Aligner(source, target, ratio, prior_share * OMISSION_PENALTY, workers)
        alignments = [
            aligner.align_in_band(start, build_band(alignment.path, margin), tables)
            for start, alignment in zip(starts, alignments, strict=True)
        ]
    return alignments


def _estimate_ratio(source_lengths: Array, target_lengths: Array) -> float:
    """Return source characters per target character, before any alignment is known.

    Totals are right unless text is missing, and means unless sentences are split differently.
    """
    ratio = (source_lengths.sum() + 1) / (target_lengths.sum() + 1)
    count_ratio = (len(source_lengths) + 1) / (len(target_lengths) + 1)
    return float(min(ratio, ratio / count_ratio, key=lambda value: abs(np.log(value))))


def _collect_confident_beads(alignments: list[BeadPath], starts: Array) -> Array:
    """Return int64[bead, 4]: the source and target ranges, among all documents' sentences."""
    parts = [np.empty((0, 4), np.int64)]
    for (path, scores), start in zip(alignments, starts, strict=True):
        is_confident = (scores > MIN_TRAINING_POSTERIOR) & np.diff(path, axis=0).all(axis=1)
        beads = np.hstack([path[:-1] + start, path[1:] + start])
        parts.append(beads[is_confident][:, [0, 2, 1, 3]])
    return np.concatenate(parts)


def _slice_features(
    sentences: EncodedSentences, start: int, size: int, length_scale: float, omission_penalty: float
) -> SurfaceFeatures:
    rows = slice(start, start + size)
    endings = sentences.endings[rows]
    values = (
        sentences.lengths[rows] * length_scale,
        sentences.join_scores[rows],
        HEADING_OMISSION_SCORE * (endings < 0) - omission_penalty,
    )
    lengths, join_scores, omission_scores = (compute_offsets(x, np.float64) for x in values)
    return SurfaceFeatures(lengths, join_scores, omission_scores, endings)


@dataclass(frozen=True)
class _Aligner:
    """Aligns one document at a time. `start` and `size` are sentence counts of both languages."""

    source: EncodedSentences
    target: EncodedSentences
    ratio: float
    omission_penalty: float
    workers: Workers

    def align_by_length(self, start: Array, size: Array) -> BeadPath:
        path = np.array([(0, 0), size])
        if size.prod() > MAX_FULL_CELL_COUNT:
            sides = self._get_features(start, size)
            anchors = find_anchors(*(np.sqrt(np.diff(side.lengths)) for side in sides))
            path = split_large_rectangles(anchors, MAX_LENGTH_CELL_COUNT // 2)
        return self.align_in_band(start, build_band(path, MIN_MARGIN), None)

    def align_in_band(self, start: Array, band: Band, tables: Tables | None) -> BeadPath:
        size = np.array([len(band.starts) - 1, band.ends[-1] - 1])
        priors = {
            shape: prior for (m, n), prior in SHAPE_PRIORS.items() for shape in ((m, n), (n, m))
        }
        shape_count = len(priors) if tables else LENGTH_PASS_SHAPES
        # Only the pages that the kernel writes are allocated.
        capacity = MAX_BEADS_PER_ROW * len(band.starts) + size.sum()
        beads, scores = np.empty((capacity, 4), np.int64), np.empty(capacity)
        bead_count = prune_lattice(
            band,
            np.array(list(priors)[:shape_count]),
            np.array(list(priors.values())),
            *self._get_features(start, size),
            self._score_words(start, size, band, tables),
            beads,
            scores,
        )
        beads, scores = beads[:bead_count], scores[:bead_count]
        if tables:
            scores += LEXICAL_WEIGHT * self._score_word_positions(beads + start.repeat(2), tables)
        return decode_beads(beads, scores)

    def _get_features(self, start: Array, size: Array) -> tuple[SurfaceFeatures, SurfaceFeatures]:
        return (
            _slice_features(self.source, start[0], size[0], 1, self.omission_penalty),
            _slice_features(self.target, start[1], size[1], self.ratio, self.omission_penalty),
        )

    def _score_word_positions(self, beads: Array, tables: Tables) -> Array:
        source, target, scores = self.source, self.target, np.zeros(len(beads))
        ranges = source.offsets[beads[:, :2]], target.offsets[beads[:, 2:]]
        lexical.score_beads(source.stems, target.stems, np.hstack(ranges), tables[0], scores)
        lexical.score_beads(target.stems, source.stems, np.hstack(ranges[::-1]), tables[1], scores)
        return scores

    def _score_words(
        self, start: Array, size: Array, band: Band, tables: Tables | None
    ) -> LexicalScores:
        if tables is None:
            no_scores, no_bases = np.empty((0, MAX_GROUP_SIZE), np.float32), np.empty(0, np.int64)
            return LexicalScores(no_scores, no_bases, no_scores, no_bases, 0.0)
        source = (self.source.stems, self.source.offsets[start[0] :])
        target = (self.target.stems, self.target.offsets[start[1] :])
        columns = np.arange(size[1] + 1)
        transposed_starts = np.searchsorted(band.ends, columns, "right")
        transposed_ends = np.searchsorted(band.starts, columns, "right")
        forward, backward = self.workers.run_concurrently(
            partial(_score_direction, source, target, tables[0], band.starts, band.ends),
            partial(
                _score_direction, target, source, tables[1], transposed_starts, transposed_ends
            ),
        )
        return LexicalScores(*forward, *backward, LEXICAL_WEIGHT)


def _score_direction(
    source: tuple[Array, Array],
    target: tuple[Array, Array],
    table: TranslationTable,
    cell_starts: Array,
    cell_ends: Array,
) -> tuple[Array, Array]:
    """Score the sentences that a bead ending in each row's cells may hold."""
    starts, ends = np.maximum(cell_starts - MAX_GROUP_SIZE, 0), cell_ends - 1
    offsets = compute_offsets(ends - starts)
    scores = np.zeros((offsets[-1], MAX_GROUP_SIZE), np.float32)
    lexical.score_groups(*source, *target, table, starts, ends, scores)
    return scores, offsets[:-1] - starts

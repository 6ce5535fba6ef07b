"""Word alignment in both directions, by the built-in HMM or by the Thot library."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from phraseme.errors import PhrasemeError, require_extra
from phraseme.parallel.hmm import align_jointly
from phraseme.parallel.tagged_lines import TaggedLines
from phraseme.runtime.arrays import Array, expand_groups, join_columns
from phraseme.runtime.pairs import pack_pairs, swap_pairs
from phraseme.runtime.progress import report_progress

BUILT_IN_ALIGNER = "hmm"
ALIGNERS = (BUILT_IN_ALIGNER, "eflomal", "ibm4")
# Time grows with the product of the two lengths, and Thot's IBM models stop at 200.
MAX_ALIGNED_LENGTH = 150
# The result depends on the number of samplers, so it is fixed and not the number of cores.
SAMPLER_COUNT = 2
# Eflomal's own schedule gives a small bitext thousands of iterations, to no gain.
MIN_ITERATIONS, MAX_ITERATIONS = 8, 100

TokenLists = list[list[str]]


def require_aligner() -> Any:
    """Import Thot's alignment module, or raise `PhrasemeError` that names the extra."""
    return require_extra("thot", "align").alignment


def align_words(
    source: TaggedLines, target: TaggedLines, aligner: str
) -> tuple[Array, Array, list[str]]:
    """Align each line of `source` with the same line of `target`.

    Returns:
        The forward links, which give each target token at most one source token; the backward
        links, which do the reverse; and warnings.

    Raises:
        PhrasemeError: Every pair is empty on one side, or longer than `MAX_ALIGNED_LENGTH`.
    """
    is_too_long = np.maximum(source.lengths, target.lengths) > MAX_ALIGNED_LENGTH
    lines = np.flatnonzero(~is_too_long & (source.lengths > 0) & (target.lengths > 0))
    if not len(lines):
        raise PhrasemeError(
            f"No sentence pair has from 1 to {MAX_ALIGNED_LENGTH} words on both sides. "
            "Put one sentence on each line."
        )
    warnings = []
    if skipped_count := np.count_nonzero(is_too_long):
        warnings.append(
            f"Left {skipped_count:,} of the pairs unaligned, at over {MAX_ALIGNED_LENGTH} words."
        )
    if aligner == BUILT_IN_ALIGNER:
        return *align_jointly(source, target, lines), warnings
    forward = _align_one_direction(source, target, lines, aligner, "Aligning forward")
    backward = _align_one_direction(target, source, lines, aligner, "Aligning backward")
    return np.sort(forward), np.sort(swap_pairs(backward)), warnings


def _align_one_direction(
    source: TaggedLines, target: TaggedLines, lines: Array, aligner: str, stage: str
) -> Array:
    """Link each target token of `lines` to at most one source token."""
    thot = require_aligner()
    sentences = _build_token_lists(source, lines), _build_token_lists(target, lines)
    model = thot.EflomalAlignmentModel() if aligner == "eflomal" else thot.Ibm1AlignmentModel()
    for pair in zip(*sentences, strict=True):
        model.add_sentence_pair(*pair)
    if aligner == "eflomal":
        matrices = _run_eflomal(model, len(lines), stage)
    else:
        matrices = _run_ibm4(model, (source, target), sentences, stage)
    # For each target token, the 1-based index of its source token in the line, or 0 for none.
    indexes = np.array([index for matrix in matrices for index in matrix.to_list()])
    targets, offsets = expand_groups(lines, target.line_offsets)
    sources = np.repeat(source.line_offsets[lines], np.diff(offsets)) + indexes - 1
    return pack_pairs(sources[indexes > 0], targets[indexes > 0])


def _build_token_lists(text: TaggedLines, lines: Array) -> TokenLists:
    """Write lemmas as their ids, so that no word can collide with one that Thot reserves."""
    tokens, offsets = join_columns(text.lemmas).to_pylist(), text.line_offsets
    return [tokens[offsets[line] : offsets[line + 1]] for line in lines]


def _train_model(model: Any, iteration_count: int | None, stage: str) -> Any:
    """Train for `iteration_count` iterations, or else for the model's own schedule."""
    model.start_training()
    iteration_count = iteration_count or model.scheduled_iterations
    for iteration in range(iteration_count):
        report_progress(stage, iteration / iteration_count)
        model.train()
    model.end_training()
    return model


def _run_eflomal(model: Any, pair_count: int, stage: str) -> Iterator[Any]:
    iteration_count = min(max(round(5000 / pair_count**0.5), MIN_ITERATIONS), MAX_ITERATIONS)
    model.set_iterations(iteration_count // 4, iteration_count // 4, iteration_count)
    model.num_samplers, model.emit_training_alignments = SAMPLER_COUNT, True
    # Each sampler has its own seed, so running them on threads does not change the result.
    model.deterministic = False
    _train_model(model, None, stage)
    return (model.get_training_alignment(index)[1] for index in range(pair_count))


def _run_ibm4(
    model: Any,
    texts: tuple[TaggedLines, TaggedLines],
    sentences: tuple[TokenLists, TokenLists],
    stage: str,
) -> Iterator[Any]:
    """Train GIZA++'s default sequence of models, with UPOS tags as word classes."""
    thot = require_aligner()
    model = thot.HmmAlignmentModel(_train_model(model, 5, f"{stage}: Model 1"))
    model = thot.Ibm3AlignmentModel(_train_model(model, 5, f"{stage}: HMM"))
    model = thot.Ibm4AlignmentModel(_train_model(model, 3, f"{stage}: Model 3"))
    setters = (model.map_src_word_to_word_class, model.map_trg_word_to_word_class)
    for text, set_word_class in zip(texts, setters, strict=True):
        lemmas, first_positions = np.unique(text.lemmas, return_index=True)
        for lemma, tag in zip(lemmas, text.tags[first_positions], strict=True):
            set_word_class(str(lemma), str(tag))
    _train_model(model, 3, f"{stage}: Model 4")
    return (matrix for _, matrix in model.get_best_alignments(*sentences))

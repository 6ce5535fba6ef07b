"""Score annotated expressions against a gold annotation of the same sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.errors import PhrasemeError
from phraseme.evaluation.agreement import AGREEMENT_MEASURES, Agreement
from phraseme.evaluation.annotated_corpus import (
    AnnotatedCorpus,
    read_annotated_corpus,
    require_same_sentences,
)
from phraseme.evaluation.report import escape_plot_label, format_text_table, open_plot
from phraseme.formats.tagged.blocks import ABSENT
from phraseme.formats.tagged.expressions import ExpressionTable
from phraseme.lexicon.lexicon import Lexicon
from phraseme.options.values import File
from phraseme.runtime.arrays import (
    Array,
    expand_ranges,
    find_run_offsets,
    intern_sorted,
    intern_values,
    join_runs,
    to_numpy,
)
from phraseme.runtime.workers import Workers

SHAPE_SUBSETS = ("all", "continuous", "gapped", "multi-token", "single-token")
TRAINING_SUBSETS = ("seen", "unseen", "identical", "variant")
NO_CATEGORY = "no category"
BOOTSTRAP_SAMPLE_COUNT = 10_000
BOOTSTRAP_SEED = 0


@dataclass(frozen=True, repr=False)
class AnnotationEvaluation:
    """The scores of an annotation, as `evaluate` returns them.

    Attributes:
        table: A row for each measure and subset, with precision, recall, F and F's interval.
    """

    table: pa.Table

    def row(self, subset: str = "all", measure: str = "expression") -> dict[str, Any]:
        """Return one row, as in `row("unseen")`, `row("category VID")` or `row(measure="link")`."""
        for row in self.table.to_pylist():
            if (row["subset"], row["measure"]) == (subset, measure):
                return dict(row)
        raise PhrasemeError(
            f"There is no {measure}-based score for {subset!r}. The table lists the available "
            "scores; seen and unseen need `train`."
        )

    @property
    def overall(self) -> dict[str, float]:
        """The expression-based scores over all expressions, by name."""
        return {name: value for name, value in self.row().items() if not isinstance(value, str)}

    @property
    def f(self) -> float:
        """Expression-based F over all expressions, from 0 to 1."""
        return self.overall["f"]

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% bootstrap interval of `f`."""
        return self.overall["f_low"], self.overall["f_high"]

    def plot(self, path: str | Path) -> None:
        """Draw each subset's expression-based F and its interval, as .png, .svg or .pdf."""
        is_plotted = (pc.field("measure") == "expression") & (pc.field("gold") > 0)
        columns = self.table.filter(is_plotted).to_pydict()
        labels = list(map(escape_plot_label, columns["subset"]))
        with open_plot(Path(path), height=1 + 0.3 * len(labels)) as axes:
            axes.hlines(labels, columns["f_low"], columns["f_high"])
            axes.plot(columns["f"], labels, "o")
            axes.set(xlabel="Expression-based F, with its 95% interval", xlim=(-0.02, 1.02))
            axes.invert_yaxis()

    def __repr__(self) -> str:
        return format_text_table(self.table)


class TrainingExpressions:
    """The expressions annotated in training files, to tell seen from unseen ones in `gold`."""

    def __init__(self, corpora: Sequence[AnnotatedCorpus], gold: AnnotatedCorpus) -> None:
        uses_lemmas = all(corpus.has_lemmas for corpus in (gold, *corpora))
        multisets = []
        for corpus in corpora:
            # PARSEME's script substitutes the form for a missing lemma in training files only.
            lemmas = pc.if_else(pc.equal(corpus.lemmas, ABSENT), corpus.forms, corpus.lemmas)
            keys = lemmas if uses_lemmas else corpus.forms
            multisets.append(_join_multisets(keys, corpus.expressions))
        self._multisets = pa.concat_arrays(multisets)
        spans = [_join_spans(corpus.forms, corpus.expressions) for corpus in corpora]
        self._spans = pa.concat_arrays(spans)
        self._gold_keys = gold.lemmas if uses_lemmas else gold.forms
        self._gold_forms = gold.forms

    def classify(self, expressions: ExpressionTable) -> dict[str, Array]:
        """Return a mask for each of TRAINING_SUBSETS, over `expressions` in the gold text."""
        is_seen = to_numpy(pc.is_in(_join_multisets(self._gold_keys, expressions), self._multisets))
        is_identical = to_numpy(pc.is_in(_join_spans(self._gold_forms, expressions), self._spans))
        masks = (is_seen, ~is_seen, is_seen & is_identical, is_seen & ~is_identical)
        return dict(zip(TRAINING_SUBSETS, masks, strict=True))


def _join_multisets(words: pa.Array, expressions: ExpressionTable) -> pa.Array:
    """Join the `words` of each expression in sorted order."""
    word_ids, distinct_words = intern_sorted(words.take(expressions.word_indexes))
    word_ids = word_ids[np.lexsort((word_ids, expressions.word_rows))]
    return join_runs(distinct_words.take(word_ids), expressions.offsets, "\t")


def _join_spans(words: pa.Array, expressions: ExpressionTable) -> pa.Array:
    """Join the `words` from each expression's first to its last, with any in its gaps."""
    first_words = expressions.word_indexes[expressions.offsets[:-1]]
    indexes, offsets = expand_ranges(first_words, _compute_widths(expressions))
    return join_runs(words.take(indexes), offsets, "\t")


def _compute_widths(expressions: ExpressionTable) -> Array:
    """Return the number of words in each expression and its gaps."""
    indexes, offsets = expressions.word_indexes, expressions.offsets
    return np.asarray(indexes[offsets[1:] - 1] - indexes[offsets[:-1]] + 1)


def evaluate_annotation_files(
    predicted: File | Lexicon, gold: list[str], train: list[str]
) -> AnnotationEvaluation:
    """Read and score the files that were passed to `evaluate`."""
    if isinstance(predicted, Lexicon):
        raise PhrasemeError(
            "`gold` is an annotated corpus. Score a lexicon against a list, or score the output "
            "of `phraseme.annotate()` on that corpus."
        )
    if len(gold) != 1:
        raise PhrasemeError(f"An annotation is scored against one `gold` file, not {len(gold)}.")
    corpora = list(Workers().map(read_annotated_corpus, map(Path, (predicted, *gold, *train))))
    return evaluate_annotation(corpora[0], corpora[1], corpora[2:])


def evaluate_annotation(
    predicted: AnnotatedCorpus, gold: AnnotatedCorpus, train: Sequence[AnnotatedCorpus] = ()
) -> AnnotationEvaluation:
    """Score every subset of the expressions by each measure that applies to it."""
    for corpus in (gold, *train):
        if not corpus.expressions:
            raise PhrasemeError(f"{corpus.name} has no annotated expressions.")
    require_same_sentences(predicted, gold)
    training = TrainingExpressions(train, gold) if train else None
    tables = (gold.expressions, predicted.expressions)
    subset_rows = [_find_subset_rows(table, training) for table in tables]
    subsets = [*SHAPE_SUBSETS, *(TRAINING_SUBSETS if train else ())]
    categories = sorted(set[str]().union(*subset_rows).difference(subsets))
    if categories != [NO_CATEGORY]:
        subsets += categories
    sentence_count, rows = len(gold.sentence_lengths), []
    for subset in subsets:
        gold_table, predicted_table = (
            table.take(rows_by_subset.get(subset, np.empty(0, int))).drop_duplicates()
            for table, rows_by_subset in zip(tables, subset_rows, strict=True)
        )
        sentences = np.flatnonzero(
            np.bincount(np.append(gold_table.sentences, predicted_table.sentences))
        )
        for measure in _list_measures(subset):
            agreement = AGREEMENT_MEASURES[measure](gold_table, predicted_table, sentence_count)
            scores = _compute_scores(agreement, sentences)
            rows.append({"measure": measure, "subset": subset} | scores)
    return AnnotationEvaluation(pa.Table.from_pylist(rows))


def _find_subset_rows(
    expressions: ExpressionTable, training: TrainingExpressions | None
) -> dict[str, Array]:
    """Return the rows in each subset by shape, by `training`, and by each category that occurs."""
    lengths = expressions.lengths
    is_gapped = _compute_widths(expressions) > lengths
    shape_masks = (lengths > 0, ~is_gapped, is_gapped, lengths > 1, lengths == 1)
    masks = dict(zip(SHAPE_SUBSETS, shape_masks, strict=True))
    masks |= training.classify(expressions) if training else {}
    rows = {subset: np.flatnonzero(mask) for subset, mask in masks.items()}
    category_ids, categories = intern_values(expressions.labels)
    for category_id, category in enumerate(categories.to_pylist()):
        subset = f"category {category}" if category else NO_CATEGORY
        rows[subset] = np.flatnonzero(category_ids == category_id)
    return rows


def _list_measures(subset: str) -> list[str]:
    if subset == "all":
        return list(AGREEMENT_MEASURES)
    return ["expression"] if subset in SHAPE_SUBSETS + TRAINING_SUBSETS else ["expression", "token"]


def _compute_scores(agreement: Agreement, sentences: Array) -> dict[str, float]:
    """Return the totals, precision, recall, F and F's 95% bootstrap interval.

    `sentences` are those with an expression in either file.
    """
    # The scores and the bootstrap need only the number of sentences with each outcome.
    outcomes = np.array([counts[sentences] for counts in agreement])
    outcomes = outcomes[:, np.lexsort(outcomes[::-1])]
    offsets = np.unique(np.concatenate(list(map(find_run_offsets, outcomes))))
    # The first row stands for the other sentences.
    sentence_count = len(agreement.gold_counts)
    counts = np.pad(outcomes.T[offsets[:-1]], ((1, 0), (0, 0)))
    frequencies = np.append(sentence_count - len(sentences), np.diff(offsets))
    # Resampling sentences with replacement draws their outcomes from a multinomial.
    generator = np.random.default_rng(BOOTSTRAP_SEED)
    probabilities = frequencies / sentence_count
    samples = generator.multinomial(sentence_count, probabilities, BOOTSTRAP_SAMPLE_COUNT) @ counts
    if len(sentences):  # F is undefined for a sample with no gold and no predicted expression.
        samples = samples[samples.any(axis=1)]
    f_low, f_high = np.percentile(_compute_precision_recall_f(samples)[2], [2.5, 97.5])
    totals = frequencies @ counts
    precision, recall, f_score = _compute_precision_recall_f(totals)
    return {
        "gold": int(totals[0]),
        "predicted": int(totals[1]),
        "precision": float(precision),
        "recall": float(recall),
        "f": float(f_score),
        "f_low": float(f_low),
        "f_high": float(f_high),
    }


def _compute_precision_recall_f(totals: Array) -> tuple[Array, Array, Array]:
    """`totals` has shape (..., 4). A score that would divide by 0 is 0, as in PARSEME's script."""
    gold, predicted, recalled, correct = totals.T
    precision, recall = correct / np.maximum(predicted, 1), recalled / np.maximum(gold, 1)
    denominator = precision + recall
    return precision, recall, 2 * precision * recall / np.where(denominator > 0, denominator, 1)

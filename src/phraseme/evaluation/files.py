"""Evaluating files, which may hold a lexicon or an annotation."""

from pathlib import Path
from typing import NamedTuple

from phraseme.errors import PhrasemeError, require_positive
from phraseme.evaluation.annotated_corpus import is_annotation
from phraseme.evaluation.annotations import AnnotationEvaluation, evaluate_annotation_files
from phraseme.evaluation.lexicons import Evaluation, evaluate_lexicon
from phraseme.lexicon.dictionary import Dictionary
from phraseme.lexicon.lexicon import Lexicon
from phraseme.lexicon.loading import load_lexicon
from phraseme.options.values import File

DEFAULT_RANKS = (10, 100, 1000)


class RankingOptions(NamedTuple):
    """The arguments of `evaluate` that apply only to a lexicon."""

    ranks: tuple[int, ...] = DEFAULT_RANKS
    rank_by: str | None = None
    among_candidates: bool = False
    exact: bool = False
    term_column: str | None = None


def evaluate_files(
    predicted: File | Lexicon,
    gold: list[str],
    train: list[str],
    language: str | None,
    options: RankingOptions,
) -> tuple[Evaluation | AnnotationEvaluation, list[str]]:
    """Return the scores of `predicted` against `gold`, and the warnings from loading them."""
    paths = gold if isinstance(predicted, Lexicon) else [predicted, *gold]
    if any(is_annotation(Path(path)) for path in paths):
        if options != RankingOptions():
            raise PhrasemeError(
                "`at`, `rank_by`, `among_candidates`, `exact` and `term_column` are for lexicons. "
                "Omit them to score an annotation."
            )
        return evaluate_annotation_files(predicted, gold, train), []
    if train:
        raise PhrasemeError("`train` is for annotations. Omit it to score a lexicon.")
    ranks, rank_by, among_candidates, exact, term_column = options
    require_positive(at=min(ranks, default=1))
    lexicon = load_lexicon(predicted, language=language, term_column=term_column)
    language = language or lexicon.about.get("language")
    dictionary = Dictionary.read(gold, exact, language=language, term_column=term_column)
    evaluation = evaluate_lexicon(lexicon.table, dictionary, list(ranks), rank_by, among_candidates)
    return evaluation, [*(() if lexicon is predicted else lexicon.warnings), *dictionary.warnings]

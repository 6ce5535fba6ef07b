"""Scoring a lexicon against a gold list, or an annotation against a gold annotation."""

from collections.abc import Iterable
from pathlib import Path

from phraseme.api.options import document_options, log_warnings
from phraseme.evaluation.annotations import AnnotationEvaluation
from phraseme.evaluation.files import DEFAULT_RANKS, RankingOptions, evaluate_files
from phraseme.evaluation.lexicons import Evaluation
from phraseme.formats.guard import check_outputs
from phraseme.formats.tables import write_table
from phraseme.languages.selection import accepts_language_pack
from phraseme.lexicon.lexicon import Lexicon
from phraseme.options.values import File, Files, normalize_paths


@document_options
@accepts_language_pack
def evaluate(
    predicted: File | Lexicon,
    gold: Files,
    *,
    train: Files | None = None,
    at: Iterable[int] = DEFAULT_RANKS,
    rank_by: str | None = None,
    among_candidates: bool = False,
    exact: bool = False,
    language: str | None = None,
    language_pack: File | None = None,
    term_column: str | None = None,
    output: File | None = None,
    plot: File | None = None,
) -> Evaluation | AnnotationEvaluation:
    """Score a lexicon or an annotation, whichever the files hold.

    Args:
        predicted: A lexicon, best first, whose precision and recall are those of the rows that
            are not rejected. Or an annotated corpus, in CUPT or a format of mwetoolkit.
        gold: Word lists, in which a second row for one entry is a miss. Or the gold annotation.
        train: For an annotation, the annotated files that tell seen expressions from unseen.
        at: The ranks at which to report precision.
        rank_by: A numeric column to sort by first.
        among_candidates: Compute recall over the gold entries that the lexicon has a row for.
        exact: Match the gold list letter for letter, and count every row that matches.
        language: Selects the terms of a multilingual list. Default: that of `predicted`.
        output: A .tsv, .csv, .jsonl or .parquet file for the table of scores.
        plot: A .png, .svg or .pdf file for a plot of them.

    Returns:
        For a lexicon, precision, recall, F, average precision and precision at k, overall and by
        pattern. For an annotation, PARSEME's measures and the link-based one, with intervals.

    Raises:
        PhrasemeError: For invalid files, or arguments that do not apply to their kind.

    Examples:
        >>> from pathlib import Path
        >>> _ = Path("gold.txt").write_text("red tape\\ngive up")
        >>> _ = Path("predicted.txt").write_text("red tape")
        >>> phraseme.evaluate("predicted.txt", "gold.txt").overall["recall"]
        0.5
    """
    ranks, gold, train = tuple(at), normalize_paths(gold), normalize_paths(train or ())
    check_outputs({"output": output, "plot": plot}, predicted=predicted, gold=gold, train=train)
    scoring = RankingOptions(ranks, rank_by, among_candidates, exact, term_column)
    evaluation, warnings = evaluate_files(predicted, gold, train, language, scoring)
    log_warnings(warnings)
    if plot:
        evaluation.plot(Path(plot))
    if output:
        write_table(evaluation.table, Path(output))
    return evaluation

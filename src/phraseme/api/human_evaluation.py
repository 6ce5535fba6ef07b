"""Blind human evaluation of a lexicon: draw a sample, collect judgements, and report metrics."""

from collections.abc import Iterable
from pathlib import Path

from phraseme.formats.guard import OutputGuard, check_outputs
from phraseme.formats.tables import check_suffix
from phraseme.human_evaluation.database import StudyDatabase
from phraseme.human_evaluation.report import StudyReport
from phraseme.human_evaluation.routes import start_judging_server
from phraseme.human_evaluation.sheets import import_judging_sheet, write_judging_sheet
from phraseme.human_evaluation.study import create_study, report_judgements
from phraseme.lexicon.lexicon import Lexicon
from phraseme.options.values import File, normalize_strings
from phraseme.webapp.server import Server


def draw_study(
    lexicon: File | Lexicon,
    output: File,
    *,
    size: int = 200,
    seed: int = 0,
    rank_matched: bool | str = False,
    guidelines: File | None = None,
    term_column: str | None = None,
) -> int:
    """Draw a shuffled sample of accepted and rejected candidates into a new study.

    Args:
        lexicon: The result of `discover` with `all=True`, or its file.
        output: The SQLite file to create.
        size: The item count: half accepted and half rejected, or fewer if either has too few.
        seed: The same lexicon and seed give the same sample.
        rank_matched: Sort both halves by `pmi`, or by this column, and sample the same ranks.
        guidelines: A text file for the judges, in place of the built-in guidelines.
        term_column: The column of terms in `lexicon`, if it has several.

    Returns:
        The number of items drawn.

    Raises:
        PhrasemeError: If `output` exists, or `lexicon` lacks accepted or rejected candidates.

    Examples:
        >>> lexicon = phraseme.discover(phraseme.DEMO, all=True, min_count=99)
        >>> phraseme.draw_study(lexicon, "study.sqlite", size=10)
        10
    """
    OutputGuard.from_arguments(lexicon=lexicon, guidelines=guidelines).check(output)
    return create_study(lexicon, Path(output), size, seed, rank_matched, guidelines, term_column)


def serve_study(study: File, judge: str, *, port: int = 0, browser: bool = False) -> Server:
    """Start the page on which one person judges the items of a study.

    Args:
        study: The file from `draw_study`.
        judge: The person's name, in any letter case.
        port: The TCP port on 127.0.0.1. Default: any free one.
        browser: Open the page in the default browser.

    Returns:
        The running server, with `url`, `wait()` and `close()`.

    Raises:
        PhrasemeError: If `study` is missing or corrupt, or `port` is in use.

    Examples:
        >>> lexicon = phraseme.discover(phraseme.DEMO, all=True, min_count=99)
        >>> _ = phraseme.draw_study(lexicon, "served.sqlite")
        >>> phraseme.serve_study("served.sqlite", "Dana").close()
    """
    return start_judging_server(StudyDatabase(Path(study)), judge, port, browser)


def write_study_sheet(study: File, output: File) -> list[Path]:
    """Write a blind spreadsheet for a judge to fill in.

    Args:
        study: The file from `draw_study`.
        output: The .xlsx, .csv or .tsv file to create.

    Returns:
        The files to send: `output` and, for CSV and TSV, the guidelines.

    Raises:
        PhrasemeError: If `output` exists, or `study` is missing or corrupt.

    Examples:
        >>> lexicon = phraseme.discover(phraseme.DEMO, all=True, min_count=99)
        >>> _ = phraseme.draw_study(lexicon, "sent.sqlite")
        >>> [path.name for path in phraseme.write_study_sheet("sent.sqlite", "sent.csv")]
        ['sent.csv', 'sent.csv.guidelines.txt']
    """
    OutputGuard.from_arguments(study=study).check(output)
    return write_judging_sheet(StudyDatabase(Path(study)), Path(output))


def read_study_sheet(study: File, sheet: File, judge: str, *, replace: bool = False) -> int:
    """Store the judgements of a completed spreadsheet, in one transaction.

    Args:
        study: The file from `draw_study`.
        sheet: The completed file from `write_study_sheet`.
        judge: The name of the person who completed it.
        replace: Let the sheet override this judge's earlier judgements.

    Returns:
        The number of judgements in `sheet`.

    Raises:
        PhrasemeError: If `sheet` is invalid, or contradicts the judge without `replace`.

    Examples:
        >>> lexicon = phraseme.discover(phraseme.DEMO, all=True, min_count=99)
        >>> _ = phraseme.draw_study(lexicon, "read.sqlite", size=10)
        >>> sheet, _ = phraseme.write_study_sheet("read.sqlite", "read.tsv")
        >>> _ = sheet.write_bytes(sheet.read_bytes().replace(b"\\t\\t", b"\\tno\\t"))
        >>> phraseme.read_study_sheet("read.sqlite", sheet, "Dana")
        10
    """
    return import_judging_sheet(StudyDatabase(Path(study)), Path(sheet), judge, replace)


def report_study(
    study: File,
    judges: str | Iterable[str] = (),
    *,
    output: File | None = None,
    items: File | None = None,
) -> StudyReport:
    """Compute precision, recall, F, accuracy and agreement from the judges' majority votes.

    Args:
        study: The file from `draw_study`.
        judges: Count only these judges. Default: all.
        output: A table file to write the metrics to.
        items: A table file to write the answer key and every vote to.

    Returns:
        The report.

    Raises:
        PhrasemeError: If `study`, or one of `judges`, has no judgements.

    Examples:
        >>> lexicon = phraseme.discover(phraseme.DEMO, all=True, min_count=99)
        >>> _ = phraseme.draw_study(lexicon, "judged.sqlite", size=10)
        >>> sheet, _ = phraseme.write_study_sheet("judged.sqlite", "dana.tsv")
        >>> _ = sheet.write_bytes(sheet.read_bytes().replace(b"\\t\\t", b"\\tyes\\t"))
        >>> phraseme.read_study_sheet("judged.sqlite", sheet, "Dana")
        10
        >>> phraseme.report_study("judged.sqlite").figure("precision").value
        1.0
    """
    for file in filter(None, (output, items)):
        check_suffix(Path(file))
    check_outputs({"output": output, "items": items}, study=study)
    return report_judgements(Path(study), normalize_strings(judges), output, items)

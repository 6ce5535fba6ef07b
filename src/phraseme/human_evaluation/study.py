"""The first and last steps of a study: from a lexicon to a database, and from it to a report."""

from pathlib import Path

from phraseme.formats.tables import write_table
from phraseme.formats.text import open_text
from phraseme.human_evaluation.database import StudyDatabase
from phraseme.human_evaluation.report import StudyReport, build_study_report
from phraseme.human_evaluation.sampling import draw_sample
from phraseme.lexicon.lexicon import Lexicon
from phraseme.lexicon.loading import load_lexicon
from phraseme.options.values import File

DEFAULT_GUIDELINES_PATH = Path(__file__).with_name("guidelines.txt")


def create_study(
    lexicon: File | Lexicon,
    path: Path,
    size: int,
    seed: int,
    rank_matched: bool | str,
    guidelines_file: File | None,
    term_column: str | None,
) -> int:
    """Draw a sample of `lexicon` into a new database at `path`, and return its item count."""
    with open_text(Path(guidelines_file or DEFAULT_GUIDELINES_PATH)) as file:
        guidelines = file.read()
    matched_by = "pmi" if rank_matched is True else (rank_matched or "").lower() or None
    # A study measures discovery, so a reviewer's merges and additions must not alter the strata.
    lexicon = load_lexicon(lexicon, term_column=term_column, apply_decisions=False)
    sample = draw_sample(lexicon, size, seed, matched_by)
    return len(StudyDatabase.create(path, sample, guidelines).items)


def report_judgements(
    path: Path, judges: list[str], metrics_file: File | None, items_file: File | None
) -> StudyReport:
    """Report on the judgements of `judges`, by default all, and write the requested tables."""
    study = StudyDatabase(path)
    judgements = study.select_judgements(judges)
    report = build_study_report(study.items, study.read_keys(), judgements, study.metadata)
    for file, table in ((metrics_file, report.table), (items_file, report.items)):
        if file:
            write_table(table, Path(file))
    return report

"""Checking a translation against a glossary."""

from pathlib import Path

from phraseme.api.options import document_options, log_warnings
from phraseme.checking.report import REPORT_SUFFIXES, CheckReport, write_report
from phraseme.checking.run import run_check
from phraseme.formats.files import FileReadOptions
from phraseme.formats.guard import check_outputs
from phraseme.formats.tables import check_suffix
from phraseme.languages.selection import accepts_language_pack
from phraseme.lexicon.lexicon import Lexicon
from phraseme.options.values import File, Files, normalize_paths


@document_options
@accepts_language_pack
def check(
    translation: Files,
    glossary: File | Lexicon,
    language: str | None = None,
    *,
    output: File | None = None,
    target_language: str | None = None,
    term_column: str | None = None,
    language_pack: File | None = None,
    encoding: str | None = None,
) -> CheckReport:
    """Find the segments that lack a term's approved translation, or use a forbidden one.

    Args:
        translation: TMX, XLIFF or PO files, tables of pairs, or directories of them; or a source
            and its translation, as two documents or directories.
        glossary: A termbase or a bilingual table. The decisions of its review apply.
        language: The source language. Default: the one that the files declare, or else detected.
        output: The report to write: .tsv, .csv, .xlsx, .html, .jsonl or .parquet.
        target_language: The target language, with the same default.

    Returns:
        The findings, in the order of the segments.

    Raises:
        PhrasemeError: For invalid input, or a glossary with no translations in that language.

    Examples:
        >>> from pathlib import Path
        >>> _ = Path("pairs.csv").write_text("en,fr\\nAdd two layers.,Ajoutez deux couches.")
        >>> _ = Path("terms.csv").write_text("en,fr,forbidden\\nlayer,calque,couche")
        >>> report = phraseme.check("pairs.csv", "terms.csv")
        >>> [(row["expression"], row["problem"]) for row in report]
        [('layer', 'forbidden')]
    """
    paths = list(map(Path, normalize_paths(translation)))
    if output:
        check_suffix(Path(output), REPORT_SUFFIXES)
        check_outputs({"output": output}, translation=paths, glossary=glossary)
    languages, options = (language, target_language), FileReadOptions(encoding=encoding)
    report = run_check(paths, glossary, languages, term_column, options)
    log_warnings(report.warnings)
    if output:
        write_report(report, Path(output))
    return report

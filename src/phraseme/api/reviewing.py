"""Reviewing a lexicon in the browser, and importing and exporting its decisions."""

import phraseme
from phraseme.api.options import document_options, log_warnings
from phraseme.corpus.corpus import Corpus
from phraseme.errors import PhrasemeError
from phraseme.formats.sources import Sources
from phraseme.languages.selection import accepts_language_pack
from phraseme.lexicon.lexicon import Lexicon
from phraseme.lexicon.loading import load_lexicon
from phraseme.lexicon.review.importing import ImportResult
from phraseme.lexicon.review.transfer import run_transfer
from phraseme.options.shared import ReadingOptions
from phraseme.options.values import File
from phraseme.webapp.launcher import launch_projects, launch_review, print_status, run_server
from phraseme.webapp.server import Server


@document_options
@accepts_language_pack
def review(
    lexicon: File | Lexicon | None = None,
    corpus: Sources | Corpus | None = None,
    language: str | None = None,
    *,
    decisions: File | None = None,
    edits: File | None = None,
    output: File | None = None,
    accepted: bool = False,
    folder: File | None = None,
    port: int = 0,
    browser: bool = True,
    wait: bool = True,
    term_column: str | None = None,
    language_pack: File | None = None,
    encoding: str | None = None,
    text_column: str | None = None,
    lines: bool = False,
    format: str | None = None,
    skip_bad: bool = False,
    keep_code: bool = False,
    tagger: File | None = None,
    corrections: File | None = None,
    jobs: int | None = None,
    memory: str | int | None = None,
    shard_size: int = 0,
) -> Server | ImportResult | None:
    """Open the review page. With `edits` or `output`, import or export and open nothing.

    Args:
        lexicon: A lexicon or its file. Without one, the page takes files and runs discovery.
        corpus: The lexicon's corpus, if it has moved. An index opens faster.
        decisions: The SQLite file of decisions. Default: LEXICON.review.sqlite.
        edits: An edited spreadsheet, or another review's .sqlite file, to import.
        output: The file to which to export the lexicon with its review applied.
        accepted: Export only the accepted entries.
        folder: The directory for files dropped into the page. Default: ~/phraseme.
        port: The server's port. Default: any free port.
        browser: Open the page in the default browser.
        wait: Serve until Ctrl+C.

    Returns:
        With `edits` or `output`, the `changed_count` and the `conflicts`. With `wait=False`, the
        running server, which has `url` and `close()`. Otherwise None.

    Raises:
        PhrasemeError: If a file or an argument is invalid, or `output` has unimported edits.

    Examples:
        >>> from pathlib import Path
        >>> _ = Path("terms.csv").write_text("term\\nred tape\\nof the\\n")
        >>> _ = Path("edits.csv").write_text("term,decision\\nof the,reject\\n")
        >>> phraseme.review("terms.csv", edits="edits.csv", output="reviewed.xlsx")
        ImportResult(changed_count=1, conflicts=[])
    """
    read_options = ReadingOptions.from_arguments(locals()).to_arguments()
    if accepted and not output:
        raise PhrasemeError("`accepted=True` selects the entries to export. Set `output` too.")
    if lexicon is None:
        if corpus is not None or decisions or edits or output or language:
            raise PhrasemeError("These options need a lexicon from `phraseme.discover()`.")
        return run_server(launch_projects(folder, phraseme.DEMO, port), browser, wait)
    if folder:
        raise PhrasemeError("`folder` is for files dropped into the page. Omit it, or the lexicon.")
    loaded = load_lexicon(
        lexicon, language=language, term_column=term_column, apply_decisions=False
    )
    log_warnings(loaded.warnings)
    if edits or output:
        return run_transfer(loaded, lexicon, decisions, edits, output, accepted, print_status)
    server = launch_review(loaded, lexicon, decisions, corpus, language, read_options, port)
    return run_server(server, browser, wait)
